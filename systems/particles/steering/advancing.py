"""Advancing: carries out what befalls steered particles on their legs: trails, hits, arrivals and deaths."""

from math import inf

from acecs.components.tables.content import Pacing
from acecs.components.tables.fields import Flights, Landing
from acecs.components.tables.particles import BLOCK, Job, Pool
from acecs.components.tables.state import EventType, State
from acecs.jit import Vec, f32, inline, joined, length, prefetch, routine
from acecs.jit.packing import bit_length
from acecs.systems.core.event_queue import post
from acecs.systems.core.frames import turn_from_up
from acecs.systems.core.rng import branch
from acecs.systems.emitters.children import add_place, has_room, queue_child, start_child
from acecs.systems.emitters.groups import to_stored
from acecs.systems.emitters.pacing import burst_of
from acecs.systems.emitters.pools import drop_births, remove_particle
from acecs.systems.particles.features import collide, seek
from acecs.systems.particles.features.children import PARENT, parents
from acecs.systems.particles.features.steering import legs, motion_at
from acecs.systems.particles.features.trajectory import trajectories
from acecs.systems.particles.steering.aiming import (
    SHORTEST,
    aim,
    birth_time,
    horizon_at,
    life_of,
    needs_leg,
    slack_at,
    update_due,
)

JOB_WORDS, _WORD_BITS = 64, 32
JOB_SIZE = JOB_WORDS * _WORD_BITS
_COLLIDES, _SEEKS = collide.COLLIDES, seek.FEATURE.bit
_MOST_HITS = 32  # In a row with no tick between. After them it waits for the next.
_TRAIL, _DEATH = 1 << 40, 1 << 41  # The branches of a parent's key. Those of its hits count from 0.


@inline
def place_of(state: State, pool: Pool, index: int, age: f32) -> tuple[Vec, Vec]:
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
    position, velocity = place_of(state, pool, index, age)
    key, time = branch(parent.key, _TRAIL), birth_time(state, pool, index) + age
    if child < 0:
        start_child(state, child, position, _frame_of(state, pool, index), velocity, key, time)  # That counts it.
        return
    emitter, place = state.emitters[child], add_place(state, position, _frame_of(state, pool, index), velocity, key)
    params, wait = state.content.params[emitter.params], emitter.interval
    if parent.trailed < 0:
        queue_child(state, child, place, -burst_of(state, emitter), burst_of(state, emitter), time, 0.0)
        parent.trailed = 0
    elif params.pacing == Pacing.RATE or parent.progress >= 1 - SHORTEST:
        queue_child(state, child, place, parent.trailed, 1, time, 0.0)
        parent.trailed, parent.progress = parent.trailed + 1, 0.0
    if params.pacing == Pacing.SPACING:
        pace = length(velocity) / emitter.interval  # Births a second, until it is measured again.
        wait = min((1 - parent.progress) / pace, state.tick_length)
        parent.progress += wait * pace
    wait = max(wait, SHORTEST)
    if not has_room(state, child) and age + wait < now:
        drop_births(state, int((now - age) / wait))
        wait += now - age
    if params.flows and (params.total_seconds == 0 or age + wait <= params.total_seconds + SHORTEST):
        parent.trail_due = max(age + wait, age * (1 + 2e-7))


@routine
def _announce_hit(state: State, pool: Pool, index: int, posts: bool) -> None:
    age, hit, emitter = legs(pool)[index].until, collide.hits(pool)[index], state.emitters[pool.owners[index]]
    position, velocity = place_of(state, pool, index, age)
    time = birth_time(state, pool, index) + age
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
        position, velocity = place_of(state, pool, index, age)
        key, time = branch(parents(pool)[index].key, _DEATH), birth_time(state, pool, index) + age
        child = state.emitters[owner].child_rows.on_death
        start_child(state, child, position, _frame_of(state, pool, index), velocity, key, time)
    state.populations[owner].live -= 1
    state.counts.particles -= 1
    remove_particle(pool, index)


@inline
def _stand_still(state: State, pool: Pool, index: int, horizon: float) -> None:
    leg, particle = legs(pool)[index], pool.particles[index]
    offset = to_stored(state.groups[pool.groups[index]], motion_at(state, pool, index, leg.until)[0])
    particle.start, particle.velocity = joined(offset, particle.start.w), joined(offset * 0.0, particle.velocity.w)
    trajectories(pool)[index].pull = offset * 0.0
    leg.since, leg.until = leg.until, max(horizon - birth_time(state, pool, index), leg.until)


@inline
def _concerns_others(state: State, pool: Pool, index: int, now: f32) -> bool:
    """Whether what befalls a particle up to an age may write to more than its own rows."""
    if pool.features & (PARENT | _SEEKS) or life_of(pool, index) <= now:
        return True
    if not pool.features & _COLLIDES:
        return False
    params = collide.parameters(state)[state.groups[pool.groups[index]].params]
    return params.posts or params.dies


@routine
def _advance(state: State, pool: Pool, index: int, now: f32, horizon: float, flights: Flights) -> None:
    """Carry out, in order, all that befalls a particle up to an age."""
    leg, life, hits = legs(pool)[index], life_of(pool, index), 0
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
            elif not aim(state, pool, index, index + 1, horizon, flights):
                return  # It has reached the tick, which will aim it.
        update_due(pool, index)


@routine
def advance_apart(state: State, job: Job, ticks_ahead: int, left: int, flights: Flights) -> None:
    """Bring up to now those of a job that concern no others. The rest get a bit in the words from `left` on."""
    pool, words, now = state.pools[job.pool], state.scratch.steering.left, state.clock.now - state.clock.epoch
    for word in range(left, left + JOB_WORDS):
        words[word] = 0
    for index in range(job.start, job.stop):
        prefetch(pool.particles, index + BLOCK, 0)
        prefetch(legs(pool), index + BLOCK, 0)
        leg, age = legs(pool)[index], now - pool.particles[index].start.w
        waits = ticks_ahead == 0 and needs_leg(leg, age) and leg.until > age - slack_at(age)
        if not waits and leg.due <= age + SHORTEST / 2:
            if _concerns_others(state, pool, index, age + SHORTEST / 2):
                words[left + (index - job.start) // _WORD_BITS] |= 1 << (index - job.start) % _WORD_BITS
            else:
                _advance(state, pool, index, age + SHORTEST / 2, horizon_at(state, ticks_ahead), flights)


@inline
def advance_rest(state: State, job: Job, ticks_ahead: int, left: int, flights: Flights) -> None:
    """On one thread, and from the last, since a death moves the last particle of the pool."""
    pool, now = state.pools[job.pool], state.clock.now - state.clock.epoch
    for word in range(JOB_WORDS - 1, -1, -1):
        bits = state.scratch.steering.left[left + word]
        while bits:
            bit = bit_length(bits) - 1
            bits, index = bits ^ 1 << bit, job.start + word * _WORD_BITS + bit
            age = now - pool.particles[index].start.w
            _advance(state, pool, index, age + SHORTEST / 2, horizon_at(state, ticks_ahead), flights)
