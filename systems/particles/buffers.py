"""Evaluates every visible particle into the tables behind `World.buffers` and `World.particles`."""

from typing import Any

from acecs.components.tables.evaluation import Block, Evaluated, Instance, Output, Target
from acecs.components.tables.jobs import Job
from acecs.components.tables.particles import PARTICLE_BYTES, Pool
from acecs.components.tables.state import State
from acecs.jit import (
    BLOCK,
    Float4,
    Table,
    inline,
    joined,
    kernel,
    padded,
    parallel_kernel,
    prefetch_four,
    routine,
    try_reserve,
    vectorized,
)
from acecs.jit.packing import bits_of, from_halves
from acecs.jit.transposing import pick_four, set_words, word_of
from acecs.systems.core.jobs import NO_JOB, claim, next_job, offer, sign_in, sign_out, wait_for
from acecs.systems.core.threads import share
from acecs.systems.emitters.blocks import add_block_jobs
from acecs.systems.particles.evaluation import (
    evaluate_colors,
    evaluate_forms,
    forget_definition,
    open_block,
)
from acecs.systems.particles.origin import any_home, keep_origin_near

_COLOR, _STRETCH, _ROTATION, _OUTPUTS = map(
    word_of, (Evaluated.color, Evaluated.stretch, Evaluated.rotation, Evaluated.output_0)
)
_TRANSLUCENCY = word_of(Instance.translucency)
_JOB_SIZE = 8192  # Particles. The last thread to finish keeps the others waiting for at most this many.
_PARTICLES_PER_THREAD = 40_000  # With fewer, waking a thread costs more than it saves.


@inline
def _write_instance(state: State, pool: Pool, block: Block, target: Target, first: int, i: int, place: Float4) -> None:
    instance, group = target.instances[first + i], state.groups[pool.groups[block.first + i]]
    set_words(instance, 0, place + joined(group.position, 0.0) * target.group_weight)
    set_words(instance, _TRANSLUCENCY, from_halves(group.mesh | group.layer << 16, bits_of(block.work[i].sample)))


@vectorized
def _find_translucencies(block: Block) -> None:
    for i in padded(block.count):
        block.work[i].sample = 1.0 - block.rows[i].opacity


@inline
def _write_four(state: State, pool: Pool, block: Block, target: Target, first: int, i: int, more: int) -> None:
    """Where fewer than three more follow, the rest are written in the place of the last, and before it."""
    a, b, c, d = pick_four(block.rows[i], 0)
    _write_instance(state, pool, block, target, first, i + min(3, more), d)
    _write_instance(state, pool, block, target, first, i + min(2, more), c)
    _write_instance(state, pool, block, target, first, i + min(1, more), b)
    _write_instance(state, pool, block, target, first, i, a)


@routine
def _write_instances(state: State, pool: Pool, block: Block, target: Target, first: int) -> None:
    _find_translucencies(block)
    for four in range(block.count >> 2):
        prefetch_four(pool.particles, block.first + BLOCK, 4 * four, PARTICLE_BYTES)
        _write_four(state, pool, block, target, first, 4 * four, 3)
    if block.count & 3:
        _write_four(state, pool, block, target, first, block.count & -4, (block.count & 3) - 1)


@inline
def _write_words(table: Table[Any], first: int, word: int, block: Block, source: int) -> None:
    """Four of each row, in the same way."""
    last = block.count - 1
    for i in range(0, block.count, 4):
        a, b, c, d = pick_four(block.rows[i], source)
        set_words(table[first + min(i + 3, last)], word, d)
        set_words(table[first + min(i + 2, last)], word, c)
        set_words(table[first + min(i + 1, last)], word, b)
        set_words(table[first + i], word, a)


@routine
def _write_block(state: State, pool: Pool, block: Block, target: Target, first: int) -> None:
    _write_instances(state, pool, block, target, first)
    if first < target.rotations.count:
        _write_words(target.rotations, first, 0, block, _ROTATION)
    if pool.has_styles:
        _write_words(target.styles, first, 0, block, _COLOR)
        _write_words(target.styles, first, _STRETCH - _COLOR, block, _STRETCH)
        for i in range(block.count):
            target.widths[first + i] = block.rows[i].width
    if first < target.outputs.count:
        _write_words(target.outputs, first, 0, block, _OUTPUTS)


@routine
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
