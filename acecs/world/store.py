"""All that a World has compiled, and letting it go once no entity, particle or snapshot uses it."""

from collections.abc import Hashable
from typing import Any, NamedTuple
from weakref import WeakSet, ref

import numpy as np

from acecs.assets import AssetId, Assets, hooks
from acecs.components import limits
from acecs.components.tables.runs import FreeList
from acecs.components.tables.state import EventType, State
from acecs.systems.objects.reloading import reset_scroll
from acecs.systems.objects.usage import Usage, mark_used
from acecs.world.compiled import Compiled, Edition, Kind, reach

_LEAST_GROWTH = 64  # Definitions that are compiled between two collections.
_ROWS_PER_DEFINITION = 256  # Marking so many running rows costs about as much as visiting one definition.


class _Held:
    """All that the running state may have named between two collections. The snapshots of that time share it."""

    def __init__(self, members: set[Compiled]) -> None:
        self.members = members


class SavedContent(NamedTuple):
    edition: Edition
    held: _Held


class Store:
    def __init__(self, state: State, assets: Assets) -> None:
        self._state, self.edition, self._held = state, Edition(assets), _Held(set())
        self._editions, self._all_held = WeakSet([self.edition]), WeakSet([self._held])
        self._all: set[Compiled] = set()
        self._usage, self._mesh_numbers, self._sprite_numbers = Usage(), FreeList(), FreeList(1)
        self._allowance = _LEAST_GROWTH
        self._lasting_labels: dict[Hashable, int] = {}
        self._watches: list[ref[_Held]] = []  # Of snapshots that may be all that keeps something.
        self.is_due = False  # A collection is.
        self.owners: list[dict[int, Compiled]] = [{} for _ in Kind]  # By row; an animation's by each of its frames.
        self.meshes: list[AssetId | None] = []
        # What events name, by row.
        self.emitter_ids: dict[int, AssetId] = {}
        self.animation_ids: dict[int, AssetId] = {}
        self.hooks: dict[int, hooks.BaseHook] = {}

    def add(self, compiled: Compiled, weight: int = 1) -> None:
        self._all.add(compiled)
        self.hold(compiled)
        self._allowance -= weight
        self.is_due |= self._allowance <= 0

    def hold(self, compiled: Compiled) -> None:
        """Before the running state is given its row."""
        self._held.members.add(compiled)

    def number_mesh(self, compiled: Compiled) -> bool:
        """Give a mesh an index as its row. False past the limit."""
        if (index := self._mesh_numbers.take(1, limits.MESHES)) is None:
            self.is_due = True
            return False
        self.meshes += [None] * (index + 1 - len(self.meshes))
        self.meshes[index], compiled.row = compiled.name, index
        self._fit_scrolls()
        compiled.label(self.owners[Kind.MESH], index, compiled)
        return True

    def number_sprite(self, compiled: Compiled) -> None:
        compiled.row = self._sprite_numbers.take(1) or 0
        compiled.label(self.owners[Kind.SPRITE], compiled.row, compiled)

    def _fit_scrolls(self) -> None:
        """Give each mesh a row of running state."""
        scrolls = self._state.scrolls
        if scrolls.count != len(self.meshes):
            scrolls.grow(len(self.meshes))
            scrolls.array[scrolls.count : len(self.meshes)], scrolls.count = 0, len(self.meshes)

    def change_assets(self, assets: Assets) -> None:
        edition = self.edition.successor(assets)
        self._editions.add(edition)
        self.edition, self.is_due = edition, True

    def save(self) -> SavedContent:
        return SavedContent(self.edition, self._held)

    def load(self, saved: SavedContent) -> None:
        if saved.held is not self._held:
            self._held.members |= saved.held.members
        if saved.edition is not self.edition:
            self._held.members.update(saved.edition.all_kept())
            self.edition, self.is_due = saved.edition, True
        self._fit_scrolls()

    def recover(self) -> None:
        self._fit_scrolls()

    def collect(self) -> None:
        """All must be settled, with no trace waiting. If it is cut short, the next does the rest."""
        state, in_use = self._state, reach([*self._used(), *self.edition.all_kept()])
        if retired := reach(self._held.members) - in_use:
            self._detach_events(retired)
            for mesh in retired:
                if self.owners[Kind.MESH].get(mesh.row) is mesh:
                    reset_scroll(state, mesh.row)
        held = _Held(in_use)
        self._all_held.add(held)
        self._held = held
        self._watches = []
        if unused := self._all - in_use:
            others = [other for other in self._all_held if other is not held]
            self._watches = [ref(other, self._make_due) for other in others]
            saved = [each for other in others for each in other.members]
            saved += [each for other in self._editions if other is not self.edition for each in other.all_kept()]
            self._release(unused - reach(saved))
        rows = state.objects.count + state.emitters.count + state.events.count
        self._allowance, self.is_due = _LEAST_GROWTH + len(in_use) // 2 + rows // _ROWS_PER_DEFINITION, False

    def _make_due(self, _: object) -> None:
        self.is_due = True

    def _used(self) -> list[Compiled]:
        usage, content = self._usage, self._state.content
        tables = usage.params, usage.scripts, usage.frames, usage.setups, usage.meshes, usage.sprites
        counts = content.params.count, content.scripts.count, content.frames.count, content.setups.count
        for table, count in zip(tables, (*counts, len(self.meshes), self._sprite_numbers.end), strict=True):
            table.grow(count)
            table.array[:], table.count = 0, count
        mark_used(self._state, usage)
        return [
            owners[row]
            for owners, table in zip(self.owners, tables, strict=True)
            for row in np.flatnonzero(table.used).tolist()
            if row in owners  # Row 0 is nobody's.
        ]

    def _detach_events(self, retired: set[Compiled]) -> None:
        """Unread events need only names, so those get rows below zero. A host may never read its events."""
        if not self._state.counts.events:
            return
        events = self._state.events.used[1:]
        types, items = events["type"], events["item"]
        by_types: tuple[tuple[dict[int, Any], list[EventType]], ...] = (
            (self.hooks, [EventType.HOOK]),
            (self.animation_ids, [EventType.ANIMATION_DONE]),
            (self.emitter_ids, [each for each in EventType if each not in (EventType.HOOK, EventType.ANIMATION_DONE)]),
        )
        for labels, its_types in by_types:
            if rows := [row for each in retired for by_row, row in each.labels if by_row is labels]:
                places = np.flatnonzero(np.isin(items, rows))
                places = places[np.isin(types[places], its_types)]
                items[places] = [self._lasting_label(labels, row) for row in items[places].tolist()]

    def _lasting_label(self, labels: dict[int, Any], row: int) -> int:
        lasting = self._lasting_labels.setdefault(labels[row], -1 - len(self._lasting_labels))
        labels[lasting] = labels[row]
        return lasting

    def _release(self, garbage: set[Compiled]) -> None:
        editions = list(self._editions)
        for edition in editions:  # First, so that no name leads to rows that have gone.
            for compiled in garbage:
                edition.forget(compiled)
        for compiled in garbage:
            is_mesh = self.owners[Kind.MESH].get(compiled.row) is compiled
            is_sprite = self.owners[Kind.SPRITE].get(compiled.row) is compiled
            while compiled.labels:
                by_row, row = compiled.labels.pop()
                by_row.pop(row, None)
            if is_mesh:
                for edition in editions:
                    edition.mesh_sources[compiled.row] = None
                self.meshes[compiled.row] = None
                self._mesh_numbers.release(compiled.row, 1)
            if is_sprite:
                self._sprite_numbers.release(compiled.row, 1)
            self._state.content.allocator.release(compiled.runs)
            compiled.uses.clear()  # Scripts call each other in cycles.
            self._all.remove(compiled)

    def close(self) -> None:
        self.edition, self._held = Edition(self.edition.assets), _Held(set())
        for compiled in self._all:
            for by_row, row in compiled.labels:
                by_row.pop(row, None)
        self._all = set()
