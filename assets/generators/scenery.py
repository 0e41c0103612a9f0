"""The textures of the village. There are no point lights, so the glow of its fires is painted in."""

from itertools import pairwise

import numpy as np
from PIL import Image

from acecs.assets.generators import layout
from acecs.assets.generators.painting import Field, bell, chance, grid, image, masonry, mix, noise, ramp, rgb, smooth

_FIRELIGHT = {0: "#1c1220", 0.2: "#4e2418", 0.45: "#a04c1e", 0.7: "#e88c34", 1: "#ffd278"}


def stone() -> Image.Image:
    x, y = grid(128, 128, 0, 4, 0, 8)
    return image(masonry(x, y, 1, period=4) + 0.2 * (noise(x * 4, y * 2, 1, 2, 16) - 0.3), step=5)


def shingles() -> Image.Image:
    x, y = grid(128, 128, 0, 8, 0, 8)
    x = x + 0.5 * np.floor(y)
    lip = y % 1 - 0.9 * (x % 1 - 0.5) ** 2
    return image(
        (0.75 + 0.25 * chance(x, y, 4, 8)) * (1 - 0.3 * (y % 1)) * (0.55 + 0.45 * smooth(0, 0.14, lip)), step=5
    )


def window() -> Image.Image:
    x, y = grid(32, 40, -1, 1, -1, 1)
    light = ramp(np.hypot(x, y + 0.35), {0: "#ffe0a8", 0.7: "#f8a850", 1.5: "#d06428"})
    bars = (np.abs(x) < 0.07) | (np.abs(y - 0.15) < 0.05) | (np.abs(x) > 0.82) | (np.abs(y) > 0.86)
    return image(mix(light, rgb("#38201a"), bars.astype(float)), step=3)


def inn_wall() -> Image.Image:
    x, z = grid(224, 96, -3.5, 3.5, 0, 3)
    light = 1.05 / (1 + (x / 2.5) ** 2 + ((z - 0.8) / 1.9) ** 2)
    plaster = 0.85 + 0.2 * noise(x * 2, z * 2, 6)
    boards = (0.5 + 0.14 * chance(x * 4, 0 * x, 2)) * (0.7 + 0.3 * smooth(0, 0.2, x * 4 % 1))
    timber = (np.abs(np.abs(x) - 2.9) < 0.08) | (np.abs(z - 1.0) < 0.05)
    return image(ramp(light * np.where(timber, 0.3, np.where(z < 1, boards, plaster)), _FIRELIGHT), step=3)


def inn_floor() -> Image.Image:
    x, y = grid(224, 48, -3.5, 3.5, -3.6, 0)
    boards = (0.8 + 0.2 * chance(x * 3, 0 * x, 3)) * (0.65 + 0.35 * smooth(0, 0.2, x * 3 % 1))
    return image(ramp(boards * 1.1 / (1 + (x / (1.2 - 0.35 * y)) ** 2 + ((y + 0.9) / 2.8) ** 2), _FIRELIGHT), step=3)


def hearth() -> Image.Image:
    """The whole fireplace from the front: sooty bricks within its mouth, and stones around."""
    x, z = grid(128, 144, -1.3, 1.3, 0, 2.9)
    bricks = masonry(x * 4, z * 8, 5) * 0.62 / (1 + (x / 0.7) ** 2 + ((z - 0.3) / 0.55) ** 2)
    light = ramp(np.hypot(x, z - 0.5), {0.6: "#e8985a", 1.3: "#8e5a44", 2.5: "#46323a"})
    stones = light * masonry(x * 2.3, z * 4.2, 7)[..., None]
    return image(mix(stones, ramp(bricks, _FIRELIGHT), ((np.abs(x) < 0.8) & (z < 1.45)).astype(float)), step=3)


def arch_stone() -> Image.Image:
    """The face of one block, lit from the left, where the portal is."""
    x, y = grid(48, 48, -1, 1, -1, 1)
    light = ramp(x, {-1: "#c89cf0", -0.55: "#80669e", 0.3: "#565070", 1: "#46445e"})
    edge = 0.6 + 0.4 * smooth(1, 0.82, np.maximum(np.abs(y), x))
    return image(light * (edge * (0.75 + 0.5 * noise(x * 3, y * 3, 8)))[..., None], step=3)


def veil() -> Image.Image:
    """The dark behind the portal's swirl, without which a bright sky would wash it out."""
    x, z = grid(64, 96, -1.35, 1.35, 0, 3.6)
    inside = 1.35 - np.hypot(x, np.maximum(z - 2.1, 0))
    color = ramp(np.minimum(inside, z + 0.1), {0: "#b060ff", 0.18: "#5c1cb8", 0.55: "#260a60", 1.3: "#14063c"})
    return image(color, 0.9 * smooth(-0.04, 0.02, inside), step=3)


def moon() -> Image.Image:
    x, y = grid(96, 96, -1, 1, -1, 1)
    disc = smooth(0.4, 0.375, np.hypot(x, y))
    crescent = disc * smooth(0.35, 0.39, np.hypot(x - 0.13, y - 0.11))
    return image(1.0, crescent + 0.025 * disc + 0.1 * smooth(1, 0.1, np.hypot(x, y)))


