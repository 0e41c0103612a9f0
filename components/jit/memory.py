"""What kernels do with tables and structs besides reading and writing fields."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from acecs.components.jit.access import get_field, row_address
from acecs.components.jit.compiler import inline
from acecs.components.jit.layout import Struct, StructType, Table, TableType

RUN = 32


def _reserve(_context: Any, table: TableType, _rows: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        header, rows = values
        with cgutils.if_unlikely(
            builder, builder.icmp_signed(">", rows, get_field(context, builder, table, header, "capacity"))
        ):
            python = context.get_python_api(builder)
            gil = python.gil_ensure()
            owner = builder.inttoptr(get_field(context, builder, table, header, "owner"), python.pyobj)
            needed = python.long_from_longlong(rows)
            result = python.call_method(owner, "grow", (needed,))
            python.decref(needed)
            python.decref(result)
            python.gil_release(gil)
            with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
                context.call_conv.return_exc(builder)

    return types.none(table, types.int64), emit


def _size(struct: StructType) -> Any:
    return cgutils.intp_t(StructType.sizes_by_name[struct.name])


def _clear(_context: Any, struct: StructType) -> Any:
    return types.none(struct), lambda _, builder, __, values: cgutils.memset(builder, values[0], _size(struct), 0)


def _copy(_context: Any, target: StructType, _source: StructType) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> None:
        cgutils.raw_memmove(builder, values[0], values[1], _size(target), 1)

    return types.none(target, target), emit


def _prefetch(_context: Any, table: TableType, _row: Any, _offset: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = builder.gep(row_address(context, builder, table, values[0], values[1]), [values[2]])
        builder.call(function, [address, word(0), word(3), word(1)])

    return types.none(table, types.int64, types.int64), emit


def _claim(_context: Any, table: TableType, _row: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        counter = builder.bitcast(row_address(context, builder, table, *values), ir.IntType(64).as_pointer())
        return builder.atomic_rmw("add", counter, ir.IntType(64)(1), "monotonic")

    return types.int64(table, types.int64), emit


def _at_most(_context: Any, table: TableType, _start: Any, _limit: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        run = ir.VectorType(ir.IntType(32), RUN)
        numbers = builder.load(
            builder.bitcast(row_address(context, builder, table, *values[:2]), run.as_pointer()), align=4
        )
        limit = builder.insert_element(ir.Constant(run, None), builder.trunc(values[2], run.element), run.element(0))
        passes = builder.icmp_signed("<=", numbers, builder.shuffle_vector(limit, limit, ir.Constant(run, None)))
        return builder.zext(builder.bitcast(passes, ir.IntType(RUN)), ir.IntType(64))

    return types.int64(table, types.int64, types.int64), emit


def _lowest_bit(_context: Any, _bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, values: builder.cttz(values[0], cgutils.true_bit)


# Of RUN rows of int32 from a start, all of which must exist, a bit for each that is at most a limit.
at_most: Callable[[Table[int], int, int], int] = intrinsic(_at_most)
lowest_bit: Callable[[int], int] = intrinsic(_lowest_bit)
# Make room for so many rows, by a call to `Table.grow` if need be.
reserve: Callable[[Table[Any], int], None] = intrinsic(_reserve)
clear: Callable[[Struct], None] = intrinsic(_clear)
copy: Callable[[Struct, Struct], None] = intrinsic(_copy)  # To the first, from the second.
# Start to fetch the cache line so many bytes into a row. The row need not exist.
prefetch: Callable[[Table[Any], int, int], None] = intrinsic(_prefetch)
# Atomically add one to a row, and return what it held.
claim: Callable[[Table[int], int], int] = intrinsic(_claim)


@inline
def append(table: Table[Any]) -> int:
    """Put one more row in use. It holds whatever it last held."""
    row = table.count
    reserve(table, row + 1)
    table.count = row + 1
    return row


@inline
def take(table: Table[Any]) -> int:
    """A zeroed row: a released one, or else a new one."""
    row = table.free
    if row:
        table.free = table[row].next
    else:
        row = append(table)
    clear(table[row])
    return row


@inline
def release(table: Table[Any], row: int) -> None:
    """Give a row back for `take` to reuse. This overwrites its `next`."""
    table[row].next = table.free
    table.free = row
