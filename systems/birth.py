"""Birth: what a particle draws, folded into the terms that integration evaluates (rules E1 to E5 and E16)."""

import math

import numpy as np

from acecs.assets import Motion
from acecs.components.content import OWN_COURSE, SPIN, STYLE, WAVE, Recipe, Shape
from acecs.components.jit import (
    ONE32,
    ZERO32,
    Vec,
    Vec3f,
    dot,
    f32,
    inline,
    joined,
    kernel,
    length,
    prefetch,
    rotate,
    u64,
    vec3f,
)
from acecs.components.jit.layout import CACHE_LINE
from acecs.components.particles import EmitterRow, Flair, Order, Pool, Spin, Wave
from acecs.components.state import TOLERANCE, State
from acecs.systems.shared.courses import draw_course, draw_vector
from acecs.systems.shared.dice import Draw, branch, signed, uniform
from acecs.systems.shared.emitter_slots import lag_at
from acecs.systems.shared.frames import TURN, circle, unit
from acecs.systems.shared.pools import make_room, ticks_in

_LOOK_AHEAD = 4
_INSTANT = 1e-5  # Seconds. A shorter life is lost in the rounding of float32 ages.


@inline
def _on_sphere(depth: f32, turns: f32) -> Vec:
    """A point of the unit sphere, `depth` below its top."""
    return circle(turns) * math.sqrt(max(depth * (ONE32 - depth + ONE32), ZERO32)) + vec3f(0.0, 0.0, ONE32 - depth)


@inline
def _draw_heading(state: State, recipe: Recipe, dice: u64) -> Vec:
    """The vector `a`, or any as long within its cone."""
    if recipe.cone_depth == 0:
        return recipe.a.vector
    point = _on_sphere(uniform(state, dice, Draw.TILT) * recipe.cone_depth, uniform(state, dice, Draw.HEADING))
    return recipe.cone_x * point.x + recipe.cone_y * point.y + recipe.a.vector * point.z


@inline
def _draw_place(state: State, recipe: Recipe, dice: u64) -> tuple[Vec, Vec]:
    """The birth offset in the parent's frame, and the direction in which it lies."""
    low, high, u = recipe.min_offset, recipe.max_offset, uniform(state, dice, Draw.RADIUS)
    cube = vec3f(signed(state, dice, Draw.X), signed(state, dice, Draw.Y), signed(state, dice, Draw.Z))
    if recipe.shape == Shape.RETAIL:
        outward = unit(cube - recipe.axis * dot(cube, recipe.axis))
        return outward * (low + u * (high - low)), outward
    if recipe.shape == Shape.BOX:
        return cube * recipe.axis, unit(cube * recipe.axis)
    if recipe.shape == Shape.RING:
        around = circle(uniform(state, dice, Draw.X))
        outward = recipe.ring_x * around.x + recipe.ring_y * around.y
        return outward * math.sqrt(low * low + u * (high * high - low * low)), outward
    outward = _on_sphere(ONE32 + cube.z, uniform(state, dice, Draw.X))
    if low == 0:  # The largest of three draws is spread as the cube root of one, and far cheaper.
        return outward * (high * max(u, uniform(state, dice, Draw.Y), uniform(state, dice, Draw.C))), outward
    return outward * (low * low * low + u * (high * high * high - low * low * low)) ** (1 / 3), outward


@inline
def _explode(state: State, dice: u64, outward: Vec3f, a: Vec3f, c: Vec3f) -> Vec:
    first = Draw.HEADING - (dot(outward, outward) == 0)  # With no offset, its length was not drawn.
    bearing, elevation = circle(signed(state, dice, first) / 2), circle(signed(state, dice, first + 1) / 2)
    return unit(c * (bearing * elevation.x + vec3f(0.0, 0.0, elevation.y))) * a.x + vec3f(0.0, 0.0, a.z)


@inline
def _set_wave(wave: Wave, amplitude: Vec3f, radians_per_second: Vec3f, phase_y: float) -> None:
    wave.amplitude, wave.frequency = amplitude, joined(radians_per_second * (1 / TURN), phase_y)


