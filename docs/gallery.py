"""Films the built-in effects for the gallery and the README, on a floor that they can hit."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np
from PIL import Image

from acecs import BUILTIN, Collider, Pack, Transform, World, load
from acecs.assets.base import Vec3
from acecs.systems.render.gl.windows import use_hidden_context
from acecs.viewer.camera import Camera
from acecs.viewer.canvas import Canvas
from acecs.viewer.environment import Environment

FPS = 20
_NIGHT = Environment(background=(0.045, 0.05, 0.075, 1.0), grid=False)

Path = Callable[[float], Vec3]


def _fixed(x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Path:
    return lambda _: (x, y, z)


def _circling(x: float, y: float, z: float, radius: float, period: float) -> Path:
    speed = math.tau / period
    return lambda time: (x + radius * math.cos(speed * time), y, z + radius * math.sin(speed * time))


def _running(x: float, z: float) -> Path:
    return lambda time: (x, 2.2 * time - 2.8, z)


class Act(NamedTuple):
    """A body that goes along a path and plays an effect. It may aim at a gem that goes along another."""

    effect: str | None
    path: Path = _fixed()
    target: Path | None = None
    body: str = "nothing"
    at: float = 0.0  # When it starts.


class Film(NamedTuple):
    acts: list[Act]
    eye: Vec3
    looks_at: Vec3
    start: float
    seconds: float


_GEM = "tumbling_gem"
_LEFT, _RIGHT = _circling(-1.8, 0, 1.6, 0.5, 2), _circling(1.8, 0, 1.6, 0.7, -2)
_RUNNER = [
    Act(None, _running(0, 0), body="caster_body"),
    Act(None, _running(0, 1.5), body="caster_head"),
    Act("casings", _running(0.3, 1.2)),
]
FILMS = {
    "torch": Film([Act(None, body="torch")], (0, -2.4, 2.2), (0, 0, 2.1), 2, 1.2),
    "explosion": Film([Act("explosion", _fixed(z=2))], (0, -8, 2.5), (0, 0, 2.2), 0, 2.2),
    "rocket_trail": Film([Act("rocket_trail", _circling(0, 0, 2.2, 1.3, 1.6))], (0, -6, 2.2), (0, 0, 2.2), 1.6, 1.6),
    "fireworks": Film([Act("fireworks", _fixed(0.5))], (0, -20, 5), (0, 0, 7.3), 2, 2),
    "rain": Film([Act("rain")], (0, -4.5, 1.5), (0, 0, 0.6), 2, 0.8),
    "snow": Film([Act("snow")], (0, -8, 2), (0, 0, 1.7), 7.6, 1),
    "sword": Film([Act(None, body="sword")], (0.6, -3.8, 1.6), (0, 0, 1.4), 1, 1),
    "lightning": Film([Act("lightning", _LEFT, _RIGHT, _GEM)], (0, -5.6, 2), (0, 0, 1.5), 1, 2),
    "tornado": Film([Act("tornado")], (0.5, -12, 3.5), (0.5, 0, 3.6), 4, 1.2),
    "coins": Film([Act("coins", _fixed(-1.3), lambda time: (1.6 + 0.3 * time, 0, 1))], (0, -6, 2), (0, 0, 1.3), 0, 2),
    "debris": Film([Act("debris", _fixed(z=0.1))], (0, -6, 2.6), (0, 0, 0.7), 0, 3),
    "casings": Film(_RUNNER, (4.4, -3.2, 2.4), (0.8, -0.2, 0.8), 0.3, 2.2),
    "confetti": Film([Act("confetti", _fixed(z=0.5))], (0, -7, 2), (0, 0, 2.2), 0, 1.8),
    "dust": Film([Act("dust"), Act(None, _fixed(0.8), body="chimney_stack")], (0.5, -6, 1.9), (0.8, 0, 0.7), 5, 2),
    "shockwave": Film([Act("shockwave")], (0, -9, 4.5), (0, -0.5, 0), 0, 1.6),
    "burning_tree": Film([Act(None, body="burning_tree")], (0, -6.5, 2), (0, 0, 1.9), 3, 1.2),
}
SHOWREEL = Film(
    [
        Act(None, _fixed(-6.5, 1), body="burning_tree"),
        Act("tornado", _fixed(7.3, 4)),
        Act("fireworks", _fixed(-3, 16)),
        Act("lightning", _circling(-3.4, -1, 2.4, 0.5, 3), _circling(1.2, 0, 3, 0.7, -3), _GEM),
        Act(None, _fixed(2.9, -4), body="sword"),
        Act("shockwave", _fixed(-0.5, -1), at=4.1),
        Act("debris", _fixed(-0.5, -1, 0.1), at=4.1),
    ],
    (0, -12, 3),
    (0, 0, 3),
    4,
    3,
)


def _stage() -> Pack:
    """A floor that fades into the night."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, 256)] * 2)
    light = np.exp(-7 * (x**2 + y**2))[..., None] * (34, 36, 40) + np.multiply(_NIGHT.background[:3], 255)
    floor = {
        "vertices": [(-20, -20, 0), (20, -20, 0), (20, 20, 0), (-20, 20, 0)],
        "uvs": [(0, 0), (1, 0), (1, 1), (0, 1)],
        "triangles": [(0, 1, 2), (0, 2, 3)],
    }
    return Pack(
        textures={"floor": Image.fromarray(np.rint(light).astype(np.uint8))},
        meshes={"floor": {"facing": "fixed", "surfaces": [floor | {"texture": "floor", "blend": "opaque"}]}},
        setups={"nothing": {}},
    )


def _begin(world: World, act: Act) -> dict[int, Path]:
    """Returns the entities that it moves."""
    body, target = world.spawn(act.body, act.path(world.time)), None
    paths = {body: act.path}
    if act.target:
        target = world.spawn(_GEM, act.target(world.time))
        paths[target] = act.target
    if act.effect:
        world.play(body, act.effect, target=target)
    return paths


def frames(film: Film, size: tuple[int, int]) -> Iterator[Image.Image]:
    use_hidden_context()
    camera, first = Camera.looking(film.eye, film.looks_at), round(film.start * FPS)
    with World(load(BUILTIN, _stage()), strict=True) as world, closing(Canvas(*size)) as canvas:
        world.spawn("floor")
        world.create(Transform(), Collider.plane())
        paths: dict[int, Path] = {}
        for frame in range(first + round(film.seconds * FPS)):
            for act in film.acts:
                paths |= _begin(world, act) if round(act.at * FPS) == frame else {}
            for entity, path in paths.items():
                world.move(entity, path((frame + 1) / FPS))
            world.step(1 / FPS)
            if frame >= first:
                yield canvas.picture(world, camera, _NIGHT)
