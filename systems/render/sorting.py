"""Sorts a collection by key, then tie, then slot, on several threads (rule D9).

Each key is scaled into a word, with its slot in the low bits. One pass deals the words into buckets that fit the
cache, and each bucket then gets a radix sort of its own. Only words that come out equal are looked up in full.
"""

from acecs.components.tables.particles import JobQueue
from acecs.jit import Struct, StructTable, Table, copy, i32, inline, parallel_kernel, reserve, routine, struct, u32
from acecs.jit.packing import bit_length
from acecs.systems.core.jobs import NO_JOB, claim, next_job, offer, sign_in, sign_out, wait_for
from acecs.systems.core.threads import share
from acecs.systems.render.keys import CLASS_SHIFT, CLASSES
from acecs.systems.render.records import Slots

_WORD_BITS = 63
_TIE_BITS, _LAST_TIE = 32, (1 << 32) - 1
_SAMPLES = 512
_BUCKET_BITS = 11  # A bucket holds about 2 to this power.
_MOST_BUCKET_BITS = 9
_MOST_DIGIT_BITS = 11
_SHORT = 12  # So few are sorted by insertion.
_DEALS_PER_WORKER = 4
_COUNT, _DEAL, _FINISH = range(3)


@struct
class KeyRange(Struct):
    """Takes a class's keys from `low` to `low + span` to numbers from `base` on. Others go to the nearer end."""

    low: int
    span: int
    base: int
    spare: int


@struct
class SortScratch(Struct):
    words: Table[int]
    low_places: Table[u32]
    high_places: Table[u32]
    ranges: Table[int]  # A stack of starts and stops that are still to be sorted.


@struct
class Sorter(Struct):
    words: Table[int]  # The result.
    slot_mask: int
    first_row: int  # Added to each slot in `order`.
    workers: int
    phase: int
    deals: int  # How many jobs the slots are shared among.
    widening: int  # The shift that takes a scaled key to the top of a word.
    bucket_bits: int
    classes: int  # How many were met in the sample.
    only_range: KeyRange  # That of the last, which does for all if it is the only one.
    order: Table[i32]  # The slots of the words. Like the records, it may lie in the renderer's memory.
    key_ranges: Table[KeyRange]  # By class.
    places: Table[u32]  # For each deal and bucket, a count and then a place in `words`.
    bucket_starts: Table[int]
    scratches: StructTable[SortScratch]
    queue: JobQueue


