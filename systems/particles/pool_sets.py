"""Making the pools for a mix of features, when a definition first needs them."""

from acecs.components.tables.particles import Pool, Residence
from acecs.components.tables.state import State
from acecs.systems.particles.features import FEATURES, style

_KEPT = sum(feature.bit for feature in FEATURES if feature.needs_pools)


def pool_set(state: State, features: int) -> int:
    """The first of the pools for these features. Those for the same with a tint are made too."""
    features &= _KEPT
    pools = state.pools
    first = next((pool.first for pool in pools.members[:: len(Residence)] if pool.features == features), None)
    if first is None:
        tinted = None if features & style.FEATURE.bit else pool_set(state, features | style.FEATURE.mask)
        first = pools.count
        pools.add_all(
            [_new_pool(features, residence, first, first if tinted is None else tinted) for residence in Residence]
        )
    order = sorted(
        range(Residence.VISIBLE, pools.count, len(Residence)), key=lambda row: _rank(pools[row]), reverse=True
    )
    visible = state.content.visible_pools
    visible.grow(len(order))
    visible.array[: len(order)], visible.count = order, len(order)
    return first


def _new_pool(features: int, residence: Residence, first: int, tinted: int) -> Pool:
    pool = Pool()
    pool.features, pool.residence, pool.first, pool.tinted = features, residence, first, tinted
    for feature in FEATURES:
        if features & feature.bit:
            pool.has_styles |= feature.writes_styles
            pool.has_rotations |= feature.writes_rotations
            for slot, row in feature.columns.items():
                pool.columns.add(slot, row)
    return pool


def _rank(pool: Pool) -> tuple[bool, ...]:
    """In the buffers, styles cover a prefix, and so do rotations. The rest only makes the order the same every time."""
    return pool.has_styles, pool.has_rotations, *(bool(pool.features & feature.bit) for feature in reversed(FEATURES))
