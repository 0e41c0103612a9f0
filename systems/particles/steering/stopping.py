"""Steered particles that stop where they are: to mark the end of a strip, or since they cannot go on."""

from math import inf

from acecs.components.tables.contacts import Query
from acecs.components.tables.content import Pacing
from acecs.components.tables.fields import FieldKind, Landing
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import (
    inline,
    routine,
)
from acecs.systems.collision.crushing import wedge
from acecs.systems.collision.motion import time_in_tick
from acecs.systems.emitters.groups import to_stored
from acecs.systems.particles.features import collide, ribbon, tail
from acecs.systems.particles.features.steering import groups, legs, motion_at
from acecs.systems.particles.features.trajectory import trajectories
from acecs.systems.particles.steering.aiming import (
    birth_time,
    life_of,
)

_RIBBON, LEAVES_STRIP = ribbon.FEATURE.bit, ribbon.FEATURE.bit | tail.FEATURE.bit


@routine
def linger(state: State, pool: Pool, index: int) -> None:
    """It marks where its strip ends: until a tail has run out, or the next particle of a ribbon has come."""
    leg, emitter = legs(pool)[index], state.emitters[pool.owners[index]]
    seconds = tail.durations(state)[emitter.params]
    if pool.features & _RIBBON:
        is_paced = state.content.params[emitter.params].pacing == Pacing.RATE and emitter.interval < inf
        seconds = 1.5 * max(ribbon.links(pool)[index].gap, emitter.interval if is_paced else 0.0) + state.tick_length
    stand_still(state, pool, index, birth_time(state, pool, index) + leg.until + seconds)
    leg.landing, leg.due = Landing.SPENT, min(leg.until, life_of(pool, index))


@inline
def stand_still(state: State, pool: Pool, index: int, horizon: float) -> None:
    leg, particle = legs(pool)[index], pool.particles[index]
    offset = to_stored(state.groups[pool.groups[index]], motion_at(state, pool, index, leg.until)[0])
    particle.start, particle.velocity = offset, offset * 0.0
    trajectories(pool)[index].pull = offset * 0.0
    leg.since, leg.until = leg.until, max(horizon - birth_time(state, pool, index), leg.until)


@routine
def stop_rattling(state: State, pool: Pool, index: int, query: Query) -> None:
    """Have one that stands still go with the colliders that it is caught between, which would otherwise pass it."""
    row, leg, group = collide.hits(pool)[index].field, legs(pool)[index], state.groups[pool.groups[index]]
    if 0 < row < state.fields.rows.count and state.fields.rows[row].kind != FieldKind.NONE and leg.until > leg.since:
        query.time = time_in_tick(state, birth_time(state, pool, index) + leg.since)
        query.path.start = group.home + pool.particles[index].start
        query.groups = groups(state)[group.params]
        leg.end_velocity = wedge(state, query, row, leg.until - leg.since)
        pool.particles[index].velocity, trajectories(pool)[index].pull = query.path.launch, query.path.pull
