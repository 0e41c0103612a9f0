"""Packs: reading, checking and writing them."""
