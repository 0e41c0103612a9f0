"""Expiry: starts a tick, and removes the particles that die in it (step 1 of rule E7)."""

from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import inline, kernel
from acecs.systems.emitters.blocks import block_count, remove_dead, rows_of_block, tidy_blocks
from acecs.systems.emitters.budget import adjust_share
from acecs.systems.emitters.pools import ages_here

_EPOCH_TICKS = 1024  # About 34 s, in which float32 steps by 4 microseconds at most.


@inline
def _rebase(pool: Pool, ticks: int, seconds: float) -> None:
    for number in range(block_count(pool)):
        for index in rows_of_block(pool, number):
            pool.particles[index].born -= seconds
            pool.deaths[index] -= ticks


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
            if not pool.is_steered:  # Those die at their exact times instead.
                for number in range(pool.blocks.count):
                    remove_dead(state, pool, number, ticks)
                tidy_blocks(state, pool)
            if ticks >= _EPOCH_TICKS:
                _rebase(pool, ticks, clock.now - clock.epoch)
    if ticks >= _EPOCH_TICKS:
        clock.epoch_tick, clock.epoch = clock.tick, clock.now
        state.scratch.needs_python = True  # To give back spare memory.
