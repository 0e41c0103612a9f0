"""A surface that particles can hit."""

import math
from collections.abc import Callable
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
from acecs.components.tables.objects import ObjectRow
from acecs.components.tiles import Tiles, checked_map
from acecs.components.triangles import Triangles, corners_of

_ENDLESS = 1e5  # Metres, either way, of a 2D game's collider in the direction that it does not have.
_THICKNESS = 0.5  # Metres below its lowest point within which a height field still holds particles up.


class Collider(FieldComponent):
    """A surface for emitters that `collide`. Its entity's `Transform` places, turns and scales it.

    Each may have a `group`, from 0 to 31, by which an emitter's `groups` choose it.
    """

    __slots__ = (  # noqa: RUF023  # As they are shown.
        "_radius", "_size", "_samples", "_cell_size", "_splits", "_is_profile", "_is_land",
        "_solid", "_tile_size", "_triangles",
    )  # fmt: skip

    _is_collider = True
    _radius: float | None
    _size: Vec3 | None
    _samples: NDArray[np.float32] | None
    _cell_size: float | None
    _splits: NDArray[np.float32] | None
    _is_profile: bool | None
    _is_land: bool | None  # In metres, east and north, whatever the host's axes.
    _solid: NDArray[np.bool_] | None  # It is replaced, never changed. On an entity, the World's rows count instead.
    _tile_size: tuple[float, float] | None
    _triangles: Triangles | None

    @classmethod
    def plane(cls, *, group: int = 0) -> Self:
        """An endless plane through the entity, facing its up.

        An emitter's `groups` choose it by its `group`, from 0 to 31. Raises `ValueError` or `TypeError` for a bad
        value.
        """
        return cls._make(FieldKind.PLANE, group)

    @classmethod
    def sphere(cls, radius: float, *, group: int = 0) -> Self:
        """A ball, centred on the entity.

        An emitter's `groups` choose it by its `group`, from 0 to 31. Raises `ValueError` or `TypeError` for a bad
        value.
        """
        return cls._make(FieldKind.SPHERE, group, radius=checks.number("radius", radius))

    @classmethod
    def box(cls, size: Vector | float, *, group: int = 0) -> Self:
        """Centred on the entity, with these edges, or one for a cube. With two, it is endless along Z, for 2D.

        An emitter's `groups` choose it by its `group`, from 0 to 31. Raises `ValueError` or `TypeError` for a bad
        value.
        """
        edges = [checks.number("size", each) for each in np.ravel(np.array(size, object)).tolist()]
        if not 1 <= len(edges) <= 3:
            raise ValueError(f"size must be 1, 2 or 3 numbers, not {size!r}")
        return cls._make(FieldKind.BOX, group, size=tuple(edges * 3 if len(edges) == 1 else [*edges, np.inf][:3]))

    @classmethod
    def heights(cls, array: ArrayLike, cell_size: float, splits: ArrayLike | None = None, *, group: int = 0) -> Self:
        """Ground whose height at `(i, j) * cell_size` from the entity, along the two level axes, is `array[i, j]`.

        A flat list is the ground of a 2D game. Each cell is two triangles, cut from (i, j) to (i + 1, j + 1) unless
        `splits[i, j]` is False. The arrays are copied.

        An emitter's `groups` choose it by its `group`, from 0 to 31. Raises `ValueError` or `TypeError` for a bad value
        or shape.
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
            FieldKind.HEIGHTS,
            group,
            samples=stored,
            cell_size=cell_size,
            splits=cuts,
            is_profile=samples.ndim == 1 or None,
        )

    @classmethod
    def terrain(cls, terrain: Terrain, *, group: int = 0) -> Self:
        """A landblock's ground, from `assets.landblock(id).terrain`, for an entity at its south-west corner.

        An emitter's `groups` choose it by its `group`, from 0 to 31. Raises `ValueError` or `TypeError` for another.
        """
        collider = cls.heights(terrain.heights, CELL_METRES, terrain.splits, group=group)
        collider._is_land = True
        return collider

    @classmethod
    def tiles(cls, solid: ArrayLike, tile_size: Vector | float, *, group: int = 0) -> Self:
        """A 2D game's map, with its corner at the entity. `solid[row, column]` is not 0 where there is a tile.

        Rows go along +Y and columns along +X, and it is endless along Z. `tile_size` is one edge, or the width and the
        height. The array is copied. Raises ValueError or TypeError unless it is a table of at most 4096 x 4096 numbers.

        An emitter's `groups` choose it by its `group`, from 0 to 31.
        """
        edges = [checks.number("tile_size", each, 1e-6) for each in np.ravel(np.array(tile_size, object)).tolist()]
        if len(edges) not in (1, 2):
            raise ValueError(f"tile_size must be 1 or 2 numbers, not {tile_size!r}")
        return cls._make(FieldKind.TILES, group, solid=checked_map(solid), tile_size=(edges[0], edges[-1]))

    @classmethod
    def mesh(cls, vertices: ArrayLike, triangles: ArrayLike, *, group: int = 0) -> Self:
        """Level geometry: (n, 3) points, and (m, 3) numbers of those. Triangles stop particles from both sides.

        The arrays are copied. Raises ValueError or TypeError for another shape, a point that is not finite, a number
        that names no point, or over 4,000,000 triangles.

        An emitter's `groups` choose it by its `group`, from 0 to 31.
        """
        return cls._make(FieldKind.MESH, group, triangles=Triangles(corners_of(vertices, triangles)))

    @property
    def solid(self) -> Tiles:
        """Of a tile map. Assign to items or slices of it, or assign another table of any shape."""
        if self._solid is None:
            raise AttributeError(f"only Collider.tiles has `solid`, not Collider.{self.kind}")
        return Tiles(self._with_tiles)

    @solid.setter
    def solid(self, solid: ArrayLike) -> None:
        tiles, array = self.solid, checked_map(solid)
        if array.shape == tiles.shape:
            tiles[:] = array
        else:
            self._write(self._replace_tiles, array)

    def _replace_tiles(self, binding: Binding | None, solid: NDArray[np.bool_]) -> None:
        self._solid = solid
        if binding:
            self._start(binding)

    def _with_tiles[R](self, function: Callable[[NDArray[np.bool_]], R], changes: bool) -> R:
        def call() -> R:
            assert self._solid is not None
            if not (binding := self.binding):
                self._solid = self._solid.copy() if changes else self._solid
                return function(self._solid)
            binding.state.fields.version += changes
            return function(_tiles_of(binding))

        return self.binding.enter(call) if self.binding else call()

    def _start(self, binding: Binding) -> None:
        super()._start(binding)
        if self._solid is not None:
            _tiles_of(binding)[:] = self._solid

    def _refresh(self, binding: Binding, owner: ObjectRow) -> None:
        if self._solid is not None and binding.state.fields.rows[owner.collider].kind == FieldKind.TILES:
            self._solid = _tiles_of(binding).copy()

    @property
    def tile_size(self) -> tuple[float, float] | None:
        return self._tile_size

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
        elif self._solid is not None and self._tile_size:
            tiles = row.tiles
            (tiles.rows, tiles.columns), (tiles.width, tiles.height) = self._solid.shape, self._tile_size
            endless = _ENDLESS / binding.to_metres(1.0)
            _fill_as_given(
                row, binding, (0, 0, -endless), (tiles.columns * tiles.width, tiles.rows * tiles.height, endless)
            )
        elif self._triangles:
            is_left_handed = np.linalg.det([binding.to_effect_space(tuple(axis)) for axis in np.eye(3)]) < 0
            triangles = self._triangles.mirrored if is_left_handed else self._triangles
            row.mesh = triangles.rows.address
            _fill_as_given(row, binding, triangles.low, triangles.high)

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
        _fill_box(row, low, high)


def _fill_box(row: FieldRow, low: ArrayLike, high: ArrayLike) -> None:
    row.middle[:], row.extent[:] = np.add(low, high) / 2, abs(np.subtract(high, low)) / 2


def _fill_as_given(row: FieldRow, binding: Binding, low: ArrayLike, high: ArrayLike) -> None:
    """For arrays that stay in the host's axes and units. Those differ from ours by a turn about X.

    That holds for a left-handed host once its Z is reversed.
    """
    _, cosine, sine = binding.to_effect_space((0, 1, 0))
    half = math.atan2(sine, cosine) / 2
    row.axes[:], row.unit = (math.cos(half), math.sin(half), 0.0, 0.0), binding.to_metres(1.0)
    _fill_box(row, low, high)


def _tiles_of(binding: Binding) -> NDArray[np.bool_]:
    fields = binding.state.fields
    tiles = fields.rows[binding.state.objects[binding.row].collider].tiles
    return fields.tiles.array[tiles.first :][: tiles.rows * tiles.columns].reshape(tiles.rows, tiles.columns)
