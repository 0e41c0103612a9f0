"""Birth: what a particle draws, folded into the terms that evaluation needs (rules E1 to E5 and E16)."""

import math

import numpy as np

from acecs.components.tables.content import EmitterParams, Shape
from acecs.components.tables.fields import BirthPlace
from acecs.components.tables.particles import Birth, BirthBatch, EmitterRow, Pool
from acecs.components.tables.state import TOLERANCE, State
from acecs.jit import (
    CACHE_LINE,
    ONE32,
    ZERO32,
    Float3,
    Vec,
    compose,
    dot,
    f32,
    float3,
    inline,
    kernel,
    prefetch,
    rotate,
    routine,
    u64,
)
from acecs.systems.core.frames import circle, inverse, unit
from acecs.systems.core.interpolation import carrier_lag, is_turning, lag_at, turn_at
from acecs.systems.core.rng import Draw, branch, signed, uniform
from acecs.systems.emitters.blocks import free_row, occupy
from acecs.systems.emitters.budget import thin_births
from acecs.systems.emitters.groups import to_stored
from acecs.systems.emitters.pools import drop_births, ticks_in
from acecs.systems.emitters.trajectories import draw_vector
from acecs.systems.emitters.uneven import true_time
from acecs.systems.particles.feature import Stage, birth_stage, mask_of
from acecs.systems.particles.features import FEATURES

_run_shape_stages, _run_birth_stages = birth_stage(FEATURES, Stage.SHAPE), birth_stage(FEATURES, Stage.BIRTH)
_STAGED = mask_of(FEATURES, Stage.SHAPE, Stage.BIRTH)
_run_born_stages, _HAS_BORN = birth_stage(FEATURES, Stage.BORN), mask_of(FEATURES, Stage.BORN)
_LOOK_AHEAD = 4
_INSTANT = 1e-5  # Seconds. A shorter life is lost in the rounding of float32 ages.


@inline
def _on_sphere(depth: f32, turns: f32) -> Vec:
    """A point of the unit sphere, `depth` below its top."""
    return circle(turns) * math.sqrt(max(depth * (ONE32 - depth + ONE32), ZERO32)) + float3(0.0, 0.0, ONE32 - depth)


@inline
def _draw_heading(params: EmitterParams, key: u64) -> Vec:
    """The vector `a`, or any as long within its cone."""
    if params.cone_depth == 0:
        return params.a.vector
    point = _on_sphere(uniform(key, Draw.TILT) * params.cone_depth, uniform(key, Draw.HEADING))
    return params.cone_x * point.x + params.cone_y * point.y + params.a.vector * point.z


@inline
def _draw_place(params: EmitterParams, key: u64) -> tuple[Vec, Vec]:
    """The birth offset in the parent's frame, and the direction in which it lies."""
    low, high, u = params.min_offset, params.max_offset, uniform(key, Draw.RADIUS)
    cube = float3(signed(key, Draw.X), signed(key, Draw.Y), signed(key, Draw.Z))
    if params.shape == Shape.RETAIL:
        outward = unit(cube - params.axis * dot(cube, params.axis))
        return outward * (low + u * (high - low)), outward
    if params.shape == Shape.BOX:
        return cube * params.axis, unit(cube * params.axis)
    if params.shape == Shape.RING:
        around = circle(uniform(key, Draw.X))
        outward = params.ring_x * around.x + params.ring_y * around.y
        return outward * math.sqrt(low * low + u * (high * high - low * low)), outward
    outward = _on_sphere(ONE32 + cube.z, uniform(key, Draw.X))
    if low == 0:  # The largest of three draws is spread as the cube root of one, and far cheaper.
        return outward * (high * max(u, uniform(key, Draw.Y), uniform(key, Draw.C))), outward
    return outward * (low * low * low + u * (high * high * high - low * low * low)) ** (1 / 3), outward


@inline
def _launch(params: EmitterParams, emitter: EmitterRow, key: u64, offset: Float3, heading: Float3) -> tuple[Vec, Vec]:
    """The start and velocity, in world axes, of an offset and heading in the parent's frame."""
    start = emitter.arm + rotate(emitter.rotation, offset * emitter.size)
    return start, draw_vector(params.a, emitter, key, Draw.A, heading * emitter.speed)


@routine
def _run_features(state: State, pool: Pool, birth: Birth, features: int) -> None:
    params, emitter = state.content.params[birth.params], state.emitters[birth.emitter]
    _run_shape_stages(state, pool, birth, features)
    heading = birth.heading + birth.outward * params.radial_speed
    birth.start, birth.velocity = _launch(params, emitter, birth.key, birth.offset, heading)
    _run_birth_stages(state, pool, birth, features)


@inline
def _draw_motion(
    state: State, pool: Pool, index: int, row: int, place: int, number: int, key: u64, time: float, lifespan: float
) -> tuple[Vec, Vec]:
    emitter = state.emitters[row]
    params = state.content.params[emitter.params]
    heading, features = _draw_heading(params, key), params.features | pool.features
    offset = outward = float3(0.0, 0.0, 0.0)
    if params.shape != Shape.POINT:
        offset, outward = _draw_place(params, key)
    elif not features & _STAGED:
        return emitter.arm, draw_vector(params.a, emitter, key, Draw.A, heading * emitter.speed)
    if not features & _STAGED:
        return _launch(params, emitter, key, offset, heading + outward * params.radial_speed)
    birth = state.scratch.birth
    birth.emitter, birth.params, birth.index, birth.number = row, emitter.params, index, number
    birth.key, birth.time, birth.lifespan, birth.place = key, time, lifespan, place
    birth.offset, birth.outward, birth.heading = offset, outward, heading
    _run_features(state, pool, birth, features)
    return birth.start, birth.velocity


