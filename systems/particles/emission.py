"""Emission: decides when emitters give birth, stop and go (rules E7 to E9, E13 and E16)."""

import math
from math import inf

from acecs.components import limits
from acecs.components.tables.content import EmitterParams, Pacing
from acecs.components.tables.particles import EmitterRow, Ending
from acecs.components.tables.state import TOLERANCE, DueList, State
from acecs.jit import CACHE_LINE, inline, kernel, length, prefetch
from acecs.systems.core.due_lists import AT_ONCE, collect, postpone, unlist
from acecs.systems.core.interpolation import is_turning, lag_at, velocity_of
from acecs.systems.emitters.life_cycle import has_busy_kin, remove_emitter, stop_emitter
from acecs.systems.emitters.pacing import flow_by_time, queue_births
from acecs.systems.emitters.targets import aims_at_entity, target_at

_ARC_PIECES = 8
_LOOK_AHEAD = 16  # Emitters. In a large world their rows have left the cache since the last step.


@inline
def _fetch_ahead(state: State, index: int, ready: int) -> None:
    row = state.scratch.ready[min(index + _LOOK_AHEAD, ready - 1)]
    prefetch(state.emitters, row, 0)
    prefetch(state.emitters, row, CACHE_LINE)


@inline
def _is_spent(params: EmitterParams, emitter: EmitterRow) -> bool:
    """Whether it has made its total, or never can: phantoms hold their slots for ever (rule E13)."""
    if params.total_particles == 0:
        return False
    is_blocked = emitter.phantoms >= max(emitter.max_particles, 1) and emitter.stop_at == inf
    return emitter.emitted >= emitter.total_particles or is_blocked


@inline
def _birth_is_due(state: State, emitter: EmitterRow, live: int) -> bool:
    params = state.content.params[emitter.params]
    if live + emitter.phantoms >= emitter.max_particles or emitter.interval == inf:
        return False
    if _is_spent(params, emitter):
        return False
    if params.pacing == Pacing.TIMED:
        return state.clock.now - emitter.last_birth > emitter.interval + TOLERANCE
    has_moved = emitter.emitted == 0 or length(emitter.anchor - emitter.last_anchor) > emitter.interval
    return params.pacing == Pacing.DISTANCE and has_moved


@inline
def _beat(state: State, row: int, live: int) -> None:
    """One birth; or at another rate than its definition's, as many as that comes to."""
    emitter = state.emitters[row]
    params, count, time_step = state.content.params[emitter.params], 1, 0.0
    if emitter.rate != params.rate:
        emitter.carry += emitter.rate / params.rate
        count = math.floor(emitter.carry)
        emitter.carry -= count
        count = min(count, emitter.max_particles - live - emitter.phantoms)
        count = min(count, emitter.total_particles - emitter.emitted) if params.total_particles else count
        time_step = -state.tick_length / max(count, 1)
    if emitter.in_range:
        queue_births(state, row, count, state.clock.now, time_step)
    else:
        emitter.phantoms += count
        emitter.emitted += count


@inline
def _update(state: State, due_list: DueList, row: int) -> None:
    """Steps 2 to 4 of rule E7."""
    emitter, live = state.emitters[row], state.populations[row].live
    if emitter.stopped:
        if live == 0 and not has_busy_kin(state, emitter):
            remove_emitter(state, row, emitter.ending)
        return
    params = state.content.params[emitter.params]
    if _birth_is_due(state, emitter, live):
        emitter.last_birth = state.clock.now
        if params.pacing == Pacing.DISTANCE:
            emitter.last_anchor = emitter.anchor
        _beat(state, row, live)
    if _is_spent(params, emitter) or state.clock.now > emitter.stop_at + TOLERANCE:
        stop_emitter(state, row, Ending.ENDED, False)
    elif params.pacing != Pacing.DISTANCE:
        next_birth = emitter.last_birth + emitter.interval if params.pacing == Pacing.TIMED else inf
        postpone(due_list, row, min(next_birth, emitter.stop_at))


@kernel
def emit(state: State, due_list: DueList) -> None:
    """One tick of retail emitters, and of all that are only waiting for their particles to die."""
    ready = collect(state, due_list, state.clock.now)
    for index in range(ready):
        _fetch_ahead(state, index, ready)
        _update(state, due_list, state.scratch.ready[index])


@inline
def _flow_by_distance(state: State, row: int, until: float) -> float:
    """Queue the births along the anchor's path, on which it has gone at a steady speed since the last call."""
    emitter = state.emitters[row]
    place = emitter.anchor + lag_at(state, emitter, until)
    distance, previous, pieces = 0.0, emitter.last_anchor, _ARC_PIECES if is_turning(emitter) else 1
    for piece in range(1, pieces):
        on_arc = emitter.anchor + lag_at(
            state, emitter, emitter.last_birth + (until - emitter.last_birth) * piece / pieces
        )
        distance, previous = distance + length(on_arc - previous), on_arc
    travelled = min((distance + length(place - previous)) / emitter.interval, limits.LIVE_PER_EMITTER)
    count = math.floor(emitter.carry + travelled + TOLERANCE)
    if count > 0 and travelled > 0:
        time_step = (until - emitter.last_birth) / travelled
        queue_births(state, row, count, emitter.last_birth + (1 - emitter.carry) * time_step, time_step)
    emitter.carry += travelled - count
    emitter.last_anchor, emitter.last_birth = place, until
    return AT_ONCE


@kernel
def flow(state: State, due_list: DueList) -> None:
    """Run plain emitters up to now. They are not paced by the tick: each birth has its true time."""
    ready = collect(state, due_list, state.clock.now + TOLERANCE)
    for index in range(ready):
        _fetch_ahead(state, index, ready)
        row = state.scratch.ready[index]
        emitter = state.emitters[row]
        until = min(state.clock.now, emitter.stop_at)
        if state.content.params[emitter.params].pacing == Pacing.RATE:
            due = flow_by_time(state, row, until)
        else:
            due = _flow_by_distance(state, row, until)
        postpone(due_list, row, min(due, emitter.stop_at))
        if state.clock.now + TOLERANCE >= emitter.stop_at:
            stop_emitter(state, row, Ending.ENDED, False)


@kernel
def count_room(state: State, due_list: DueList) -> None:
    """Places are given out again only at a tick, so that the frame rate has no say in which births find one."""
    for place in range(due_list.count):
        row = due_list.rows[place]
        state.emitters[row].room = state.emitters[row].max_particles - state.populations[row].live


@kernel
def watch_targets(state: State, due_list: DueList) -> None:
    for place in range(due_list.count - 1, -1, -1):
        emitter = state.emitters[due_list.rows[place]]
        if aims_at_entity(state, emitter.aim):
            emitter.aim.position = target_at(state, emitter, state.clock.now)
            emitter.aim.velocity = velocity_of(state, state.objects[emitter.aim.row])
        else:
            unlist(due_list, due_list.rows[place])
