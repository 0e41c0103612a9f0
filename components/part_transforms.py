"""The poses of an entity's parts."""

import numpy as np
from numpy.typing import ArrayLike

from acecs.assets.base import IDENTITY, ONE
from acecs.assets.limits import MAX_PARTS
from acecs.components import checks
from acecs.components.base import Binding, Component
from acecs.components.checks import Rows, Vector, Vectors
from acecs.components.tables.objects import ObjectRow

_NO_PARTS = np.empty((0, 3))


def checked_parts(
    origins: Vectors, rotations: Vectors | None, scales: Vectors | None
) -> tuple[Rows, Rows | None, Rows | None]:
    points = checks.points("origins", origins)
    count = checks.whole("the number of parts", len(points), high=MAX_PARTS)
    turns = None if rotations is None else checks.rotations(rotations, count)
    return points, turns, None if scales is None else checks.scales(scales, count)


def checked_parts_of_many(
    count: int, origins: ArrayLike, rotations: ArrayLike | None, scales: ArrayLike | None
) -> tuple[Rows, Rows | None, Rows | None]:
    """The same from arrays with a block for each of `count` entities. The blocks are joined."""
    shape = np.shape(origins)
    if len(shape) != 3 or shape[0] != count:
        raise ValueError(f"origins must have the shape ({count}, parts, 3), not {shape}")
    total = count * checks.whole("the number of parts", shape[1], high=MAX_PARTS)

    def joined(name: str, values: ArrayLike) -> Rows:
        array = np.asarray(values, np.float64)
        if array.shape[:2] != shape[:2]:
            raise ValueError(f"{name} must have {shape[1]} for each of {count} entities, not the shape {array.shape}")
        return array.reshape(total, *(array.shape[2:] or (1,)))

    return (
        checks.points("origins", joined("origins", origins)),
        None if rotations is None else checks.rotations(joined("rotations", rotations), total),
        None if scales is None else checks.scales(joined("scales", scales), total),
    )


class PartTransforms(Component):
    """The poses of an entity's parts, relative to the entity. The arrays are read-only: assign a whole one.

    `origins` and `scales` are (parts, 3), and `rotations` are (parts, 4) quaternions or (parts, 1) degrees. Raises
    `ValueError` or `TypeError` for a bad value or shape.
    """

    __slots__ = ("_origins", "_rotations", "_scales")

    def __init__(self, origins: Vectors = (), rotations: Vectors | None = None, scales: Vectors | None = None) -> None:
        self.binding = None
        self._origins, self._rotations, self._scales = checked_parts(origins, rotations, scales)

    @property
    def origins(self) -> Rows:
        return self._shown(self._read()._origins, ONE)

    @origins.setter
    def origins(self, value: Vectors) -> None:
        self._write(self._pose, *checked_parts(value, None, None))

    @property
    def rotations(self) -> Rows:
        return self._shown(self._read()._rotations, IDENTITY)

    @rotations.setter
    def rotations(self, value: Vectors) -> None:
        self._write(self._pose, *checked_parts(self.origins, value, None))

    @property
    def scales(self) -> Rows:
        """They size the parts' meshes, and never move an emitter."""
        return self._shown(self._read()._scales, ONE)

    @scales.setter
    def scales(self, value: Vectors) -> None:
        self._write(self._pose, *checked_parts(self.origins, None, value))

    def _shown(self, rows: Rows | None, neutral: Vector) -> Rows:
        view = np.tile(np.asarray(neutral), (len(self._origins), 1)) if rows is None else rows.view()
        view.flags.writeable = False
        return view

    def _pose(self, binding: Binding | None, origins: Rows, rotations: Rows | None, scales: Rows | None) -> None:
        if binding:
            binding.set_parts(origins, rotations, scales)
        else:
            rotations = self._rotations if rotations is None else rotations
            scales = self._scales if scales is None else scales
            self._origins, self._rotations, self._scales = checked_parts(origins, rotations, scales)

    def _start(self, binding: Binding) -> None:
        rotations, scales = self._shown(self._rotations, IDENTITY).copy(), self._shown(self._scales, ONE).copy()
        binding.set_parts(self._origins, rotations, scales, keep_rest=False)

    def _stop(self, binding: Binding) -> None:
        binding.set_parts(_NO_PARTS, None, None, keep_rest=False)

    def _refresh(self, binding: Binding, owner: ObjectRow) -> None:
        self._origins, self._rotations, self._scales = binding.parts(owner)

    def __len__(self) -> int:
        return len(self.origins)

    def __repr__(self) -> str:
        return f"PartTransforms(origins={self.origins.tolist()})"
