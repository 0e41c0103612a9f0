"""A World's esper context: its own, or the host's, which it then watches for changes."""

import gc
import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import esper

from acecs.components.views import COMPONENT_TYPES

_numbers = itertools.count(1)


class Context:
    """Entering it makes it esper's current context; leaving puts the host's back."""

    def __init__(self, name: str | None = None) -> None:
        self.name = name or f"acecs-{next(_numbers)}"
        self.changed: set[int] = set()  # Entities whose components of ours may have come or gone.
        self._previous: list[str] = []

    def __enter__(self) -> None:
        current = esper.current_world
        if current != self.name:
            esper.switch_world(self.name)
        self._previous.append(current)

    def __exit__(self, *_: object) -> None:
        previous = self._previous.pop()
        if previous != self.name:
            esper.switch_world(previous)

    def close(self) -> None:
        if self.name in esper.list_worlds() and self.name != esper.current_world:
            esper.delete_world(self.name)


@contextmanager
def collector_paused() -> Iterator[None]:
    """For making many objects at once. None is garbage, yet Python would keep scanning all that it holds."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class _Watcher(set[int]):
    """Stands in for esper's set of the entities with one type of component, and notes what is done to it.

    esper has no hooks for this, and a query costs a pass over every entity after any change to any of them.
    """

    __slots__ = ("changed",)

    changed: set[int]

    def add(self, entity: int) -> None:
        super().add(entity)
        self.changed.add(entity)

    def discard(self, entity: Any) -> None:
        super().discard(entity)
        self.changed.add(entity)

    def __bool__(self) -> bool:
        return True  # esper would throw an empty set away.


class HostContext(Context):
    """A context that the host also changes, with esper's own calls."""

    joined: ClassVar[set[str]] = set()

    def __init__(self, name: str) -> None:
        if not isinstance(name, str) or not name:
            raise TypeError(f"esper_world must be the name of an esper context, not {name!r}")
        if name in self.joined:
            raise ValueError(f"another World has joined the esper context {name!r}; close it first")
        super().__init__(name)
        self.joined.add(name)
        self.watch()

    def watch(self) -> None:
        with self:
            self._sets: dict[type, set[int]] = esper._components
            self.doomed = esper._dead_entities
        for kind in COMPONENT_TYPES:
            self._watcher = self._sets[kind] = _Watcher(self._sets.get(kind, ()))
            self._watcher.changed = self.changed
            self.changed.update(self._watcher)

    def was_cleared(self) -> bool:
        """Whether the host has called `esper.clear_database`, after which entity ids start again."""
        return self._sets.get(COMPONENT_TYPES[-1]) is not self._watcher

    def close(self) -> None:
        self.joined.discard(self.name)
        for kind in COMPONENT_TYPES:
            members = set(self._sets.pop(kind, ()))
            if len(members):
                self._sets[kind] = members
