"""Copies of the framebuffer that is being drawn to, in textures that the shaders can read."""

from abc import ABC, abstractmethod

from acecs.systems.render.gl import api as gl
from acecs.systems.render.gl.objects import Objects
from acecs.systems.render.gl.programs import UNITS
from acecs.systems.render.gl.state import Borrowed, query, viewport

type Layout = tuple[int, int, int]  # The internal format, format and type of a texture.


class _Copy(ABC):
    """Its texture is like the source, which a blit insists on."""

    def __init__(self, objects: Objects, longest_side: int, sampler: str, buffer_bit: int) -> None:
        self._longest_side, self._unit, self._buffer_bit = longest_side, UNITS[sampler], buffer_bit
        self._texture, self._framebuffer = objects.make("Textures"), objects.make("Framebuffers")
        self._shape: tuple[Layout, int, int] | None = None

    @abstractmethod
    def _layout(self, framebuffer: int) -> Layout | None:
        """None if the bound framebuffer has nothing to copy."""

    @abstractmethod
    def _attach(self, layout: Layout) -> None:
        """Set up the bound texture and framebuffer, which are ours."""

    def _blit(self, state: Borrowed, area: tuple[int, int, int, int]) -> None:
        gl.glBlitFramebuffer(*area, *area, self._buffer_bit, gl.GL_NEAREST)

    def take(self, state: Borrowed) -> bool:
        """Copy and bind it. False if the framebuffer has none."""
        source = query(gl.GL_DRAW_FRAMEBUFFER_BINDING)
        layout = self._layout(source)
        state.texture(self._unit, gl.GL_TEXTURE_2D, gl.GL_TEXTURE_BINDING_2D, self._texture)
        left, bottom, width, height = viewport()
        right, top = min(left + width, self._longest_side), min(bottom + height, self._longest_side)
        area = max(left, 0), max(bottom, 0), right, top
        if layout is None or right <= area[0] or top <= area[1]:
            return False
        with Borrowed() as blit:
            blit.bind(gl.glBindFramebuffer, gl.GL_DRAW_FRAMEBUFFER, gl.GL_DRAW_FRAMEBUFFER_BINDING, self._framebuffer)
            self._fit(layout, right, top)
            blit.bind(gl.glBindFramebuffer, gl.GL_READ_FRAMEBUFFER, gl.GL_READ_FRAMEBUFFER_BINDING, source)
            self._blit(blit, area)
        return True

    def _fit(self, layout: Layout, width: int, height: int) -> None:
        if self._shape and self._shape[0] == layout:  # It only grows, since a split screen has viewports of each size.
            width, height = max(width, self._shape[1]), max(height, self._shape[2])
        if self._shape == (layout, width, height):
            return
        self._shape = layout, width, height
        with Borrowed() as state:
            state.plain_unpacking()
            gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, layout[0], width, height, 0, *layout[1:], None)
            state.bind(gl.glBindFramebuffer, gl.GL_READ_FRAMEBUFFER, gl.GL_READ_FRAMEBUFFER_BINDING, self._framebuffer)
            self._attach(layout)


def _ask(attachment: int, name: int) -> int:
    answer = gl.GLint()
    gl.glGetFramebufferAttachmentParameteriv(gl.GL_DRAW_FRAMEBUFFER, attachment, name, answer)
    return int(answer.value)


