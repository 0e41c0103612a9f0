"""`SurfaceRenderer` beside pygame's own blits of as many sprites."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from importlib.metadata import distributions

import numpy as np

import acecs
from acecs import EmitterDef, Mesh, Pack, SurfaceRenderer, World
from acecs.bench.drawing import HEIGHT, WIDTH, shaders_skipped
from acecs.bench.fountain import STEP
from acecs.bench.timing import Timing, typical
from acecs.systems.render.atlas import soft_dot
from acecs.systems.render.gl.windows import private_context

_SIDE = 16  # Of a sprite, in pixels.
_CASES = (0, 0), (200, 150), (2000, 150), (2000, WIDTH), (20_000, WIDTH)  # Sprites, and the pixels that they span.


def _world(count: int, span: int) -> World:
    box = span / 100, 0, min(span, HEIGHT) / 100
    cloud = EmitterDef(mesh="dot", burst=max(count, 1), lifespan=3600, shape="box", box=box)
    pack = Pack(meshes={"dot": Mesh(size=_SIDE / 100)}, emitters={"cloud": cloud})
    world = World(acecs.load(pack), up="-y", units_per_meter=100)
    if count:
        world.play_at("cloud", (WIDTH / 2, HEIGHT / 2))
    world.step(STEP)
    return world


def time_surfaces(seconds: float) -> Iterator[Timing]:
    if not any(distributions(name="pygame-ce")):
        raise RuntimeError("--surface needs pygame-ce, which comes with the `peers` extra")
    for count, span in _CASES:
        yield from _time_case(count, span, seconds / 3)


def _time_case(count: int, span: int, seconds: float) -> Iterator[Timing]:
    with redirect_stdout(sys.stderr):  # It prints a greeting.
        import pygame

    world, screen = _world(count, span), pygame.Surface((WIDTH, HEIGHT), 0, 32)
    sprite = pygame.Surface((_SIDE, _SIDE), pygame.SRCALPHA, 32)
    sprite.fill("white")
    pygame.surfarray.pixels_alpha(sprite)[:] = soft_dot(_SIDE)[..., 3]
    blits = [(sprite, at) for at in np.rint(world.particles().position[:, :2] - _SIDE / 2).tolist()]
    name = f"{count:,} sprites over {span:,} pixels"
    with SurfaceRenderer(world) as renderer:
        renderer.draw(screen)
        yield f"{name}: SurfaceRenderer", typical(lambda: renderer.draw(screen), seconds)
        skipping = shaders_skipped()
        with private_context():
            skipping.__enter__()
        yield f"{name}: the same with no shader run", typical(lambda: renderer.draw(screen), seconds)
        with private_context():
            skipping.__exit__(None, None, None)
    yield f"{name}: pygame's fblits, of a list made beforehand", typical(lambda: screen.fblits(blits), seconds)
