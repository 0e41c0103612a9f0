"""What the shaders read: tables in buffer textures, the atlas, and a copy of the host's depth buffer."""

from typing import Any

from numpy.typing import NDArray

from acecs.systems.render.atlas import Atlas
from acecs.systems.render.gl import api as gl
from acecs.systems.render.gl.errors import GLError
from acecs.systems.render.gl.objects import Objects
from acecs.systems.render.gl.programs import UNITS
from acecs.systems.render.gl.state import Borrowed, query, viewport


class BufferTexture:
    """A table on the GPU. Its methods use `GL_COPY_WRITE_BUFFER`, which the caller has borrowed.

    No table may be bound while any is written to or mapped, which crashes Apple's driver.
    """

    def __init__(self, objects: Objects, name: str, texel_format: int) -> None:
        self._unit, self._buffer, self._texture = UNITS[name], objects.make("Buffers"), objects.make("Textures")
        self._format, self._capacity, self._has_rows, self._is_attached = texel_format, 0, False, False
        gl.glBindBuffer(gl.GL_COPY_WRITE_BUFFER, self._buffer)
        self._allocate(16, None, gl.GL_STREAM_DRAW)

    def bind(self, state: Borrowed) -> None:
        state.texture(self._unit, gl.GL_TEXTURE_BUFFER, gl.GL_TEXTURE_BINDING_BUFFER, self._texture)
        if not self._is_attached:
            gl.glTexBuffer(gl.GL_TEXTURE_BUFFER, self._format, self._buffer)
            self._is_attached = True

    def _allocate(self, size: int, address: int | None, usage: int) -> None:
        self._is_attached = False  # A texture need only see as much as its buffer held when it was attached.
        gl.glBufferData(gl.GL_COPY_WRITE_BUFFER, size, address, usage)
        self._capacity, self._has_rows = size, False

    def _make_room(self, size: int, usage: int) -> None:
        gl.glBindBuffer(gl.GL_COPY_WRITE_BUFFER, self._buffer)
        if not size <= self._capacity <= 4 * size + (1 << 20):
            self._allocate(size + size // 4, None, usage)

    def map(self, size: int) -> int:
        """The address at which to write new contents. Giving up the old spares a wait for the last frame's draw.

        The memory is only for writing, and need not be aligned. Other tables may be written to before `unmap`.
        """
        self._make_room(size, gl.GL_STREAM_DRAW)
        access = gl.GL_MAP_WRITE_BIT | gl.GL_MAP_INVALIDATE_BUFFER_BIT | gl.GL_MAP_FLUSH_EXPLICIT_BIT
        address: int = gl.glMapBufferRange(gl.GL_COPY_WRITE_BUFFER, 0, size, access)
        if not address:
            self._capacity = 0
            raise GLError(f"OpenGL has no room for {size:,} bytes of particles")
        return address

    def unmap(self, written: int) -> bool:
        """Only so many of its first bytes are sent."""
        gl.glBindBuffer(gl.GL_COPY_WRITE_BUFFER, self._buffer)
        if written:
            gl.glFlushMappedBufferRange(gl.GL_COPY_WRITE_BUFFER, 0, written)
        return bool(gl.glUnmapBuffer(gl.GL_COPY_WRITE_BUFFER))

    def replace(self, address: int, size: int) -> None:
        gl.glBindBuffer(gl.GL_COPY_WRITE_BUFFER, self._buffer)
        self._allocate(size, address, gl.GL_STREAM_DRAW)

    def update(self, rows: NDArray[Any], written: range) -> None:
        """Send the rows that have been written, or all of them if the buffer has to be made again."""
        self._make_room(rows.nbytes, gl.GL_STATIC_DRAW)
        first, sent = (written.start, rows[written.start : written.stop]) if self._has_rows else (0, rows)
        gl.glBufferSubData(gl.GL_COPY_WRITE_BUFFER, first * rows.itemsize, sent.nbytes, sent.ctypes.data)
        self._has_rows = True


class AtlasTexture:
    """An `Atlas` on the GPU. When it grows, the GPU copies what it has, so no texture is ever sent twice."""

    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        self._texture = self._side = self._pages = 0

    def bind(self, state: Borrowed) -> None:
        state.texture(UNITS["atlas"], gl.GL_TEXTURE_2D_ARRAY, gl.GL_TEXTURE_BINDING_2D_ARRAY, self._texture)

    def update(self, atlas: Atlas) -> None:
        with Borrowed() as state:
            self.bind(state)
            state.plain_unpacking()
            if (self._side, self._pages) != (atlas.side, atlas.pages):
                self._grow(state, atlas.side, atlas.pages)
            while atlas.unsent:
                region, pixels = atlas.unsent[-1]
                place, size = (region.x, region.y, region.page), (pixels.shape[1], pixels.shape[0], 1)
                layout = gl.GL_RGBA, gl.GL_UNSIGNED_BYTE
                gl.glTexSubImage3D(gl.GL_TEXTURE_2D_ARRAY, 0, *place, *size, *layout, pixels.ctypes.data)
                atlas.unsent.pop()

    def _grow(self, state: Borrowed, side: int, pages: int) -> None:
        target = gl.GL_TEXTURE_2D_ARRAY
        grown, reader = self._objects.make("Textures"), self._objects.make("Framebuffers")
        gl.glBindTexture(target, grown)
        gl.glTexParameteri(target, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR)
        gl.glTexImage3D(target, 0, gl.GL_RGBA8, side, side, pages, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, None)
        state.bind(gl.glBindFramebuffer, gl.GL_READ_FRAMEBUFFER, gl.GL_READ_FRAMEBUFFER_BINDING, reader)
        for page in range(self._pages):
            gl.glFramebufferTextureLayer(gl.GL_READ_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, self._texture, 0, page)
            gl.glCopyTexSubImage3D(target, 0, 0, 0, page, 0, 0, self._side, self._side)
        self._objects.delete("Framebuffers", reader)
        old, self._texture, self._side, self._pages = self._texture, grown, side, pages
        if old:
            self._objects.delete("Textures", old)


class DepthCopy:
    """The depth of the framebuffer that is being drawn to, in a texture, for soft particles."""

    def __init__(self, objects: Objects, longest_side: int) -> None:
        self._longest_side = longest_side
        self._texture, self._framebuffer = objects.make("Textures"), objects.make("Framebuffers")
        self._shape: tuple[tuple[int, int, int], int, int] | None = None

    def take(self, state: Borrowed) -> bool:
        """Copy and bind it. False if the framebuffer has no depth."""
        source = query(gl.GL_DRAW_FRAMEBUFFER_BINDING)
        layout = _depth_layout(source)
        state.texture(UNITS["scene_depth"], gl.GL_TEXTURE_2D, gl.GL_TEXTURE_BINDING_2D, self._texture)
        left, bottom, width, height = viewport()
        right, top = min(left + width, self._longest_side), min(bottom + height, self._longest_side)
        area = max(left, 0), max(bottom, 0), right, top
        if layout is None or right <= area[0] or top <= area[1]:
            return False
        with Borrowed() as blit:
            blit.bind(gl.glBindFramebuffer, gl.GL_DRAW_FRAMEBUFFER, gl.GL_DRAW_FRAMEBUFFER_BINDING, self._framebuffer)
            self._fit(layout, right, top)
            blit.bind(gl.glBindFramebuffer, gl.GL_READ_FRAMEBUFFER, gl.GL_READ_FRAMEBUFFER_BINDING, source)
            gl.glBlitFramebuffer(*area, *area, gl.GL_DEPTH_BUFFER_BIT, gl.GL_NEAREST)
        return True

    def _fit(self, layout: tuple[int, int, int], width: int, height: int) -> None:
        if self._shape and self._shape[0] == layout:  # It only grows, since a split screen has viewports of each size.
            width, height = max(width, self._shape[1]), max(height, self._shape[2])
        if self._shape == (layout, width, height):
            return
        self._shape = layout, width, height
        with Borrowed() as state:
            state.plain_unpacking()
            gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_NEAREST)
            gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, layout[0], width, height, 0, *layout[1:], None)
            gl.glFramebufferTexture2D(
                gl.GL_DRAW_FRAMEBUFFER, gl.GL_DEPTH_ATTACHMENT, gl.GL_TEXTURE_2D, self._texture, 0
            )
            stencil = self._texture if layout[1] == gl.GL_DEPTH_STENCIL else 0
            gl.glFramebufferTexture2D(gl.GL_DRAW_FRAMEBUFFER, gl.GL_STENCIL_ATTACHMENT, gl.GL_TEXTURE_2D, stencil, 0)
            # Before OpenGL 4.1, a framebuffer is incomplete if either of these names an attachment that it lacks.
            state.bind(gl.glBindFramebuffer, gl.GL_READ_FRAMEBUFFER, gl.GL_READ_FRAMEBUFFER_BINDING, self._framebuffer)
            gl.glDrawBuffer(gl.GL_NONE)
            gl.glReadBuffer(gl.GL_NONE)


