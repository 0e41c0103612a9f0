"""What surrounds an effect while it is looked at."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from PIL import Image

from acecs.systems.render import Fog, Light
from acecs.systems.render.lighting import Shade
from acecs.viewer.camera import Camera

type Rgba = tuple[float, float, float, float]

DARK: Rgba = (0.085, 0.095, 0.12, 1.0)
DUSK = 0.5  # The ambient light among surroundings. Glows are lost against brighter walls.
SKY: Rgba = (0.24, 0.31, 0.44, 1.0)


@dataclass(frozen=True, slots=True)
class Environment:
    """By default dark: bright enough for unlit smoke, with a light that gives meshes shape."""

    background: Rgba | Image.Image = DARK  # A picture is RGB, and is cropped to fill the view.
    ambient: Shade = 0.7
    light: Light | None = Light(direction=(0.35, 0.6, -0.7), color=0.35)  # noqa: RUF009 (it is immutable)
    fog: Fog | None = None
    parts: bool = True
    grid: bool = True
    ground: float = 0.0  # The height of the grid.
    floor: bool = False  # Particles collide there, so it is drawn more solid.
    sky: tuple[int, float] | None = None  # A day group and a time of day, which then give the light and the fog.

    @property
    def is_transparent(self) -> bool:
        return isinstance(self.background, tuple) and self.background[3] < 1

    def before(self, background: Rgba | Image.Image | None) -> Environment:
        """With the user's background, if there is one. Only an opaque colour keeps the grid."""
        if background is None:
            return self
        keeps_grid = isinstance(background, tuple) and background[3] == 1
        return replace(self, background=background, grid=self.grid and keeps_grid, sky=None)


class Shot(NamedTuple):
    """How to show something, and when it looks its best."""

    camera: Camera
    environment: Environment
    time: float
