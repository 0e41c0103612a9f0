"""Timings of everything but the steady step: calls at small and large sizes, loading, and starting up."""

import statistics
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from pyglet.math import Mat4

import acecs
from acecs import (
    DefaultScript,
    Emitter,
    EmitterDef,
    GLError,
    Pack,
    Part,
    Renderer,
    Script,
    Setup,
    SurfaceRenderer,
    Transform,
    World,
    hooks,
)
from acecs.assets.audit import audit
from acecs.assets.dat.pixels import decode_pixels
from acecs.bench import scenes
from acecs.bench import synthetic_dat as dat
from acecs.bench.drawing import hidden_window, shaders_skipped
from acecs.bench.fountain import STEP, Look, grid
from acecs.bench.timing import Timing, typical
from acecs.bench.workloads import CITY, TOWN
from acecs.world.context import Context

_BATCH = 1000
_TRIVIAL_KERNEL = "import numba\n@numba.njit(cache=True)\ndef add(x):\n    return x + 1\nadd(1)\n"
_FIRST_STEP = "import acecs\nw = acecs.World()\nw.spawn('torch')\nw.step(1 / 60)\nw.buffers()\n"


def _lamps() -> World:
    script = Script(hooks=(hooks.CreateParticle(emitter="glow", part=1), hooks.Sound(wave=1)))
    setups = {"lamp": Setup(parts=(Part(),) * 34, default_script="light")}
    return World(acecs.load(Pack(emitters={"glow": EmitterDef(rate=15)}, scripts={"light": script}, setups=setups)))


def _each(call: Callable[[Any], object], items: list[Any], before: Callable[[], object] = lambda: None) -> float:
    return typical(lambda: list(map(call, items)), before=before) / max(len(items), 1)


def _bare_esper() -> Iterator[Timing]:
    first, second, third = (type(name, (), {}) for name in "ABC")
    own = Context().esper
    each = _each(lambda _: own.create_entity(first(), second(), third()), [0] * _BATCH, own.clear_database)
    yield "esper.create_entity of three new components (yardstick)", each


def _single_calls(others: int) -> Iterator[Timing]:
    world = _lamps()
    world.spawn_many("lamp", grid(others))
    world.step(1.0)
    places, made = [(x + 0.5, y, z) for x, y, z in grid(_BATCH).tolist()], list[int]()
    pose = np.ones((34, 3)), np.ones((34, 4))

    def clear() -> None:
        world.despawn_many(made)
        made.clear()
        world.step(STEP)

    def refill() -> None:
        clear()
        made.extend(world.spawn_many("lamp", places, guids=range(1, _BATCH + 1)).tolist())
        world.step(0.2)

    message = struct.pack("<3I", 0xF754, 1, 0)
    makers: dict[str, Callable[[Any], int]] = {
        "spawn": lambda at: world.spawn("lamp", at),
        "create": lambda at: world.create(Transform(at), DefaultScript("light")),
        "create with an Emitter": lambda at: world.create(Transform(at), Emitter("glow")),
        "play_at": lambda at: world.play_at("light", at),
    }
    users: dict[str, Callable[[int], object]] = {
        "move": lambda entity: world.move(entity, (1.0, 2.0, 3.0)),
        "play": lambda entity: world.play(entity, "light"),
        "set_parts of 34": lambda entity: world.set_parts(entity, *pose),
        "set_state of rate and speed": lambda entity: world.set_state(entity, rate=0.5, speed=2.0),
        "set_state of tint and opacity": lambda entity: world.set_state(entity, tint=(1.0, 0.5, 0.5), opacity=0.5),
        "feed": lambda _: world.feed(message),
        "despawn": world.despawn,
    }
    for name, maker in makers.items():
        yield f"{name}, among {others:,}", _each(lambda at, make=maker: made.append(make(at)), places, clear)  # type: ignore[misc]
    refill()
    for name, user in users.items():
        yield f"{name}, among {others:,}", _each(user, made, refill)
    refill()
    yield f"prewarm 5 s, among {others:,}", typical(lambda: world.prewarm(made[0], 5))


def _numbers() -> World:
    return World(acecs.load(Pack(emitters={"number": EmitterDef(burst=1, lifespan=0.5)})), up="-y", units_per_meter=32)


def _new_sprites(world: World, drawn: str, draw: Callable[[], object]) -> Iterator[Timing]:
    """Whole frames, so that letting the old ones go is counted."""
    images = list(np.random.default_rng(0).integers(0, 256, (_BATCH, 16, 32, 4), np.uint8))

    def frame(sprite: Any) -> None:
        world.play_at("number", (0.0, 0.0, 0.0), sprite=sprite)
        world.step(STEP)
        draw()

    plain = _each(frame, [None] * _BATCH, world.events)
    yield f"play_at and a step, {drawn} (yardstick)", plain
    yield f"what a new 32 x 16 sprite a frame adds, {drawn}", max(_each(frame, images, world.events) - plain, 0.0)


def _sprites() -> Iterator[Timing]:
    """Next to nothing is shaded, so that each row is what loading the image costs."""
    yield from _new_sprites(_numbers(), "not drawn", lambda: None)
    if find_spec("pygame"):
        with redirect_stdout(sys.stderr):  # pygame greets.
            from pygame import Surface
        with SurfaceRenderer(world := _numbers()) as painter:
            yield from _new_sprites(world, "on a Surface", partial(painter.draw, Surface((1, 1))))
    with suppress(GLError), hidden_window(), Renderer(world := _numbers()) as renderer, shaders_skipped():
        projection = Mat4.orthogonal_projection(-64, 64, 64, -64, -64, 64)
        yield from _new_sprites(world, "through OpenGL", partial(renderer.draw, Mat4(), projection))


