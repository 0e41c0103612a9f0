"""The renderer that a host calls."""

from abc import ABC, abstractmethod
from numbers import Integral
from typing import Self

from acecs.assets import AssetId
from acecs.components.buffers import Drawable
from acecs.jit.layout import raise_postponed
from acecs.systems.render.drawlist import DrawList
from acecs.systems.render.gl.device import Device
from acecs.systems.render.gl.errors import GLError
from acecs.systems.render.lighting import Fog, Light, Numbers, Shade, light_up
from acecs.systems.render.preloading import meshes_of
from acecs.systems.render.viewpoint import aim, set_scene


class RendererBase[Backend](ABC):
    """What the two renderers have in common. `world` and `parts` may be assigned later."""

    def __init__(self, world: Drawable, parts: bool, backend: Backend, todo: DrawList) -> None:
        self.world = world
        self.parts = parts
        self._open: tuple[Backend, DrawList] | None = backend, todo

    def _opened(self, layer: int | None) -> tuple[Backend, DrawList]:
        if self._open is None:
            raise GLError(f"this {type(self).__name__} is closed")
        if layer is not None and not (isinstance(layer, int | Integral) and 0 <= int(layer) <= 0xFFFF):
            raise ValueError(f"layer must be None or from 0 to 65535, not {layer!r}")
        return self._open

    def preload(self, *names: AssetId) -> None:
        """Load meshes, textures and any shaders now, so that no effect holds up the frame that first shows it.

        `names` are effects, setups, scenes or meshes. With none, it loads every mesh of the world's packs, and those
        of DAT files that the world has met. Raises MissingAsset for an unknown name, and GLError as `draw` does.
        """
        (backend, todo), world = self._opened(None), self.world
        todo.library.preload(world.assets, [*meshes_of(world.assets, names), *(() if names else world.meshes)])
        self._prepare(backend, todo)

    @abstractmethod
    def _prepare(self, backend: Backend, todo: DrawList) -> None:
        """Get ready to draw all that the library holds."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def check_world(world: object) -> None:
    if not hasattr(world, "_lend_state"):
        raise TypeError(f"a renderer draws a World, not a {type(world).__name__}")


class Renderer(RendererBase[Device]):
    """Draws a world's particles, and with `parts` its entities' own meshes, as a guest in the host's frame.

    It belongs to the OpenGL context that is current when it is made, whichever library made that; GLError is raised
    if there is none. Worlds with the same assets share the loaded meshes and textures.
    """

    def __init__(self, world: Drawable, parts: bool = False) -> None:
        check_world(world)
        device = Device()
        super().__init__(world, parts, device, DrawList(device.limits))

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
        linear: bool = False,
    ) -> None:
        """Draw into the bound framebuffer, testing against its depth, and leave GL's state as it was.

        `view` and `projection` are pyglet `Mat4`s, or 4 x 4 arrays that act as `M @ v`, in the host's axes and units.
        `origin` is the world position that `view` takes as zero. `layer` picks one layer; None draws them all.
        `reversed_depth` is for a host whose depth buffer holds larger values for nearer things. `linear` is for
        a target that holds linear light. `ambient`, `light` and `fog` are the scene's own.

        Raises ValueError for a bad argument, and GLError if the renderer is closed or its context is not current.
        """
        (device, todo), world = self._opened(layer), self.world
        device.objects.check_current()
        basis = world.basis
        aim(todo.view, view, projection, origin, basis, reversed_depth)
        light_up(todo.view.uniforms, ambient, light, fog, basis)
        set_scene(todo.view, world.time, linear)
        device.draw(todo, world, layer, self.parts)
        raise_postponed()

    def _prepare(self, device: Device, todo: DrawList) -> None:
        device.objects.check_current()
        device.prepare(todo)

    def close(self) -> None:
        """Free its memory and GL objects. Closing twice is harmless."""
        if self._open is not None:
            self._open[0].objects.close()
        self._open = None