def _depth_layout(framebuffer: int) -> tuple[int, int, int] | None:
    """The internal format, format and type of a texture like the bound depth buffer, which a blit insists on."""

    def ask(attachment: int, name: int) -> int:
        answer = gl.GLint()
        gl.glGetFramebufferAttachmentParameteriv(gl.GL_DRAW_FRAMEBUFFER, attachment, name, answer)
        return int(answer.value)

    depth, stencil = (gl.GL_DEPTH_ATTACHMENT,) * 2 if framebuffer else (gl.GL_DEPTH, gl.GL_STENCIL)
    if ask(depth, gl.GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == gl.GL_NONE:
        return None
    is_float = ask(depth, gl.GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == gl.GL_FLOAT
    has_stencil = ask(stencil, gl.GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) != gl.GL_NONE
    if has_stencil and ask(stencil, gl.GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE):
        if is_float:
            return gl.GL_DEPTH32F_STENCIL8, gl.GL_DEPTH_STENCIL, gl.GL_FLOAT_32_UNSIGNED_INT_24_8_REV
        return gl.GL_DEPTH24_STENCIL8, gl.GL_DEPTH_STENCIL, gl.GL_UNSIGNED_INT_24_8
    formats = {16: gl.GL_DEPTH_COMPONENT16, 32: gl.GL_DEPTH_COMPONENT32F if is_float else gl.GL_DEPTH_COMPONENT32}
    internal = formats.get(ask(depth, gl.GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE), gl.GL_DEPTH_COMPONENT24)
    return internal, gl.GL_DEPTH_COMPONENT, gl.GL_FLOAT if is_float else gl.GL_UNSIGNED_INT
