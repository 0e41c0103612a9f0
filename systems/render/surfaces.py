"""Drawing over a pygame Surface, with no OpenGL."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from acecs.components.buffers import Drawable
from acecs.jit.layout import raise_postponed
from acecs.systems.render.drawlist import DrawList
from acecs.systems.render.library import GLLimits
from acecs.systems.render.lighting import Numbers, finite, point
from acecs.systems.render.renderer import RendererBase, check_world
from acecs.systems.render.software.painter import Painter
from acecs.systems.render.viewpoint import aim, set_scene

if TYPE_CHECKING:
    from pygame import Surface

_NO_LIMITS = GLLimits(texels=1 << 32)


class SurfaceRenderer(RendererBase[Painter]):
    """Draws a 2D world's particles, and with `parts` its entities' own meshes, over a pygame or pygame-ce Surface.

    The picture is that of a `Renderer`, but it is drawn by the world's threads and needs no OpenGL.
    Raises ValueError if the world is not 2D.
    """

    def __init__(self, world: Drawable, parts: bool = False) -> None:
        check_world(world)
        _down(world.basis)
        todo = DrawList(_NO_LIMITS)
        super().__init__(world, parts, Painter(todo), todo)
        self._framing: object = None
        self._units_per_meter = self._down = self._depth = 1.0

    def draw(self, surface: Surface, camera: Numbers = (0, 0), zoom: float = 1, layer: int | None = None) -> None:
        """Draw over the surface's clipping area.

        `camera` is the world position of the surface's top left corner, and `zoom` the pixels in a world unit. `layer`
        picks one layer; None draws them all. Raises TypeError or ValueError for a bad argument, and GLError if the
        renderer is closed.
        """
        (painter, todo), world = self._opened(layer), self.world
        if not hasattr(surface, "get_clip"):
            raise TypeError(f"a SurfaceRenderer draws on a pygame Surface, not a {type(surface).__name__}")
        if not (isinstance(zoom, int | float | np.number) and finite("zoom", (zoom,), 1)[0] > 0):
            raise ValueError(f"zoom must be a number above 0, not {zoom!r}")
        (x, y, z), zoom = point("camera", camera), float(zoom)
        left, top, width, height = clip = surface.get_clip()
        if width <= 0 or height <= 0:  # SDL gives a negative side to an area that misses the Surface.
            return
        if self._framing != (world.basis.tobytes(), zoom, width, height):
            self._frame(todo, zoom, width, height)
        # Only the eye moves with the camera. In effect space, +Z is up the screen.
        units, down = self._units_per_meter, self._down
        across, rise = x + (left + width / 2) / zoom, -down * y - (top + height / 2) / zoom
        todo.view.eye[:] = across / units, self._depth * z / units, rise / units
        set_scene(todo.view, world.time)
        painter.rows = height
        todo.build(world, painter, layer=layer, parts=self.parts)
        if todo.count:
            painter.draw(surface, clip, zoom * units, world._threads)
        raise_postponed()

    def _frame(self, todo: DrawList, zoom: float, width: int, height: int) -> None:
        basis, self._framing = self.world.basis, None
        self._units_per_meter, self._down = float(basis[0, 0]), _down(basis)
        self._depth = math.copysign(1.0, basis[2, 1])  # The way that the host's +Z runs along Y.
        depth = -self._depth * self._down / self._units_per_meter  # So the picture is the same for either hand.
        projection = np.diag((2 * zoom / width, -2 * self._down * zoom / height, depth, 1))
        aim(todo.view, np.eye(4), projection, (0, 0, 0), basis, False)
        self._framing = basis.tobytes(), zoom, width, height

    def _prepare(self, painter: Painter, todo: DrawList) -> None:
        painter.take_textures()

    def close(self) -> None:
        """Free its memory. Closing twice is harmless."""
        self._open = self._framing = None


def _down(basis: NDArray[np.float64]) -> float:
    """1 if the host's +Y runs down the screen, and -1 if up."""
    if not basis[1, 2]:
        raise ValueError('a SurfaceRenderer draws a 2D World: make it with up="-y", and your units_per_meter')
    return -math.copysign(1.0, basis[1, 2])
