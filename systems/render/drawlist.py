"""The CPU side of a draw: what to draw, and in what order. It needs no GL."""

import ctypes
from collections.abc import Iterator
from functools import partial
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from acecs.components.buffers import Drawable
from acecs.jit import Float4, Table, Vec
from acecs.systems.core.jobs import prepare_queue
from acecs.systems.core.threads import share
from acecs.systems.render.collecting import collect, new_collector
from acecs.systems.render.levels import ALL_LAYERS
from acecs.systems.render.library import GLLimits, Library
from acecs.systems.render.records import (
    CHUNK,
    EXTRA_CHUNKS,
    MOST_EXTRAS,
    RECORD_BYTES,
    RECORD_SLOTS,
    TEXEL_BYTES,
    Collection,
    Record,
    Run,
)
from acecs.systems.render.runs import Batch, cut_runs
from acecs.systems.render.sorting import Sorter, add_scratch, sort
from acecs.systems.render.tables import NEEDS, ORDER_MATTERS, PATCHES_SHIFT, Need
from acecs.systems.render.viewpoint import Viewpoint

MOST_WORKERS = 64
_RECORDS_PER_THREAD = 16_000  # To sort. With fewer, waking a thread costs more than it saves.
_FEW_CHUNKS = 4
_CLAIMS = 64  # For each thread. So at most one slot in so many is left blank.
_SPARE_SLOTS = 1 << 16
_SPARE_DRAWS = 600  # After so many that use little of its memory, a list gives that back.


type Lent = Literal["records", "extras"]


class Memory(NamedTuple):
    address: int
    size: int


class Written(NamedTuple):
    runs: list[Run]
    has_list: bool  # Of the order of its records, which comes before them.
    records: Memory
    extras: Memory
    starts: Memory


class Destination(Protocol):
    """What a list is built for."""

    def lend(self, size: int, table: Lent) -> int:
        """The address of so many bytes for a table, in place of any lent for it before."""

    def height(self) -> int:
        """In pixels."""


