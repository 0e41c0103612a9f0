"""The camera, light and kernels of `acecs demo`. `view` and `render` use the first two for the same scene."""

import gc
import sys
from contextlib import ExitStack
from subprocess import DEVNULL, Popen

from acecs.assets import BUILTIN
from acecs.jit.collector import collector_paused
from acecs.jit.compiler import Kernel, compile_all
from acecs.systems.render import Fog, Light
from acecs.viewer.camera import Camera
from acecs.viewer.environment import Environment, Shot
from acecs.viewer.preview import Preview
from acecs.world import all_kernels

SCENE = "village"

# What its first picture needs, the slowest first. One that is missing here only compiles later, on one core.
STEPPING = (
    "give_births", "dispatch", "run_scripts", "spawn", "pose", "emit", "flow", "begin_tick", "advance_animations",
    "move_animated", "check_endings", "begin_step", "set_refire", "reach_step_end", "end_step",
)  # fmt: skip
DRAWING = "_do_jobs", "sort", "gather", "_derive", "_plan", "_focus"

SHOT = Shot(
    camera=Camera.looking(eye=(0.0, -21.5, 3.9), target=(0.0, 0.0, 3.95), fov=38.0),
    environment=Environment(
        background=(0.06, 0.07, 0.17, 1.0),  # The top of the sky, which adds the sunset to it.
        ambient=(0.27, 0.27, 0.44),
        light=Light(direction=(-0.82, 0.3, -0.48), color=(0.62, 0.36, 0.22)),
        fog=Fog(color=(0.42, 0.27, 0.42), start=24.0, end=420.0),
        grid=False,
    ),
    time=11.9,  # The spell is in flight.
)


def is_village(preview: Preview) -> bool:
    """Whether it is the built-in one, in 3D."""
    is_named = preview.subject.id == SCENE and preview.place is not None and not preview.flat
    return is_named and any(path.is_relative_to(BUILTIN) for path in preview.assets.files)


def _kernels(names: tuple[str, ...]) -> list[Kernel]:
    return [kernel for name in names for kernel in all_kernels() if kernel.name == name]


def compile_kernels() -> None:
    """Most of compiling holds the GIL, so a second process puts those that draw in the cache meanwhile."""
    with collector_paused(), ExitStack() as stack:
        if not all(kernel.is_ready() for kernel in _kernels(DRAWING)):
            stack.enter_context(Popen([sys.executable, "-P", "-m", __name__], stdin=DEVNULL, stderr=DEVNULL))
        compile_all(_kernels(STEPPING))
        stack.close()
        compile_all(_kernels(DRAWING))
        gc.freeze()  # Collecting what the compiler leaves would delay the picture by most of a second.


if __name__ == "__main__":
    with collector_paused():
        compile_all(_kernels(DRAWING))
        gc.freeze()
