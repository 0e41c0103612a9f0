"""The game's sky, behind and in front of what is looked at."""

from collections.abc import Iterable
from dataclasses import replace

from acecs.assets import Assets
from acecs.client import Sky
from acecs.systems.render import Renderer
from acecs.systems.render.gl import api as gl
from acecs.viewer.camera import Camera
from acecs.viewer.environment import Environment
from acecs.world import World

_LONGEST_STEP = 60.0
_REWIND = 1e-3  # Seconds. Less is rounding.


class Heavens:
    """It has a World of its own, which it keeps at the time of the one that is shown."""

    def __init__(self, assets: Assets) -> None:
        self.world = World(assets)
        self.sky, self._renderer, self._start = Sky(self.world), Renderer(self.world, parts=True), self.world.snapshot()

    def follow(self, time: float, camera: Camera, environment: Environment) -> Environment:
        """Returns the environment in the sky's light."""
        assert environment.sky is not None
        sky, (day_group, time_of_day) = self.sky, environment.sky
        if time < self.world.time - _REWIND:
            self.world.restore(self._start)
        sky.show(time_of_day, day_group=day_group, eye=camera.eye)
        self.world.step(min(max(time - self.world.time, 0.0), _LONGEST_STEP))
        return replace(
            environment, background=(*sky.background, 1.0), ambient=sky.ambient, light=sky.light, fog=sky.fog
        )

    def paint(self, layers: Iterable[int], camera: Camera, aspect: float) -> None:
        """Rule K9."""
        view, projection = camera.view(), camera.projection(aspect)
        for layer in layers:
            gl.glClear(gl.GL_DEPTH_BUFFER_BIT)
            self._renderer.draw(view, projection, origin=camera.target, ambient=self.sky.ambient, layer=layer)
        gl.glClear(gl.GL_DEPTH_BUFFER_BIT)

    def close(self) -> None:
        self._renderer.close()
        self.world.close()
