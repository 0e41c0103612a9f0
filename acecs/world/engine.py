"""The tables and systems of one World, and the clock that drives them."""

import logging
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from acecs.assets import Assets, hooks
from acecs.components import limits
from acecs.components.tables.particles import FROZEN, PREWARMING, VISIBLE
from acecs.components.tables.state import TOLERANCE, DueLists, EventType, State, add_pools
from acecs.systems.objects.prewarm import lift, put_down
from acecs.systems.schedule import Integration, Simulation
from acecs.world import events
from acecs.world.catalog import Catalog
from acecs.world.context import collector_paused
from acecs.world.space import Space

log = logging.getLogger("acecs")

_REASONS: Any = ("ended", "stopped", "destroyed", "despawned")
_TROUBLES = {
    "dropped": "the particle budget is full, so births are being dropped",
    "misplaced": "an emitter or child was put on a part that its entity lacks, and is on the entity itself",
    "cut": "a script or animation loops without end or has passed a limit, and was cut short",
}


class Engine:
    def __init__(
        self, state: State, assets: Assets, space: Space, threads: int, trace: Callable[[events.Trace], None] | None
    ) -> None:
        self.state, self.space, self.trace = state, space, trace
        self.catalog = Catalog(state, assets)
        self.simulation = Simulation(state, state.due)
        self.integration = Integration(state, threads)
        self.skipped_seconds = 0.0
        self._events_lost = 0
        self._time_owed = 0.0
        self._troubles = dict(_TROUBLES)
        self._alone: tuple[DueLists, Simulation] | None = None
        state.tracing = trace is not None

    def advance(self, dt: float) -> None:
        if dt > limits.STEP_SECONDS:
            self.skipped_seconds += dt - limits.STEP_SECONDS
            dt = limits.STEP_SECONDS
        # Compensated summation: after days of steps the clock is still their exact sum.
        start, dt = self.state.now, dt + self._time_owed if dt else 0.0
        end = max(start + dt, start)
        if dt:
            self._time_owed = dt - (end - start)
        self.simulation.process(end)

    def settle(self, particles: bool = False) -> None:
        """Finish what the host's calls have begun. Settling the particles too may take a pass over them."""
        phases = self.simulation.phases
        self.simulation.run(phases.settle_particles if particles else phases.settle)

    def report(self) -> None:
        """Log each kind of trouble once, and hand on the trace."""
        state = self.state
        if state.troubled:
            state.troubled = False
            for name in [name for name in self._troubles if getattr(state.counts, name)]:
                log.warning("%s; see stats.%s", self._troubles.pop(name), name)
        if self.trace and state.traces.count:
            for line in list(self._read_traces()):
                self.trace(line)

    def _read_traces(self) -> Iterator[events.Trace]:
        catalog, traces = self.catalog, self.state.traces
        for row in range(traces.count):
            event = traces[row]
            hook = catalog.hooks[event.item] if event.type == EventType.HOOK else None
            anchor = self.space.point_out(event.position)  # type: ignore[arg-type]
            yield events.Trace(event.time, event.entity, event.guid, catalog.script_ids.get(event.script), hook, anchor)
        traces.count = 0

    def take_events(self) -> list[events.Event]:
        posted, ring = self.state.counts.events, self.state.events.array[1:]
        if not posted:
            return []
        self._events_lost, self.state.counts.events = self.events_lost, 0
        rows = ring[:posted]
        if posted > limits.UNREAD_EVENTS:
            rows = np.roll(ring[: limits.UNREAD_EVENTS], -posted)
        positions = map(tuple, self.space.points_out(rows["position"]).tolist())
        common = zip(*(rows[name].tolist() for name in ("time", "entity", "guid")), positions, strict=True)
        details = (rows[name].tolist() for name in ("type", "item", "serial", "emitted", "ending"))
        with collector_paused():
            return list(map(self._event, common, *details))

    @property
    def events_lost(self) -> int:
        return self._events_lost + max(self.state.counts.events - limits.UNREAD_EVENTS, 0)

    def _event(self, common: Any, type: int, item: int, serial: int, emitted: int, ending: int) -> events.Event:
        time, entity, guid, at = common
        if type == EventType.EMITTER_FINISHED:
            asset = self.catalog.params_ids[item]
            return events.EmitterFinished(time, entity, guid, at, asset, serial, emitted, _REASONS[ending])
        if type == EventType.ANIMATION_DONE:
            return events.AnimationDone(time, entity, guid, at, self.catalog.animation_ids[item])
        match hook := self.catalog.hooks[item]:
            case hooks.Sound():
                return events.SoundEvent(time, entity, guid, at, hook.wave)
            case hooks.SoundTweaked():
                return events.SoundEvent(
                    time, entity, guid, at, hook.wave, hook.probability, hook.priority, hook.volume
                )
            case hooks.SoundTable():
                return events.SoundTableEvent(time, entity, guid, at, hook.sound_type)
            case hooks.Attack():
                left, right = (hook.left_x, hook.left_y), (hook.right_x, hook.right_y)
                return events.AttackEvent(time, entity, guid, at, hook.part, left, right, hook.radius, hook.height)
            case hooks.SetLight():
                return events.LightEvent(time, entity, guid, at, hook.on)
        assert isinstance(hook, hooks.Ethereal)
        return events.EtherealEvent(time, entity, guid, at, hook.on)

    def prewarm(self, row: int, seconds: float) -> None:
        """Run an object and its attached children ahead by whole ticks, alone, and then set them back in time."""
        self.settle()
        state, family = self.state, [row]
        for member in family:
            child = state.objects[member].first_child
            while child:
                family.append(child)
                child = state.objects[child].sibling
        if self._alone is None:
            add_pools(state, PREWARMING + FROZEN)
            due_lists = DueLists()
            self._alone = due_lists, Simulation(state, due_lists)
        ticks = math.floor((seconds + TOLERANCE) / state.tick_length)
        ahead = ticks * state.tick_length
        usual, clock = (
            state.due,
            {name: getattr(state, name) for name in ("now", "tick", "epoch", "epoch_tick", "step")},
        )
        self._transfer(family, self._alone[0], PREWARMING, {}, 0.0)
        try:
            self._alone[1].process(state.now + ahead, state.tick + ticks)
        finally:
            self._transfer(family, usual, VISIBLE, clock, (clock["tick"] - state.tick) * state.tick_length)

    def _transfer(
        self, rows: list[int], due_lists: DueLists, first_pool: int, clock: dict[str, Any], shift: float
    ) -> None:
        state, old_epoch = self.state, self.state.epoch
        for row in rows:
            lift(state, row)
        state.link("due", due_lists)
        state.first_pool, state.muted, state.ticking = first_pool, first_pool == PREWARMING, False
        for name, value in clock.items():
            setattr(state, name, value)
        for row in rows:
            put_down(state, row, shift, old_epoch)
