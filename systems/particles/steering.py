"""Steering: aims steered particles at each tick, on several threads, and then carries out what befalls each one."""

from math import inf

from acecs.components.tables.content import Pacing
from acecs.components.tables.fields import Flight, Flights, Landing
from acecs.components.tables.particles import BLOCK, Pool
from acecs.components.tables.state import EventType, State
from acecs.jit import (
    ONE32,
    Vec,
    f32,
    float3,
    float4,
    inline,
    joined,
    kernel,
    length,
    parallel_kernel,
    reserve,
    routine,
)
from acecs.systems.particles.feature import Stage, block_stage
from acecs.systems.particles.features import FEATURES, collide, forces, speed
from acecs.systems.particles.features.children import PARENT, parents
from acecs.systems.particles.features.steering import Leg, drags, legs, motion_at
from acecs.systems.particles.features.trajectory import trajectories
from acecs.systems.shared.children import add_place, has_room, queue_child, run_flows, start_child
from acecs.systems.shared.crew import NO_JOB, add_jobs, claim, next_job, offer, sign_in, sign_out, wait_for
from acecs.systems.shared.drag import dragged
from acecs.systems.shared.due_lists import unlist
from acecs.systems.shared.emitters import burst_of
from acecs.systems.shared.event_queue import post
from acecs.systems.shared.frames import turn_from_up
from acecs.systems.shared.groups import to_stored
from acecs.systems.shared.pools import ages_here, drop_births, remove_particle
from acecs.systems.shared.rng import branch

_run_force_stages, _run_path_stages = block_stage(FEATURES, Stage.FORCE), block_stage(FEATURES, Stage.PATH)
_RETIMED, _COLLIDES, _FORCED = speed.FEATURE.bit, collide.COLLIDES, forces.FORCED
_JOB_SIZE = 2048
_SHORTEST = 1e-5  # Seconds.
_MOST_HITS = 32  # In a row with no tick between. After them it waits for the next.
_TRAIL, _DEATH = 1 << 40, 1 << 41  # The branches of a parent's key. Those of its hits count from 0.


@inline
def _slack(age: float) -> float:
    """Ages are float32, so those this close are the same."""
    return _SHORTEST + 4e-7 * age


@inline
def _birth_time(state: State, pool: Pool, index: int) -> float:
    return state.clock.epoch + pool.particles[index].start.w


@inline
def _life(pool: Pool, index: int) -> f32:
    life: f32 = ONE32 / pool.particles[index].velocity.w
    return life


@inline
def _take_off(state: State, pool: Pool, index: int, horizon: float, flight: Flight) -> bool:
    """Begin a flight where the particle's last leg ends. False if that leaves it no time."""
    leg, group, born = legs(pool)[index], state.groups[pool.groups[index]], _birth_time(state, pool, index)
    age = leg.until
    seconds = horizon - born - age
    if seconds < _slack(age):
        return False
    if seconds > state.tick_length + _slack(age):  # It is catching up, and keeps to the ticks that it missed.
        seconds -= (seconds - _slack(age)) // state.tick_length * state.tick_length
    flight.position, velocity = motion_at(state, pool, index, age)
    if leg.size < 0:
        leg.end_velocity, leg.size = velocity, -1.0 - leg.size
    flight.index, flight.params, flight.home, flight.time = index, group.params, group.home, born + age
    flight.size = group.zoom if group.is_local else leg.size
    leg.since, leg.until = age, age + seconds
    flight.seconds = flight.lasts = max(leg.until - age, _SHORTEST)
    flight.landing, flight.pace, flight.velocity = Landing.TICK, 1.0, leg.end_velocity
    if pool.features & _RETIMED:
        fraction = min((age + flight.seconds * 0.5) * pool.particles[index].velocity.w, ONE32)
        flight.pace = speed.speed_factor(state, group.params, fraction)
    flight.middle = flight.position + flight.velocity * (flight.seconds * flight.pace * 0.5)
    gravity = state.content.params[group.params].pull.vector * flight.size
    flight.acceleration = gravity * float3(-1.0, 1.0, 1.0) if group.mirrored else gravity
    return True


