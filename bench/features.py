"""Whole frames of each emitter feature alone, on a plain fountain."""

from collections.abc import Iterator
from typing import Any

import acecs
from acecs import Collider, Force, Mesh, Pack, Surface, Transform, World
from acecs.bench.drawing import Frames, hidden_window, shaders_skipped
from acecs.bench.fountain import GRAVITY, LIFE, SPEED, STEP, grid
from acecs.bench.scenes import Scene
from acecs.bench.timing import typical

EMITTERS, PER_EMITTER = 1300, 30
_FOUNTAIN = {
    "mesh": "drop",
    "rate": PER_EMITTER / LIFE,
    "lifespan": LIFE,
    "velocity": (0, 0, SPEED),
    "spread": 12,
    "acceleration": (0, 0, GRAVITY / 2),
}
FEATURES: dict[str, dict[str, Any]] = {
    "plain": {},
    "curves": {"color_over_life": ("#ffffff", "#ffc040", "#c03000", "#303030"), "scale_over_life": (1, 2, 1)},
    "drag": {"drag": 0.8},
    "colors": {"colors": ("#ff0000", "#0000ff"), "color_jitter": 0.1},
    "at_birth": {"at_birth": {"scale": (1, 2), "red": (0, 1)}},
    "spiral": {"spiral": {"end_radius": 0.5, "speed": 360}},
    "speed_over_life": {"speed_over_life": (1, 0.2, 1)},
    "follow": {"follow": True},
    "align": {"align": True},
    "stretch": {"stretch": 0.05},
    "width_over_life": {"width_over_life": (2, 0.5)},
    "tumble": {"tumble": 200},
    "wrap": {"shape": "box", "box": 2, "wrap": True},
    "hollow": {"shape": "box", "box": 2, "hollow": True},
    "sway": {"sway": True},
    "rate_jitter": {"rate_jitter": 1},
    "rate_over_time": {"rate_over_time": (1, 1.1), "duration": 3600},
    "solid mesh": {"mesh": "shard"},
    "height_over_life": {"height_over_life": (2, 0.5)},
    "uv_scroll": {"mesh": "scrolling"},
    "wind": {"forces": 1},
    "turbulence": {"turbulence": True},
    "collide": {"collide": True, "acceleration": (0, 0, GRAVITY)},
    "radial_acceleration": {"radial_acceleration": 1},
    "orbit": {"orbit": 180},
    "seek": {"seek": 0.5},
    "events": {"events": True},
    "on_death": {"on_death": "puff"},
    "on_death with inherit": {"on_death": "heir"},
    "ribbon": {"ribbon": True},
    "tail of 0.2 s": {"tail": 0.2},
    "beam of 16 pieces": {"beam": {"jitter": 0.3, "segments": 16}},
}
_TARGET = (0, 0, 12)  # From each emitter. A beam is then long enough on the screen for all of its pieces.


def _scene(fields: dict[str, Any], threads: int | None) -> Scene:
    corners, faces = ((0, 0, 0), (0.1, 0, 0), (0, 0.1, 0), (0, 0, 0.1)), ((0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3))
    shard = Mesh(surfaces=(Surface(vertices=corners, triangles=faces, blend="opaque"),), facing="fixed")
    puff = {"mesh": "drop", "burst": 1, "lifespan": 0.1}
    emitters = {"jet": _FOUNTAIN | fields, "puff": puff, "heir": puff | {"inherit": ("color", "scale")}}
    pack = Pack(
        meshes={"drop": Mesh(blend="alpha"), "shard": shard, "scrolling": Mesh(uv_scroll=(1, 0))}, emitters=emitters
    )
    world = World(acecs.load(pack), threads=threads)
    world.create(Transform((0, 0, -0.01)), Collider.plane(), Force.wind((1, 0, 0)))
    for number, at in enumerate(grid(EMITTERS)):
        world.play_at("jet", at, target=at + _TARGET)
        if number % (EMITTERS // 30) == 0:
            world.step(STEP)
    return Scene(world).warm()


def time_features(threads: int | None, seconds: float) -> Iterator[dict[str, Any]]:
    """Nanoseconds a particle. Frames are timed in pairs, of which one has a tick."""
    acecs.warm_up()
    with hidden_window():
        for name, fields in FEATURES.items():
            frames = Frames(scene := _scene(fields, threads))
            each = 1e9 / 2 / scene.live()
            step = typical(lambda scene=scene: scene.warm(2), seconds / 8)  # type: ignore[misc]
            with shaders_skipped():
                frame = typical(lambda frames=frames: (frames.step(), frames.step()), seconds / 4)  # type: ignore[misc]
            yield {"feature": name, "particles": scene.live(), "step_ns": step * each, "frame_ns": frame * each}
