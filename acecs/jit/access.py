"""How numba compiles reads and writes of struct fields and table rows."""

import ctypes
import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    NativeValue,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
    unbox,
)

from acecs.jit.layout import BLOCK, Field, RowType, StructType, TableType, address_attribute
from acecs.jit.vectors import VectorType, is_lanewise, pack, shuffle

_WORD, _LONG = ir.IntType(32), ir.IntType(64)


@register_model(StructType)
@register_model(TableType)
@register_model(RowType)
class _PointerModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, pointer: StructType) -> None:
        super().__init__(manager, pointer, cgutils.voidptr_t)


def _interned(unboxer: Any, text: str) -> Any:
    """A Python string that is made at the first call, and kept."""
    builder, python = unboxer.builder, unboxer.pyapi
    kept = cgutils.add_global_variable(builder.module, python.pyobj, builder.module.get_unique_name("interned"))
    kept.linkage, kept.initializer = "internal", python.pyobj(None)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(kept))):
        characters = unboxer.context.insert_const_string(builder.module, text)
        builder.store(call_python(builder, "PyUnicode_InternFromString", python.pyobj, characters), kept)
    return builder.load(kept)


def call_python(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Call a function of Python's C API."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


@unbox(StructType)
def _from_python(struct: StructType, instance: Any, unboxer: Any) -> Any:
    builder, python = unboxer.builder, unboxer.pyapi
    address = python.object_getattr(instance, _interned(unboxer, address_attribute(struct)))
    pointer, is_wrong = cgutils.alloca_once(builder, cgutils.voidptr_t), cgutils.is_null(builder, address)
    with builder.if_else(is_wrong, likely=False) as (wrong, right):
        with wrong:
            python.err_set_string("PyExc_TypeError", f"the kernel takes a {struct.name}")
        with right:
            builder.store(python.long_as_voidptr(address), pointer)
            python.decref(address)
    return NativeValue(builder.load(pointer), is_error=is_wrong)


def _loaded_type(field: Field) -> Any:
    """Narrow integers widen as they are read, so that kernels have one integer type."""
    return types.int64 if isinstance(field.type, types.Integer) and field.type.bitwidth < 64 else field.type


def tag(builder: Any, access: Any, path: str) -> None:
    """Tell LLVM what is accessed: "struct" or "struct/field". What cannot overlap can stay in registers."""
    if path.partition("/")[0] in StructType.aliasing:
        return
    module, zero = builder.module, ir.IntType(64)(0)
    tags = vars(module).setdefault("acecs_tags", {})  # Making one is slow.
    if path not in tags:
        node = module.add_metadata(["acecs"])
        for name in path.split("/"):
            node = module.add_metadata([name, node, zero])
        tags[path] = module.add_metadata([node, node, zero])
    access.set_metadata("tbaa", tags[path])


def _is_packed(field: Field) -> bool:
    return isinstance(field.type, VectorType) and field.type.lanes < 4 and not field.wide


def _load(context: Any, builder: Any, address: Any, field: Field, name: str) -> Any:
    if isinstance(field.type, StructType) and not field.linked:
        return address
    if isinstance(field.type, VectorType) and is_lanewise(context):
        first = builder.bitcast(address, context.get_value_type(field.type.dtype).as_pointer())
        lanes = [builder.load(builder.gep(first, [_WORD(lane)])) for lane in range(field.type.lanes)]
        for lane in lanes:
            tag(builder, lane, name)
        return pack(context, builder, field.type, lanes)
    model = context.data_model_manager[field.type]
    stored = (
        ir.VectorType(model.get_data_type().element, field.type.lanes) if _is_packed(field) else model.get_data_type()
    )
    value = builder.load(builder.bitcast(address, stored.as_pointer()), align=ctypes.alignment(field.ctype))
    tag(builder, value, name)
    if _is_packed(field):
        value = shuffle(builder, value, range(4))
    return context.cast(builder, model.from_data(builder, value), field.type, _loaded_type(field))


def _store(context: Any, builder: Any, address: Any, field: Field, name: str, given: Any, value: Any) -> None:
    data = context.data_model_manager[field.type].as_data(builder, context.cast(builder, value, given, field.type))
    if isinstance(field.type, VectorType) and is_lanewise(context):
        first = builder.bitcast(address, data.type.element.as_pointer())
        for lane in map(_WORD, range(field.type.lanes)):
            tag(builder, builder.store(builder.extract_element(data, lane), builder.gep(first, [lane])), name)
        return
    if _is_packed(field):
        data = shuffle(builder, data, range(field.type.lanes))
    assert not isinstance(field.type, StructType), f"use copy() to assign {name}"
    pointer = builder.bitcast(address, data.type.as_pointer())
    tag(builder, builder.store(data, pointer, align=ctypes.alignment(field.ctype)), name)


def word_address(builder: Any, row: Any, word: Any) -> Any:
    """Of a row of a `Columnar` struct."""
    first = builder.bitcast(row, _WORD.as_pointer())
    return builder.gep(first, [builder.mul(word, word.type(BLOCK))], inbounds=True)


def _words_of(context: Any, builder: Any, row: Any, field: Field) -> tuple[Any, list[list[Any]]]:
    """The type of each number in a field of a `Columnar` struct, and the addresses of its one or two words."""
    is_vector = isinstance(field.type, VectorType)
    number = field.type.dtype if is_vector else field.type
    words, first = number.bitwidth // 32, field.offset // 4
    return context.get_value_type(number), [
        [word_address(builder, row, cgutils.intp_t(first + lane * words + word)) for word in range(words)]
        for lane in range(field.type.lanes if is_vector else 1)
    ]


def _load_columns(context: Any, builder: Any, row: Any, field: Field, name: str) -> Any:
    if isinstance(field.type, RowType):
        return builder.gep(row, [cgutils.intp_t(field.offset * BLOCK)], inbounds=True)
    (number, places), lanes = _words_of(context, builder, row, field), []
    for addresses in places:
        words = [
            builder.load(builder.bitcast(each, number.as_pointer()) if len(addresses) == 1 else each)
            for each in addresses
        ]
        for word in words:
            tag(builder, word, name)
        if len(words) == 2:
            low, high = (builder.zext(word, _LONG) for word in words)
            words = [builder.bitcast(builder.or_(low, builder.shl(high, _LONG(32))), number)]
        lanes += words
    if isinstance(field.type, VectorType):
        return pack(context, builder, field.type, lanes)
    return context.cast(builder, lanes[0], field.type, _loaded_type(field))


def _store_columns(context: Any, builder: Any, row: Any, field: Field, name: str, given: Any, value: Any) -> None:
    value = context.cast(builder, value, given, field.type)
    for lane, addresses in enumerate(_words_of(context, builder, row, field)[1]):
        words = [builder.extract_element(value, _WORD(lane)) if isinstance(field.type, VectorType) else value]
        if len(addresses) == 2:
            bits = builder.bitcast(words[0], _LONG)
            words = [builder.trunc(bits, _WORD), builder.trunc(builder.lshr(bits, _LONG(32)), _WORD)]
        for word, address in zip(words, addresses, strict=True):
            tag(builder, builder.store(word, builder.bitcast(address, word.type.as_pointer())), name)


def _field_place(builder: Any, owner: StructType, pointer: Any, name: str) -> tuple[Any, Field, str]:
    field = StructType.fields_by_name[owner.name][name]
    offset = 0 if isinstance(owner, RowType) else field.offset
    return builder.gep(pointer, [cgutils.intp_t(offset)], inbounds=True), field, f"{owner.name}/{name}"


@infer_getattr
class _FieldTypes(AttributeTemplate):  # type: ignore[misc]
    key = StructType

    def generic_resolve(self, owner: StructType, name: str) -> Any:
        field = StructType.fields_by_name[owner.name].get(name)
        return field and _loaded_type(field)


@lower_getattr_generic(StructType)
def get_field(context: Any, builder: Any, owner: StructType, pointer: Any, name: str) -> Any:
    load = _load_columns if isinstance(owner, RowType) else _load
    return load(context, builder, *_field_place(builder, owner, pointer, name))


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    place = _field_place(builder, signature.args[0], values[0], name)
    store = _store_columns if isinstance(signature.args[0], RowType) else _store
    store(context, builder, *place, signature.args[1], values[1])


def row_address(context: Any, builder: Any, table: TableType, header: Any, row: Any) -> Any:
    """Where a row lies, with no check that it exists."""
    data = builder.inttoptr(get_field(context, builder, table, header, "data"), cgutils.voidptr_t)
    item = TableType.items_by_name[table.name]
    size = row.type(ctypes.sizeof(item.ctype))
    return builder.gep(
        data, [columnar_offset(builder, row, size) if isinstance(item.type, RowType) else builder.mul(row, size)]
    )


def columnar_offset(builder: Any, row: Any, size: Any) -> Any:
    """The bytes before a row's first word, in a table of `Columnar` structs of this size."""
    lane = builder.and_(row, row.type(BLOCK - 1))
    return builder.add(builder.mul(builder.sub(row, lane), size), builder.mul(lane, row.type(4)))


def checked_row_address(context: Any, builder: Any, table: TableType, header: Any, row: Any) -> Any:
    """The same as `row_address`, with a check if bounds are being checked."""
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, row, get_field(context, builder, table, header, "capacity"))
    return row_address(context, builder, table, header, row)


