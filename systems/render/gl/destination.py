"""The host's framebuffer, as a draw list sees it."""

from collections.abc import Callable
from typing import Self

from acecs.systems.render.drawlist import Lent, Memory
from acecs.systems.render.gl.state import viewport
from acecs.systems.render.gl.textures import BufferTexture


class MappedDestination:
    """Lends the memory of buffers. With nothing to draw, it makes no GL call."""

    def __init__(self, buffers: dict[Lent, BufferTexture], borrow: Callable[[], None]) -> None:
        """`borrow` saves the host's bindings."""
        self._buffers, self._borrow = buffers, borrow
        self._mapped: set[Lent] = set()
        self._has_borrowed = False

    def borrow(self) -> None:
        if not self._has_borrowed:
            self._borrow()
            self._has_borrowed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._mapped:
            self._buffers[self._mapped.pop()].unmap(0)

    def lend(self, size: int, table: Lent) -> int:
        if table in self._mapped:
            self._unmap(table, 0)
        self.borrow()
        address = self._buffers[table].map(size)
        self._mapped.add(table)
        return address

    def _unmap(self, table: Lent, written: int) -> bool:
        self._mapped.remove(table)
        return self._buffers[table].unmap(written)

    def send(self, table: Lent, memory: Memory, is_lent: bool) -> bool:
        """False if what was written has been lost, as it can be when the screen changes its mode."""
        if is_lent:
            return self._unmap(table, memory.size)
        if table in self._mapped:
            self._unmap(table, 0)
        if memory.size:
            self._buffers[table].replace(*memory)
        return True

    def height(self) -> int:
        return viewport()[3]
