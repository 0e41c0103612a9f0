"""Birth: what a particle draws, folded into the terms that integration evaluates (rules E1 to E5 and E16)."""

import math

import numpy as np

from acecs.assets import Motion
from acecs.components.tables.content import OWN_TRAJECTORY, SPIN, STYLE, WAVE, EmitterParams, Shape
from acecs.components.tables.particles import BirthBatch, EmitterRow, Pool, Spin, SpriteState, Wave
from acecs.components.tables.state import TOLERANCE, State
from acecs.jit import (
    ONE32,
    ZERO32,
    Float3,
    Vec,
    dot,
    f32,
    float3,
    inline,
    joined,
    kernel,
    length,
    prefetch,
    rotate,
    u64,
)
from acecs.jit.layout import CACHE_LINE
from acecs.systems.shared.emitters import lag_at
from acecs.systems.shared.frames import TURN, circle, unit
from acecs.systems.shared.pools import make_room, ticks_in
from acecs.systems.shared.rng import Draw, branch, signed, uniform
from acecs.systems.shared.trajectories import draw_trajectory, draw_vector

_LOOK_AHEAD = 4
_INSTANT = 1e-5  # Seconds. A shorter life is lost in the rounding of float32 ages.


@inline
def _on_sphere(depth: f32, turns: f32) -> Vec:
    """A point of the unit sphere, `depth` below its top."""
    return circle(turns) * math.sqrt(max(depth * (ONE32 - depth + ONE32), ZERO32)) + float3(0.0, 0.0, ONE32 - depth)


@inline
def _draw_heading(state: State, params: EmitterParams, rng: u64) -> Vec:
    """The vector `a`, or any as long within its cone."""
    if params.cone_depth == 0:
        return params.a.vector
    point = _on_sphere(uniform(state, rng, Draw.TILT) * params.cone_depth, uniform(state, rng, Draw.HEADING))
    return params.cone_x * point.x + params.cone_y * point.y + params.a.vector * point.z


@inline
def _draw_place(state: State, params: EmitterParams, rng: u64) -> tuple[Vec, Vec]:
    """The birth offset in the parent's frame, and the direction in which it lies."""
    low, high, u = params.min_offset, params.max_offset, uniform(state, rng, Draw.RADIUS)
    cube = float3(signed(state, rng, Draw.X), signed(state, rng, Draw.Y), signed(state, rng, Draw.Z))
    if params.shape == Shape.RETAIL:
        outward = unit(cube - params.axis * dot(cube, params.axis))
        return outward * (low + u * (high - low)), outward
    if params.shape == Shape.BOX:
        return cube * params.axis, unit(cube * params.axis)
    if params.shape == Shape.RING:
        around = circle(uniform(state, rng, Draw.X))
        outward = params.ring_x * around.x + params.ring_y * around.y
        return outward * math.sqrt(low * low + u * (high * high - low * low)), outward
    outward = _on_sphere(ONE32 + cube.z, uniform(state, rng, Draw.X))
    if low == 0:  # The largest of three draws is spread as the cube root of one, and far cheaper.
        return outward * (high * max(u, uniform(state, rng, Draw.Y), uniform(state, rng, Draw.C))), outward
    return outward * (low * low * low + u * (high * high * high - low * low * low)) ** (1 / 3), outward


@inline
def _explode(state: State, rng: u64, outward: Float3, a: Float3, c: Float3) -> Vec:
    first = Draw.HEADING - (dot(outward, outward) == 0)  # With no offset, its length was not drawn.
    bearing, elevation = circle(signed(state, rng, first) / 2), circle(signed(state, rng, first + 1) / 2)
    return unit(c * (bearing * elevation.x + float3(0.0, 0.0, elevation.y))) * a.x + float3(0.0, 0.0, a.z)


@inline
def _set_wave(wave: Wave, amplitude: Float3, radians_per_second: Float3, phase_y: float) -> None:
    wave.amplitude, wave.frequency = amplitude, joined(radians_per_second * (1 / TURN), phase_y)


@inline
def _set_spin(spin: Spin, emitter: EmitterRow, follow: bool, c: Float3) -> None:
    speed = length(c)
    spin.start = emitter.rotation * (0.0 if follow else 1.0)
    spin.axis = joined(c * (ONE32 / speed if speed > 1e-20 else ZERO32), speed * (0.5 / TURN))


