"""Runs of rows that are taken and given back."""

import numpy as np

from acecs.components.tables.runs import FreeList


def test_a_free_list_never_overlaps_and_ends_empty():
    free, taken, rng = FreeList(), [], np.random.default_rng(0)
    for _ in range(500):
        count = int(rng.integers(1, 9))
        taken.append((free.take(count), count))
        if len(taken) > 20:
            free.release(*taken.pop(rng.integers(len(taken))))
        numbers = [number for first, count in taken for number in range(first, first + count)]
        assert len(set(numbers)) == len(numbers) and max(numbers) + 1 == free.end < 250
    for each in taken:
        free.release(*each)
    assert free.end == 0
