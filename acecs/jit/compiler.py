"""The decorators for compiled code.

A function is compiled once, at first use, for the types in its annotations; arguments are converted to them.
"""

import logging
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cached_property, update_wrapper
from operator import attrgetter
from pathlib import Path
from typing import Any, cast

from numba.core.compiler_lock import global_compiler_lock

from acecs.jit import backend, cache
from acecs.jit.collector import collector_paused
from acecs.jit.fingerprint import fingerprint
from acecs.jit.frontend import Function, Translation, Unit

KERNELS: list[Kernel] = []  # All that have been imported.
log = logging.getLogger("acecs.compile")
_SWITCH_SECONDS = 1e-4


@contextmanager
def _quick_switching() -> Iterator[None]:
    """The backend makes thousands of calls, and by default would wait 5 ms for the GIL after each."""
    with ExitStack() as stack:
        if (usual := sys.getswitchinterval()) > 2 * _SWITCH_SECONDS:
            stack.callback(sys.setswitchinterval, usual)
            sys.setswitchinterval(_SWITCH_SECONDS)
        yield


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """An interrupt can leave numba's registries half filled, or its locks held, so it waits for the block's end."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[Any] = []
    signal.signal(signal.SIGINT, lambda *arguments: caught.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if caught:
            handler(*caught[0])


class Kernel:
    """An entry point from Python."""

    def __init__(self, function: Callable[..., Any], nogil: bool) -> None:
        update_wrapper(self, function)
        self.name = function.__name__
        self._function = Function(function, nogil=nogil)
        self._cache_name = re.sub(r"[^\w.]", "", f"{function.__module__}.{function.__qualname__}")
        # Closures from one factory share a name.
        twins = sum(each._cache_name.partition("-")[0] == self._cache_name for each in KERNELS)
        self._cache_name += f"-{twins}" if twins else ""
        KERNELS.append(self)

    @cached_property
    def _cached(self) -> cache.Entry:
        return cache.Entry(self._cache_name, fingerprint(self._function))

    def _translate(self, on_routine: Callable[[Unit], object] = id) -> Translation:
        log.info("compiling %s", self.name)
        with global_compiler_lock:
            return self._function.translate(on_routine)

    def _emit(self, translation: Translation) -> bytes:
        code = backend.emit(translation, backend.host())
        self._cached.write(code)
        return code

    def _load(self, code: bytes) -> Callable[..., Any]:
        with global_compiler_lock:
            if "compiled" not in vars(self):  # Another thread may have been quicker.
                self.compiled = self._function.checking(backend.load(code, self.name))
        return self.compiled

    @cached_property
    def compiled(self) -> Callable[..., Any]:
        with _ctrl_c_deferred(), collector_paused(), _quick_switching():
            return self._load(self._cached.read() or self._emit(self._translate(backend.emit_ahead)))

    __call__ = property(attrgetter("compiled"))  # A call then costs no Python frame.


def compile_all(kernels: Iterable[Kernel]) -> None:
    """Make kernels ready. While numba translates one, LLVM works on those before it, on a second core."""
    with collector_paused(), _quick_switching():
        pool = ThreadPoolExecutor(1, "acecs")
        try:
            pending = []
            for each in kernels:
                with _ctrl_c_deferred():
                    if "compiled" in vars(each):
                        continue
                    if code := each._cached.read():
                        each._load(code)
                    else:
                        pending.append((each, pool.submit(each._emit, each._translate())))
            for each, future in pending:
                with _ctrl_c_deferred():
                    each._load(future.result())
        finally:
            pool.shutdown(cancel_futures=True)


def write_portable(kernels: Iterable[Kernel], folder: Path) -> None:
    """Compile kernels for any processor of this platform, for a frozen game to carry."""
    for each in kernels:
        translation = each._translate()
        for processor in backend.PORTABLE:
            each._cached.write_to(folder, processor, backend.emit(translation, processor))


def kernel[R](function: Callable[..., R]) -> Callable[..., R]:
    """Compile a function that Python calls, with tuples for vectors. It cannot allocate, and it checks no bounds."""
    return cast(Callable[..., R], Kernel(function, nogil=False))


def parallel_kernel[R](function: Callable[..., R]) -> Callable[..., R]:
    """A `kernel` that releases the GIL, so that threads can share its work."""
    return cast(Callable[..., R], Kernel(function, nogil=True))


def inline[F: Callable[..., Any]](function: F) -> F:
    """Compile a small function that kernels call, into each of its callers."""
    return cast(F, Function(function, no_cpython_wrapper=True, forceinline=True))


def routine[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that kernels call, which is inlined only if it is small."""
    return cast(F, Function(function, no_cpython_wrapper=True, forceinline=False))


def vectorized[F: Callable[..., Any]](function: F) -> F:
    """A `routine` whose loops over `Columnar` rows LLVM is to vectorise.

    In it, and in the `inline` functions that it calls, a float constant is float32, and a short vector is only a few
    separate numbers. An int in arithmetic still widens a float32.
    """
    return cast(F, Function(function, True, no_cpython_wrapper=True, forceinline=False))
