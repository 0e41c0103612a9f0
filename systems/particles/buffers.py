"""Evaluates every visible particle into the tables behind `World.buffers` and `World.particles`."""

from typing import Any

from acecs.components.tables.particles import Block, Job, Output, Pool, Target
from acecs.components.tables.state import State
from acecs.jit import ONE32, Table, inline, kernel, parallel_kernel, try_reserve, vectorized
from acecs.systems.core.jobs import NO_JOB, claim, next_job, offer, sign_in, sign_out, wait_for
from acecs.systems.core.threads import share
from acecs.systems.emitters.blocks import add_block_jobs
from acecs.systems.particles.evaluation import (
    evaluate_colors,
    evaluate_forms,
    forget_definition,
    open_block,
    outputs_of,
)
from acecs.systems.particles.origin import any_home, keep_origin_near

_JOB_SIZE = 8192  # Particles. The last thread to finish keeps the others waiting for at most this many.
_PARTICLES_PER_THREAD = 40_000  # With fewer, waking a thread costs more than it saves.


@inline
def _write_instances(state: State, pool: Pool, block: Block, target: Target, first: int) -> None:
    rows, weight = block.rows, target.group_weight
    for i in range(block.count):
        instance, group = target.instances[first + i], state.groups[pool.groups[block.first + i]]
        instance.position, instance.scale = group.position * weight + rows[i].position, rows[i].scale
        instance.translucency, instance.mesh, instance.layer = ONE32 - rows[i].opacity, group.mesh, group.layer


@inline
def _write_block(state: State, pool: Pool, block: Block, target: Target, first: int) -> None:
    rows = block.rows
    _write_instances(state, pool, block, target, first)
    for i in range(block.count if first < target.rotations.count else 0):
        target.rotations[first + i].quaternion = rows[i].rotation
    for i in range(block.count if pool.has_styles else 0):
        style, row = target.styles[first + i], rows[i]
        style.color, style.frame, style.stretch, style.roll = row.color, row.frame, row.stretch, row.roll
        target.widths[first + i] = row.width
    for i in range(block.count if first < target.outputs.count else 0):
        target.outputs[first + i].values = outputs_of(rows[i])


@vectorized
def _do_job(state: State, job: Job, block: Block, target: Target) -> None:
    pool, row = state.pools[job.pool], job.row
    forget_definition(block)
    for number in range(job.start, job.stop):
        open_block(block, pool, number)
        evaluate_forms(state, pool, block)
        evaluate_colors(state, pool, block)
        _write_block(state, pool, block, target, row)
        row += block.count


@parallel_kernel
def _evaluate(state: State, output: Output, worker: int) -> None:
    if worker == 0:
        offer(output.queue, output.jobs.count)
    if sign_in(output.queue, worker):
        number = claim(output.queue)
        while number != NO_JOB:
            _do_job(state, output.jobs[number], output.blocks[worker], output.target)
            number = next_job(output.queue)
        sign_out(output.queue, worker)
    if worker == 0:
        wait_for(output.queue)


@inline
def _fit(table: Table[Any], count: int) -> bool:
    fits = try_reserve(table, count)
    table.count = count if fits else 0
    return fits


@kernel
def _plan(state: State, output: Output) -> int:
    """Lay the visible pools end to end in the output, cut them into jobs, and count the particles; or give -1."""
    target, visible = output.target, state.content.pools_in_range if output.has_all else state.content.visible_pools
    total = rotated = styled = outputs = output.jobs.count = 0
    for place in range(visible.count):
        pool = state.pools[visible[place]]
        add_block_jobs(output.jobs, pool, visible[place], total, _JOB_SIZE)
        total += pool.count
        styled = total if pool.has_styles else styled
        rotated = total if pool.has_styles or pool.has_rotations else rotated
        outputs |= pool.outputs if pool.count else 0
    fits = _fit(target.instances, total) and _fit(target.rotations, rotated) and _fit(target.styles, styled)
    if not (fits and _fit(target.widths, styled) and _fit(target.outputs, styled if outputs else 0)):
        return -1
    if total and not state.view.has_focus:
        keep_origin_near(state, state.view.viewer if state.view.has_viewer else any_home(state, visible))
    return total


def evaluate_all(state: State, output: Output, threads: int) -> None:
    """Fill an output with every visible particle, on several threads if there are many."""
    count = _plan(state, output)
    if count < 0:
        raise MemoryError("there is no memory for the particles' buffers")
    workers = max(min(threads, count // _PARTICLES_PER_THREAD), 1)
    if workers > output.blocks.count:
        output.blocks.add_all([Block() for _ in range(output.blocks.count, workers)])
    share(workers, _evaluate, state, output)
