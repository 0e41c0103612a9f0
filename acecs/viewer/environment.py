"""What surrounds an effect while it is looked at."""

from dataclasses import dataclass
from typing import NamedTuple

from acecs.systems.render import Fog, Light
from acecs.systems.render.lighting import Shade
from acecs.viewer.camera import Camera


@dataclass(frozen=True, slots=True)
class Environment:
    """By default dark: bright enough for unlit smoke, with a light that gives meshes shape."""

    background: tuple[float, float, float, float] = (0.085, 0.095, 0.12, 1.0)
    ambient: Shade = 0.7
    light: Light | None = Light(direction=(0.35, 0.6, -0.7), color=0.35)  # noqa: RUF009 (it is immutable)
    fog: Fog | None = None
    parts: bool = True
    grid: bool = True
    ground: float = 0.0  # The height of the grid.


class Shot(NamedTuple):
    """How to show something, and when it looks its best."""

    camera: Camera
    environment: Environment
    time: float
