"""Numbers as bits, for sort keys and for records that a GPU reads."""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from acecs.jit.access import row_address, tag
from acecs.jit.layout import Struct, StructType, Table, TableType
from acecs.jit.vectors import Vec, VectorType

_WORD, _LONG = ir.IntType(32), ir.IntType(64)
_LANES, _WORDS = ir.VectorType(ir.FloatType(), 4), ir.VectorType(_WORD, 4)


def _bits_of(_context: Any, _number: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.sext(builder.bitcast(values[0], _WORD), _LONG)

    return types.int64(types.float32), emit


def _from_bits(_context: Any, _bits: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.bitcast(builder.trunc(values[0], _WORD), ir.FloatType())

    return types.float32(types.int64), emit


def _low_halves(_context: Any, _vector: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        words = builder.bitcast(values[0], _WORDS)
        return builder.bitcast(builder.trunc(words, ir.VectorType(ir.IntType(16), 4)), _LONG)

    return types.int64(VectorType(types.float32, 4)), emit


def _bit_length(_context: Any, _number: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.sub(_LONG(64), builder.ctlz(values[0], cgutils.false_bit))

    return types.int64(types.int64), emit


def _copy_rows(_context: Any, table: TableType, _to: Any, _source: Any, _row: Any, _count: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        target, source = (row_address(context, builder, table, *pair) for pair in (values[:2], values[2:4]))
        cgutils.raw_memmove(
            builder, target, source, values[4], ctypes.sizeof(TableType.items_by_name[table.name].ctype)
        )

    return types.none(table, types.int64, table, types.int64, types.int64), emit


def _four_at(_context: Any, struct: StructType, _offset: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        lanes = builder.load(builder.bitcast(builder.gep(values[0], values[1:]), _LANES.as_pointer()), align=4)
        tag(builder, lanes, struct.name)
        return lanes

    return VectorType(types.float32, 4)(struct, types.int64), emit


def _either_sign(_context: Any, vector: VectorType, _other: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.bitcast(builder.or_(*(builder.bitcast(each, _WORDS) for each in values)), _LANES)

    return vector(vector, vector), emit


def _transposed(_context: Any, vector: VectorType, _b: Any, _c: Any, _d: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def mixed(pairs: Any, *orders: list[int]) -> list[Any]:
            return [builder.shuffle_vector(*pair, _WORDS(order)) for pair in pairs for order in orders]

        low, high, other_low, other_high = mixed((values[:2], values[2:]), [0, 4, 1, 5], [2, 6, 3, 7])
        rows = mixed(((low, other_low), (high, other_high)), [0, 1, 4, 5], [2, 3, 6, 7])
        return context.make_tuple(builder, signature.return_type, rows)

    return types.UniTuple(vector, 4)(vector, vector, vector, vector), emit


# To a row of one table, from a row of another, so many rows. The two may overlap.
copy_rows: Callable[[Table[Any], int, Table[Any], int, int], None] = intrinsic(_copy_rows)
# The bitwise or of two vectors: negative in each lane where either is.
either_sign: Callable[[Vec, Vec], Vec] = intrinsic(_either_sign)
four_at: Callable[[Struct, int], Vec] = intrinsic(_four_at)  # Four floats from so many bytes into a struct.
transposed: Callable[[Vec, Vec, Vec, Vec], tuple[Vec, Vec, Vec, Vec]] = intrinsic(_transposed)
bits_of: Callable[[float], int] = intrinsic(_bits_of)  # Of a float32; negative if it is.
from_bits: Callable[[int], float] = intrinsic(_from_bits)  # The float32 with these low 32 bits.
low_halves: Callable[[Vec], int] = intrinsic(_low_halves)  # The low 16 bits of each of four lanes, the first lowest.
bit_length: Callable[[int], int] = intrinsic(_bit_length)  # As `int.bit_length`, for what is not negative.
