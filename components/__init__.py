"""What entities hold, and the tables behind it."""
