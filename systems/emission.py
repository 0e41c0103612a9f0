"""Emission: decides when emitters give birth, stop and go (rules E7 to E9, E13 and E16)."""

import math
from math import inf

from acecs.components import limits
from acecs.components.content import Pace, Recipe
from acecs.components.jit import inline, kernel, length, prefetch
from acecs.components.jit.layout import CACHE_LINE
from acecs.components.particles import EmitterRow, Ending
from acecs.components.state import TOLERANCE, Roster, State
from acecs.systems.shared.emitter_slots import lag_at, order_births, remove_emitter, stop_emitter
from acecs.systems.shared.rosters import AT_ONCE, collect, postpone

_LOOK_AHEAD = 16  # Emitters. In a large world their rows have left the cache since the last step.


@inline
def _fetch_ahead(state: State, roster: Roster, index: int, ready: int) -> None:
    row = roster.ready[min(index + _LOOK_AHEAD, ready - 1)]
    prefetch(state.emitters, row, 0)
    prefetch(state.emitters, row, CACHE_LINE)


@inline
def _is_spent(recipe: Recipe, emitter: EmitterRow) -> bool:
    """Whether it has made its total, or never can: phantoms hold their slots for ever (rule E13)."""
    if recipe.total_particles == 0:
        return False
    is_blocked = emitter.phantoms >= max(emitter.max_particles, 1) and emitter.stop_at == inf
    return emitter.emitted >= emitter.total_particles or is_blocked


@inline
def _birth_is_due(state: State, emitter: EmitterRow, live: int) -> bool:
    recipe = state.recipes[emitter.recipe]
    if live + emitter.phantoms >= emitter.max_particles or emitter.interval == inf:
        return False
    if _is_spent(recipe, emitter):
        return False
    if recipe.pace == Pace.TIMED:
        return state.now - emitter.last_birth > emitter.interval + TOLERANCE
    has_moved = emitter.emitted == 0 or length(emitter.anchor - emitter.last_anchor) > emitter.interval
    return recipe.pace == Pace.DISTANCE and has_moved


@inline
def _update(state: State, roster: Roster, row: int) -> None:
    """Steps 2 to 4 of rule E7."""
    emitter, live = state.emitters[row], state.tallies[row].live
    if emitter.stopped:
        if live == 0:
            remove_emitter(state, row, emitter.ending)
        return
    recipe = state.recipes[emitter.recipe]
    if _birth_is_due(state, emitter, live):
        emitter.last_birth = state.now
        if recipe.pace == Pace.DISTANCE:
            emitter.last_anchor = emitter.anchor
        if emitter.in_range:
            order_births(state, row, 1, state.now, 0.0)
        else:
            emitter.phantoms += 1
            emitter.emitted += 1
    if _is_spent(recipe, emitter) or state.now > emitter.stop_at + TOLERANCE:
        stop_emitter(state, row, Ending.ENDED, False)
    elif recipe.pace != Pace.DISTANCE:
        next_birth = emitter.last_birth + emitter.interval if recipe.pace == Pace.TIMED else inf
        postpone(roster, row, min(next_birth, emitter.stop_at))


@kernel
def emit(state: State, roster: Roster) -> None:
    """One tick of retail emitters, and of all that are only waiting for their particles to die."""
    ready = collect(roster, state.now)
    for index in range(ready):
        _fetch_ahead(state, roster, index, ready)
        _update(state, roster, roster.ready[index])


@inline
def _flow_by_time(state: State, row: int, until: float) -> float:
    """Order the births up to a time, and return when the next is due."""
    emitter = state.emitters[row]
    count = math.floor((until + TOLERANCE - emitter.flow_start) / emitter.interval) - emitter.flowed
    if count > 0:
        order_births(state, row, count, emitter.flow_start + (emitter.flowed + 1) * emitter.interval, emitter.interval)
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
        order_births(state, row, count, emitter.last_birth + (1 - emitter.carry) * time_step, time_step)
    emitter.carry += travelled - count
    emitter.last_anchor, emitter.last_birth = place, until
    return AT_ONCE


@kernel
def flow(state: State, roster: Roster) -> None:
    """Run plain emitters up to now. They are not paced by the tick: each birth has its true time."""
    ready = collect(roster, state.now + TOLERANCE)
    for index in range(ready):
        _fetch_ahead(state, roster, index, ready)
        row = roster.ready[index]
        emitter = state.emitters[row]
        until = min(state.now, emitter.stop_at)
        if state.recipes[emitter.recipe].pace == Pace.RATE:
            due = _flow_by_time(state, row, until)
        else:
            due = _flow_by_distance(state, row, until)
        postpone(roster, row, min(due, emitter.stop_at))
        if state.now + TOLERANCE >= emitter.stop_at:
            stop_emitter(state, row, Ending.ENDED, False)
