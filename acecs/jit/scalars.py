"""Number types for annotations: plain `int` and `float` to mypy, a width to numba."""

from typing import Annotated, Any, TypeAlias, get_origin

import numpy as np
from numba import types

f32: TypeAlias = Annotated[float, types.float32]
f64: TypeAlias = Annotated[float, types.float64]
i32: TypeAlias = Annotated[int, types.int32]
i64: TypeAlias = Annotated[int, types.int64]
u16: TypeAlias = Annotated[int, types.uint16]
u32: TypeAlias = Annotated[int, types.uint32]
u64: TypeAlias = Annotated[int, types.uint64]

ZERO32: Any = np.float32(0.0)  # A Python float would widen float32 arithmetic.
ONE32: Any = np.float32(1.0)

_PLAIN = {int: types.int64, float: types.float64, bool: types.boolean}


def numba_type(annotation: Any) -> Any:
    """The numba type that an annotation stands for; None for a generic one."""
    if get_origin(annotation) is Annotated:
        return annotation.__metadata__[0]
    if get_origin(annotation):
        return None
    return _PLAIN.get(annotation) or getattr(annotation, "kernel_type", None)
