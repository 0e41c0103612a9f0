"""Structs and growable tables that Python and kernels read with the same words: `state.emitters[row].anchor`.

A struct is a ctypes structure declared by annotations. A table is a numpy array of structs, or of numbers.
"""

import ctypes
import inspect
import math
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, ClassVar, Generic, NamedTuple, TypeAlias, TypeVar, cast, get_args, get_origin

import numpy as np
from numba import types
from numpy.typing import NDArray

from acecs.jit.scalars import numba_type
from acecs.jit.vectors import WIDE, VectorType

F64: TypeAlias = Annotated[NDArray[np.float64], types.float64[::1]]
I32: TypeAlias = Annotated[NDArray[np.int32], types.int32[::1]]
I64: TypeAlias = Annotated[NDArray[np.int64], types.int64[::1]]
U32: TypeAlias = Annotated[NDArray[np.uint32], types.uint32[::1]]

T = TypeVar("T")
S = TypeVar("S", bound="Struct")
CACHE_LINE = 64
_LARGE_BYTES = 1 << 22


class Field(NamedTuple):
    """Where and how a value is stored."""

    type: Any
    ctype: Any
    offset: int = 0
    linked: bool = False  # Stored as the address of a struct or table, rather than in place.
    wide: bool = False


class StructType(types.Type):  # type: ignore[misc]
    """A pointer to a struct. It is known by name alone, which keeps cached kernels quick to load."""

    fields_by_name: ClassVar[dict[str, dict[str, Field]]] = {}
    sizes_by_name: ClassVar[dict[str, int]] = {}


class TableType(StructType):
    """A pointer to a table's header."""

    items_by_name: ClassVar[dict[str, Field]] = {}


class Struct(ctypes.Structure):
    """Zeroed named fields. Making one also makes the tables and structs that it links to."""

    kernel_type: ClassVar[StructType]
    _numba_type_: ClassVar[StructType]
    links: ClassVar[dict[str, Any]]
    fills_cache_lines: ClassVar[bool] = False  # Pad it, so that its first fields always share a line.

    def __init__(self) -> None:
        self.address = ctypes.addressof(self)
        for name, (kind, arguments) in self.links.items():
            self.link(name, kind(*arguments))

    def link(self, name: str, target: "Struct | Table[Any]") -> None:
        """Point a table or struct field at `target`, for Python and kernels alike."""
        self.__dict__[name] = target
        setattr(self, "_" + name, target.address)


def _describe(annotation: Any) -> Field:
    if get_origin(annotation) not in (None, Annotated):  # A Table or a StructTable.
        item = _describe(get_args(annotation)[0])
        table = TableType(f"Table[{item.type}]")
        TableType.items_by_name[table.name] = item
        StructType.fields_by_name[table.name] = StructType.fields_by_name[Table.kernel_type.name]
        return Field(table, ctypes.c_void_p, linked=True)
    declared = numba_type(annotation)
    if isinstance(declared, StructType):
        return Field(declared, ctypes.c_void_p, linked=True) if annotation.links else Field(declared, annotation)
    if isinstance(declared, VectorType):
        lanes = np.ctypeslib.as_ctypes_type(declared.dtype.name) * declared.lanes
        return Field(declared, lanes, wide=WIDE in annotation.__metadata__)
    return Field(declared, np.ctypeslib.as_ctypes_type(declared.name))


def struct(cls: type[S]) -> type[S]:
    """Lay out a Struct from its annotations, in their order."""
    annotations = inspect.get_annotations(cls)
    fields = {name: _describe(annotation) for name, annotation in annotations.items()}
    stored = {name: "_" + name if field.linked else name for name, field in fields.items()}
    members: list[tuple[str, Any]] = []
    for name, field in fields.items():
        members += [(stored[name], field.ctype), *[(f"_after_{name}", ctypes.c_float)] * field.wide]
    if cls.fills_cache_lines:
        size = np.dtype([(name, ctype) for name, ctype in members], align=True).itemsize
        members.append(("_filler", ctypes.c_int64 * (-size % CACHE_LINE // 8)))
    cls._fields_ = members
    linked = {name: annotations[name] for name, field in fields.items() if field.linked}
    cls.links = {name: (get_origin(each) or each, get_args(each)) for name, each in linked.items()}
    cls.kernel_type = StructType(f"{cls.__module__.rpartition('.')[2]}.{cls.__name__}")
    cls._numba_type_ = cls.kernel_type  # How numba's dispatcher recognises an instance.
    StructType.sizes_by_name[cls.kernel_type.name] = ctypes.sizeof(cls)
    StructType.fields_by_name[cls.kernel_type.name] = {
        name: field._replace(offset=getattr(cls, stored[name]).offset) for name, field in fields.items()
    }
    return cls


@cache
def _storage(item: Any) -> tuple[Any, NDArray[Any]]:
    """The C type of a table's rows, and an array of none."""
    ctype = _describe(item).ctype
    return ctype, np.zeros(0, np.dtype(ctype))


def _zeros(shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
    """A small array starts on a cache line. A large one owns its memory instead, so that it can be resized."""
    size = math.prod(shape) * dtype.itemsize
    if size >= _LARGE_BYTES:
        return np.zeros(shape, dtype)
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % CACHE_LINE)


@struct
class _TableHeader(Struct):
    data: int
    capacity: int
    count: int  # Rows in use, released ones included.
    free: int  # The latest released row, which links to the others by `next`; 0 for none.
    owner: int  # The Python object, for a kernel that needs it to grow.


class Table(_TableHeader, Generic[T]):
    """Rows that grow on demand. Growing moves them, so hold a row's index, never the row, across an append."""

    def __init__(self, item: Any) -> None:
        super().__init__()
        self._ctype, self.array = _storage(item)
        self._rows: Any = ()
        self.owner = id(self)

    def __getitem__(self, row: int) -> T:
        return self._rows[row]  # type: ignore[no-any-return]

    def __setitem__(self, row: int, value: T) -> None:
        self._rows[row] = value

    @property
    def used(self) -> NDArray[Any]:
        """A view of the rows in use."""
        return self.array[: self.count]

    def grow(self, needed: int) -> None:
        """Make room for `needed` rows; new ones are zero."""
        if needed <= self.capacity:
            return
        large = self.array.nbytes >= _LARGE_BYTES
        capacity = max(needed, self.capacity + self.capacity // 8 if large else self.capacity * 2, 16)
        shape = (capacity, *self.array.shape[1:])
        try:
            self._rows = ()
            if large:
                with suppress(ValueError):  # numpy refuses while someone holds a view.
                    self.array.resize(shape)  # Remaps the pages, so the old and new never both exist.
            if len(self.array) < capacity:
                grown = _zeros(shape, self.array.dtype)
                ctypes.memmove(grown.ctypes.data, self.data, self.array.nbytes)
                self.array = grown
        finally:
            self._publish()

    def _publish(self) -> None:
        self.data, self.capacity = self.array.ctypes.data, len(self.array)
        self._rows = (self._ctype * self.capacity).from_buffer(self.array)

    def extend(self, rows: int = 1) -> int:
        """Put `rows` more rows in use, and return the index of the first."""
        first = self.count
        self.grow(first + rows)
        self.count = first + rows
        return first


class StructTable(Table[S]):
    """A table of structs that have tables of their own."""

    def __init__(self, item: type[S]) -> None:
        super().__init__(item)
        self._item = item
        self.members: list[S] = []

    def __getitem__(self, row: int) -> S:
        return self.members[row]

    def add(self) -> S:
        """Make one more member."""
        member = self._item()
        self.members.append(member)
        self[self.extend()] = cast(S, member.address)
        return member