class DrawList:
    """One frame's records. It keeps its memory, and the meshes that it has loaded, from one frame to the next."""

    def __init__(self, limits: GLLimits) -> None:
        self.view = Viewpoint()
        self.uniforms = ctypes.pointer(ctypes.c_float.from_buffer(self.view.uniforms))  # As GL takes them.
        self.count = self.needs = 0
        self.is_lent = False  # The records are in the destination's memory,
        self.are_extras_lent = False  # and so are their extras.
        self.scrolls: NDArray[np.float32] | None = None  # By the library's number for a mesh, if any texture scrolls.
        self._limits = limits
        self.library = Library(limits)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.collection, self._sorter, self._batch = Collection(), Sorter(), Batch()
        self.collection.link("view", self.view)
        self.collection.link("tables", self.library.tables)
        self.collection.claimed.extend(EXTRA_CHUNKS + 1)
        for owner in self.collection, self._sorter, self._batch:
            prepare_queue(owner.queue, MOST_WORKERS)
        self._own: Table[Record] = Table(Record)
        self._own_extras: Table[Vec] = Table(Float4)
        self._workers = self._spare_draws = self._address = 0
        self._is_too_large = False  # For one buffer texture.

    def build(
        self, world: Drawable, destination: Destination, *, layer: int | None = None, parts: bool = False
    ) -> None:
        """Cull, choose levels and sort, as seen from `view`. Meshes met for the first time are loaded."""
        if self._spare_draws > _SPARE_DRAWS:
            self._start_afresh()
        library, collection = self.library, self.collection
        collection.layer = ALL_LAYERS if layer is None else layer
        library.follow(world)
        begin = partial(self._begin, world, destination)
        world._lend_state(collect, collection, parts, begin)
        while collection.incomplete or (self._measure() and self.is_lent):
            library.load_wanted(world)
            world._lend_state(collect, collection, parts, begin)
        self.count = collection.claimed[RECORD_SLOTS]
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
            sort(self._sorter, collection.slots, self.count, self._workers)

    def _measure(self) -> bool:
        """Whether it must be drawn in several batches, which are picked out of our own memory."""
        claimed = self.collection.claimed
        records = (self._sorter.first_row + claimed[RECORD_SLOTS]) * RECORD_BYTES // TEXEL_BYTES
        self._is_too_large = max(records, claimed[EXTRA_CHUNKS] * CHUNK) > self._limits.texels
        return self._is_too_large

    def _begin(self, world: Drawable, destination: Destination, expected: int, workers: int, has_strips: bool) -> int:
        """Make the collection empty, with room for what is expected and for what the last try claimed."""
        collection, claimed = self.collection, self.collection.claimed
        self.library.cover_meshes(world)
        self._workers = min(workers, MOST_WORKERS)
        while collection.collectors.count < self._workers:
            add_scratch(self._sorter)
            collection.collectors.add_all([new_collector()])
        self._spare_draws = (
            self._spare_draws + 1
            if collection.slots.needs.capacity > 4 * max(expected, claimed[RECORD_SLOTS]) + _SPARE_SLOTS
            else 0
        )
        if expected:
            self._reserve_records(destination, max(expected + expected // _CLAIMS, claimed[RECORD_SLOTS] * 9 // 8))
        self._reserve_extras(destination, claimed[EXTRA_CHUNKS], expected > 0)
        collection.slots_a_claim = expected // (_CLAIMS * self._workers) if self._workers > 1 else 0
        collection.pixels = destination.height() if has_strips else 0
        claimed[RECORD_SLOTS] = claimed[EXTRA_CHUNKS] = collection.incomplete = False
        for collector in collection.collectors.members:
            collector.slot = collector.slot_limit = collector.extra = collector.extra_limit = collector.needs = 0
        return self._workers

    def _reserve_records(self, destination: Destination, count: int) -> None:
        slots, sorter = self.collection.slots, self._sorter
        if slots.needs.capacity < count:
            for table in slots.keys, slots.ties, slots.needs:
                table.grow(count + count // 8)
        sorter.first_row = -(-4 * count // RECORD_BYTES) * self.collection.tables.order_matters
        size = (sorter.first_row + count) * RECORD_BYTES
        self.is_lent = not self._is_too_large and size <= self._limits.texels * TEXEL_BYTES
        if not self.is_lent:
            self._own.grow(sorter.first_row + count)
        self._address = sorter.order.data = destination.lend(size, "records") if self.is_lent else self._own.data
        slots.records.data = self._address + sorter.first_row * RECORD_BYTES
        slots.records.capacity = sorter.order.capacity = count

    def _reserve_extras(self, destination: Destination, chunks: int, is_wanted: bool) -> None:
        """A few are quicker to copy than to map."""
        extras, count = self.collection.extras, (chunks * 9 // 8 + self._workers + 1) * CHUNK
        self.are_extras_lent = is_wanted and self.is_lent and chunks > _FEW_CHUNKS and count <= self._limits.texels
        if self.are_extras_lent:
            extras.data = destination.lend(count * TEXEL_BYTES, "extras")
        else:
            self._own_extras.grow(count)
            extras.data, count = self._own_extras.data, self._own_extras.capacity // CHUNK * CHUNK
        extras.count = extras.capacity = count

    @property
    def size(self) -> int:
        """The bytes of the records, with the list before them."""
        return (self._sorter.first_row + self.count) * RECORD_BYTES

    def batches(self) -> Iterator[Written]:
        """There is only one, unless the records are too many for a buffer texture. It may write to lent memory."""
        batch, collection = self._batch, self.collection
        batch.is_whole = not self._is_too_large
        most = self.count if batch.is_whole else self._limits.texels // MOST_EXTRAS
        for first in range(0, self.count, most):
            batch.first, batch.count = first, min(most, self.count - first)
            share(self._workers if batch.needs or not batch.is_whole else 1, cut_runs, batch, self._sorter, collection)
            runs = [batch.runs[row] for row in range(batch.runs.count)]
            starts = Memory(batch.starts.data, 4 * batch.starts.count)
            if batch.is_whole:
                extras = Memory(
                    collection.extras.data, TEXEL_BYTES * max(each.extra for each in collection.collectors.members)
                )
                yield Written(runs, self._sorter.first_row > 0, Memory(self._address, self.size), extras, starts)
            else:
                records = Memory(batch.records.data, RECORD_BYTES * batch.count)
                yield Written(runs, False, records, Memory(batch.extras.data, TEXEL_BYTES * batch.extras.count), starts)
