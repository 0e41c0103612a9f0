"""From the game's axes and metres to the host's."""

import math

import numpy as np

from acecs.assets.base import Quat, Vec3
from acecs.world import World


class Axes:
    def __init__(self, world: World) -> None:
        self._basis = world.basis
        self.units = float(np.linalg.norm(self._basis[0]))
        self._turns = self._basis / self.units * np.sign(np.linalg.det(self._basis))
        self._is_same = np.array_equal(self._basis, np.eye(3))

    def vector(self, vector: Vec3) -> Vec3:
        return vector if self._is_same else tuple((self._basis @ vector).tolist())

    def game_vector(self, vector: Vec3) -> Vec3:
        """The other way."""
        return vector if self._is_same else tuple((vector @ self._basis / self.units**2).tolist())

    def omega(self, omega: Vec3) -> Vec3:
        return omega if self._is_same else tuple((self._turns @ omega).tolist())

    def rotation(self, rotation: Quat) -> Quat:
        return rotation if self._is_same else (rotation[0], *self.omega(rotation[1:]))

    def heading(self, degrees: float) -> Quat:
        """Clockwise from north."""
        half = math.radians(-degrees) / 2
        return self.rotation((math.cos(half), 0.0, 0.0, math.sin(half)))
