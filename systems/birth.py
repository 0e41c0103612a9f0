"""Birth: what a particle draws, folded into the terms that integration evaluates (rules E1 to E5 and E16)."""

import math
from typing import Any

import numpy as np

from acecs.assets import Motion
from acecs.components.content import SPIN, STYLE, WAVE, Ranged, Recipe, Shape
from acecs.components.jit import Vec, Vec3f, dot, f32, inline, joined, kernel, u64, vec3f
from acecs.components.particles import EmitterRow, Flair, Order, Particle, Pool, Spin, Wave
from acecs.components.state import TOLERANCE, State
from acecs.systems.shared.dice import branch, signed, uniform
from acecs.systems.shared.emitter_slots import lag_at
from acecs.systems.shared.frames import TURN, circle, length, rotate, unit
from acecs.systems.shared.pools import make_room, ticks_in

# The draws of rule E1, in its order. Plain emitters use the same ones where they mean the same.
_LIFESPAN, _FINAL_TRANS, _START_TRANS, _FINAL_SCALE, _START_SCALE, _C, _B, _A, _Z, _Y, _X, _RADIUS = range(12)
_HEADING, _TILT, _ROLL, _ROLL_RATE, _FIRST_FRAME = range(12, 17)

_ZERO: Any = np.float32(0.0)  # A Python float would widen float32 arithmetic.
_ONE: Any = np.float32(1.0)
_SHORTEST_LIFE = 1e-12
_INSTANT = 1e-4  # Seconds. A shorter life is lost in the rounding of float32 ages.


@inline
def _draw_vector(state: State, ranged: Ranged, emitter: EmitterRow, dice: u64, draw: int, vector: Vec3f) -> Vec:
    drawn = vector * (ranged.low + uniform(state, dice, draw) * ranged.span)
    return rotate(emitter.rotation, drawn) if ranged.local else drawn


@inline
def _on_sphere(depth: f32, turns: f32) -> Vec:
    """A point of the unit sphere, `depth` below its top."""
    return circle(turns) * math.sqrt(max(depth * (_ONE - depth + _ONE), _ZERO)) + vec3f(0.0, 0.0, _ONE - depth)


@inline
def _draw_heading(state: State, recipe: Recipe, dice: u64) -> Vec:
    """The vector `a`, or any as long within its cone."""
    if recipe.cone_depth == 0:
        return recipe.a.vector
    point = _on_sphere(uniform(state, dice, _TILT) * recipe.cone_depth, uniform(state, dice, _HEADING))
    return recipe.cone_x * point.x + recipe.cone_y * point.y + recipe.a.vector * point.z


@inline
def _draw_place(state: State, recipe: Recipe, dice: u64) -> tuple[Vec, Vec]:
    """The birth offset in the parent's frame, and the direction in which it lies."""
    low, high, u = recipe.min_offset, recipe.max_offset, uniform(state, dice, _RADIUS)
    cube = vec3f(signed(state, dice, _X), signed(state, dice, _Y), signed(state, dice, _Z))
    if recipe.shape == Shape.RETAIL:
        outward = unit(cube - recipe.axis * dot(cube, recipe.axis))
        return outward * (low + u * (high - low)), outward
    if recipe.shape == Shape.BOX:
        return cube * recipe.axis, unit(cube * recipe.axis)
    if recipe.shape == Shape.RING:
        around = circle(uniform(state, dice, _X))
        outward = recipe.ring_x * around.x + recipe.ring_y * around.y
        return outward * math.sqrt(low * low + u * (high * high - low * low)), outward
    outward = _on_sphere(_ONE + cube.z, uniform(state, dice, _X))
    if low == 0:  # The largest of three draws is spread as the cube root of one, and far cheaper.
        return outward * (high * max(u, uniform(state, dice, _Y), uniform(state, dice, _C))), outward
    return outward * (low * low * low + u * (high * high * high - low * low * low)) ** (1 / 3), outward


@inline
def _explode(state: State, dice: u64, outward: Vec3f, a: Vec3f, c: Vec3f) -> Vec:
    first = _HEADING if dot(outward, outward) > 0 else _RADIUS  # With no offset, its length was not drawn.
    bearing, elevation = circle(signed(state, dice, first) / 2), circle(signed(state, dice, first + 1) / 2)
    return unit(c * (bearing * elevation.x + vec3f(0.0, 0.0, elevation.y))) * a.x + vec3f(0.0, 0.0, a.z)


@inline
def _set_wave(wave: Wave, amplitude: Vec3f, radians_per_second: Vec3f, phase_y: float) -> None:
    wave.amplitude, wave.frequency = amplitude, radians_per_second * (1 / TURN)
    wave.phase = vec3f(0.25, phase_y, 0.25)  # A quarter turn makes the sine a cosine.


@inline
def _set_spin(spin: Spin, emitter: EmitterRow, follow: bool, c: Vec3f) -> None:
    speed = length(c)
    spin.start = emitter.rotation * (0.0 if follow else 1.0)
    spin.axis, spin.frequency = c * (1.0 / speed if speed > 1e-20 else 0.0), speed * (0.5 / TURN)


@inline
def _set_flair(state: State, flair: Flair, recipe: Recipe, dice: u64) -> None:
    flair.roll = recipe.roll + signed(state, dice, _ROLL) * recipe.roll_rand
    flair.roll_rate = recipe.roll_rate + signed(state, dice, _ROLL_RATE) * recipe.roll_rate_rand
    flair.first_frame = uniform(state, dice, _FIRST_FRAME) * recipe.first_frame_rand


