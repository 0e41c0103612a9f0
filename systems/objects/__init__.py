"""The systems that run objects: activation, scripts, hooks, animation and pose."""
