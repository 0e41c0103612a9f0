"""Number types for annotations: plain `int` and `float` to mypy, a width to numba."""

from collections.abc import Callable
from typing import Annotated, Any, TypeAliasType, cast, get_origin

import numpy as np
from numba import types

# Not `type` statements, since a checker must also take these as values: `Table(f32)`.
f32 = Annotated[float, types.float32]
f64 = Annotated[float, types.float64]
i32 = Annotated[int, types.int32]
i64 = Annotated[int, types.int64]
u16 = Annotated[int, types.uint16]
u32 = Annotated[int, types.uint32]
u64 = Annotated[int, types.uint64]

ZERO32: Any = np.float32(0.0)  # A Python float would widen float32 arithmetic.
ONE32: Any = np.float32(1.0)
# Conversions whose results, to mypy, are plain numbers.
as_f32 = cast(Callable[[float], float], np.float32)
as_i32 = cast(Callable[[float], int], np.int32)

_PLAIN = {int: types.int64, float: types.float64, bool: types.boolean}


def unaliased(annotation: Any) -> Any:
    """What a `type` statement stands for. One with parameters is refused, as nothing would fill them in."""
    while isinstance(annotation, TypeAliasType) and not annotation.__type_params__:
        annotation = annotation.__value__
    if isinstance(get_origin(annotation) or annotation, TypeAliasType):
        raise TypeError(f"compiled code cannot use the generic alias {annotation}")
    return annotation


def numba_type(annotation: Any) -> Any:
    """The numba type that an annotation stands for; None for a generic one."""
    annotation = unaliased(annotation)
    if get_origin(annotation) is Annotated:
        return annotation.__metadata__[0]
    if get_origin(annotation):
        return None
    return _PLAIN.get(annotation) or getattr(annotation, "kernel_type", None)