@inline
def _set_spin(spin: Spin, emitter: EmitterRow, follow: bool, c: Vec3f) -> None:
    speed = length(c)
    spin.start = emitter.rotation * (0.0 if follow else 1.0)
    spin.axis = joined(c * (ONE32 / speed if speed > 1e-20 else ZERO32), speed * (0.5 / TURN))


@inline
def _set_flair(state: State, flair: Flair, recipe: Recipe, dice: u64) -> None:
    flair.roll = recipe.roll + signed(state, dice, Draw.ROLL) * recipe.roll_rand
    flair.roll_rate = recipe.roll_rate + signed(state, dice, Draw.ROLL_RATE) * recipe.roll_rate_rand
    flair.first_frame = uniform(state, dice, Draw.FIRST_FRAME) * recipe.first_frame_rand


@inline
def _draw_motion(state: State, emitter: EmitterRow, dice: u64, pool: Pool, index: int) -> tuple[Vec, Vec]:
    """The start and velocity of a particle; its wave or spin goes straight into the pool."""
    recipe = state.recipes[emitter.recipe]
    start, heading, outward = emitter.arm, _draw_heading(state, recipe, dice), vec3f(0.0, 0.0, 0.0)
    if recipe.shape != Shape.POINT:
        offset, outward = _draw_place(state, recipe, dice)
        start += rotate(emitter.rotation, offset * emitter.size)
        heading += outward * recipe.radial_speed
    a = draw_vector(state, recipe.a, emitter, dice, Draw.A, heading)
    if not (pool.kind & (WAVE | SPIN) or recipe.law == Motion.Explode):
        return start, a
    c = draw_vector(state, recipe.c, emitter, dice, Draw.C, recipe.c.vector)
    if recipe.law == Motion.Explode:
        return start, _explode(state, dice, outward, a, c)
    if recipe.law == Motion.Implode:
        _set_wave(pool.waves[index], start * c, vec3f(a.x, a.x, a.x), 0.25)  # A quarter turn makes a cosine.
        return start * c, a * 0.0
    if recipe.law == Motion.Swarm:
        b = draw_vector(state, recipe.b, emitter, dice, Draw.B, recipe.b.vector)
        _set_wave(pool.waves[index], c * emitter.size, b, 0.0)
    else:
        _set_spin(pool.spins[index], emitter, recipe.follow, c)
    return start, a


@inline
def _give_birth(state: State, row: int, pool: Pool, dice: u64, time: float) -> None:
    emitter = state.emitters[row]
    recipe = state.recipes[emitter.recipe]
    lifespan, born = recipe.lifespan, time - state.epoch
    if recipe.lifespan_rand != 0:
        lifespan += signed(state, dice, Draw.LIFESPAN) * recipe.lifespan_rand
    if lifespan < _INSTANT:
        born, lifespan = born + max(lifespan, 0.0) - 2 * _INSTANT, _INSTANT  # It is at its end from the start.
    death = ticks_in(state, born + lifespan)
    if death <= state.tick - state.epoch_tick and time < state.now - TOLERANCE:
        return  # It lived and died before the latest tick.
    index = pool.count
    pool.count = index + 1
    pool.sites[index], pool.owners[index], pool.deaths[index] = emitter.site, row, death
    start, velocity = _draw_motion(state, emitter, dice, pool, index)
    if emitter.lagging and not recipe.follow:
        lag = lag_at(state, emitter, time)
        start += vec3f(lag.x, lag.y, lag.z)
    particle = pool.particles[index]
    particle.start = joined(start + emitter.base, born)
    particle.velocity = joined(velocity * emitter.size, ONE32 / np.float32(lifespan))
    if pool.kind & OWN_COURSE:
        draw_course(state, emitter, dice, pool.courses[index])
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
        soon = state.orders[min(index + _LOOK_AHEAD, state.orders.count - 1)].emitter
        prefetch(state.emitters, soon, 0)
        prefetch(state.emitters, soon, CACHE_LINE)
        order = state.orders[index]
        unmade = order.count - _fill_order(state, order)
        if unmade:
            state.tallies[order.emitter].live -= unmade
            state.counts.particles -= unmade
    state.orders.count = 0
    state.stale = True