def sky() -> Image.Image:
    """Light to add to the night's background: from the horizon up to 40 degrees, with north in the middle."""
    x, y = grid(384, 192, -1, 1, 0, 1)
    afterglow = bell(x - 0.2, 0.62)
    dusk = ramp(y, {0: "#70405a", 0.15: "#503460", 0.4: "#1c1c48", 0.7: "#080c24", 1: "#000000"})
    sunset = ramp(y, {0: "#ffc860", 0.1: "#f09848", 0.2: "#c05c48", 0.34: "#64345a", 0.55: "#1c1c44", 1: "#000000"})
    streaks = noise(x * 4.5 + 9, y * 24 + x * 2, 14, 4)
    clouds = smooth(0.52, 0.72, streaks) * bell(y - 0.3, 0.17) * smooth(1, 0.8, np.abs(x))
    lit = ramp(y, {0.1: "#ffd088", 0.25: "#f08860", 0.42: "#984868", 0.6: "#403058"}) * (
        0.5 + 0.5 * afterglow[..., None]
    )
    return image(mix(mix(dusk, sunset, afterglow), lit, 0.85 * clouds))


def _distance_to_lanes(x: Field, y: Field) -> Field:
    nearest = np.hypot(x - layout.FOUNTAIN.x, y - layout.FOUNTAIN.y) - layout.SQUARE_RADIUS + 1
    for lane in layout.LANES:
        for (ax, ay), (bx, by) in pairwise(lane):
            along = np.clip(((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2), 0, 1)
            nearest = np.minimum(nearest, np.hypot(x - ax - along * (bx - ax), y - ay - along * (by - ay)))
    return np.asarray(nearest)


def _cobbles(x: Field, y: Field, size: float) -> tuple[Field, Field, Field]:
    """For each pixel, the middle of its cobble and how far it is from the joint."""
    column, row = np.floor(x / size), np.floor(y / size)
    cells = [(column + i, row + j) for i in (-1, 0, 1) for j in (-1, 0, 1)]
    xs = size * np.array([i + 0.15 + 0.7 * chance(i, j, 1) for i, j in cells])
    ys = size * np.array([j + 0.15 + 0.7 * chance(i, j, 2) for i, j in cells])
    distances = np.hypot(xs - x, ys - y)
    nearest, ordered = distances.argmin(axis=0)[None], np.sort(distances, axis=0)
    return np.take_along_axis(xs, nearest, 0)[0], np.take_along_axis(ys, nearest, 0)[0], ordered[1] - ordered[0]


def _ground_light(x: Field, y: Field) -> Field:
    def distance(place: layout.Place) -> Field:
        return np.asarray(np.hypot(x - place.x, y - place.y))

    light = np.ones_like(x)[..., None] * rgb(layout.GROUND_LIGHT)
    lamps = [(torch, "#ff8c34", 1.5, 1.5) for torch in layout.TORCHES]
    lamps += [(house.holding("", 0, -0.8), "#ff9838", 0.9, 1.7) for house in layout.COTTAGES]
    lamps += [(layout.INN.holding("", 0, -1.0), "#ff8428", 1.3, 3.1), (layout.FOUNTAIN, "#80b0d8", 0.55, 3.0)]
    lamps += [(layout.PORTAL.holding("", 0, -1.2), "#a040ff", 2.2, 2.6)]
    for place, color, strength, reach in lamps:
        light += rgb(color) * (strength / (1 + (distance(place) / reach) ** 2) ** 1.6)[..., None]
    shadows = [
        (layout.FOUNTAIN, 1.75),
        (layout.CASTER, 0.3),
        (layout.PORTAL, 2.55),
        *((torch, 0.05) for torch in layout.TORCHES),
    ]
    for place, radius in shadows:
        light *= 1 - 0.6 * smooth(radius + 0.45, radius - 0.1, distance(place))[..., None]
    return light


def ground() -> Image.Image:
    """It is seen at a slant and filtered without anisotropy, so it has more texels across than in depth."""
    west, east, south, north = layout.GROUND
    x, y = grid(960, 320, west, east, south, north)
    cobble_x, cobble_y, joint = _cobbles(x, y, 0.52)
    shade = chance(cobble_x * 9, cobble_y * 9, 5)
    paved = _distance_to_lanes(cobble_x, cobble_y) < 0.75 + 0.5 * shade
    grass = mix(rgb(layout.GRASS) * 0.8, rgb("#668450"), smooth(0.3, 0.8, noise(x * 0.5, y * 0.6, 21)))
    earth = mix(grass, rgb("#54483e"), smooth(1.6, 0.8, _distance_to_lanes(x, y)))
    stones = ramp(shade, {0: "#80786e", 0.5: "#9c9088", 1: "#b0a8a0"})
    painted = mix(earth, stones, paved * smooth(0.02, 0.11, joint)) * _ground_light(x, y)
    # Its rim matches the plain ground beyond.
    rim = np.minimum(np.minimum(x - west, east - x), np.minimum(y - south, north - y))
    return image(mix(rgb(layout.GRASS) * rgb(layout.GROUND_LIGHT), painted, smooth(0.2, 2.5, rim)), step=2)


SCENERY = (stone, shingles, window, inn_wall, inn_floor, hearth, arch_stone, veil, moon, sky, ground)
