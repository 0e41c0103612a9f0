"""Structs and C functions that are named by address, since they belong to something outside the tables."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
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


def _call(_context: Any, _function: Any, _number: Any, _pointer: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(8), [ir.IntType(32), cgutils.intp_t])
        return builder.call(builder.inttoptr(values[0], kind.as_pointer()), values[1:])

    return types.uint8(types.int64, types.uint32, types.int64), emit


# Of a function that takes a 32-bit number and perhaps an address, and that returns a byte or nothing.
call_at: Callable[[int, int, int], int] = intrinsic(_call)
