"""Steering: aims steered particles at each tick, and then advances them, both on several threads."""

from acecs.components.tables.fields import Aiming
from acecs.components.tables.jobs import Job
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import BLOCK, float3, inline, kernel, parallel_kernel, reserve
from acecs.systems.core.due_lists import unlist
from acecs.systems.core.jobs import NO_JOB, claim, next_job, offer, sign_in, sign_out, wait_for
from acecs.systems.emitters.blocks import add_block_jobs, remove_dead, rows_of_block, tidy_blocks
from acecs.systems.emitters.children import run_flows
from acecs.systems.emitters.pools import ages_here
from acecs.systems.particles.features import forces
from acecs.systems.particles.features.steering import groups, legs
from acecs.systems.particles.steering.advancing import GONE, advance_block, concerns_others, place_of
from acecs.systems.particles.steering.aiming import aim_block, horizon_at

AIM = -1  # In place of how many ticks ahead an advance's legs end.
_JOB_SIZE = 2048  # Particles.
_FORCED = forces.FORCED


@inline
def _is_steered(state: State, pool: Pool) -> bool:
    return pool.count > 0 and pool.is_steered and ages_here(state, pool)


@kernel
def plan_steering(state: State, ticks_ahead: int, newborn_only: bool) -> int:
    """Cut the steered pools into jobs, and count their particles."""
    scratch, total = state.scratch.steering, 0
    scratch.jobs.count, scratch.ticks_ahead, scratch.newborn_only = 0, ticks_ahead, newborn_only
    for number in range(state.pools.count):
        pool = state.pools[number]
        if _is_steered(state, pool):
            add_block_jobs(scratch.jobs, pool, number, 0, _JOB_SIZE)
            for block in range(pool.blocks.count):
                total += pool.blocks[block].count if pool.blocks[block].has_newborn or not newborn_only else 0
    return total


@inline
def _advance_job(state: State, job: Job, alone: bool, aiming: Aiming) -> None:
    """Those of its blocks that need the World to themselves, or else the others."""
    scratch, pool = state.scratch.steering, state.pools[job.pool]
    for block in range(job.start, job.stop):
        if (pool.blocks[block].has_newborn or not scratch.newborn_only) and concerns_others(
            state, pool, block
        ) == alone:
            advance_block(state, pool, block, scratch.ticks_ahead, aiming)


@inline
def _do_job(state: State, number: int, aiming: Aiming) -> None:
    job = state.scratch.steering.jobs[number]
    if state.scratch.steering.ticks_ahead == AIM:
        for block in range(job.start, job.stop):
            aim_block(state, state.pools[job.pool], block, horizon_at(state, 1), aiming)
    else:
        _advance_job(state, job, False, aiming)


@inline
def _remove_marked(state: State, pool: Pool) -> None:
    before = pool.count
    for block in range(pool.blocks.count):
        if pool.blocks[block].has_dead:
            pool.blocks[block].has_dead = False
            remove_dead(state, pool, block, GONE)
    if pool.count < before:
        tidy_blocks(state, pool)


@inline
def _finish_advance(state: State) -> None:
    scratch, flows = state.scratch.steering, state.due.child_flows
    for number in range(scratch.jobs.count):
        _advance_job(state, scratch.jobs[number], True, scratch.aiming[0])
    for number in range(state.pools.count):
        if _is_steered(state, state.pools[number]):
            _remove_marked(state, state.pools[number])
    for place in range(flows.count - 1, -1, -1):
        child = flows.rows[place]
        if not state.emitters[child].frozen and not scratch.newborn_only:
            run_flows(state, child)
        if not state.emitters[child].first_flow:
            unlist(flows, child)
    scratch.count, state.scratch.stale = 0, True


@parallel_kernel
def steer(state: State, worker: int) -> None:
    """Do the planned jobs. Aiming and advancing share this kernel, since a thread may wake in time for the other."""
    scratch = state.scratch.steering
    queue = scratch.prewarm_queue if state.prewarming else scratch.queue
    if worker == 0:
        offer(queue, scratch.jobs.count)
    if sign_in(queue, worker):
        number = claim(queue)
        while number != NO_JOB:
            _do_job(state, number, scratch.aiming[worker])
            number = next_job(queue)
        sign_out(queue, worker)
    if worker == 0:
        wait_for(queue)
        if scratch.ticks_ahead != AIM:
            _finish_advance(state)


@inline
def _forced_blocks(state: State, pool: Pool) -> range:
    return range(pool.blocks.count if _is_steered(state, pool) and pool.features & _FORCED else 0)


@kernel
def sample_particles(state: State) -> int:
    """List, for the host's own forces, the particles that feel them; and forget what those last gave."""
    samples = state.scratch.steering.samples
    samples.count = 0
    for number in range(state.pools.count):
        pool = state.pools[number]
        for block in _forced_blocks(state, pool):
            reserve(samples, samples.count + BLOCK)
            for index in rows_of_block(pool, block):
                sample, age = samples[samples.count], legs(pool)[index].until
                sample.position, sample.velocity = place_of(state, pool, index, age)
                sample.age, forces.pushes(pool)[index].acceleration = age, float3(0.0, 0.0, 0.0)
                sample.groups = groups(state)[pool.blocks[block].params]
                samples.count += 1
    return samples.count


@kernel
def push_particles(state: State) -> None:
    """Hand each of those the acceleration that Python has written beside it."""
    row = 0
    for number in range(state.pools.count):
        pool = state.pools[number]
        for block in _forced_blocks(state, pool):
            for index in rows_of_block(pool, block):
                forces.pushes(pool)[index].acceleration = state.scratch.steering.samples[row].acceleration
                row += 1
