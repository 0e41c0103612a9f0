"""Colliding particles in the levels that games have, beside the same on one plane."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import acecs
from acecs import Collider, Force, Pack, Transform, World
from acecs.bench.fountain import BOUNCE, GRAVITY, LIFE, SPEED, STEP
from acecs.bench.scenes import Scene
from acecs.bench.timing import Timing, typical

JETS, PER_JET = 200, 100
TILE, ROWS, COLUMNS = 32, 100, 1000  # 100,000 tiles, of so many pixels.
CELLS, CELL = 224, 0.5  # Along each side of a mesh of 100,352 triangles; and their metres.
_PIXELS = {"up": "-y", "units_per_meter": 100}


def _world(threads: int | None, is_flat: bool) -> World:
    jet = {"mesh": "drop", "rate": PER_JET / LIFE, "lifespan": LIFE, "velocity": (0, 0, SPEED), "spread": 25}
    jet |= {"flat": is_flat, "acceleration": (0, 0, GRAVITY), "collide": {"bounce": BOUNCE}, "forces": 1}
    pack = Pack(meshes={"drop": {"blend": "alpha", "range": 500}}, emitters={"jet": jet})
    options: dict[str, Any] = _PIXELS if is_flat else {}
    return World(acecs.load(pack), threads=threads, **options)


def tile_map() -> NDArray[np.bool_]:
    """Ground that steps up and down, with ledges above it."""
    row, column = np.indices((ROWS, COLUMNS))
    ground = 20 + np.round(2 * np.sin(column / 9) + np.sin(column / 3.7))
    solid: NDArray[np.bool_] = (row >= ground) | ((row == ground - 6) & (column % 16 < 4))
    return solid


def hills() -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    x, y = np.indices((CELLS + 1, CELLS + 1)) * CELL
    vertices = np.dstack([x, y, 0.2 * np.sin(x) * np.sin(y) - 0.2]).reshape(-1, 3)
    corners = np.arange(len(vertices)).reshape(x.shape)[:-1, :-1].reshape(-1, 1, 1)
    return vertices, (corners + np.array([[0, CELLS + 1, CELLS + 2], [0, CELLS + 2, 1]])).reshape(-1, 3)


def _jets_on_tiles() -> NDArray[np.float64]:
    columns = np.arange(JETS) * 2 + 20
    floors = ROWS - tile_map()[::-1, columns].argmin(axis=0)
    return np.column_stack([columns + 0.5, floors - 0.1]) * TILE


def _scene(world: World, jets: NDArray[np.float64]) -> Scene:
    for at in jets:
        world.play_at("jet", at)
    return Scene(world).warm()


class Platformer(Scene):
    """A 2D game with a map of 100,000 tiles, of which the player changes one in each frame."""

    is_flat = True
    least_shown = 0.0  # The level is wider than any window.

    def __init__(self, threads: int | None) -> None:
        self.level, self.frames = Collider.tiles(tile_map(), TILE), 0
        super().__init__(_world(threads, True))
        self.world.create(self.level)
        _scene(self.world, _jets_on_tiles())

    def advance(self) -> None:
        self.frames += 1
        self.level.solid[ROWS // 2, self.frames % COLUMNS] = self.frames // COLUMNS % 2
        super().advance()


def _floor_of_rectangles(world: World) -> None:
    for number in range(10_000):
        at = number % 500 * TILE + TILE / 2, number // 500 * TILE + TILE / 2
        world.create(Transform(at), Collider.box((TILE, TILE)))


def _far_things(world: World) -> None:
    world.create(Collider.plane())
    kinds: list[Callable[[], object]] = [partial(Collider.sphere, 0.2)] * 4
    kinds += [partial(Collider.box, (12, 12, 8)), partial(Force.attractor, 1, 2)]
    for number, (x, y) in enumerate(np.random.default_rng(1).uniform(-3000, 3000, (6000, 2))):
        if math.dist((x, y), (50, 50)) > 180:
            world.create(Transform((x, y, 0)), kinds[number % 6]())


def scenes_of(threads: int | None) -> Iterator[tuple[str, Callable[[], Scene]]]:
    def build(is_flat: bool, fill: Callable[[World], object], jets: NDArray[np.float64]) -> Scene:
        fill(world := _world(threads, is_flat))
        return _scene(world, jets)

    in_a_row = _jets_on_tiles() * (1, 0) - (0, 3)
    spread = np.column_stack([np.random.default_rng(0).uniform(10, 100, (JETS, 2)), np.full(JETS, 0.03)])
    yield "2D, one plane", partial(build, True, lambda world: world.create(Collider.plane()), in_a_row)
    tiles = Collider.tiles(tile_map(), TILE)
    yield "2D, 100,000 tiles", partial(build, True, lambda world: world.create(tiles), _jets_on_tiles())
    yield "2D, 10,000 rectangles", partial(build, True, _floor_of_rectangles, in_a_row)
    yield "3D, one plane", partial(build, False, lambda world: world.create(Collider.plane()), spread)
    yield "3D, 100,000 triangles", partial(build, False, lambda world: world.create(Collider.mesh(*hills())), spread)
    yield "3D, a plane, and 6,000 far colliders and forces", partial(build, False, _far_things, spread)


def _adding(make: Callable[[], Collider], seconds: float) -> float:
    world = _world(1, False)
    entity = world.create(Transform())

    def add() -> None:
        world.add(entity, make())
        world.step(2 * STEP)

    return typical(add, seconds)


def time_levels(threads: int | None, seconds: float) -> Iterator[Timing]:
    """Frames are timed in pairs, of which one has a tick."""
    acecs.warm_up()
    for name, build in scenes_of(threads):
        scene = build()
        yield f"step, 20,000 particles: {name}", typical(partial(scene.warm, 2), seconds / 8) / 2
        yield "  with buffers()", typical(lambda scene=scene: (scene.step(), scene.step()), seconds / 8) / 2  # type: ignore[misc]
    yield "adding 100,000 tiles", _adding(partial(Collider.tiles, tile_map(), TILE), seconds / 8)
    yield "adding 100,000 triangles", _adding(partial(Collider.mesh, *hills()), seconds / 8)
    level = Platformer(threads).level
    yield "changing one tile", typical(partial(level.solid.__setitem__, (ROWS // 2, 5), False), seconds / 8)
