"""The inn and the cottages. Each has its origin at the middle of its front wall, which looks south."""

from collections.abc import Sequence
from itertools import pairwise

from acecs.assets.generators.layout import INN_CEILING, INN_DEPTH, INN_FLOOR, INN_WIDTH
from acecs.assets.generators.modelling import Model, Paint, Table, halo, shining
from acecs.assets.generators.props import STONE

_PLASTER, _TIMBER = Paint("#e8d4b8"), Paint("#54362a")
_WINDOW, _WINDOW_LIGHT = shining("#ffffff", "window"), halo("#d06018")
_EAVES = 0.45


def _window(model: Model, x: float, z: float, size: float = 0.8) -> None:
    model.panel(_WINDOW, x, z, size, size * 1.2, y=-0.05)
    model.panel(_WINDOW_LIGHT, x, z, size * 3, size * 3, y=-0.07)


def _timbered_wall(model: Model, width: float, low: float, high: float, bays: str) -> None:
    """Each letter of `bays` is a window (w), a door (d), a brace (/ or \\) or bare plaster."""
    model.panel(_PLASTER, 0, (low + high) / 2, width, high - low)
    for z in (low + 0.09, high - 0.09):
        model.panel(_TIMBER, 0, z, width, 0.18, y=-0.03)
    posts = [(width - 0.16) * (number / len(bays) - 0.5) for number in range(len(bays) + 1)]
    for x in posts:
        model.panel(_TIMBER, x, (low + high) / 2, 0.16, high - low, y=-0.03)
    for bay, (left, right) in zip(bays, pairwise(posts), strict=True):
        middle = (left + right) / 2
        if bay == "w":
            _window(model, middle, (low + high) / 2 + 0.05)
        elif bay == "d":
            model.panel(Paint("#8c4828", luminosity=0.2), middle, 1.0, 0.95, 2.0, y=-0.08)
            _window(model, middle, 2.25, 0.3)
        elif bay in "/\\":
            foot, head = (left, right) if bay == "/" else (right, left)
            model.strip(_TIMBER, (foot, low + 0.1), (head, high - 0.1), 0.13, y=-0.03)


def _roof(
    model: Model, tiles: Paint, width: float, length: float, base: float, rise: float, attic: bool = True
) -> None:
    """A gable in the plane y = 0, its roof running north, and another gable at the far end."""
    half, ridge = width / 2, base + rise
    reach, drip = half + _EAVES, base - _EAVES * rise / half
    for y, turn in ((0, 0), (length, 180)):
        with model.at(y=y, turn=turn):
            model.face(_PLASTER, (-half, 0, base), (half, 0, base), (0, 0, ridge))
            collar = base + rise * 0.58
            model.panel(_TIMBER, 0, collar, width * 0.42, 0.13, y=-0.03)
            model.strip(_TIMBER, (0, collar if attic else base), (0, ridge), 0.13, y=-0.03)
            if attic and not turn:
                _window(model, 0, base + rise * 0.28, 0.55)
            for side in (-1, 1):
                model.strip(_TIMBER, (side * half * 0.4, base), (side * half * 0.4, collar), 0.12, y=-0.03)
                model.strip(_TIMBER, (side * reach, drip - 0.04), (0, ridge - 0.04), 0.24, y=-_EAVES - 0.02)
            near, far = -_EAVES, length + _EAVES
            slope = [(reach, near, drip), (reach, far, drip), (0, far, ridge), (0, near, ridge)]
            model.face(tiles, *((x, y, z + 0.06) for x, y, z in slope))
            model.face(_TIMBER, *reversed(slope))
    model.box(_TIMBER, (0, length / 2, ridge - 0.02), (0.2, length + 2 * _EAVES + 0.1, 0.16))


def _storey(model: Model, width: float, depth: float, low: float, high: float, walls: Sequence[str]) -> None:
    """`walls` gives the bays of the south, east, north and west walls."""
    places = ((0, 0, width), (width / 2, depth / 2, depth), (0, depth, width), (-width / 2, depth / 2, depth))
    for side, ((x, y, length), bays) in enumerate(zip(places, walls, strict=True)):
        with model.at(x, y, turn=90 * side):
            _timbered_wall(model, length, low, high, bays)


def _tiles(color: str) -> Paint:
    return Paint(color, "shingles", tile=2.8)


def _barrel(model: Model, x: float, y: float, z: float) -> None:
    with model.at(x, y, z):
        model.lathe(
            Paint("#8c5430", luminosity=0.2), [(0.27, 0), (0.35, 0.28), (0.35, 0.55), (0.27, 0.83), (0, 0.83)], 7
        )


