"""Copies of some of a block's particles, side by side, so that the loops over columns can run on just those."""

from acecs.components.tables.particles import Pool
from acecs.jit import BLOCK, inline
from acecs.systems.particles.feature import Feature
from acecs.systems.particles.features import FEATURES

_SLOTS = {slot: row for feature in FEATURES for slot, row in feature.columns.items()}


def slots_of(*features: Feature) -> int:
    """A mask of their columns' slots."""
    return sum(1 << slot for feature in features for slot in feature.columns)


def prepare_stand_in(pool: Pool, slots: int) -> None:
    """Give a pool one block, with the columns in a mask."""
    for slot, row in _SLOTS.items():
        if slots >> slot & 1:
            pool.columns.add(slot, row)
    pool.count = pool.blocks.extend() + 1
    for table in pool.columns.members.values():
        table.extend(BLOCK)


@inline
def stand_in_for(copies: Pool, pool: Pool) -> int:
    """Take on a pool's features. Returns a mask of its slots."""
    copies.features, copies.residence, copies.outputs = pool.features, pool.residence, pool.outputs
    copies.has_styles, copies.is_shaped, copies.is_mirrored, slots = (
        pool.has_styles,
        pool.is_shaped,
        pool.is_mirrored,
        0,
    )
    for slot in range(pool.columns.count):
        slots |= (pool.columns[slot] != 0) << slot
    return slots
