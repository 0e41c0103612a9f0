"""Making the pools for a mix of features, when a definition first needs them."""

from acecs.components.tables.particles import Pool, Residence
from acecs.components.tables.state import State
from acecs.systems.particles.feature import Stage, mask_of
from acecs.systems.particles.features import FEATURES, mirror, steering, strip, tail, tint, trajectory

# What a play can add to any definition, by the field of `Pool` that leads to it.
TINTED, RESIZED, MIRRORED = "tinted", "resized", "mirrored"
_VARIANTS = {TINTED: tint.FEATURE, RESIZED: trajectory.FEATURE, MIRRORED: mirror.FEATURE}
_KEPT = sum(feature.bit for feature in FEATURES if feature.needs_pools)
_SHAPING = mask_of([feature for feature in FEATURES if not feature.keeps_shape], Stage.FORM)
_NO_SPRITES = sum(feature.bit for feature in FEATURES if feature.hides_sprites)


def allow_variant(state: State, variant: str) -> None:
    """Kernels cannot make pools, so from the first call that needs a variant, every set has it."""
    if not state.content.variants & _VARIANTS[variant].bit:
        _link_variants(state, state.content.variants | _VARIANTS[variant].bit)


def pool_set(state: State, features: int) -> int:
    """The first of the pools for these features."""
    first = _find_or_add(state, features & _KEPT)
    state.content.steered.count |= state.pools[first].is_steered
    _link_variants(state, state.content.variants)
    return first


def _find_or_add(state: State, features: int) -> int:
    pools = state.pools
    first = next((pool.first for pool in pools.members[:: len(Residence)] if pool.features == features), pools.count)
    if first == pools.count:
        pools.add_all([_new_pool(features, residence, first) for residence in Residence])
    return first


def _link_variants(state: State, variants: int) -> None:
    pools, first = state.pools, 0
    while first < pools.count:  # It grows meanwhile.
        for name, feature in _VARIANTS.items():
            if variants & feature.bit & ~pools[first].features and getattr(pools[first], name) == first:
                setattr(pools[first], name, _find_or_add(state, pools[first].features | feature.mask))
        first += len(Residence)
    _list_pools(state)
    state.content.variants = variants


def _list_pools(state: State) -> None:
    pools, content = state.pools, state.content
    drawn = (row for row in range(pools.count) if pools[row].residence in (Residence.VISIBLE, Residence.PAUSED))
    in_range = sorted(drawn, key=lambda row: _rank(pools[row]), reverse=True)
    for table, rows in (
        (content.pools_in_range, in_range),
        (content.visible_pools, [row for row in in_range if not pools[row].features & _NO_SPRITES]),
        (content.strip_pools, [row for row in in_range if pools[row].features & strip.FEATURE.bit]),
        (content.tail_pools, [row for row, pool in enumerate(pools.members) if pool.features & tail.FEATURE.bit]),
    ):
        table.grow(len(rows))
        table.array[: len(rows)], table.count = rows, len(rows)


def _new_pool(features: int, residence: Residence, first: int) -> Pool:
    pool = Pool()
    pool.features, pool.residence, pool.first = features, residence, first
    pool.is_steered, pool.is_mirrored = bool(features & steering.STEERED), bool(features & mirror.FEATURE.bit)
    pool.tinted = pool.resized = pool.mirrored = first
    for feature in FEATURES:
        if features & feature.bit:
            pool.has_styles |= feature.writes_styles
            pool.has_rotations |= feature.writes_rotations
            pool.outputs |= feature.outputs
            for slot, row in feature.columns.items():
                pool.columns.add(slot, row)
    pool.is_shaped = features & _SHAPING != 0
    return pool


def _rank(pool: Pool) -> tuple[bool, ...]:
    """In the buffers, styles cover a prefix, and so do rotations. The rest only makes the order the same every time."""
    return pool.has_styles, pool.has_rotations, *(bool(pool.features & feature.bit) for feature in reversed(FEATURES))
