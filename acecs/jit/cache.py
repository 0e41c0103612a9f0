"""Machine code on disk: a file for each kernel and processor.

A file starts with a digest of the kernel's fingerprint and the code that follows. So one test turns away a file that
is stale, damaged or half written, before any of it runs.
"""

import hashlib
import sys
from contextlib import suppress
from pathlib import Path

from numba import config
from numba.misc.appdirs import user_cache_dir

from acecs.jit import backend
from acecs.jit.backend import Processor
from acecs.jit.frontend import TRIPLE

_HERE = Path(__file__).parent
CARRIED = _HERE / "kernels"  # Only a frozen game has it.
_DIGEST_BYTES = hashlib.sha256().digest_size


def _short(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:12]


def _folders() -> list[Path]:
    """The first that can be written is used. Installations that share a folder keep apart in it."""
    own = f"acecs-{_short(_HERE)}"
    if config.CACHE_DIR:
        return [Path(config.CACHE_DIR, own)]
    return [_HERE / "__pycache__", Path(user_cache_dir("numba", appauthor=False), own)]


class Entry:
    """One kernel's place in the cache."""

    def __init__(self, name: str, fingerprint: bytes) -> None:
        self._name, self._fingerprint = name, fingerprint

    def _file_name(self, processor: Processor) -> str:
        # The rest of the triple holds macOS's version, which a player does not share with the builder.
        variant = TRIPLE.split("-")[0], sys.platform, sys.version_info[:2], bool(config.BOUNDSCHECK)
        return f"{self._name}.{_short(processor, variant)}.nbc"

    def _seal(self, path: Path, code: bytes) -> bytes:
        return hashlib.sha256(self._fingerprint + path.name.encode() + code).digest() + code

    def read(self) -> bytes | None:
        places = [(CARRIED, processor) for processor in backend.PORTABLE if processor.runs_here()]
        for folder, processor in places + [(folder, backend.host()) for folder in _folders()]:
            path = folder / self._file_name(processor)
            with suppress(OSError):
                sealed = path.read_bytes()
                if sealed == self._seal(path, sealed[_DIGEST_BYTES:]):
                    return sealed[_DIGEST_BYTES:]
        return None

    def write_to(self, folder: Path, processor: Processor, code: bytes) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / self._file_name(processor)
        path.write_bytes(self._seal(path, code))

    def write(self, code: bytes) -> None:
        for folder in _folders():
            with suppress(OSError):  # With nowhere to write, the next run compiles again.
                return self.write_to(folder, backend.host(), code)
        return None
