"""The systems that run objects: activation, scripts, hooks, ramps, animation, pose, colliders and forces."""