@inline
def _draw_path(state: State, flight: Flight) -> None:
    """The parabola that ends where steady acceleration and drag would take it."""
    drag, pace, seconds = drags(state)[flight.params], flight.pace, flight.seconds
    velocity, acceleration, span = flight.velocity, flight.acceleration, seconds * pace
    flight.launch = velocity * pace
    if drag == 0 or pace <= 0:
        flight.pull, flight.end_velocity = acceleration * (pace * pace * 0.5), velocity + acceleration * span
    else:
        reaches, leans = dragged(float4(drag, 0.0, 0.0, 0.0), float4(span, 0.0, 0.0, 0.0))
        way = (velocity + acceleration * (leans.x * 0.5)) * reaches.x
        if drag * span > 2:  # It stops within the tick, and a parabola that set off so fast would overshoot.
            flight.launch = way * (2.0 / seconds)
        flight.pull = (way / seconds - flight.launch) / seconds
        flight.end_velocity = velocity + (acceleration - velocity * drag) * reaches.x


@inline
def _set_due(pool: Pool, index: int) -> None:
    leg = legs(pool)[index]
    leg.due = min(leg.until, _life(pool, index))
    if pool.features & PARENT:
        leg.due = min(leg.due, parents(pool)[index].trail_due)


@inline
def _store(state: State, pool: Pool, flight: Flight) -> None:
    index = flight.index
    leg, particle, group = legs(pool)[index], pool.particles[index], state.groups[pool.groups[index]]
    particle.start = joined(to_stored(group, flight.position), particle.start.w)
    particle.velocity = joined(to_stored(group, flight.launch), particle.velocity.w)
    trajectories(pool)[index].pull = to_stored(group, flight.pull)
    leg.landing, leg.end_velocity = flight.landing, flight.end_velocity
    if flight.landing != Landing.TICK:
        leg.until = leg.since + flight.lasts
        leg.end_velocity = flight.velocity + (flight.end_velocity - flight.velocity) * (flight.lasts / flight.seconds)
    _set_due(pool, index)


@routine
def _aim(state: State, pool: Pool, first: int, stop: int, horizon: float, flights: Flights) -> int:
    """Give a new leg to those of at most BLOCK particles that have come to the end of one, and count them."""
    count = 0
    for index in range(first, stop):
        if _needs_leg(legs(pool)[index], state.clock.now - _birth_time(state, pool, index)):
            count += _take_off(state, pool, index, horizon, flights.rows[count])
    _run_force_stages(state, pool, flights, count)
    for i in range(count):
        _draw_path(state, flights.rows[i])
    _run_path_stages(state, pool, flights, count)
    for i in range(count):
        _store(state, pool, flights.rows[i])
    return count


@inline
def _needs_leg(leg: Leg, age: float) -> bool:
    """Whether it has come to the end of one, with nothing on it left to carry out."""
    return (leg.landing == Landing.TICK) & (leg.due >= leg.until) & (leg.until <= age + _slack(age))


@inline
def _is_steered(state: State, pool: Pool) -> bool:
    return pool.count > 0 and pool.is_steered and ages_here(state, pool)


@kernel
def plan_aims(state: State) -> int:
    """Cut the steered pools into jobs, and count their particles."""
    jobs, total = state.scratch.steering.jobs, 0
    jobs.count = 0
    for number in range(state.pools.count):
        if _is_steered(state, state.pools[number]):
            add_jobs(jobs, number, state.pools[number].count, 0, _JOB_SIZE)
            total += state.pools[number].count
    return total


