"""Reading from a file that another program may overwrite at any moment."""

import os
import sys
import threading
import weakref
from pathlib import Path
from typing import NamedTuple

from acecs.assets.base import ContentError, UnreadableNow


class Version(NamedTuple):
    """What changes when a file is written to."""

    size: int
    modified_ns: int
    changed_ns: int


class OpenFile:
    """Not a memory map, since touching a page that has been cut from the file kills the process."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        self.close = weakref.finalize(self, os.close, self._descriptor)
        if sys.platform == "win32":
            self._seeking = threading.RLock()

    def version(self) -> Version:
        try:
            status = os.fstat(self._open_descriptor())
        except OSError as error:
            raise UnreadableNow(f"{self.path}: {error.strerror}") from None
        return Version(status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    def read(self, offset: int, size: int) -> bytes:
        """Fewer bytes at the end of the file."""
        try:
            if sys.platform == "win32":
                with self._seeking:
                    os.lseek(self._open_descriptor(), offset, os.SEEK_SET)
                    return os.read(self._descriptor, size)
            return os.pread(self._open_descriptor(), size, offset)  # Forked processes share the seek position.
        except OSError as error:
            raise UnreadableNow(f"{self.path}: {error.strerror}") from None

    def _open_descriptor(self) -> int:
        if not self.close.alive:
            raise ContentError(f"{self.path}: the file has been closed")
        return self._descriptor