@inline
def _take_room(params: EmitterParams, emitter: EmitterRow) -> bool:
    if params.max_particles == 0:
        return True
    emitter.room -= 1
    return emitter.room >= 0


@routine
def _go_back(state: State, emitter: EmitterRow, time: float, start: Float3, velocity: Float3) -> tuple[Vec, Vec]:
    """Take a birth back to where its emitter was at its time."""
    if is_turning(emitter):
        turn = turn_at(state, emitter, time)
        start, velocity = emitter.arm + rotate(turn, start - emitter.arm), rotate(turn, velocity)
    lag = lag_at(state, emitter, time)
    return start + float3(lag.x, lag.y, lag.z), velocity


@routine
def _displace(
    state: State, emitter: EmitterRow, place: BirthPlace, time: float, start: Float3, velocity: Float3
) -> tuple[Vec, Vec]:
    """Take a birth from its emitter's anchor and frame to a place of its own."""
    group = state.groups[emitter.group]
    offset, added = place.position - group.home, place.added
    if group.is_local:
        lag, turned, _ = carrier_lag(state, emitter, time)
        offset, added = rotate(inverse(turned), offset - lag), rotate(inverse(turned), added)
        turn = compose(inverse(compose(turned, group.carrier)), place.rotation)
    else:
        turn = compose(place.rotation, inverse(emitter.rotation))
    start = to_stored(group, offset) + rotate(turn, start - emitter.arm) - emitter.base
    added = to_stored(group, added) * (emitter.speed / emitter.size if emitter.size > 0 else ZERO32)
    return start, rotate(turn, velocity) + added


@routine
def _finish_birth(state: State, pool: Pool, index: int, row: int, number: int) -> None:
    birth = state.scratch.birth
    birth.emitter, birth.params, birth.index, birth.number = row, state.emitters[row].params, index, number
    _run_born_stages(state, pool, birth, pool.features)


@inline
def _give_birth(state: State, row: int, pool: Pool, place: int, number: int, time: float) -> None:
    emitter, clock = state.emitters[row], state.clock
    params, key = (
        state.content.params[emitter.params],
        branch(state.scratch.steering.places[place].key if place else emitter.key, number),
    )
    lifespan, born = params.lifespan, time - (emitter.frozen_epoch if emitter.frozen else clock.epoch)
    if params.lifespan_rand != 0:
        lifespan += signed(key, Draw.LIFESPAN) * params.lifespan_rand
    if params.is_plain and (lifespan < 0 or not _take_room(params, emitter)):
        return
    if lifespan < _INSTANT:
        born, lifespan = born + max(lifespan, 0.0) - 2 * _INSTANT, _INSTANT  # It is at its end from the start.
    death = ticks_in(state, born + lifespan)
    if death <= clock.tick - clock.epoch_tick and time < clock.now - TOLERANCE and not pool.is_steered:
        return  # It lived and died before the latest tick.
    index = free_row(pool, emitter)
    if index < 0:
        drop_births(state, 1)
        return
    start, velocity = _draw_motion(state, pool, index, row, place, number, key, time, lifespan)
    if place:
        start, velocity = _displace(state, emitter, state.scratch.steering.places[place], time, start, velocity)
    elif emitter.lagging and not params.follow:
        start, velocity = _go_back(state, emitter, time, start, velocity)
    occupy(pool, index, row, emitter, death)
    particle = pool.particles[index]
    particle.start, particle.born = start + emitter.base, born
    particle.velocity, particle.per_life = velocity * emitter.size, ONE32 / np.float32(lifespan)
    if pool.features & _HAS_BORN:
        _finish_birth(state, pool, index, row, number)


@routine
def _uneven_time(state: State, batch: BirthBatch, number: int, even_time: float) -> float:
    emitter = state.emitters[batch.emitter]
    key, began = emitter.key, emitter.created
    if batch.place:
        key, began = state.scratch.steering.places[batch.place].key, state.scratch.steering.places[batch.place].began
    time = true_time(state, state.content.params[emitter.params], key, number, began, even_time, batch.time_step)
    return min(max(time, began), state.clock.now)  # Thinning, which numbers births anew, may take it past either.


@inline
def _make_batch(state: State, batch: BirthBatch) -> int:
    """Returns how many particles it made."""
    row, count = batch.emitter, batch.count
    if state.populations[row].pool < 0:
        return 0  # Destroyed by a later hook of the same dispatch.
    pool = state.pools[state.populations[row].pool]
    before = pool.count
    dropped = state.counts.dropped
    is_uneven = state.content.params[state.emitters[row].params].is_uneven and batch.time_step > 0
    for number in range(count):
        if state.counts.dropped > dropped:  # Asking for memory again would be slow, and would fail again.
            drop_births(state, count - number)
            break
        time = batch.first_time + number * batch.time_step
        if is_uneven:
            time = _uneven_time(state, batch, batch.first_number + number, time)
        _give_birth(state, row, pool, batch.place, batch.first_number + number, time)
    return pool.count - before


@kernel
def give_births(state: State) -> None:
    """Make the particles that have been queued. This must come before any migration."""
    if state.counts.particles > state.budget or state.load.share < 1:
        thin_births(state)
    for index in range(state.scratch.batches.count):
        soon = state.scratch.batches[min(index + _LOOK_AHEAD, state.scratch.batches.count - 1)].emitter
        prefetch(state.emitters, soon, 0)
        prefetch(state.emitters, soon, CACHE_LINE)
        batch = state.scratch.batches[index]
        unmade = batch.count - _make_batch(state, batch)
        if unmade:
            state.populations[batch.emitter].live -= unmade
            state.counts.particles -= unmade
    state.scratch.batches.count = state.scratch.steering.places.count = 0
    state.scratch.stale = True
