"""A bounding volume hierarchy: of a World's colliders, of its forces, or of a mesh's triangles.

It is a complete tree with four children a node, so it needs no links, and a walk needs no stack.
"""

from math import inf

from acecs.jit import (
    Double3,
    Float3,
    Float4,
    Struct,
    Table,
    Vec,
    append,
    dot,
    float3,
    float4,
    i32,
    inline,
    kernel,
    least,
    most,
    reserve,
    routine,
    struct,
)
from acecs.jit.packing import bit_length


@struct
class Leaf(Struct):
    low: Float3
    high: Float3
    number: i32  # What it stands for.


@struct
class Node(Struct):
    """The boxes of its children, one in each lane. Those of node `n` are numbered from `4n + 1`."""

    low_x: Float4
    low_y: Float4
    low_z: Float4
    high_x: Float4
    high_y: Float4
    high_z: Float4


@struct
class Tree(Struct):
    nodes: Table[Node]  # The leaves are numbered on from the last of these.
    leaves: Table[Leaf]
    low: Double3  # Of all.
    high: Double3


@inline
def add_leaf(tree: Tree, low: Float3, high: Float3, number: int) -> None:
    """`build` must follow."""
    row = append(tree.leaves)
    leaf = tree.leaves[row]
    leaf.low, leaf.high, leaf.number = low, high, number


@inline
def _swap(left: Leaf, right: Leaf) -> None:
    low, high, number = left.low, left.high, left.number
    left.low, left.high, left.number = right.low, right.high, right.number
    right.low, right.high, right.number = low, high, number


@inline
def _longest_axis(leaves: Table[Leaf], first: int, stop: int) -> Vec:
    low, high = float3(inf, inf, inf), float3(-inf, -inf, -inf)
    for row in range(first, stop):
        middle = leaves[row].low + leaves[row].high
        low, high = least(low, middle), most(high, middle)
    span = high - low
    if span.x >= max(span.y, span.z):
        return float3(1.0, 0.0, 0.0)
    return float3(0.0, 1.0, 0.0) if span.y >= span.z else float3(0.0, 0.0, 1.0)


@inline
def _along(leaf: Leaf, axis: Float3) -> float:
    return dot(leaf.low + leaf.high, axis)


@inline
def _partition(leaves: Table[Leaf], first: int, middle: int, stop: int) -> None:
    """Quickselect: put the lowest before `middle`."""
    axis, last = _longest_axis(leaves, first, stop), stop - 1
    while first < last:
        pivot = _along(leaves[first + (last * 0x9E3779B1 + first) % (last - first + 1)], axis)
        left, right = first, last
        while left <= right:
            while _along(leaves[left], axis) < pivot:
                left += 1
            while _along(leaves[right], axis) > pivot:
                right -= 1
            if left <= right:
                _swap(leaves[left], leaves[right])
                left, right = left + 1, right - 1
        first, last = left if right < middle else first, right if middle < left else last


@inline
def _least_lane(lanes: Float4) -> float:
    return min(lanes.x, lanes.y, lanes.z, lanes.w)


@inline
def _most_lane(lanes: Float4) -> float:
    return max(lanes.x, lanes.y, lanes.z, lanes.w)


@routine
def _box_of(tree: Tree, number: int, stop: int) -> tuple[Vec, Vec]:
    """Of a node or a leaf. From `stop` on, a level's are empty."""
    if number >= stop:
        return float3(inf, inf, inf), float3(-inf, -inf, -inf)
    if number >= tree.nodes.count:
        return tree.leaves[number - tree.nodes.count].low, tree.leaves[number - tree.nodes.count].high
    node = tree.nodes[number]
    low = float3(_least_lane(node.low_x), _least_lane(node.low_y), _least_lane(node.low_z))
    return low, float3(_most_lane(node.high_x), _most_lane(node.high_y), _most_lane(node.high_z))


@inline
def _enclose(tree: Tree, number: int, stop: int) -> None:
    node, first = tree.nodes[number], 4 * number + 1
    (a, e), (b, f) = _box_of(tree, first, stop), _box_of(tree, first + 1, stop)
    (c, g), (d, h) = _box_of(tree, first + 2, stop), _box_of(tree, first + 3, stop)
    node.low_x, node.high_x = float4(a.x, b.x, c.x, d.x), float4(e.x, f.x, g.x, h.x)
    node.low_y, node.high_y = float4(a.y, b.y, c.y, d.y), float4(e.y, f.y, g.y, h.y)
    node.low_z, node.high_z = float4(a.z, b.z, c.z, d.z), float4(e.z, f.z, g.z, h.z)


@routine
def build(tree: Tree) -> None:
    """Put the leaves in order, and make the nodes over them."""
    count, room = tree.leaves.count, 4
    while room < count:
        room *= 4
    reserve(tree.nodes, room // 3)
    tree.nodes.count, size = room // 3, room
    while size > 4:
        for first in range(0, count - size // 2, size):
            _partition(tree.leaves, first, first + size // 2, min(first + size, count))
        size //= 2
    first, stop = tree.nodes.count, tree.nodes.count + count
    while first:
        first, parents = (first - 1) // 4, max((stop - first + 3) // 4, 1)
        for number in range(first, first + parents):
            _enclose(tree, number, stop)
        stop = first + parents
    tree.low, tree.high = _box_of(tree, 0, 1)


@kernel
def build_tree(tree: Tree) -> None:
    build(tree)


@inline
def _overlapping(node: Node, low: Float3, high: Float3) -> int:
    """A bit for each child."""
    gaps = least(least(node.high_x - low.x, node.high_y - low.y), node.high_z - low.z)
    gaps = least(gaps, least(least(high.x - node.low_x, high.y - node.low_y), high.z - node.low_z))
    return int(gaps.x >= 0) | int(gaps.y >= 0) << 1 | int(gaps.z >= 0) << 2 | int(gaps.w >= 0) << 3


@inline
def start_walk(tree: Tree, low: Float3, high: Float3) -> tuple[int, int]:
    """A walk is a node, and four bits for it and for each of its ancestors: the children that are still to visit."""
    return 0, _overlapping(tree.nodes[0], low, high) if tree.leaves.count else 0


@inline
def next_leaf(tree: Tree, low: Float3, high: Float3, walk: tuple[int, int]) -> tuple[int, tuple[int, int]]:
    """The row of the next that overlaps a box, or -1; and the rest of the walk."""
    node, pending = walk
    while pending:
        if not pending & 15:
            node, pending = node - 1 >> 2, pending >> 4
            continue
        child, pending = 4 * node + bit_length(pending & -pending), pending & pending - 1
        if child >= tree.nodes.count:
            return child - tree.nodes.count, (node, pending)
        node, pending = child, pending << 4 | _overlapping(tree.nodes[child], low, high)
    return -1, (0, 0)


@inline
def count_leaves(tree: Tree, low: Float3, high: Float3, enough: int) -> int:
    """Those that overlap a box, up to so many."""
    count, walk = 0, start_walk(tree, low, high)
    while count < enough:
        leaf, walk = next_leaf(tree, low, high, walk)
        if leaf < 0:
            break
        count += 1
    return count
