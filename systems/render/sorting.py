"""Sorts a collection by key, then tie, then slot, on several threads (rule D9).

Each key is scaled into a word, with its slot in the low bits. One pass deals the words into buckets that fit the
cache, and each bucket is then sorted by itself. A bucket is a chain of pages, so nothing has to be counted first.
"""

from acecs.components.tables.jobs import JobQueue
from acecs.jit import (
    CACHE_LINE,
    Struct,
    StructTable,
    Table,
    copy,
    i32,
    inline,
    kernel,
    parallel_kernel,
    prefetch_far,
    reserve,
    routine,
    struct,
    u32,
    unrolled,
)
from acecs.jit.packing import bit_length, copy_rows
from acecs.systems.core.jobs import NO_JOB, claim, next_job, offer, sign_in, sign_out, wait_for, wait_for_offer
from acecs.systems.core.threads import share
from acecs.systems.render.buckets import MOST_DIGIT_BITS, SHORT, WORD_BITS, Bucket, sort_bucket
from acecs.systems.render.keys import CLASS_SHIFT, CLASSES
from acecs.systems.render.records import Slots

_TIE_BITS, _LAST_TIE = 32, (1 << 32) - 1
_SAMPLES = 512
_BUCKET_BITS = 12  # A bucket holds up to about 2 to this power.
_MOST_BUCKET_BITS = 9
_PAGE, _PAGES_A_JOB = 128, 64
_SLOTS_A_JOB = _PAGE * _PAGES_A_JOB
_DEAL, _FINISH = range(2)


@struct
class KeyRange(Struct):
    """Takes a class's keys from `low` to `low + span` to numbers from `base` on. Others go to the nearer end."""

    low: int
    span: int
    base: int
    spare: int


@struct
class SortScratch(Struct):
    """One thread's."""

    free_pages: Table[i32]  # It starts with one for each bucket, and each job brings as many as it fills.
    ends: Table[u32]  # By bucket: where in the pages its latest word ends, or 0.
    sizes: Table[u32]  # By bucket: the room in its pages.
    bucket: Bucket


@struct
class Sorter(Struct):
    sorted_slots: Table[i32]  # The result.
    order: Table[i32]  # The same for the renderer, in whose memory it may lie.
    first_row: int  # Added to each slot in `order`.
    slot_mask: int
    phase: int
    widening: int  # The shift that takes a scaled key to the top of a word.
    bucket_bits: int
    classes: int  # How many were met in the sample.
    only_range: KeyRange  # That of the last, which does for all if it is the only one.
    key_ranges: Table[KeyRange]  # By class.
    pages: Table[int]  # Words.
    earlier_ends: Table[u32]  # By page: where the one before it in its chain ends, or 0.
    bucket_starts: Table[int]
    scratches: StructTable[SortScratch]
    queue: JobQueue


