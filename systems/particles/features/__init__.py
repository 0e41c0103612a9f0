"""One module a particle feature."""
