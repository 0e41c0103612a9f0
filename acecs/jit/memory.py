"""What kernels do with tables and structs besides reading and writing fields."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from acecs.jit.access import row_address
from acecs.jit.compiler import inline
from acecs.jit.growth import reserve
from acecs.jit.layout import BLOCK, CACHE_LINE, RowType, Struct, StructType, Table, TableType
from acecs.jit.vectors import shuffle

RUN = 32


def _size(struct: StructType) -> Any:
    return cgutils.intp_t(StructType.sizes_by_name[struct.name])


def _clear(_context: Any, struct: StructType) -> Any:
    assert not isinstance(struct, RowType), "its words lie apart"
    return types.none(struct), lambda _, builder, __, values: cgutils.memset(builder, values[0], _size(struct), 0)


def _copy(_context: Any, target: StructType, _source: StructType) -> Any:
    assert not isinstance(target, RowType), "its words lie apart"

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> None:
        cgutils.raw_memmove(builder, values[0], values[1], _size(target), 1)

    return types.none(target, target), emit


def _nth(_context: Any, struct: StructType, _number: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        rows = cgutils.intp_t(BLOCK if isinstance(struct, RowType) else 1)
        return builder.gep(values[0], [builder.mul(builder.mul(values[1], rows), _size(struct))])

    return struct(struct, types.int64), emit


def _prefetcher(level: int) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = builder.gep(row_address(context, builder, signature.args[0], values[0], values[1]), [values[2]])
        builder.call(function, [address, word(0), word(4 - level), word(1)])

    return intrinsic(lambda _, table, row, offset: (types.none(table, types.int64, types.int64), emit))


def _counter(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address = row_address(context, builder, signature.args[0], *values[:2])
    return builder.bitcast(address, ir.IntType(64).as_pointer())


def _atomic(operation: str) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.atomic_rmw(operation, _counter(context, builder, signature, values), values[2], "acq_rel")

    return intrinsic(lambda _, table, row, value: (types.int64(table, types.int64, types.int64), emit))


def _atomic_read(_context: Any, table: TableType, _row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(_counter(context, builder, signature, values), "acquire", 8)

    return types.int64(table, types.int64), emit


def _at_most(_context: Any, table: TableType, _start: Any, _limit: Any) -> Any:
    number = TableType.items_by_name[table.name].type

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        run = ir.VectorType(values[2].type, RUN)
        address = builder.bitcast(row_address(context, builder, table, *values[:2]), run.as_pointer())
        limits = shuffle(builder, builder.insert_element(run(None), values[2], ir.IntType(32)(0)), [0] * RUN)
        compare = builder.fcmp_ordered if isinstance(number, types.Float) else builder.icmp_signed
        passes = compare("<=", builder.load(address, align=4), limits)
        return builder.zext(builder.bitcast(passes, ir.IntType(RUN)), ir.IntType(64))

    return types.int64(table, types.int64, number), emit


def _float_at(_context: Any, _address: Any, _index: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        first = builder.inttoptr(values[0], ir.FloatType().as_pointer())
        return builder.fpext(builder.load(builder.gep(first, [values[1]])), ir.DoubleType())

    return types.float64(types.int64, types.int64), emit


def _lowest_bit(_context: Any, _bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, values: builder.cttz(values[0], cgutils.true_bit)


# An item of a float32 array, by its address. Something else must keep the array alive.
float_at: Callable[[int, int], float] = intrinsic(_float_at)
_bits_at_most = intrinsic(_at_most)
_first_bit = intrinsic(_lowest_bit)
clear: Callable[[Struct], None] = intrinsic(_clear)
copy: Callable[[Struct, Struct], None] = intrinsic(_copy)  # To the first, from the second.
nth: Callable[[Any, int], Any] = intrinsic(_nth)  # Of like structs that are fields in a row, given the first.
# Start to fetch the cache line so many bytes into a row. The row need not exist.
prefetch: Callable[[Table[Any], int, int], None] = _prefetcher(1)
# The same into the second level, which takes more at once.
prefetch_far: Callable[[Table[Any], int, int], None] = _prefetcher(2)
# Each returns what a row held. A thread that sees another's value also sees all that it wrote before.
atomic_add: Callable[[Table[int], int, int], int] = _atomic("add")
atomic_swap: Callable[[Table[int], int, int], int] = _atomic("xchg")
atomic_read: Callable[[Table[int], int], int] = intrinsic(_atomic_read)


@inline
def append(table: Table[Any]) -> int:
    """Put one more row in use. It holds whatever it last held."""
    row = table.count
    reserve(table, row + 1)
    table.count = row + 1
    return row


@inline
def lengthen(table: Table[int], count: int) -> None:
    """Put at least `count` rows in use; new ones are zero."""
    reserve(table, count)
    for row in range(table.count, count):
        table[row] = 0
    table.count = max(table.count, count)


@inline
def take(table: Table[Any]) -> int:
    """A zeroed row: a released one, or else a new one."""
    row = table.free
    if row:
        table.free = table[row].next
        table.released -= 1
    else:
        row = append(table)
    clear(table[row])
    return row


@inline
def release(table: Table[Any], row: int) -> None:
    """Give a row back for `take` to reuse. This overwrites its `next`."""
    table[row].next = table.free
    table.free = row
    table.released += 1


@inline
def unlink(table: Table[Any], first: int, previous: int, row: int) -> int:
    """Take a row out of a list, in which it follows `previous` or 0, and release it. Gives the list's first row."""
    following: int = table[row].next
    if previous:
        table[previous].next = following
    release(table, row)
    return first if previous else following


@inline
def find_at_most(table: Table[Any], first: int, stop: int, limit: Any, found: Table[int]) -> int:
    """List the rows from `first` to `stop` that are at most `limit`, and count them. RUN more rows must exist."""
    total = 0
    for start in range(first, stop, RUN):
        bits = _bits_at_most(table, start, limit) & ((1 << min(stop - start, RUN)) - 1)
        while bits:
            found[total] = start + _first_bit(bits)
            total += 1
            bits &= bits - 1
    return total


@inline
def any_between(table: Table[int], start: int, low: int, high: int) -> bool:
    """Whether any of the RUN rows from `start`, which must all exist, is from `low` to `high`."""
    return bool(_bits_at_most(table, start, high) != _bits_at_most(table, start, low - 1))


@inline
def prefetch_four(table: Table[Any], first: int, lane: int, row_size: int) -> None:
    """Of a `Columnar` table: as much of the block at `first` as four rows take. Called along a loop, it keeps pace."""
    for offset in range(0, 4 * row_size, CACHE_LINE):
        prefetch(table, first, lane * row_size + offset)


@inline
def padded(count: int) -> range:
    """At least so many rows of a block. A vectorised loop takes them eight at a time, with none left over."""
    return range(count + 7 & -8)


@inline
def unrolled(start: int, stop: int) -> range:
    """For a short loop that cannot be vectorised: it takes four at a time."""
    return range(start, stop)


@inline
def pick[T](condition: bool, if_true: T, if_false: T) -> T:
    """Of two numbers. Both are worked out first, so no load depends on the condition, and a loop needs no branch."""
    return if_true if condition else if_false
