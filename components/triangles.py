"""The triangles of a mesh collider, in a tree. They never change, so Worlds and snapshots share them."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acecs.components import limits
from acecs.components.trees import Tree, build_tree
from acecs.jit import Double3, Struct, Table, struct
from acecs.jit.addresses import struct_at


@struct
class Triangle(Struct):
    a: Double3
    b: Double3
    c: Double3


@struct
class TriangleTree(Struct):
    tree: Tree
    triangles: Table[Triangle]  # One for each leaf, in their order.


triangle_tree_at = struct_at(TriangleTree)


def _rows_of_three(name: str, value: ArrayLike, kinds: str, what: str) -> NDArray[np.generic]:
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} must have the shape (n, 3), but its rows differ in length") from None
    if array.ndim != 2 or array.shape[1] != 3 or not len(array):
        raise ValueError(f"{name} must have the shape (n, 3), with at least one row, not {array.shape}")
    if array.dtype.kind not in kinds:
        raise TypeError(f"{name} must be {what}, not {array.dtype}")
    return array


def corners_of(vertices: ArrayLike, triangles: ArrayLike) -> NDArray[np.float64]:
    """Checked, and with three points for each triangle."""
    points = _rows_of_three("vertices", vertices, "fiu", "numbers").astype(np.float64)
    indices = _rows_of_three("triangles", triangles, "iu", "whole numbers")
    if len(indices) > limits.MESH_TRIANGLES:
        raise ValueError(f"a collider has at most {limits.MESH_TRIANGLES:,} triangles, not {len(indices):,}")
    if not np.abs(points).max() <= limits.MAGNITUDE:
        raise ValueError(f"vertices must be finite, and no further than {limits.MAGNITUDE:g} from the origin")
    indices = indices.astype(np.int64)
    if not 0 <= indices.min() <= indices.max() < len(points):
        wrong = indices[(indices < 0) | (indices >= len(points))][0]
        raise ValueError(f"triangles must number their vertices from 0 to {len(points) - 1}, not {wrong}")
    return points[indices]


class Triangles:
    def __init__(self, corners: NDArray[np.float64]) -> None:
        self.rows, (a, b, c) = TriangleTree(), corners.swapaxes(0, 1)
        self.rows.tree.leaves.extend(len(corners))
        self.rows.triangles.extend(len(corners))
        leaves = self.rows.tree.leaves.used
        leaves["low"], leaves["high"] = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        leaves["number"] = np.arange(len(corners))
        self.low, self.high = corners.min(axis=0).min(axis=0), corners.max(axis=0).max(axis=0)
        build_tree(self.rows.tree)
        self._corners()[:] = corners[leaves["number"]]

    @cached_property
    def mirrored(self) -> Triangles:
        """With Z reversed."""
        return Triangles(self._corners() * (1, 1, -1))

    def _corners(self) -> NDArray[np.float64]:
        return self.rows.triangles.used.view(np.float64).reshape(-1, 3, 3)

    def __reduce__(self) -> tuple[type[Triangles], tuple[NDArray[np.float64]]]:
        return Triangles, (self._corners(),)

    def __repr__(self) -> str:
        return f"<{self.rows.triangles.count} triangles>"
