"""The calls that make and remove entities, and reach their components."""

from collections.abc import Iterable
from typing import Any, TypeVar

import esper
import numpy as np
from numpy.typing import ArrayLike, NDArray

from acecs.assets import AssetId, Placement, asset_id
from acecs.assets.base import IDENTITY, ZERO
from acecs.components import checks
from acecs.components.checks import Tint, Vector
from acecs.components.tables.objects import ANYWHERE
from acecs.components.views import COMPONENT_TYPES, Component
from acecs.systems.objects import control
from acecs.world.api.playing import UNCHANGED, Playing, PlayType, Unchanged, checked_default_play, checked_table
from acecs.world.binding import Binding
from acecs.world.catalog import RESTING
from acecs.world.context import collector_paused
from acecs.world.entities import BARE
from acecs.world.messages import HeldMessages
from acecs.world.space import in_world

C = TypeVar("C")


def listed(entities: Iterable[int | None] | NDArray[Any]) -> list[int | None]:
    return entities.tolist() if isinstance(entities, np.ndarray) else list(entities)


def _check_components(components: Iterable[object]) -> None:
    kinds = set()
    for component in components:
        kind = type(component)
        if kind is type:
            raise TypeError(f"a component is an instance, not the class {component!r}")
        if kind in kinds:
            raise ValueError(f"an entity holds one {kind.__name__}, and two were given")
        kinds.add(kind)
        if isinstance(component, Component):
            if kind not in COMPONENT_TYPES:
                raise TypeError(f"esper knows a component by its exact type, so a {kind.__name__} would do nothing")
            if component.link:
                raise ValueError(f"this {kind.__name__} is already on an entity")


