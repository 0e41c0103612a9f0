"""Migration: one pass that removes or moves the particles of every emitter whose lot has changed."""

from acecs.components.tables.content import Pacing
from acecs.components.tables.particles import NO_POOL, EmitterRow, Pool
from acecs.components.tables.state import TOLERANCE, State
from acecs.jit import RUN, any_between, copy, double3, inline, joined, kernel, release
from acecs.systems.core.due_lists import is_listed, unlist
from acecs.systems.emitters.pacing import begin_births, flow_by_time
from acecs.systems.emitters.pools import copy_particle, destination, drop_births, make_room, remove_particle, ticks_in
from acecs.systems.particles.features.trajectory import OWN_TRAJECTORY, trajectories


@inline
def _shifted_death(state: State, pool: Pool, index: int, shift: float) -> int:
    ticks, particle = ticks_in(state, shift), pool.particles[index]
    if abs(ticks * state.tick_length - shift) < 10 * TOLERANCE:
        return pool.deaths[index] + ticks
    return ticks_in(state, particle.start.w + shift + 1.0 / particle.velocity.w)  # Rounded shifts would add up.


@inline
def _relocate(state: State, emitter: EmitterRow, source: Pool, index: int, target: Pool) -> bool:
    """False for a particle that finds no memory, or is dead already after being frozen."""
    death, to = _shifted_death(state, source, index, emitter.time_shift), target.count
    if death < state.clock.tick - state.clock.epoch_tick + emitter.catches_up and not emitter.frozen:
        return False
    if to >= target.room and not make_room(target, to + 1):
        drop_births(state, 1)
        return False
    target.count = to + 1
    state.scratch.steering.count |= target.is_steered and emitter.catches_up
    copy_particle(target, to, source, index)
    target.particles[to].start += joined(emitter.place_shift, emitter.time_shift)
    target.groups[to], target.deaths[to] = emitter.group, death
    if target.features & ~source.features & OWN_TRAJECTORY:
        copy(trajectories(target)[to], state.groups[emitter.group].trajectory)
    return True


@inline
def _migrate_particle(state: State, pool: Pool, index: int) -> None:
    row = pool.owners[index]
    target = destination(state, row)
    emitter = state.emitters[row]
    if target == NO_POOL or emitter.restarts or not _relocate(state, emitter, pool, index, state.pools[target]):
        state.populations[row].live -= 1
        state.counts.particles -= 1
    remove_particle(pool, index)


@inline
def _migrate_pool(state: State, pool: Pool, lowest: int, highest: int) -> None:
    """The marked emitters lie between two rows. When they are few, most runs can be passed over at a glance."""
    for start in range((pool.unchecked - 1) // RUN * RUN, -1, -RUN):
        if any_between(pool.owners, start, lowest, highest):
            for index in range(min(start + RUN, pool.unchecked) - 1, start - 1, -1):
                if state.populations[pool.owners[index]].pool < 0:
                    _migrate_particle(state, pool, index)
    pool.unchecked = 0


@inline
def _has_rate(state: State, emitter: EmitterRow) -> bool:
    return state.content.params[emitter.params].pacing == Pacing.RATE


@kernel
def migrate(state: State) -> None:
    """An emitter that waits for this must not give birth, and none may have births queued."""
    for index in range(state.pools.count):
        pool = state.pools[index]
        pool.unchecked = min(pool.unchecked, pool.count)  # Fixed first, so that no particle is shifted twice.
    lowest, highest = state.emitters.count, 0
    for place in range(state.marked.count):
        lowest, highest = min(lowest, state.marked.rows[place]), max(highest, state.marked.rows[place])
    for index in range(state.pools.count):
        _migrate_pool(state, state.pools[index], lowest, highest)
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
