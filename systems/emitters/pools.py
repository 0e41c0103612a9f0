"""A pool's clock, and the marks that tell a migration which particles to move."""

import math

from acecs.components.tables.particles import Pool, Residence
from acecs.components.tables.state import TOLERANCE, State
from acecs.jit import inline, routine
from acecs.systems.core.due_lists import AT_ONCE, set_due

_LATEST_TICK = 2.0**30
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
def mark_for_migration(state: State, row: int, pool: int) -> None:
    """Have the next migration move an emitter's particles to `pool`, and apply its shifts to them."""
    population = state.populations[row]
    if population.live and population.pool >= 0:
        state.pools[population.pool].has_migrants = True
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
