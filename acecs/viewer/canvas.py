"""Painting into a picture instead of a window."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pyglet import gl

from acecs.systems.render import GLError
from acecs.systems.render.gl.state import Borrowed, query
from acecs.viewer.camera import Camera
from acecs.viewer.environment import Environment
from acecs.viewer.painter import Painter
from acecs.world import World

MAX_SIDE = 8192
_SAMPLES = 4
_MOST_SMOOTHED_PIXELS = 3840 * 2160  # Beyond this, multisampling would take gigabytes.


class Canvas:
    """An offscreen framebuffer in the current context. It has 16 bits a channel, so faint glows keep their colour."""

    def __init__(self, width: int, height: int) -> None:
        limit = min(query(gl.GL_MAX_RENDERBUFFER_SIZE), MAX_SIDE)
        if not (0 < width <= limit and 0 < height <= limit):
            raise ValueError(f"a picture's sides must be from 1 to {limit} pixels, not {width} x {height}")
        self.width, self.height = width, height
        self._painter = Painter()
        self._framebuffers = (gl.GLuint * 2)()  # To paint in, and to resolve its samples into.
        self._storage = (gl.GLuint * 3)()
        gl.glGenFramebuffers(2, self._framebuffers)
        gl.glGenRenderbuffers(3, self._storage)
        samples = min(query(gl.GL_MAX_SAMPLES), _SAMPLES) if width * height <= _MOST_SMOOTHED_PIXELS else 0
        attachments = (
            (0, gl.GL_COLOR_ATTACHMENT0, gl.GL_RGBA16, samples),
            (0, gl.GL_DEPTH_ATTACHMENT, gl.GL_DEPTH_COMPONENT24, samples),
            (1, gl.GL_COLOR_ATTACHMENT0, gl.GL_RGBA16, 0),
        )
        for storage, (framebuffer, attachment, layout, count) in zip(self._storage, attachments, strict=True):
            with Borrowed() as state:
                self._bind(state, draw=framebuffer, read=framebuffer)
                gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, storage)
                gl.glRenderbufferStorageMultisample(gl.GL_RENDERBUFFER, count, layout, width, height)
                gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, attachment, gl.GL_RENDERBUFFER, storage)
                complete = gl.glCheckFramebufferStatus(gl.GL_FRAMEBUFFER) == gl.GL_FRAMEBUFFER_COMPLETE
            if not complete:
                self.close()
                raise GLError(f"OpenGL cannot make a picture of {width} x {height} pixels")

    def _bind(self, state: Borrowed, *, draw: int, read: int) -> None:
        for target, binding, index in (
            (gl.GL_DRAW_FRAMEBUFFER, gl.GL_DRAW_FRAMEBUFFER_BINDING, draw),
            (gl.GL_READ_FRAMEBUFFER, gl.GL_READ_FRAMEBUFFER_BINDING, read),
        ):
            state.set(gl.glBindFramebuffer, (binding, self._framebuffers[index]), target=target)

    def picture(self, world: World | None, camera: Camera, environment: Environment) -> Image.Image:
        """RGB, or RGBA with straight alpha if the background is not opaque. With no world, the background alone."""
        area = 0, 0, self.width, self.height
        pixels = np.empty((self.height, self.width, 4), np.uint16)
        with Borrowed() as state:
            viewport = (gl.GLint * 4)()
            gl.glGetIntegerv(gl.GL_VIEWPORT, viewport)
            state.callback(gl.glViewport, *viewport)
            gl.glViewport(*area)
            self._bind(state, draw=0, read=0)
            self._painter.paint(world, camera, environment, self.width / self.height)
            self._bind(state, draw=1, read=0)
            gl.glBlitFramebuffer(*area, *area, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
            self._bind(state, draw=1, read=1)
            gl.glReadPixels(*area, gl.GL_RGBA, gl.GL_UNSIGNED_SHORT, pixels.ctypes.data)
        if environment.is_transparent:
            return Image.fromarray(straight_alpha(pixels[::-1]))
        return Image.fromarray(np.rint(pixels[::-1, :, :3] / np.float32(257)).astype(np.uint8))

    def close(self) -> None:
        self._painter.close()
        gl.glDeleteFramebuffers(2, self._framebuffers)
        gl.glDeleteRenderbuffers(3, self._storage)


def straight_alpha(premultiplied: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """Added light covers nothing, so it gets the least alpha that can carry its colour.

    Laid over black, the result is the picture that a black background would have given.
    """
    alpha = np.ceil(premultiplied.max(axis=2, keepdims=True) / np.float32(257) - np.float32(0.25))
    color = premultiplied[..., :3] * (np.float32(255 / 257) / np.maximum(alpha, 1)) * (alpha > 0)
    return np.asarray(np.rint(np.concatenate([np.minimum(color, 255), alpha], axis=2)), np.uint8)
