"""An emitter's life, pacing and placement, and the pools and groups that hold its particles."""
