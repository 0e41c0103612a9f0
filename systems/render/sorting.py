"""A two-pass radix sort by depth (rule D9)."""

import numpy as np
from numpy.typing import NDArray

from acecs.jit import I32, I64, U32, inline, kernel

ITEM_BITS = 52  # The second digit of an item's key travels above them, which saves a gather.
_DIGIT_BITS = 11
_DIGITS = 1 << _DIGIT_BITS
_DIGIT_MASK = _DIGITS - 1
_ITEM_MASK = (1 << ITEM_BITS) - 1


@inline
def _rank(bits: int) -> int:
    """The bits of a float32 as an integer that sorts the same way."""
    return bits ^ ((bits >> 31) & 0x7FFFFFFF)


@inline
def _counts_to_places(counts: U32) -> None:
    total = 0
    for digit in range(_DIGITS):
        count = counts[digit]
        counts[digit] = total
        total += count


@kernel
def _sort(depth_bits: I32, items: I64, out: I64, spare: I64, low_places: U32, high_places: U32) -> None:
    nearest, farthest = np.int32(0x7FFFFFFF), np.int32(-0x80000000)
    for i in range(len(items)):
        rank = np.int32(_rank(depth_bits[i]))
        nearest, farthest = min(nearest, rank), max(farthest, rank)
    far, shift = np.int64(farthest), 0
    while (far - nearest) >> shift >= _DIGITS * _DIGITS:
        shift += 1

    for digit in range(_DIGITS):
        low_places[digit] = high_places[digit] = 0
    for i in range(len(items)):
        key = (far - _rank(depth_bits[i])) >> shift
        low_places[key & _DIGIT_MASK] += 1
        high_places[(key >> _DIGIT_BITS) & _DIGIT_MASK] += 1
    _counts_to_places(low_places)
    _counts_to_places(high_places)

    for i in range(len(items)):
        key = (far - _rank(depth_bits[i])) >> shift
        place = low_places[key & _DIGIT_MASK]
        low_places[key & _DIGIT_MASK] = place + 1
        spare[place] = (items[i] & _ITEM_MASK) | (key >> _DIGIT_BITS) << ITEM_BITS
    for i in range(len(items)):
        item = spare[i]
        digit = (item >> ITEM_BITS) & _DIGIT_MASK
        place = high_places[digit]
        high_places[digit] = place + 1
        out[place] = item & _ITEM_MASK


class DepthSorter:
    """Sorts items from far to near, and keeps its scratch memory between calls.

    Depths are compared to 22 bits of the range that they span: a few parts in a million when they run from a metre to
    a kilometre. Ties keep their order.
    """

    def __init__(self) -> None:
        self._spare = np.empty(0, np.int64)
        self._places = np.empty(_DIGITS, np.uint32), np.empty(_DIGITS, np.uint32)

    def sort(self, depths: NDArray[np.float32], items: NDArray[np.int64], *, out: NDArray[np.int64]) -> None:
        """Write `items`, which are below 2 ** ITEM_BITS, to `out` in order of falling depth."""
        if depths.dtype != np.float32 or not depths.shape == items.shape == out.shape:
            raise ValueError(f"need float32 depths and one shape: {depths.shape}, {items.shape}, {out.shape}")
        if len(self._spare) < len(items):
            self._spare = np.empty(len(items) * 5 // 4, np.int64)
        _sort(depths.view(np.int32), items, out, self._spare, *self._places)
