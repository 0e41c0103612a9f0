"""A landblock's ground: its heights, slopes and roads (rules L1 to L5)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acecs.assets.base import UINT32_MAX, Fault
from acecs.assets.dat.convert import is_sane
from acecs.assets.dat.cursor import Fields

type Floats = NDArray[np.float64]
type Whole = NDArray[np.int64]

CELLS = 8  # A side.
CELL_METRES = 24.0
ROAD_HALF_WIDTH = 5.0

# A band (a, b, c) is where a·dx + b·dy is within the half width of c. They are listed by a cell's road corners.
_SW, _SE, _NW, _NE = 1, 2, 4, 8
_WEST, _EAST, _SOUTH, _NORTH = (1, 0, 0), (1, 0, 24), (0, 1, 0), (0, 1, 24)
ROAD_BANDS: dict[int, list[tuple[int, int, int]]] = {
    0: [],
    _SW: [(1, 1, 0)],
    _SE: [(1, -1, 24)],
    _NW: [(1, -1, -24)],
    _NE: [(1, 1, 48)],
    _SW | _NE: [(1, -1, 0)],
    _NW | _SE: [(1, 1, 24)],
    _SW | _NW: [_WEST],
    _SE | _NE: [_EAST],
    _SW | _SE: [_SOUTH],
    _NW | _NE: [_NORTH],
    _SW | _SE | _NW: [_WEST, _SOUTH],
    _SW | _SE | _NE: [_EAST, _SOUTH],
    _SW | _NW | _NE: [_WEST, _NORTH],
    _SE | _NW | _NE: [_EAST, _NORTH],
    _SW | _SE | _NW | _NE: [(0, 0, 0)],
}
_TWO_BANDS = np.array([[*ROAD_BANDS[corners], *[(0, 0, np.inf)] * 2][:2] for corners in range(16)])


def unit_hash(value: Whole) -> Floats:
    """Rule L2. Sums and products that wrap at 64 bits are still right in their low 32."""
    return (value & UINT32_MAX) / 2.0**32


def region_heights(region: Fields) -> Floats:
    if not is_sane(*region["heights"]):
        raise Fault("a height is out of range")
    return np.array(region["heights"])


def cell_of(x: ArrayLike, y: ArrayLike) -> tuple[Whole, Whole]:
    """The column and row of each point's cell. Points beyond the landblock are in the nearest."""
    i, j = (np.clip(np.floor_divide(each, CELL_METRES), 0, CELLS - 1).astype(np.int64) for each in (x, y))
    return i, j


class Terrain:
    """The ground of one landblock. Points are metres from its south-west corner, as numbers or as arrays.

    `heights[i, j]` is the height at (24 i, 24 j). `splits[i, j]` is True where cell (i, j) is cut into triangles from
    south-west to north-east.
    """

    def __init__(self, landblock: int, record: Fields, height_table: Floats) -> None:
        shape = (CELLS + 1, CELLS + 1)
        words = np.array(record["terrain"]).reshape(shape)
        self.heights: Floats = height_table[np.array(record["height"])].reshape(shape)
        self.is_unshaped = not any(record["height"])
        self.types: Whole = words >> 2 & 31
        self.slots: Whole = words >> 11
        road = (words & 3) != 0
        self.road_corners: Whole = _SW * road[:-1, :-1] + _SE * road[1:, :-1] + _NW * road[:-1, 1:] + _NE * road[1:, 1:]
        i, j = np.indices(shape)
        x, y = self.world_vertices = i + CELLS * (landblock >> 8), j + CELLS * (landblock & 0xFF)
        splits = unit_hash(0x0CCAC033 * x * y + 0x6C1AC587 * y - 0x421BE3BD * x - 0x519B8F25) >= 0.5
        self.splits: NDArray[np.bool_] = splits[:-1, :-1].copy()
        self.heights.flags.writeable = self.splits.flags.writeable = False

    def height(self, x: ArrayLike, y: ArrayLike) -> Any:
        return self.surface(x, y)[0]

    def surface(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        """The height at each point, and the upward unit normal there."""
        i, j, dx, dy = _in_cell(x, y)
        heights, rising = self.heights, self.splits[i, j]
        # The corner at the triangle's right angle, from which its two short sides give its slopes.
        east = np.where(rising, dx >= dy, dx + dy > CELL_METRES)
        north = east ^ rising
        column, row = i + east, j + north
        slope_x = (heights[i + 1, row] - heights[i, row]) / CELL_METRES
        slope_y = (heights[column, j + 1] - heights[column, j]) / CELL_METRES
        height = heights[column, row] + slope_x * (dx - CELL_METRES * east) + slope_y * (dy - CELL_METRES * north)
        up = 1 / np.sqrt(slope_x * slope_x + slope_y * slope_y + 1)
        return height, np.stack([-slope_x * up, -slope_y * up, up], axis=-1)

    def on_road(self, x: ArrayLike, y: ArrayLike) -> Any:
        i, j, dx, dy = _in_cell(x, y)
        bands = _TWO_BANDS[self.road_corners[i, j]]
        across = bands[..., 0] * dx[..., None] + bands[..., 1] * dy[..., None] - bands[..., 2]
        return (np.abs(across) < ROAD_HALF_WIDTH).any(axis=-1)


def _in_cell(x: ArrayLike, y: ArrayLike) -> tuple[Whole, Whole, Floats, Floats]:
    i, j = cell_of(x, y)
    return i, j, np.subtract(x, CELL_METRES * i), np.subtract(y, CELL_METRES * j)
