"""Whole frames: a scene's step and its draw, with every upload and GL call made."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyglet.math import Mat4

from acecs import Renderer
from acecs.bench.fountain import WrongWorkError
from acecs.bench.scenes import Scene
from acecs.bench.timing import typical
from acecs.systems.render.gl import api as gl
from acecs.systems.render.gl.context import gl_text
from acecs.systems.render.gl.windows import open_window
from acecs.viewer.camera import Camera

WIDTH, HEIGHT = 1280, 720
_SOFTWARE = ("llvmpipe", "softpipe", "swrast", "software", "swiftshader")
_MOST_COUNTED = 2_000_000  # More would take too long to draw in software.


@contextmanager
def _query(target: int) -> Iterator[Any]:
    name = gl.GLuint()
    gl.glGenQueries(1, name)
    gl.glBeginQuery(target, name)
    yield name
    gl.glEndQuery(target)


@contextmanager
def shaders_skipped() -> Iterator[None]:
    """GL takes every call in the block, and runs no shader: it draws on condition that an empty query passed."""
    with _query(gl.GL_SAMPLES_PASSED) as nothing:
        pass
    gl.glBeginConditionalRender(nothing, gl.GL_QUERY_WAIT)
    try:
        yield
    finally:
        gl.glEndConditionalRender()


@contextmanager
def hidden_window() -> Iterator[None]:
    window = open_window(width=WIDTH, height=HEIGHT, visible=False)
    try:
        window.switch_to()
        yield
    finally:
        window.close()


def device() -> dict[str, Any]:
    name = gl_text(gl.GL_RENDERER)
    return {"device": name, "software": any(each in name.lower() for each in _SOFTWARE)}


class Frames:
    """A scene that is drawn after each step, by a camera that sees all of it unless the scene is `out_of_view`."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.renderer = scene, Renderer(scene.world, parts=scene.has_parts)
        points = scene.world.particles().position
        (left, bottom, _), (right, top, _) = low, high = points.min(axis=0, initial=0), points.max(axis=0, initial=1)
        self._origin, self._view = (0.0, 0.0, 0.0), Mat4()
        self._projection = Mat4.orthogonal_projection(left, right, bottom, top, -100, 100)
        if not scene.is_flat:
            corners = np.array(np.meshgrid(*zip(low, high, strict=True))).reshape(3, 8).T
            camera = Camera(pitch=35).framing(corners, np.full(8, 0.5), WIDTH / HEIGHT)
            self._origin = tuple(camera.target + 4 * camera.distance * camera.axes[0] * scene.out_of_view)
            self._view = Mat4(*camera.view().T.ravel().tolist())
            self._projection = Mat4(*camera.projection(WIDTH / HEIGHT).T.ravel().tolist())

    def draw(self) -> None:
        self.renderer.draw(self._view, self._projection, origin=self._origin)

    def step(self) -> None:
        self.scene.advance()
        self.draw()

    def live(self) -> int:
        return self.scene.live()

    def heights(self) -> NDArray[Any]:
        return self.scene.heights()

    def verify(self, name: str) -> None:
        """Raise unless GL, when it does draw, counts two triangles for nearly every particle; or none, out of view."""
        if (live := self.live()) > _MOST_COUNTED:
            return
        with _query(gl.GL_PRIMITIVES_GENERATED) as query:
            self.draw()
        triangles = gl.GLuint()
        gl.glGetQueryObjectuiv(query, gl.GL_QUERY_RESULT, triangles)
        if triangles.value if self.scene.out_of_view else triangles.value < 2 * self.scene.least_shown * live:
            raise WrongWorkError(f"{name} draws {triangles.value:,} triangles for {live:,} particles")

    def seconds_with_shaders(self, seconds: float) -> float:
        def frame() -> None:
            gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)
            self.step()
            gl.glFinish()

        return typical(frame, seconds)
