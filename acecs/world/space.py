"""Between the host's axes and units and effect space, which is metres with +Z up."""

from typing import Literal, get_args

import numpy as np

from acecs.assets.base import LANDBLOCK_METRES, Quat, Vec3
from acecs.components import checks
from acecs.components.checks import Rows

Up = Literal["z", "y", "-y"]
Handedness = Literal["right", "left"]


class Space:
    """Effect space's (x, y, z) is the host's (x, z, -y) with `up="y"`, and its (x, -z, y) with `up="-y"`.

    For a left-handed host, y is negated first.
    """

    def __init__(self, up: Up, units_per_meter: float, handedness: Handedness = "right") -> None:
        if up not in get_args(Up):
            raise ValueError(f'up must be "z", "y" or "-y", not {up!r}')
        if handedness not in get_args(Handedness):
            raise ValueError(f'handedness must be "right" or "left", not {handedness!r}')
        self.y_up = up != "z"
        self._hand = -1.0 if handedness == "left" else 1.0
        self._up = -1.0 if up == "-y" else 1.0  # The signs of effect space's Z and Y along the host's axes.
        self._north = self._hand * (-self._up if self.y_up else 1.0)
        self.units = checks.number("units_per_meter", units_per_meter, 1e-3, 1e6)
        self._has_same_axes = not self.y_up and handedness == "right"
        self.is_effect_space = self._has_same_axes and self.units == 1
        self._axes = np.column_stack([self._turn_out(x, y, z) for x, y, z in np.eye(3).tolist()])
        self.basis = self._axes * self.units
        self.basis.flags.writeable = False

    def _turn_in(self, x: float, y: float, z: float) -> Vec3:
        north, up = (z, y) if self.y_up else (y, z)
        return x, 0.0 + north * self._north, 0.0 + up * self._up

    def _turn_out(self, x: float, y: float, z: float) -> Vec3:
        north, up = 0.0 + y * self._north, 0.0 + z * self._up
        return (x, up, north) if self.y_up else (x, north, up)

    def point_in(self, point: Vec3) -> Vec3:
        if self.is_effect_space:
            return point
        x, y, z = point
        return self._turn_in(x / self.units, y / self.units, z / self.units)

    def point_out(self, point: Vec3) -> Vec3:
        x, y, z = point
        return self._turn_out(x * self.units, y * self.units, z * self.units)

    def spin_in(self, spin: Vec3) -> Vec3:
        """An axis of turning. In a mirror, it turns the other way."""
        x, y, z = spin
        return self._turn_in(x * self._hand, y * self._hand, z * self._hand)

    def rotation_in(self, rotation: Quat) -> Quat:
        return rotation if self._has_same_axes else (rotation[0], *self.spin_in(rotation[1:]))

    def rotation_out(self, rotation: Quat) -> Quat:
        w, x, y, z = rotation
        if self._has_same_axes:
            return w, x, y, z
        return w, *self._turn_out(x * self._hand, y * self._hand, z * self._hand)

    def points_in(self, points: Rows) -> Rows:
        return points if self.is_effect_space else points @ self._axes / self.units

    def points_out(self, points: Rows) -> Rows:
        return points if self.is_effect_space else points @ self.basis.T

    def rotations_in(self, rotations: Rows) -> Rows:
        return self._turned(rotations, self._axes)

    def rotations_out(self, rotations: Rows) -> Rows:
        return self._turned(rotations, self._axes.T)

    def _turned(self, rotations: Rows, axes: Rows) -> Rows:
        if self._has_same_axes:
            return rotations
        return np.column_stack([rotations[:, 0], rotations[:, 1:] @ (axes * self._hand)])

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
