"""Finds the tiles of a flat picture that a collection may touch."""

import math
from typing import NamedTuple

import numpy as np

from acecs.jit import Float3, Struct, Table, Vec, dot, i32, inline, joined, kernel, length, struct
from acecs.systems.render.records import Collection, Kind, Record, first_extra, kind_of, look_of, scale_of

TILE = 64  # Pixels.


class Area(NamedTuple):
    left: int
    top: int
    width: int
    height: int


@struct
class Tiles(Struct):
    width: int  # Pixels.
    height: int
    columns: int
    touched: Table[i32]


@inline
def _bounds(collection: Collection, record: Record) -> tuple[Vec, float]:
    """A sphere."""
    kind, first, center = kind_of(record), first_extra(record), record.place.xyz
    mesh_radius = collection.tables.looks[look_of(record)].radius
    radius = mesh_radius * abs(scale_of(record))
    if kind == Kind.PLAIN.value:
        return center, radius
    extra = collection.extras[first]
    if kind == Kind.STRETCHED.value:
        return center, radius * max(abs(extra.w), 1.0) + length(extra.xyz) / 2
    second = collection.extras[first + 1]
    if kind == Kind.TURNED.value:
        return center, radius * max(abs(second.y), 1.0)
    if kind == Kind.PART.value:
        return center, mesh_radius * max(abs(second.x), abs(second.y), abs(second.z))
    half = (collection.extras[first + 2].xyz - center) * 0.5
    return center + half, length(half) + max(length(extra.xyz), length(second.xyz))


@inline
def _span(clip: Vec, center: Float3, radius: float, pixels: int) -> tuple[int, int]:
    """The first tile and the one past the last, along one side."""
    middle, reach = (dot(clip, joined(center, 1.0)) + 1) * pixels / 2, radius * length(clip.xyz) * pixels / 2 + 1
    return int(min(max(middle - reach, 0.0), pixels)) // TILE, int(
        min(max(middle + reach, 0.0), pixels - 1)
    ) // TILE + 1


@kernel
def _mark(tiles: Tiles, collection: Collection) -> None:
    uniforms = collection.view.uniforms
    for _ in range(1):
        for slot in range(collection.claimed[0]):
            center, radius = _bounds(collection, collection.slots.records[slot])
            if math.isfinite(radius + dot(center, center)):
                left, right = _span(uniforms.clip_x, center, radius, tiles.width)
                top, bottom = _span(uniforms.clip_y, center, radius, tiles.height)
                for row in range(top, bottom):
                    for column in range(left, right):
                        tiles.touched[row * tiles.columns + column] = 1


def touched_areas(tiles: Tiles, collection: Collection, width: int, height: int) -> list[Area]:
    """Rectangles that do not overlap. The view is orthographic, with the top of the picture at -1 in clip space."""
    tiles.width, tiles.height, tiles.columns = width, height, -(-width // TILE) + 1  # The last column stays clear.
    tiles.touched.count = 0
    tiles.touched.extend(tiles.columns * -(-height // TILE))
    tiles.touched.used[:] = 0
    _mark(tiles, collection)
    edges = np.flatnonzero(np.diff(tiles.touched.used, prepend=0)).tolist()
    areas: dict[tuple[int, int, int], Area] = {}  # By left, width and bottom, so that one can be carried on downward.
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        top, left = (TILE * each for each in divmod(start, tiles.columns))
        across, bottom = min(TILE * (stop - start), width - left), min(top + TILE, height)
        above = areas.pop((left, across, top), None)
        top = above.top if above else top
        areas[left, across, bottom] = Area(left, top, across, bottom - top)
    return list(areas.values())
