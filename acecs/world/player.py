"""The rules for starting and stopping effects, and for what a server says of an object."""

from collections.abc import Iterable
from enum import Enum
from typing import Final, NamedTuple, get_args

from acecs.assets import AssetId, Hook, Look, PlayScript, hooks
from acecs.assets.base import IDENTITY, ZERO, Quat, Vec3
from acecs.assets.definitions.emitters import Inherited
from acecs.assets.definitions.hooks import CallOne
from acecs.components.checks import Controls, Rows, Tuning
from acecs.components.tables.objects import EMITTED, NO_TYPE, NOWHERE
from acecs.jit.collector import collector_paused
from acecs.systems.objects import activation, control, motions
from acecs.systems.objects.dispatch import fire_one
from acecs.systems.objects.script_queue import choose_call
from acecs.systems.particles.bursts import burst
from acecs.world.binding import Binding
from acecs.world.entities import BARE, Entities, Placing
from acecs.world.event_reader import EventReader
from acecs.world.handles import EmitterHandle
from acecs.world.messages import HeldMessages, Message
from acecs.world.motion_player import MotionPlayer
from acecs.world.tuning import apply_controls, prepare

_BURST_ROWS = 4096  # At a time, so that their places stay in cache.
_INHERITED = get_args(Inherited)


class Unchanged(Enum):
    UNCHANGED = "unchanged"


UNCHANGED: Final = Unchanged.UNCHANGED


class BurstRows(NamedTuple):
    """A row for each particle, or none at all. The last four have the names of what an emitter can `inherit`."""

    points: Rows
    velocities: Rows
    color: Rows
    scale: Rows
    rotation: Rows  # Radians.
    frame: Rows


class ObjectState(NamedTuple):
    """Changes to what a server says of an object (rules S10, S12, S13 and H3), or to its layer."""

    hidden: bool | None = None
    no_draw: bool | None = None
    cloaked: bool | None = None
    frozen: bool | None = None
    always_in_range: bool | None = None
    translucency: float | None = None
    layer: int | None = None
    controls: Controls | None = None
    script_table: AssetId | Unchanged | None = UNCHANGED
    motion_table: AssetId | Unchanged | None = UNCHANGED
    default_play: tuple[int, float] | Unchanged | None = UNCHANGED
    target: int | Vec3 | Unchanged | None = UNCHANGED
    placement: int | None = None
    look: Look | Unchanged | None = UNCHANGED
    root_motion: bool | None = None
    light: bool | None = None


class _HostSound(hooks.SoundTable, frozen=True, kw_only=True):
    volume: float


