"""Feeds a World's particles, parts and strips to their records, straight from its tables and on several threads."""

from collections.abc import Callable

from acecs.components.tables.jobs import Job
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import BLOCK, inline, kernel, padded, parallel_kernel, vectorized
from acecs.systems.core.jobs import NO_JOB, add_jobs, claim, next_job, offer, sign_in, sign_out, wait_for
from acecs.systems.core.threads import share
from acecs.systems.emitters.blocks import add_block_jobs, mesh_of_block
from acecs.systems.emitters.groups import gather_homes
from acecs.systems.particles.evaluation import evaluate_colors, evaluate_forms, forget_definition, open_block
from acecs.systems.particles.features import precedence as numbering
from acecs.systems.particles.origin import focus_on
from acecs.systems.particles.strips import begin_job, fit_tracer, next_points, plan_strips
from acecs.systems.render.keys import birth_shift
from acecs.systems.render.levels import ALL_LAYERS
from acecs.systems.render.particles import cull_block, record_block
from acecs.systems.render.parts import record_object
from acecs.systems.render.records import Collection, Collector, flush
from acecs.systems.render.slots import blank_spare_slots
from acecs.systems.render.strips import aim_tracer, record_segments

_PARTS, _STRIPS = -1, -2  # In place of a job's pool.
_JOB_SIZE, _OBJECTS_A_JOB = 4096, 64
_RECORDS_PER_THREAD = 10_000  # With fewer, waking a thread costs more than it saves.
_SEGMENT_COST = 3  # In particles, beyond the first.
# It empties the collection, and returns how many workers to use. It is told how many records to expect, how many
# workers would be of use, and whether there are strips.
type Begin = Callable[[int, int, bool], int]
_NUMBERED = numbering.FEATURE.bit


@vectorized
def _rank_particles(collection: Collection, collector: Collector, pool: Pool) -> None:
    """Equal births go by emitter, then by number."""
    first, count, packed = collector.block.first, collector.block.count, collector.packed
    particles = pool.particles[first]
    for i in padded(count):
        packed[i].birth, packed[i].tie.value = particles[i].born + collection.birth_shift, pool.owners[first + i] << 16
    for i in padded(count if pool.features & _NUMBERED else 0):
        packed[i].tie.value |= numbering.numbers(pool)[first + i]


@inline
def _keep_layer(state: State, collection: Collection, collector: Collector, pool: Pool) -> None:
    for i in range(0 if collection.layer == ALL_LAYERS else collector.block.count):
        collector.shown[i].target &= state.groups[pool.groups[collector.block.first + i]].layer == collection.layer


@inline
def _collect_block(state: State, collection: Collection, collector: Collector, pool: Pool) -> None:
    block = collector.block
    params, mesh = state.content.params[block.params], mesh_of_block(state, pool, block.first)
    evaluate_forms(state, pool, block)
    gather_homes(state, pool, block)
    if cull_block(collection, collector, mesh, pool.is_shaped):
        _keep_layer(state, collection, collector, pool)
        evaluate_colors(state, pool, block)
        if collection.tables.order_matters:
            _rank_particles(collection, collector, pool)
        record_block(collection, collector, mesh, params.order, pool.is_shaped)


@inline
def _collect_strips(state: State, collection: Collection, collector: Collector, job: Job) -> None:
    tracer = collector.tracers[0]
    aim_tracer(tracer, collection)
    begin_job(state, tracer, job)
    params = state.content.params[tracer.params]
    while next_points(state, tracer):
        record_segments(collection, collector, tracer, tracer.mesh, params.order)


@inline
def _do_job(state: State, collection: Collection, collector: Collector, number: int) -> None:
    job = collection.jobs[number]
    if job.pool == _PARTS:
        for place in range(job.start, job.stop):
            record_object(state, collection, collector, state.with_parts.rows[place])
    elif job.pool == _STRIPS:
        _collect_strips(state, collection, collector, state.scratch.strip_work.jobs[job.start])
    else:
        forget_definition(collector.block)
        for block in range(job.start, job.stop):
            open_block(collector.block, state.pools[job.pool], block)
            _collect_block(state, collection, collector, state.pools[job.pool])
    flush(collection, collector)


@parallel_kernel
def _do_jobs(collection: Collection, worker: int) -> None:
    if worker == 0:
        offer(collection.queue, collection.jobs.count)
    if sign_in(collection.queue, worker):
        number = claim(collection.queue)
        while number != NO_JOB:
            _do_job(collection.state, collection, collection.collectors[worker], number)
            number = next_job(collection.queue)
        sign_out(collection.queue, worker)
    if worker == 0:
        wait_for(collection.queue)
        for each in range(collection.collectors.count):
            blank_spare_slots(collection, collection.collectors[each])


@inline
def _focus(state: State, collection: Collection) -> None:
    focus_on(state, collection.view.eye)
    collection.shift = state.view.origin - collection.view.eye
    collection.birth_shift = birth_shift(state.clock.now - state.clock.epoch)
    collection.scrolls = False
    for mesh in range(state.scrolls.count):
        collection.scrolls |= (state.scrolls[mesh].u != 0) | (state.scrolls[mesh].v != 0)


@kernel
def _plan(state: State, collection: Collection, parts: bool, has_strips: bool) -> int:
    """Cut the work into jobs, and count the particles and parts."""
    _focus(state, collection)
    jobs, visible, total = collection.jobs, state.content.visible_pools, 0
    jobs.count = 0
    add_jobs(jobs, _STRIPS, state.scratch.strip_work.jobs.count * has_strips, 1)
    add_jobs(jobs, _PARTS, state.with_parts.count * parts, _OBJECTS_A_JOB)
    for place in range(state.with_parts.count * parts):
        total += state.objects[state.with_parts.rows[place]].part_count
    for place in range(visible.count):
        add_block_jobs(jobs, state.pools[visible[place]], visible[place], 0, _JOB_SIZE)
        total += state.pools[visible[place]].count
    return total


def collect(state: State, threads: int, collection: Collection, parts: bool, begin: Begin) -> None:
    collection.link("state", state)  # Each time, since an interruption may leave it half done.
    segments = plan_strips(state) if state.content.strip_pools.count else 0
    expected = segments + _plan(state, collection, parts, segments > 0)
    work = expected + _SEGMENT_COST * segments
    workers = begin(expected, max(min(threads, work // _RECORDS_PER_THREAD), 1), segments > 0)
    for collector in collection.collectors.members if segments else ():
        fit_tracer(collector.tracers[0] if collector.tracers.count else collector.tracers.add(), state)
    if expected:
        share(workers, _do_jobs, collection)


def new_collector() -> Collector:
    collector = Collector()
    for table in collector.pending.children():
        table.extend(BLOCK)
    return collector