class DepthCopy(_Copy):
    """For soft particles and decals."""

    def __init__(self, objects: Objects, longest_side: int) -> None:
        super().__init__(objects, longest_side, "scene_depth", gl.GL_DEPTH_BUFFER_BIT)

    def _attach(self, layout: Layout) -> None:
        gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_NEAREST)
        gl.glFramebufferTexture2D(gl.GL_DRAW_FRAMEBUFFER, gl.GL_DEPTH_ATTACHMENT, gl.GL_TEXTURE_2D, self._texture, 0)
        stencil = self._texture if layout[1] == gl.GL_DEPTH_STENCIL else 0
        gl.glFramebufferTexture2D(gl.GL_DRAW_FRAMEBUFFER, gl.GL_STENCIL_ATTACHMENT, gl.GL_TEXTURE_2D, stencil, 0)
        # Before OpenGL 4.1, a framebuffer is incomplete if either of these names an attachment that it lacks.
        gl.glDrawBuffer(gl.GL_NONE)
        gl.glReadBuffer(gl.GL_NONE)

    def _layout(self, framebuffer: int) -> Layout | None:
        depth, stencil = (gl.GL_DEPTH_ATTACHMENT,) * 2 if framebuffer else (gl.GL_DEPTH, gl.GL_STENCIL)
        if _ask(depth, gl.GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == gl.GL_NONE:
            return None
        is_float = _ask(depth, gl.GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == gl.GL_FLOAT
        has_stencil = _ask(stencil, gl.GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) != gl.GL_NONE
        if has_stencil and _ask(stencil, gl.GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE):
            if is_float:
                return gl.GL_DEPTH32F_STENCIL8, gl.GL_DEPTH_STENCIL, gl.GL_FLOAT_32_UNSIGNED_INT_24_8_REV
            return gl.GL_DEPTH24_STENCIL8, gl.GL_DEPTH_STENCIL, gl.GL_UNSIGNED_INT_24_8
        formats = {16: gl.GL_DEPTH_COMPONENT16, 32: gl.GL_DEPTH_COMPONENT32F if is_float else gl.GL_DEPTH_COMPONENT32}
        internal = formats.get(_ask(depth, gl.GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE), gl.GL_DEPTH_COMPONENT24)
        return internal, gl.GL_DEPTH_COMPONENT, gl.GL_FLOAT if is_float else gl.GL_UNSIGNED_INT


class ColorCopy(_Copy):
    """For what distorts."""

    def __init__(self, objects: Objects, longest_side: int) -> None:
        super().__init__(objects, longest_side, "scene_color", gl.GL_COLOR_BUFFER_BIT)
        self._source = 0  # The buffer that is being drawn to.

    def _attach(self, layout: Layout) -> None:
        gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)
        gl.glFramebufferTexture2D(gl.GL_DRAW_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_TEXTURE_2D, self._texture, 0)

    def _blit(self, state: Borrowed, area: tuple[int, int, int, int]) -> None:
        state.disable(gl.GL_SCISSOR_TEST)  # A bent ray may land outside it.
        state.set(gl.glReadBuffer, (gl.GL_READ_BUFFER, self._source))
        super()._blit(state, area)

    def _layout(self, framebuffer: int) -> Layout | None:
        source = self._source = query(gl.GL_DRAW_BUFFER0)
        source = {gl.GL_BACK: gl.GL_BACK_LEFT, gl.GL_FRONT: gl.GL_FRONT_LEFT}.get(source, source)
        if source == gl.GL_NONE or _ask(source, gl.GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == gl.GL_NONE:
            return None
        bits = _ask(source, gl.GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE)
        has_alpha = _ask(source, gl.GL_FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE) > 0
        if _ask(source, gl.GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == gl.GL_FLOAT:
            floats = {11: (gl.GL_R11F_G11F_B10F,) * 2, 16: (gl.GL_RGB16F, gl.GL_RGBA16F)}
            pair = floats.get(bits, (gl.GL_RGB32F, gl.GL_RGBA32F))
        elif _ask(source, gl.GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == gl.GL_SRGB:
            pair = gl.GL_SRGB8, gl.GL_SRGB8_ALPHA8
        else:
            wide = {10: (gl.GL_RGB10, gl.GL_RGB10_A2), 16: (gl.GL_RGB16, gl.GL_RGBA16)}
            pair = wide.get(bits, (gl.GL_RGB8, gl.GL_RGBA8))
        return pair[has_alpha], gl.GL_RGBA, gl.GL_UNSIGNED_BYTE
