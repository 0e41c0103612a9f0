"""What the shaders read: tables in buffer textures, and the atlas."""

from typing import Any

from numpy.typing import NDArray

from acecs.systems.render.atlas import Atlas
from acecs.systems.render.gl import api as gl
from acecs.systems.render.gl.errors import GLError
from acecs.systems.render.gl.objects import Objects
from acecs.systems.render.gl.programs import UNITS
from acecs.systems.render.gl.state import Borrowed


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