@inline
def _sample(sorter: Sorter, slots: Slots) -> None:
    """Fit the key_ranges to some of the keys. A bad fit is slow, but never wrong."""
    key_ranges = sorter.key_ranges
    for each in range(CLASSES):
        key_ranges[each].low, key_ranges[each].span = (1 << _WORD_BITS) - 1, 0  # The span is the highest key, for now.
    for slot in range(0, sorter.words.count, sorter.words.count // _SAMPLES | 1):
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
    sorter.widening = _WORD_BITS - max(bit_length(total), 1)


@inline
def _word_of(sorter: Sorter, slots: Slots, slot: int, is_usual: bool) -> int:
    """Without its slot. Where keys differ little, as in a 2D game, the rest of the word has room for the tie."""
    key = slots.keys[slot]
    key_range = sorter.only_range if is_usual else sorter.key_ranges[key >> CLASS_SHIFT]
    above = key - key_range.low
    word = key_range.base + min(max(above, 0), key_range.span) << sorter.widening
    if is_usual or sorter.widening < _TIE_BITS or above < 0:
        return word
    return word | (_LAST_TIE if above > key_range.span else slots.ties[slot]) << sorter.widening - _TIE_BITS


@inline
def _deal(sorter: Sorter, slots: Slots, deal: int, is_usual: bool) -> None:
    """Count, or in the next phase place, the words of some slots."""
    count, first, shift = sorter.words.count, deal << sorter.bucket_bits, _WORD_BITS - sorter.bucket_bits
    start, stop = count * deal // sorter.deals, count * (deal + 1) // sorter.deals
    if sorter.phase == _COUNT:
        for slot in range(start, stop):
            sorter.places[first + (_word_of(sorter, slots, slot, is_usual) >> shift)] += 1
    else:
        for slot in range(start, stop):
            word = _word_of(sorter, slots, slot, is_usual)
            place = sorter.places[first + (word >> shift)]
            sorter.places[first + (word >> shift)] = place + 1
            sorter.words[place] = word & ~sorter.slot_mask | slot


@inline
def _is_before(slots: Slots, a: int, b: int, mask: int) -> bool:
    if (a ^ b) & ~mask == 0:
        if slots.keys[a & mask] != slots.keys[b & mask]:
            return slots.keys[a & mask] < slots.keys[b & mask]
        if slots.ties[a & mask] != slots.ties[b & mask]:
            return slots.ties[a & mask] < slots.ties[b & mask]
    return a < b


@inline
def _settle(sorter: Sorter, slots: Slots, scratch: SortScratch, start: int, stop: int) -> None:
    """Sort a short range now, and leave a long one on the stack."""
    words, ranges = sorter.words, scratch.ranges
    if stop - start > _SHORT:
        ranges[ranges.count], ranges[ranges.count + 1] = start, stop
        ranges.count += 2
        return
    for i in range(start + 1, stop):
        word, place = words[i], i
        while place > start and _is_before(slots, word, words[place - 1], sorter.slot_mask):
            words[place] = words[place - 1]
            place -= 1
        words[place] = word


@inline
def _look_up(sorter: Sorter, slots: Slots, start: int, stop: int) -> bool:
    """Make equal words again from their whole keys, or failing that their ties. False if those too are equal."""
    words, mask = sorter.words, sorter.slot_mask
    for by_tie in range(2):
        low, high = (1 << _WORD_BITS) - 1, 0
        for i in range(start, stop):
            value = slots.ties[words[i] & mask] if by_tie else slots.keys[words[i] & mask]
            low, high = min(low, value), max(high, value)
        if low < high:
            for i in range(start, stop):
                value = slots.ties[words[i] & mask] if by_tie else slots.keys[words[i] & mask]
                words[i] = value - low << _WORD_BITS - bit_length(high - low) & ~mask | words[i] & mask
            return True
    return False


@inline
def _radix_sort(words: Table[int], scratch: SortScratch, start: int, stop: int, high: int, low: int, bits: int) -> None:
    """By the two digits of so many bits from `high` and from `low`, keeping the order of equals."""
    low_places, high_places, mask = scratch.low_places, scratch.high_places, (1 << bits) - 1
    for digit in range(mask + 1):
        low_places[digit] = high_places[digit] = 0
    for i in range(start, stop):
        low_places[words[i] >> low & mask] += 1
        high_places[words[i] >> high & mask] += 1
    low_total, high_total = 0, start
    for digit in range(mask + 1):
        low_places[digit], low_total = low_total, low_total + low_places[digit]
        high_places[digit], high_total = high_total, high_total + high_places[digit]
    for i in range(start, stop):
        word = words[i]
        place = low_places[word >> low & mask]
        low_places[word >> low & mask], scratch.words[place] = place + 1, word
    for i in range(stop - start):
        word = scratch.words[i]
        place = high_places[word >> high & mask]
        high_places[word >> high & mask], words[place] = place + 1, word


@routine
def _sort_bucket(sorter: Sorter, slots: Slots, scratch: SortScratch, bucket: int) -> None:
    words, ranges, slot_bits = sorter.words, scratch.ranges, bit_length(sorter.slot_mask)
    ranges[0], ranges[1], ranges.count = sorter.bucket_starts[bucket], sorter.bucket_starts[bucket + 1], 2
    while ranges.count:
        ranges.count -= 2
        start, stop, differing = ranges[ranges.count], ranges[ranges.count + 1], 0
        for i in range(start + 1, stop):
            differing |= words[i] ^ words[start]
        if differing >> slot_bits == 0:
            if stop - start < 2 or not _look_up(sorter, slots, start, stop):
                continue
            differing = (1 << _WORD_BITS) - 1
        bits = min((bit_length(stop - start) + 7) // 2, _MOST_DIGIT_BITS)
        high = max(bit_length(differing) - bits, slot_bits)
        shift = max(bit_length(differing & (1 << high) - 1) - bits, slot_bits)  # Past any bits that all words share.
        _radix_sort(words, scratch, start, stop, high, shift, bits)
        i = start + 1
        while i < stop:
            if (words[i] ^ words[i - 1]) >> shift == 0:
                first = i - 1
                while i < stop and (words[i] ^ words[first]) >> shift == 0:
                    i += 1
                _settle(sorter, slots, scratch, first, i)
            i += 1


@inline
def _begin(sorter: Sorter, slots: Slots) -> None:
    sorter.slot_mask = (1 << bit_length(sorter.words.count)) - 1
    sorter.bucket_bits = min(max(bit_length(sorter.words.count) - _BUCKET_BITS, 4), _MOST_BUCKET_BITS)
    sorter.deals = _DEALS_PER_WORKER * sorter.workers if sorter.workers > 1 else 1
    reserve(sorter.places, sorter.deals << sorter.bucket_bits)
    for place in range(sorter.deals << sorter.bucket_bits):
        sorter.places[place] = 0
    _sample(sorter, slots)


@inline
def _lay_out_buckets(sorter: Sorter) -> None:
    total = largest = 0
    for bucket in range(1 << sorter.bucket_bits):
        sorter.bucket_starts[bucket] = total
        for deal in range(sorter.deals):
            place = (deal << sorter.bucket_bits) + bucket
            sorter.places[place], total = total, total + sorter.places[place]
        largest = max(largest, total - sorter.bucket_starts[bucket])
    sorter.bucket_starts[1 << sorter.bucket_bits] = total
    for worker in range(sorter.scratches.count):
        reserve(sorter.scratches[worker].words, largest)
        reserve(sorter.scratches[worker].ranges, 2 * (largest // _SHORT + 1))


@routine
def _do_jobs(sorter: Sorter, slots: Slots, worker: int) -> None:
    job = claim(sorter.queue)
    while job != NO_JOB:
        if sorter.phase == _FINISH:
            _sort_bucket(sorter, slots, sorter.scratches[worker], job)
            for i in range(sorter.bucket_starts[job], sorter.bucket_starts[job + 1]):
                sorter.order[i] = (sorter.words[i] & sorter.slot_mask) + sorter.first_row
        elif sorter.classes == 1 and sorter.widening < _TIE_BITS:
            _deal(sorter, slots, job, True)
        else:
            _deal(sorter, slots, job, False)
        job = next_job(sorter.queue)


@parallel_kernel
def _run_phase(sorter: Sorter, slots: Slots, phase: int, worker: int) -> None:
    """Only worker 0 heeds the phase, since another may wake in time for the next."""
    if worker == 0:
        if phase == _COUNT:
            _begin(sorter, slots)
        elif phase == _DEAL:
            _lay_out_buckets(sorter)
        sorter.phase = phase
        offer(sorter.queue, 1 << sorter.bucket_bits if phase == _FINISH else sorter.deals)
    if sign_in(sorter.queue, worker):
        _do_jobs(sorter, slots, worker)
        sign_out(sorter.queue, worker)
    if worker == 0:
        wait_for(sorter.queue)


def sort(sorter: Sorter, slots: Slots, count: int, workers: int) -> None:
    """Fill `sorter.words` and `sorter.order` for so many slots."""
    sorter.words.grow(count)
    sorter.words.count, sorter.workers = count, workers
    for phase in _COUNT, _DEAL, _FINISH:
        share(workers, _run_phase, sorter, slots, phase)


def add_scratch(sorter: Sorter) -> None:
    """For one more worker."""
    sorter.key_ranges.grow(CLASSES)
    sorter.bucket_starts.grow((1 << _MOST_BUCKET_BITS) + 1)
    scratch = sorter.scratches.add()
    for places in scratch.low_places, scratch.high_places:
        places.grow(1 << _MOST_DIGIT_BITS)
