"""Sorts one bucket of words, each of which has some bits of a key above its slot.

A radix sort takes the top two digits that differ. The few runs that still come out equal are settled one by one.
"""

from acecs.jit import Struct, Table, inline, routine, struct, u32, unrolled
from acecs.jit.packing import bit_length
from acecs.systems.render.records import Slots

WORD_BITS = 63
MOST_DIGIT_BITS = 11
SHORT = 12  # So few are sorted by insertion.


@struct
class Bucket(Struct):
    slot_mask: int
    words: Table[int]
    spare: Table[int]  # As many again.
    low_places: Table[u32]  # These two are by digit.
    high_places: Table[u32]
    ranges: Table[int]  # A stack of starts and stops that are still to be sorted.


@inline
def _is_before(slots: Slots, a: int, b: int, mask: int) -> bool:
    if (a ^ b) & ~mask == 0:
        if slots.keys[a & mask] != slots.keys[b & mask]:
            return slots.keys[a & mask] < slots.keys[b & mask]
        if slots.ties[a & mask] != slots.ties[b & mask]:
            return slots.ties[a & mask] < slots.ties[b & mask]
    return a < b


@inline
def _settle(bucket: Bucket, slots: Slots, start: int, stop: int) -> None:
    """Sort a short range now, and leave a long one on the stack."""
    words, ranges = bucket.words, bucket.ranges
    if stop - start > SHORT:
        ranges[ranges.count], ranges[ranges.count + 1] = start, stop
        ranges.count += 2
        return
    for i in range(start + 1, stop):
        word, place = words[i], i
        while place > start and _is_before(slots, word, words[place - 1], bucket.slot_mask):
            words[place] = words[place - 1]
            place -= 1
        words[place] = word


@inline
def _field(slots: Slots, slot: int, field: int) -> int:
    return slots.keys[slot] if field == 0 else slots.ties[slot] if field == 1 else slot


@routine
def _look_up(bucket: Bucket, slots: Slots, start: int, stop: int) -> None:
    """Make equal words again from the first in which they differ: their whole keys, their ties or their slots."""
    words, mask = bucket.words, bucket.slot_mask
    for field in range(3):
        low, high = (1 << WORD_BITS) - 1, 0
        for i in range(start, stop):
            value = bucket.spare[i] = _field(slots, words[i] & mask, field)
            low, high = min(low, value), max(high, value)
        if low < high:
            for i in range(start, stop):
                words[i] = bucket.spare[i] - low << WORD_BITS - bit_length(high - low) & ~mask | words[i] & mask
            return


@inline
def _differing(words: Table[int], start: int, stop: int) -> int:
    first, bits = words[start], 0
    for i in range(start, stop):
        bits |= words[i] ^ first
    return bits


@routine
def _radix_sort(bucket: Bucket, start: int, stop: int, high: int, low: int, mask: int) -> None:
    """By the two digits from these bits up."""
    words, spare, low_places, high_places = bucket.words, bucket.spare, bucket.low_places, bucket.high_places
    for digit in range(mask + 1):
        low_places[digit] = 0
    for digit in range(mask + 1):
        high_places[digit] = 0
    for i in unrolled(start, stop):
        word = words[i]
        low_places[word >> low & mask] += 1
        high_places[word >> high & mask] += 1
    low_total = high_total = start
    for digit in unrolled(0, mask + 1):
        low_places[digit], low_total = low_total, low_total + low_places[digit]
        high_places[digit], high_total = high_total, high_total + high_places[digit]
    for i in unrolled(start, stop):
        word = words[i]
        place = low_places[word >> low & mask]
        low_places[word >> low & mask], spare[place] = place + 1, word
    for i in unrolled(start, stop):
        word = spare[i]
        place = high_places[word >> high & mask]
        high_places[word >> high & mask], words[place] = place + 1, word


@routine
def _settle_runs(bucket: Bucket, slots: Slots, start: int, stop: int, shift: int) -> None:
    words, found, count, first, unit = bucket.words, bucket.spare, 0, 0, 1 << shift
    for i in unrolled(start + 1, stop):
        found[count] = i  # With no branch, which would often be mispredicted.
        count += words[i] ^ words[i - 1] < unit
    for i in range(count):
        if i + 1 == count or found[i + 1] != found[i] + 1:
            _settle(bucket, slots, found[first] - 1, found[i] + 1)
            first = i + 1


@routine
def sort_bucket(bucket: Bucket, slots: Slots, count: int) -> None:
    """By key, then tie, then slot. The bits of the words above their slots are lost."""
    ranges, slot_bits = bucket.ranges, bit_length(bucket.slot_mask)
    _settle(bucket, slots, 0, count)
    while ranges.count:
        ranges.count -= 2
        start, stop = ranges[ranges.count], ranges[ranges.count + 1]
        differing = _differing(bucket.words, start, stop)
        if differing >> slot_bits == 0:
            _look_up(bucket, slots, start, stop)
            differing = (1 << WORD_BITS) - 1
        bits = min((bit_length(stop - start) + 7) // 2, MOST_DIGIT_BITS)
        high = max(bit_length(differing) - bits, slot_bits)
        low = max(bit_length(differing & (1 << high) - 1) - bits, slot_bits)  # Past any bits that all words share.
        _radix_sort(bucket, start, stop, high, low, (1 << bits) - 1)
        _settle_runs(bucket, slots, start, stop, low)
