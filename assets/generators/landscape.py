"""The land round the village: ground, sky, hills, trees and fences, and the Setup that scatters them."""

import math
from itertools import pairwise
from random import Random

from acecs.assets.generators import layout
from acecs.assets.generators.modelling import Model, Paint, Table, shining
from acecs.assets.generators.painting import rgb

_SKY_RADIUS = 400
_BARK = Paint("#503828")

# Bearing, distance and height.
_PEAKS = ((-38, 300, 52), (-22, 320, 44), (-8, 330, 33), (4, 340, 21), (21, 340, 17), (33, 300, 36), (46, 290, 48))
_FOOTHILLS = ((-14, 170, 14), (0, 190, 9), (14, 180, 7), (30, 160, 13))
# X, y and size.
_PLANTED: tuple[tuple[str, list[tuple[float, float, float]]], ...] = (
    ("pine", [(-14.2, 2.5, 9.5), (-15.5, 8, 11.5), (16.4, 1.5, 8.5), (19.5, 5, 11), (-7, 24, 10), (24, 24, 10)]),
    ("oak", [(8.2, 14, 5.6), (-17.5, -1.5, 6)]),
    ("bush", [(-11, -2.6, 1.3), (-11.9, -3.4, 0.9), (11.4, -1.8, 1.2), (11.2, -3.4, 0.8), (4.6, 7.4, 1.3)]),
    ("bush", [(5.6, 8, 0.9), (8.8, 7.6, 1.2), (-7.4, -9.8, 1.0), (-6.5, -10.2, 0.65), (7.3, -9.9, 0.8)]),
    ("rock", [(6.2, -9.8, 0.8), (5.6, -10, 0.4), (9.9, -6, 0.9), (-4.6, -8.6, 0.6), (-4.1, -8.9, 0.3)]),
)
_FENCES = ((-8.4, -7.6, -12), (6.6, 6.4, 8), (13, 0, -30))  # X, y and degrees.
_MEADOWS = ((-8, -3.2, -10.5, -6), (2.2, 8.5, -10.5, -8.2), (8, 11, -7, -4))  # West, east, south and north.
_UNFOGGED = 0x10100  # The retail flags for additive.


def _bearing(degrees: float, distance: float, z: float = 0) -> tuple[float, float, float]:
    """Clockwise from north."""
    return distance * math.sin(math.radians(degrees)), distance * math.cos(math.radians(degrees)), z


def ground() -> Table:
    model = Model()
    model.mat(shining("#ffffff", "ground"), *layout.GROUND, 0)
    beyond = "#" + bytes(round(255 * level) for level in rgb(layout.GRASS) * rgb(layout.GROUND_LIGHT)).hex()
    model.lathe(shining(beyond), [(_SKY_RADIUS, -0.05), (0, -0.05)], 12)
    return model.mesh()


def sky() -> Table:
    """Fog does not reach it, and its far sort centre has it drawn before any smoke."""
    model, dice = Model(1), Random(4)
    # The north, where the demo looks, gets most of the texture.
    columns = [(-180, 0), (-135, 0.02), (-90, 0.05), (-65, 0.1), *((15 * n, 0.5 + 0.11 * n) for n in range(-3, 4))]
    columns += [(65, 0.9), (90, 0.95), (135, 0.98), (180, 1)]
    for (left, u), (right, next_u) in pairwise(columns):
        corners = [_bearing(at, _SKY_RADIUS, z) for at, z in ((left, -2), (right, -2), (right, 230), (left, 230))]
        model.face(
            Paint("#ffffff", "sky", 1, flags=_UNFOGGED), *corners, uvs=[(u, 1), (next_u, 1), (next_u, 0), (u, 0)]
        )
    for star in range(90):
        degrees = dice.uniform(-45, 45) if star < 55 else dice.uniform(45, 315)
        z, size = dice.uniform(85, 190), dice.uniform(0.35, 0.75)
        with model.at(*_bearing(degrees, 380, z), turn=-degrees):
            paint = Paint("#a0a4c0" if z > 110 else "#686478", luminosity=1, flags=_UNFOGGED)
            model.face(paint, (-size, 0, 0), (size, 0, 0), (0, 0, 1.6 * size))
    with model.at(*_bearing(22, 370, 104), turn=-12):
        model.panel(Paint("#fff0d0", "moon", 1, flags=_UNFOGGED), 0, 0, 52, 52)
    return model.mesh(sort_center=(0, 0, -2000))


def mountain() -> Table:
    model = Model()
    model.lathe(Paint("#484c78"), [(1, -0.15), (0.58, 0.38), (0.27, 0.74), (0, 1)], 9, rough=0.3, seed=3)
    return model.mesh()


