"""Meshes from OBJ and glTF files, which trimesh parses. It is imported only when one is read."""
