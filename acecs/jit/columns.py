"""Tables that a struct holds without naming them, so that the module which needs one can declare it."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, type_callable

from acecs.jit.access import columnar_offset, get_field, row_address, tag, word_address
from acecs.jit.layout import Columnar, Struct, StructType, Table, TableType, struct, table_type
from acecs.jit.scalars import u32


def column(path: str, slot: int, item: Any) -> Callable[[Any], Table[Any]]:
    """A function from a struct to the table in one slot of its `Columns` at `path`, for Python and kernels alike."""
    columns_of, kind = attrgetter(path), table_type(item)

    def table_of(owner: Struct) -> Table[Any]:
        table: Table[Any] = columns_of(owner).members[slot]
        return table

    vars(table_of)["compiled_from"] = path, item  # For the fingerprint, which cannot see the lowering below.
    type_callable(table_of)(lambda _: lambda owner: kind if isinstance(owner, StructType) else None)

    @lower_builtin(table_of, StructType)  # type: ignore[untyped-decorator]
    def _lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        owner, pointer = signature.args[0], values[0]
        for name in path.split("."):
            pointer = get_field(context, builder, owner, pointer, name)
            owner = StructType.fields_by_name[owner.name][name].type
        return _load_slot(context, builder, owner, pointer, slot)

    return table_of


def _load_slot(context: Any, builder: Any, columns: TableType, header: Any, slot: int) -> Any:
    address = row_address(context, builder, columns, header, cgutils.intp_t(slot))
    table = builder.load(builder.bitcast(address, cgutils.voidptr_t.as_pointer()))
    tag(builder, table, "column")
    return table


def _table_at(_context: Any, _address: Any) -> Any:
    return table_type(int)(types.int64), lambda _, builder, __, values: builder.inttoptr(values[0], cgutils.voidptr_t)


@struct
class Word(Columnar):
    """Four bytes of any kind."""

    may_alias = True

    bits: u32


def _words(_context: Any, table: TableType, _row: Any, _word: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        header, row, word = values
        data, size = (get_field(context, builder, table, header, name) for name in ("data", "row_size"))
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, row, get_field(context, builder, table, header, "capacity"))
        first = builder.inttoptr(builder.add(data, columnar_offset(builder, row, size)), cgutils.voidptr_t)
        return builder.bitcast(word_address(builder, first, word), cgutils.voidptr_t)

    return Word.kernel_type(table, types.int64, types.int64), emit


# The table at an address from `Columns`. Its rows' type is unknown, so it is only for reserving and for `word_at`.
table_at: Callable[[int], Table[Any]] = intrinsic(_table_at)
# One word of a row of any `Columnar` table, or of a table of four-byte numbers.
word_at: Callable[[Table[Any], int, int], Word] = intrinsic(_words)
