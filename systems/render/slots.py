"""Writes a block's packed rows into the collection's slots.

Threads that take turns at one stretch of memory slow each other down. So for sprites each claims many slots at once,
and any that are left at the end get records of no size.
"""

from acecs.jit import float4, inline, routine
from acecs.jit.transposing import store_row, store_rows
from acecs.systems.render.records import Collection, Collector, claim_slots, code_word
from acecs.systems.render.tables import ONE_PATCH


@inline
def _write_all(collection: Collection, collector: Collector, first: int, start: int, count: int) -> None:
    slots, packed = collection.slots, collector.packed[start]
    store_rows(slots.records, first, packed.record, count)
    if collection.tables.order_matters:
        store_rows(slots.keys, first, packed.key, count)
        store_rows(slots.ties, first, packed.tie, count)


@inline
def _write_listed(collection: Collection, collector: Collector, first: int, start: int, count: int) -> None:
    slots, packed, shown = collection.slots, collector.packed, collector.shown[start]
    for i in range(count):
        store_row(slots.records, first + i, packed[shown[i].source].record)
    for i in range(count if collection.tables.order_matters else 0):
        row = packed[shown[i].source]
        slots.keys[first + i], slots.ties[first + i] = row.key.value, row.tie.value


@routine
def write_records(
    collection: Collection, collector: Collector, look: int, needs: int, count: int, is_all: bool
) -> None:
    """The first so many packed rows, or else those that `shown` lists."""
    done, fewest = 0, collection.slots_a_claim if collection.tables.looks[look].size.x > 0 else 0
    collector.needs |= needs
    while done < count:
        if collector.slot == collector.slot_limit:
            claimed = max(count - done, fewest)
            first = claim_slots(collection, claimed)
            if first < 0:
                return
            collector.slot, collector.slot_limit = first, first + claimed
            lane = 0 if is_all else collector.shown[0].source
            collector.slot_look, collector.slot_key = look, collector.packed[lane].key.value
        first, some = collector.slot, min(count - done, collector.slot_limit - collector.slot)
        for slot in range(first, first + some):
            collection.slots.needs[slot] = needs
        if is_all:
            _write_all(collection, collector, first, done, some)
        else:
            _write_listed(collection, collector, first, done, some)
        collector.slot, done = first + some, done + some


@routine
def blank_spare_slots(collection: Collection, collector: Collector) -> None:
    slots = collection.slots
    for slot in range(collector.slot, collector.slot_limit):
        record, slots.needs[slot] = slots.records[slot], ONE_PATCH
        record.place, record.color, record.code = (
            float4(0.0, 0.0, 0.0, 0.0),
            0,
            code_word(0.0, 0.0, 0, collector.slot_look),
        )
        slots.keys[slot], slots.ties[slot] = collector.slot_key, slot
