"""What stands between a camera and the things that it is to show."""

import numpy as np
from numpy.typing import NDArray

from acecs import World
from acecs.viewer.bounds import Shapes, placed
from acecs.viewer.camera import Floats

_MOST_TRIANGLES = 8000


class Obstacles:
    """The parts that a World had when this was made."""

    def __init__(self, world: World, shapes: Shapes) -> None:
        self._parts = parts = world.parts()
        shown = np.flatnonzero((parts.mesh >= 0) & ~parts.no_draw).tolist()
        self._shapes = {row: shapes.of(world.meshes[parts.mesh[row]]) for row in shown}

    def triangles_near(self, point: Floats, reach: float) -> Floats:
        """Measured from the point. Of too many, those that loom largest there."""
        parts, found = self._parts, [np.empty((0, 3, 3))]
        for row, shape in self._shapes.items():
            radius = np.linalg.norm(shape.corners * parts.scale[row], axis=1).max()
            if np.linalg.norm(parts.position[row] - point) < reach + radius:
                found.append(placed(shape.triangles, parts, row) - point)
        triangles = np.concatenate(found)
        first, second, third = triangles.swapaxes(0, 1)
        areas = np.linalg.norm(np.cross(second - first, third - first), axis=1)
        looming = areas / (1 + (triangles.mean(axis=1) ** 2).sum(axis=1))
        return triangles[np.argsort(-looming)[:_MOST_TRIANGLES]]


def blocked(triangles: Floats, eye: Floats, points: Floats) -> NDArray[np.bool_]:
    """For each point, whether a triangle, from either side, cuts the line from the eye to it."""
    a, b, c = (triangles - eye).swapaxes(0, 1)
    sides = np.array([np.cross(a, b), np.cross(b, c), np.cross(c, a)])
    volume = (sides[0] * c).sum(axis=1)
    # A line through a triangle is inside all three planes that its edges make with the eye.
    inside = (sides * np.sign(volume)[:, None]) @ (points - eye).T
    cut = (inside >= 0).all(axis=0) & (inside.sum(axis=0) > np.abs(volume)[:, None])
    return np.asarray(cut.any(axis=0))
