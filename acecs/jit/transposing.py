"""Between rows that are stored by columns and ordinary ones, where LLVM would move a word at a time."""

from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from acecs.jit.access import checked_row_address, tag, word_address
from acecs.jit.compiler import inline
from acecs.jit.layout import Columnar, RowType, Struct, StructType, Table, TableType
from acecs.jit.vectors import Vec, VectorType

_WORD = ir.IntType(32)
_FOUR, _FLOATS = ir.VectorType(_WORD, 4), ir.VectorType(ir.FloatType(), 4)
_VECTOR = VectorType(types.float32, 4)
_HALVES = (0, 4, 1, 5), (2, 6, 3, 7)  # Lanes of two vectors in turn.


def _zipped(builder: Any, vectors: list[Any]) -> Any:
    """One vector of the lanes of some, taken from each in turn. Their number is a power of two."""
    count, lanes = len(vectors), vectors[0].type.count
    order = [each * lanes + lane for lane in range(lanes) for each in range(count)]
    while len(vectors) > 2:
        both = range(2 * vectors[0].type.count)
        vectors = [_shuffled(builder, a, b, both) for a, b in zip(vectors[::2], vectors[1::2], strict=True)]
    return _shuffled(builder, vectors[0], vectors[-1], order)


def _shuffled(builder: Any, a: Any, b: Any, lanes: Iterable[int]) -> Any:
    order = list(lanes)
    return builder.shuffle_vector(a, b, ir.VectorType(_WORD, len(order))(order))


def _first_word(context: Any, builder: Any, table: TableType, header: Any, row: Any) -> Any:
    return builder.bitcast(checked_row_address(context, builder, table, header, row), _WORD.as_pointer())


def _load(builder: Any, address: Any, kind: Any) -> Any:
    return builder.load(builder.bitcast(address, kind.as_pointer()), align=4)


def _store(builder: Any, value: Any, address: Any, word: int = 0) -> Any:
    return builder.store(value, builder.bitcast(builder.gep(address, [_WORD(word)]), value.type.as_pointer()), 4)


def _columns(builder: Any, row_type: RowType, row: Any) -> list[Any]:
    words = range(StructType.sizes_by_name[row_type.name] // 4)
    return [word_address(builder, row, cgutils.intp_t(word)) for word in words]


def _one(_context: Any, table: TableType, _row: Any, source: RowType) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        target = _first_word(context, builder, table, *values[:2])
        for word, value in enumerate([builder.load(each) for each in _columns(builder, source, values[2])]):
            _store(builder, value, target, word)

    return types.none(table, types.int64, source), emit


def _four(_context: Any, table: TableType, _row: Any, source: RowType) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        target = _first_word(context, builder, table, *values[:2])
        columns = [_load(builder, each, _FOUR) for each in _columns(builder, source, values[2])]
        if len(columns) <= 4:
            _store(builder, _zipped(builder, columns), target)
            return
        for half, lanes in enumerate(_HALVES):
            pairs = [_shuffled(builder, a, b, lanes) for a, b in zip(columns[:4], columns[4:], strict=True)]
            _store(builder, _zipped(builder, [_opaque(builder, each) for each in pairs]), target, 16 * half)

    assert StructType.sizes_by_name[source.name] in (4, 8, 16, 32)
    return types.none(table, types.int64, source), emit


def _opaque(builder: Any, value: Any) -> Any:
    """Or LLVM would merge two shuffles that each have an instruction into one that has none."""
    fence = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(_FLOATS, [_FLOATS]), "llvm.arithmetic.fence.v4f32"
    )
    return builder.bitcast(builder.call(fence, [builder.bitcast(value, _FLOATS)]), _FOUR)


def _transposed(builder: Any, vectors: Iterable[Any]) -> list[Any]:
    a, b, c, d = (builder.bitcast(each, _FOUR) for each in vectors)
    pairs = [[_opaque(builder, _shuffled(builder, *two, lanes)) for two in ((a, c), (b, d))] for lanes in _HALVES]
    return [_shuffled(builder, left, right, lanes) for left, right in pairs for lanes in _HALVES]


def _spread(_context: Any, target: RowType, *vectors: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        columns = _transposed(builder, cgutils.unpack_tuple(builder, values[1]))
        for address, column in zip(_columns(builder, target, values[0]), columns, strict=False):
            _store(builder, column, address)

    return types.none(target, types.StarArgTuple.from_types(vectors)), emit


def _pick(_context: Any, source: RowType, _word: Any) -> Any:
    result = types.UniTuple(_VECTOR, 4)

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        words = (builder.add(values[1], cgutils.intp_t(word)) for word in range(4))
        rows = _transposed(builder, [_load(builder, word_address(builder, values[0], word), _FOUR) for word in words])
        return context.make_tuple(builder, result, [builder.bitcast(row, _FLOATS) for row in rows])

    return result(source, types.int64), emit


def _set(_context: Any, target: StructType, _word: Any, value: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> None:
        address = builder.gep(builder.bitcast(values[0], _WORD.as_pointer()), [values[1]])
        tag(builder, _store(builder, values[2], address), target.name)

    return types.none(target, types.int64, value), emit


def word_of(field: Any) -> int:
    """Which word of its struct it begins at: `word_of(Style.stretch)`."""
    return int(field.offset) // 4


# The row's words go to this row of the table, and on into the next if they are more than its own.
store_row: Callable[[Table[Any], int, Columnar], None] = intrinsic(_one)
# The lanes of four vectors become the first words of four rows, from this one on.
spread_four: Callable[[Columnar, Vec, Vec, Vec, Vec], None] = intrinsic(_spread)
# The other way: four words, from the one given, of each of four rows.
pick_four: Callable[[Columnar, int], tuple[Vec, Vec, Vec, Vec]] = intrinsic(_pick)
# One store of a Float4 or an int, from this word on, though the words are those of several fields.
set_words: Callable[[Struct, int, Vec | int], None] = intrinsic(_set)
_store_four = intrinsic(_four)


@inline
def store_rows(table: Table[Any], first: int, rows: Any, count: int) -> None:
    """The first so many of a block, which are as large as the table's."""
    for i in range(0, count - 3, 4):
        _store_four(table, first + i, rows[i])
    for i in range(count & -4, count):
        store_row(table, first + i, rows[i])
