"""Evaluation: works out every visible particle at the exact time of the frame (rules E3 to E6 and E17)."""

from typing import Any

import numpy as np

from acecs.components.tables.particles import BLOCK, Block, Job, Output, Pool, Target
from acecs.components.tables.state import State
from acecs.jit import (
    CACHE_LINE,
    Double3,
    Vec,
    append,
    atomic_add,
    atomic_read,
    atomic_swap,
    dot,
    f32,
    float4,
    inline,
    kernel,
    last_lanes,
    least,
    most,
    parallel_kernel,
    prefetch,
    routine,
    try_reserve,
    write_five,
    write_four,
)
from acecs.systems.particles.feature import Stage, block_stage, mask_of
from acecs.systems.particles.features import FEATURES
from acecs.systems.particles.features.trajectory import OWN_TRAJECTORY, trajectories, trajectory_of
from acecs.systems.shared.groups import snapped

_JOB_SIZE = 8192  # Particles. The last thread to finish keeps the others waiting for at most this many.
_LOOK_AHEAD = 128  # Particles.
_NEAR = 512.0  # Metres. The origin of the buffers moves when its reference point is further off.
# Rows of `Output.progress`, a cache line apart. From the last on, there is a lock for each block.
_UNCLAIMED, _UNFINISHED, _LOCKS = 0, 8, 16

_run_timing_stages, _run_look_stages = block_stage(FEATURES, Stage.TIMING), block_stage(FEATURES, Stage.LOOK)
_STAGED = mask_of(FEATURES, Stage.TIMING, Stage.LOOK)


@inline
def _ages(pool: Pool, a: int, b: int, c: int, d: int, now: f32) -> tuple[Vec, Vec]:
    """The ages and fractions of life of four particles, which then share each instruction."""
    rows = pool.particles
    ages = now - last_lanes(rows[a].start, rows[b].start, rows[c].start, rows[d].start)
    return ages, least(ages * last_lanes(rows[a].velocity, rows[b].velocity, rows[c].velocity, rows[d].velocity), 1.0)


@inline
def _place(
    state: State, pool: Pool, target: Target, index: int, row: int, reach: f32, lean: f32, fraction: f32, features: int
) -> None:
    """The parabola and the two ramps, which every particle has."""
    group, particle, instance = state.groups[pool.groups[index]], pool.particles[index], target.instances[row]
    trajectory = trajectory_of(pool, index, group, features)
    start = group.position * target.group_weight + particle.start.xyz
    position = start + (particle.velocity.xyz + trajectory.pull * lean) * reach
    write_five(instance, position, trajectory.look + trajectory.change * fraction)
    instance.mesh, instance.layer = group.mesh, group.layer


@inline
def _fetch_ahead(pool: Pool, target: Target, index: int, row: int, features: int) -> None:
    for line in (0, CACHE_LINE):
        prefetch(pool.particles, index + _LOOK_AHEAD, line)
        prefetch(target.instances, row + _LOOK_AHEAD, line)
        if features & OWN_TRAJECTORY:
            prefetch(trajectories(pool), index + _LOOK_AHEAD, line)


@inline
def _place_run(
    state: State, pool: Pool, target: Target, first: int, count: int, row: int, now: f32, features: int
) -> None:
    """Particles with no stages, a multiple of four of them, which need no block."""
    for i in range(0, count, 4):
        index = first + i
        _fetch_ahead(pool, target, index, row + i, features)
        ages, fractions = _ages(pool, index, index + 1, index + 2, index + 3, now)
        _place(state, pool, target, index, row + i, ages.x, ages.x, fractions.x, features)
        _place(state, pool, target, index + 1, row + i + 1, ages.y, ages.y, fractions.y, features)
        _place(state, pool, target, index + 2, row + i + 2, ages.z, ages.z, fractions.z, features)
        _place(state, pool, target, index + 3, row + i + 3, ages.w, ages.w, fractions.w, features)


@inline
def _measure(pool: Pool, block: Block, target: Target, now: f32) -> None:
    last = block.first + block.count - 1
    for i in range(0, block.count, 4):
        index = block.first + i
        _fetch_ahead(pool, target, index + BLOCK - _LOOK_AHEAD, block.row + i, pool.features)
        ages, fractions = _ages(pool, index, min(index + 1, last), min(index + 2, last), min(index + 3, last), now)
        if pool.has_styles:
            ages, fractions = most(ages, 0.0), most(fractions, 0.0)  # Rounding may put a birth just ahead of now.
        write_four(block.fractions, i, fractions)
        write_four(block.ages, i, ages)
        write_four(block.reaches, i, ages)
        write_four(block.leans, i, ages)