class Spawning(Playing):
    def spawn(
        self,
        setup: AssetId,
        position: Vector = ZERO,
        rotation: Vector = IDENTITY,
        *,
        scale: float = 1.0,
        guid: int | None = 0,
        cell: int | None = None,
        static: bool = False,
        layer: int = 0,
        placement: int | str | None = None,
        script_table: AssetId | Unchanged | None = UNCHANGED,
        default_play: tuple[PlayType, float] | None = None,
        translucency: float = 0.0,
        hidden: bool = False,
        no_draw: bool = False,
    ) -> int:
        """Make an entity from a Setup, and queue its DefaultScript. A missing Setup gives an entity with no parts.

        An entity that has this `guid` already is replaced. With `cell`, the position is local to its landblock.
        A `script_table`, even None, takes the place of the Setup's (rule S10).
        """
        space, entities = self._space, self._entities
        setup, at = asset_id(setup), space.point_in(checks.point("position", position))
        turn = IDENTITY if rotation is IDENTITY else space.rotation_in(checks.rotation(rotation))
        scale, layer = checks.number("scale", scale), checks.layer(layer) if layer else 0
        guid = checks.whole("guid", guid) if guid else 0
        if cell is not None:
            cell = checks.whole("cell", cell)
            at = in_world(at, cell)
        placement = RESTING if placement is None else checks.named("placement", placement, Placement)
        table = checked_table(script_table)
        default = checked_default_play(default_play) if default_play else None
        translucency = checks.number("translucency", translucency, high=1.0) if translucency else 0.0
        if entities.host or entities.closed:
            entities.sync(deletions=False)
        entry = self._catalog.setup(setup, placement)
        with self._context:
            link = entities.spawn(
                setup, entry, at, turn, scale, guid, ANYWHERE if cell is None else cell, bool(static), layer
            )
        if default or table is not UNCHANGED:
            self._set_defaults(link, link.script_table if table is UNCHANGED else table, default)
        if translucency or hidden or no_draw:
            self.set_state(link.entity, translucency=translucency or None, hidden=hidden, no_draw=no_draw)
        if guid or self._state.tracing:
            self._welcome(link)
        return link.entity

    def _welcome(self, link: Binding) -> None:
        if link.guid in self._held.by_guid:
            for message in self._held.claim(link.guid, self.time):
                self._deliver(link, message)
        if self._state.tracing:
            self._finish()

    def spawn_many(
        self,
        setup: AssetId,
        positions: ArrayLike,
        rotations: ArrayLike = IDENTITY,
        *,
        scale: ArrayLike = 1.0,
        guids: Iterable[int] | None = None,
        cell: int | None = None,
        static: bool = False,
        layer: int = 0,
    ) -> NDArray[np.int64]:
        """`spawn` at each of (n, 3) or (n, 2) positions. `rotations` and `scale` are one for all, or one each."""
        setup, points = asset_id(setup), self._space.points_in(checks.points("positions", positions))
        count, layer = len(points), checks.layer(layer)
        turns = self._space.rotations_in(checks.rotations(rotations, count))
        scales = checks.amounts("scale", scale, count).tolist()
        numbers = [0] * count if guids is None else [checks.whole("guid", guid) for guid in guids]
        if len(numbers) != count:
            raise ValueError(f"there are {count} positions and {len(numbers)} guids")
        cell = ANYWHERE if cell is None else checks.whole("cell", cell)
        points += in_world(ZERO, max(cell, 0))
        self._entities.sync(deletions=False)
        entry, spawn = self._catalog.setup(setup), self._entities.spawn
        each = zip(map(tuple, points.tolist()), map(tuple, turns.tolist()), scales, numbers, strict=True)
        with self._context, collector_paused():
            links = [spawn(setup, entry, *values, cell, bool(static), layer) for values in each]
        for link in links if self._held.by_guid or self._state.tracing else ():
            if self._entities.links.get(link.entity):  # A guid may have been given twice.
                self._welcome(link)
        return np.array([link.entity for link in links], np.int64)

    def create(self, *components: object, guid: int | None = 0, layer: int = 0) -> int:
        """Make an entity from components, ours or the host's. Effects start at once."""
        guid, layer = checks.whole("guid", guid or 0), checks.layer(layer)
        self._entities.sync(deletions=False)
        _check_components(components)
        with self._context:
            entity = self._entities.create(components, guid, layer)
        if guid:
            self._welcome(self._entities.links[entity])
        self._finish()
        return entity

    def play_at(
        self,
        script: AssetId,
        position: Vector,
        rotation: Vector = IDENTITY,
        *,
        tint: Tint | None = None,
        size: float = 1.0,
        rate: float = 1.0,
        layer: int = 0,
    ) -> int:
        """Play a script or an emitter on a new entity, which removes itself when the effect has ended."""
        script, tuning, layer = asset_id(script), checks.tuning(tint, size, rate), checks.layer(layer)
        at, turn = self._space.point_in(checks.point("position", position)), checks.rotation(rotation)
        self._entities.sync(deletions=False)
        with self._context:
            link = self._entities.spawn(script, BARE, at, self._space.rotation_in(turn), 1.0, 0, ANYWHERE, False, layer)
        self._state.objects[link.row].transient = True
        control.play(self._state, link.row, self._catalog.script(script), False, *tuning)
        self._finish()
        return link.entity

    def despawn(self, entity: int | None, fade: bool | None = None) -> None:
        """Remove an entity with its effects; twice is harmless. Live particles finish with `fade`, or if it lingers."""
        self.despawn_many((entity,), fade)

    def despawn_many(self, entities: Iterable[int | None] | NDArray[Any], fade: bool | None = None) -> None:
        doomed, table = listed(entities), self._entities
        table.sync(deletions=False)
        with self._context:
            for entity in doomed:
                if entity not in table.links:
                    table.check_despawn(entity)
            for entity in doomed:
                if entity is not None:
                    table.despawn(entity, None if fade is None else bool(fade))

    def clear(self) -> None:
        """Remove at once every entity that has effects, every particle, and the events and messages that wait."""
        self._entities.sync()
        self._entities.clear(delete=True)
        self._held = HeldMessages()

    def entity(self, guid: int) -> int | None:
        """The entity with a server's guid, or None."""
        link = self._entities.with_guid(guid)
        return link.entity if link else None

    def __contains__(self, entity: int | None) -> bool:
        """Whether an entity is alive."""
        self._entities.sync(deletions=False)
        with self._context:
            return entity is not None and esper.entity_exists(entity)

    def get(self, entity: int | None, kind: type[C]) -> C | None:
        """The entity's component of a type, or None if it has none."""
        self._entities.sync(deletions=False)
        if entity is None:
            return None
        with self._context:
            self._entities.require(entity)
            return esper.try_component(entity, kind)

    def add(self, entity: int | None, *components: object) -> None:
        """Put components on an entity, in place of any of the same types."""
        self._entities.sync(deletions=False)
        _check_components(components)
        if entity is not None:
            with self._context:
                self._entities.require(entity)
                for component in components:
                    esper.add_component(entity, component)
                if any(isinstance(component, Component) for component in components):
                    self._entities.reconcile(int(entity))
            self._finish()

    def remove(self, entity: int | None, kind: type[C]) -> C | None:
        """Take a component off an entity and return it, or None. Without its Transform an entity has no effects."""
        removed = self.get(entity, kind)
        if entity is not None and removed is not None:
            with self._context:
                esper.remove_component(entity, kind)
                if kind in COMPONENT_TYPES and entity in self._entities.links:
                    self._entities.reconcile(entity)
        return removed

    def query(self, *kinds: type) -> list[tuple[int, tuple[Any, ...]]]:
        """(entity, components) for each entity that has all these types, as `esper.get_components` gives them."""
        self._entities.sync(deletions=False)
        with self._context:
            found: Any = esper.get_components(*kinds)
        return list(found)
