"""One module a system, and the leaf modules that they share."""
