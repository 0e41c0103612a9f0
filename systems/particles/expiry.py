"""Expiry: starts a tick, and removes the particles that die in it (step 1 of rule E7)."""

from acecs.components.tables.particles import Pool
from acecs.components.tables.state import DEATHS_AT_ONCE, State
from acecs.jit import Table, copy_row, double4, find_at_most, inline, kernel, prefetch, reserve, table_at
from acecs.systems.emitters.budget import adjust_share
from acecs.systems.emitters.pools import ages_here, copy_without_columns

_EPOCH_TICKS = 1024  # About 34 s, in which float32 steps by 4 microseconds at most.
_LOOK_AHEAD = 16


@inline
def _rebase(pool: Pool, ticks: int, seconds: float) -> None:
    for index in range(pool.count):
        pool.particles[index].start -= double4(0.0, 0.0, 0.0, seconds)
        pool.deaths[index] -= ticks


@inline
def _fetch_slot(pool: Pool, index: int) -> None:
    prefetch(pool.particles, index, 0)
    prefetch(pool.owners, index, 0)
    prefetch(pool.groups, index, 0)


@inline
def _fill_gaps(column: Table[int], rows: int, dead: Table[int], count: int) -> None:
    """As `remove_particle` would for each, from the last. A column at a time spares a search of the slots for each."""
    for number in range(count - 1, -1, -1):
        prefetch(column, 0, dead[max(number - _LOOK_AHEAD, 0)] * column.row_size)
        copy_row(column, dead[number], column, rows - count + number)


@inline
def _remove_dead(state: State, pool: Pool, first: int, ticks: int) -> None:
    dead = state.scratch.dead
    reserve(dead, min(pool.count, DEATHS_AT_ONCE))
    count = find_at_most(pool.deaths, first, min(first + DEATHS_AT_ONCE, pool.count), ticks, dead)
    for slot in range(pool.columns.count):
        if pool.columns[slot]:
            _fill_gaps(table_at(pool.columns[slot]), pool.count, dead, count)
    for number in range(max(count - _LOOK_AHEAD, 0), count):
        _fetch_slot(pool, dead[number])
    for number in range(count - 1, -1, -1):
        _fetch_slot(pool, dead[max(number - _LOOK_AHEAD, 0)])
        state.populations[pool.owners[dead[number]]].live -= 1
        copy_without_columns(pool, dead[number], pool, pool.count - count + number)
    pool.count -= count
    state.counts.particles -= count


@kernel
def begin_tick(state: State) -> None:
    clock = state.clock
    clock.tick += 1
    clock.now, clock.ticking = clock.tick * state.tick_length, True
    ticks = clock.tick - clock.epoch_tick
    adjust_share(state)
    for index in range(state.pools.count):
        pool = state.pools[index]
        if pool.count and ages_here(state, pool):
            last = -1 if pool.is_steered else pool.count - 1  # Those die at their exact times instead.
            for first in range(last // DEATHS_AT_ONCE * DEATHS_AT_ONCE, -1, -DEATHS_AT_ONCE):
                _remove_dead(state, pool, first, ticks)
            if ticks >= _EPOCH_TICKS:
                _rebase(pool, ticks, clock.now - clock.epoch)
    if ticks >= _EPOCH_TICKS:
        clock.epoch_tick, clock.epoch = clock.tick, clock.now
        state.scratch.needs_python = True  # To give back spare memory.
