"""The entities of a World: esper's ids, the server's guids, and the bindings to their rows."""

import zlib
from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from acecs.assets.base import Quat, Vec3
from acecs.components.base import Component
from acecs.components.collider import Collider
from acecs.components.default_script import DefaultScript
from acecs.components.emitter import Emitter
from acecs.components.force import Force
from acecs.components.part_transforms import PartTransforms
from acecs.components.tables.objects import ANYWHERE
from acecs.components.transform import Transform
from acecs.components.velocity import Velocity
from acecs.systems.objects import activation
from acecs.world.binding import Binding
from acecs.world.catalog import NO_SETUP, SetupEntry, SetupName
from acecs.world.context import Context, HostContext, SavedContext
from acecs.world.engine import Engine
from acecs.world.gate import EntityError

COMPONENT_TYPES = (
    Transform,
    PartTransforms,
    Velocity,
    Collider,
    Force,
    DefaultScript,
    Emitter,
)  # In the order in which they take effect.
BARE = NO_SETUP._replace(missing=0)

_new = object.__new__


class Placing(NamedTuple):
    """What entities that are spawned together share."""

    asset: Hashable
    setup: SetupEntry
    cell: int = ANYWHERE
    static: bool = False
    layer: int = 0
    transient: bool = False


class SavedEntities(NamedTuple):
    context: SavedContext
    bindings: dict[int, Binding]
    components: list[dict[type, Component]]  # Of each of those,
    setups: list[SetupName | None]  # as are these.
    by_guid: dict[int, Binding]


@lru_cache(1024)
def _number_for(asset: Hashable) -> int:
    return asset if isinstance(asset, int) else zlib.crc32(ascii(asset).encode())


