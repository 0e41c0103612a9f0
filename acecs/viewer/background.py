"""Paints what is behind an effect: a colour or a picture, and the grid."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pyglet
from PIL import Image
from pyglet import gl

from acecs.viewer.camera import Camera
from acecs.viewer.environment import Environment, Rgba

_VERTEX = """#version 330 core
in vec2 corner;
out vec2 place;
void main() {
    place = corner;
    gl_Position = vec4(corner, 0.0, 1.0);
}"""

_GRID = """#version 330 core
// Lengths are in squares of the grid.
uniform vec3 right, up, forward, eye, ink, disc;  // The grid fades out over a disc: x, y, radius.
uniform float solid_below;  // In y.
in vec2 place;
out vec4 result;
void main() {
    vec3 ray = forward + place.x * right + place.y * up;
    float reach = -eye.z / ray.z;
    vec2 at = eye.xy + reach * ray.xy;
    vec2 width = fwidth(at);
    if (!(reach > 0.0 && reach < 1e6)) discard;
    vec2 line = clamp(1.0 - abs(fract(at + 0.5) - 0.5) / width, 0.0, 1.0) * clamp(1.0 - 4.0 * width, 0.0, 1.0);
    float fade = 1.0 - smoothstep(0.0, disc.z, distance(at, disc.xy));
    result = vec4(ink, 1.0) * fade * ((at.y < solid_below ? 0.13 : 0.03) + 0.12 * max(line.x, line.y));
}"""

_PICTURE = """#version 330 core
uniform sampler2D picture;
uniform vec2 shown;  // The share of its width and of its height.
in vec2 place;
out vec4 result;
void main() {
    result = vec4(texture(picture, 0.5 + vec2(0.5, -0.5) * shown * place).rgb, 1.0);
}"""
_FAR = 1e30


class _Screen:
    """A fragment shader, run over the whole viewport."""

    def __init__(self, source: str) -> None:
        shader = pyglet.graphics.shader
        self._shaders = shader.Shader(_VERTEX, "vertex"), shader.Shader(source, "fragment")
        self._program = shader.ShaderProgram(*self._shaders)
        self._triangle = self._program.vertex_list(3, gl.GL_TRIANGLES, corner=("f", (-1, -1, 3, -1, -1, 3)))

    def draw(self, **uniforms: Any) -> None:
        with self._program:
            for name, value in uniforms.items():
                self._program[name] = tuple(value) if np.ndim(value) else value
            self._triangle.draw(gl.GL_TRIANGLES)

    def close(self) -> None:
        self._triangle.delete()
        self._program.delete()
        for shader in self._shaders:
            shader.delete()


class Background:
    def __init__(self) -> None:
        self._grid, self._picture = _Screen(_GRID), _Screen(_PICTURE)
        self._texture = gl.GLuint()
        gl.glGenTextures(1, self._texture)
        self._uploaded: Image.Image | None = None

    def paint(self, camera: Camera, environment: Environment, aspect: float) -> None:
        background = environment.background
        red, green, blue, alpha = color = background if isinstance(background, tuple) else _middle_color(background)
        gl.glClearColor(red * alpha, green * alpha, blue * alpha, alpha)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)
        if isinstance(background, Image.Image):
            self._paint_picture(background, aspect)
        if environment.grid:
            self._paint_grid(camera, environment, aspect, ink=float(np.mean(color[:3]) < 0.5))

    def _paint_picture(self, picture: Image.Image, aspect: float) -> None:
        gl.glActiveTexture(gl.GL_TEXTURE0)
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._texture)
        if picture is not self._uploaded:
            self._uploaded, pixels = picture, picture.convert("RGBA").tobytes()
            gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA8, *picture.size, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels)
            gl.glGenerateMipmap(gl.GL_TEXTURE_2D)
            gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR_MIPMAP_LINEAR)
            for axis in gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T:
                gl.glTexParameteri(gl.GL_TEXTURE_2D, axis, gl.GL_CLAMP_TO_EDGE)
        wider = aspect * picture.height / picture.width
        self._picture.draw(shown=(min(wider, 1.0), min(1 / wider, 1.0)))
        gl.glBindTexture(gl.GL_TEXTURE_2D, 0)

    def _paint_grid(self, camera: Camera, environment: Environment, aspect: float, ink: float) -> None:
        """It writes no depth, so particles that fall through the ground still show."""
        square = 10.0 ** max(math.floor(math.log10(camera.distance / 4)), 0)
        ground, radius = environment.ground / square, max(1.2 * camera.distance / square, 3.0)
        solid_below = _FAR if environment.floor else -_FAR
        if camera.flat:  # The grid stands upright, which looks the same as a level one does from above.
            x, y = camera.axes[:2] @ camera.target
            camera = replace(camera, target=(x, y, 0.0), yaw=0.0, pitch=90.0)
            solid_below, ground, radius = min(solid_below, ground - math.floor(y / square)), 0.0, 2 * radius
        target = np.array(camera.target) / square
        corner = np.array([*np.floor(target[:2]), ground])
        right, up, back = camera.axes
        across, above = camera.lens(aspect)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
        self._grid.draw(
            right=right * across,
            up=up * above,
            forward=-back,
            eye=camera.eye / square - corner,
            disc=(*(target - corner)[:2], radius),
            ink=(ink,) * 3,
            solid_below=solid_below,
        )
        gl.glDisable(gl.GL_BLEND)

    def close(self) -> None:
        self._grid.close()
        self._picture.close()
        gl.glDeleteTextures(1, self._texture)


def _middle_color(picture: Image.Image) -> Rgba:
    red, green, blue = np.asarray(picture.resize((8, 8), Image.Resampling.NEAREST)).mean(axis=(0, 1)) / 255
    return red, green, blue, 1.0
