"""Advancing: carries out what befalls steered particles on their legs: trails, hits, arrivals and deaths."""

from math import inf

from acecs.components.tables.contacts import Query
from acecs.components.tables.content import Pacing
from acecs.components.tables.fields import Advance, Aiming, Landing
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import EventType, State
from acecs.jit import (
    BLOCK,
    BLOCK_BITS,
    Vec,
    as_f32,
    as_i32,
    compose,
    f32,
    inline,
    length,
    padded,
    rotate,
    routine,
    vectorized,
)
from acecs.systems.core.event_queue import post
from acecs.systems.core.frames import turn_from_up
from acecs.systems.core.interpolation import carrier_lag
from acecs.systems.core.rng import branch
from acecs.systems.core.selection import list_chosen
from acecs.systems.emitters.children import add_place, has_room, queue_child, start_child
from acecs.systems.emitters.groups import frame_rotation
from acecs.systems.emitters.pacing import burst_of
from acecs.systems.emitters.pools import drop_births
from acecs.systems.emitters.uneven import true_time
from acecs.systems.particles.features import collide
from acecs.systems.particles.features.children import PARENT, parents
from acecs.systems.particles.features.ended import REPORTS, report_end
from acecs.systems.particles.features.follow import FOLLOWS
from acecs.systems.particles.features.steering import legs, motion_at
from acecs.systems.particles.steering.aiming import (
    SHORTEST,
    aim_pending,
    birth_time,
    horizon_at,
    life_of,
    needs_leg,
    slack_at,
    update_due,
)
from acecs.systems.particles.steering.parent_looks import note_looks
from acecs.systems.particles.steering.stopping import LEAVES_STRIP, linger, stand_still, stop_rattling

GONE = -(2**31)  # The tick of death of one that waits to be removed.
_MOST_HITS = 32  # In a row with no tick between. After them it waits for the next.
_COLLIDES = collide.COLLIDES
_TRAIL, _DEATH = 1 << 40, 1 << 41  # The branches of a parent's key. Those of its hits count from 0.


@inline
def place_of(state: State, pool: Pool, index: int, age: f32) -> tuple[Vec, Vec]:
    (offset, velocity), home = motion_at(state, pool, index, age), state.groups[pool.groups[index]].home
    if not pool.features & FOLLOWS:
        return home + offset, velocity
    lag, turn, _ = carrier_lag(state, state.emitters[pool.owners[index]], birth_time(state, pool, index) + age)
    return home + lag + rotate(turn, offset), rotate(turn, velocity)


@inline
def _frame_of(state: State, pool: Pool, index: int, time: float) -> Vec:
    emitter = state.emitters[pool.owners[index]]
    return compose(carrier_lag(state, emitter, time)[1], frame_rotation(state, emitter))


@routine
def _trail(state: State, pool: Pool, index: int, now: f32) -> None:
    """Queue the birth that is due on a particle's trail, and work out when the next is."""
    parent, child = parents(pool)[index], state.emitters[pool.owners[index]].child_rows.trail
    age, parent.trail_due = parent.trail_due, inf
    position, velocity = place_of(state, pool, index, age)
    key, time = branch(parent.key, _TRAIL), birth_time(state, pool, index) + age
    if child < 0:
        start_child(state, child, position, _frame_of(state, pool, index, time), velocity, key, time)  # That counts it.
        return
    note_looks(state, pool, index, age, child)
    emitter = state.emitters[child]
    place = add_place(state, position, _frame_of(state, pool, index, time), velocity, key)
    params, wait = state.content.params[emitter.params], emitter.interval
    if parent.trailed < 0:
        queue_child(state, child, place, -burst_of(state, emitter), burst_of(state, emitter), time, 0.0)
        parent.trailed = 0
    elif params.pacing == Pacing.RATE or parent.progress >= 1 - SHORTEST:
        queue_child(state, child, place, parent.trailed, 1, time, 0.0)
        parent.trailed, parent.progress = parent.trailed + 1, 0.0
    if params.is_uneven:
        wait = true_time(state, params, key, parent.trailed, 0.0, (parent.trailed + 1) * wait, wait) - age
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
        note_looks(state, pool, index, age, emitter.child_rows.on_hit)
        start_child(state, emitter.child_rows.on_hit, position, turn_from_up(hit.normal), velocity, key, time)


