"""Copies a collection's records into GL's memory in drawing order, and cuts them into draw calls."""

from acecs.components.tables.particles import Crew
from acecs.jit import Float4, Struct, Table, append, i32, inline, joined, parallel_kernel, prefetch, reserve, struct
from acecs.jit.packing import from_bits
from acecs.systems.render.blending import Stage
from acecs.systems.render.keys import STAGE_SHIFT
from acecs.systems.render.records import (
    CHUNK,
    MOST_EXTRAS,
    Collection,
    Kind,
    Record,
    Run,
    first_extra,
    kind_of,
    look_of,
)
from acecs.systems.render.sorting import Sorter
from acecs.systems.render.tables import NEEDS, Need
from acecs.systems.shared.crew import NO_JOB, claim, next_job, offer, wait_for

_LOOK_AHEAD = 24  # Records.
_GENERAL = int(Need.GENERAL)


@struct
class Batch(Struct):
    """As many records as a buffer texture holds, which is nearly always all of them."""

    is_sorted: bool
    needs: int  # Of the whole collection.
    common_needs: int  # Of every run.
    own_extras: bool  # The collection's are too many to be sent as they are.
    cursor: int  # The next place in the sorted order, or else the next chunk.
    records: Table[Record]  # Borrowed from GL, and slow to read. Its count is the limit, and then the result.
    extras: Table[Float4]
    starts: Table[i32]  # For each record, its first patch within its run.
    runs: Table[Run]
    crew: Crew


@inline
def _solid_count(sorter: Sorter, collection: Collection) -> int:
    low, high = 0, sorter.words.count
    while low < high:
        middle = (low + high) // 2
        is_solid = collection.keys[sorter.words[middle] & sorter.slot_mask] >> STAGE_SHIFT != Stage.BLENDED.value
        low, high = (middle + 1, high) if is_solid else (low, middle)
    return low


@inline
def _cut(batch: Batch, sorter: Sorter, collection: Collection) -> None:
    """Into runs of up to a chunk, each of which is a job."""
    solid = _solid_count(sorter, collection) if batch.is_sorted else 0
    total = batch.runs.count = 0
    while batch.cursor < (sorter.words.count if batch.is_sorted else collection.chunk_counts.count):
        if batch.is_sorted:
            source, count = (
                batch.cursor,
                min(CHUNK, (solid if batch.cursor < solid else sorter.words.count) - batch.cursor),
            )
        else:
            source, count = batch.cursor * CHUNK, collection.chunk_counts[batch.cursor]
        if total + count > batch.records.count:
            break
        if count:
            row = append(batch.runs)
            run = batch.runs[row]
            run.first, run.count, run.patches, run.source = total, count, count, source
            run.solid, run.needs = source < solid, batch.common_needs
        batch.cursor += count if batch.is_sorted else 1
        total += count
    batch.records.count = total
    batch.extras.count = MOST_EXTRAS * total if batch.own_extras else 0
    reserve(batch.extras, batch.extras.count)
    reserve(batch.starts, total if batch.needs else 0)


@inline
def _slot(batch: Batch, sorter: Sorter, place: int) -> int:
    return sorter.words[place] & sorter.slot_mask if batch.is_sorted else place


@inline
def _copy(batch: Batch, sorter: Sorter, collection: Collection, run: Run) -> None:
    last, shift = run.source + run.count - 1, run.first - run.source
    for place in range(run.source, last + 1):
        prefetch(collection.records, _slot(batch, sorter, min(place + _LOOK_AHEAD, last)), 0)
        record, copied = collection.records[_slot(batch, sorter, place)], batch.records[place + shift]
        copied.place, copied.color, copied.code = record.place, record.color, record.code


@inline
def _survey(batch: Batch, sorter: Sorter, collection: Collection, run: Run) -> None:
    """Find what a run needs, and number its patches."""
    patches, needs = 0, run.needs
    for i in range(run.count):
        record = collection.records[_slot(batch, sorter, run.source + i)]
        look, kind = collection.tables.looks[look_of(record)], kind_of(record)
        batch.starts[run.first + i] = patches
        patches += 1 if kind == Kind.STRIP.value else look.patches
        needs |= look.needs | min(kind, _GENERAL)
        if batch.own_extras and kind:
            first = MOST_EXTRAS * (run.first + i)
            batch.records[run.first + i].place = joined(record.place.xyz, from_bits(first))
            for texel in range(MOST_EXTRAS):
                batch.extras[first + texel] = collection.extras[first_extra(record) + texel]
    run.patches, run.needs = patches, needs & NEEDS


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
            last = runs[kept]
            last.first, last.count, last.patches = run.first, run.count, run.patches
            last.solid, last.needs = run.solid, run.needs
            kept += 1
    runs.count = kept


@parallel_kernel
def gather(batch: Batch, sorter: Sorter, collection: Collection, worker: int) -> None:
    """Fill the next batch."""
    if worker == 0:
        _cut(batch, sorter, collection)
        offer(batch.crew, batch.runs.count)
    job = claim(batch.crew)
    while job != NO_JOB:
        _copy(batch, sorter, collection, batch.runs[job])
        if batch.needs:
            _survey(batch, sorter, collection, batch.runs[job])
        job = next_job(batch.crew)
    if worker == 0:
        wait_for(batch.crew)
        _join_runs(batch)
