"""The decorators for compiled code, and its cache policy.

A function is compiled once, at first use, for the types in its annotations; arguments are converted to them.
"""

import hashlib
import inspect
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import config, types
from numba.core.caching import FunctionCache
from numba.core.event import Listener, install_listener
from numba.core.registry import CPUDispatcher

from acecs.jit.scalars import numba_type

F = TypeVar("F", bound=Callable[..., Any])
R = TypeVar("R")

KERNELS: list["Kernel"] = []  # All that have been imported.
log = logging.getLogger("acecs.compile")

_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "fastmath": {"contract"}}


@cache
def _source_digest(folder: Path) -> str:
    """A digest of the source that a folder's kernels can reach; numba alone misses an edit to a callee's file."""
    root = Path(__file__).resolve().parents[1]
    root = root if (root / "systems").is_dir() else root.parent
    digest = hashlib.sha256(str(config.BOUNDSCHECK).encode())
    shared = ("assets/definitions/emitters.py", "**/jit/*.py", "components/**/*.py", "systems/**/*.py")
    for path in sorted({*folder.glob("*.py"), *(path for pattern in shared for path in root.glob(pattern))}):
        digest.update(path.read_bytes())
    return digest.hexdigest()


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _source_digest(Path(inspect.getfile(function)).resolve().parent)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # A full disk costs the next run a compile, and this one nothing.
            super().save_overload(signature, compiled)


class _Annotated(CPUDispatcher):  # type: ignore[misc]
    """Compiles for the annotated types, not afresh for each mix of widths and literals that callers pass."""

    @cached_property
    def declared(self) -> list[Any]:
        return [numba_type(each.annotation) for each in inspect.signature(self.py_func).parameters.values()]

    def get_call_template(self, args: Any, keywords: Any) -> Any:
        wanted = [declared or types.unliteral(given) for declared, given in zip(self.declared, args, strict=True)]
        template, signature, _, _ = super().get_call_template(wanted, keywords)
        return template, signature, args, keywords


class _Announcer(Listener):  # type: ignore[misc]
    """Logs that a kernel was not in the cache, before the wait."""

    def __init__(self, dispatcher: _Annotated) -> None:
        self.dispatcher = dispatcher

    def on_start(self, event: Any) -> None:
        if event.data["dispatcher"] is self.dispatcher:
            log.info("compiling %s", self.dispatcher.py_func.__name__)

    def on_end(self, event: Any) -> None:
        """Nothing to add."""


class Kernel:
    """An entry point from Python."""

    def __init__(self, function: Callable[..., Any], nogil: bool) -> None:
        update_wrapper(self, function)
        self._function, self._nogil = function, nogil
        KERNELS.append(self)

    @cached_property
    def compiled(self) -> Callable[..., Any]:
        dispatcher = _Annotated(self._function, targetoptions={**_OPTIONS, "nogil": self._nogil})
        with suppress(RuntimeError, OSError):  # Nowhere is writable.
            dispatcher._cache = _Cache(self._function)
        with install_listener("numba:compile", _Announcer(dispatcher)):
            entry = dispatcher.compile(tuple(dispatcher.declared))
        dispatcher.disable_compile()
        self._dispatcher = dispatcher
        # The entry point converts numbers by itself, but only the dispatcher checks arrays.
        takes_arrays = any(isinstance(declared, types.Array) for declared in dispatcher.declared)
        return cast(Callable[..., Any], dispatcher if takes_arrays else entry)

    __call__ = property(attrgetter("compiled"))  # A call then costs no Python frame.


def kernel(function: Callable[..., R]) -> Callable[..., R]:
    """Compile a function that Python calls, with tuples for vectors. It cannot allocate, and it checks no bounds."""
    return cast(Callable[..., R], Kernel(function, nogil=False))


def parallel_kernel(function: Callable[..., R]) -> Callable[..., R]:
    """A `kernel` that releases the GIL, so that threads can share its work."""
    return cast(Callable[..., R], Kernel(function, nogil=True))


def inline(function: F) -> F:
    """Compile a small function that kernels call, into each of its callers."""
    return cast(F, _Annotated(function, targetoptions={**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}))


def routine(function: F) -> F:
    """Compile a function that kernels call, leaving it to LLVM whether to inline it."""
    return cast(F, _Annotated(function, targetoptions={**_OPTIONS, "no_cpython_wrapper": True, "forceinline": False}))