@parallel_kernel
def aim_all(state: State, worker: int) -> None:
    """Do the planned jobs. Each particle's aim depends on nothing that another's writes."""
    scratch = state.scratch.steering
    if worker == 0:
        offer(scratch.crew, scratch.jobs.count)
    if sign_in(scratch.crew, worker):
        number = claim(scratch.crew)
        while number != NO_JOB:
            job, horizon = scratch.jobs[number], (state.clock.tick + 1) * state.tick_length
            for first in range(job.start, job.stop, BLOCK):
                _aim(
                    state, state.pools[job.pool], first, min(first + BLOCK, job.stop), horizon, scratch.flights[worker]
                )
            number = next_job(scratch.crew)
        sign_out(scratch.crew, worker)
    if worker == 0:
        wait_for(scratch.crew)


@inline
def _place_of(state: State, pool: Pool, index: int, age: f32) -> tuple[Vec, Vec]:
    offset, velocity = motion_at(state, pool, index, age)
    return state.groups[pool.groups[index]].home + offset, velocity


@inline
def _frame_of(state: State, pool: Pool, index: int) -> Vec:
    group = state.groups[pool.groups[index]]
    return group.carrier if group.is_local else state.emitters[pool.owners[index]].rotation


@routine
def _trail(state: State, pool: Pool, index: int, now: f32) -> None:
    """Queue the birth that is due on a particle's trail, and work out when the next is."""
    parent, child = parents(pool)[index], state.emitters[pool.owners[index]].child_rows.trail
    age, parent.trail_due = parent.trail_due, inf
    position, velocity = _place_of(state, pool, index, age)
    key, time = branch(parent.key, _TRAIL), _birth_time(state, pool, index) + age
    if child < 0:
        start_child(state, child, position, _frame_of(state, pool, index), velocity, key, time)  # That counts it.
        return
    emitter, place = state.emitters[child], add_place(state, position, _frame_of(state, pool, index), velocity, key)
    params, wait = state.content.params[emitter.params], emitter.interval
    if parent.trailed < 0:
        queue_child(state, child, place, -burst_of(state, emitter), burst_of(state, emitter), time, 0.0)
        parent.trailed = 0
    elif params.pacing == Pacing.RATE or parent.progress >= 1 - _SHORTEST:
        queue_child(state, child, place, parent.trailed, 1, time, 0.0)
        parent.trailed, parent.progress = parent.trailed + 1, 0.0
    if params.pacing == Pacing.SPACING:
        pace = length(velocity) / emitter.interval  # Births a second, until it is measured again.
        wait = min((1 - parent.progress) / pace, state.tick_length)
        parent.progress += wait * pace
    wait = max(wait, _SHORTEST)
    if not has_room(state, child) and age + wait < now:
        drop_births(state, int((now - age) / wait))
        wait += now - age
    if params.flows and (params.total_seconds == 0 or age + wait <= params.total_seconds + _SHORTEST):
        parent.trail_due = max(age + wait, age * (1 + 2e-7))


@routine
def _announce_hit(state: State, pool: Pool, index: int, posts: bool) -> None:
    age, hit, emitter = legs(pool)[index].until, collide.hits(pool)[index], state.emitters[pool.owners[index]]
    position, velocity = _place_of(state, pool, index, age)
    time = _birth_time(state, pool, index) + age
    if posts:
        event = post(state, state.objects[emitter.object], EventType.PARTICLE_HIT, emitter.params, position)
        event.time, event.serial, event.normal, event.velocity = time, hit.entity, hit.normal, velocity
    if pool.features & PARENT:
        parent = parents(pool)[index]
        key, parent.hits = branch(parent.key, parent.hits), parent.hits + 1
        start_child(state, emitter.child_rows.on_hit, position, turn_from_up(hit.normal), velocity, key, time)