def pine() -> Table:
    model = Model()
    model.lathe(_BARK, [(0.035, 0), (0.025, 0.25)], 5)
    for tier, (radius, z) in enumerate(((0.26, 0.14), (0.21, 0.33), (0.155, 0.52), (0.1, 0.7))):
        model.lathe(Paint("#2c5c48"), [(0, z + 0.03), (radius, z), (0, z + 0.32)], 7, rough=0.16, seed=tier)
    return model.mesh()


def _blob(model: Model, paint: Paint, radius: float, seed: int) -> None:
    profile = [(0, -0.8), (0.75, -0.5), (1, 0.05), (0.68, 0.62), (0, 0.85)]
    model.lathe(paint, [(radius * r, radius * z) for r, z in profile], 7, rough=0.17, seed=seed)


def oak() -> Table:
    model = Model()
    model.lathe(_BARK, [(0.07, 0), (0.04, 0.1), (0.03, 0.55)], 5)
    for seed, (x, y, z, radius) in enumerate(
        ((0, 0, 0.75, 0.28), (-0.22, -0.05, 0.55, 0.2), (0.22, -0.08, 0.57, 0.21))
    ):
        with model.at(x, y, z):
            _blob(model, Paint("#587c40"), radius, seed)
    return model.mesh()


def bush() -> Table:
    model = Model()
    with model.at(z=0.3):
        _blob(model, Paint("#48744c"), 0.6, 5)
    return model.mesh()


def rock() -> Table:
    model = Model()
    model.lathe(Paint("#848490"), [(0.5, -0.1), (0.48, 0.22), (0.25, 0.46), (0, 0.5)], 6, rough=0.25, seed=2)
    return model.mesh()


def tussocks() -> Table:
    """A patch of grass and flowers, about a metre across."""
    model, dice = Model(), Random(8)
    for _ in range(5):
        x, y = dice.uniform(-0.6, 0.6), dice.uniform(-0.6, 0.6)
        for lean in (-0.11, -0.02, 0.1):
            tip = (x + lean, y, dice.uniform(0.13, 0.28))
            model.face(Paint("#5c8450", two_sided=True), (x - 0.025, y, 0), (x + 0.025, y, 0), tip)
    for color in ("#b8a8e0", "#e0c890", "#b8a8e0"):
        with model.at(dice.uniform(-0.6, 0.6), dice.uniform(-0.6, 0.6), dice.uniform(0.1, 0.18)):
            model.lathe(Paint(color, luminosity=0.15), [(0, -0.03), (0.035, 0), (0, 0.02)], 4)
    return model.mesh()


def fence() -> Table:
    model, wood = Model(), Paint("#84644c")
    for x in (-1.3, 0, 1.3):
        model.box(wood, (x, 0, 0), (0.12, 0.12, 1.0))
    for z in (0.35, 0.72):
        model.box(wood, (0, 0, z), (3.2, 0.05, 0.1))
    return model.mesh()


def landscape() -> Table:
    dice = Random(12)
    parts: list[Table] = [{"mesh": "village_ground"}, {"mesh": "village_sky"}]

    def put(mesh: str, x: float, y: float, scale: float | tuple[float, ...], degrees: float | None = None) -> None:
        origin, turn = (round(x, 1), round(y, 1), 0), dice.randrange(360) if degrees is None else degrees
        parts.append({"mesh": f"village_{mesh}", "origin": origin, "rotation": {"degrees": turn}, "scale": scale})

    southern_peaks = [(bearing, 290, dice.randrange(30, 55)) for bearing in range(70, 310, 26)]
    for bearing, distance, height in (*_PEAKS, *_FOOTHILLS, *southern_peaks):
        put("mountain", *_bearing(bearing, distance)[:2], (distance * 0.3, distance * 0.3, height))
    for bearing in range(-60, 60, 3):
        # The wood is lower in the north-east, to let the afterglow through.
        size = dice.uniform(4.5, 7) if 0 < bearing < 36 else dice.uniform(7, 11)
        put("pine", *_bearing(bearing + dice.uniform(-1, 1), dice.uniform(34, 62))[:2], round(size, 1))
    for bearing in range(64, 300, 11):
        put("pine", *_bearing(bearing, dice.uniform(30, 42))[:2], dice.randrange(7, 12))
    for mesh, places in _PLANTED:
        for x, y, size in places:
            put(mesh, x, y, size, dice.randrange(-30, 30) if mesh == "oak" else None)
    for x, y, degrees in _FENCES:
        put("fence", x, y, 1, degrees)
    for west, east, south, north in _MEADOWS:
        for _ in range(9):
            put("tussocks", dice.uniform(west, east), dice.uniform(south, north), 1, dice.randrange(-40, 40))
    return {"parts": parts}


LAND = (ground, sky, mountain, pine, oak, bush, rock, tussocks, fence)
