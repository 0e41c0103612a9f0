"""Slots in the particle pools, and the marks that tell a sweep which particles to move."""

import math

from acecs.components.tables.content import OWN_TRAJECTORY, SPIN, STYLE, WAVE
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import TOLERANCE, State
from acecs.jit import RUN, copy, inline, reserve, routine
from acecs.systems.shared.due_lists import AT_ONCE, set_due

_LATEST_TICK = 2.0**30
_ALL = 2**62
_LEAVING = -2  # An marked tally holds this less its destination, so that a sweep need only test the sign.


@inline
def ticks_in(state: State, seconds: float) -> int:
    """The number of the first tick at or after a time."""
    return math.ceil(min((seconds - TOLERANCE) * state.ticks_per_second, _LATEST_TICK))


@routine
def make_room(pool: Pool, count: int) -> None:
    reserve(pool.particles, count)
    count = pool.particles.capacity
    reserve(pool.groups, count)
    reserve(pool.owners, count + RUN)  # These two are scanned a whole run at a time.
    reserve(pool.deaths, count + RUN)
    reserve(pool.trajectories, count if pool.kind & OWN_TRAJECTORY else 0)
    reserve(pool.waves, count if pool.kind & WAVE else 0)
    reserve(pool.spins, count if pool.kind & SPIN else 0)
    reserve(pool.sprites, count if pool.kind & STYLE else 0)
    pool.room = count


@inline
def copy_particle(target: Pool, to: int, source: Pool, index: int) -> None:
    copy(target.particles[to], source.particles[index])
    target.owners[to], target.deaths[to] = source.owners[index], source.deaths[index]
    target.groups[to] = source.groups[index]
    if source.kind & OWN_TRAJECTORY:
        copy(target.trajectories[to], source.trajectories[index])
    if source.kind & WAVE:
        copy(target.waves[to], source.waves[index])
    if source.kind & SPIN:
        copy(target.spins[to], source.spins[index])
    if source.kind & STYLE:
        copy(target.sprites[to], source.sprites[index])


@inline
def remove_particle(pool: Pool, index: int) -> None:
    """Fill a slot with the last particle. Go through a pool backwards, and that one has already been seen."""
    pool.count -= 1
    copy_particle(pool, index, pool, pool.count)


@routine
def mark_for_migration(state: State, row: int, pool: int) -> None:
    """Have the next sweep move an emitter's particles to `pool`, and apply its shifts to them."""
    tally = state.tallies[row]
    if tally.live and tally.pool >= 0:
        state.pools[tally.pool].unchecked = _ALL
    tally.pool = _LEAVING - pool
    set_due(state.marked, row, AT_ONCE)
    state.stale = True


@inline
def destination(state: State, row: int) -> int:
    """The pool that an emitter's particles are in, or will be in after the next sweep."""
    pool = state.tallies[row].pool
    return pool if pool >= 0 else _LEAVING - pool
