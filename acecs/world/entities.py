"""The entities of a World: esper's ids, the server's guids, and the links to their rows."""

import copy
from collections.abc import Hashable, Iterable
from typing import Any

import esper
import numpy as np
from numpy.typing import NDArray

from acecs.assets import AssetId
from acecs.assets.base import Quat, Vec3
from acecs.components.tables.objects import ANYWHERE
from acecs.components.views import COMPONENT_TYPES, DefaultScript, Emitter, PartTransforms, Transform, views_of
from acecs.systems.objects import activation
from acecs.world.binding import Binding
from acecs.world.catalog import NO_SETUP, SetupEntry
from acecs.world.context import Context, HostContext
from acecs.world.engine import Engine
from acecs.world.random_keys import RandomKeys

BARE = NO_SETUP._replace(missing=0)


class EntityError(LookupError, ValueError):
    """An entity that has been despawned, or that never existed."""


class Entities:
    def __init__(self, engine: Engine, context: Context) -> None:
        self.engine, self.context = engine, context
        self.host = context if isinstance(context, HostContext) else None
        self.links: dict[int, Binding] = {}
        self.by_guid: dict[int, Binding] = {}
        self.scenes: dict[AssetId, list[int]] = {}  # The statics of each that is loaded.
        self.closed = False
        self._newest = 0
        self._keys = RandomKeys(engine.state)
        self._dropped: set[int] = set()

    def sync(self, *, deletions: bool = True) -> None:
        """Catch up with what the host has done through esper. Its deferred `deletions` take a pass over them."""
        if self.closed:
            raise RuntimeError("this World is closed")
        host = self.host
        if not host:
            return
        if host.was_cleared():
            self.clear(delete=False)
            self._newest = 0
            host.watch()
        if deletions and host.doomed:
            host.changed.update(self.links.keys() & host.doomed)
        if host.changed:
            changed = sorted(host.changed)
            with host:
                for entity in changed:  # First, since a component may have gone from one of them to another.
                    self._drop_removed(entity)
                for entity in changed:
                    self.reconcile(entity)

    def existing(self, entity: int | None) -> Binding | None:
        """The link of a living entity; None if it has none of our components."""
        if self.host or self.closed:
            self.sync(deletions=self.host is not None and entity in self.host.doomed)
        link = self.links.get(entity)  # type: ignore[arg-type]
        if not link and entity is not None:
            with self.context:
                self.require(entity)
        return link

    def find(self, entity: int | None) -> Binding | None:
        """The link of a living entity, which is given a Transform now if it needs one."""
        link = self.existing(entity)
        if link or entity is None:
            return link
        with self.context:
            esper.add_component(entity, Transform())
            self.reconcile(int(entity))
        return self.links[entity]

    def with_guid(self, guid: int) -> Binding | None:
        self.sync(deletions=False)
        link = self.by_guid.get(guid)
        return None if link and self.host and link.entity in self.host.doomed else link

    def rows(self, entities: list[Any]) -> NDArray[np.int64]:
        """The row of each entity; 0 for None."""
        self.sync()
        try:
            return np.array([self.links[entity].row for entity in entities], np.int64)
        except KeyError:
            with self.context:
                for entity in entities:  # All are checked before any is given a row.
                    if entity is not None:
                        self.require(entity)
            return np.array([link.row if (link := self.find(entity)) else 0 for entity in entities], np.int64)

    def require(self, entity: int) -> None:
        """Within the context, raise unless the entity lives."""
        if not esper.entity_exists(entity):
            self._require_issued(entity)
            raise EntityError(f"entity {entity} has been despawned")

    def _require_issued(self, entity: Any) -> None:
        if isinstance(entity, bool) or not hasattr(entity, "__index__"):
            raise TypeError(f"an entity is a whole number, not {entity!r}")
        if self.host and entity > self._newest:  # Only esper knows how many ids the host has drawn.
            self._newest = esper.create_entity() - 1
            esper.delete_entity(self._newest + 1, immediate=True)
        if not 0 < entity <= self._newest:
            raise EntityError(f"there has never been an entity {entity}; for a guid, use world.entity(guid)")

    def _add_row(
        self,
        link: Binding,
        asset: Hashable,
        setup: int,
        at: Vec3,
        turn: Quat,
        scale: float,
        cell: int,
        static: bool,
        layer: int,
    ) -> None:
        key = link.guid or self._keys.next(asset, at)
        state = self.engine.state
        link.row = activation.spawn(state, link.entity, link.guid, key, setup, at, turn, scale, cell, static, layer)
        self.links[link.entity] = link
        if link.guid:
            self.by_guid[link.guid] = link

    def spawn(
        self,
        asset: AssetId,
        entry: SetupEntry,
        at: Vec3,
        turn: Quat,
        scale: float,
        guid: int,
        cell: int,
        static: bool,
        layer: int,
    ) -> Binding:
        """Within the context, make an entity from a Setup. The frame is in effect space."""
        if guid in self.by_guid:
            self.despawn(self.by_guid[guid].entity, None)
        link = Binding(self.engine, guid, entry.definition)
        link.components = views_of(link, entry.definition.default_script)
        link.entity = self._newest = esper.create_entity(*link.components.values())
        self._add_row(link, asset, entry.row, at, turn, scale, cell, static, layer)
        if entry.missing:
            self.engine.state.counts.missing += entry.missing
        if self.host:
            self.host.changed.discard(link.entity)
        return link

    def create(self, components: Iterable[object], guid: int, layer: int) -> int:
        """Within the context, make an entity from components that have been checked."""
        if guid in self.by_guid:
            self.despawn(self.by_guid[guid].entity, None)
        entity = self._newest = esper.create_entity(*components)
        if guid and not esper.has_component(entity, Transform):
            esper.add_component(entity, Transform())
        self.reconcile(entity, guid, layer, adopted=False)
        return entity

    def _drop_removed(self, entity: int) -> None:
        """Take out of effect the components that esper no longer holds for an entity."""
        link = self.links.get(entity)
        if not link:
            return
        if not esper.entity_exists(entity) or not esper.has_component(entity, Transform):
            self._release(link, None)
            self._dropped.add(entity)
            return
        for kind, component in list(link.components.items()):
            if esper.try_component(entity, kind) is not component:
                link.unbind(kind)
                if kind is PartTransforms and not esper.has_component(entity, kind):
                    link.set_parts(*PartTransforms().values, keep_rest=False)

    def reconcile(self, entity: int, guid: int = 0, layer: int = 0, *, adopted: bool = True) -> None:
        """Within the context, bring an entity's rows into line with the components that esper holds for it."""
        self._drop_removed(entity)
        if entity in self._dropped:  # Its other components must not bring it back.
            self._dropped.remove(entity)
        elif esper.entity_exists(entity):
            held: dict[type, Any] = {
                kind: each for kind in COMPONENT_TYPES if (each := esper.try_component(entity, kind))
            }
            link = self.links.get(entity)
            for kind, component in held.items():
                if component.link not in (None, link):
                    held[kind] = _unshared(component)
                    esper.add_component(entity, held[kind], kind)
            if held:
                link = link or self._adopt(entity, held, guid, layer, adopted)
                for kind in COMPONENT_TYPES:
                    if kind in held and kind not in link.components:
                        link.bind(kind, held[kind])
        self.context.changed.discard(entity)

    def _adopt(self, entity: int, held: dict[type, Any], guid: int, layer: int, adopted: bool) -> Binding:
        for kind in (Transform, Emitter):
            if kind not in held:
                held[kind] = kind()
                esper.add_component(entity, held[kind])
        space, (position, rotation, scale) = self.engine.space, held[Transform].values
        asset = (held[DefaultScript].script if DefaultScript in held else None, held[Emitter].values[0])
        link = Binding(self.engine, guid, BARE.definition)
        link.entity, link.adopted, link.components = entity, adopted, {Transform: held[Transform]}
        self._newest = max(self._newest, entity)
        self._add_row(
            link, asset, BARE.row, space.point_in(position), space.rotation_in(rotation), scale, ANYWHERE, False, layer
        )
        held[Transform].link = link
        return link

    def _release(self, link: Binding, fade: bool | None) -> None:
        """With None for `fade`, the entity's Emitter decides."""
        lingers = link.let_go()
        fade = lingers if fade is None else fade
        if fade or self.engine.state.objects[link.row].first_child:
            self.engine.settle()  # What stays behind keeps the latest pose.
        activation.despawn(self.engine.state, link.row, fade)
        del self.links[link.entity]
        if link.guid:
            del self.by_guid[link.guid]

    def check_despawn(self, entity: int | None) -> None:
        if entity is not None and entity not in self.links and not esper.entity_exists(entity):
            self._require_issued(entity)

    def despawn(self, entity: int, fade: bool | None) -> None:
        """Within the context, remove an entity if it is still there."""
        link = self.links.get(entity)
        if link:
            self._release(link, fade)
        if esper.entity_exists(entity):  # One that esper is about to delete must be left to it.
            esper.delete_entity(entity, immediate=True)
            self.context.changed.discard(entity)

    def remove_retired(self) -> None:
        state = self.engine.state
        rows = state.retired.used.tolist()
        state.retired.count = 0
        with self.context:
            for row in rows:
                if state.objects[row].ghost:
                    activation.despawn(state, row, False)
                else:
                    self.despawn(state.objects[row].entity, False)

    def clear(self, *, delete: bool) -> None:
        """End every effect at once, and forget all that was waiting. With `delete`, esper's entities go too."""
        state = self.engine.state
        with self.context:
            for link in list(self.links.values()):
                self._release(link, False)
                if delete:
                    self.despawn(link.entity, False)
        objects = state.objects.used
        for row in np.flatnonzero(objects["ghost"] & objects["transient"]).tolist():
            activation.despawn(state, row, False)  # It was fading.
        state.counts.events = 0
        self.scenes.clear()

    def close(self) -> None:
        """Entities that the host made with esper's own calls stay, as plain data."""
        self.closed = True
        ours = [link.entity for link in self.links.values() if not link.adopted]
        for link in self.links.values():
            link.let_go()
        self.links.clear()
        self.by_guid.clear()
        self.engine.state.emitters.used["serial"] = 0  # So that handles know.
        if self.host and not self.host.was_cleared():
            with self.host:
                for entity in ours:
                    self.despawn(entity, False)
        self.context.close()


def _unshared(component: Any) -> Any:
    """A copy of a component that the host has put on a second entity."""
    twin = copy.copy(component)
    if isinstance(twin, Transform):
        twin.values = component.link.frame()
    elif isinstance(twin, PartTransforms):
        twin.values = component.link.parts()
    twin.link = None
    return twin
