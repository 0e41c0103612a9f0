"""The World's calls, a family to a module. They check their arguments, and leave the rest to its collaborators."""
