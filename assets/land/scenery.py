"""Generating the trees, rocks and bushes that a landblock's terrain calls for (rules L7 to L13)."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acecs.assets import limits
from acecs.assets.base import EPSILON, IDENTITY, LANDBLOCK_METRES, Fault, Quat, Vec3
from acecs.assets.dat.convert import is_sane
from acecs.assets.dat.cursor import Fields
from acecs.assets.definitions.objects import Static
from acecs.assets.land.terrain import CELL_METRES, CELLS, Floats, Terrain, Whole, cell_of, unit_hash

type Items = NDArray[np.void]
type Circle = tuple[float, float, float, float]  # A centre in the object's frame, and a radius.

_NUMBERS = ("frequency", "displace_x", "displace_y", "min_scale", "max_scale", "max_rotation", "min_slope", "max_slope")
_ITEM = np.dtype(
    [("number", "i8"), ("object", "i8"), ("align", "i8"), ("x", "f8"), ("y", "f8"), ("rotation", "f8", 4)]
    + [(name, "f8") for name in ("pitch", *_NUMBERS)]
)
NO_ITEMS: Items = np.empty(0, _ITEM)
_FREQUENCY, _X, _Y, _HEADING, _SCALE = 23399, 45773, 72719, 63127, 32593  # Each draw's constant.
_QUARTER_TURNS = np.array([1, 1j, -1, -1j])


class Footprint(NamedTuple):
    """The circles of an object that must lie inside the landblock (rule L12)."""

    circles: Sequence[Circle]
    reach: float  # No circle goes further than this from the object's origin.

    @classmethod
    def of(cls, circles: Sequence[Circle]) -> Footprint:
        return cls(circles, max((math.hypot(*circle[:3]) + circle[3] for circle in circles), default=0.0))

    def fits(self, x: float, y: float, rotation: Quat) -> bool:
        if self.reach <= min(x, y) and max(x, y) < LANDBLOCK_METRES - self.reach:
            return True
        centres = ((rotated(rotation, circle[:3]), circle[3]) for circle in self.circles)
        return all(
            r <= x + dx < LANDBLOCK_METRES - r and r <= y + dy < LANDBLOCK_METRES - r for (dx, dy, _), r in centres
        )


def rotated(rotation: Quat, point: Vec3) -> Vec3:
    (w, x, y, z), (a, b, c) = rotation, point
    twice = 2 / (w * w + x * x + y * y + z * z)
    i, j, k = twice * (y * c - z * b), twice * (z * a - x * c), twice * (x * b - y * a)
    return a + w * i + y * k - z * j, b + w * j + z * i - x * k, c + w * k + x * j - y * i


def scene_items(scene: Fields) -> Items:
    """The items of a Scene record that the client places. Raises `Fault` if one has junk in a field that is used."""
    rows = []
    for number, item in enumerate(scene["items"]):
        if item["server_object"] or not item["object"]:
            continue
        x, y, _, w, i, j, k = item["base"]
        if not is_sane(x, y, w, i, j, k, *(item[name] for name in _NUMBERS)):
            raise Fault(f"item {number} has a value that is out of range")
        rotation = (w, i, j, k) if math.hypot(w, i, j, k) >= limits.MIN_QUATERNION_LENGTH else IDENTITY
        pitch = math.atan(rotated(rotation, (0, 1, 0))[2])
        rows.append((number, item["object"], item["align"], x, y, rotation, pitch, *(item[name] for name in _NUMBERS)))
    return np.array(rows, _ITEM)


def generate(
    terrain: Terrain,
    region: Fields,
    buildings: Sequence[Vec3],
    items_of: Callable[[int], Items],
    footprint_of: Callable[[int], Footprint | None],
) -> tuple[Static, ...]:
    """A landblock's scenery, given its buildings' origins, each Scene's items and each object's footprint."""
    items, vertex = _candidates(terrain, region, items_of)
    x, y = (each.ravel() for each in terrain.world_vertices)
    first, step = 0x6C1AC587 * y - 0x421BE3BD * x, 0x5111BFEF * x * y + 0x70892FB7
    quarter = (4 * unit_hash(first - 0x6F7BD965 * x * y - 0x17FCEDFD)).astype(np.int64)

    def draw(constant: int) -> Floats:
        """Rule L8, for each of the items that are left."""
        return unit_hash(first[vertex] - (constant + items["number"]) * step[vertex])

    chosen = np.flatnonzero(draw(_FREQUENCY) < items["frequency"])
    items, vertex = items.take(chosen), vertex[chosen]
    a = items["x"] + draw(_X) * np.maximum(items["displace_x"], 0)
    b = items["y"] + draw(_Y) * np.maximum(items["displace_y"], 0)
    offset = (a + 1j * b) * _QUARTER_TURNS[quarter[vertex]]
    east, north = (
        CELL_METRES * (vertex // (CELLS + 1)) + offset.real,
        CELL_METRES * (vertex % (CELLS + 1)) + offset.imag,
    )
    height, normal = terrain.surface(east, north)
    scale = _scales(items, draw(_SCALE))
    kept = _is_open_ground(terrain, east, north, buildings)
    kept &= (items["min_slope"] <= normal[:, 2]) & (normal[:, 2] <= items["max_slope"])
    kept &= (scale >= 1 / limits.MAX_NUMBER) & (scale <= limits.MAX_NUMBER)
    ids = items["object"][kept].tolist()
    footprints = {id: footprint_of(id) for id in dict.fromkeys(ids)}
    positions = zip(east[kept].tolist(), north[kept].tolist(), height[kept].tolist(), strict=True)
    rotations = zip(*_rotations(items, draw(_HEADING), normal)[:, kept].tolist(), strict=True)
    return tuple(
        [
            Static(setup=id, position=at, rotation=rotation, scale=size)
            for id, at, rotation, size in zip(ids, positions, rotations, scale[kept].tolist(), strict=True)
            if (footprint := footprints[id]) and footprint.fits(at[0], at[1], rotation)
        ]
    )


def _candidates(terrain: Terrain, region: Fields, items_of: Callable[[int], Items]) -> tuple[Items, Whole]:
    """Every item of each vertex's Scene, and the number of that vertex (rule L7)."""
    x, y = terrain.world_vertices
    draws = unit_hash(0x2A7F2B89 * x * y + 0x6C1AC587 * y - 0x421BE3BD * x + 0x7F8CDA01)
    types, lists = region["terrain_types"], region["scene_lists"]
    found = []
    for type, slot, draw in zip(
        *(each.ravel().tolist() for each in (terrain.types, terrain.slots, draws)), strict=True
    ):
        slots = types[type]["slots"] if type < len(types) else ()
        index = slots[slot] if slot < len(slots) else -1
        scenes = lists[index] if 0 <= index < len(lists) else ()
        found.append(items_of(scenes[int(len(scenes) * draw)]) if scenes else NO_ITEMS)
    # As bytes, since numpy compares the fields of each pair of structured arrays that it joins.
    items = np.frombuffer(b"".join([each.tobytes() for each in found]), _ITEM)
    return items, np.repeat(np.arange(len(found)), list(map(len, found)))


