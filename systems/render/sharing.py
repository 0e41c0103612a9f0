"""Things that are made for their first user, and undone after their last."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

type Undo = list[Callable[[], object]]  # As an ExitStack, which takes five times as many calls.


def undo(steps: Undo) -> None:
    while steps:
        steps.pop()()


@dataclass(slots=True)
class _Entry:
    value: Any
    held: Undo
    users: int = 0


class Shared:
    def __init__(self) -> None:
        self._entries: dict[Hashable, _Entry] = {}

    def get[T](self, key: Hashable, make: Callable[[Undo], T], user: Undo) -> T:
        """It lasts at least until `user` is undone. `make` puts on its own list whatever undoes its work."""
        entry = self._entries.get(key)
        if entry is None:
            held: Undo = []
            try:
                entry = self._entries[key] = _Entry(make(held), held)
            except BaseException:
                undo(held)
                raise
        entry.users += 1
        user.append(partial(self._drop, key, entry))
        value: T = entry.value
        return value

    def _drop(self, key: Hashable, entry: _Entry) -> None:
        entry.users -= 1
        if not entry.users:
            del self._entries[key]
            undo(entry.held)
