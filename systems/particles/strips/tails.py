"""Tails: marks where particles are at ticks, and makes the marks knots."""

from acecs.components.tables.particles import Pool
from acecs.components.tables.state import TOLERANCE, State
from acecs.jit import Vec, float3, inline
from acecs.systems.emitters.groups import resting_home, to_stored, to_world
from acecs.systems.particles.features.tail import MARKS, add_mark, durations, histories, mark_at
from acecs.systems.particles.strips.points import age_of, fraction_of
from acecs.systems.particles.strips.splines import add_knot, trace_spline


@inline
def _shift(state: State, pool: Pool, index: int) -> Vec:
    """What turns a mark's place into one measured from the particle's group."""
    shift = histories(pool)[index].origin - resting_home(state, state.groups[pool.groups[index]])
    return float3(shift.x, shift.y, shift.z)


@inline
def _duration(state: State, pool: Pool, index: int) -> float:
    seconds = durations(state)[state.groups[pool.groups[index]].params]
    return max(min(seconds, 1.0 / pool.particles[index].velocity.w), TOLERANCE)


@inline
def mark_place(state: State, pool: Pool, index: int) -> None:
    """At every tick; or for a long tail, just seldom enough for the marks to cover it."""
    history, age = histories(pool)[index], age_of(state, pool, index)
    spacing = _duration(state, pool, index) / (MARKS - 1)
    if history.count == 0 or age - mark_at(history, history.count - 1).age >= spacing:
        place = to_stored(state.groups[pool.groups[index]], state.scratch.strip_work.places[index].position)
        add_mark(history, place - _shift(state, pool, index), age)


@inline
def trace_tail(state: State, pool: Pool, index: int) -> None:
    work, history, age = state.scratch.strip_work, histories(pool)[index], age_of(state, pool, index)
    oldest, shift, seconds = max(history.count - MARKS, 0), _shift(state, pool, index), _duration(state, pool, index)
    add_knot(work.knots, index, work.places[index].position, 0.0)
    beyond = 0  # Two marks past the end, so that it keeps its shape as they drop off.
    for number in range(history.count - 1, oldest - 1, -1):
        mark = mark_at(history, number)
        place = to_world(state.groups[pool.groups[index]], mark.place + shift)
        add_knot(work.knots, index, place, max(age - mark.age, 0.0) / seconds)
        beyond += age - mark.age >= seconds
        if beyond == 2:
            break
    trace_spline(state, pool, min(fraction_of(state, pool, index), 1.0))
