"""Brushes for drawing textures as arrays of floats from 0 to 1."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

type Field = NDArray[np.float64]

_LATTICE = 64


def grid(width: int, height: int, left: float, right: float, bottom: float, top: float) -> tuple[Field, Field]:
    """The x and y of each pixel's middle."""
    x = left + (right - left) * (np.arange(width) + 0.5) / width
    y = top + (bottom - top) * (np.arange(height) + 0.5) / height
    return np.tile(x, (height, 1)), np.tile(y[:, None], (1, width))


def polar(side: int) -> tuple[Field, Field]:
    """The radius, which is 1 at the edges, and the angle of each pixel of a square."""
    x, y = grid(side, side, -1, 1, -1, 1)
    return np.hypot(x, y), np.arctan2(y, x)


def smooth(start: float, end: float, value: Field) -> Field:
    """0 at `start`, easing to 1 at `end`."""
    t = np.clip((value - start) / (end - start), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def bell(value: Field, width: float) -> Field:
    return np.asarray(np.exp(-((value / width) ** 2)))


def chance(column: Field, row: Field, seed: int, period: int = _LATTICE) -> Field:
    """One random number for each whole cell. RandomState gives the same ones in every version of numpy."""
    table = np.random.RandomState(seed).random_sample((period, period))
    return np.asarray(table[np.floor(row).astype(int) % period, np.floor(column).astype(int) % period])


def noise(x: Field, y: Field, seed: int, octaves: int = 3, period: int = _LATTICE) -> Field:
    """Clouds around 0.5, with features one unit wide, that repeat every `period` units."""
    total = np.zeros_like(x)
    for octave in range(octaves):
        u, v = x * 2**octave, y * 2**octave
        across, up = smooth(0, 1, u % 1), smooth(0, 1, v % 1)
        a, b, c, d = (chance(u + i, v + j, seed + octave, period * 2**octave) for j in (0, 1) for i in (0, 1))
        total += ((a + (b - a) * across) * (1 - up) + (c + (d - c) * across) * up) / 2**octave
    return np.asarray(total / (2 - 2 ** (1 - octaves)))


def masonry(x: Field, y: Field, seed: int, joint: float = 0.12, period: int = _LATTICE) -> Field:
    """The brightness of staggered stones that are one unit wide and high."""
    x = x + 0.5 * np.floor(y) + 0.3 * chance(0 * y, y, seed, period)
    edge = np.minimum(np.minimum(x % 1, 1 - x % 1) * 1.7, np.minimum(y % 1, 1 - y % 1))
    stone = 0.66 + 0.24 * chance(x, y, seed + 1, period) + 0.1 * (y % 1)
    return np.asarray(stone * (0.5 + 0.5 * smooth(0, joint, edge)))


def rgb(color: str) -> Field:
    return np.array([level / 255 for level in ImageColor.getrgb(color)])


def ramp(value: Field, stops: dict[float, str]) -> Field:
    colors = np.array([rgb(color) for color in stops.values()])
    return np.stack([np.interp(value, list(stops), channel) for channel in colors.T], axis=-1)


def mix(under: Field, over: Field, cover: Field) -> Field:
    return np.asarray(under + (over - under) * cover[..., None])


def image(color: Field | float, alpha: Field | None = None, step: int = 1) -> Image.Image:
    """Grey or RGB, with or without alpha. A coarser `step` between levels makes a smaller file."""
    layers = [color] if alpha is None else [np.ones_like(alpha) * color if np.ndim(color) < 3 else color, alpha]
    levels = np.minimum(np.rint(np.clip(np.dstack(layers), 0, 1) * 255 / step) * step, 255)
    return Image.fromarray(levels.astype(np.uint8).squeeze())


def flipbook(frames: list[Image.Image], columns: int) -> Image.Image:
    width, height = frames[0].size
    sheet = Image.new(frames[0].mode, (width * columns, height * len(frames) // columns))
    for number, frame in enumerate(frames):
        sheet.paste(frame, (number % columns * width, number // columns * height))
    return sheet
