"""Films the built-in effects for the gallery and the README, on a floor that they can hit."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
from PIL import Image

from acecs import BUILTIN, Collider, Fog, Light, Pack, Transform, World, load
from acecs.assets.base import Vec3
from acecs.systems.render.gl.windows import use_hidden_context
from acecs.viewer.camera import Camera
from acecs.viewer.canvas import Canvas
from acecs.viewer.environment import Environment

FPS = 20
_NIGHT = Environment(background=(0.045, 0.05, 0.075, 1.0), grid=False)
_MOONLIT = Environment(_NIGHT.background, 0.16, Light((0.6, 0.3, -0.5), (0.12, 0.15, 0.24)), grid=False)
_DAY = Environment((0.62, 0.76, 0.93, 1.0), 0.55, Light((0.6, 0.3, -0.5), 0.6), grid=False)
_FORCE_FIELD = PurePath(__file__).parent / "examples" / "force_field"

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
    speed: float = 0.0  # Of the camera, northward.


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
# These are filmed on hills, by night and by day.
OUTDOOR_FILMS = {
    "bonfire": Film(
        [Act("bonfire"), *(Act(None, _fixed(x, 3, -0.3), body="chimney_stack") for x in (-0.7, 0.7))],
        (0, -4.2, 1.9),
        (0, 0, 1.2),
        2,
        1.2,
    ),
    "fireball": Film([Act("fireball", lambda time: (5 * time - 5.5, 0, 1.1))], (0, -6, 3), (0, 0, 0.6), 0.3, 1.8),
    "bomb": Film([Act("bomb")], (0, -7.5, 4.5), (0, 0, 1.2), 0, 3.4),
    "force_field": Film([Act("force_field", _fixed(z=-0.15))], (0, -5, 2.4), (0, 0, 0.7), 0, 2),
    "slash_arc": Film([Act("slash_arc", _fixed(z=1.3), at=0.1)], (0.8, -4.2, 1.6), (0, 0, 1.5), 0, 0.8),
    "blizzard": Film([Act("blizzard", lambda time: (0, 20 * time - 70, 2))], (0, -70, 2), (0, -60, 2), 3, 1, speed=20),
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


def _hills() -> dict[str, object]:
    """Uneven ground that takes the scene's light."""
    side = 161
    x, y = np.meshgrid(*[np.linspace(-32, 32, side)] * 2)
    z = 0.22 * np.sin(1.5 * x + np.sin(y)) * np.cos(1.3 * y) + 0.08 * np.sin(2.9 * y - x)
    north, east = np.gradient(z, 0.4)
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1, 1)
    return {
        "vertices": np.dstack([x, y, z]).reshape(-1, 3),
        "normals": np.dstack([-east, -north, np.ones_like(z)]).reshape(-1, 3),
        "triangles": (corners + np.array([(0, 1, side + 1), (0, side + 1, side)])).reshape(-1, 3),
        "color": "#b8ac90",
        "blend": "opaque",
        "luminosity": 0,
    }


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
        meshes={
            "floor": {"facing": "fixed", "surfaces": [floor | {"texture": "floor", "blend": "opaque"}]},
            "hills": {"facing": "fixed", "surfaces": [_hills()]},
        },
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


def outdoor_frames(film: Film, size: tuple[int, int]) -> Iterator[Image.Image]:
    """Night and day, side by side."""
    fogged = [replace(each, fog=Fog(each.background[:3], 10, 24)) for each in (_MOONLIT, _DAY)]  # type: ignore[index]
    return frames(film, size, "hills", fogged)


def frames(
    film: Film, size: tuple[int, int], ground: str = "floor", environments: Sequence[Environment] = (_NIGHT,)
) -> Iterator[Image.Image]:
    use_hidden_context()
    first = round(film.start * FPS)
    with World(load(BUILTIN, _FORCE_FIELD, _stage()), strict=True) as world, closing(Canvas(*size)) as canvas:
        world.spawn(ground)
        world.create(Transform(), Collider.plane())
        paths: dict[int, Path] = {}
        for frame in range(first + round(film.seconds * FPS)):
            for act in film.acts:
                paths |= _begin(world, act) if round(act.at * FPS) == frame else {}
            for entity, path in paths.items():
                world.move(entity, path((frame + 1) / FPS))
            world.step(1 / FPS)
            if frame >= first:
                ends = np.add((film.eye, film.looks_at), (0, film.speed * world.time, 0)).tolist()
                pictures = [canvas.picture(world, Camera.looking(*ends), each) for each in environments]
                yield Image.fromarray(np.hstack(pictures))
