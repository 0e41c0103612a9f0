"""Turns the rows that kernels post into events and traces."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acecs.assets import hooks
from acecs.assets.base import Vec3
from acecs.components import limits
from acecs.components.tables.fields import Landing
from acecs.components.tables.state import SCRATCH_HOOK, EventType
from acecs.jit.collector import collector_paused
from acecs.world import events
from acecs.world.engine import Engine

_REASONS: Any = ("ended", "stopped", "destroyed", "despawned")
_LANDINGS: Any = {Landing.TICK: "expired", Landing.HIT: "hit", Landing.ARRIVAL: "arrived"}
_OF_PARTICLES = EventType.PARTICLE_HIT, EventType.PARTICLE_ENDED


def _tuples(points: NDArray[Any]) -> Iterator[Any]:
    return zip(*points.T.tolist(), strict=True)


class EventReader:
    def __init__(self, engine: Engine, trace: Callable[[events.Trace], None] | None) -> None:
        self._engine, self._state, self._catalog, self._trace = engine, engine.state, engine.catalog, trace
        self._fired: dict[int, hooks.BaseHook] = {}  # The host's own hooks, for as long as their events are unread.
        engine.state.tracing = trace is not None

    def note_fired(self, hook: hooks.BaseHook) -> int:
        """Keep a hook that the host fires, and return the number that its event will bear."""
        counts = self._state.counts
        counts.host_hooks += 1
        self._fired[counts.host_hooks % limits.UNREAD_EVENTS] = hook
        return counts.host_hooks

    def save(self) -> dict[int, hooks.BaseHook]:
        return self._fired.copy()

    def load(self, saved: dict[int, hooks.BaseHook]) -> None:
        self._fired = saved.copy()

    def pass_on_traces(self) -> None:
        catalog, traces, calls = self._catalog, self._state.scratch.traces, []
        assert self._trace is not None
        for row in range(traces.count):
            line = traces[row]
            hook = catalog.hooks[line.item] if line.type == EventType.HOOK else None
            anchor = self._engine.space.point_out(line.position)  # type: ignore[arg-type]
            script = catalog.script_ids.get(line.script)
            calls.append(partial(self._trace, events.Trace(line.time, line.entity, line.guid, script, hook, anchor)))
        traces.count = 0
        self._engine.gate.after.extend(calls)

    def take(self) -> list[events.Event]:
        counts, ring = self._state.counts, self._state.events.array[1:]
        if not (posted := counts.events):
            return []
        rows = ring[:posted]
        if posted > limits.UNREAD_EVENTS:
            rows = np.roll(ring[: limits.UNREAD_EVENTS], -posted)
        kinds = set(types := rows["type"].tolist())
        if not kinds.isdisjoint(_OF_PARTICLES):  # They are posted particle by particle.
            rows = rows[np.argsort(rows["time"], kind="stable")]
            types = rows["type"].tolist()
        with collector_paused():
            is_mixed = len(kinds) > 1
            of_type = {kind: self._events(kind, rows[rows["type"] == kind] if is_mixed else rows) for kind in kinds}
            taken = list(map(next, map(of_type.__getitem__, types)))
        counts.events_lost, counts.events, self._state.events.count, self._fired = self.lost, 0, 0, {}
        return taken

    @property
    def lost(self) -> int:
        counts = self._state.counts
        return counts.events_lost + max(counts.events - limits.UNREAD_EVENTS, 0)

    def _events(self, type: int, rows: NDArray[Any]) -> Iterator[events.Event]:
        """Rows of one type, a column at a time, so that the common types run no Python for each event."""
        space, catalog, items = self._engine.space, self._catalog, rows["item"].tolist()
        common = (
            *(rows[name].tolist() for name in ("time", "entity", "guid")),
            _tuples(space.points_out(rows["position"])),
        )
        if type == EventType.ANIMATION_DONE:
            return map(events.AnimationDone, *common, map(catalog.animation_ids.__getitem__, items), strict=False)
        serials, assets = rows["serial"].tolist(), map(catalog.emitter_ids.__getitem__, items)
        if type == EventType.EMITTER_FINISHED:
            reasons = map(_REASONS.__getitem__, rows["ending"].tolist())
            return map(
                events.EmitterFinished, *common, assets, serials, rows["emitted"].tolist(), reasons, strict=False
            )
        if type == EventType.PARTICLE_HIT:
            normals, velocities = space.points_out(rows["normal"]) / space.units, space.points_out(rows["velocity"])
            return map(
                events.ParticleHit, *common, assets, serials, _tuples(normals), _tuples(velocities), strict=False
            )
        if type == EventType.PARTICLE_ENDED:
            endings, velocities = (
                map(_LANDINGS.__getitem__, rows["ending"].tolist()),
                space.points_out(rows["velocity"]),
            )
            details = assets, endings, rows["emitted"].tolist(), _tuples(velocities), [hit or None for hit in serials]
            return map(events.ParticleEnded, *common, *details, strict=False)
        return map(self._hook_event, *common, items, serials, strict=False)

    def _hook_event(self, time: float, entity: int, guid: int, at: Vec3, item: int, serial: int) -> events.Event:
        match hook := self._fired[serial % limits.UNREAD_EVENTS] if item == SCRATCH_HOOK else self._catalog.hooks[item]:
            case hooks.Sound():
                return events.SoundEvent(time, entity, guid, at, hook.wave)
            case hooks.SoundTweaked():
                return events.SoundEvent(
                    time, entity, guid, at, hook.wave, hook.probability, hook.priority, hook.volume
                )
            case hooks.SoundTable():
                return events.SoundTableEvent(time, entity, guid, at, hook.sound_type, getattr(hook, "volume", 1.0))
            case hooks.Attack():
                left, right = (hook.left_x, hook.left_y), (hook.right_x, hook.right_y)
                return events.AttackEvent(time, entity, guid, at, hook.part, left, right, hook.radius, hook.height)
            case hooks.SetLight():
                return events.LightEvent(time, entity, guid, at, hook.on)
        assert isinstance(hook, hooks.Ethereal)
        return events.EtherealEvent(time, entity, guid, at, hook.on)
