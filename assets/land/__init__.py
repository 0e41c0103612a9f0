"""What stands around a landblock's effects: terrain, scenery, buildings and rooms (rules L1 to L18)."""
