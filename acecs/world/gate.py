"""The one way into a World, and the one way out.

Python can run in the middle of any call: the collector, a signal handler, a `__del__`. The gate keeps such code out of
the tables until the call has ended, and has the World mend itself after any exception that it did not raise itself.
"""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import RLock
from typing import Any, Protocol

from acecs.components.tables.state import Scratch
from acecs.jit import TableFull
from acecs.jit.layout import postponed, raise_postponed

_BUSY = (
    "this World is in the middle of another call, so this one must come from a __del__, a signal handler or a "
    "Force.custom function. Only removals and stops can be asked for there"
)


class RefusedCall(ValueError):
    """Raised before the call has changed anything, so there is nothing to mend."""


class EntityError(LookupError, RefusedCall):
    """An entity that has been despawned, or that never existed."""


class Upkeep(Protocol):
    """What is done around calls."""

    def catch_up(self) -> None:
        """Before each call of a World that has joined the host's esper context."""

    def recover(self) -> None:
        """Before the next call, if one was cut short. It may be cut short itself."""

    def settle(self, everything: bool) -> None: ...

    def finish(self) -> None:
        """After a call whose kernels have left something to Python."""


def _throw(error: Exception) -> None:
    raise error


class Gate:
    __slots__ = (
        "_busy",
        "_emptying",
        "_is_freed",
        "_lock",
        "_needs_checks",
        "_scratch",
        "after",
        "closed",
        "interrupted",
        "joined",
        "upkeep",
    )

    upkeep: Upkeep

    def __init__(self, scratch: Scratch, joined: bool) -> None:
        self.after: deque[Callable[[], object]] = deque()  # The host's code, which may call the World, runs from here.
        self.closed = ""  # Why.
        self.joined = self._needs_checks = joined
        self.interrupted = self._busy = self._emptying = self._is_freed = False
        self._scratch = scratch
        self._lock = RLock()  # The collector may run a `__del__` on any thread.

    def call[R](self, function: Callable[..., R], *arguments: Any) -> R:
        """Run a function that reads or changes the World."""
        try:
            with self._lock:
                if self._busy:
                    raise RuntimeError(_BUSY)
                try:
                    self._busy = True
                    if self._needs_checks:
                        self._prepare()
                    result = function(*arguments)
                    if self._scratch.needs_python:
                        self.upkeep.finish()
                    return result
                except RefusedCall:
                    raise
                except BaseException as error:
                    self.interrupted = self._needs_checks = True
                    if type(error) is TableFull:
                        self.closed = "this World ran out of memory, and cannot go on"
                    raise
                finally:
                    self._busy = False
        finally:
            if (self.after or postponed) and not self._busy:
                self._leave()

    def read[R](self, function: Callable[..., R], *arguments: Any) -> R:
        """For a function that reads only esper's dictionaries, which is safe even in the middle of another call."""
        return function(*arguments) if self._busy else self.call(function, *arguments)

    def posed[R](self, function: Callable[..., R], *arguments: Any) -> R:
        """`call`, once every emitter and attached entity has followed the host's moves."""
        result: R = self.call(self._settled, False, function, arguments)
        return result

    def settled[R](self, function: Callable[..., R], *arguments: Any) -> R:
        """The same, once every particle is in its pool as well. That may take a pass over them."""
        result: R = self.call(self._settled, True, function, arguments)
        return result

    def call_soon(self, function: Callable[..., object], *arguments: Any) -> None:
        """For removals and stops: `call`, or if another call is under way, when that ends."""
        if self._busy:
            self.after.append(partial(self._call_late, function, arguments))
        else:
            self.call(function, *arguments)

    def raise_later(self, error: Exception) -> None:
        """Have the call that is under way finish, and then raise. Of several errors, it raises the first."""
        if not any(isinstance(each, partial) and each.func is _throw for each in self.after):
            self.after.append(partial(_throw, error))

    def close(self, function: Callable[[], None]) -> None:
        """Run a last function, whatever state the World is in, and refuse all calls from then on."""
        if self._busy:
            self.after.append(partial(self.close, function))
            return
        with self._lock:
            try:
                self._busy = True
                if self.interrupted and not self.closed:
                    self.upkeep.recover()
                self.closed, self._needs_checks = "this World is closed", True
                if not self._is_freed:  # A close that was interrupted is done again.
                    function()
                    self._is_freed = True
            finally:
                self._busy = False
        self._run_host_code()  # The collector may be closing this World inside another's call, whose Ctrl-C must wait.

    def _settled[R](self, everything: bool, function: Callable[..., R], arguments: tuple[Any, ...]) -> R:
        self.upkeep.settle(everything)
        return function(*arguments)

    def _call_late(self, function: Callable[..., object], arguments: tuple[Any, ...]) -> None:
        if not self.closed:
            with suppress(EntityError):  # It has gone meanwhile.
                self.call_soon(function, *arguments)

    def _prepare(self) -> None:
        if self.closed:
            raise RuntimeError(self.closed)
        if self.interrupted:
            self.upkeep.recover()
            self.interrupted, self._needs_checks = False, self.joined
        if self.joined:
            self.upkeep.catch_up()

    def _leave(self) -> None:
        self._run_host_code()
        raise_postponed()

    def _run_host_code(self) -> None:
        if not self._emptying:
            try:
                self._emptying = True
                while self.after and not self._busy:
                    self.after.popleft()()
            finally:
                self._emptying = False
