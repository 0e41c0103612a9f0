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

from acecs.jit.layout import Field, StructType, TableType, address_attribute
from acecs.jit.vectors import VectorType, shuffle


@register_model(StructType)
@register_model(TableType)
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
    if _is_packed(field):
        data = shuffle(builder, data, range(field.type.lanes))
    assert not isinstance(field.type, StructType), f"use copy() to assign {name}"
    pointer = builder.bitcast(address, data.type.as_pointer())
    tag(builder, builder.store(data, pointer, align=ctypes.alignment(field.ctype)), name)


def _field_place(builder: Any, owner: StructType, pointer: Any, name: str) -> tuple[Any, Field, str]:
    field = StructType.fields_by_name[owner.name][name]
    return builder.gep(pointer, [cgutils.intp_t(field.offset)], inbounds=True), field, f"{owner.name}/{name}"


@infer_getattr
class _FieldTypes(AttributeTemplate):  # type: ignore[misc]
    key = StructType

    def generic_resolve(self, owner: StructType, name: str) -> Any:
        field = StructType.fields_by_name[owner.name].get(name)
        return field and _loaded_type(field)


@lower_getattr_generic(StructType)
def get_field(context: Any, builder: Any, owner: StructType, pointer: Any, name: str) -> Any:
    return _load(context, builder, *_field_place(builder, owner, pointer, name))


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    place = _field_place(builder, signature.args[0], values[0], name)
    _store(context, builder, *place, signature.args[1], values[1])


def row_address(context: Any, builder: Any, table: TableType, header: Any, row: Any) -> Any:
    """Where a row lies, with no check that it exists."""
    data = builder.inttoptr(get_field(context, builder, table, header, "data"), cgutils.voidptr_t)
    size = ctypes.sizeof(TableType.items_by_name[table.name].ctype)
    return builder.gep(data, [builder.mul(row, row.type(size))])


def _row_place(context: Any, builder: Any, signature: Any, values: Any) -> tuple[Any, Field, str]:
    table, header = signature.args[0], values[0]
    row = context.cast(builder, values[1], signature.args[1], types.int64)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, row, get_field(context, builder, table, header, "capacity"))
    return row_address(context, builder, table, header, row), TableType.items_by_name[table.name], f"{table.name}/rows"


def _indexes(table: Any, row: Any) -> bool:
    return isinstance(table, TableType) and isinstance(row, types.Integer)


@type_callable(operator.getitem)
def _type_get_row(_context: Any) -> Any:
    return lambda table, row: _loaded_type(TableType.items_by_name[table.name]) if _indexes(table, row) else None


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
