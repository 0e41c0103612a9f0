"""Between the host's axes and units and effect space, which is metres with +Z up."""

from typing import Literal, get_args

import numpy as np

from acecs.assets.base import LANDBLOCK_METRES, Quat, Vec3
from acecs.components import checks
from acecs.components.checks import Rows

Up = Literal["z", "y", "-y"]


class Space:
    """Effect space's (x, y, z) is the host's (x, z, -y) with `up="y"`, and its (x, -z, y) with `up="-y"`."""

    def __init__(self, up: Up, units_per_meter: float) -> None:
        if up not in get_args(Up):
            raise ValueError(f'up must be "z", "y" or "-y", not {up!r}')
        self.y_up = up != "z"
        self._sign = sign = -1.0 if up == "-y" else 1.0
        self.units = checks.number("units_per_meter", units_per_meter, 1e-3, 1e6)
        self.is_effect_space = not self.y_up and self.units == 1
        axes = np.array([[1.0, 0, 0], [0, 0, sign], [0, -sign, 0]]) if self.y_up else np.eye(3)
        self.basis = axes * self.units
        self.basis.flags.writeable = False
        self._axes = axes

    def point_in(self, point: Vec3) -> Vec3:
        if self.is_effect_space:
            return point
        x, y, z = point
        x, y, z = x / self.units, y / self.units, z / self.units
        return (x, 0.0 - z * self._sign, 0.0 + y * self._sign) if self.y_up else (x, y, z)

    def point_out(self, point: Vec3) -> Vec3:
        x, y, z = point
        x, y, z = x * self.units, y * self.units, z * self.units
        return (x, 0.0 + z * self._sign, 0.0 - y * self._sign) if self.y_up else (x, y, z)

    def rotation_in(self, rotation: Quat) -> Quat:
        w, x, y, z = rotation
        return (w, x, 0.0 - z * self._sign, 0.0 + y * self._sign) if self.y_up else rotation

    def rotation_out(self, rotation: Quat) -> Quat:
        w, x, y, z = rotation
        return (w, x, 0.0 + z * self._sign, 0.0 - y * self._sign) if self.y_up else (w, x, y, z)

    def points_in(self, points: Rows) -> Rows:
        return points if self.is_effect_space else points @ self._axes / self.units

    def points_out(self, points: Rows) -> Rows:
        return points if self.is_effect_space else points @ self.basis.T

    def rotations_in(self, rotations: Rows) -> Rows:
        return np.column_stack([rotations[:, 0], rotations[:, 1:] @ self._axes]) if self.y_up else rotations

    def rotations_out(self, rotations: Rows) -> Rows:
        return np.column_stack([rotations[:, 0], rotations[:, 1:] @ self._axes.T]) if self.y_up else rotations

    def scales(self, scales: Rows) -> Rows:
        """Either way."""
        return scales[:, (0, 2, 1)] if self.y_up else scales


def in_world(local: Vec3, cell: int) -> Vec3:
    """The world position of a point in a cell's landblock (rule W2)."""
    return local[0] + LANDBLOCK_METRES * (cell >> 24), local[1] + LANDBLOCK_METRES * (cell >> 16 & 0xFF), local[2]


def outdoor_cell(landblock: int, local: Vec3) -> int:
    """Rule W1."""
    column, row = min(max(int(local[0] // 24), 0), 7), min(max(int(local[1] // 24), 0), 7)
    return landblock << 16 | 8 * column + row + 1
