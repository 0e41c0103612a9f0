"""Paints a world in its environment."""

from acecs.components.buffers import Drawable
from acecs.systems.render import Renderer
from acecs.viewer.background import Background
from acecs.viewer.camera import Camera
from acecs.viewer.environment import Environment


class Painter:
    """Paints over the whole viewport of the current context."""

    def __init__(self) -> None:
        self._background = Background()
        self._renderer: Renderer | None = None

    def paint(self, world: Drawable | None, camera: Camera, environment: Environment, aspect: float) -> None:
        self._background.paint(camera, environment, aspect)
        if world is None:
            return
        renderer = self._renderer = self._renderer or Renderer(world)
        renderer.world, renderer.parts = world, environment.parts
        renderer.draw(
            camera.view(),
            camera.projection(aspect),
            origin=camera.target,
            ambient=environment.ambient,
            light=environment.light,
            fog=environment.fog,
        )

    def close(self) -> None:
        if self._renderer is not None:
            self._renderer.close()
        self._background.close()
