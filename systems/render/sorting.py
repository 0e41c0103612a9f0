"""Sorts a collection by key, then tie, then slot, on several threads (rule D9).

Each key is squeezed into a word, with its slot in the low bits. One pass deals the words into buckets that fit the
cache, and each bucket then gets a radix sort of its own. Only words that come out equal are looked up in full.
"""

from acecs.components.tables.particles import JobQueue
from acecs.jit import Struct, StructTable, Table, copy, inline, parallel_kernel, prefetch, reserve, routine, struct, u32
from acecs.jit.packing import bit_length
from acecs.systems.core.jobs import NO_JOB, claim, more_expected, next_job, offer, sign_in, sign_out, wait_for
from acecs.systems.render.keys import CLASS_SHIFT, CLASSES
from acecs.systems.render.records import CHUNK, Collection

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
class Squeeze(Struct):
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
    workers: int
    phase: int
    deals: int  # How many jobs the chunks are shared among.
    widening: int  # The shift that takes a squeezed key to the top of a word.
    bucket_bits: int
    classes: int  # How many were met in the sample.
    only_squeeze: Squeeze  # That of the last, which does for all if it is the only one.
    squeezes: Table[Squeeze]  # By class.
    places: Table[u32]  # For each deal and bucket, a count and then a place in `words`.
    bucket_starts: Table[int]
    scratches: StructTable[SortScratch]
    queue: JobQueue


