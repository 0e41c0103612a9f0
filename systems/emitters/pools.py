"""Slots in the particle pools, and the marks that tell a migration which particles to move."""

import math

from acecs.components.tables.particles import Pool, Residence
from acecs.components.tables.state import TOLERANCE, State
from acecs.jit import RUN, clear_row, copy, copy_row, inline, routine, table_at, try_reserve
from acecs.systems.core.due_lists import AT_ONCE, set_due

_LATEST_TICK = 2.0**30
_ALL = 2**62
_LEAVING = -2  # A marked population holds this less its destination, so that a migration need only test the sign.


@inline
def ticks_in(state: State, seconds: float) -> int:
    """The number of the first tick at or after a time."""
    return math.ceil(min((seconds - TOLERANCE) * state.ticks_per_second, _LATEST_TICK))


@inline
def ages_here(state: State, pool: Pool) -> bool:
    """Whether a pool goes by this State's clock."""
    is_still = pool.residence == Residence.FROZEN or pool.residence == Residence.PAUSED
    return not is_still and (pool.residence == Residence.PREWARMING) == state.prewarming


@inline
def pool_time(state: State, pool: Pool) -> float:
    """Now, as a visible pool's times of birth count it."""
    return 0.0 if pool.residence == Residence.PAUSED else state.clock.now - state.clock.epoch


@routine
def make_room(pool: Pool, count: int) -> bool:
    """False if memory has run out."""
    if not try_reserve(pool.particles, count):
        return False
    count = pool.particles.capacity
    scanned = count + RUN  # Owners and deaths are read a whole run at a time.
    fits = try_reserve(pool.groups, count) and try_reserve(pool.owners, scanned) and try_reserve(pool.deaths, scanned)
    for slot in range(pool.columns.count):
        fits = fits and (pool.columns[slot] == 0 or try_reserve(table_at(pool.columns[slot]), count))
    if fits:
        pool.room = count
    return fits


@routine
def _copy_columns(target: Pool, to: int, source: Pool, index: int) -> None:
    """A column that the source lacks starts as zeros."""
    for slot in range(target.columns.count):
        if slot < source.columns.count and source.columns[slot]:
            copy_row(table_at(target.columns[slot]), to, table_at(source.columns[slot]), index)
        elif target.columns[slot]:
            clear_row(table_at(target.columns[slot]), to)


@inline
def copy_without_columns(target: Pool, to: int, source: Pool, index: int) -> None:
    copy(target.particles[to], source.particles[index])
    target.owners[to], target.deaths[to] = source.owners[index], source.deaths[index]
    target.groups[to] = source.groups[index]


@inline
def copy_particle(target: Pool, to: int, source: Pool, index: int) -> None:
    """The target has every feature that the source has."""
    copy_without_columns(target, to, source, index)
    if target.columns.count:
        _copy_columns(target, to, source, index)


@inline
def remove_particle(pool: Pool, index: int) -> None:
    """Fill a slot with the last particle. Go through a pool backwards, and that one has already been seen."""
    pool.count -= 1
    copy_particle(pool, index, pool, pool.count)


@routine
def mark_for_migration(state: State, row: int, pool: int) -> None:
    """Have the next migration move an emitter's particles to `pool`, and apply its shifts to them."""
    population = state.populations[row]
    if population.live and population.pool >= 0:
        state.pools[population.pool].unchecked = _ALL
    population.pool = _LEAVING - pool
    set_due(state.marked, row, AT_ONCE)
    state.scratch.stale = True


@inline
def destination(state: State, row: int) -> int:
    """The pool that an emitter's particles are in, or will be in after the next migration."""
    pool = state.populations[row].pool
    return pool if pool >= 0 else _LEAVING - pool


@inline
def drop_births(state: State, count: int) -> None:
    state.counts.dropped += count
    state.scratch.needs_python = True
