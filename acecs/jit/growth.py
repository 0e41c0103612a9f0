"""How a kernel grows a table: by a call back into Python, which nothing may cut short."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from acecs.jit.access import call_python, get_field
from acecs.jit.layout import Table, TableType

_TRIES = 64  # An error that comes back so often is no interruption.
_WORD, _FLAG = ir.IntType(64), ir.IntType(1)


class TableFull(MemoryError):
    """A kernel could not get memory that it cannot do without, and stopped half way."""


def _take_error(python: Any, builder: Any, kept: Any) -> None:
    """Clear Python's error, and keep the exception in place of any earlier one."""
    parts = [cgutils.alloca_once(builder, python.pyobj) for _ in range(3)]
    python.err_fetch(*parts)
    call_python(builder, "PyErr_NormalizeException", ir.VoidType(), *parts)
    for unwanted in (kept, parts[0], parts[2]):
        python.decref(builder.load(unwanted))
    builder.store(builder.load(parts[1]), kept)


def _grow_function(context: Any, module: Any) -> Any:
    """`grown = grow(owner, rows, optional)`, defined once in a module."""
    function = cgutils.get_or_insert_function(module, ir.FunctionType(_FLAG, [_WORD, _WORD, _FLAG]), "acecs_grow")
    if not function.is_declaration:
        return function
    function.linkage = "linkonce_odr"
    function.attributes.add("noinline")
    function.attributes.add("cold")
    builder = ir.IRBuilder(function.append_basic_block())
    python, (owner, rows, optional) = context.get_python_api(builder), function.args
    gil = python.gil_ensure()
    arguments = python.long_from_longlong(rows), python.bool_from_bool(optional)
    interruption = cgutils.alloca_once_value(builder, python.make_none())
    grown = cgutils.alloca_once_value(builder, cgutils.false_bit)
    with cgutils.for_range(builder, _WORD(_TRIES)) as loop:
        table = builder.inttoptr(owner, python.pyobj)
        result = python.call_method(table, "grow_for_kernel", (*arguments, builder.load(interruption)))
        with builder.if_then(cgutils.is_not_null(builder, result)):
            python.decref(result)
            builder.store(cgutils.true_bit, grown)
            loop.do_break()
        memory_error = python.get_c_object("PyExc_MemoryError")
        is_full = call_python(builder, "PyErr_ExceptionMatches", ir.IntType(32), memory_error)
        _take_error(python, builder, interruption)
        with builder.if_then(cgutils.is_not_null(builder, is_full)):
            loop.do_break()
    for each in (*arguments, builder.load(interruption)):
        python.decref(each)
    python.gil_release(gil)
    builder.ret(builder.load(grown))
    return function


def _reserving(optional: bool) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table, (header, rows) = signature.args[0], values
        has_room = cgutils.alloca_once_value(builder, cgutils.true_bit)
        is_short = builder.icmp_signed(">", rows, get_field(context, builder, table, header, "capacity"))
        with cgutils.if_unlikely(builder, is_short):
            owner = get_field(context, builder, table, header, "owner")
            grown = builder.call(_grow_function(context, builder.module), [owner, rows, _FLAG(optional)])
            builder.store(grown, has_room)
            if not optional:
                with cgutils.if_unlikely(builder, builder.not_(grown)):
                    context.call_conv.return_user_exc(builder, TableFull, ("there is no memory for a table",))
        return builder.load(has_room)

    def typed(_context: Any, table: TableType, _rows: Any) -> Any:
        return types.boolean(table, types.int64), emit

    return intrinsic(typed)


reserve: Callable[[Table[Any], int], object] = _reserving(False)  # Make room for so many rows, or raise TableFull.
try_reserve: Callable[[Table[Any], int], bool] = _reserving(True)  # The same, but it returns whether it could.