@inline
def _sample(sorter: Sorter, collection: Collection) -> None:
    """Fit the squeezes to some of the keys. A bad fit is slow, but never wrong."""
    squeezes, chunks = sorter.squeezes, collection.chunk_counts.count
    for each in range(CLASSES):
        squeezes[each].low, squeezes[each].span = (1 << _WORD_BITS) - 1, 0  # The span is the highest key, for now.
    for chunk in range(chunks):
        count = collection.chunk_counts[chunk]
        for i in range(0, count, max(sorter.words.count // _SAMPLES, 1)):
            key = collection.keys[chunk * CHUNK + i]
            squeeze = squeezes[key >> CLASS_SHIFT]
            squeeze.low, squeeze.span = min(squeeze.low, key), max(squeeze.span, key)
    total = sorter.classes = 0
    for each in range(CLASSES):
        squeeze = squeezes[each]
        was_met = squeeze.span >= squeeze.low
        squeeze.span, squeeze.base = max(squeeze.span - squeeze.low, 0), total
        if was_met:
            total += squeeze.span + 1
            sorter.classes += 1
            copy(sorter.only_squeeze, squeeze)
    sorter.widening = _WORD_BITS - max(bit_length(total), 1)


@inline
def _word_of(sorter: Sorter, collection: Collection, slot: int, is_usual: bool) -> int:
    """Without its slot. Where keys differ little, as in a 2D game, the rest of the word has room for the tie."""
    key = collection.keys[slot]
    squeeze = sorter.only_squeeze if is_usual else sorter.squeezes[key >> CLASS_SHIFT]
    above = key - squeeze.low
    word = squeeze.base + min(max(above, 0), squeeze.span) << sorter.widening
    if is_usual or sorter.widening < _TIE_BITS or above < 0:
        return word
    return word | (_LAST_TIE if above > squeeze.span else collection.ties[slot]) << sorter.widening - _TIE_BITS


@inline
def _deal(sorter: Sorter, collection: Collection, deal: int, is_usual: bool) -> None:
    """Count, or in the next phase place, the words of some chunks."""
    chunks, first, shift = collection.chunk_counts.count, deal << sorter.bucket_bits, _WORD_BITS - sorter.bucket_bits
    for chunk in range(chunks * deal // sorter.deals, chunks * (deal + 1) // sorter.deals):
        start, stop = chunk * CHUNK, chunk * CHUNK + collection.chunk_counts[chunk]
        if sorter.phase == _COUNT:
            for slot in range(start, stop):
                prefetch(collection.keys, slot + 256, 0)
                sorter.places[first + (_word_of(sorter, collection, slot, is_usual) >> shift)] += 1
        else:
            for slot in range(start, stop):
                word = _word_of(sorter, collection, slot, is_usual)
                place = sorter.places[first + (word >> shift)]
                sorter.places[first + (word >> shift)] = place + 1
                sorter.words[place] = word & ~sorter.slot_mask | slot


@inline
def _is_before(collection: Collection, a: int, b: int, mask: int) -> bool:
    if (a ^ b) & ~mask == 0:
        if collection.keys[a & mask] != collection.keys[b & mask]:
            return collection.keys[a & mask] < collection.keys[b & mask]
        if collection.ties[a & mask] != collection.ties[b & mask]:
            return collection.ties[a & mask] < collection.ties[b & mask]
    return a < b


@inline
def _settle(sorter: Sorter, collection: Collection, scratch: SortScratch, start: int, stop: int) -> None:
    """Sort a short range now, and leave a long one on the stack."""
    words, ranges = sorter.words, scratch.ranges
    if stop - start > _SHORT:
        ranges[ranges.count], ranges[ranges.count + 1] = start, stop
        ranges.count += 2
        return
    for i in range(start + 1, stop):
        word, place = words[i], i
        while place > start and _is_before(collection, word, words[place - 1], sorter.slot_mask):
            words[place] = words[place - 1]
            place -= 1
        words[place] = word


@inline
def _look_up(sorter: Sorter, collection: Collection, start: int, stop: int) -> bool:
    """Make equal words again from their whole keys, or failing that their ties. False if those too are equal."""
    words, mask = sorter.words, sorter.slot_mask
    for by_tie in range(2):
        low, high = (1 << _WORD_BITS) - 1, 0
        for i in range(start, stop):
            value = collection.ties[words[i] & mask] if by_tie else collection.keys[words[i] & mask]
            low, high = min(low, value), max(high, value)
        if low < high:
            for i in range(start, stop):
                value = collection.ties[words[i] & mask] if by_tie else collection.keys[words[i] & mask]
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
def _sort_bucket(sorter: Sorter, collection: Collection, scratch: SortScratch, bucket: int) -> None:
    words, ranges, slot_bits = sorter.words, scratch.ranges, bit_length(sorter.slot_mask)
    ranges[0], ranges[1], ranges.count = sorter.bucket_starts[bucket], sorter.bucket_starts[bucket + 1], 2
    while ranges.count:
        ranges.count -= 2
        start, stop, differing = ranges[ranges.count], ranges[ranges.count + 1], 0
        for i in range(start + 1, stop):
            differing |= words[i] ^ words[start]
        if differing >> slot_bits == 0:
            if stop - start < 2 or not _look_up(sorter, collection, start, stop):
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
                _settle(sorter, collection, scratch, first, i)
            i += 1


@inline
def _begin(sorter: Sorter, collection: Collection) -> None:
    chunks = collection.chunk_counts.count
    sorter.slot_mask = (1 << bit_length(chunks * CHUNK - 1)) - 1
    sorter.bucket_bits = min(max(bit_length(sorter.words.count) - _BUCKET_BITS, 4), _MOST_BUCKET_BITS)
    sorter.deals = min(chunks, _DEALS_PER_WORKER * sorter.workers)
    reserve(sorter.places, sorter.deals << sorter.bucket_bits)
    for place in range(sorter.deals << sorter.bucket_bits):
        sorter.places[place] = 0
    _sample(sorter, collection)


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
def _do_jobs(sorter: Sorter, collection: Collection, worker: int) -> None:
    job = claim(sorter.queue)
    while job != NO_JOB:
        if sorter.phase == _FINISH:
            _sort_bucket(sorter, collection, sorter.scratches[worker], job)
        elif sorter.classes == 1 and sorter.widening < _TIE_BITS:
            _deal(sorter, collection, job, True)
        else:
            _deal(sorter, collection, job, False)
        job = next_job(sorter.queue)


@parallel_kernel
def sort(sorter: Sorter, collection: Collection, worker: int) -> None:
    """Fill `sorter.words`, which has a row for each record. Other workers stay for as long as jobs are expected."""
    if worker:
        if sign_in(sorter.queue, worker):
            while more_expected(sorter.queue):
                _do_jobs(sorter, collection, worker)
            sign_out(sorter.queue, worker)
        return
    _begin(sorter, collection)
    for phase in range(_FINISH + 1):
        if phase == _DEAL:
            _lay_out_buckets(sorter)
        sorter.phase = phase
        offer(sorter.queue, 1 << sorter.bucket_bits if phase == _FINISH else sorter.deals)
        _do_jobs(sorter, collection, worker)
        wait_for(sorter.queue)


def add_scratch(sorter: Sorter) -> None:
    """For one more worker."""
    sorter.squeezes.grow(CLASSES)
    sorter.bucket_starts.grow((1 << _MOST_BUCKET_BITS) + 1)
    scratch = sorter.scratches.add()
    for places in scratch.low_places, scratch.high_places:
        places.grow(1 << _MOST_DIGIT_BITS)
