"""The `solid` of a tile map."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike, DTypeLike, NDArray

from acecs.components import limits

# It calls a function with the tiles as they are now, and is told whether that changes them.
type Access = Callable[[Callable[[NDArray[np.bool_]], Any], bool], Any]


def _numbers(value: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError("the rows of solid must all be as long") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"solid must hold booleans or numbers, not {array.dtype}")
    if array.size > limits.TILES:
        raise ValueError(f"solid has at most {limits.TILES:,} tiles, not {array.size:,}")
    if array.dtype.kind == "f" and np.isnan(array).any():
        raise ValueError("solid must not hold NaN")
    return array


def checked_map(solid: ArrayLike) -> NDArray[np.bool_]:
    array = _numbers(solid)
    if array.ndim != 2 or not array.size:
        raise ValueError(f"solid must have rows and columns, not the shape {array.shape}")
    return array.astype(np.bool_)


def _frozen(part: Any) -> Any:
    """A copy, which refuses changes since they would be lost."""
    if isinstance(part, np.ndarray):
        part = part.copy()
        part.flags.writeable = False
    return part


class Tiles(NDArrayOperatorsMixin):
    """It reads as a numpy array of booleans, and `tiles[row, column] = value` changes the map."""

    def __init__(self, access: Access) -> None:
        self._access = access

    @property
    def shape(self) -> tuple[int, int]:
        shape: tuple[int, int] = self._access(np.shape, False)
        return shape

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, key: Any) -> Any:
        return self._access(lambda tiles: _frozen(tiles[key]), False)

    def __setitem__(self, key: Any, value: ArrayLike) -> None:
        values = _numbers(value)
        self._access(lambda tiles: tiles.__setitem__(key, values), True)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self[:], dtype, copy=copy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **options: Any) -> Any:
        arrays = [each[:] if isinstance(each, Tiles) else each for each in inputs]
        if options.get("out", (None,))[0] is not self:
            return getattr(ufunc, method)(*arrays, **options)
        self[:] = getattr(ufunc, method)(*arrays, **options | {"out": self[:].copy()})
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self[:], name)

    def __repr__(self) -> str:
        return repr(self[:])
