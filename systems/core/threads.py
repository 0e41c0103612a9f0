"""The threads that all Worlds share."""

import ctypes
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any

_Call = tuple[Callable[..., Any], tuple[Any, ...]]

if sys.platform == "linux":
    _current_core = ctypes.PyDLL(None).sched_getcpu


class Helpers:
    """Threads that join in with a kernel when told. Nobody waits for one that is slow to wake."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._calls: SimpleQueue[_Call] = SimpleQueue()
        self._ids: list[int] = []
        self._cores: set[int] = set()

    def call(self, count: int, kernel: Callable[..., Any], *arguments: Any) -> None:
        """Have threads call the kernel with these arguments and then a worker's number, from 1 to `count`."""
        while len(self._ids) < count:
            thread = Thread(target=self._serve, args=(self._calls,), name="acecs", daemon=True)
            thread.start()
            self._ids.append(thread.native_id or 0)
            self._cores = set()
        self._keep_off_this_core()
        for worker in range(1, count - self._calls.qsize() + 1):
            self._calls.put((kernel, (*arguments, worker)))

    def _keep_off_this_core(self) -> None:
        """When a game sleeps between frames, Linux often wakes a thread behind its waker, though a core is idle."""
        if sys.platform == "linux":
            with suppress(OSError):  # A sandbox may forbid it.
                allowed = os.sched_getaffinity(0)
                cores = allowed - {_current_core()}
                if cores and cores != self._cores:
                    self._cores = cores
                    for thread in self._ids:
                        os.sched_setaffinity(thread, cores)

    @staticmethod
    def _serve(calls: SimpleQueue[_Call]) -> None:
        while True:
            kernel, arguments = calls.get()
            kernel(*arguments)
            del arguments  # Or an idle thread would keep a closed World's tables.


helpers = Helpers()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=helpers.reset)  # A child inherits none of the threads.


def share(workers: int, kernel: Any, *arguments: Any) -> None:
    """Run a parallel kernel as worker 0, and have other threads join in."""
    if workers > 1:
        helpers.call(workers - 1, kernel.compiled, *arguments)
    kernel(*arguments, 0)
