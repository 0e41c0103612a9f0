"""Migration: one pass that removes or moves the particles of every emitter whose lot has changed."""

from acecs.components.tables.content import Pacing
from acecs.components.tables.particles import NO_POOL, EmitterRow, Pool
from acecs.components.tables.state import TOLERANCE, State
from acecs.jit import BLOCK, RUN, any_between, double3, inline, kernel, release
from acecs.systems.core.due_lists import is_listed, unlist
from acecs.systems.emitters.blocks import (
    ALL_SLOTS,
    block_count,
    free_row,
    move_particles,
    occupy,
    remove_particles,
    tidy_blocks,
)
from acecs.systems.emitters.pacing import begin_births, flow_by_time
from acecs.systems.emitters.pools import destination, drop_births, ticks_in
from acecs.systems.emitters.trajectories import draw_trajectory
from acecs.systems.particles.features.trajectory import OWN_TRAJECTORY, trajectories


@inline
def _shifted_death(state: State, pool: Pool, index: int, shift: float) -> int:
    ticks, particle = ticks_in(state, shift), pool.particles[index]
    if abs(ticks * state.tick_length - shift) < 10 * TOLERANCE:
        return pool.deaths[index] + ticks
    return ticks_in(state, particle.born + shift + 1.0 / particle.per_life)  # Rounded shifts would add up.


@inline
def _shift(pool: Pool, index: int, emitter: EmitterRow) -> None:
    pool.particles[index].start += emitter.place_shift
    pool.particles[index].born += emitter.time_shift


@inline
def _copy_to(state: State, target: Pool, source: Pool, index: int, death: int) -> bool:
    """False if it finds no memory."""
    row, moves = source.owners[index], state.scratch.moves
    emitter = state.emitters[row]
    to = free_row(target, emitter)
    if to < 0:
        drop_births(state, 1)
        return False
    last = moves[BLOCK - 1]  # The others may be listing those that have left.
    last.source, last.target = index & BLOCK - 1, to & BLOCK - 1
    move_particles(target, to & -BLOCK, source, index & -BLOCK, last, 1, ALL_SLOTS)
    occupy(target, to, row, emitter, death)
    _shift(target, to, emitter)
    if target.features & ~source.features & OWN_TRAJECTORY:
        draw_trajectory(state, emitter, 0, emitter.group_size, trajectories(target)[to])  # No draw can change it.
    return True


@inline
def _migrate_particle(state: State, number: int, index: int) -> bool:
    """Returns whether it has left its pool."""
    pool = state.pools[number]
    row = pool.owners[index]
    target, emitter = destination(state, row), state.emitters[row]
    death = _shifted_death(state, pool, index, emitter.time_shift)
    has_died = death < state.clock.tick - state.clock.epoch_tick + emitter.catches_up and not emitter.frozen
    if not (target == NO_POOL or emitter.restarts or has_died):
        state.scratch.steering.count |= state.pools[target].is_steered and emitter.catches_up
        if target == number:
            pool.groups[index], pool.deaths[index] = emitter.group, death
            _shift(pool, index, emitter)
            return False
        if _copy_to(state, state.pools[target], pool, index, death):
            return True
    state.populations[row].live -= 1
    state.counts.particles -= 1
    return True


@inline
def _migrate_block(state: State, pool_number: int, number: int, lowest: int, highest: int) -> None:
    """The marked emitters lie between two rows. When they are few, most runs can be passed over at a glance."""
    pool, moves, first, left = state.pools[pool_number], state.scratch.moves, number * BLOCK, 0
    stop = first + pool.blocks[number].unchecked
    for start in range(first, stop, RUN):
        if any_between(pool.owners, start, lowest, highest):
            for index in range(start, min(start + RUN, stop)):
                if state.populations[pool.owners[index]].pool < 0 and _migrate_particle(state, pool_number, index):
                    moves[left].target = index - first
                    left += 1
    if left:
        remove_particles(pool, number, moves, left)


@inline
def _migrate_pools(state: State, lowest: int, highest: int) -> None:
    for index in range(state.pools.count):  # Fixed first, so that no particle is shifted twice.
        pool = state.pools[index]
        for number in range(block_count(pool) if pool.has_migrants else 0):
            pool.blocks[number].unchecked = pool.blocks[number].count
    for index in range(state.pools.count):
        pool = state.pools[index]
        if pool.has_migrants and pool.count:
            for number in range(pool.blocks.count):
                _migrate_block(state, index, number, lowest, highest)
            tidy_blocks(state, pool)
        pool.has_migrants = False


@inline
def _has_rate(state: State, emitter: EmitterRow) -> bool:
    return state.content.params[emitter.params].pacing == Pacing.RATE


@kernel
def migrate(state: State) -> None:
    """An emitter that waits for this must not give birth, and none may have births queued."""
    lowest, highest = state.emitters.count, 0
    for place in range(state.marked.count):
        lowest, highest = min(lowest, state.marked.rows[place]), max(highest, state.marked.rows[place])
    _migrate_pools(state, lowest, highest)
    while state.marked.count:
        row = state.marked.rows[state.marked.count - 1]
        unlist(state.marked, row)
        emitter, population = state.emitters[row], state.populations[row]
        population.pool = destination(state, row)
        emitter.time_shift, emitter.place_shift = 0.0, double3(0.0, 0.0, 0.0)
        if population.pool == NO_POOL:
            release(state.emitters, row)
        elif emitter.restarts:
            begin_births(state, row)
        elif emitter.catches_up and is_listed(state.due.flow, row) and _has_rate(state, emitter):
            flow_by_time(state, row, state.clock.now)
        emitter.restarts = emitter.catches_up = False
