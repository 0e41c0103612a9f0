"""Locks on which a kernel can sleep without the GIL. They are Python's own, so they work on every platform."""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from acecs.jit.access import call_python

_INT = ir.IntType(32)
_allocate = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))
_acquire = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int)(("PyThread_acquire_lock", ctypes.pythonapi))
_release = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyThread_release_lock", ctypes.pythonapi))
_free = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyThread_free_lock", ctypes.pythonapi))


def new_held_lock() -> int:
    lock: int | None = _allocate()
    if lock is None:
        raise MemoryError("there is no memory for a lock")
    _acquire(lock, 1)
    return lock


def free_lock(lock: int, release: Any = _release, free: Any = _free) -> None:
    """One that is held. It may be called at exit, when globals have gone."""
    release(lock)
    free(lock)


def _calling(name: str, result: Any, *more: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        call_python(builder, name, result, builder.inttoptr(values[0], cgutils.voidptr_t), *more)
        return context.get_dummy_value()

    return intrinsic(lambda _, lock: (types.none(types.int64), emit))


acquire_lock: Callable[[int], None] = _calling("PyThread_acquire_lock", _INT, _INT(1))
release_lock: Callable[[int], None] = _calling("PyThread_release_lock", ir.VoidType())  # From any thread.
