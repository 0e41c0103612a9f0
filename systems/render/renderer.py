"""The renderer that a host calls."""

from numbers import Integral
from typing import Self

from acecs.components.buffers import Drawable
from acecs.systems.render.drawlist import DrawList
from acecs.systems.render.gl.device import Device
from acecs.systems.render.gl.errors import GLError
from acecs.systems.render.lighting import Fog, Light, Numbers, Shade, light_up
from acecs.systems.render.viewpoint import aim


class RendererBase:
    """What the two renderers have in common. `world` and `parts` may be assigned later."""

    def __init__(self, world: Drawable, parts: bool, device: Device) -> None:
        self.world = world
        self.parts = parts
        self._open: tuple[Device, DrawList] | None = device, DrawList(device.limits)

    def _opened(self, layer: int | None) -> tuple[Device, DrawList]:
        if self._open is None:
            raise GLError(f"this {type(self).__name__} is closed")
        if layer is not None and not (isinstance(layer, int | Integral) and 0 <= int(layer) <= 0xFFFF):
            raise ValueError(f"layer must be None or from 0 to 65535, not {layer!r}")
        return self._open

    def close(self) -> None:
        """Free its memory and GL objects. Closing twice is harmless."""
        if self._open is not None:
            self._open[0].objects.close()
        self._open = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def check_world(world: object) -> None:
    if not hasattr(world, "_lend_state"):
        raise TypeError(f"a renderer draws a World, not a {type(world).__name__}")


class Renderer(RendererBase):
    """Draws a world's particles, and with `parts` its entities' own meshes, as a guest in the host's frame.

    It belongs to the OpenGL context that is current when it is made, whichever library made that; GLError is raised
    if there is none. Worlds with the same assets share the loaded meshes and textures.
    """

    def __init__(self, world: Drawable, parts: bool = False) -> None:
        check_world(world)
        super().__init__(world, parts, Device())

    def draw(
        self,
        view: Numbers,
        projection: Numbers,
        *,
        origin: Numbers = (0.0, 0.0, 0.0),
        ambient: Shade = 1.0,
        light: Light | None = None,
        fog: Fog | None = None,
        layer: int | None = None,
        reversed_depth: bool = False,
    ) -> None:
        """Draw into the bound framebuffer, testing against its depth, and leave GL's state as it was.

        `view` and `projection` are pyglet `Mat4`s, or 4 x 4 arrays that act as `M @ v`, in the host's axes and units.
        `origin` is the world position that `view` takes as zero. `layer` picks one layer; None draws them all.
        `reversed_depth` is for a host whose depth buffer holds larger values for nearer things.

        Raises ValueError for a bad argument, and GLError if the renderer is closed or its context is not current.
        """
        (device, todo), world = self._opened(layer), self.world
        device.objects.check_current()
        basis = world._basis
        aim(todo.view, view, projection, origin, basis, reversed_depth)
        light_up(todo.view.uniforms, ambient, light, fog, basis)
        device.draw(todo, world, layer, self.parts)
