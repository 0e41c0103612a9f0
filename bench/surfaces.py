"""Whole frames on a pygame Surface, beside what a game would write by hand for as many sprites."""

import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from importlib.metadata import distributions
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from msgspec.structs import replace

import acecs
from acecs import EmitterDef, Mesh, Pack, SurfaceRenderer, World
from acecs.bench.drawing import HEIGHT, WIDTH
from acecs.bench.fountain import STEP
from acecs.bench.timing import Timing, typical
from acecs.systems.render.atlas import soft_dot

if TYPE_CHECKING:
    from pygame import Surface

_UNITS_PER_METER = 100
_TINT = "#ffc864c8"


class _Case(NamedTuple):
    sprites: int
    side: int = 16  # In pixels, of the sprites and of their texture.
    is_turned: bool = True  # And scaled, tinted and filtered.
    is_transparent: bool = False

    def __str__(self) -> str:
        kind, where = "turned" if self.is_turned else "nearest", ", on a transparent Surface" * self.is_transparent
        return f"{self.sprites:,} {kind} sprites of {self.side} px{where}"


_CASES = (
    *map(_Case, (45, 200, 2000, 20_000)),
    *(_Case(sprites, is_turned=False) for sprites in (2000, 20_000)),
    _Case(20_000, side=2),
    _Case(200, side=128),
    _Case(2000, is_transparent=True),
)


def _texture(side: int) -> np.ndarray:
    return soft_dot(side + 2)[1:-1, 1:-1]  # Its rim is clear.


def _world(case: _Case) -> World:
    box = WIDTH / _UNITS_PER_METER, 0, HEIGHT / _UNITS_PER_METER
    cloud = EmitterDef(mesh="dot", burst=case.sprites, lifespan=3600, shape="box", box=box)
    dot = Mesh(texture="dot", pixels_per_meter=_UNITS_PER_METER, filter="nearest")
    if case.is_turned:
        cloud = replace(cloud, rotation_jitter=180, spin=90, scale_jitter=0.1)
        dot = replace(dot, filter="linear", color=_TINT)
    pack = Pack(textures={"dot": _texture(case.side)}, meshes={"dot": dot}, emitters={"cloud": cloud})
    world = World(acecs.load(pack), up="-y", units_per_meter=_UNITS_PER_METER)
    world.play_at("cloud", (WIDTH / 2, HEIGHT / 2))
    world.step(STEP)
    return world


def _by_hand(case: _Case, world: World, screen: Surface) -> tuple[str, Callable[[], object]]:
    """It only draws: it is given the particles in a list that was made beforehand."""
    import pygame

    sprite = pygame.Surface((case.side, case.side), pygame.SRCALPHA, 32)
    sprite.fill("white")
    pygame.surfarray.pixels_alpha(sprite)[:] = _texture(case.side)[..., 3]
    particles, tint = world.particles(), pygame.Color(_TINT)
    places = np.rint(particles.position[:, :2] - case.side / 2).astype(int).tolist()
    if not case.is_turned:
        blits = [(sprite, tuple(place)) for place in places]
        return "fblits", lambda: screen.fblits(blits)
    angles = np.random.default_rng(0).uniform(0, 360, case.sprites).tolist()
    rows = list(zip(places, angles, particles.scale.tolist(), strict=True))

    def draw() -> None:
        for place, angle, scale in rows:
            turned = pygame.transform.rotozoom(sprite, angle, scale)
            turned.fill(tint, special_flags=pygame.BLEND_RGBA_MULT)
            screen.blit(turned, place)

    return "rotozoom, tint and blit", draw


def _time_case(case: _Case, seconds: float) -> Iterator[Timing]:
    with redirect_stdout(sys.stderr):  # It prints a greeting.
        import pygame

    world, screen = _world(case), pygame.Surface((WIDTH, HEIGHT), pygame.SRCALPHA * case.is_transparent, 32)
    name, by_hand = _by_hand(case, world, screen)

    def clear() -> None:
        screen.fill((0, 0, 0, 0))

    with SurfaceRenderer(world) as renderer:

        def frame() -> None:
            world.step(STEP)
            renderer.draw(screen)

        frame()
        ours, theirs = typical(frame, seconds, clear), typical(by_hand, seconds, clear)
    yield f"{case}: step and SurfaceRenderer ({theirs / ours:.1f}x)", ours
    yield f"{case}: {name}", theirs


def time_surfaces(seconds: float) -> Iterator[Timing]:
    if not any(distributions(name="pygame-ce")):
        raise RuntimeError("--surface needs pygame-ce, which comes with the `peers` extra")
    for case in _CASES:
        yield from _time_case(case, seconds / 2)