class Player:
    def __init__(self, entities: Entities, events: EventReader) -> None:
        self._entities, self._events, self._engine = entities, events, entities.engine
        self._state, self._catalog = entities.engine.state, entities.engine.catalog
        self.held: HeldMessages[Message] = HeldMessages()
        self.motions = MotionPlayer(entities)

    def save(self) -> HeldMessages[Message]:
        return self.held.copy()

    def load(self, saved: HeldMessages[Message]) -> None:
        self.held = saved.copy()

    def spawn(
        self,
        setup: AssetId,
        placement: int,
        look: Look | None,
        cell: int,
        static: bool,
        layer: int,
        at: Vec3,
        turn: Quat,
        scale: float,
        guid: int,
        changes: ObjectState | None,
    ) -> int:
        placing = Placing(setup, self._catalog.setup(setup, placement, look), cell, static, layer)
        binding = self._entities.spawn(placing, at, turn, scale, guid)
        if changes:
            self.set_state(binding.entity, changes)
        if guid in self.held.by_guid:
            self._deliver_held(binding)
        return binding.entity

    def spawn_many(
        self, setup: AssetId, cell: int, static: bool, layer: int, each: Iterable[tuple[Vec3, Quat, float, int]]
    ) -> list[int]:
        placing, spawn = Placing(setup, self._catalog.setup(setup), cell, static, layer), self._entities.spawn
        with collector_paused():
            bindings = [spawn(placing, at, turn, scale, guid) for at, turn, scale, guid in each]
        for binding in bindings if self.held.by_guid else ():
            if binding.entity in self._entities.bindings:  # A guid may have been given twice.
                self._deliver_held(binding)
        return [binding.entity for binding in bindings]

    def create(self, components: Iterable[object], guid: int, layer: int) -> int:
        entity = self._entities.create(components, guid, layer)
        if guid in self.held.by_guid:
            self._deliver_held(self._entities.bindings[entity])
        return entity

    def clear(self) -> None:
        self._entities.apply_deletions()
        self._entities.clear(delete=True)
        self.held.clear(self._state.clock.now)

    def play(self, entity: int | None, script: AssetId, queue: bool, tuning: Tuning) -> bool:
        binding = self._entities.find_playing(entity)
        if not binding or not script:
            return False
        if self._state.objects[binding.row].parent:
            self._engine.settle()  # It may not yet be where its parent has gone.
        return control.play(
            self._state, binding.row, self._catalog.script(script), queue, prepare(self._engine, tuning)
        )

    def play_at(self, script: AssetId, at: Vec3, turn: Quat, layer: int, tuning: Tuning) -> int:
        row = self._catalog.script(script)
        binding = self._entities.spawn(Placing(script, BARE, layer=layer, transient=True), at, turn, 1.0, 0)
        control.play(self._state, binding.row, row, False, prepare(self._engine, tuning))
        return binding.entity

    def emit(
        self, entity: int | None, emitter: AssetId, part: int, offset: Vec3, tuning: Tuning
    ) -> EmitterHandle | None:
        binding = self._entities.find_playing(entity)
        row = binding.start_emitter(EMITTED, emitter, part, offset, tuning) if binding else 0
        return EmitterHandle(self._engine, row) if row else None

    def burst(self, emitter: AssetId, rows: BurstRows, layer: int, tuning: Tuning) -> int:
        points, given = rows.points, tuple(name for name in _INHERITED if len(getattr(rows, name)))
        params = self._catalog.burst_emitter(emitter, given)
        x, y, z = points.mean(axis=0).tolist() if len(points) else ZERO
        binding = self._entities.spawn(Placing(emitter, BARE, layer=layer, transient=True), (x, y, z), IDENTITY, 1.0, 0)
        row = control.start_emitter(self._state, binding.row, EMITTED, params, -1, ZERO, prepare(self._engine, tuning))
        self._state.objects[binding.row].born_step = -1  # Its particles are not its own to make again.
        for first in range(0, len(points) if row else 0, _BURST_ROWS):
            burst(self._state, row, first, *(each[first : first + _BURST_ROWS].ravel() for each in rows))
            self._engine.settle()
        return binding.entity

    def fire(self, entity: int | None, hook: Hook) -> None:
        if binding := self._entities.find_playing(entity):
            if isinstance(hook, CallOne):
                hook = hook.calls[choose_call(self._state, binding.row, len(hook.scripts))]
            fire_one(self._state, binding.row, self._catalog.host_hook(hook, self._events.note_fired))

    def play_sound(self, entity: int | None, kind: int, volume: float) -> None:
        if binding := self._entities.find(entity):
            number = self._events.note_fired(_HostSound(sound_type=kind, volume=volume))
            fire_one(
                self._state, binding.row, self._catalog.host_hook(hooks.SoundTable(sound_type=kind), lambda _: number)
            )

    def stop(self, entity: int | None, fade: bool) -> None:
        if binding := self._entities.existing(entity):
            activation.stop(self._state, binding.row, fade)

    def prewarm(self, entity: int | None, seconds: float) -> None:
        if binding := self._entities.existing(entity):
            self._engine.prewarm(binding.row, seconds)

    def play_type(self, entity: int | None, kind: int, intensity: float) -> bool:
        binding = self._entities.find_playing(entity)
        return binding is not None and self._deliver(binding, Message(binding.guid, kind, intensity))

    def feed(self, message: Message) -> None:
        if binding := self._entities.with_guid(message.guid):
            self._deliver(binding, message)
        elif message.guid:
            self.held.hold(message, self._state.clock.now)

    def forget(self, guid: int, despawn: bool) -> None:
        self.held.claim(guid, self._state.clock.now)
        if despawn and (binding := self._entities.with_guid(guid)):
            if self._state.objects[binding.row].first_child:
                self._engine.settle()
                activation.send_children_away(self._state, binding.row)
            self._entities.despawn(binding.entity, None)

    def _deliver_held(self, binding: Binding) -> None:
        for message in self.held.claim(binding.guid, self._state.clock.now):
            self._deliver(binding, message)

    def _deliver(self, binding: Binding, message: Message) -> bool:
        owner, catalog = self._state.objects[binding.row], self._catalog
        if owner.parent:
            self._engine.settle()  # A child that has just been attached takes its parent's cell.
        if owner.cell == NOWHERE:
            return False  # Rule S11.
        if message.intensity is not None:
            return self._queue(
                binding, catalog.play_type(owner.script_table, message.script_or_type, message.intensity)
            )
        return self._queue(binding, catalog.script(message.script_or_type) if message.script_or_type else None)

    def _queue(self, binding: Binding, script: int | None) -> bool:
        return script is not None and control.play(self._state, binding.row, script, True, False)

    def set_state(self, entity: int | None, changes: ObjectState) -> None:
        if not (binding := self._entities.find(entity)):
            return
        if changes.target is not UNCHANGED:
            prepare(self._engine, Tuning(target=changes.target))
            control.aim_object(self._state, binding.row)
        state, owner = self._state, self._state.objects[binding.row]
        if changes.script_table is not UNCHANGED or changes.default_play is not UNCHANGED:
            self._set_defaults(binding, changes)
        if changes.motion_table is not UNCHANGED:
            self.motions.set_table(binding.row, changes.motion_table)
        if changes.placement is not None or changes.look is not UNCHANGED:
            self._restyle(binding, changes)
        if changes.root_motion is not None:
            self.motions.set_root_motion(binding.row, changes.root_motion)
        if changes.light is not None:
            owner.unlit = not changes.light
        if changes.frozen is not None or changes.always_in_range is not None:
            frozen = owner.frozen if changes.frozen is None else changes.frozen
            in_range = owner.always_in_range if changes.always_in_range is None else changes.always_in_range
            control.set_activity(state, binding.row, frozen, in_range)
        if changes.controls:
            apply_controls(self._engine, binding.row, changes.controls)
        if changes.layer is not None:
            control.set_layer(state, binding.row, changes.layer)
        owner.no_draw = owner.no_draw if changes.no_draw is None else changes.no_draw
        owner.cloaked = owner.cloaked if changes.cloaked is None else changes.cloaked
        if changes.translucency is not None:
            control.set_translucency(state, binding.row, changes.translucency)
        if changes.hidden is not None and owner.hidden != changes.hidden:
            owner.hidden = changes.hidden
            motions.skip_links(state, binding.row)
            kind = PlayScript.Hidden if changes.hidden else PlayScript.UnHide
            self._queue(binding, self._catalog.play_type(owner.script_table, kind, 1.0))

    def _restyle(self, binding: Binding, changes: ObjectState) -> None:
        if not binding.setup:
            return
        asset, placement, look = binding.setup
        wanted = placement if changes.placement is None else changes.placement
        name = asset, wanted, look if changes.look is UNCHANGED else changes.look
        if name != binding.setup:
            if row := self._catalog.setup(*name, keep=False).row:
                control.restyle(self._state, binding.row, row, wanted != placement)
            binding.setup = name

    def _set_defaults(self, binding: Binding, changes: ObjectState) -> None:
        owner, script = self._state.objects[binding.row], None
        if changes.script_table is not UNCHANGED:
            owner.script_table = self._catalog.table_number(changes.script_table)
        if changes.default_play is not UNCHANGED:
            owner.default_type, owner.default_intensity = changes.default_play or (NO_TYPE, 0.0)
        if owner.default_type != NO_TYPE:
            script = self._catalog.play_type(owner.script_table, owner.default_type, owner.default_intensity)
        owner.default_play = script or 0
        self._state.counts.missing += script == 0
