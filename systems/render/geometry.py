"""Meshes as patches: pairs of triangles that share an edge, so that one draw call can mix quads with any mesh."""

import ctypes
import itertools

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from acecs.assets.base import EPSILON
from acecs.assets.definitions.meshes import Surface
from acecs.jit import Float3, Float4, Struct, f32, struct

PATCH_VERTICES = 4
PATCH_INDICES = (0, 1, 2, 0, 2, 3)


@struct
class Vertex(Struct):
    position: Float3
    u: f32
    normal: Float3
    v: f32
    color: Float4


VERTEX_TEXELS = ctypes.sizeof(Vertex) // 16


def patches_of(surface: Surface) -> NDArray[np.void]:
    """The surface's vertices, four to a patch, with its triangles in their order."""
    triangles, points = np.array(surface.triangles, np.intp), np.array(surface.vertices, np.float64)
    first, second, third = np.moveaxis(points[triangles], 1, 0)
    faces = _unit(np.cross(second - first, third - first))
    alike = np.full(len(faces) - 1, True) if surface.normals else np.abs(np.diff(faces, axis=0)).max(axis=1) < 1e-6
    corners, leading = _paired(triangles, alike)
    vertices = np.zeros(corners.shape, np.dtype(Vertex))
    vertices["position"] = points[corners]
    vertices["normal"] = _unit(np.array(surface.normals))[corners] if surface.normals else faces[leading, None]
    vertices["color"] = np.array(surface.vertex_colors)[corners] if surface.vertex_colors else 1.0
    if surface.uvs:
        vertices["u"], vertices["v"] = np.moveaxis(np.array(surface.uvs)[corners], -1, 0)
    return vertices.ravel()


def decal_box(quad: Surface) -> Surface:
    """The inside of the box within which a quad is projected. Its `soft` is how far that reaches up and down."""
    reach = max(float(np.ptp(quad.vertices, axis=0).max()) / 2, EPSILON)
    walls = [(i, (i + 1) % 4, (i + 1) % 4 + 4, i + 4) for i in range(4)]
    faces = [(3, 2, 1, 0), (4, 5, 6, 7), *walls]
    return replace(
        quad,
        vertices=tuple((x, y, z) for y in (-reach, reach) for x, _, z in quad.vertices),
        triangles=tuple(triangle for a, b, c, d in faces for triangle in ((a, b, c), (a, c, d))),
        uvs=quad.uvs * 2,
        normals=((0.0, -1.0, 0.0),) * 8,
        two_sided=False,
        soft=reach,
    )


def _unit(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30))


def _paired(triangles: NDArray[np.intp], alike: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """The corners of each patch, and which triangles start one. A lone triangle is paired with one of no area."""
    corners, joins = triangles[:, (0, 1, 2, 2)], np.full(len(triangles), False)
    for turn, other_turn in itertools.product(((0, 1, 2), (2, 0, 1), (1, 2, 0)), repeat=2):
        this, following = triangles[:-1, turn], triangles[1:, other_turn]
        [rows] = (alike & (this[:, 0] == following[:, 0]) & (this[:, 2] == following[:, 1])).nonzero()
        if rows.size:
            corners[rows, :3], corners[rows, 3], joins[rows] = this[rows], following[rows, 2], True
    numbers = np.arange(len(triangles))
    chain_starts = np.maximum.accumulate(np.where(np.roll(joins, 1), 0, numbers))
    leading = (numbers - chain_starts) % 2 == 0
    return corners[leading], leading
