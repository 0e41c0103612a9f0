"""Paints a world in its environment."""

from typing import TYPE_CHECKING

from acecs.systems.render import Renderer
from acecs.viewer.background import Background
from acecs.viewer.camera import Camera
from acecs.viewer.environment import Environment
from acecs.world import World

if TYPE_CHECKING:
    from acecs.viewer.heavens import Heavens


class Painter:
    """Paints over the whole viewport of the current context."""

    def __init__(self) -> None:
        self._background = Background()
        self._renderer: Renderer | None = None
        self._heavens: Heavens | None = None

    def paint(self, world: World | None, camera: Camera, environment: Environment, aspect: float) -> None:
        heavens = self._heavens_of(world) if world is not None and environment.sky else None
        if heavens and world is not None:
            environment = heavens.follow(world.time, camera, environment)
        self._background.paint(camera, environment, aspect)
        if heavens:
            heavens.paint(heavens.sky.layers, camera, aspect)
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
        if heavens:
            heavens.paint(heavens.sky.front_layers, camera, aspect)

    def _heavens_of(self, world: World) -> Heavens:
        from acecs.viewer.heavens import Heavens

        self._heavens = self._heavens or Heavens(world.assets)
        if self._heavens.world.assets is not world.assets:
            self._heavens.close()
            self._heavens = Heavens(world.assets)
        return self._heavens

    def close(self) -> None:
        if self._heavens is not None:
            self._heavens.close()
        if self._renderer is not None:
            self._renderer.close()
        self._background.close()
