"""A World's esper context: its own, or the host's, which it then watches for changes.

esper keeps its current context in module globals, which no two threads can share. So each World runs a private copy of
the module. To join the host's context, it points that copy at the same dictionaries, and never switches the host's.
"""

import itertools
from collections.abc import Iterable
from functools import cache
from types import CodeType, ModuleType
from typing import Any, NamedTuple, cast

import esper

# The globals that make up a context, in the order of an entry of `esper._context_map`.
_PARTS = (
    "_entity_count", "_components", "_entities", "_dead_entities", "_get_component_cache", "_get_components_cache",
    "_processors", "_processors_dict", "_cache_dirty", "process_times", "event_registry",
)  # fmt: skip
_HOST: Any = esper


@cache
def _esper_code() -> CodeType:
    return cast(CodeType, _HOST.__spec__.loader.get_code("esper"))


class SavedContext(NamedTuple):
    next_entity: int
    entities: dict[int, dict[type, Any]]
    members: dict[type, list[int]]
    doomed: set[int]


class Context:
    def __init__(self) -> None:
        self.esper: Any = ModuleType("esper")
        exec(_esper_code(), vars(self.esper))
        self.changed: set[int] = set()  # Entities whose components of ours may have come or gone.
        self._look_up()

    def _look_up(self) -> None:
        self.entities: dict[int, dict[type, Any]] = self.esper._entities
        self.doomed: set[int] = self.esper._dead_entities  # By a deferred `esper.delete_entity`.
        self._members: dict[type, set[int]] = self.esper._components

    @property
    def next_entity(self) -> int:
        return int(repr(self.esper._entity_count).removeprefix("count(")[:-1])

    def _count_from(self, entity: int) -> None:
        self.esper._entity_count = itertools.count(entity)

    def query(self, kinds: tuple[type, ...]) -> list[tuple[int, Any]]:
        return cast(list[tuple[int, Any]], self.esper.get_components(*kinds))

    def save(self) -> SavedContext:
        entities = {entity: held.copy() for entity, held in self.entities.items()}
        members = {kind: list(each) for kind, each in self._members.items()}
        return SavedContext(self.next_entity, entities, members, self.doomed.copy())

    def load(self, saved: SavedContext) -> None:
        self._count_from(saved.next_entity)
        self.entities.clear()
        self.entities.update({entity: held.copy() for entity, held in saved.entities.items()})
        self.doomed.clear()
        self.doomed.update(saved.doomed)
        self._set_members(saved.members)
        self.changed.clear()

    def repair(self) -> None:
        """After one of esper's calls was cut short, list again which entities have each type."""
        members: dict[type, list[int]] = {}
        for entity, held in self.entities.items():
            for kind in held:
                members.setdefault(kind, []).append(entity)
        self._set_members(members)

    def _set_members(self, members: dict[type, list[int]]) -> None:
        for kind in self._members.keys() | members.keys():
            each = self._members.setdefault(kind, set())
            each.clear()
            each.update(members.get(kind, ()))
            if not each:
                del self._members[kind]
        self.esper.clear_cache()

    def close(self) -> None:
        self.esper.clear_database()


class _Watcher(set[int]):
    """Stands in for esper's set of the entities with one type of component, and notes what is done to it.

    esper has no hooks for this, and a query costs a pass over every entity after any change to any of them.
    """

    __slots__ = ("changed",)

    changed: set[int]

    def add(self, entity: int) -> None:
        self.changed.add(entity)
        super().add(entity)

    def discard(self, entity: Any) -> None:
        self.changed.add(entity)
        super().discard(entity)

    def __bool__(self) -> bool:
        return True  # esper would throw an empty set away.


class HostContext(Context):
    """A context that the host also changes, with esper's own calls. `processor` is added to it."""

    def __init__(self, name: str, kinds: Iterable[type], processor: esper.Processor, priority: int) -> None:
        if not isinstance(name, str) or not name:
            raise TypeError(f"esper_world must be the name of an esper context, not {name!r}")
        super().__init__()
        self.name, self._kinds, self._processor, self._priority = name, tuple(kinds), processor, priority
        self.esper.clear_cache = self._clear_caches  # esper only sets a flag, which would be our copy's.
        if not self.join():
            raise ValueError(f"another World has joined the esper context {name!r}; close it first")

    def _clear_caches(self) -> None:
        self.esper._get_component_cache.clear()
        self.esper._get_components_cache.clear()

    def query(self, kinds: tuple[type, ...]) -> list[tuple[int, Any]]:
        """Not from esper's cache, since the flag that says it is stale is the host's copy's."""
        return [found for found in self.esper._get_components(*kinds) if found[0] not in self.doomed]

    def _hosts_parts(self) -> tuple[Any, ...]:
        if esper.current_world == self.name:
            return tuple(getattr(esper, part) for part in _PARTS)
        empty: Any = (itertools.count(1), {}, {}, set(), {}, {}, [], {}, False, {}, {})
        return cast(tuple[Any, ...], _HOST._context_map.setdefault(self.name, empty))

    def join(self) -> bool:
        """False if another World is there."""
        parts = dict(zip(_PARTS, self._hosts_parts(), strict=True))
        present = parts["_processors_dict"].get(type(self._processor))
        if present not in (None, self._processor):
            return False
        self._watcher: set[int] | None = None
        vars(self.esper).update(parts)
        self._look_up()
        self._clear_caches()
        if present is None:
            self.esper.add_processor(self._processor, self._priority)
        self.changed.clear()
        for kind in self._kinds:
            watcher = _Watcher(self._members.get(kind, ()))
            watcher.changed, self._members[kind] = self.changed, watcher
            self.changed.update(watcher)
        self._watcher = watcher
        return True

    def was_reset(self) -> bool:
        """Whether the host has cleared or deleted the context, after which entity ids start again."""
        if _HOST._entities is not self.entities:
            entry = _HOST._context_map.get(self.name)
            if entry is None or entry[2] is not self.entities:
                return True
        return self._watcher is None or self._members.get(self._kinds[-1]) is not self._watcher

    def _count_from(self, entity: int) -> None:
        super()._count_from(entity)
        if esper.current_world == self.name:
            _HOST._entity_count = self.esper._entity_count
        else:
            _HOST._context_map[self.name] = (self.esper._entity_count, *self._hosts_parts()[1:])

    def close(self) -> None:
        if self.esper.get_processor(type(self._processor)) is self._processor:
            self.esper.remove_processor(type(self._processor))
            for kind in self._kinds:
                if members := set(self._members.pop(kind, ())):
                    self._members[kind] = members
