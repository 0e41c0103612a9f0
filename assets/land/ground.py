"""Terrain as a mesh that can be drawn (rule L6)."""

from collections.abc import Callable
from functools import cache

import numpy as np

from acecs.assets.base import Vec2
from acecs.assets.dat.convert import checked
from acecs.assets.dat.cursor import Fields
from acecs.assets.definitions.meshes import Mesh
from acecs.assets.land.terrain import CELL_METRES, CELLS, ROAD_BANDS, ROAD_HALF_WIDTH, Floats, Terrain

type Polygon = list[Vec2]

_ROAD = 32
_MOST_TILES = 1024  # Across a cell.
_UNKNOWN_COLOR = 0x808080
_SW, _SE, _NW, _NE = (0.0, 0.0), (CELL_METRES, 0.0), (0.0, CELL_METRES), (CELL_METRES, CELL_METRES)


def ground_mesh(terrain: Terrain, region: Fields, has_texture: Callable[[int], bool]) -> Mesh:
    """One surface for each type of ground. A type with no texture takes its colour on the map."""
    triangles = np.concatenate([_cell_triangles(terrain, i, j) for i in range(CELLS) for j in range(CELLS)])
    x, y = triangles.mean(axis=1).T
    nearest = terrain.types[np.rint(x / CELL_METRES).astype(int), np.rint(y / CELL_METRES).astype(int)]
    types = np.where(terrain.on_road(x, y), _ROAD, nearest)
    surfaces = []
    for type in np.unique(types).tolist():
        points, corners = np.unique(triangles[types == type].reshape(-1, 2), axis=0, return_inverse=True)
        ground = next((each for each in region["ground"] if each["type"] == type), None)
        surface = {
            "vertices": np.column_stack([points, terrain.height(*points.T)]).tolist(),
            "triangles": corners.reshape(-1, 3).tolist(),
            "flags": 0,  # Opaque, and lit by the retail rule.
            "luminosity": 0.0,
        }
        if ground and has_texture(ground["texture"]):
            uvs = points * (1, -1) * min(max(ground["tiling"], 1), _MOST_TILES) / CELL_METRES  # North is the top.
            surface |= {"texture": ground["texture"], "repeat": True, "uvs": uvs.tolist()}
        else:
            known = region["terrain_types"][type : type + 1]
            surface["color"] = f"#{known[0]['color'] & 0xFFFFFF if known else _UNKNOWN_COLOR:06x}"
        surfaces.append(surface)
    return checked({"facing": "fixed", "surfaces": surfaces}, Mesh)


def _cell_triangles(terrain: Terrain, i: int, j: int) -> Floats:
    types = terrain.types[i : i + 2, j : j + 2]
    pattern = _pattern(bool(terrain.splits[i, j]), int(terrain.road_corners[i, j]), bool((types != types[0, 0]).any()))
    return np.add(pattern, (i * CELL_METRES, j * CELL_METRES))


@cache
def _pattern(rising: bool, road_corners: int, mixed: bool) -> Floats:
    """A cell as (n, 3, 2) triangles, cut so that each lies in one plane and has one type of ground."""
    pieces = [[_SW, _SE, _NE], [_SW, _NE, _NW]] if rising else [[_SW, _SE, _NW], [_NE, _NW, _SE]]
    lines = [(a, b, c + side * ROAD_HALF_WIDTH) for a, b, c in ROAD_BANDS[road_corners] for side in (-1, 1)]
    if mixed:
        lines += [(1, 0, CELL_METRES / 2), (0, 1, CELL_METRES / 2)]
    for a, b, c in lines:
        halves = (_clipped(piece, side * a, side * b, side * c) for piece in pieces for side in (-1, 1))
        pieces = [half for half in halves if len(half) >= 3]
    fans = [(piece[0], piece[n], piece[n + 1]) for piece in pieces for n in range(1, len(piece) - 1)]
    return np.round(fans, 6)


def _clipped(polygon: Polygon, a: float, b: float, c: float) -> Polygon:
    """The part of a convex polygon where a·x + b·y is at least c."""
    kept = []
    for (x0, y0), (x1, y1) in zip(polygon, polygon[1:] + polygon[:1], strict=True):
        here, there = round(a * x0 + b * y0 - c, 6), round(a * x1 + b * y1 - c, 6)
        if here >= 0:
            kept.append((x0, y0))
        if here * there < 0:
            along = here / (here - there)
            kept.append((x0 + along * (x1 - x0), y0 + along * (y1 - y0)))
    return kept