class Entities:
    def __init__(self, engine: Engine, context: Context) -> None:
        self.engine, self.context, self._esper, self._state = engine, context, context.esper, engine.state
        self.bindings: dict[int, Binding] = {}
        self.by_guid: dict[int, Binding] = {}
        self.resets = 0  # How often all entities have gone at once.
        self._unfinished: Binding | None = None  # Being made or removed. If that is cut short, it is removed.
        self._dropped: set[int] = set()
        engine.row_of = self.row_of

    # Finding them

    def existing(self, entity: int | None) -> Binding | None:
        """The binding of a living entity; None if it has none of our components."""
        binding = self.bindings.get(entity)  # type: ignore[arg-type]
        if (not binding or entity in self.context.doomed) and entity is not None:
            self.require(entity)
        return binding

    def find(self, entity: int | None) -> Binding | None:
        """The binding of a living entity, which is given a Transform now if it needs one."""
        binding = self.bindings.get(entity)  # type: ignore[arg-type]
        if (binding and entity not in self.context.doomed) or entity is None:
            return binding
        self.add(entity, [Transform()])
        return self.bindings[entity]

    def find_playing(self, entity: int | None) -> Binding | None:
        """The same, for an entity that may start emitters."""
        binding = self.find(entity)
        if binding and Emitter not in binding.components:
            self.show(binding, Emitter.empty(binding))
        return binding

    def row_of(self, entity: int) -> int:
        """Of an entity to aim at; 0 if it has gone."""
        if not self._esper.entity_exists(entity):
            return 0
        binding = self.find(entity)
        return binding.row if binding else 0

    def with_guid(self, guid: int) -> Binding | None:
        binding = self.by_guid.get(guid)
        return None if binding and binding.entity in self.context.doomed else binding

    def rows(self, entities: list[Any]) -> NDArray[np.int64]:
        """The row of each entity; 0 for None."""
        self.apply_deletions()
        bindings = self.bindings
        try:
            return np.fromiter([bindings[entity].row for entity in entities], np.int64, len(entities))
        except KeyError:
            for entity in entities:  # All are checked before any is given a row.
                self.existing(entity)
            return np.array([binding.row if (binding := self.find(entity)) else 0 for entity in entities], np.int64)

    def require(self, entity: int) -> None:
        """Raise unless the entity lives."""
        if not self._esper.entity_exists(entity):
            self._require_issued(entity)
            raise EntityError(f"entity {entity} has been despawned")

    def _require_issued(self, entity: Any) -> None:
        if isinstance(entity, bool) or not hasattr(entity, "__index__"):
            raise TypeError(f"an entity is a whole number, not {entity!r}")
        if not 0 < entity < self.context.next_entity:
            raise EntityError(f"there has never been an entity {entity}; for a guid, use world.entity(guid)")

    def get[C](self, entity: int | None, kind: type[C]) -> C | None:
        if entity is None:
            return None
        self.require(entity)
        return self.context.entities[entity].get(kind)

    # Making them

    def spawn(self, placing: Placing, at: Vec3, turn: Quat, scale: float, guid: int) -> Binding:
        """Make an entity from a Setup. The frame is in effect space."""
        if guid in self.by_guid:
            self.despawn(self.by_guid[guid].entity, None)
        binding, transform, parts = Binding(self.engine, guid), _new(Transform), _new(PartTransforms)
        transform.binding = parts.binding = binding
        binding.components = components = {Transform: transform, PartTransforms: parts, Emitter: Emitter.empty(binding)}
        if script := placing.setup.definition.default_script:
            components[DefaultScript] = DefaultScript.already_playing(script, binding)
        self._unfinished = binding
        binding.entity = self._esper.create_entity(*components.values())
        self._add_row(binding, placing, at, turn, scale)
        self.context.changed.discard(binding.entity)
        self._unfinished = None
        return binding

    def _add_row(self, binding: Binding, placing: Placing, at: Vec3, turn: Quat, scale: float) -> None:
        asset, setup, cell, static, layer, transient = placing
        entity, guid, number = binding.entity, binding.guid, _number_for(asset)
        binding.row = activation.spawn(
            self._state, entity, guid, number, setup.row, at, turn, scale, cell, static, layer, transient
        )
        self.bindings[entity], binding.setup = binding, setup.name
        if guid:
            self.by_guid[guid] = binding
        if setup.missing:
            self._state.counts.missing += setup.missing

    def create(self, components: Iterable[object], guid: int, layer: int) -> int:
        """Make an entity from components that have been checked."""
        if guid in self.by_guid:
            self.despawn(self.by_guid[guid].entity, None)
        entity: int = self._esper.create_entity(*components)
        if guid and Transform not in self.context.entities[entity]:
            self._esper.add_component(entity, Transform())
        self._reconcile(entity, guid, layer, adopted=False)
        return entity

    # Their components

    def add(self, entity: int, components: Iterable[object]) -> None:
        self.require(entity)
        held, entity = self.context.entities[entity], int(entity)
        if any(isinstance(component, Component) for component in components):
            self.context.changed.add(entity)
        for component in components:
            if type(component) in held:
                self._drop_later(held[type(component)])
            self._esper.add_component(entity, component)
        if entity in self.context.changed:
            self._reconcile(entity)

    def remove(self, entity: int, kind: type) -> None:
        if (component := self.get(entity, kind)) is not None:
            self._drop_later(component)
            if kind in COMPONENT_TYPES and entity in self.bindings:
                self.context.changed.add(entity)
            self._esper.remove_component(entity, kind)
            if entity in self.context.changed:
                self._reconcile(entity)

    def show(self, binding: Binding, component: Component) -> None:
        """Put on an entity the component for state that it has already."""
        component.binding = binding
        self._esper.add_component(binding.entity, component)
        binding.components = {**binding.components, type(component): component}
        self.context.changed.discard(binding.entity)

    def _drop_later(self, value: object) -> None:
        """Keep something of the host's until the call has ended, so that its `__del__` can call the World."""
        self.engine.gate.after.append([value].clear)

    def catch_up(self) -> None:
        """Follow what the host has done through esper."""
        context = self.context
        if isinstance(context, HostContext) and context.was_reset():
            self.clear(delete=False)
            if not context.join():
                raise RuntimeError(f"the esper context {context.name!r} was deleted, and another World has joined it")
        if context.changed:
            self._reconcile_changed()

    def apply_deletions(self) -> None:
        """Follow the host's deferred deletions too, which takes a pass over them."""
        if self.context.doomed:
            self.context.changed.update(self.bindings.keys() & self.context.doomed)
            self._reconcile_changed()

    def _reconcile_changed(self) -> None:
        changed = sorted(self.context.changed)
        for entity in changed:  # First, since a component may have gone from one of them to another.
            self._unbind_removed(entity)
        for entity in changed:
            self._reconcile(entity)

    def _unbind_removed(self, entity: int) -> None:
        """Take out of effect the components that esper no longer holds for an entity."""
        binding = self.bindings.get(entity)
        if not binding:
            return
        held = self.context.entities.get(entity, {})
        if Transform not in held or entity in self.context.doomed:
            self._dropped.add(entity)
            self._release(binding, None)
            return
        for kind, component in binding.components.items():
            if held.get(kind) is not component:
                if kind is PartTransforms and kind in held:
                    component.release()  # The parts keep their meshes, and take the poses of its successor.
                component.unbind()
                binding.components = {other: each for other, each in binding.components.items() if other is not kind}

    def _reconcile(self, entity: int, guid: int = 0, layer: int = 0, *, adopted: bool = True) -> None:
        """Bring an entity's rows into line with the components that esper holds for it."""
        self._unbind_removed(entity)
        if entity in self._dropped:  # Its other components must not bring it back.
            self.context.changed.discard(entity)
            self._dropped.remove(entity)
            return
        held = self.context.entities.get(entity, {}) if entity not in self.context.doomed else {}
        if ours := [kind for kind in COMPONENT_TYPES if kind in held]:
            binding = self.bindings.get(entity)
            for kind in ours:
                if held[kind].binding not in (None, binding):  # The host has put it on a second entity.
                    self._esper.add_component(entity, held[kind].plain_copy(), kind)
            binding = binding or self._adopt(Binding(self.engine, guid, adopted), entity, layer)
            for kind in ours:
                if kind not in binding.components:
                    binding.components = {**binding.components, kind: held[kind]}
                    if held[kind].binding is None:
                        held[kind].bind(binding)
        self.context.changed.discard(entity)

    def _adopt(self, binding: Binding, entity: int, layer: int) -> Binding:
        held, space = self.context.entities[entity], self.engine.space
        if Transform not in held:
            self._esper.add_component(entity, Transform())
        transform = held[Transform]
        asset = (
            held[DefaultScript].script if DefaultScript in held else None,
            held[Emitter].emitters if Emitter in held else (),
        )
        at, turn = space.point_in(transform.position), space.rotation_in(transform.rotation)
        binding.entity, binding.components = entity, {Transform: transform}
        self._add_row(binding, Placing(asset, BARE, layer=layer), at, turn, transform.scale)
        transform.binding = binding
        if Emitter not in held:
            self.show(binding, Emitter.empty(binding))
        return binding

    # Removing them

    def _release(self, binding: Binding, fade: bool | None) -> None:
        """End an entity's effects. With None for `fade`, its Emitter decides."""
        owner = self._state.objects[binding.row]
        fade = owner.lingers if fade is None else fade
        if fade or owner.first_child or self._state.scratch.needs_python:
            self.engine.settle()  # What stays behind keeps the latest pose.
        for component in binding.components.values():
            component.release(owner)
        del self.bindings[binding.entity]
        activation.despawn(self._state, binding.row, fade)
        if binding.guid:
            del self.by_guid[binding.guid]

    def despawn_many(self, entities: Iterable[int | None], fade: bool | None) -> None:
        for entity in entities:  # All are checked before any goes.
            if entity not in self.bindings and entity is not None and not self._esper.entity_exists(entity):
                self._require_issued(entity)
        for entity in entities:
            if entity is not None:
                self.despawn(entity, fade)

    def despawn(self, entity: int, fade: bool | None) -> None:
        """Remove an entity if it is still there."""
        binding = self._unfinished = self.bindings.get(entity)
        if binding:
            self._release(binding, fade)
        self._delete(entity, len(binding.components) if binding else 0)
        self._unfinished = None

    def _delete(self, entity: int, ours: int) -> None:
        held = self.context.entities.get(entity)
        if held is not None and entity not in self.context.doomed:  # One that esper is about to delete is left to it.
            if len(held) > ours:
                self._drop_later(held)
            self._esper.delete_entity(entity, True)
            self.context.changed.discard(entity)

    def remove_retired(self) -> None:
        state = self._state
        for row in state.scratch.retired.used.tolist():
            if (owner := state.objects[row]).retired and owner.ghost:
                activation.despawn(state, row, False)
            elif owner.retired:
                self.despawn(owner.entity, False)
        state.scratch.retired.count = 0

    def clear(self, *, delete: bool) -> None:
        """End every effect at once, and forget the unread events. With `delete`, esper's entities go too."""
        state = self._state
        for entity, binding in list(self.bindings.items()):
            self.despawn(entity, False) if delete else self._release(binding, False)
        for row in sorted(state.ghosts.rows.array[: state.ghosts.count].tolist()):
            activation.despawn(state, row, False)
        state.counts.events = 0
        self.resets += 1

    def close(self) -> None:
        """Entities that the host made with esper's own calls stay, as plain data."""
        is_hosts = isinstance(self.context, HostContext) and not self.context.was_reset()
        for entity, binding in self.bindings.items():
            for component in binding.components.values():
                component.release()
            if is_hosts and not binding.adopted and self._esper.entity_exists(entity):
                self._esper.delete_entity(entity, True)
        self.bindings, self.by_guid = {}, {}
        self.context.close()

    # After an interruption, and in snapshots

    def recover(self) -> None:
        """Make the rows, the bindings and esper agree again."""
        state, context = self._state, self.context
        context.repair()
        if binding := self._unfinished:
            entity = getattr(binding, "entity", context.next_entity - 1)
            if self.bindings.get(entity) is binding:
                self._release(binding, False)
            if context.entities.get(entity, {}).get(Transform) is binding.components[Transform]:
                self._delete(entity, 0)
            self._unfinished = None
        in_use = {binding.row for binding in self.bindings.values()}
        for row in np.flatnonzero(~state.objects.used["ghost"])[1:].tolist():
            if row not in in_use:
                activation.despawn(state, row, False)
        self.by_guid = {binding.guid: binding for binding in self.bindings.values() if binding.guid}
        for entity, binding in self.bindings.items():
            held = context.entities.get(entity, {})
            for kind, component in binding.components.items():
                if held.get(kind) is component and Transform in held:
                    component.binding = binding
            if any(held.get(kind) is not binding.components.get(kind) for kind in COMPONENT_TYPES):
                context.changed.add(entity)
        self._reconcile_changed()

    def save(self) -> SavedEntities:
        components = [binding.components for binding in self.bindings.values()]
        setups = [binding.setup for binding in self.bindings.values()]
        return SavedEntities(self.context.save(), self.bindings.copy(), components, setups, self.by_guid.copy())

    def release_unsaved(self, saved: SavedEntities) -> None:
        """Before the tables are loaded: free each component that was not on the same entity then."""
        then = dict(zip(saved.bindings.values(), saved.components, strict=True))
        for binding in self.bindings.values():
            if (kept := then.get(binding, {})) is not binding.components:
                for kind, component in binding.components.items():
                    if kept.get(kind) is not component:
                        component.release()

    def load(self, saved: SavedEntities) -> None:
        self.context.load(saved.context)
        for binding, components, setup in zip(saved.bindings.values(), saved.components, saved.setups, strict=True):
            binding.components, binding.setup = components, setup
            for component in components.values():
                if component.binding is None:
                    component.binding = binding
                elif component.binding is not binding:  # It has gone to another World since.
                    self.show(binding, component.plain_copy())
        self.bindings, self.by_guid = saved.bindings.copy(), saved.by_guid.copy()
        self._dropped.clear()