@inline
def _sample(sorter: Sorter, slots: Slots) -> None:
    """Fit the key_ranges to some of the keys. A bad fit is slow, but never wrong."""
    key_ranges = sorter.key_ranges
    for each in range(CLASSES):
        key_ranges[each].low, key_ranges[each].span = (1 << WORD_BITS) - 1, 0  # The span is the highest key, for now.
    for slot in range(0, sorter.sorted_slots.count, sorter.sorted_slots.count // _SAMPLES | 1):
        key = slots.keys[slot]
        key_range = key_ranges[key >> CLASS_SHIFT]
        key_range.low, key_range.span = min(key_range.low, key), max(key_range.span, key)
    total = sorter.classes = 0
    for each in range(CLASSES):
        key_range = key_ranges[each]
        was_met = key_range.span >= key_range.low
        key_range.span, key_range.base = max(key_range.span - key_range.low, 0), total
        if was_met:
            total += key_range.span + 1
            sorter.classes += 1
            copy(sorter.only_range, key_range)
    sorter.widening = WORD_BITS - max(bit_length(total), 1)


@inline
def _word_of(sorter: Sorter, slots: Slots, slot: int) -> int:
    """Without its slot. Where keys differ little, as in a 2D game, the rest of the word has room for the tie."""
    key = slots.keys[slot]
    key_range = sorter.key_ranges[key >> CLASS_SHIFT]
    above = key - key_range.low
    word = key_range.base + min(max(above, 0), key_range.span) << sorter.widening
    if sorter.widening < _TIE_BITS or above < 0:
        return word
    return word | (_LAST_TIE if above > key_range.span else slots.ties[slot]) << sorter.widening - _TIE_BITS


@inline
def _free_pages(scratch: SortScratch, first: int, count: int) -> None:
    for i in range(count):
        scratch.free_pages[scratch.free_pages.count + i] = first + i
    scratch.free_pages.count += count


@inline
def _new_page(sorter: Sorter, scratch: SortScratch, bucket: int) -> int:
    """Returns where it starts."""
    scratch.free_pages.count -= 1
    page = scratch.free_pages[scratch.free_pages.count]
    sorter.earlier_ends[page] = scratch.ends[bucket]
    scratch.sizes[bucket] += _PAGE
    return page * _PAGE


@inline
def _deal(sorter: Sorter, slots: Slots, scratch: SortScratch, job: int, is_usual: bool) -> None:
    """It is given a constant, so that the usual case, of one class, has a loop of its own."""
    shift, mask, ends, pages = WORD_BITS - sorter.bucket_bits, ~sorter.slot_mask, scratch.ends, sorter.pages
    low, span, widening = sorter.only_range.low, sorter.only_range.span, sorter.widening
    _free_pages(scratch, job * _PAGES_A_JOB, _PAGES_A_JOB)
    for slot in unrolled(job * _SLOTS_A_JOB, min((job + 1) * _SLOTS_A_JOB, sorter.sorted_slots.count)):
        word = min(max(slots.keys[slot] - low, 0), span) << widening if is_usual else _word_of(sorter, slots, slot)
        place = ends[word >> shift]
        if place % _PAGE == 0:
            place = _new_page(sorter, scratch, word >> shift)
        ends[word >> shift], pages[place] = place + 1, word & mask | slot


@inline
def _gather(sorter: Sorter, bucket: int, words: Table[int]) -> int:
    count = 0
    for worker in range(sorter.scratches.count):
        end = sorter.scratches[worker].ends[bucket]
        while end:
            page = (end - 1) // _PAGE
            for line in range(0, 8 * _PAGE, CACHE_LINE):
                prefetch_far(sorter.pages, (sorter.earlier_ends[page] - 1) & -_PAGE, line)
            copy_rows(words, count, sorter.pages, page * _PAGE, end - page * _PAGE)
            count, end = count + end - page * _PAGE, sorter.earlier_ends[page]
    return count


@routine
def _finish(sorter: Sorter, slots: Slots, bucket: Bucket, number: int) -> None:
    count, first = _gather(sorter, number, bucket.words), sorter.bucket_starts[number]
    bucket.slot_mask = sorter.slot_mask
    sort_bucket(bucket, slots, count)
    for i in range(count):
        sorter.sorted_slots[first + i] = bucket.words[i] & sorter.slot_mask
    for i in range(first, first + count):
        sorter.order[i] = sorter.sorted_slots[i] + sorter.first_row


@inline
def _job_count(sorter: Sorter) -> int:
    return -(-sorter.sorted_slots.count // _SLOTS_A_JOB)


@kernel
def _begin(sorter: Sorter, slots: Slots) -> None:
    count, pages = sorter.sorted_slots.count, _job_count(sorter) * _PAGES_A_JOB
    sorter.slot_mask = (1 << bit_length(count)) - 1
    sorter.bucket_bits = min(max(bit_length(count) - _BUCKET_BITS, 2), _MOST_BUCKET_BITS)
    buckets = 1 << sorter.bucket_bits
    reserve(sorter.pages, (pages + sorter.scratches.count * buckets) * _PAGE)
    reserve(sorter.earlier_ends, pages + sorter.scratches.count * buckets)
    for worker in range(sorter.scratches.count):
        scratch = sorter.scratches[worker]
        reserve(scratch.free_pages, buckets + 2 * _PAGES_A_JOB)
        scratch.free_pages.count = 0
        _free_pages(scratch, pages + worker * buckets, buckets)
        for bucket in range(buckets):
            scratch.ends[bucket] = scratch.sizes[bucket] = 0
    _sample(sorter, slots)
    sorter.phase = _DEAL


@inline
def _lay_out_buckets(sorter: Sorter) -> None:
    total = largest = 0
    for bucket in range(1 << sorter.bucket_bits):
        sorter.bucket_starts[bucket] = total
        for worker in range(sorter.scratches.count):
            scratch = sorter.scratches[worker]
            total += scratch.sizes[bucket] - (-scratch.ends[bucket] & _PAGE - 1)
        largest = max(largest, total - sorter.bucket_starts[bucket])
    for worker in range(sorter.scratches.count):
        room = sorter.scratches[worker].bucket
        reserve(room.words, largest)
        reserve(room.spare, largest)
        reserve(room.ranges, 2 * (largest // SHORT + 1))


@routine
def _do_jobs(sorter: Sorter, slots: Slots, scratch: SortScratch) -> None:
    job = claim(sorter.queue)
    while job != NO_JOB:
        if sorter.phase == _FINISH:
            _finish(sorter, slots, scratch.bucket, job)
        elif sorter.classes == 1 and sorter.widening < _TIE_BITS:
            _deal(sorter, slots, scratch, job, True)
        else:
            _deal(sorter, slots, scratch, job, False)
        job = next_job(sorter.queue)


@parallel_kernel
def _sort(sorter: Sorter, slots: Slots, worker: int) -> None:
    if worker == 0:
        offer(sorter.queue, _job_count(sorter))
    if sign_in(sorter.queue, worker):
        scratch, was_dealing = sorter.scratches[worker], sorter.phase == _DEAL
        _do_jobs(sorter, slots, scratch)
        if worker == 0:
            wait_for(sorter.queue)
            _lay_out_buckets(sorter)
            sorter.phase = _FINISH
            offer(sorter.queue, 1 << sorter.bucket_bits)
        elif was_dealing:
            wait_for_offer(sorter.queue)
        _do_jobs(sorter, slots, scratch)
        sign_out(sorter.queue, worker)
    if worker == 0:
        wait_for(sorter.queue)


def sort(sorter: Sorter, slots: Slots, count: int, workers: int) -> None:
    """Fill `sorter.sorted_slots` and `sorter.order` for so many slots."""
    sorter.sorted_slots.grow(count)
    sorter.sorted_slots.count = count
    _begin(sorter, slots)  # It takes longer than a thread does to wake, and that would find no job.
    share(workers, _sort, sorter, slots)


def add_scratch(sorter: Sorter) -> None:
    """For one more worker."""
    sorter.key_ranges.grow(CLASSES)
    sorter.bucket_starts.grow(1 << _MOST_BUCKET_BITS)
    scratch = SortScratch()
    for table in scratch.bucket.low_places, scratch.bucket.high_places:
        table.grow(1 << MOST_DIGIT_BITS)
    for table in scratch.ends, scratch.sizes:
        table.grow(1 << _MOST_BUCKET_BITS)
    sorter.scratches.add_all([scratch])
