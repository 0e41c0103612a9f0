"""Copies a collection into GL's memory, and cuts it into draw calls.

Sorted records are sent as they lie, after a list of their order: a GPU fetches at random far faster than a CPU.
"""

from acecs.components.tables.particles import JobQueue
from acecs.jit import Float4, Struct, Table, append, i32, inline, joined, parallel_kernel, reserve, struct
from acecs.jit.packing import copy_rows, from_bits
from acecs.systems.core.jobs import NO_JOB, claim, next_job, offer, wait_for
from acecs.systems.render.blending import Pass
from acecs.systems.render.keys import STAGE_SHIFT
from acecs.systems.render.records import CHUNK, MOST_EXTRAS, Collection, Record, Run, first_extra, kind_of
from acecs.systems.render.sorting import Sorter
from acecs.systems.render.tables import NEEDS, PATCHES_SHIFT


@struct
class Batch(Struct):
    """As many records as a buffer texture holds, which is nearly always all of them."""

    is_sorted: bool
    is_whole: bool  # If not, its records and their extras are picked out one by one.
    needs: int  # Of the whole collection.
    has_meshes: bool  # Of several patches.
    common_needs: int  # Of every run.
    cursor: int  # The next place in the sorted order, or else the next chunk.
    count: int  # The limit, and then how many it has.
    list_rows: int  # How many rows of `records` the list takes; 0 where there is none.
    records: Table[Record]  # These two borrow the same memory from GL, which is slow to read.
    order: Table[i32]
    extras: Table[Float4]
    starts: Table[i32]  # For each record, its first patch within its run.
    runs: Table[Run]
    queue: JobQueue


@inline
def _solid_count(sorter: Sorter, collection: Collection) -> int:
    low, high = 0, sorter.words.count
    while low < high:
        middle = (low + high) // 2
        is_solid = collection.keys[sorter.words[middle] & sorter.slot_mask] >> STAGE_SHIFT != Pass.BLENDED.value
        low, high = (middle + 1, high) if is_solid else (low, middle)
    return low


@inline
def _cut(batch: Batch, sorter: Sorter, collection: Collection) -> None:
    """Into runs of up to a chunk, each of which is a job."""
    solid = _solid_count(sorter, collection) if batch.is_sorted else 0
    total = batch.runs.count = 0
    while batch.cursor < (sorter.words.count if batch.is_sorted else collection.chunk_counts.count):
        if batch.is_sorted:
            source = batch.cursor
            count = min(CHUNK, (solid if source < solid else sorter.words.count) - source)
        else:
            source, count = batch.cursor * CHUNK, collection.chunk_counts[batch.cursor]
        if total + count > batch.count:
            break
        if count:
            row = append(batch.runs)
            run = batch.runs[row]
            run.first, run.count, run.patches, run.source = total, count, count, source
            run.solid, run.needs = source < solid, batch.common_needs
        batch.cursor += count if batch.is_sorted else 1
        total += count
    batch.count, batch.extras.count = total, 0 if batch.is_whole else MOST_EXTRAS * total
    reserve(batch.extras, batch.extras.count)
    reserve(batch.starts, total if batch.needs else 0)


@inline
def _slot(batch: Batch, sorter: Sorter, place: int) -> int:
    return sorter.words[place] & sorter.slot_mask if batch.is_sorted else place


@inline
def _pick_out(batch: Batch, sorter: Sorter, collection: Collection, run: Run) -> None:
    for i in range(run.count):
        record, copied = collection.records[_slot(batch, sorter, run.source + i)], batch.records[run.first + i]
        first = MOST_EXTRAS * (run.first + i)
        copied.place = joined(record.place.xyz, from_bits(first)) if kind_of(record) else record.place
        copied.color, copied.code = record.color, record.code
        if kind_of(record):
            copy_rows(batch.extras, first, collection.extras, first_extra(record), MOST_EXTRAS)


@inline
def _number_patches(batch: Batch, sorter: Sorter, collection: Collection, run: Run) -> None:
    """Find what a run needs, and number its patches."""
    patches, needs = 0, run.needs
    for i in range(run.count):
        own = collection.needs[_slot(batch, sorter, run.source + i)]
        batch.starts[run.first + i] = patches
        patches += own >> PATCHES_SHIFT
        needs |= own
        if not batch.has_meshes and needs & NEEDS == batch.needs:  # Nothing more could be learnt.
            patches = run.count
            break
    run.patches, run.needs = patches, needs & NEEDS


@inline
def _do_run(batch: Batch, sorter: Sorter, collection: Collection, run: Run) -> None:
    if not batch.is_whole:
        _pick_out(batch, sorter, collection, run)
    elif batch.is_sorted:
        for i in range(run.count):
            batch.order[run.first + i] = (sorter.words[run.source + i] & sorter.slot_mask) + batch.list_rows
    else:
        copy_rows(batch.records, run.first, collection.records, run.source, run.count)
    if batch.needs:
        _number_patches(batch, sorter, collection, run)


@inline
def _join_runs(batch: Batch) -> None:
    """One with a mesh of several patches stays apart, so that only its own records have to be searched."""
    runs, kept = batch.runs, 0
    batch.starts.count = 0
    for row in range(runs.count):
        run, last = runs[row], runs[max(kept - 1, 0)]
        if run.patches > run.count:
            batch.starts.count = run.first + run.count
        is_alike = run.solid == last.solid and run.needs == last.needs
        if kept and is_alike and run.patches == run.count and last.patches == last.count:
            last.count = last.patches = last.count + run.count
        else:
            copy_rows(runs, kept, runs, row, 1)
            kept += 1
    runs.count = kept


@parallel_kernel
def gather(batch: Batch, sorter: Sorter, collection: Collection, worker: int) -> None:
    """Fill the next batch. Its jobs are its runs and then, if it has a list, the chunks."""
    if worker == 0:
        _cut(batch, sorter, collection)
        offer(batch.queue, batch.runs.count + (collection.chunk_counts.count if batch.list_rows else 0))
    job = claim(batch.queue)
    while job != NO_JOB:
        chunk = job - batch.runs.count
        if chunk < 0:
            _do_run(batch, sorter, collection, batch.runs[job])
        else:
            first = chunk * CHUNK
            copy_rows(batch.records, batch.list_rows + first, collection.records, first, collection.chunk_counts[chunk])
        job = next_job(batch.queue)
    if worker == 0:
        wait_for(batch.queue)
        _join_runs(batch)
