"""Integration: evaluates every visible particle at the exact time of the frame (rules E3 to E6 and E17)."""

from typing import Any

import numpy as np

from acecs.components.content import KINDS, OWN_COURSE, SPIN, STYLE, WAVE
from acecs.components.jit import (
    Vec,
    Vec2f,
    Vec3,
    Vec3f,
    Vec4f,
    append,
    atomic_add,
    atomic_read,
    atomic_swap,
    compose,
    dot,
    f32,
    inline,
    kernel,
    last_lanes,
    least,
    most,
    parallel_kernel,
    prefetch,
    quaternion,
    reserve,
    vec3f,
    vec4f,
    write_five,
)
from acecs.components.jit.layout import CACHE_LINE
from acecs.components.particles import VISIBLE, Course, Instance, Job, Output, Pool, Site
from acecs.components.state import State
from acecs.systems.shared.frames import sines
from acecs.systems.shared.sites import snapped
from acecs.systems.shared.styles import curved, dragged, key_at

_JOB_SIZE = 8192  # Particles. The last thread to finish keeps the others waiting for at most this many.
_LOOK_AHEAD = 128  # Particles.
_UNCLAIMED, _UNFINISHED = 0, 8  # Rows of `Output.progress`, a cache line apart.
_NEAR = 512.0  # Metres. The origin of the buffers moves when its reference point is further off.


@inline
def _course(pool: Pool, index: int, site: Site, kind: int) -> Course:
    return pool.courses[index] if kind & OWN_COURSE else site.course


@inline
def _position(output: Output, pool: Pool, index: int, site: Site, age: f32, reach: f32, lean: f32, kind: int) -> Vec:
    """The parabola, which every particle has, and any wave. `reach` and `lean` are the age, unless there is drag."""
    particle, pull = pool.particles[index], _course(pool, index, site, kind).pull
    position = site.position * output.site_weight + particle.start.xyz + (particle.velocity.xyz + pull * lean) * reach
    if kind & WAVE:
        wave = pool.waves[index]
        position += wave.amplitude * sines(wave.frequency.xyz * age + vec3f(0.25, wave.frequency.w, 0.25))
    return position


@inline
def _look(course: Course, fraction: f32) -> Vec:
    return course.look + course.change * fraction


@inline
def _write(instance: Instance, site: Site, position: Vec3f, look: Vec2f) -> None:
    write_five(instance, position, look)
    instance.mesh, instance.layer = site.mesh, site.layer


@inline
def _fly(state: State, output: Output, pool: Pool, job: Job, index: int, age: f32, fraction: f32, kind: int) -> None:
    site = state.sites[pool.sites[index]]
    position = _position(output, pool, index, site, age, age, age, kind)
    _write(output.instances[index + job.shift], site, position, _look(_course(pool, index, site, kind), fraction))


@inline
def _fly_styled(
    state: State, output: Output, pool: Pool, job: Job, index: int, age: f32, fraction: f32, reach: f32, lean: f32
) -> None:
    site, flair, style = state.sites[pool.sites[index]], pool.flairs[index], output.styles[index + job.shift]
    recipe, course = state.recipes[site.recipe], _course(pool, index, site, pool.kind)
    key, velocity = key_at(state, recipe, fraction), pool.particles[index].velocity.xyz
    position = _position(output, pool, index, site, age, reach, lean, pool.kind)
    _write(output.instances[index + job.shift], site, position, curved(_look(course, fraction), key, fraction))
    style.color = (key.color + key.color_slope * fraction) * site.tint
    style.frame = flair.first_frame + recipe.frames_per_second * age + recipe.frames_per_life * fraction
    style.stretch = (velocity + (course.pull + course.pull - velocity * recipe.drag) * reach) * recipe.stretch
    style.roll = flair.roll + flair.roll_rate * age
    output.rotations[index + job.shift].quaternion = vec4f(1.0, 0.0, 0.0, 0.0)  # A spin is written over it.


@inline
def _drag_of(state: State, pool: Pool, index: int) -> float:
    return state.recipes[state.sites[pool.sites[index]].recipe].drag


@inline
def _fly_four_styled(
    state: State, output: Output, pool: Pool, job: Job, first: int, step: int, ages: Vec4f, fractions: Vec4f
) -> None:
    a, b, c, d = first, first + step, first + 2 * step, first + 3 * step
    drags = vec4f(
        _drag_of(state, pool, a), _drag_of(state, pool, b), _drag_of(state, pool, c), _drag_of(state, pool, d)
    )
    ages, fractions = most(ages, 0.0), most(fractions, 0.0)  # Rounding may put a birth just ahead of now.
    reach, lean = dragged(drags, ages)
    _fly_styled(state, output, pool, job, a, ages.x, fractions.x, reach.x, lean.x)
    _fly_styled(state, output, pool, job, b, ages.y, fractions.y, reach.y, lean.y)
    _fly_styled(state, output, pool, job, c, ages.z, fractions.z, reach.z, lean.z)
    _fly_styled(state, output, pool, job, d, ages.w, fractions.w, reach.w, lean.w)


@inline
def _spin(state: State, output: Output, pool: Pool, job: Job, index: int, cosine: f32, sine: f32) -> None:
    spin = pool.spins[index]
    parent = spin.start + state.sites[pool.sites[index]].carrier
    output.rotations[index + job.shift].quaternion = compose(parent, quaternion(cosine, spin.axis.xyz * sine))


