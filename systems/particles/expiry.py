"""Expiry: starts a tick, and removes the particles that die in it (step 1 of rule E7)."""

from acecs.components.tables.content import OWN_TRAJECTORY, SPIN, WAVE
from acecs.components.tables.particles import FROZEN, Pool
from acecs.components.tables.state import State
from acecs.jit import double4, find_at_most, inline, kernel, prefetch
from acecs.systems.shared.pools import remove_particle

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
    if pool.kind & OWN_TRAJECTORY:
        prefetch(pool.trajectories, index, 0)
    if pool.kind & WAVE:
        prefetch(pool.waves, index, 0)
    if pool.kind & SPIN:
        prefetch(pool.spins, index, 0)


@inline
def _bury(state: State, pool: Pool, dead: int) -> None:
    for number in range(dead - 1, -1, -1):
        _fetch_slot(pool, state.dead[max(number - _LOOK_AHEAD, 0)])
        index = state.dead[number]
        state.tallies[pool.owners[index]].live -= 1
        remove_particle(pool, index)
    state.counts.particles -= dead


@kernel
def begin_tick(state: State) -> None:
    state.tick += 1
    state.now = state.tick * state.tick_length
    state.ticking = True
    ticks = state.tick - state.epoch_tick
    for index in range(state.first_pool, state.first_pool + FROZEN):
        pool = state.pools[index]
        if pool.count:
            _bury(state, pool, find_at_most(pool.deaths, pool.count, ticks, state.dead))
            if ticks >= _EPOCH_TICKS:
                _rebase(pool, ticks, state.now - state.epoch)
    if ticks >= _EPOCH_TICKS:
        state.epoch_tick, state.epoch = state.tick, state.now
