"""Drawing over pixels that lie in main memory."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from acecs.systems.render.coverage import Area
from acecs.systems.render.drawlist import DrawList
from acecs.systems.render.gl import api as gl
from acecs.systems.render.gl.device import Device
from acecs.systems.render.gl.errors import GLError


class SubImage(NamedTuple):
    area: Area
    pixels: NDArray[Any]  # Rows of four bytes each.


class Offscreen:
    """A framebuffer in a context of our own, whose state needs no restoring."""

    def __init__(self, device: Device) -> None:
        self._device, self._size = device, (0, 0)
        self._framebuffer = device.objects.make("Framebuffers")
        self._color, self._depth = device.objects.make("Textures"), device.objects.make("Renderbuffers")

    def draw_over(
        self, todo: DrawList, size: tuple[int, int], sub_images: list[SubImage], *, is_bgr: bool, keeps_alpha: bool
    ) -> None:
        """Send the sub_images, draw over them, and read them back in place. All that is drawn must lie within them."""
        self._device.objects.check_current()
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._framebuffer)
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._color)
        if size[0] > self._size[0] or size[1] > self._size[1]:
            self._resize(max(size[0], self._size[0]), max(size[1], self._size[1]))
        layout = gl.GL_BGRA if is_bgr else gl.GL_RGBA, gl.GL_UNSIGNED_BYTE
        for area, pixels in sub_images:
            gl.glPixelStorei(gl.GL_UNPACK_ROW_LENGTH, pixels.strides[0] // 4)
            gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, *area, *layout, pixels.ctypes.data)
        gl.glViewport(0, 0, *size)
        gl.glColorMask(True, True, True, not keeps_alpha)
        self._device.draw(todo)
        for area, pixels in sub_images:
            gl.glPixelStorei(gl.GL_PACK_ROW_LENGTH, pixels.strides[0] // 4)
            gl.glReadPixels(*area, *layout, pixels.ctypes.data)
        if todo.has_solids:
            gl.glClear(gl.GL_DEPTH_BUFFER_BIT)

    def _resize(self, width: int, height: int) -> None:
        if max(width, height) > (most := self._device.limits.texture_side):
            raise GLError(f"this OpenGL cannot draw on a Surface with a side of more than {most} pixels")
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA8, width, height, 0, gl.GL_BGRA, gl.GL_UNSIGNED_BYTE, None)
        gl.glFramebufferTexture2D(gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_TEXTURE_2D, self._color, 0)
        gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, self._depth)
        gl.glRenderbufferStorage(gl.GL_RENDERBUFFER, gl.GL_DEPTH_COMPONENT24, width, height)
        gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, gl.GL_DEPTH_ATTACHMENT, gl.GL_RENDERBUFFER, self._depth)
        if gl.glCheckFramebufferStatus(gl.GL_FRAMEBUFFER) != gl.GL_FRAMEBUFFER_COMPLETE:
            self._size = 0, 0
            raise GLError(f"OpenGL has no room for a picture of {width} x {height} pixels")
        self._size = width, height
        gl.glClear(gl.GL_DEPTH_BUFFER_BIT)
