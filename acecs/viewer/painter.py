"""Paints a world in its environment: background, ground grid, then the renderer."""

import math

import numpy as np
import pyglet
from pyglet import gl

from acecs.components.buffers import Drawable
from acecs.systems.render import Renderer
from acecs.viewer.camera import Camera
from acecs.viewer.environment import Environment

_GRID_VERTEX = """#version 330 core
in vec2 corner;
uniform vec3 right, up, forward;
out vec3 ray;
void main() {
    ray = forward + corner.x * right + corner.y * up;
    gl_Position = vec4(corner, 0.0, 1.0);
}"""

_GRID_FRAGMENT = """#version 330 core
// Lengths are in squares of the grid.
uniform vec3 eye, ink, disc;  // The grid fades out over a disc: x, y, radius.
in vec3 ray;
out vec4 result;
void main() {
    float reach = -eye.z / ray.z;
    vec2 at = eye.xy + reach * ray.xy;
    vec2 width = fwidth(at);
    if (!(reach > 0.0 && reach < 1e6)) discard;
    vec2 line = clamp(1.0 - abs(fract(at + 0.5) - 0.5) / width, 0.0, 1.0) * clamp(1.0 - 4.0 * width, 0.0, 1.0);
    float fade = 1.0 - smoothstep(0.0, disc.z, distance(at, disc.xy));
    result = vec4(ink, 1.0) * fade * (0.03 + 0.12 * max(line.x, line.y));
}"""


class Painter:
    """Paints over the whole viewport of the current context."""

    def __init__(self) -> None:
        shader = pyglet.graphics.shader
        self._shaders = shader.Shader(_GRID_VERTEX, "vertex"), shader.Shader(_GRID_FRAGMENT, "fragment")
        self._program = shader.ShaderProgram(*self._shaders)
        self._screen = self._program.vertex_list(3, gl.GL_TRIANGLES, corner=("f", (-1, -1, 3, -1, -1, 3)))
        self._renderer: Renderer | None = None

    def paint(self, world: Drawable, camera: Camera, environment: Environment, aspect: float) -> None:
        red, green, blue, alpha = environment.background
        gl.glClearColor(red * alpha, green * alpha, blue * alpha, alpha)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)
        if environment.grid:
            self._paint_grid(camera, environment, aspect)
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

    def _paint_grid(self, camera: Camera, environment: Environment, aspect: float) -> None:
        """It writes no depth, so particles that fall through the ground still show."""
        square = 10.0 ** max(math.floor(math.log10(camera.distance / 4)), 0)
        target = np.array(camera.target) / square
        corner = np.array([*np.floor(target[:2]), environment.ground / square])
        right, up, back = camera.axes
        across, above = camera.lens(aspect)
        uniforms = {
            "right": right * across,
            "up": up * above,
            "forward": -back,
            "eye": camera.eye / square - corner,
            "disc": (*(target - corner)[:2], max(1.2 * camera.distance / square, 3.0)),
            "ink": (float(np.mean(environment.background[:3]) < 0.5),) * 3,
        }
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
        with self._program:
            for name, value in uniforms.items():
                self._program[name] = tuple(value)
            self._screen.draw(gl.GL_TRIANGLES)
        gl.glDisable(gl.GL_BLEND)

    def close(self) -> None:
        if self._renderer is not None:
            self._renderer.close()
        self._screen.delete()
        self._program.delete()
        for shader in self._shaders:
            shader.delete()
