"""Steering: aims steered particles at each tick, and then advances them, both on several threads."""

from acecs.components.tables.fields import Flights
from acecs.components.tables.particles import BLOCK, Pool
from acecs.components.tables.state import State
from acecs.jit import append, float3, inline, kernel, parallel_kernel, reserve
from acecs.systems.core.due_lists import unlist
from acecs.systems.core.jobs import NO_JOB, claim, next_job, offer, sign_in, sign_out, wait_for
from acecs.systems.emitters.children import run_flows
from acecs.systems.emitters.pools import ages_here
from acecs.systems.particles.features import forces
from acecs.systems.particles.features.steering import legs
from acecs.systems.particles.steering.advancing import JOB_SIZE, JOB_WORDS, advance_apart, advance_rest, place_of
from acecs.systems.particles.steering.aiming import aim, horizon_at

AIM = -1  # In place of how many ticks ahead an advance's legs end.
_FORCED = forces.FORCED


@inline
def _is_steered(state: State, pool: Pool) -> bool:
    return pool.count > 0 and pool.is_steered and ages_here(state, pool)


@kernel
def plan_steering(state: State, ticks_ahead: int, newborn_only: bool) -> int:
    """Cut the steered pools into jobs, each from its end, and count their particles."""
    scratch, total = state.scratch.steering, 0
    scratch.jobs.count, scratch.ticks_ahead, scratch.newborn_only = 0, ticks_ahead, newborn_only
    for number in range(state.pools.count):
        pool = state.pools[number]
        first = pool.advanced if newborn_only else 0
        for stop in range(pool.count if _is_steered(state, pool) else 0, first, -JOB_SIZE):
            row = append(scratch.jobs)
            job = scratch.jobs[row]
            job.pool, job.start, job.stop = number, max(stop - JOB_SIZE, first), stop
            total += job.stop - job.start
    reserve(scratch.left, scratch.jobs.count * JOB_WORDS)
    return total


@inline
def _do_job(state: State, number: int, flights: Flights) -> None:
    job, ticks_ahead = state.scratch.steering.jobs[number], state.scratch.steering.ticks_ahead
    if ticks_ahead == AIM:
        for first in range(job.start, job.stop, BLOCK):
            aim(state, state.pools[job.pool], first, min(first + BLOCK, job.stop), horizon_at(state, 1), flights)
    else:
        advance_apart(state, job, ticks_ahead, number * JOB_WORDS, flights)


@inline
def _finish_advance(state: State) -> None:
    scratch, flows = state.scratch.steering, state.due.child_flows
    for number in range(scratch.jobs.count):
        advance_rest(state, scratch.jobs[number], scratch.ticks_ahead, number * JOB_WORDS, scratch.flights[0])
    for number in range(state.pools.count):
        state.pools[number].advanced = state.pools[number].count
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
            _do_job(state, number, scratch.flights[worker])
            number = next_job(queue)
        sign_out(queue, worker)
    if worker == 0:
        wait_for(queue)
        if scratch.ticks_ahead != AIM:
            _finish_advance(state)


@kernel
def sample_particles(state: State) -> int:
    """List, for the host's own forces, the particles that feel them; and forget what those last gave."""
    samples = state.scratch.steering.samples
    samples.count = 0
    for number in range(state.pools.count):
        pool = state.pools[number]
        for index in range(pool.count if _is_steered(state, pool) and pool.features & _FORCED else 0):
            reserve(samples, samples.count + pool.count - index)
            sample, age = samples[samples.count], legs(pool)[index].until
            sample.position, sample.velocity = place_of(state, pool, index, age)
            sample.age, forces.pushes(pool)[index].acceleration = age, float3(0.0, 0.0, 0.0)
            samples.count += 1
    return samples.count


@kernel
def push_particles(state: State) -> None:
    """Hand each of those the acceleration that Python has written beside it."""
    row = 0
    for number in range(state.pools.count):
        pool = state.pools[number]
        for index in range(pool.count if _is_steered(state, pool) and pool.features & _FORCED else 0):
            forces.pushes(pool)[index].acceleration = state.scratch.steering.samples[row].acceleration
            row += 1


def new_flights() -> Flights:
    flights = Flights()
    flights.rows.extend(BLOCK)
    return flights
