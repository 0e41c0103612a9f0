"""What lies about each of a block's paths: nothing, one still and flat surface, or more, which makes it crowded."""

from math import inf

from acecs.components.tables.contacts import Hit, Nearby
from acecs.components.tables.fields import Aiming, FieldKind, FieldRow, Fields, Path
from acecs.components.tables.state import State
from acecs.components.trees import Tree, count_leaves, next_leaf, start_walk
from acecs.jit import (
    Double3,
    Vec,
    as_f32,
    as_i32,
    choose,
    dot,
    double3,
    f32,
    float3,
    inline,
    least,
    length,
    most,
    narrowed,
    padded,
    pick,
    routine,
    vectorized,
)
from acecs.systems.collision.contacts import GRIP, SKIN, TOO_NEAR
from acecs.systems.collision.faces import look_at, offer, offer_box_to_all
from acecs.systems.collision.laws import CREEP
from acecs.systems.collision.motion import moves, up_of
from acecs.systems.collision.sampling import field_of_leaf
from acecs.systems.core.selection import list_chosen

_FEW = 8  # So many colliders are each tried on the whole block. With more, each path looks up its own.
_WAKING_BITS = 8  # Every 256 ticks, sleepers are looked at, before they can creep through anything.


@inline
def version_of(state: State) -> int:
    """Never 0."""
    return (state.fields.version + (state.clock.tick >> _WAKING_BITS)) & 0x3FFFFFFF | 0x40000000


@inline
def _height(plane: FieldRow, up: Double3, path: Path) -> f32:
    return as_f32(dot(path.home - plane.seen.origin, up)) + dot(path.position, narrowed(up))


@inline
def is_bare(fields: Fields) -> bool:
    """Whether there is no collider but perhaps one plane that stands still."""
    index = fields.colliders
    if index.fixed.leaves.count + index.loose.leaves.count or index.endless.count > 1:
        return False
    return index.endless.count == 0 or not fields.rows[index.endless[0]].is_moving


@vectorized
def _find_floor(state: State, row: int, aiming: Aiming) -> None:
    plane = state.fields.rows[row]
    up = up_of(plane.seen)
    for i in padded(aiming.count if row else 0):
        near, height = aiming.nearby[i], _height(plane, up, aiming.paths[i])
        near.normal, near.gap = narrowed(up), pick(height > 0.0, height - near.radius - SKIN, as_f32(inf))
        near.field, near.is_crowded = row, (height < near.radius + TOO_NEAR) & (height >= -GRIP)
    for i in padded(0 if row else aiming.count):
        near = aiming.nearby[i]
        near.normal, near.gap, near.field, near.is_crowded = float3(0.0, 0.0, 1.0), inf, 0, 0


@vectorized
def _measure(aiming: Aiming) -> None:
    for i in padded(aiming.count):
        path, near = aiming.paths[i], aiming.nearby[i]
        travel = (length(path.launch + path.carried) + length(path.pull) * path.lasts) * path.lasts
        near.reach, near.is_asleep = travel + near.radius + SKIN, 0


@vectorized
def _find_sleepers(aiming: Aiming, hits: Hit, version: int, friction: f32) -> None:
    """One that has come to rest stays so while friction can hold it, with no look at what it lies on."""
    for i in padded(aiming.count):
        path, near, hit = aiming.paths[i], aiming.nearby[i], hits[i]
        weight, speed = -dot(path.pull, hit.normal), dot(path.launch, hit.normal)
        is_held = (length(path.pull + hit.normal * weight) < weight * (friction + 1e-5)) & (abs(speed) < weight * 1e-3)
        is_same = (hit.sleeps_in == as_i32(version)) & (hit.radius == near.radius)
        sleeps = is_same & is_held & (length(path.launch - hit.normal * speed) < 2.0 * CREEP)
        near.normal, near.gap = choose(sleeps, hit.normal, near.normal), pick(sleeps, as_f32(0.0), near.gap)
        near.is_asleep, near.is_crowded = sleeps, near.is_crowded & (not sleeps)
        near.field = pick(sleeps, hit.field, near.field)
        hit.sleeps_in = pick(sleeps | (path.is_due == 0), hit.sleeps_in, as_i32(0))


@vectorized
def _offer_plane(state: State, row: int, aiming: Aiming) -> None:
    plane = state.fields.rows[row]
    up, is_moving = up_of(plane.seen), moves(state, plane)
    for i in padded(aiming.count):
        near, height = aiming.nearby[i], _height(plane, up, aiming.paths[i])
        offer(near, row, (height < near.reach) & (height >= -GRIP), True, narrowed(up), height)
        near.is_crowded |= is_moving