@inline
def _spin_four(state: State, output: Output, pool: Pool, job: Job, first: int, step: int, ages: Vec4f) -> None:
    a, b, c, d = first, first + step, first + 2 * step, first + 3 * step
    turns = ages * last_lanes(pool.spins[a].axis, pool.spins[b].axis, pool.spins[c].axis, pool.spins[d].axis)
    cosine, sine = sines(turns + 0.25), sines(turns)
    _spin(state, output, pool, job, a, cosine.x, sine.x)
    _spin(state, output, pool, job, b, cosine.y, sine.y)
    _spin(state, output, pool, job, c, cosine.z, sine.z)
    _spin(state, output, pool, job, d, cosine.w, sine.w)


@inline
def _fetch_ahead(output: Output, pool: Pool, job: Job, first: int, kind: int) -> None:
    soon = first + _LOOK_AHEAD
    for line in (0, CACHE_LINE):
        prefetch(pool.particles, soon, line)
        prefetch(output.instances, soon + job.shift, line)
        if kind & OWN_COURSE:
            prefetch(pool.courses, soon, line)
        if kind & WAVE:
            prefetch(pool.waves, soon, line)
        if kind & SPIN:
            prefetch(pool.spins, soon, line)


@inline
def _do_four(state: State, output: Output, pool: Pool, job: Job, first: int, step: int, now: f32, kind: int) -> None:
    """Four particles at once, whose ages and angles then share each instruction. With a step of 0 they are all one."""
    _fetch_ahead(output, pool, job, first, kind)
    a, b = pool.particles[first], pool.particles[first + step]
    c, d = pool.particles[first + 2 * step], pool.particles[first + 3 * step]
    ages = now - last_lanes(a.start, b.start, c.start, d.start)
    fractions = least(ages * last_lanes(a.velocity, b.velocity, c.velocity, d.velocity), 1.0)
    if kind & STYLE:
        _fly_four_styled(state, output, pool, job, first, step, ages, fractions)
    else:
        _fly(state, output, pool, job, first, ages.x, fractions.x, kind)
        _fly(state, output, pool, job, first + step, ages.y, fractions.y, kind)
        _fly(state, output, pool, job, first + 2 * step, ages.z, fractions.z, kind)
        _fly(state, output, pool, job, first + 3 * step, ages.w, fractions.w, kind)
    if kind & SPIN:
        _spin_four(state, output, pool, job, first, step, ages)


@inline
def _do_run(state: State, output: Output, pool: Pool, job: Job, now: f32, kind: int) -> None:
    for first in range(job.start, job.stop - 3, 4):
        _do_four(state, output, pool, job, first, 1, now, kind)


@inline
def _do_job(state: State, output: Output, job: Job) -> None:
    now: Any = np.float32(state.now - state.epoch)
    pool = state.pools[job.pool]
    # Each loop is given what is known of its kind as constants, so that it tests no more than it must.
    if pool.kind & STYLE:
        _do_run(state, output, pool, job, now, pool.kind | STYLE)
    elif pool.kind:
        _do_run(state, output, pool, job, now, pool.kind & ~STYLE)
    else:
        _do_run(state, output, pool, job, now, 0)
    for index in range(job.stop - (job.stop - job.start) % 4, job.stop):
        _do_four(state, output, pool, job, index, 0, now, pool.kind)


@parallel_kernel
def integrate(state: State, output: Output, leads: bool) -> None:
    """Do planned jobs until none is left. The thread that `leads` offers them, and returns once all are done.

    Any other may call this at any time: unless jobs are on offer, it touches nothing but a counter.
    """
    progress = output.progress
    if leads:
        progress[_UNFINISHED] = output.jobs.count
        atomic_swap(progress, _UNCLAIMED, output.jobs.count)
    while True:
        left = atomic_add(progress, _UNCLAIMED, -1)
        if left <= 0:
            break
        _do_job(state, output, output.jobs[output.jobs.count - left])
        atomic_add(progress, _UNFINISHED, -1)
    while leads and atomic_read(progress, _UNFINISHED):
        pass  # At most one job's time.


@inline
def _keep_origin_near(state: State, point: Vec3) -> None:
    if dot(point - state.origin, point - state.origin) > _NEAR * _NEAR:
        state.origin, state.stale = snapped(point), True
        for row in range(1, state.sites.count):
            state.sites[row].position = state.sites[row].home - state.origin


@inline
def _add_jobs(output: Output, number: int, count: int, shift: int) -> None:
    for start in range(0, count, _JOB_SIZE):
        index = append(output.jobs)
        job = output.jobs[index]
        job.pool, job.start, job.stop, job.shift = number, start, min(start + _JOB_SIZE, count), shift


@kernel
def plan(state: State, output: Output) -> int:
    """Lay the visible pools end to end in the output, cut them into jobs, and count the particles."""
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
    reserve(output.progress, _UNFINISHED + 1)
    output.instances.count = total
    if total and not state.has_focus:
        first = state.sites[state.pools[output.jobs[0].pool].sites[0]]
        _keep_origin_near(state, state.viewer if state.has_viewer else first.home)
    return total


@kernel
def set_focus(state: State, point: Vec3) -> None:
    state.has_focus = True
    _keep_origin_near(state, point)
