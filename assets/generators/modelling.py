"""Low-poly modelling: faces, boxes and lathed shapes, gathered by material into a pack's mesh."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import Any

import numpy as np

type Point = Sequence[float]
type Table = dict[str, Any]

WHOLE_TEXTURE = ((0, 1), (1, 1), (1, 0), (0, 0))


@dataclass(frozen=True)
class Paint:
    """A surface's material. Unlike a pack's, it is opaque and lit by the scene unless it says otherwise."""

    color: str = "#ffffff"
    texture: str | None = None
    luminosity: float = 0.0
    blend: str = "opaque"
    two_sided: bool = False
    tile: float = 0.0  # Metres after which the texture repeats.
    projected: tuple[float, float] | None = None  # The width and height of a texture that is cast from the front.
    flags: int = 0  # In place of `blend`.

    def fields(self) -> Table:
        wanted = {"texture": self.texture, "repeat": bool(self.tile), "two_sided": self.two_sided}
        blending = {"flags": self.flags} if self.flags else {"blend": self.blend}
        always = blending | {"color": self.color, "luminosity": self.luminosity}
        return always | {key: value for key, value in wanted.items() if value}

    def uvs(self, points: Sequence[Point]) -> Sequence[Point]:
        if self.projected:
            return [(0.5 + x / self.projected[0], 1 - z / self.projected[1]) for x, _, z in points]
        if not self.tile:
            return WHOLE_TEXTURE if self.texture else [()] * len(points)
        across = np.subtract(points[1], points[0])
        down = np.cross(across, np.cross(across, np.subtract(points[2], points[1])))
        axes = np.array([across / np.linalg.norm(across), down / np.linalg.norm(down)])
        return list((np.array(points) @ axes.T / self.tile).tolist())


def shining(color: str, texture: str | None = None) -> Paint:
    """For what has its light painted in."""
    return Paint(color, texture, luminosity=1)


def halo(color: str) -> Paint:
    return Paint(color, "glow", luminosity=1, blend="additive")


class Model:
    def __init__(self, digits: int = 2) -> None:
        self._digits = digits
        self._frame = np.eye(4)
        self._vertices: dict[Paint, dict[tuple[float, ...], int]] = defaultdict(dict)
        self._triangles: dict[Paint, list[list[int]]] = defaultdict(list)

    @contextmanager
    def at(self, x: float = 0, y: float = 0, z: float = 0, turn: float = 0, lean: float = 0) -> Iterator[None]:
        """Work in a frame that leans towards +X, is then turned about Z, and is then moved. Angles are in degrees."""
        c, s, lc, ls = (f(math.radians(angle)) for angle in (turn, lean) for f in (math.cos, math.sin))
        outer = self._frame
        self._frame = outer @ np.array([[c * lc, -s, c * ls, x], [s * lc, c, s * ls, y], [-ls, 0, lc, z], [0, 0, 0, 1]])
        yield
        self._frame = outer

    def face(self, paint: Paint, *points: Point, uvs: Sequence[Point] | None = None) -> None:
        """A convex polygon, anticlockwise from its front."""
        known, corners = self._vertices[paint], []
        for point, uv in zip(points, uvs or paint.uvs(points), strict=False):
            placed = (self._frame @ (*point, 1))[:3].tolist()
            # The nudge keeps round measurements off the ties of rounding, which platforms may break differently.
            key = (*(round(value + 1e-7, self._digits) for value in placed), *(round(t + 1e-7, 3) for t in uv))
            corners.append(known.setdefault(key, len(known)))
        fan = ([corners[0], second, third] for second, third in pairwise(corners[1:]))
        self._triangles[paint] += [triangle for triangle in fan if len(set(triangle)) == 3]

    def panel(self, paint: Paint, x: float, z: float, width: float, height: float, y: float = 0) -> None:
        """An upright rectangle about (x, z) that looks along -Y."""
        left, right, low, high = x - width / 2, x + width / 2, z - height / 2, z + height / 2
        self.face(paint, (left, y, low), (right, y, low), (right, y, high), (left, y, high))

    def mat(self, paint: Paint, west: float, east: float, south: float, north: float, z: float) -> None:
        """A level rectangle that looks up."""
        self.face(paint, (west, south, z), (east, south, z), (east, north, z), (west, north, z))

    def strip(self, paint: Paint, start: Point, end: Point, width: float, y: float) -> None:
        """A panel that runs from one (x, z) to another."""
        (ax, az), (bx, bz) = start, end
        half = width / 2 / math.dist(start, end)
        x, z = (bz - az) * half, (ax - bx) * half
        self.face(paint, (ax + x, y, az + z), (bx + x, y, bz + z), (bx - x, y, bz - z), (ax - x, y, az - z))

    def box(self, paint: Paint, base: Point, size: Point, top: Paint | None = None) -> None:
        """It stands on `base`."""
        (x, y, z), (width, depth, height) = base, size
        plan = [(x + i * width / 2, y + j * depth / 2) for i, j in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        for a, b in pairwise([*plan, plan[0]]):
            self.face(paint, (*a, z), (*b, z), (*b, z + height), (*a, z + height))
        self.face(top or paint, *((*corner, z + height) for corner in plan))
        self.face(paint, *((*corner, z) for corner in reversed(plan)))

    def lathe(self, paint: Paint, profile: Sequence[Point], sides: int, rough: float = 0, seed: int = 0) -> None:
        """Turn (radius, z) points about Z. Going up the profile, the outside is the front."""
        dice, rings = Random(seed), []
        for radius, z in profile:
            ring = []
            for side in range(sides):
                angle, reach = math.tau * (side + 0.5) / sides, radius * (1 + rough * dice.uniform(-1, 1))
                lift = rough * radius * dice.uniform(-0.5, 0.5)
                ring.append((reach * math.cos(angle), reach * math.sin(angle), z + lift))
            rings.append([*ring, ring[0]])
        for lower, upper in pairwise(rings):
            for side in range(sides):
                self.face(paint, lower[side], lower[side + 1], upper[side + 1], upper[side])

    def mesh(self, **fields: Any) -> Table:
        surfaces = []
        for paint, vertices in self._vertices.items():
            surface = paint.fields() | {"vertices": [v[:3] for v in vertices], "triangles": self._triangles[paint]}
            surfaces.append(surface | ({"uvs": [v[3:] for v in vertices]} if paint.texture else {}))
        return {"facing": "fixed", **fields, "surfaces": surfaces}
