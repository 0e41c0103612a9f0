"""Things that are made for their first user, and undone after their last."""

from collections.abc import Callable, Hashable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, cast


@dataclass(slots=True)
class _Entry:
    value: Any
    held: ExitStack
    users: int = 0


class Shared:
    def __init__(self) -> None:
        self._entries: dict[Hashable, _Entry] = {}

    def get[T](self, key: Hashable, make: Callable[[ExitStack], T], user: ExitStack) -> T:
        """It lasts at least until `user` is closed. `make` puts on its own stack whatever undoes its work."""
        if key not in self._entries:
            with ExitStack() as held:
                self._entries[key] = _Entry(make(held), held.pop_all())
        entry = self._entries[key]
        entry.users += 1
        user.callback(self._drop, key)
        return cast(T, entry.value)

    def _drop(self, key: Hashable) -> None:
        entry = self._entries[key]
        entry.users -= 1
        if not entry.users:
            self._entries.pop(key).held.close()
