"""Colliders and forces, their index, and where a path meets a collider."""
