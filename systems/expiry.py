"""Expiry: starts a tick, and removes the particles that die in it (step 1 of rule E7)."""

from acecs.components.jit import RUN, at_most, inline, kernel, lowest_bit, prefetch, reserve
from acecs.components.particles import FROZEN, Pool
from acecs.components.state import State
from acecs.systems.shared.pools import remove_particle, sweep

_EPOCH_TICKS = 1024  # About 34 s, in which float32 steps by 4 microseconds at most.
_LOOK_AHEAD = 8


@inline
def _rebase(pool: Pool, ticks: int, seconds: float) -> None:
    for index in range(pool.count):
        pool.particles[index].born -= seconds
        pool.deaths[index] -= ticks


@inline
def _find_dead(state: State, pool: Pool, tick: int) -> int:
    """List a pool's dead in `state.dead`, in ascending order, and count them."""
    found = 0
    for start in range(0, pool.count, RUN):
        reserve(state.dead, found + RUN)
        dying = at_most(pool.deaths, start, tick) & ((1 << min(pool.count - start, RUN)) - 1)
        while dying:
            state.dead[found] = start + lowest_bit(dying)
            found += 1
            dying &= dying - 1
    return found


@inline
def _bury(state: State, pool: Pool, dead: int) -> None:
    for number in range(dead - 1, -1, -1):
        soon = state.dead[max(number - _LOOK_AHEAD, 0)]
        prefetch(pool.particles, soon, 0)
        prefetch(pool.owners, soon, 0)
        index = state.dead[number]
        state.tallies[pool.owners[index]].live -= 1
        remove_particle(pool, index)
    state.counts.particles -= dead


@kernel
def begin_tick(state: State) -> None:
    if state.unsettled.count:
        sweep(state)
    state.tick += 1
    state.now = state.tick * state.tick_length
    state.ticking = True
    ticks = state.tick - state.epoch_tick
    for index in range(state.first_pool, state.first_pool + FROZEN):
        pool = state.pools[index]
        if pool.count:
            _bury(state, pool, _find_dead(state, pool, ticks))
            if ticks >= _EPOCH_TICKS:
                _rebase(pool, ticks, state.now - state.epoch)
    if ticks >= _EPOCH_TICKS:
        state.epoch_tick, state.epoch = state.tick, state.now
