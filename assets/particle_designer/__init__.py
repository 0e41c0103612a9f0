"""Particle Designer's .plist and .pex files, read as packs."""
