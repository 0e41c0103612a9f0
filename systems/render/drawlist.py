"""The CPU side of a draw: what to draw, and in what order. It needs no GL."""

import ctypes
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from acecs.components.buffers import Drawable
from acecs.jit import Table
from acecs.systems.core.jobs import expect_jobs, prepare_queue
from acecs.systems.core.threads import share
from acecs.systems.particles.sifting import ALL_LAYERS
from acecs.systems.render.collecting import collect, new_collector
from acecs.systems.render.gathering import Batch, gather
from acecs.systems.render.library import GLLimits, Library
from acecs.systems.render.records import (
    CHUNK,
    EXTRA_CHUNKS,
    MOST_EXTRAS,
    RECORD_BYTES,
    RECORD_CHUNKS,
    TEXEL_BYTES,
    Collection,
    Run,
)
from acecs.systems.render.sorting import Sorter, add_scratch, sort
from acecs.systems.render.tables import NEEDS, ORDER_MATTERS, PATCHES_SHIFT, Need
from acecs.systems.render.viewpoint import Viewpoint

_MOST_WORKERS = 64
_RECORDS_PER_THREAD = 16_000  # To sort and copy. With fewer, waking a thread costs more than it saves.
_SPARE_DRAWS = 600  # After so many that use little of its memory, a list gives that back.


class Memory(NamedTuple):
    address: int
    size: int


class Written(NamedTuple):
    runs: list[Run]
    has_list: bool  # Of the order of its records, which comes before them.
    extras: Memory
    starts: Memory


class DrawList:
    """One frame's records. It keeps its memory, and the meshes that it has loaded, from one frame to the next."""

    def __init__(self, limits: GLLimits) -> None:
        self.view = Viewpoint()
        self.uniforms = ctypes.pointer(ctypes.c_float.from_buffer(self.view.uniforms))  # As GL takes them.
        self.count = self.needs = 0
        self.has_solids = False  # Among the records written so far.
        self.scrolls: NDArray[np.float32] | None = None  # By the library's number for a mesh, if any texture scrolls.
        self._limits = limits
        self._library: Library | None = None
        self._start_afresh()

    @property
    def library(self) -> Library:
        assert self._library is not None
        return self._library

    def _start_afresh(self) -> None:
        self.collection, self._sorter, self._batch = Collection(), Sorter(), Batch()
        self.collection.link("view", self.view)
        self.collection.claimed.extend(EXTRA_CHUNKS + 1)
        for owner in self.collection, self._sorter, self._batch:
            prepare_queue(owner.queue, _MOST_WORKERS)
        self._workers = self._spare_draws = self._extra_count = 0

    def build(self, world: Drawable, *, layer: int | None = None, parts: bool = False) -> None:
        """Cull, choose levels and sort, as seen from `view`. Meshes met for the first time are loaded."""
        if self._library is None or self._library.assets is not world.assets:
            self._library = Library(world.assets, self._limits)
        if self._spare_draws > _SPARE_DRAWS:
            self._start_afresh()
        library, collection = self._library, self.collection
        collection.link("tables", library.tables)
        collection.layer = ALL_LAYERS if layer is None else layer
        library.follow(world)
        world._lend_state(collect, collection, parts, self._begin)
        while collection.incomplete:
            library.load_wanted(world)
            world._lend_state(collect, collection, parts, self._begin)

        collection.chunk_counts.count = collection.claimed[RECORD_CHUNKS]
        self.count = sum(collection.chunk_counts.used.tolist())
        needs = 0
        for collector in collection.collectors.members:
            needs |= collector.needs
        self._workers = max(min(self._workers, self.count // _RECORDS_PER_THREAD), 1)
        self.scrolls = library.scrolls(world) if collection.scrolls else None
        batch = self._batch
        batch.is_sorted, batch.needs = bool(needs & ORDER_MATTERS), needs & NEEDS
        batch.has_meshes = needs >> PATCHES_SHIFT > 1
        batch.common_needs = 0 if self.scrolls is None else Need.GENERAL
        self.needs = batch.needs | batch.common_needs
        if batch.is_sorted:
            self._sort()

    def _begin(self, expected: int, workers: int) -> int:
        """Make the collection empty, with room for what is expected and for what the last try claimed."""
        collection, claimed = self.collection, self.collection.claimed
        self.library.cover_meshes()
        self._workers = min(workers, _MOST_WORKERS)
        while collection.collectors.count < self._workers:
            add_scratch(self._sorter)
            collection.collectors.add_all([new_collector()])
        chunks = max(expected * 16 // 15 // CHUNK + self._workers, claimed[RECORD_CHUNKS]) + 1
        self._spare_draws = self._spare_draws + 1 if collection.chunk_counts.capacity > 4 * chunks + 16 else 0
        if collection.records.count < chunks * CHUNK:
            for table in collection.records, collection.needs, collection.keys, collection.ties:
                _fill_out(table, chunks)
            collection.chunk_counts.grow(collection.records.count // CHUNK)
        chunks = claimed[EXTRA_CHUNKS] + self._workers + 1
        if collection.extras.count < chunks * CHUNK:
            _fill_out(collection.extras, chunks)
        claimed[RECORD_CHUNKS] = claimed[EXTRA_CHUNKS] = collection.incomplete = False
        for collector in collection.collectors.members:
            collector.sieve.link("radii", collection.tables.radii)
            collector.slot = collector.slot_limit = collector.extra = collector.extra_limit = collector.needs = 0
        return self._workers

    def _sort(self) -> None:
        sorter = self._sorter
        sorter.words.grow(self.count)
        sorter.words.count, sorter.workers = self.count, self._workers
        try:
            expect_jobs(sorter.queue, True)
            share(self._workers, sort, sorter, self.collection)
        finally:
            expect_jobs(sorter.queue, False)

    def batches(self) -> Iterator[int]:
        """The bytes that each call of `write` needs, until all the records have been written."""
        batch, collection, texels, left = self._batch, self.collection, self._limits.texels, self.count
        collectors = collection.collectors.members
        list_rows = -(-4 * left // RECORD_BYTES) * batch.is_sorted
        rows = list_rows + max(each.slot for each in collectors) if list_rows else left
        self._extra_count = max(each.extra for each in collectors)
        batch.is_whole = max(rows * RECORD_BYTES // TEXEL_BYTES, self._extra_count) <= texels
        batch.cursor, batch.list_rows, self.has_solids = 0, list_rows * batch.is_whole, False
        while left:
            batch.count = left if batch.is_whole else min(left, texels // MOST_EXTRAS)
            batch.records.capacity, batch.order.capacity = rows if batch.is_whole else batch.count, left
            yield batch.records.capacity * RECORD_BYTES
            left -= batch.count

    def write(self, address: int) -> Written:
        """Write the next batch there."""
        batch, collection = self._batch, self.collection
        batch.records.data = batch.order.data = address
        share(self._workers, gather, batch, self._sorter, collection)
        extras, count = (collection.extras, self._extra_count) if batch.is_whole else (batch.extras, batch.extras.count)
        runs = [batch.runs[row] for row in range(batch.runs.count)]
        self.has_solids |= runs[0].solid
        starts = Memory(batch.starts.data, 4 * batch.starts.count)
        return Written(runs, batch.list_rows > 0, Memory(extras.data, TEXEL_BYTES * count), starts)


def _fill_out(table: Table[Any], chunks: int) -> None:
    """Put at least so many chunks in use, and as many more as there is room for."""
    table.grow(chunks * CHUNK)
    table.count = table.capacity // CHUNK * CHUNK
