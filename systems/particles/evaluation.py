"""Evaluation: works out every visible particle at the exact time of the frame (rules E3 to E6 and E17)."""

from typing import Any

import numpy as np

from acecs.components.tables.particles import BLOCK, Block, Output, ParticleGroup, Pool, Target
from acecs.components.tables.state import State
from acecs.jit import (
    CACHE_LINE,
    Double3,
    Float2,
    Vec,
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
    routine,
    try_reserve,
    write_five,
    write_four,
)
from acecs.systems.core.jobs import NO_JOB, add_jobs, claim, next_job, offer, sign_in, sign_out, wait_for
from acecs.systems.emitters.groups import snapped
from acecs.systems.emitters.pools import pool_time
from acecs.systems.particles.feature import Stage, block_stage, mask_of
from acecs.systems.particles.features import FEATURES
from acecs.systems.particles.features.style import STYLED, apply_curves
from acecs.systems.particles.features.trajectory import OWN_TRAJECTORY, trajectories, trajectory_of

_JOB_SIZE = 8192  # Particles. The last thread to finish keeps the others waiting for at most this many.
_LOOK_AHEAD = 128  # Particles.
_NEAR = 512.0  # Metres. The origin of the buffers moves when its reference point is further off.

_run_timing_stages, _run_look_stages = block_stage(FEATURES, Stage.TIMING), block_stage(FEATURES, Stage.LOOK)
_TIMED, _STAGED = mask_of(FEATURES, Stage.TIMING), mask_of(FEATURES, Stage.TIMING, Stage.LOOK)
_SHAPING = mask_of([feature for feature in FEATURES if not feature.only_tints], Stage.LOOK)


@inline
def time_from_epoch(state: State, pool: Pool) -> float:
    now: Any = np.float32(pool_time(state, pool))
    return now  # type: ignore[no-any-return]


@inline
def is_shaped(pool: Pool) -> bool:
    """Whether its particles may have rotations, stretches or widths."""
    return pool.has_rotations or (pool.has_styles and pool.features & _SHAPING != 0)


@inline
def _ages(pool: Pool, a: int, b: int, c: int, d: int, now: f32, earliest: f32) -> tuple[Vec, Vec]:
    """The ages and fractions of life of four particles, which then share each instruction."""
    rows = pool.particles
    ages = now - last_lanes(rows[a].start, rows[b].start, rows[c].start, rows[d].start)
    ages = most(ages, earliest) if earliest == 0 else ages
    return ages, least(ages * last_lanes(rows[a].velocity, rows[b].velocity, rows[c].velocity, rows[d].velocity), 1.0)


@inline
def _write(
    pool: Pool,
    target: Target,
    index: int,
    row: int,
    group: ParticleGroup,
    pull: Vec,
    reach: f32,
    lean: f32,
    look: Float2,
) -> None:
    particle, instance = pool.particles[index], target.instances[row]
    start = group.position * target.group_weight + particle.start.xyz
    write_five(instance, start + (particle.velocity.xyz + pull * lean) * reach, look)
    instance.mesh, instance.layer = group.mesh, group.layer


@inline
def _place(
    state: State, pool: Pool, target: Target, index: int, row: int, age: f32, fraction: f32, features: int
) -> None:
    """The parabola and the two ramps, which every particle has."""
    group = state.groups[pool.groups[index]]
    trajectory = trajectory_of(pool, index, group, features)
    _write(pool, target, index, row, group, trajectory.pull, age, age, trajectory.look + trajectory.change * fraction)


@inline
def _place_run(state: State, pool: Pool, block: Block, target: Target, features: int) -> None:
    """A multiple of four particles whose times no stage changes. With no stages at all, they may be more than BLOCK."""
    first, count, row, now = block.first, block.count, block.row, time_from_epoch(state, pool)
    for i in range(0, count, 4):
        index = first + i
        for line in (0, CACHE_LINE):
            prefetch(pool.particles, index + _LOOK_AHEAD, line)
            prefetch(target.instances, row + i + _LOOK_AHEAD, line)
            if features & OWN_TRAJECTORY:
                prefetch(trajectories(pool), index + _LOOK_AHEAD, line)
        ages, fractions = _ages(pool, index, index + 1, index + 2, index + 3, now, -np.inf)
        if features & _STAGED:
            _write_times(block, i, ages, fractions)
        _place(state, pool, target, index, row + i, ages.x, fractions.x, features)
        _place(state, pool, target, index + 1, row + i + 1, ages.y, fractions.y, features)
        _place(state, pool, target, index + 2, row + i + 2, ages.z, fractions.z, features)
        _place(state, pool, target, index + 3, row + i + 3, ages.w, fractions.w, features)


@inline
def _write_times(block: Block, i: int, ages: Vec, fractions: Vec) -> None:
    write_four(block.fractions, i, fractions)
    write_four(block.ages, i, ages)
    write_four(block.reaches, i, ages)
    write_four(block.leans, i, ages)


@inline
def _measure(pool: Pool, block: Block, now: f32, earliest: f32) -> None:
    first, fours, last = block.first, block.count // 4 * 4, block.first + block.count - 1
    for i in range(0, fours, 4):
        prefetch(pool.groups, first + i + BLOCK, 0)
        prefetch(pool.owners, first + i + BLOCK, 0)
        ages, fractions = _ages(pool, first + i, first + i + 1, first + i + 2, first + i + 3, now, earliest)
        _write_times(block, i, ages, fractions)
    if fours < block.count:
        ages, fractions = _ages(pool, first + fours, min(first + fours + 1, last), last, last, now, earliest)
        _write_times(block, fours, ages, fractions)


