"""Saving all of a World's running state, and going back to it."""

from typing import Any, NoReturn, Protocol

from acecs.components.tables.state import running
from acecs.jit.images import Image
from acecs.world.entities import Entities
from acecs.world.gate import RefusedCall


class Saveable(Protocol):
    """Something with running state that does not fit a table."""

    def save(self) -> Any: ...
    def load(self, saved: Any) -> None: ...


class Snapshot:
    """A World's running state at one moment, which only that World can `restore`. `time` says when."""

    __slots__ = ("_entities", "_others", "_owner", "_pool_counts", "_tables", "time")

    def __init__(self, owner: Snapshots, entities: Entities, others: tuple[Saveable, ...]) -> None:
        self._owner, self._tables, self._entities = owner, Image(running(entities.engine.state)), entities.save()
        self._pool_counts = [pool.count for pool in entities.engine.state.pools.members]
        self._others = [each.save() for each in others]
        self.time = entities.engine.state.clock.now

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a snapshot belongs to one World in one process. To save a game, store what you spawned and played, and "
            "play it again on loading; `prewarm` brings effects up to density"
        )

    def __deepcopy__(self, memo: object) -> Snapshot:
        return self

    def __copy__(self) -> Snapshot:
        return self


class Snapshots:
    def __init__(self, entities: Entities, *others: Saveable) -> None:
        self._entities, self._others = entities, others
        self._loading: Snapshot | None = None

    def take(self) -> Snapshot:
        return Snapshot(self, self._entities, self._others)

    def restore(self, snapshot: Snapshot) -> None:
        if snapshot._owner is not self:
            raise RefusedCall("this snapshot was taken of another World")
        self._entities.release_unsaved(snapshot._entities)
        self._loading = snapshot
        self.recover()

    def recover(self) -> None:
        """Loading can be done again from the start, so one that was cut short is."""
        if snapshot := self._loading:
            engine = self._entities.engine
            counts = iter(snapshot._pool_counts)
            for pool in engine.state.pools.members:
                pool.count = next(counts, 0)  # It may be newer than the snapshot.
            snapshot._tables.load()
            engine.state.scratch.stale = True
            self._entities.load(snapshot._entities)
            for each, saved in zip(self._others, snapshot._others, strict=True):
                each.load(saved)
            self._loading = None
