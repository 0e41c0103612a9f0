"""What content is, whichever kind of file it came from."""
