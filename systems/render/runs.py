"""Cuts a sorted collection into draw calls.

Records are sent as they lie, after a list of their order: a GPU fetches at random far faster than a CPU.
"""

from acecs.components.tables.jobs import JobQueue
from acecs.jit import Float4, Struct, Table, append, i32, inline, joined, parallel_kernel, reserve, struct
from acecs.jit.packing import copy_rows, from_bits
from acecs.systems.core.jobs import NO_JOB, claim, next_job, offer, wait_for
from acecs.systems.render.blending import Pass
from acecs.systems.render.keys import STAGE_SHIFT
from acecs.systems.render.records import MOST_EXTRAS, Collection, Record, Run, Slots, first_extra, kind_of
from acecs.systems.render.sorting import Sorter
from acecs.systems.render.tables import NEEDS, PATCHES_SHIFT

_RUN = 4096  # Records. Finding what so many need is a job.


@struct
class Batch(Struct):
    """As many records as a buffer texture holds, which is nearly always all of them."""

    is_sorted: bool
    is_whole: bool  # If not, its records and their extras are picked out one by one.
    needs: int  # Of the whole collection.
    has_meshes: bool  # Of several patches.
    common_needs: int  # Of every run.
    first: int  # A place in the order.
    count: int
    records: Table[Record]  # These two hold what is picked out.
    extras: Table[Float4]
    starts: Table[i32]  # For each record, its first patch within its run.
    runs: Table[Run]
    queue: JobQueue


@inline
def _solid_count(sorter: Sorter, slots: Slots) -> int:
    low, high = 0, sorter.sorted_slots.count
    while low < high:
        middle = (low + high) // 2
        is_solid = slots.keys[sorter.sorted_slots[middle]] >> STAGE_SHIFT != Pass.BLENDED.value
        low, high = (middle + 1, high) if is_solid else (low, middle)
    return low


@inline
def _cut(batch: Batch, sorter: Sorter, slots: Slots) -> None:
    solid = _solid_count(sorter, slots) if batch.is_sorted else 0
    source, stop, batch.runs.count = batch.first, batch.first + batch.count, 0
    while source < stop:
        count, row = min(_RUN, min(solid if source < solid else stop, stop) - source), append(batch.runs)
        run = batch.runs[row]
        run.first, run.count, run.patches, run.source = source - batch.first, count, count, source
        run.solid, run.needs = source < solid, batch.common_needs
        source += count
    batch.records.count = 0 if batch.is_whole else batch.count
    batch.extras.count = MOST_EXTRAS * batch.records.count
    reserve(batch.records, batch.records.count)
    reserve(batch.extras, batch.extras.count)
    reserve(batch.starts, batch.count if batch.needs else 0)


@inline
def _slot(batch: Batch, sorter: Sorter, place: int) -> int:
    return sorter.sorted_slots[place] if batch.is_sorted else place


@inline
def _pick_out(batch: Batch, sorter: Sorter, collection: Collection, run: Run) -> None:
    for i in range(run.count):
        record, copied = collection.slots.records[_slot(batch, sorter, run.source + i)], batch.records[run.first + i]
        first = MOST_EXTRAS * (run.first + i)
        copied.place = joined(record.place.xyz, from_bits(first)) if kind_of(record) else record.place
        copied.color, copied.code = record.color, record.code
        if kind_of(record):
            copy_rows(batch.extras, first, collection.extras, first_extra(record), MOST_EXTRAS)


@inline
def _number_patches(batch: Batch, sorter: Sorter, slots: Slots, run: Run) -> None:
    """And find what the run needs."""
    patches, needs = 0, run.needs
    for i in range(run.count):
        own = slots.needs[_slot(batch, sorter, run.source + i)]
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
    elif sorter.first_row and not batch.is_sorted:
        for place in range(run.source, run.source + run.count):
            sorter.order[place] = sorter.first_row + place
    if batch.needs:
        _number_patches(batch, sorter, collection.slots, run)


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
def cut_runs(batch: Batch, sorter: Sorter, collection: Collection, worker: int) -> None:
    if worker == 0:
        _cut(batch, sorter, collection.slots)
        offer(batch.queue, batch.runs.count)
    job = claim(batch.queue)
    while job != NO_JOB:
        _do_run(batch, sorter, collection, batch.runs[job])
        job = next_job(batch.queue)
    if worker == 0:
        wait_for(batch.queue)
        _join_runs(batch)