@inline
def _draw_motion(state: State, emitter: EmitterRow, dice: u64, pool: Pool, index: int) -> tuple[Vec, Vec, Vec]:
    """The start, velocity and pull of a particle; its wave or spin goes straight into the pool."""
    recipe = state.recipes[emitter.recipe]
    place, outward = emitter.offset, vec3f(0.0, 0.0, 0.0)
    if recipe.shape != Shape.POINT:
        offset, outward = _draw_place(state, recipe, dice)
        place += offset * emitter.size
    start = rotate(emitter.rotation, place)
    heading = _draw_heading(state, recipe, dice) + outward * recipe.radial_speed
    a = _draw_vector(state, recipe.a, emitter, dice, _A, heading)
    b = _draw_vector(state, recipe.b, emitter, dice, _B, recipe.b.vector)
    if not (pool.kind & (WAVE | SPIN) or recipe.law == Motion.Explode):
        return start, a, b * 0.5
    c = _draw_vector(state, recipe.c, emitter, dice, _C, recipe.c.vector)
    if recipe.law == Motion.Explode:
        return start, _explode(state, dice, outward, a, c), b
    if recipe.law == Motion.Implode:
        _set_wave(pool.waves[index], start * c, vec3f(a.x, a.x, a.x), 0.25)
        return start * c, a * 0.0, b
    if recipe.law == Motion.Swarm:
        _set_wave(pool.waves[index], c * emitter.size, b, 0.0)
        return start, a, b * 0.0
    _set_spin(pool.spins[index], emitter, recipe.follow, c)
    return start, a, b * 0.5


@inline
def _draw_scales(state: State, recipe: Recipe, dice: u64) -> tuple[float, float]:
    start, final = recipe.start_scale, recipe.final_scale
    if recipe.scale_rand != 0:
        start += signed(state, dice, _START_SCALE) * recipe.scale_rand
        final += signed(state, dice, _FINAL_SCALE) * recipe.scale_rand
    elif recipe.scale_jitter != 0:
        factor = _ONE + signed(state, dice, _START_SCALE) * recipe.scale_jitter
        start, final = start * factor, final * factor
    return min(max(start, recipe.min_scale), recipe.max_scale), min(max(final, recipe.min_scale), recipe.max_scale)


@inline
def _draw_fade(state: State, recipe: Recipe, dice: u64, particle: Particle) -> None:
    start, final = recipe.start_trans, recipe.final_trans
    if recipe.trans_rand != 0:
        start += signed(state, dice, _START_TRANS) * recipe.trans_rand
        final += signed(state, dice, _FINAL_TRANS) * recipe.trans_rand
    particle.translucency = min(max(start, _ZERO), _ONE)
    particle.fade = min(max(final, _ZERO), _ONE) - particle.translucency


@inline
def _skip_to_end(particle: Particle) -> None:
    particle.start = joined(particle.start.xyz, particle.start.w + particle.velocity.w)
    particle.velocity = joined(particle.velocity.xyz, 0.0)
    particle.translucency, particle.fade = particle.translucency + particle.fade, 0.0


@inline
def _give_birth(state: State, row: int, pool: Pool, dice: u64, time: float) -> None:
    emitter = state.emitters[row]
    recipe = state.recipes[emitter.recipe]
    lifespan = max(recipe.lifespan + signed(state, dice, _LIFESPAN) * recipe.lifespan_rand, _SHORTEST_LIFE)
    born = time - state.epoch
    death = ticks_in(state, born + lifespan)
    if death <= state.tick - state.epoch_tick and time < state.now - TOLERANCE:
        return  # It lived and died before the latest tick.
    index = pool.count
    pool.count = index + 1
    pool.owners[index], pool.deaths[index] = row, death
    start, velocity, pull = _draw_motion(state, emitter, dice, pool, index)
    if emitter.lagging and not recipe.follow:
        lag = lag_at(state, emitter, time)
        start += vec3f(lag.x, lag.y, lag.z)
    start_scale, final_scale = _draw_scales(state, recipe, dice)
    particle = pool.particles[index]
    particle.start = joined(start + emitter.base, start_scale * emitter.size)
    particle.velocity = joined(velocity, final_scale - start_scale) * emitter.size
    particle.pull = joined(pull, 0.0) * emitter.size
    particle.born, particle.per_life = born, _ONE / np.float32(lifespan)
    _draw_fade(state, recipe, dice, particle)
    if lifespan < _INSTANT:
        _skip_to_end(particle)
    if pool.kind & STYLE:
        _set_flair(state, pool.flairs[index], recipe, dice)


@inline
def _fill_order(state: State, order: Order) -> int:
    """Returns how many particles it made."""
    row = order.emitter
    if state.tallies[row].pool < 0:
        return 0  # Destroyed by a later hook of the same dispatch.
    pool = state.pools[state.tallies[row].pool]
    before = pool.count
    if before + order.count > pool.room:
        make_room(pool, before + order.count)
    for number in range(order.count):
        dice = branch(state.emitters[row].key, order.first_number + number)
        _give_birth(state, row, pool, dice, order.first_time + number * order.time_step)
    return pool.count - before


@kernel
def give_births(state: State) -> None:
    """Make the particles that have been ordered. This must come before any sweep."""
    for index in range(state.orders.count):
        order = state.orders[index]
        unmade = order.count - _fill_order(state, order)
        if unmade:
            state.tallies[order.emitter].live -= unmade
            state.counts.particles -= unmade
    state.orders.count = 0
    state.stale = True