@inline
def _place_block(state: State, pool: Pool, block: Block, target: Target, features: int) -> None:
    """This is the slowest pass, so it is the one in which memory is asked for the next block."""
    for i in range(block.count):
        index, row, fraction = block.first + i, block.row + i, block.fractions[i]
        prefetch(pool.particles, index + BLOCK, 0)
        if features & OWN_TRAJECTORY:
            prefetch(trajectories(pool), index + BLOCK, 0)
        if not features & STYLED:
            prefetch(target.instances, row + BLOCK, 0)
        group = state.groups[pool.groups[index]]
        trajectory = trajectory_of(pool, index, group, features)
        look = trajectory.look + trajectory.change * fraction
        if features & STYLED:
            look = apply_curves(state.content.keys[block.keys[i]], group, target.styles[row], fraction, look)
        _write(pool, target, index, row, group, trajectory.pull, block.reaches[i], block.leans[i], look)


@inline
def _time_and_place(state: State, pool: Pool, block: Block, target: Target) -> None:
    if pool.has_styles:
        _measure(pool, block, time_from_epoch(state, pool), 0.0)  # Rounding may put a birth just ahead of now.
    else:
        _measure(pool, block, time_from_epoch(state, pool), -np.inf)
    _run_timing_stages(state, pool, block, target)
    if pool.features & (STYLED | OWN_TRAJECTORY) == STYLED:
        _place_block(state, pool, block, target, STYLED)
    elif pool.features & STYLED:
        _place_block(state, pool, block, target, STYLED | OWN_TRAJECTORY)
    else:
        _place_block(state, pool, block, target, pool.features & OWN_TRAJECTORY)


@routine
def evaluate_block(state: State, pool: Pool, block: Block, target: Target) -> None:
    """Write the particles that the block names to the target, from `block.row` on."""
    # Each loop is given what is known of its features as constants, so that it tests no more than it must.
    if pool.features & _TIMED or block.count % 4:
        _time_and_place(state, pool, block, target)
    elif pool.features & OWN_TRAJECTORY:
        _place_run(state, pool, block, target, _STAGED | OWN_TRAJECTORY)
    else:
        _place_run(state, pool, block, target, _STAGED)
    if is_shaped(pool) or (pool.has_styles and not target.skips_defaults):
        for row in range(block.row, block.row + block.count):
            target.rotations[row].quaternion = float4(1.0, 0.0, 0.0, 0.0)
        for row in range(block.row, block.row + block.count * pool.has_styles):
            target.styles[row].stretch, target.widths[row] = float3(0.0, 0.0, 0.0), 1.0
    _run_look_stages(state, pool, block, target)


@routine
def evaluate_run(state: State, pool: Pool, block: Block, target: Target, first: int, count: int, row: int) -> None:
    """Write so many particles of a pool to the target, from `row` on. The block is scratch memory."""
    quick = 0 if pool.features & _STAGED else count // 4 * 4
    block.first, block.count, block.row = first, quick, row
    if pool.features & OWN_TRAJECTORY:
        _place_run(state, pool, block, target, OWN_TRAJECTORY)
    else:
        _place_run(state, pool, block, target, 0)
    for done in range(quick, count, BLOCK):
        block.first, block.count, block.row = first + done, min(BLOCK, count - done), row + done
        evaluate_block(state, pool, block, target)


@parallel_kernel
def evaluate(state: State, output: Output, worker: int) -> None:
    """Do the planned jobs."""
    if worker == 0:
        offer(output.queue, output.jobs.count)
    if sign_in(output.queue, worker):
        number = claim(output.queue)
        while number != NO_JOB:
            job = output.jobs[number]
            pool, count = state.pools[job.pool], job.stop - job.start
            evaluate_run(state, pool, output.blocks[worker], output.target, job.start, count, job.start + job.shift)
            number = next_job(output.queue)
        sign_out(output.queue, worker)
    if worker == 0:
        wait_for(output.queue)


def new_block() -> Block:
    block = Block()
    for table in block.children():
        table.extend(BLOCK)
    return block


@inline
def focus_on(state: State, point: Double3) -> None:
    state.view.has_focus = True
    _keep_origin_near(state, point)


@inline
def _keep_origin_near(state: State, point: Double3) -> None:
    view = state.view
    if dot(point - view.origin, point - view.origin) > _NEAR * _NEAR:
        view.origin, state.scratch.stale = snapped(point), True
        for place in range(state.live_emitters.count):
            group = state.groups[state.emitters[state.live_emitters.rows[place]].group]
            group.position = group.home - view.origin


@kernel
def plan(state: State, output: Output) -> int:
    """Lay the visible pools end to end in the output, cut them into jobs, and count the particles; or give -1."""
    target, visible = output.target, state.content.pools_in_range if output.has_all else state.content.visible_pools
    total = rotated = styled = output.jobs.count = 0
    for place in range(visible.count):
        pool = state.pools[visible[place]]
        add_jobs(output.jobs, visible[place], pool.count, total, _JOB_SIZE)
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
    focus_on(state, point)
