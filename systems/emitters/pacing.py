"""When an emitter gives birth, and to how many (rule E9)."""

import math
from math import inf

from acecs.components import limits
from acecs.components.tables.content import Pacing
from acecs.components.tables.particles import EmitterRow
from acecs.components.tables.state import TOLERANCE, State
from acecs.jit import (
    append,
    clear,
    inline,
    routine,
)
from acecs.systems.core.due_lists import AT_ONCE, set_due, tick_group, unlist
from acecs.systems.emitters.controls import rate_factor
from acecs.systems.emitters.pools import drop_births
from acecs.systems.emitters.uneven import count_uneven, flow_clock, true_time


@inline
def queue_births(state: State, row: int, count: int, first_time: float, time_step: float) -> None:
    """Count an emitter's next particles, and ask for them. Those past a budget are dropped, and never made up."""
    emitter, population = state.emitters[row], state.populations[row]
    allowed = min(count, limits.LIVE_PER_EMITTER - population.live)
    if allowed < count:
        drop_births(state, count - allowed)
    index = append(state.scratch.batches)
    batch = state.scratch.batches[index]
    batch.emitter, batch.count, batch.first_number = row, allowed, emitter.emitted
    batch.first_time, batch.time_step, batch.place = first_time, time_step, 0
    emitter.emitted += count
    population.live += allowed
    state.counts.particles += allowed


@inline
def _queue_flow(state: State, row: int, count: int) -> float:
    """Returns when the next birth is due, on the flow clock."""
    emitter = state.emitters[row]
    if count > 0:
        queue_births(state, row, count, emitter.flow_start + (emitter.flowed + 1) * emitter.interval, emitter.interval)
        emitter.flowed += count
    return emitter.flow_start + (emitter.flowed + 1) * emitter.interval


@routine
def _flow_unevenly(state: State, row: int, until: float) -> float:
    emitter = state.emitters[row]
    params = state.content.params[emitter.params]
    seconds = flow_clock(state, params, emitter.created, until) + TOLERANCE - emitter.flow_start
    count = count_uneven(params, emitter.key, emitter.emitted, seconds / emitter.interval - emitter.flowed)
    due = _queue_flow(state, row, count)
    return true_time(state, params, emitter.key, emitter.emitted, emitter.created, due, emitter.interval)


@inline
def flow_by_time(state: State, row: int, until: float) -> float:
    """Queue a plain emitter's births up to a time, and return when the next is due."""
    emitter = state.emitters[row]
    if state.content.params[emitter.params].is_uneven:
        return _flow_unevenly(state, row, until)
    return _queue_flow(
        state, row, math.floor((until + TOLERANCE - emitter.flow_start) / emitter.interval) - emitter.flowed
    )


@routine
def unschedule(state: State, row: int) -> None:
    unlist(state.due.flow, row)
    unlist(tick_group(state, state.objects[state.emitters[row].object]).emission, row)


@routine
def schedule(state: State, row: int) -> None:
    """Put an emitter on the due list of the system that runs it in its present state."""
    emitter = state.emitters[row]
    unschedule(state, row)
    if not emitter.frozen and emitter.generation == 0:
        flows = state.content.params[emitter.params].flows and not emitter.stopped
        set_due(state.due.flow if flows else tick_group(state, state.objects[emitter.object]).emission, row, AT_ONCE)


@inline
def ageing_clock(state: State, emitter: EmitterRow) -> float:
    """The time that an emitter has been run up to: retail ones go by ticks."""
    if state.content.params[emitter.params].is_plain:
        return state.clock.now
    return max(state.clock.tick * state.tick_length, emitter.created)


@routine
def set_rate(state: State, row: int, rate: float) -> None:
    """Change the births a second, or a metre, without losing the progress towards the next one."""
    emitter = state.emitters[row]
    params = state.content.params[emitter.params]
    emitter.rate = rate
    if not params.is_plain:  # It keeps its rhythm, and makes more or fewer at each beat.
        factor = rate / params.rate if params.rate else 1.0
        emitter.interval = params.interval if rate > 0 else inf
        emitter.max_particles = math.ceil(min(params.max_particles * (factor or 1.0), limits.LIVE_PER_EMITTER))
    else:
        rate *= rate_factor(state, emitter)
        interval = params.interval if rate == params.rate else 1.0 / min(rate, limits.BIRTH_RATE)
        if params.pacing == Pacing.RATE and emitter.generation == 0:
            now = flow_clock(state, params, emitter.created, emitter.frozen_at if emitter.frozen else state.clock.now)
            if emitter.interval < inf:
                progress = (now - emitter.flow_start) / emitter.interval - emitter.flowed
                emitter.carry = min(max(progress, -params.rate_jitter), 1.0)  # The latest birth may have been early.
            emitter.flowed, emitter.flow_start = 0, now - emitter.carry * interval if interval < inf else now
        emitter.interval = interval
        factor = (rate / params.rate if params.rate else emitter.multiplier * rate_factor(state, emitter)) or 1.0
        emitter.max_particles = math.ceil(min(params.max_particles * factor, limits.LIVE_PER_EMITTER))
    schedule(state, row)


@inline
def multiplied(count: int, factor: float) -> int:
    """Some stay some, however small the factor, so that thinning an effect loses none of its parts."""
    return max(math.floor(count * factor + 0.5), 1) if count > 0 and factor > 0 else 0


@inline
def burst_of(state: State, emitter: EmitterRow) -> int:
    params = state.content.params[emitter.params]
    if params.is_plain:
        return multiplied(params.initial_particles, emitter.multiplier * rate_factor(state, emitter))
    return multiplied(min(params.initial_particles, params.max_particles), emitter.multiplier)


@routine
def begin_births(state: State, row: int) -> None:
    emitter = state.emitters[row]
    params = state.content.params[emitter.params]
    clear(emitter.ribbon)
    emitter.emitted, emitter.phantoms, emitter.room = 0, 0, emitter.max_particles
    if params.is_plain and params.max_particles:
        set_due(state.due.capped, row, AT_ONCE)
    if emitter.generation == 0 and burst_of(state, emitter) > 0:
        queue_births(state, row, burst_of(state, emitter), state.clock.now, 0.0)
