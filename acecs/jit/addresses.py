"""Structs that a row names by address, since they belong to something outside the tables."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from acecs.jit.layout import Struct


def struct_at[S: Struct](kind: type[S]) -> Callable[[int], S]:
    """A function for kernels, from the `address` of such a struct to the struct. Something else must keep it alive."""

    def cast(_context: Any, _address: Any) -> Any:
        return kind.kernel_type(types.int64), lambda _, builder, __, xs: builder.inttoptr(xs[0], cgutils.voidptr_t)

    function: Callable[[int], S] = intrinsic(cast)
    return function