@inline
def _set_sprite(state: State, sprite: SpriteState, params: EmitterParams, rng: u64) -> None:
    sprite.roll = params.roll + signed(state, rng, Draw.ROLL) * params.roll_rand
    sprite.roll_rate = params.roll_rate + signed(state, rng, Draw.ROLL_RATE) * params.roll_rate_rand
    sprite.first_frame = uniform(state, rng, Draw.FIRST_FRAME) * params.first_frame_rand


@inline
def _draw_motion(state: State, emitter: EmitterRow, rng: u64, pool: Pool, index: int) -> tuple[Vec, Vec]:
    """The start and velocity of a particle; its wave or spin goes straight into the pool."""
    params = state.params[emitter.params]
    start, heading, outward = emitter.arm, _draw_heading(state, params, rng), float3(0.0, 0.0, 0.0)
    if params.shape != Shape.POINT:
        offset, outward = _draw_place(state, params, rng)
        start += rotate(emitter.rotation, offset * emitter.size)
        heading += outward * params.radial_speed
    a = draw_vector(state, params.a, emitter, rng, Draw.A, heading)
    if not (pool.kind & (WAVE | SPIN) or params.law == Motion.Explode):
        return start, a
    c = draw_vector(state, params.c, emitter, rng, Draw.C, params.c.vector)
    if params.law == Motion.Explode:
        return start, _explode(state, rng, outward, a, c)
    if params.law == Motion.Implode:
        _set_wave(pool.waves[index], start * c, float3(a.x, a.x, a.x), 0.25)  # A quarter turn makes a cosine.
        return start * c, a * 0.0
    if params.law == Motion.Swarm:
        b = draw_vector(state, params.b, emitter, rng, Draw.B, params.b.vector)
        _set_wave(pool.waves[index], c * emitter.size, b, 0.0)
    else:
        _set_spin(pool.spins[index], emitter, params.follow, c)
    return start, a


@inline
def _give_birth(state: State, row: int, pool: Pool, rng: u64, time: float) -> None:
    emitter = state.emitters[row]
    params = state.params[emitter.params]
    lifespan, born = params.lifespan, time - state.epoch
    if params.lifespan_rand != 0:
        lifespan += signed(state, rng, Draw.LIFESPAN) * params.lifespan_rand
    if lifespan < _INSTANT:
        born, lifespan = born + max(lifespan, 0.0) - 2 * _INSTANT, _INSTANT  # It is at its end from the start.
    death = ticks_in(state, born + lifespan)
    if death <= state.tick - state.epoch_tick and time < state.now - TOLERANCE:
        return  # It lived and died before the latest tick.
    index = pool.count
    pool.count = index + 1
    pool.groups[index], pool.owners[index], pool.deaths[index] = emitter.group, row, death
    start, velocity = _draw_motion(state, emitter, rng, pool, index)
    if emitter.lagging and not params.follow:
        lag = lag_at(state, emitter, time)
        start += float3(lag.x, lag.y, lag.z)
    particle = pool.particles[index]
    particle.start = joined(start + emitter.base, born)
    particle.velocity = joined(velocity * emitter.size, ONE32 / np.float32(lifespan))
    if pool.kind & OWN_TRAJECTORY:
        draw_trajectory(state, emitter, rng, pool.trajectories[index])
    if pool.kind & STYLE:
        _set_sprite(state, pool.sprites[index], params, rng)


@inline
def _fill_order(state: State, order: BirthBatch) -> int:
    """Returns how many particles it made."""
    row = order.emitter
    if state.tallies[row].pool < 0:
        return 0  # Destroyed by a later hook of the same dispatch.
    pool = state.pools[state.tallies[row].pool]
    before = pool.count
    if before + order.count > pool.room:
        make_room(pool, before + order.count)
    for number in range(order.count):
        rng = branch(state.emitters[row].key, order.first_number + number)
        _give_birth(state, row, pool, rng, order.first_time + number * order.time_step)
    return pool.count - before


@kernel
def give_births(state: State) -> None:
    """Make the particles that have been ordered. This must come before any sweep."""
    for index in range(state.batches.count):
        soon = state.batches[min(index + _LOOK_AHEAD, state.batches.count - 1)].emitter
        prefetch(state.emitters, soon, 0)
        prefetch(state.emitters, soon, CACHE_LINE)
        order = state.batches[index]
        unmade = order.count - _fill_order(state, order)
        if unmade:
            state.tallies[order.emitter].live -= unmade
            state.counts.particles -= unmade
    state.batches.count = 0
    state.stale = True
