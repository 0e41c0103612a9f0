"""The host's framebuffer, as a draw list sees it."""

from collections.abc import Callable
from typing import Self

from acecs.systems.render.gl.state import viewport
from acecs.systems.render.gl.textures import BufferTexture


class MappedDestination:
    """Lends the memory of the records' buffer. With nothing to draw, it makes no GL call."""

    def __init__(self, records: BufferTexture, borrow: Callable[[], None]) -> None:
        """`borrow` saves the host's bindings."""
        self._records, self._borrow = records, borrow
        self._is_mapped = self._has_borrowed = False

    def borrow(self) -> None:
        if not self._has_borrowed:
            self._borrow()
            self._has_borrowed = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.unmap(0)

    def lend(self, size: int) -> int:
        self.unmap(0)
        self.borrow()
        address = self._records.map(size)
        self._is_mapped = True
        return address

    def unmap(self, written: int) -> bool:
        """False if what was written has been lost, as it can be when the screen changes its mode."""
        was_mapped, self._is_mapped = self._is_mapped, False
        return not was_mapped or self._records.unmap(written)

    def height(self) -> int:
        return viewport()[3]
