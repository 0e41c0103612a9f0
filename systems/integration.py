"""Integration: evaluates every visible particle at the exact time of the frame (rules E3 to E6 and E17)."""

import math
from typing import Any

import numpy as np

from acecs.components.content import KINDS, SPIN, STYLE, WAVE, Recipe
from acecs.components.jit import (
    Vec,
    Vec3,
    append,
    claim,
    dot,
    f32,
    inline,
    joined,
    kernel,
    parallel_kernel,
    prefetch,
    quaternion,
    reserve,
    vec3f,
    vec4,
)
from acecs.components.particles import VISIBLE, Instance, Job, Output, Particle, Pool, Style
from acecs.components.state import State
from acecs.systems.shared.emitter_slots import site_of, snapped
from acecs.systems.shared.frames import circle, compose, sines
from acecs.systems.shared.pools import sweep

_JOB_SIZE = 8192  # A job's later passes find its particles still in cache.
_LOOK_AHEAD = 48  # Particles.
_NEAR = 512.0  # Metres. The origin of the buffers moves when its reference point is further off.
_ONE: Any = np.float32(1.0)
_ZERO: Any = np.float32(0.0)


@inline
def _life_fraction(particle: Particle, age: f32) -> f32:
    return min(age * particle.per_life, _ONE)


@inline
def _fly(state: State, output: Output, pool: Pool, job: Job, now: f32) -> None:
    """The parabola and the two ramps, which every particle has."""
    for index in range(job.start, job.stop):
        prefetch(pool.particles, index + _LOOK_AHEAD, 0)
        particle, site = pool.particles[index], state.sites[pool.owners[index]]
        age = now - particle.born
        fraction = _life_fraction(particle, age)
        pace = particle.velocity + particle.pull * age
        placed = (
            joined(site.position, 0.0) * output.site_weight
            + particle.start
            + pace * joined(vec3f(age, age, age), fraction)
        )
        instance = output.instances[index + job.shift]
        instance.position, instance.scale = placed.xyz, placed.w
        instance.translucency = particle.translucency + particle.fade * fraction
        instance.mesh, instance.layer = site.mesh, site.layer


@inline
def _wave(output: Output, pool: Pool, job: Job, now: f32) -> None:
    for index in range(job.start, job.stop):
        prefetch(pool.waves, index + _LOOK_AHEAD, 0)
        wave, age = pool.waves[index], now - pool.particles[index].born
        output.instances[index + job.shift].position += wave.amplitude * sines(wave.frequency * age + wave.phase)


@inline
def _spin(state: State, output: Output, pool: Pool, job: Job, now: f32) -> None:
    for index in range(job.start, job.stop):
        prefetch(pool.spins, index + _LOOK_AHEAD, 0)
        spin = pool.spins[index]
        half = circle(spin.frequency * (now - pool.particles[index].born))
        parent = spin.start + state.carriers[pool.owners[index]].quaternion
        output.rotations[index + job.shift].quaternion = compose(parent, quaternion(half.x, spin.axis * half.y))


@inline
def _drag(recipe: Recipe, particle: Particle, instance: Instance, age: float) -> Vec:
    """Trade the parabola for motion under linear drag, and return the velocity."""
    velocity, pull = particle.velocity.xyz, particle.pull.xyz
    if recipe.drag * age < 1e-5:
        return velocity + pull * (2 * age)
    lost = -math.expm1(-recipe.drag * age)
    coasted = lost / recipe.drag
    instance.position += velocity * (coasted - age) + pull * (2 * (age - coasted) / recipe.drag - age * age)
    return velocity * (1 - lost) + pull * (2 * coasted)


@inline
def _apply_curves(state: State, recipe: Recipe, instance: Instance, style: Style, fraction: f32) -> None:
    row = recipe.first_key
    while state.keys[row].until < fraction:
        row += 1
    key = state.keys[row]
    style.color = key.color + key.color_slope * fraction
    instance.scale *= key.scale + key.scale_slope * fraction
    opacity = (_ONE - instance.translucency) * (key.opacity + key.opacity_slope * fraction)
    instance.translucency = min(max(_ONE - opacity, _ZERO), _ONE)


@inline
def _style(state: State, output: Output, pool: Pool, job: Job, now: f32) -> None:
    for index in range(job.start, job.stop):
        particle, flair, emitter = pool.particles[index], pool.flairs[index], state.emitters[pool.owners[index]]
        instance, style = output.instances[index + job.shift], output.styles[index + job.shift]
        recipe, age = state.recipes[emitter.recipe], max(now - particle.born, _ZERO)
        fraction = _life_fraction(particle, age)
        _apply_curves(state, recipe, instance, style, fraction)
        style.color *= emitter.tint
        style.stretch = _drag(recipe, particle, instance, age) * recipe.stretch
        style.roll = flair.roll + flair.roll_rate * age
        style.frame = flair.first_frame + recipe.frames_per_second * age + recipe.frames_per_life * fraction
        if not pool.kind & SPIN:
            output.rotations[index + job.shift].quaternion = vec4(1.0, 0.0, 0.0, 0.0)


@parallel_kernel
def integrate(state: State, output: Output) -> None:
    """Do planned jobs until none is left. Any number of threads may run this at once."""
    now: Any = np.float32(state.now - state.epoch)
    number = claim(output.jobs_claimed, 0)
    while number < output.jobs.count:
        job = output.jobs[number]
        pool = state.pools[job.pool]
        _fly(state, output, pool, job, now)
        if pool.kind & WAVE:
            _wave(output, pool, job, now)
        if pool.kind & SPIN:
            _spin(state, output, pool, job, now)
        if pool.kind & STYLE:
            _style(state, output, pool, job, now)
        number = claim(output.jobs_claimed, 0)


@inline
def _keep_origin_near(state: State, point: Vec3) -> None:
    if dot(point - state.origin, point - state.origin) > _NEAR * _NEAR:
        state.origin, state.stale = snapped(point), True
        for row in range(1, state.emitters.count):
            state.sites[row].position = site_of(state, state.emitters[row]) - state.origin


@inline
def _add_jobs(output: Output, number: int, count: int, shift: int) -> None:
    for start in range(0, count, _JOB_SIZE):
        index = append(output.jobs)
        job = output.jobs[index]
        job.pool, job.start, job.stop, job.shift = number, start, min(start + _JOB_SIZE, count), shift


@kernel
def plan(state: State, output: Output) -> int:
    """Lay the visible pools end to end in the output, cut them into jobs, and count the particles."""
    if state.unsettled.count:
        sweep(state)
    total = output.jobs.count = output.rotations.count = output.styles.count = 0
    for kind in range(KINDS - 1, -1, -1):  # Styled, then spinning, then the rest.
        pool = state.pools[VISIBLE + kind]
        _add_jobs(output, VISIBLE + kind, pool.count, total)
        total += pool.count
        output.styles.count = total if kind >= STYLE else output.styles.count
        output.rotations.count = total if kind >= SPIN else output.rotations.count
    reserve(output.instances, total)
    reserve(output.rotations, output.rotations.count)
    reserve(output.styles, output.styles.count)
    reserve(output.jobs_claimed, 1)
    output.instances.count, output.jobs_claimed[0] = total, 0
    if total and not state.has_focus:
        first = state.emitters[state.pools[output.jobs[0].pool].owners[0]]
        _keep_origin_near(state, state.viewer if state.has_viewer else first.origin)
    return total


@kernel
def set_focus(state: State, point: Vec3) -> None:
    state.has_focus = True
    _keep_origin_near(state, point)