def _row_place(context: Any, builder: Any, signature: Any, values: Any) -> tuple[Any, Field, str]:
    table, header = signature.args[0], values[0]
    row = context.cast(builder, values[1], signature.args[1], types.int64)
    address = checked_row_address(context, builder, table, header, row)
    return address, TableType.items_by_name[table.name], f"{table.name}/rows"


def _indexes(table: Any, row: Any) -> bool:
    return isinstance(table, TableType) and isinstance(row, types.Integer)


@type_callable(operator.getitem)
def _type_get_row(_context: Any) -> Any:
    def result(table: Any, row: Any) -> Any:
        if isinstance(table, RowType) and isinstance(row, types.Integer):
            return table
        return _loaded_type(TableType.items_by_name[table.name]) if _indexes(table, row) else None

    return result


@type_callable(operator.setitem)
def _type_set_row(_context: Any) -> Any:
    return lambda table, row, value: types.none if _indexes(table, row) else None


@lower_builtin(operator.getitem, TableType, types.Integer)
def _get_row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _load(context, builder, *_row_place(context, builder, signature, values))


@lower_builtin(operator.setitem, TableType, types.Integer, types.Any)
def _set_row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    _store(context, builder, *_row_place(context, builder, signature, values), signature.args[2], values[2])
    return context.get_dummy_value()


@lower_builtin(operator.getitem, RowType, types.Integer)
def _get_lane(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    lane = context.cast(builder, values[1], signature.args[1], types.int64)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, lane, lane.type(BLOCK))
    return builder.gep(values[0], [builder.mul(lane, lane.type(4))], inbounds=True)
