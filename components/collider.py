"""A surface that particles can hit."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acecs.assets.base import Vec3
from acecs.assets.land.terrain import CELL_METRES, Terrain
from acecs.components import checks, limits
from acecs.components.base import Binding
from acecs.components.checks import Vector
from acecs.components.fields import FieldComponent
from acecs.components.tables.fields import FieldKind, FieldRow

_ENDLESS = 1e5  # Metres, either way, of a 2D game's collider in the direction that it does not have.
_THICKNESS = 0.5  # Metres below its lowest point within which a height field still holds particles up.


class Collider(FieldComponent):
    """A surface for emitters that `collide`. Its entity's `Transform` places, turns and scales it."""

    __slots__ = ("_radius", "_size", "_samples", "_cell_size", "_splits", "_is_profile", "_is_land")  # noqa: RUF023  # As they are shown.

    _is_collider = True
    _radius: float | None
    _size: Vec3 | None
    _samples: NDArray[np.float32] | None
    _cell_size: float | None
    _splits: NDArray[np.float32] | None
    _is_profile: bool | None
    _is_land: bool | None  # In metres, east and north, whatever the host's axes.

    @classmethod
    def plane(cls) -> Self:
        """An endless one through the entity, facing its up."""
        return cls._make(FieldKind.PLANE)

    @classmethod
    def sphere(cls, radius: float) -> Self:
        return cls._make(FieldKind.SPHERE, radius=checks.number("radius", radius))

    @classmethod
    def box(cls, size: Vector | float) -> Self:
        """Centred on the entity, with these edges, or one for a cube. With two, it is endless along Z, for 2D."""
        edges = [checks.number("size", each) for each in np.ravel(np.array(size, object)).tolist()]
        if not 1 <= len(edges) <= 3:
            raise ValueError(f"size must be 1, 2 or 3 numbers, not {size!r}")
        return cls._make(FieldKind.BOX, size=tuple(edges * 3 if len(edges) == 1 else [*edges, np.inf][:3]))

    @classmethod
    def heights(cls, array: ArrayLike, cell_size: float, splits: ArrayLike | None = None) -> Self:
        """Ground whose height at `(i, j) * cell_size` from the entity, along the two level axes, is `array[i, j]`.

        A flat list is the ground of a 2D game. Each cell is two triangles, cut from (i, j) to (i + 1, j + 1) unless
        `splits[i, j]` is False. The arrays are copied.
        """
        samples = np.array(array, np.float64)
        if samples.ndim not in (1, 2) or min(samples.shape) < 2 or samples.size > limits.HEIGHT_SAMPLES:
            raise ValueError(
                f"heights need 2 or more each way, and at most {limits.HEIGHT_SAMPLES:,} in all, not {samples.shape}"
            )
        checks.number("each height", float(np.abs(samples).max()))
        cells = (len(samples) - 1, samples.shape[-1] - 1 if samples.ndim == 2 else 1)
        cuts = np.ones(cells, np.float32) if splits is None else np.array(splits, bool, order="C").astype(np.float32)
        if cuts.shape != cells:
            raise ValueError(f"splits must have the shape {cells}, not {cuts.shape}")
        stored = np.ascontiguousarray(samples if samples.ndim == 2 else np.column_stack([samples] * 2), np.float32)
        stored.flags.writeable = False
        cell_size = checks.number("cell_size", cell_size, 1e-6)
        return cls._make(
            FieldKind.HEIGHTS, samples=stored, cell_size=cell_size, splits=cuts, is_profile=samples.ndim == 1 or None
        )

    @classmethod
    def terrain(cls, terrain: Terrain) -> Self:
        """A landblock's ground, from `assets.landblock(id).terrain`, for an entity at its south-west corner."""
        collider = cls.heights(terrain.heights, CELL_METRES, terrain.splits)
        collider._is_land = True
        return collider

    @property
    def radius(self) -> float | None:
        return self._radius

    @property
    def size(self) -> Vec3 | None:
        return self._size

    @property
    def array(self) -> NDArray[np.float32] | None:
        return self._samples

    @property
    def cell_size(self) -> float | None:
        return self._cell_size

    def _fill(self, row: FieldRow, binding: Binding) -> None:
        if self._radius is not None:
            row.extent[:] = [binding.to_metres(self._radius)] * 3
        elif self._size is not None:
            row.extent[:] = [min(abs(edge) / 2, _ENDLESS) for edge in binding.to_effect_space(self._size)]
        elif self._samples is not None:
            self._fill_terrain(row, binding)

    def _fill_terrain(self, row: FieldRow, binding: Binding) -> None:
        assert self._samples is not None and self._splits is not None and self._cell_size is not None
        terrain, unit = row.terrain, 1.0 if self._is_land else binding.to_metres(1.0)
        terrain.heights, terrain.splits = self._samples.ctypes.data, self._splits.ctypes.data
        terrain.rows, terrain.columns = self._splits.shape
        # The host's second level axis is its Y or its Z, whichever is not up.
        step, way = unit * self._cell_size, 1 if self._is_land else np.sign(binding.to_effect_space((0, 1, 1))[1])
        terrain.unit, terrain.step_x, terrain.step_y = unit, step, step * way
        if self._is_profile:
            terrain.first_y, terrain.step_y = -_ENDLESS, 2 * _ENDLESS
        low = np.array([0, terrain.first_y, self._samples.min() * unit - _THICKNESS])
        high = np.array([step * terrain.rows, low[1] + terrain.step_y * terrain.columns, self._samples.max() * unit])
        row.middle[:], row.extent[:] = (low + high) / 2, abs(high - low) / 2
