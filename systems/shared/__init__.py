"""Leaf modules that systems share. Systems meet here and in the tables; they never import each other."""
