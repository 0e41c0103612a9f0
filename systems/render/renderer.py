"""The renderer that a host calls."""

from numbers import Integral
from typing import Self

from numpy.typing import ArrayLike

from acecs.components.buffers import Drawable
from acecs.systems.render.drawlist import DrawLister
from acecs.systems.render.gl.context import GLError, current_context
from acecs.systems.render.library import Library
from acecs.systems.render.lighting import Fog, Light, Shade, lighting_uniforms
from acecs.systems.render.viewpoint import Viewpoint


class Renderer:
    """Draws a world's particles, and with `parts` its entities' own meshes, as a guest in the host's frame.

    It belongs to the pyglet or arcade window whose context is current when it is made; GLError is raised if there is
    none. `world` and `parts` may be assigned later. Worlds with the same assets share the loaded meshes and textures.
    """

    def __init__(self, world: Drawable, parts: bool = False) -> None:
        context = current_context()
        if not hasattr(world, "buffers"):
            raise TypeError(f"a Renderer draws a World, not a {type(world).__name__}")
        from acecs.systems.render.gl.device import Device

        self.world = world
        self.parts = parts
        self._device: Device | None = Device(context)
        self._lister: DrawLister | None = None

    def draw(
        self,
        view: ArrayLike,
        projection: ArrayLike,
        *,
        origin: ArrayLike = (0.0, 0.0, 0.0),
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
        device, world = self._device, self.world
        if device is None:
            raise GLError("this Renderer is closed")
        if current_context() is not device.context:
            raise GLError("this Renderer belongs to another window: call that window's switch_to() first")
        if layer is not None and not (isinstance(layer, Integral) and 0 <= int(layer) <= 0xFFFF):
            raise ValueError(f"layer must be None or from 0 to 65535, not {layer!r}")
        basis = world.buffers().basis
        viewpoint = Viewpoint.from_host(view, projection, origin, basis, reversed_depth)
        lighting = lighting_uniforms(ambient, light, fog, basis)

        if self._lister is None or self._lister.library.assets is not world.assets:
            self._lister = DrawLister(Library(world.assets, device.max_texture_side))
        todo = self._lister.build(world, viewpoint, layer=layer, parts=self.parts)
        if todo.patches:
            device.draw(todo, self._lister.library, viewpoint, world.uv_offsets(), lighting, reversed_depth)

    def close(self) -> None:
        """Free the GL objects. Closing twice is harmless."""
        if self._device is not None:
            self._device.close()
        self._device = self._lister = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
