"""Integration: evaluates every visible particle at the exact time of the frame (rules E3 to E6 and E17)."""

from typing import Any

import numpy as np

from acecs.components.tables.content import KINDS, OWN_TRAJECTORY, SPIN, STYLE, WAVE
from acecs.components.tables.particles import VISIBLE, Instance, Job, Output, ParticleGroup, Pool, Trajectory
from acecs.components.tables.state import State
from acecs.jit import (
    Double3,
    Float2,
    Float3,
    Float4,
    Vec,
    append,
    atomic_add,
    atomic_read,
    atomic_swap,
    compose,
    dot,
    f32,
    float3,
    float4,
    inline,
    kernel,
    last_lanes,
    least,
    most,
    parallel_kernel,
    prefetch,
    quaternion,
    reserve,
    write_five,
)
from acecs.jit.layout import CACHE_LINE
from acecs.systems.shared.frames import sines
from acecs.systems.shared.groups import snapped
from acecs.systems.shared.styles import curved, dragged, key_at

_JOB_SIZE = 8192  # Particles. The last thread to finish keeps the others waiting for at most this many.
_LOOK_AHEAD = 128  # Particles.
_UNCLAIMED, _UNFINISHED = 0, 8  # Rows of `Output.progress`, a cache line apart.
_NEAR = 512.0  # Metres. The origin of the buffers moves when its reference point is further off.


@inline
def _trajectory(pool: Pool, index: int, group: ParticleGroup, kind: int) -> Trajectory:
    return pool.trajectories[index] if kind & OWN_TRAJECTORY else group.trajectory


@inline
def _position(
    output: Output, pool: Pool, index: int, group: ParticleGroup, age: f32, reach: f32, lean: f32, kind: int
) -> Vec:
    """The parabola, which every particle has, and any wave. `reach` and `lean` are the age, unless there is drag."""
    particle, pull = pool.particles[index], _trajectory(pool, index, group, kind).pull
    position = group.position * output.group_weight + particle.start.xyz + (particle.velocity.xyz + pull * lean) * reach
    if kind & WAVE:
        wave = pool.waves[index]
        position += wave.amplitude * sines(wave.frequency.xyz * age + float3(0.25, wave.frequency.w, 0.25))
    return position


@inline
def _look(trajectory: Trajectory, fraction: f32) -> Vec:
    return trajectory.look + trajectory.change * fraction


@inline
def _write(instance: Instance, group: ParticleGroup, position: Float3, look: Float2) -> None:
    write_five(instance, position, look)
    instance.mesh, instance.layer = group.mesh, group.layer


@inline
def _fly(state: State, output: Output, pool: Pool, job: Job, index: int, age: f32, fraction: f32, kind: int) -> None:
    group = state.groups[pool.groups[index]]
    position = _position(output, pool, index, group, age, age, age, kind)
    _write(output.instances[index + job.shift], group, position, _look(_trajectory(pool, index, group, kind), fraction))


@inline
def _fly_styled(
    state: State, output: Output, pool: Pool, job: Job, index: int, age: f32, fraction: f32, reach: f32, lean: f32
) -> None:
    group, sprite, style = state.groups[pool.groups[index]], pool.sprites[index], output.styles[index + job.shift]
    params, trajectory = state.params[group.params], _trajectory(pool, index, group, pool.kind)
    key, velocity = key_at(state, params, fraction), pool.particles[index].velocity.xyz
    position = _position(output, pool, index, group, age, reach, lean, pool.kind)
    _write(output.instances[index + job.shift], group, position, curved(_look(trajectory, fraction), key, fraction))
    style.color = (key.color + key.color_slope * fraction) * group.tint
    style.frame = sprite.first_frame + params.frames_per_second * age + params.frames_per_life * fraction
    style.stretch = (velocity + (trajectory.pull + trajectory.pull - velocity * params.drag) * reach) * params.stretch
    style.roll = sprite.roll + sprite.roll_rate * age
    output.rotations[index + job.shift].quaternion = float4(1.0, 0.0, 0.0, 0.0)  # A spin is written over it.


@inline
def _drag_of(state: State, pool: Pool, index: int) -> float:
    return state.params[state.groups[pool.groups[index]].params].drag


@inline
def _fly_four_styled(
    state: State, output: Output, pool: Pool, job: Job, first: int, step: int, ages: Float4, fractions: Float4
) -> None:
    a, b, c, d = first, first + step, first + 2 * step, first + 3 * step
    drags = float4(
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
    parent = spin.start + state.groups[pool.groups[index]].carrier
    output.rotations[index + job.shift].quaternion = compose(parent, quaternion(cosine, spin.axis.xyz * sine))


@inline
def _spin_four(state: State, output: Output, pool: Pool, job: Job, first: int, step: int, ages: Float4) -> None:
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
        if kind & OWN_TRAJECTORY:
            prefetch(pool.trajectories, soon, line)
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
def _keep_origin_near(state: State, point: Double3) -> None:
    if dot(point - state.origin, point - state.origin) > _NEAR * _NEAR:
        state.origin, state.stale = snapped(point), True
        for row in range(1, state.groups.count):
            state.groups[row].position = state.groups[row].home - state.origin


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
        first = state.groups[state.pools[output.jobs[0].pool].groups[0]]
        _keep_origin_near(state, state.viewer if state.has_viewer else first.home)
    return total


@kernel
def set_focus(state: State, point: Double3) -> None:
    state.has_focus = True
    _keep_origin_near(state, point)
