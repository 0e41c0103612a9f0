"""Numbers as bits, for sort keys and for records that a GPU reads."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from acecs.jit.access import get_field
from acecs.jit.compiler import inline
from acecs.jit.layout import Table, TableType

_WORD, _LONG = ir.IntType(32), ir.IntType(64)


def _bits_of(_context: Any, _number: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.sext(builder.bitcast(values[0], _WORD), _LONG)

    return types.int64(types.float32), emit


def _from_bits(_context: Any, _bits: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.bitcast(builder.trunc(values[0], _WORD), ir.FloatType())

    return types.float32(types.int64), emit


def _bit_length(_context: Any, _number: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.sub(_LONG(64), builder.ctlz(values[0], cgutils.false_bit))

    return types.int64(types.int64), emit


def _copy_rows(_context: Any, table: TableType, _to: Any, _source: Any, _row: Any, _count: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        size = get_field(context, builder, table, values[0], "row_size")
        target, source = (
            builder.inttoptr(
                builder.add(get_field(context, builder, table, header, "data"), builder.mul(row, size)),
                cgutils.voidptr_t,
            )
            for header, row in (values[:2], values[2:4])
        )
        cgutils.raw_memmove(builder, target, source, builder.mul(values[4], size), 1)

    return types.none(table, types.int64, table, types.int64, types.int64), emit


# To a row of one table, from a row of another, so many rows: if `Columnar`, whole blocks. They may overlap.
copy_rows: Callable[[Table[Any], int, Table[Any], int, int], None] = intrinsic(_copy_rows)
bits_of: Callable[[float], int] = intrinsic(_bits_of)  # Of a float32; negative if it is.
from_bits: Callable[[int], float] = intrinsic(_from_bits)  # The float32 with these low 32 bits.
bit_length: Callable[[int], int] = intrinsic(_bit_length)  # As `int.bit_length`, for what is not negative.


@inline
def from_halves(high: int, low: int) -> int:
    """Of their low 32 bits. Stored in columns, a number made so needs no 64-bit lanes."""
    return high << 32 | low & 0xFFFFFFFF