def _is_open_ground(terrain: Terrain, x: Floats, y: Floats, buildings: Sequence[Vec3]) -> NDArray[np.bool_]:
    built_on = np.zeros((CELLS, CELLS), bool)
    for origin in buildings:
        built_on[cell_of(origin[0], origin[1])] = True
    inside = (np.minimum(x, y) >= 0) & (np.maximum(x, y) < LANDBLOCK_METRES)
    is_open: NDArray[np.bool_] = inside & ~terrain.on_road(x, y) & ~built_on[cell_of(x, y)]
    return is_open


def _scales(items: Items, draws: Floats) -> Floats:
    low, high = items["min_scale"], items["max_scale"]
    with np.errstate(all="ignore"):  # A scale that is no number drops its object.
        return np.where(low == high, high, low * (high / low) ** draws)


def _rotations(items: Items, draws: Floats, normal: Floats) -> Floats:
    """Rule L11, as four rows: w, x, y and z."""
    x, y, aligned = normal[:, 0], normal[:, 1], items["align"] != 0
    uphill = np.where(np.hypot(x, y) < EPSILON, 0, np.arctan2(-x, -y))
    turn = -np.where(aligned, uphill, np.radians(draws * items["max_rotation"])) / 2
    cos, sin, cos_pitch, sin_pitch = np.cos(turn), np.sin(turn), np.cos(items["pitch"] / 2), np.sin(items["pitch"] / 2)
    headed = np.array([cos * cos_pitch, cos * sin_pitch, sin * sin_pitch, sin * cos_pitch])
    return np.where(aligned | (items["max_rotation"] > 0), headed, items["rotation"].T)