@inline
def _hit(state: State, pool: Pool, index: int) -> bool:
    """Bounce a particle at the end of its leg. False if it dies of that. Most need not fetch their emitter's row."""
    leg, hit, group = legs(pool)[index], collide.hits(pool)[index], state.groups[pool.groups[index]]
    params = collide.parameters(state)[group.params]
    if (params.posts or pool.features & PARENT != 0) and hit.is_felt:
        _announce_hit(state, pool, index, params.posts)
    leg.landing = Landing.TICK
    return not params.dies


@inline
def _die(state: State, pool: Pool, index: int, age: f32) -> None:
    owner = pool.owners[index]
    if pool.features & PARENT:
        position, velocity = place_of(state, pool, index, age)
        key, time = branch(parents(pool)[index].key, _DEATH), birth_time(state, pool, index) + age
        child = state.emitters[owner].child_rows.on_death
        note_looks(state, pool, index, age, child)
        start_child(state, child, position, _frame_of(state, pool, index, time), velocity, key, time)
    if pool.features & LEAVES_STRIP and age < life_of(pool, index):
        linger(state, pool, index)
    else:
        _remove(pool, index)


@inline
def _remove(pool: Pool, index: int) -> None:
    legs(pool)[index].landing, pool.deaths[index] = Landing.DEATH, GONE
    pool.blocks[index >> BLOCK_BITS].has_dead = True


@inline
def concerns_others(state: State, pool: Pool, number: int) -> bool:
    """Whether what befalls a block's particles may write to more than its own rows."""
    return pool.features & (PARENT | REPORTS) != 0 or collide.parameters(state)[pool.blocks[number].params].posts


@inline
def _advance(state: State, pool: Pool, index: int, progress: Advance, horizon: float, query: Query) -> bool:
    """Carry out, in order, what befalls a particle up to now. True if it needs another leg first."""
    leg, now = legs(pool)[index], progress.age
    while leg.due <= now:
        age, landing = leg.due, leg.landing
        if leg.landing == Landing.SPENT:
            _remove(pool, index)
            return False
        if pool.features & PARENT and parents(pool)[index].trail_due <= age:
            _trail(state, pool, index, now)
        elif (
            life_of(pool, index) <= age
            or leg.landing == Landing.ARRIVAL
            or (leg.landing == Landing.HIT and not _hit(state, pool, index))
        ):
            if pool.features & REPORTS:
                report_end(state, pool, index, age, Landing.TICK.value if life_of(pool, index) <= age else landing)
            _die(state, pool, index, age)
            if leg.landing == Landing.SPENT:
                continue
            return False
        else:
            is_quick = leg.until - leg.since < state.tick_length / _MOST_HITS
            progress.quick_hits = progress.quick_hits + 1 if is_quick else 0
            if progress.quick_hits <= _MOST_HITS:
                return True
            stand_still(state, pool, index, horizon)
            if pool.features & (_COLLIDES | FOLLOWS) == _COLLIDES:
                stop_rattling(state, pool, index, query)
            progress.quick_hits = 0
        update_due(pool, index)
    return False


@vectorized
def _list_due(state: State, pool: Pool, number: int, at_tick: bool, aiming: Aiming) -> int:
    """At a tick, those whose legs end there wait to be aimed together."""
    own, particles, count = legs(pool)[number * BLOCK], pool.particles[number * BLOCK], pool.blocks[number].count
    now, total = state.clock.now - state.clock.epoch, as_i32(0)
    for i in padded(count):
        age, advance = as_f32(now - particles[i].born), aiming.advances[i]
        waits = at_tick & needs_leg(own[i], age) & (own[i].until > age - slack_at(age))
        advance.age, advance.quick_hits = age + SHORTEST / 2.0, 0
        aiming.pending[i].target = (own[i].due <= advance.age) & (not waits)
        total = as_i32(total | aiming.pending[i].target)
    return list_chosen(aiming.pending, count) if total else 0


@routine
def advance_block(state: State, pool: Pool, number: int, ticks_ahead: int, aiming: Aiming) -> None:
    """Bring its particles up to now. Those that die are only marked."""
    pending, horizon = aiming.pending, horizon_at(state, ticks_ahead)
    count = _list_due(state, pool, number, ticks_ahead == 0, aiming)
    pool.blocks[number].has_newborn = False
    while count:
        waiting = 0
        for i in range(count):
            lane = pending[waiting].source = pending[i].source
            waiting += _advance(state, pool, number * BLOCK + lane, aiming.advances[lane], horizon, aiming.query)
        count = aim_pending(state, pool, number, waiting, horizon, aiming) if waiting else 0