@vectorized
def _choose_near(low: Double3, high: Double3, wakes: bool, aiming: Aiming) -> bool:
    """Mark, for `list_chosen`, the paths that may enter a box. Returns whether there may be any."""
    found = as_i32(0)
    for i in padded(aiming.count):
        path, near = aiming.paths[i], aiming.nearby[i]
        gaps = least(path.position - narrowed(low - path.home), narrowed(high - path.home) - path.position)
        is_open = (path.is_due != 0) & (path.is_stuck == 0) & (near.is_crowded == 0) & (wakes | (near.is_asleep == 0))
        aiming.near[i].target = is_open & (min(gaps.x, gaps.y, gaps.z) >= -near.reach)
        found = as_i32(found | aiming.near[i].target)
    return found != 0


@inline
def _list_near(low: Double3, high: Double3, wakes: bool, aiming: Aiming) -> int:
    return list_chosen(aiming.near, aiming.count) if _choose_near(low, high, wakes, aiming) else 0


@inline
def _try_on_all(state: State, row: int, aiming: Aiming) -> None:
    field = state.fields.rows[row]
    count = _list_near(field.low, field.high, moves(state, field), aiming)
    if field.kind == FieldKind.BOX and not moves(state, field) and 4 * count > aiming.count:
        offer_box_to_all(field, row, aiming)
        return
    for i in range(count):
        look_at(state, row, aiming.paths[aiming.near[i].source], aiming.nearby[aiming.near[i].source])


@inline
def _reach_of(path: Path, near: Nearby) -> tuple[Vec, Vec]:
    start = path.home + path.position
    return start - near.reach, start + near.reach


@inline
def _look_up(state: State, tree: Tree, is_fixed: bool, groups: int, path: Path, near: Nearby) -> None:
    low, high = _reach_of(path, near)
    leaf, walk = next_leaf(tree, low, high, start_walk(tree, low, high))
    while leaf >= 0 and not near.is_crowded:
        row = field_of_leaf(state.fields, tree.leaves[leaf].number, is_fixed, groups)
        if row:
            look_at(state, row, path, near)
        leaf, walk = next_leaf(tree, low, high, walk)


@routine
def _search(state: State, tree: Tree, is_fixed: bool, groups: int, aiming: Aiming) -> None:
    low, high = tree.low, tree.high
    if tree.leaves.count > _FEW:
        count, low, high = (
            _list_near(low, high, not is_fixed, aiming),
            double3(inf, inf, inf),
            double3(-inf, -inf, -inf),
        )
        for i in range(count):
            first, last = _reach_of(aiming.paths[aiming.near[i].source], aiming.nearby[aiming.near[i].source])
            low, high = least(first, low), most(last, high)
        if count_leaves(tree, low, high, _FEW + 1) > _FEW:
            for i in range(count):
                lane = aiming.near[i].source
                _look_up(state, tree, is_fixed, groups, aiming.paths[lane], aiming.nearby[lane])
            return
    leaf, walk = next_leaf(tree, low, high, start_walk(tree, low, high))
    while leaf >= 0:
        row = field_of_leaf(state.fields, tree.leaves[leaf].number, is_fixed, groups)
        if row:
            _try_on_all(state, row, aiming)
        leaf, walk = next_leaf(tree, low, high, walk)


@inline
def _choose_floor(state: State, groups: int) -> int:
    """Of the planes that stand still, the most level; or 0."""
    fields, chosen, highest = state.fields, 0, -inf
    for place in range(fields.colliders.endless.count):
        plane = fields.rows[fields.colliders.endless[place]]
        if plane.group & groups and not moves(state, plane) and up_of(plane.seen).z > highest:
            chosen, highest = fields.colliders.endless[place], up_of(plane.seen).z
    return chosen


@routine
def survey(state: State, aiming: Aiming, hits: Hit, groups: int, friction: f32, may_be_flat: bool) -> None:
    """Fill in `aiming.nearby`, which has their radii."""
    index, floor = state.fields.colliders, _choose_floor(state, groups)
    _find_floor(state, floor, aiming)
    if may_be_flat and is_bare(state.fields):
        return
    _measure(aiming)
    if may_be_flat:
        _find_sleepers(aiming, hits, version_of(state), friction)
    for place in range(index.endless.count):
        if index.endless[place] != floor and state.fields.rows[index.endless[place]].group & groups:
            _offer_plane(state, index.endless[place], aiming)
    _search(state, index.fixed, True, groups, aiming)
    _search(state, index.loose, False, groups, aiming)
    for i in padded(0 if may_be_flat else aiming.count):
        near = aiming.nearby[i]
        near.is_crowded, near.gap = near.is_crowded | (near.gap + near.radius < near.reach), inf
