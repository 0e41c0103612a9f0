"""The sort, on keys made by hand, against numpy's."""

import numpy as np
import pytest

from acecs.systems.core.jobs import prepare_queue
from acecs.systems.render.keys import CLASS_SHIFT, CLASSES
from acecs.systems.render.records import Slots
from acecs.systems.render.sorting import Sorter, add_scratch, sort

KEYS = {
    "spread": lambda random, n: random.integers(1 << 40, 1 << 46, n),
    "all equal": lambda random, n: np.full(n, 77),
    "few values": lambda random, n: random.integers(0, 5, n) << 30,
    "close keys and outliers": lambda random, n: (
        random.integers(0, 3, n) << CLASS_SHIFT | np.rint(random.normal(99, 1.5, n)).astype(int)
    ),
    "every class": lambda random, n: random.integers(0, CLASSES << CLASS_SHIFT, n),
    "layers of close keys": lambda random, n: random.integers(0, 3, n) << 50 | random.integers(0, 900, n),
    "outliers": lambda random, n: random.integers(0, 1 << 20, n) << np.where(random.random(n) < 0.002, 41, 0),
}


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("count", [1, 13, 705, 64_000])
@pytest.mark.parametrize("kind", KEYS)
def test_slots_come_out_by_key_then_tie_then_slot(kind, count, workers):
    random, slots, sorter = np.random.default_rng(1), Slots(), Sorter()
    for table, values in (slots.keys, KEYS[kind](random, count)), (slots.ties, random.integers(0, 50, count) << 26):
        table.extend(count)
        table.used[:] = values
    prepare_queue(sorter.queue, workers)
    for _ in range(workers):
        add_scratch(sorter)
    sorter.order.extend(count)
    sort(sorter, slots, count, workers)
    assert np.array_equal(sorter.order.used, np.lexsort((slots.ties.used, slots.keys.used)))