@routine
def evaluate_block(state: State, pool: Pool, block: Block, target: Target) -> None:
    """Write the particles that the block names to the target, from `block.row` on."""
    _measure(pool, block, target, np.float32(state.clock.now - state.clock.epoch))  # type: ignore[arg-type]
    _run_timing_stages(state, pool, block, target)
    for i in range(block.count):
        reach, lean = block.reaches[i], block.leans[i]
        _place(state, pool, target, block.first + i, block.row + i, reach, lean, block.fractions[i], pool.features)
    for i in range(block.count if pool.has_styles or pool.has_rotations else 0):
        target.rotations[block.row + i].quaternion = float4(1.0, 0.0, 0.0, 0.0)
    _run_look_stages(state, pool, block, target)


@inline
def _do_job(state: State, job: Job, block: Block, target: Target) -> None:
    now: Any = np.float32(state.clock.now - state.clock.epoch)
    pool = state.pools[job.pool]
    quick = 0 if pool.features & _STAGED else (job.stop - job.start) // 4 * 4
    # Each loop is given its features as a constant, so that it tests none.
    if pool.features & OWN_TRAJECTORY:
        _place_run(state, pool, target, job.start, quick, job.start + job.shift, now, OWN_TRAJECTORY)
    else:
        _place_run(state, pool, target, job.start, quick, job.start + job.shift, now, 0)
    for first in range(job.start + quick, job.stop, BLOCK):
        block.first, block.count, block.row = first, min(BLOCK, job.stop - first), first + job.shift
        evaluate_block(state, pool, block, target)


@parallel_kernel
def evaluate(state: State, output: Output, worker: int) -> None:
    """Do planned jobs until none is left. Worker 0 offers them, and returns once all are done.

    Any other may call this at any time: unless jobs are on offer, it touches nothing but counters.
    """
    progress = output.progress
    if worker == 0:
        progress[_UNFINISHED] = output.jobs.count
        atomic_swap(progress, _UNCLAIMED, output.jobs.count)
    if atomic_swap(progress, _LOCKS + worker, 1):
        return  # A thread that woke late is using this block.
    while True:
        left = atomic_add(progress, _UNCLAIMED, -1)
        if left <= 0:
            break
        _do_job(state, output.jobs[output.jobs.count - left], output.blocks[worker], output.target)
        atomic_add(progress, _UNFINISHED, -1)
    atomic_swap(progress, _LOCKS + worker, 0)
    while worker == 0 and atomic_read(progress, _UNFINISHED):
        pass  # At most one job's time.


def new_block() -> Block:
    block = Block()
    for table in block.children():
        table.extend(BLOCK)  # type: ignore[attr-defined]
    return block


def prepare_output(output: Output, workers: int) -> None:
    """Blocks are added as they are needed, but no thread may ever see `progress` move."""
    output.progress.extend(_LOCKS + workers)


@inline
def _keep_origin_near(state: State, point: Double3) -> None:
    view = state.view
    if dot(point - view.origin, point - view.origin) > _NEAR * _NEAR:
        view.origin, state.scratch.stale = snapped(point), True
        for place in range(state.live_emitters.count):
            group = state.groups[state.emitters[state.live_emitters.rows[place]].group]
            group.position = group.home - view.origin


@inline
def _add_jobs(output: Output, number: int, count: int, shift: int) -> None:
    for start in range(0, count, _JOB_SIZE):
        index = append(output.jobs)
        job = output.jobs[index]
        job.pool, job.start, job.stop, job.shift = number, start, min(start + _JOB_SIZE, count), shift


@kernel
def plan(state: State, output: Output) -> int:
    """Lay the visible pools end to end in the output, cut them into jobs, and count the particles; or give -1."""
    target, visible = output.target, state.content.visible_pools
    total = rotated = styled = output.jobs.count = 0
    for place in range(visible.count):
        pool = state.pools[visible[place]]
        _add_jobs(output, visible[place], pool.count, total)
        total += pool.count
        styled = total if pool.has_styles else styled
        rotated = total if pool.has_styles or pool.has_rotations else rotated
    fits = try_reserve(target.instances, total) and try_reserve(target.rotations, rotated)
    if not (fits and try_reserve(target.styles, styled) and try_reserve(target.widths, styled)):
        return -1
    target.instances.count, target.rotations.count, target.styles.count, target.widths.count = (
        total,
        rotated,
        styled,
        styled,
    )
    if total and not state.view.has_focus:
        first = state.groups[state.pools[output.jobs[0].pool].groups[0]]
        _keep_origin_near(state, state.view.viewer if state.view.has_viewer else first.home)
    return total


@kernel
def set_focus(state: State, point: Double3) -> None:
    state.view.has_focus = True
    _keep_origin_near(state, point)
