"""Numbers as bits, for sort keys and for records that a GPU reads."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from acecs.jit.vectors import Vec, VectorType

_WORD, _LONG = ir.IntType(32), ir.IntType(64)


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
        words = builder.bitcast(values[0], ir.VectorType(_WORD, 4))
        return builder.bitcast(builder.trunc(words, ir.VectorType(ir.IntType(16), 4)), _LONG)

    return types.int64(VectorType(types.float32, 4)), emit


def _bit_length(_context: Any, _number: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.sub(_LONG(64), builder.ctlz(values[0], cgutils.false_bit))

    return types.int64(types.int64), emit


bits_of: Callable[[float], int] = intrinsic(_bits_of)  # Of a float32; negative if it is.
from_bits: Callable[[int], float] = intrinsic(_from_bits)  # The float32 with these low 32 bits.
low_halves: Callable[[Vec], int] = intrinsic(_low_halves)  # The low 16 bits of each of four lanes, the first lowest.
bit_length: Callable[[int], int] = intrinsic(_bit_length)  # As `int.bit_length`, for what is not negative.