def _bulk_calls(count: int) -> Iterator[Timing]:
    world, places, made = _lamps(), grid(count), list[int]()

    def spawn() -> None:
        made[:] = world.spawn_many("lamp", places).tolist()

    def refill() -> None:
        world.despawn_many(made)
        world.events()
        spawn()
        world.step(0.2)

    yield f"spawn_many of {count:,}", typical(spawn, before=lambda: world.despawn_many(made))
    yield f"despawn_many of {count:,}", typical(lambda: world.despawn_many(made), before=refill)
    yield f"events, {min(count, 65_536):,} of them", typical(world.events, before=refill)
    yield f"move_many of {count:,}", typical(lambda: world.move_many(made, places))
    origins, rotations = np.zeros((count, 34, 3)), np.tile((1.0, 0.0, 0.0, 0.0), (count, 34, 1))
    yield f"set_parts_many of {count:,} x 34", typical(lambda: world.set_parts_many(made, origins, rotations))
    yield f"parts, {34 * count:,} of them", typical(world.parts)


def _despawn_and_read(world: World, entities: list[int]) -> float:
    def once() -> None:
        world.despawn(entities.pop())
        world.buffers()

    return statistics.median(typical(once, 0.0, before=lambda: world.step(STEP)) for _ in range(10))


def _reading() -> Iterator[Timing]:
    for size in (TOWN, CITY):
        world = scenes.fountain(*size, None, Look(plain=True)).world
        yield f"particles, {size[0] * size[1]:,} of them", typical(world.particles)
        spare = [entity for entity, _ in world.query(Transform)][:100]
        yield f"despawn one emitter of {size[0]:,} and take the buffers", _despawn_and_read(world, spare)


def _files(folder: Path) -> Iterator[Timing]:
    def play(path: Path) -> None:
        with acecs.load(path) as assets, World(assets) as world:
            world.spawn(dat.SETUP)
            world.step(STEP)

    small, large = dat.write_small(folder / "small.dat"), dat.write_retail_sized(folder / "large.dat")
    yield "load the built-in pack", typical(acecs.load)
    yield "open a DAT of 9 entries and play from it", typical(lambda: play(small))
    yield "open a DAT of 800,000 entries and play from it", typical(lambda: play(large))
    cell = dat.write_landblock(folder / "cell.dat", 2000, landblocks=200)
    with acecs.load(small, cell) as assets, World(assets) as world:
        unread = iter(range(dat.LANDBLOCK, dat.LANDBLOCK + 200))

        def unload() -> None:
            for landblock in world.landblocks:
                world.unload_landblock(landblock)

        def load() -> None:
            world.load_landblock(dat.LANDBLOCK)

        yield (
            "load_landblock of 2,000 statics, from the file",
            typical(lambda: world.load_landblock(next(unread)), before=unload),
        )
        yield "unload_landblock of them", typical(unload, before=load)
        yield "decode a 32 x 32 texture", typical(lambda: assets.pixels(dat.SURFACE))
    statics = small, dat.write_landblock(folder / "statics.dat", 300, rooms=0, landblocks=1000)
    scenery = dat.write_scenery(folder / "region.dat", folder / "terrain.dat", 300, landblocks=1000)
    yield "load_landblock of 300 statics, from the file", _first_load(*statics)
    yield "load_landblock of about 300 pieces of scenery", _first_load(*scenery)
    with acecs.load(dat.write_retail_counts(folder / "counts.dat", 0.1)) as assets:
        yield "check a tenth of retail's record counts", typical(lambda: audit(assets))


def _first_load(portal: Path, cell: Path) -> float:
    """Of a landblock that has not been read before."""
    with acecs.load(portal, cell) as assets, World(assets) as world:
        unread = iter(assets.ids("scene"))
        return typical(lambda: world.load_landblock(next(unread)), 0.1, before=world.clear)


def _textures(side: int = 1024) -> Iterator[Timing]:
    for name, format, pixel_bytes in (("DXT5", 0x35545844, 1), ("palette", 41, 1), ("A4R4G4B4", 26, 2)):
        data = np.random.default_rng(0).bytes(side * side * pixel_bytes)
        image = {"width": side, "height": side, "format": format, "data": data}
        yield f"decode a {side} x {side} {name} texture", typical(partial(decode_pixels, image, range(256)))


def _start_up(folder: Path) -> Iterator[Timing]:
    def python(*arguments: str) -> float:
        return typical(lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True), 2.0)

    (folder / "trivial.py").write_text(_TRIVIAL_KERNEL)
    yield "acecs --help", python("-m", "acecs", "--help")
    yield "start Python and take a first step", python("-c", _FIRST_STEP)
    yield "start Python and call a trivial cached kernel (yardstick)", python(str(folder / "trivial.py"))


def time_calls() -> list[Timing]:
    acecs.warm_up()
    with tempfile.TemporaryDirectory() as folder:
        groups = [_bare_esper(), *map(_single_calls, (100, 50_000)), *map(_bulk_calls, (100, 50_000)), _reading()]
        groups += [_sprites(), _files(Path(folder)), _textures(), _start_up(Path(folder))]
        return [timing for group in groups for timing in group]
