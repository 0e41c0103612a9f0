"""Where a World's particles and parts are, and how large."""

from contextlib import suppress
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from acecs import World
from acecs.assets import AssetId, Assets, ContentError
from acecs.assets.definitions.meshes import Mesh, surfaces_of
from acecs.components.buffers import Parts
from acecs.systems.render.levels import FULL_DETAIL_DISTANCE
from acecs.viewer.camera import Floats

# A particle, or a corner of a part. From beyond `sight` its level of detail draws nothing.
SPHERE = np.dtype([("position", float, 3), ("radius", float), ("opacity", float), ("sight", float)])
Spheres = NDArray[Any]

_SAMPLE = 200  # Particles looked at in each step.
_FAINTEST = 0.1  # Of the greatest opacity.


class Shape(NamedTuple):
    """A mesh at its best level of detail."""

    corners: Floats  # Of its bounding box.
    triangles: Floats  # (n, 3, 3); none if it turns to face the viewer.
    sight: float  # At a scale of 1.


class Shapes:
    def __init__(self, assets: Assets) -> None:
        self._assets = assets
        self.of = cache(self._read)

    def _read(self, mesh_id: AssetId | None) -> Shape:
        with suppress(ContentError):  # The renderer reports it.
            mesh = Mesh() if mesh_id is None else self._assets.mesh(mesh_id)
            sight, facing = _sight(mesh), mesh.facing
            if mesh.levels and (best := mesh.levels[0]).mesh:
                mesh, facing = self._assets.mesh(best.mesh), best.facing
            if faces := [np.array(each.vertices)[np.array(each.triangles)] for each in surfaces_of(mesh)]:
                triangles = np.concatenate(faces)
                corners = np.array(list(product(*zip(triangles.min((0, 1)), triangles.max((0, 1)), strict=True))))
                return Shape(corners, triangles if facing == "fixed" else triangles[:0], sight)
        return Shape(np.zeros((8, 3)), np.empty((0, 3, 3)), np.inf)


def _sight(mesh: Mesh) -> float:
    """Rule D3."""
    if not mesh.levels or mesh.levels[-1].mesh:
        return np.inf
    return FULL_DETAIL_DISTANCE + max((level.max_distance for level in mesh.levels if level.mesh), default=0.0)


def spheres(positions: Floats, radii: Any = 0.0, opacities: Any = 1.0, sights: Any = np.inf) -> Spheres:
    made = np.empty(len(positions), SPHERE)
    made["position"], made["radius"], made["opacity"], made["sight"] = positions, radii, opacities, sights
    return made.compress(np.isfinite(made["position"].sum(axis=1) + made["radius"]) & (made["opacity"] > 0))


def thinned(rows: Spheres, most: int) -> Spheres:
    return rows[:: len(rows) // most + 1]


def sample_particles(world: World, shapes: Shapes) -> tuple[Spheres, int]:
    """Some of the particles, and how many each stands for."""
    buffers = world.buffers()
    stride = len(buffers.instances) // _SAMPLE + 1
    sample = buffers.instances[::stride]
    meshes, which = np.unique(sample["mesh"], return_inverse=True)
    found, scales = [shapes.of(world.meshes[mesh]) for mesh in meshes], np.abs(sample["scale"])
    radii = np.array([np.abs(shape.corners).max() for shape in found])[which] * scales
    sights = np.array([shape.sight for shape in found])[which] * np.maximum(scales, 1e-6)
    return spheres(sample["position"] + np.array(buffers.origin), radii, 1 - sample["translucency"], sights), stride


def sample_strips(world: World) -> tuple[Spheres, int]:
    """The same of the segments of ribbons, tails and beams."""
    segments, origin, _ = world.strips()
    stride = len(segments) // _SAMPLE + 1
    ends = np.concatenate([segments["start"][::stride], segments["end"][::stride]])
    return spheres(ends["position"] + np.array(origin), np.abs(ends["width"]) / 2, ends["color"][:, 3]), stride


def noticeable(particles: Spheres) -> Spheres:
    """Those that have not all but faded."""
    return particles.compress(particles["opacity"] >= _FAINTEST * particles["opacity"].max(initial=0))


def placed(points: Floats, parts: Parts, rows: int | NDArray[np.intp]) -> Floats:
    """Points of a part's mesh, in the world. `rows` may be an array that broadcasts against the points."""
    points, w, axis = points * parts.scale[rows], parts.rotation[rows, :1], parts.rotation[rows, 1:]
    twice = 2 * np.cross(axis, points)
    moved: Floats = parts.position[rows] + points + w * twice + np.cross(axis, twice)
    return moved


def part_corners(world: World, shapes: Shapes) -> Spheres:
    parts = world.parts()
    shown = np.flatnonzero(parts.mesh >= 0)
    corners = np.reshape([shapes.of(world.meshes[mesh]).corners for mesh in parts.mesh[shown]], (-1, 8, 3))
    return spheres(placed(corners, parts, shown[:, None]).reshape(-1, 3))
