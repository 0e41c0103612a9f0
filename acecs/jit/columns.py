"""Tables that a struct holds without naming them, so that the module which needs one can declare it."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, type_callable

from acecs.jit.access import get_field, row_address, tag
from acecs.jit.layout import Struct, StructType, Table, TableType, table_type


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


def _any_row(context: Any, builder: Any, table: TableType, header: Any, row: Any) -> tuple[Any, Any]:
    """The address and size of a row, from the table's header rather than its type."""
    data, size = (get_field(context, builder, table, header, name) for name in ("data", "row_size"))
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, row, get_field(context, builder, table, header, "capacity"))
    return builder.inttoptr(builder.add(data, builder.mul(row, size)), cgutils.voidptr_t), size


def _copy_row(_context: Any, table: TableType, _to: Any, _source: TableType, _row: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        (target, size), (source, _) = (_any_row(context, builder, table, *pair) for pair in (values[:2], values[2:]))
        cgutils.raw_memmove(builder, target, source, size, 1)

    return types.none(table, types.int64, table, types.int64), emit


def _clear_row(_context: Any, table: TableType, _row: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        cgutils.memset(builder, *_any_row(context, builder, table, *values), 0)

    return types.none(table, types.int64), emit


# The table at an address from `Columns`. Its rows' type is unknown, so it is only for reserving, copying and clearing.
table_at: Callable[[int], Table[Any]] = intrinsic(_table_at)
copy_row: Callable[[Table[Any], int, Table[Any], int], None] = intrinsic(_copy_row)  # To the first, from the second.
clear_row: Callable[[Table[Any], int], None] = intrinsic(_clear_row)
