"""Meshes as patches: pairs of triangles, so that one draw call can mix quads with meshes of any size."""

import msgspec
import numpy as np
from numpy.typing import NDArray

from acecs.assets.definitions.meshes import Material, Mesh, Surface

PATCH_VERTICES = 6
VERTEX = np.dtype([("position", "f4", 3), ("u", "f4"), ("normal", "f4", 3), ("v", "f4")])


def surfaces_of(mesh: Mesh) -> tuple[Surface, ...]:
    """The mesh's own surfaces, or its quad as one."""
    if mesh.surfaces is not None:
        return tuple(surface for surface in mesh.surfaces if surface.triangles)
    x, z = mesh.size[0] / 2, mesh.size[1] / 2
    material = {field.name: getattr(mesh, field.name) for field in msgspec.structs.fields(Material)}
    quad = Surface(
        vertices=((-x, 0.0, -z), (x, 0.0, -z), (x, 0.0, z), (-x, 0.0, z)),
        uvs=((0.0, 1.0), (1.0, 1.0), (1.0, 0.0), (0.0, 0.0)),
        triangles=((0, 1, 2), (0, 2, 3)),
        two_sided=True,
        **material,
    )
    return (quad,)


def patches_of(surface: Surface) -> NDArray[np.void]:
    """The surface's vertices, as (patches, 6). An odd triangle is paired with one of no area."""
    corners = np.array(surface.triangles, np.intp)
    if len(corners) % 2:
        corners = np.append(corners, np.full((1, 3), corners[0, 0]), axis=0)
    positions = np.array(surface.vertices, np.float64)[corners]
    if surface.normals:
        normals = np.array(surface.normals, np.float64)[corners]
    else:
        normals = np.cross(positions[:, 1] - positions[:, 0], positions[:, 2] - positions[:, 0])[:, None]
    vertices = np.zeros(corners.shape, VERTEX)
    vertices["position"] = positions
    vertices["normal"] = normals / np.maximum(np.linalg.norm(normals, axis=-1, keepdims=True), 1e-30)
    if surface.uvs:
        vertices["u"], vertices["v"] = np.moveaxis(np.array(surface.uvs)[corners], -1, 0)
    return vertices.reshape(-1, PATCH_VERTICES)
