"""Looking at effects: in a window, or as pictures. Importing any of this needs no display."""
