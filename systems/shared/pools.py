"""Slots in the particle pools, and the sweep that moves particles when their emitter's lot has changed."""

import math

from acecs.components.content import SPIN, STYLE, WAVE
from acecs.components.jit import RUN, copy, inline, joined, release, reserve, routine, vec3
from acecs.components.particles import NO_POOL, EmitterRow, Pool
from acecs.components.state import TOLERANCE, State
from acecs.systems.shared.rosters import AT_ONCE, enroll, withdraw

_LATEST_TICK = 2.0**30
_ALL = 2**62
_LEAVING = -2  # An unsettled tally holds this less its destination, so that a sweep need only test the sign.


@inline
def ticks_in(state: State, seconds: float) -> int:
    """The number of the first tick at or after a time."""
    return math.ceil(min((seconds - TOLERANCE) / state.tick_length, _LATEST_TICK))


@routine
def make_room(pool: Pool, count: int) -> None:
    reserve(pool.particles, count)
    count = pool.particles.capacity
    reserve(pool.owners, count)
    reserve(pool.deaths, count + RUN)  # They are scanned a whole run at a time.
    reserve(pool.waves, count if pool.kind & WAVE else 0)
    reserve(pool.spins, count if pool.kind & SPIN else 0)
    reserve(pool.flairs, count if pool.kind & STYLE else 0)
    pool.room = count


@inline
def _copy_particle(target: Pool, to: int, source: Pool, index: int) -> None:
    copy(target.particles[to], source.particles[index])
    target.owners[to], target.deaths[to] = source.owners[index], source.deaths[index]
    if source.kind & WAVE:
        copy(target.waves[to], source.waves[index])
    if source.kind & SPIN:
        copy(target.spins[to], source.spins[index])
    if source.kind & STYLE:
        copy(target.flairs[to], source.flairs[index])


@inline
def remove_particle(pool: Pool, index: int) -> None:
    """Fill a slot with the last particle. Go through a pool backwards, and that one has already been seen."""
    pool.count -= 1
    _copy_particle(pool, index, pool, pool.count)


@routine
def unsettle(state: State, row: int, pool: int) -> None:
    """Have the next sweep move an emitter's particles to `pool`, and apply its shifts to them."""
    tally = state.tallies[row]
    if tally.live and tally.pool >= 0:
        state.pools[tally.pool].unswept = _ALL
    tally.pool = _LEAVING - pool
    enroll(state.unsettled, row, AT_ONCE)
    state.stale = True


@inline
def destination(state: State, row: int) -> int:
    """The pool that an emitter's particles are in, or will be in after the next sweep."""
    pool = state.tallies[row].pool
    return pool if pool >= 0 else _LEAVING - pool


@inline
def _relocate(state: State, emitter: EmitterRow, source: Pool, index: int, target: Pool) -> None:
    to = target.count
    if to == target.room:
        make_room(target, to + 1)
    target.count = to + 1
    _copy_particle(target, to, source, index)
    particle = target.particles[to]
    particle.start += joined(emitter.place_shift, 0.0)
    particle.born += emitter.time_shift
    target.deaths[to] += ticks_in(state, emitter.time_shift)


@inline
def _sweep_pool(state: State, pool: Pool) -> None:
    for index in range(pool.unswept - 1, -1, -1):
        row = pool.owners[index]
        if state.tallies[row].pool < 0:
            target = destination(state, row)
            if target == NO_POOL:
                state.counts.particles -= 1
            else:
                _relocate(state, state.emitters[row], pool, index, state.pools[target])
            remove_particle(pool, index)
    pool.unswept = 0


@routine
def sweep(state: State) -> None:
    """Settle every unsettled emitter, in one pass over the pools that they have particles in."""
    for index in range(state.pools.count):
        pool = state.pools[index]
        pool.unswept = min(pool.unswept, pool.count)  # Fixed first, so that no particle is shifted twice.
    for index in range(state.pools.count):
        _sweep_pool(state, state.pools[index])
    while state.unsettled.count:
        row = state.unsettled.rows[state.unsettled.count - 1]
        withdraw(state.unsettled, row)
        emitter, tally = state.emitters[row], state.tallies[row]
        tally.pool = destination(state, row)
        emitter.time_shift, emitter.place_shift = 0.0, vec3(0.0, 0.0, 0.0)
        if tally.pool == NO_POOL:
            release(state.emitters, row)
