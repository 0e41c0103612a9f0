"""Feeds a World's particles, parts and strips to culling, straight from its tables and on several threads."""

from collections.abc import Callable
from typing import Any

from acecs.components.tables.objects import ObjectRow
from acecs.components.tables.particles import BLOCK, Pool
from acecs.components.tables.state import State
from acecs.jit import float3, inline, joined, kernel, parallel_kernel, routine
from acecs.systems.core.frames import is_shown, part_frame, part_row
from acecs.systems.core.jobs import NO_JOB, add_jobs, claim, next_job, offer, sign_in, sign_out, wait_for
from acecs.systems.core.threads import share
from acecs.systems.particles.evaluation import evaluate_run, focus_on, is_shaped, new_block
from acecs.systems.particles.features import precedence as numbering
from acecs.systems.particles.features.precedence import precedences
from acecs.systems.particles.sifting import aim_sieve, can_sift, prepare_sieve, sift
from acecs.systems.particles.strips import build_strips
from acecs.systems.render.culling import collect_part, collect_particles, collect_strip, on_layer
from acecs.systems.render.keys import CLASS_SHIFT, birth_shift, precedence
from acecs.systems.render.records import Collection, Collector, note_count

_PARTS, _STRIPS = -1, -2  # In place of a job's pool.
_JOB_SIZE, _OBJECTS_A_JOB = 4096, 64
_RECORDS_PER_THREAD = 10_000  # With fewer, waking a thread costs more than it saves.
_NUMBERED = numbering.FEATURE.bit


@inline
def _rank_particles(collection: Collection, collector: Collector, pool: Pool, first: int, count: int) -> None:
    """Equal births go by emitter, then by number."""
    for i in range(count):
        collector.precedences[i] = precedence(0, pool.particles[first + i].start.w + collection.birth_shift)
    for i in range(count):
        collector.ties[i] = pool.owners[first + i] << 16
    for i in range(count if pool.features & _NUMBERED else 0):
        packed = precedences(pool)[first + i].packed
        collector.precedences[i] += packed >> 16 << CLASS_SHIFT
        collector.ties[i] |= packed & 0xFFFF


@inline
def _blank_styles(collector: Collector) -> None:
    for i in range(BLOCK):
        style = collector.target.styles[i]
        style.color, style.frame, style.stretch, style.roll = float3(1.0, 1.0, 1.0), 0.0, float3(0.0, 0.0, 0.0), 0.0
        collector.target.widths[i] = 1.0


@routine
def _collect_block(
    state: State, collection: Collection, collector: Collector, pool: Pool, first: int, count: int
) -> int:
    """Returns how many were in view."""
    if not pool.has_styles and not collector.is_blank:
        _blank_styles(collector)
    collector.is_blank = not pool.has_styles
    evaluate_run(state, pool, collector.block, collector.target, first, count, 0)
    if collection.tables.order_matters:
        _rank_particles(collection, collector, pool, first, count)
    return collect_particles(collection, collector, count, is_shaped(pool))


@inline
def _collect_sifted(
    state: State, collection: Collection, collector: Collector, pool: Pool, start: int, stop: int
) -> int:
    """Returns how many got through the sieve."""
    sieve, kept, passed = collector.sieve, collector.sieve.kept, 0
    aim_sieve(sieve, collection.view.planes, collection.shift.xyz, collection.layer)
    for first in range(start, stop, BLOCK // 2):
        count = min(BLOCK // 2, stop - first)
        sift(state, pool, first, count, sieve)
        if kept.count > BLOCK // 2 or first + count == stop:
            _collect_block(state, collection, collector, kept, 0, kept.count)
            passed, kept.count = passed + kept.count, 0
    return passed


@inline
def _collect_pool(
    state: State, collection: Collection, collector: Collector, pool: Pool, start: int, stop: int
) -> None:
    """How many of one job's particles were wanted says whether to sift the next."""
    wanted = 0
    if collector.sifts and can_sift(pool):
        wanted = _collect_sifted(state, collection, collector, pool, start, stop)
    else:
        for first in range(start, stop, BLOCK):
            wanted += _collect_block(state, collection, collector, pool, first, min(BLOCK, stop - first))
    if can_sift(pool):
        collector.sifts = 2 * wanted < stop - start


@inline
def _collect_object(state: State, collection: Collection, collector: Collector, row: int) -> None:
    owner: ObjectRow = state.objects[row]
    for index in range(owner.part_count if on_layer(collection, owner.layer) and is_shown(state, owner) else 0):
        part, seen = part_row(state, owner, index), collector.part
        if part.mesh >= 0 and not part.no_draw:
            position, seen.rotation = part_frame(state, owner, index)
            seen.position, seen.scale = position - collection.view.eye, part.scale * owner.scale
            seen.translucency, seen.luminosity, seen.diffuse = part.translucency, part.luminosity, part.diffuse
            seen.mesh, seen.tie = part.mesh, row << 10 | index
            collect_part(collection, collector, seen)


@inline
def _do_job(state: State, collection: Collection, collector: Collector, number: int) -> None:
    job = collection.jobs[number]
    if job.pool == _PARTS:
        for place in range(job.start, job.stop):
            _collect_object(state, collection, collector, state.with_parts.rows[place])
    elif job.pool == _STRIPS:
        for row in range(job.start, job.stop):
            collect_strip(collection, collector, state.scratch.strips[row])
    else:
        _collect_pool(state, collection, collector, state.pools[job.pool], job.start, job.stop)
    note_count(collection, collector)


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


@kernel
def _focus(state: State, collection: Collection) -> None:
    focus_on(state, collection.view.eye)
    collection.shift = joined(state.view.origin - collection.view.eye, 0.0)
    collection.birth_shift = birth_shift(state.clock.now - state.clock.epoch)
    collection.scrolls = False
    for mesh in range(state.scrolls.count):
        collection.scrolls |= (state.scrolls[mesh].u != 0) | (state.scrolls[mesh].v != 0)


@kernel
def _plan(state: State, collection: Collection, parts: bool) -> int:
    """Cut the work into jobs, and count the records that it may make at one for each particle, part and segment."""
    jobs, visible, total = collection.jobs, state.content.visible_pools, state.scratch.strips.count
    jobs.count = 0
    add_jobs(jobs, _STRIPS, total, 0, _JOB_SIZE)
    add_jobs(jobs, _PARTS, state.with_parts.count * parts, 0, _OBJECTS_A_JOB)
    for place in range(state.with_parts.count * parts):
        total += state.objects[state.with_parts.rows[place]].part_count
    for place in range(visible.count):
        add_jobs(jobs, visible[place], state.pools[visible[place]].count, 0, _JOB_SIZE)
        total += state.pools[visible[place]].count
    return total


def collect(state: State, threads: int, collection: Collection, parts: bool, begin: Callable[[int, int], int]) -> None:
    """`begin` empties the collection. It is told how many records to expect and how many workers would be of use."""
    collection.link("state", state)
    _focus(state, collection)
    build_strips(state)
    expected = _plan(state, collection, parts)
    share(begin(expected, max(min(threads, expected // _RECORDS_PER_THREAD), 1)), _do_jobs, collection)


def new_collector() -> Collector:
    collector = Collector()
    collector.link("block", new_block())
    collector.target.group_weight, collector.target.skips_defaults = 1.0, True
    tables: list[Any] = [*collector.target.children(), collector.precedences, collector.ties]
    tables += collector.margins, collector.depths
    for table in tables:
        table.extend(BLOCK)
    prepare_sieve(collector.sieve)
    return collector