def _taproom(model: Model) -> None:
    """The inn's open ground floor."""
    half, back, height = INN_WIDTH / 2, INN_DEPTH - 0.2, INN_CEILING - INN_FLOOR
    wall, dark, lit = shining("#ffffff", "inn_wall"), shining("#341c14"), shining("#c0702c")
    model.box(STONE, (0, INN_DEPTH / 2, 0), (INN_WIDTH, INN_DEPTH, INN_FLOOR - 0.01))
    model.box(Paint("#b08c70", luminosity=0.15), (0, -0.25, 0), (3.2, 0.5, 0.1))
    model.mat(shining("#ffffff", "inn_floor"), -half, half, 0, back, INN_FLOOR)
    model.panel(wall, 0, INN_FLOOR + height / 2, INN_WIDTH, height, y=back)
    model.box(STONE, (0, INN_DEPTH - 0.09, 0), (INN_WIDTH - 0.7, 0.16, INN_CEILING))
    for side in (-1, 1):
        model.box(STONE, (side * (half - 0.2), INN_DEPTH / 2, 0), (0.44, INN_DEPTH + 0.04, INN_CEILING))
        with model.at(side * (half - 0.44), back / 2, turn=-90 * side):
            model.panel(shining("#b09890", "inn_wall"), 0, INN_FLOOR + height / 2, back, height)
        model.box(_TIMBER, (side * 1.75, 0.1, INN_FLOOR), (0.2, 0.2, height))
        for foot, head in ((1.75, 1.0), (1.75, 2.4), (3.1, 2.45)):
            model.strip(_TIMBER, (side * foot, INN_CEILING - 0.85), (side * head, INN_CEILING - 0.15), 0.14, y=0.02)
        model.box(_TIMBER, (side * 2.45, 0.1, 1.0), (1.3, 0.1, 0.1), top=lit)
        for x in (2.1, 2.45, 2.8):
            model.panel(_TIMBER, side * x, 0.6, 0.07, 0.8, y=0.1)
        model.box(dark, (side * 2.0, back - 0.12, 1.9), (0.9, 0.24, 0.05))
        for x, tall in ((1.75, 0.26), (1.98, 0.16), (2.22, 0.3)):
            model.panel(dark, side * x, 1.95 + tall / 2, 0.11, tall, y=back - 0.1)
    model.box(_TIMBER, (0, 0.1, INN_CEILING - 0.26), (INN_WIDTH + 0.1, 0.3, 0.26))
    for x, y, radius, top in ((-2.0, 1.5, 0.6, 0.95), (-1.2, 1.2, 0.2, 0.65), (1.25, 1.5, 0.2, 0.65)):
        with model.at(x, y):
            model.lathe(
                dark,
                [(radius * 0.6, INN_FLOOR), (0.06, 0.35), (0.06, top - 0.1), (radius, top - 0.07), (radius, top)],
                7,
            )
            model.lathe(lit, [(radius, top), (0, top)], 7)
    _barrel(model, 2.4, 2.6, INN_FLOOR)


def inn() -> Table:
    model, tiles, eaves, jetty = Model(), _tiles("#c05840"), 5.1, 0.3
    width, depth = INN_WIDTH + 2 * jetty, INN_DEPTH + 2 * jetty
    _taproom(model)
    model.box(_TIMBER, (0, INN_DEPTH / 2, INN_CEILING), (width + 0.14, depth + 0.14, 0.1))
    with model.at(y=-jetty):
        _storey(model, width, depth, INN_CEILING, eaves, ("w   /w\\", "/w\\", "/ \\", "/w\\"))
    with model.at(width / 2, INN_DEPTH / 2, turn=90):
        _roof(model, tiles, depth, width, eaves, 2.1)
    with model.at(-0.9, -0.75):
        model.box(_TIMBER, (0, 0.25, INN_CEILING - 0.05), (3.3, 0.6, 0.14))
        _storey(model, 3.2, 0.6, INN_CEILING, eaves + 0.2, ("ww", " ", " ", " "))
        _roof(model, tiles, 3.2, 2.1, eaves + 0.2, 1.8)
    # The sign: a tankard on a board.
    model.box(_TIMBER, (width / 2 + 0.6, -jetty, 3.75), (1.3, 0.08, 0.08))
    with model.at(width / 2 + 0.75, -jetty, 2.9):
        model.box(Paint("#784028", luminosity=0.25), (0, 0, 0), (0.8, 0.06, 0.7))
        for x in (-0.28, 0.28):
            model.panel(_TIMBER, x, 0.78, 0.04, 0.16)
        for x, z, wide, tall in (
            (-0.04, 0.3, 0.3, 0.36),
            (0.22, 0.3, 0.05, 0.22),
            (0.16, 0.39, 0.12, 0.04),
            (0.16, 0.21, 0.12, 0.04),
        ):
            model.panel(shining("#e8a840"), x, z, wide, tall, y=-0.05)
        model.panel(shining("#f8e8c8"), -0.04, 0.52, 0.34, 0.09, y=-0.05)
    _barrel(model, 4.05, 0.5, 0)
    _barrel(model, 4.3, 1.25, 0)
    return model.mesh(sort_center=(0, INN_DEPTH, 2))


def cottage() -> Table:
    model = Model()
    model.box(STONE, (0, 2.5, 0), (4.3, 5.1, 0.7))
    _storey(model, 4.2, 5, 0.7, 2.7, ("wdw", "/ww\\", "/\\", "/w\\"))
    _roof(model, _tiles("#6878a0"), 4.2, 5, 2.7, 2.2)
    return model.mesh(sort_center=(0, 2.5, 2))


def farmhouse() -> Table:
    model = Model()
    model.box(STONE, (0, 2, 0), (6.5, 4.1, 0.7))
    _storey(model, 6.4, 4, 0.7, 2.9, ("w/dw\\", "/\\", "/ \\", "/w\\"))
    with model.at(-3.2, 2, turn=-90):
        _roof(model, _tiles("#b88850"), 4, 6.4, 2.9, 2.2)
    return model.mesh(sort_center=(0, 2, 2))


BUILDINGS = (inn, cottage, farmhouse)
