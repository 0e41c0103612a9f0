"""The sort, on keys made by hand, against numpy's."""

import threading

import numpy as np
import pytest

from acecs.systems.core.jobs import expect_jobs, prepare_queue
from acecs.systems.render.keys import CLASS_SHIFT, CLASSES
from acecs.systems.render.records import CHUNK, Collection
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
@pytest.mark.parametrize("counts", [[1], [13], [0, 700, 5], [CHUNK, 9, 3900] * 8])
@pytest.mark.parametrize("kind", KEYS)
def test_slots_come_out_by_key_then_tie_then_slot(kind, counts, workers):
    random, collection, sorter = np.random.default_rng(1), Collection(), Sorter()
    for table, values in (
        (collection.keys, KEYS[kind](random, len(counts) * CHUNK)),
        (collection.ties, random.integers(0, 50, len(counts) * CHUNK) << 26),
        (collection.chunk_counts, counts),
    ):
        table.extend(len(values))
        table.used[:] = values
    slots = np.concatenate([chunk * CHUNK + np.arange(count) for chunk, count in enumerate(counts)])
    prepare_queue(sorter.queue, workers)
    for _ in range(workers):
        add_scratch(sorter)
    sorter.words.extend(len(slots))
    sorter.workers = workers
    helpers = [threading.Thread(target=sort.compiled, args=(sorter, collection, each)) for each in range(1, workers)]
    expect_jobs(sorter.queue, True)
    for helper in helpers:
        helper.start()
    sort(sorter, collection, 0)
    expect_jobs(sorter.queue, False)
    for helper in helpers:
        helper.join()
    expected = slots[np.lexsort((collection.ties.used[slots], collection.keys.used[slots]))]
    assert np.array_equal(sorter.words.used & sorter.slot_mask, expected)
