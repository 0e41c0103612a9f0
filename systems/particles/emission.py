"""Emission: decides when emitters give birth, stop and go (rules E7 to E9, E13 and E16)."""

import math
from math import inf

from acecs.components import limits
from acecs.components.tables.content import EmitterParams, Pacing
from acecs.components.tables.particles import EmitterRow, Ending
from acecs.components.tables.state import TOLERANCE, DueList, State
from acecs.jit import CACHE_LINE, inline, kernel, length, prefetch
from acecs.systems.shared.due_lists import AT_ONCE, collect, postpone
from acecs.systems.shared.emitters import lag_at, queue_births, remove_emitter, stop_emitter

_LOOK_AHEAD = 16  # Emitters. In a large world their rows have left the cache since the last step.


@inline
def _fetch_ahead(state: State, due_list: DueList, index: int, ready: int) -> None:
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
def _update(state: State, due_list: DueList, row: int) -> None:
    """Steps 2 to 4 of rule E7."""
    emitter, live = state.emitters[row], state.tallies[row].live
    if emitter.stopped:
        if live == 0:
            remove_emitter(state, row, emitter.ending)
        return
    params = state.content.params[emitter.params]
    if _birth_is_due(state, emitter, live):
        emitter.last_birth = state.clock.now
        if params.pacing == Pacing.DISTANCE:
            emitter.last_anchor = emitter.anchor
        if emitter.in_range:
            queue_births(state, row, 1, state.clock.now, 0.0)
        else:
            emitter.phantoms += 1
            emitter.emitted += 1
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
        _fetch_ahead(state, due_list, index, ready)
        _update(state, due_list, state.scratch.ready[index])


@inline
def _flow_by_time(state: State, row: int, until: float) -> float:
    """BirthBatch the births up to a time, and return when the next is due."""
    emitter = state.emitters[row]
    count = math.floor((until + TOLERANCE - emitter.flow_start) / emitter.interval) - emitter.flowed
    if count > 0:
        queue_births(state, row, count, emitter.flow_start + (emitter.flowed + 1) * emitter.interval, emitter.interval)
        emitter.flowed += count
    return emitter.flow_start + (emitter.flowed + 1) * emitter.interval


@inline
def _flow_by_distance(state: State, row: int, until: float) -> float:
    """The same along the anchor's path, which is straight and steady since the last call."""
    emitter = state.emitters[row]
    place = emitter.anchor + lag_at(state, emitter, until)
    travelled = min(length(place - emitter.last_anchor) / emitter.interval, limits.LIVE_PER_EMITTER)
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
        _fetch_ahead(state, due_list, index, ready)
        row = state.scratch.ready[index]
        emitter = state.emitters[row]
        until = min(state.clock.now, emitter.stop_at)
        if state.content.params[emitter.params].pacing == Pacing.RATE:
            due = _flow_by_time(state, row, until)
        else:
            due = _flow_by_distance(state, row, until)
        postpone(due_list, row, min(due, emitter.stop_at))
        if state.clock.now + TOLERANCE >= emitter.stop_at:
            stop_emitter(state, row, Ending.ENDED, False)