@inline
def _hit(state: State, pool: Pool, index: int) -> bool:
    """Bounce a particle at the end of its leg. False if it dies of that. Most need not fetch their emitter's row."""
    leg, hit, group = legs(pool)[index], collide.hits(pool)[index], state.groups[pool.groups[index]]
    params = collide.parameters(state)[group.params]
    pool.particles[index].start += joined(to_stored(group, hit.normal * hit.depth), 0.0)
    if hit.is_felt and (params.posts or pool.features & PARENT != 0):
        _announce_hit(state, pool, index, params.posts)
    leg.landing = Landing.TICK
    leg.end_velocity += hit.kick
    return not params.dies


@inline
def _die(state: State, pool: Pool, index: int, age: f32) -> None:
    owner = pool.owners[index]
    if pool.features & PARENT:
        position, velocity = _place_of(state, pool, index, age)
        key, time = branch(parents(pool)[index].key, _DEATH), _birth_time(state, pool, index) + age
        child = state.emitters[owner].child_rows.on_death
        start_child(state, child, position, _frame_of(state, pool, index), velocity, key, time)
    state.tallies[owner].live -= 1
    state.counts.particles -= 1
    remove_particle(pool, index)


@inline
def _stand_still(state: State, pool: Pool, index: int, horizon: float) -> None:
    leg, particle = legs(pool)[index], pool.particles[index]
    offset = to_stored(state.groups[pool.groups[index]], motion_at(state, pool, index, leg.until)[0])
    particle.start, particle.velocity = joined(offset, particle.start.w), joined(offset * 0.0, particle.velocity.w)
    trajectories(pool)[index].pull = offset * 0.0
    leg.since, leg.until = leg.until, max(horizon - _birth_time(state, pool, index), leg.until)


@routine
def _advance(state: State, pool: Pool, index: int, now: f32, horizon: float) -> None:
    """Carry out, in order, all that befalls a particle up to an age."""
    leg, life, hits = legs(pool)[index], _life(pool, index), 0
    while leg.due <= now:
        age = leg.due
        if pool.features & PARENT and parents(pool)[index].trail_due <= age:
            _trail(state, pool, index, now)
        elif (
            life <= age
            or leg.landing == Landing.ARRIVAL
            or (leg.landing == Landing.HIT and not _hit(state, pool, index))
        ):
            _die(state, pool, index, age)
            return
        else:
            hits = hits + 1 if leg.until - leg.since < state.tick_length / _MOST_HITS else 0
            if hits > _MOST_HITS:
                _stand_still(state, pool, index, horizon)
                hits = 0
            elif not _aim(state, pool, index, index + 1, horizon, state.scratch.steering.flights[0]):
                return  # It has reached the tick, which will aim it.
        _set_due(pool, index)


@kernel
def advance(state: State, ticks_ahead: int, newborn_only: bool) -> int:
    """Bring steered particles up to now, on legs that end at the latest tick or the next. Counts the batches queued."""
    horizon, now = (state.clock.tick + ticks_ahead) * state.tick_length, state.clock.now - state.clock.epoch
    for number in range(state.pools.count):
        pool = state.pools[number]
        first, stop = pool.advanced if newborn_only else 0, pool.count if _is_steered(state, pool) else 0
        for index in range(stop - 1, first - 1, -1):
            leg, age = legs(pool)[index], now - pool.particles[index].start.w
            waits = ticks_ahead == 0 and _needs_leg(leg, age) and leg.until > age - _slack(age)
            if not waits and leg.due <= age + _SHORTEST / 2:
                _advance(state, pool, index, age + _SHORTEST / 2, horizon)
        pool.advanced = pool.count
    flows = state.due.child_flows
    for place in range(flows.count - 1, -1, -1):
        child = flows.rows[place]
        if not state.emitters[child].frozen and not newborn_only:
            run_flows(state, child)
        if not state.emitters[child].first_flow:
            unlist(flows, child)
    state.scratch.steering.count, state.scratch.stale = 0, True
    return state.scratch.batches.count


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
            sample.position, sample.velocity = _place_of(state, pool, index, age)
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
