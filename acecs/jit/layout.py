"""Structs and growable tables that Python and kernels read with the same words: `state.emitters[row].anchor`.

A struct is a ctypes structure declared by annotations. A table is a numpy array of structs, or of numbers.
"""

import ctypes
import inspect
import math
from functools import cache
from threading import get_ident
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, Self, cast, get_args, get_origin

import numpy as np
from numba import types
from numpy.typing import NDArray

from acecs.jit.scalars import numba_type, unaliased
from acecs.jit.vectors import WIDE, VectorType

type F64 = Annotated[NDArray[np.float64], types.float64[::1]]
type I32 = Annotated[NDArray[np.int32], types.int32[::1]]
type I64 = Annotated[NDArray[np.int64], types.int64[::1]]
type U32 = Annotated[NDArray[np.uint32], types.uint32[::1]]

CACHE_LINE = 64
BLOCK_BITS = 7
BLOCK = 1 << BLOCK_BITS  # Rows of a `Columnar` struct that lie together, few enough to stay in the first-level cache.
_LARGE_BYTES = 1 << 22
_HEADROOM_BYTES = 1 << 24

postponed: dict[int, BaseException] = {}  # By thread: what interrupted a kernel as it grew a table.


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
    aliasing: ClassVar[set[str]] = set()


class TableType(StructType):
    """A pointer to a table's header."""

    items_by_name: ClassVar[dict[str, Field]] = {}


class RowType(StructType):
    """A pointer to the first word of one row of a `Columnar` struct."""


class Struct(ctypes.Structure):
    """Zeroed named fields. Making one also makes the tables and structs that it links to."""

    __slots__ = ("address",)

    kernel_type: ClassVar[StructType]
    _numba_type_: ClassVar[StructType]
    links: ClassVar[dict[str, Any]]
    fills_cache_lines: ClassVar[bool] = False  # Pad it, so that its first fields always share a line.
    may_alias: ClassVar[bool] = False  # It is a view of other structs' memory.
    is_shared: ClassVar[bool] = False  # Others link to it, as they do to any struct that has tables.

    def __init__(self) -> None:
        self.address = ctypes.addressof(self)
        for name, (kind, arguments) in self.links.items():
            self.link(name, kind(*arguments))

    def link(self, name: str, target: Struct) -> None:
        """Point a table or struct field at `target`, for Python and kernels alike."""
        setattr(self, name, target)
        setattr(self, "_" + name, target.address)

    def children(self) -> list[Struct]:
        """The tables and structs that it links to, with the count of each table up to date."""
        return [getattr(self, name) for name in self.links]


class Columnar(Struct):
    """A struct that is stored a BLOCK of rows at a time, with a column for each of its four-byte words.

    In a kernel, `row[i]` is the row `i` further on in the same block, and a loop over those can be vectorised. As a
    field of another struct, it is a whole block. A table of them must hold whole blocks, and Python cannot read it.
    """

    if TYPE_CHECKING:

        def __getitem__(self, lane: int) -> Self: ...


def table_type(item: Any) -> TableType:
    """The numba type of a table of this annotation."""
    field = _describe(item)
    table = TableType(f"Table[{field.type}]")
    TableType.items_by_name[table.name] = field
    StructType.fields_by_name[table.name] = StructType.fields_by_name[Table.kernel_type.name]
    return table


def address_attribute(struct: StructType) -> str:
    """An attribute that only instances of this struct have, by which a kernel refuses any other."""
    return f"address_of {struct.name}"


def _describe(annotation: Any) -> Field:
    annotation = unaliased(annotation)
    if get_origin(annotation) not in (None, Annotated):
        return Field(table_type(get_args(annotation)[0]), ctypes.c_void_p, linked=True)
    declared = numba_type(annotation)
    if isinstance(declared, StructType):
        linked = annotation.links or annotation.is_shared
        return Field(declared, ctypes.c_void_p, linked=True) if linked else Field(declared, annotation)
    if isinstance(declared, VectorType):
        lanes = np.ctypeslib.as_ctypes_type(declared.dtype.name) * declared.lanes
        return Field(declared, lanes, wide=WIDE in annotation.__metadata__)
    return Field(declared, np.ctypeslib.as_ctypes_type(declared.name))


def _size_of(members: list[tuple[str, Any]]) -> int:
    return np.dtype(members, align=True).itemsize


def _on_cache_line(cls: type[Struct]) -> Struct:
    return cls.from_buffer(_zeros((ctypes.sizeof(cls),), np.dtype(np.uint8)))


def struct[S: Struct](cls: type[S]) -> type[S]:
    """Lay out a Struct from its annotations, in their order."""
    annotations = {name: unaliased(each) for name, each in inspect.get_annotations(cls).items()}
    fields = {name: _describe(annotation) for name, annotation in annotations.items()}
    is_columnar = issubclass(cls, Columnar)
    for name, field in fields.items():
        if is_columnar and (field.linked or ctypes.alignment(field.ctype) < 4):
            raise TypeError(f"{cls.__name__}.{name} is not made of four-byte words")
        if isinstance(field.type, RowType) and not is_columnar:
            fields[name] = field._replace(ctype=field.ctype * BLOCK)
    stored = {name: "_" + name if field.linked else name for name, field in fields.items()}
    members: list[tuple[str, Any]] = []
    for name, field in fields.items():
        members += [(stored[name], field.ctype), *[(f"_after_{name}", ctypes.c_float)] * field.wide]
    if cls.fills_cache_lines:
        members.append(("_filler", ctypes.c_int64 * (-_size_of(members) % CACHE_LINE // 8)))
    linked = {name: annotations[name] for name, field in fields.items() if field.linked}
    # Made again with slots, so that an assignment to a misspelt field raises.
    body = {name: value for name, value in vars(cls).items() if name not in ("__dict__", "__weakref__")}
    body |= {"__slots__": tuple(linked), "_fields_": members}
    if not is_columnar and any(isinstance(field.type, RowType) for field in fields.values()):
        body["__new__"] = _on_cache_line  # A vector that straddles two takes twice as long to store.
    cls = cast(type[S], cast(Any, type(cls))(cls.__name__, cls.__bases__, body))
    cls.links = {name: (get_origin(each) or each, get_args(each)) for name, each in linked.items()}
    cls.kernel_type = (RowType if is_columnar else StructType)(f"{cls.__module__}.{cls.__name__}")
    setattr(cls, address_attribute(cls.kernel_type), vars(Struct)["address"])
    cls._numba_type_ = cls.kernel_type  # How numba's dispatcher recognises an instance.
    if cls.may_alias:
        StructType.aliasing.add(cls.kernel_type.name)
    StructType.sizes_by_name[cls.kernel_type.name] = ctypes.sizeof(cls)
    StructType.fields_by_name[cls.kernel_type.name] = {
        name: field._replace(offset=getattr(cls, stored[name]).offset) for name, field in fields.items()
    }
    return cls


def raise_postponed() -> None:
    """Whatever interrupted a table that this thread's kernels were growing."""
    if postponed and (interruption := postponed.pop(get_ident(), None)):
        raise interruption


@cache
def _storage(item: Any) -> tuple[Any, NDArray[Any]]:
    """The C type of a table's rows, and an array of none."""
    ctype = _describe(item).ctype
    return ctype, np.zeros(0, np.dtype(ctype))


def _zeros(shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
    """It starts on a cache line."""
    size = math.prod(shape) * dtype.itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % CACHE_LINE)


@struct
class _TableHeader(Struct):
    data: int
    capacity: int
    count: int  # Rows in use, released ones included.
    free: int  # The latest released row, which links to the others by `next`; 0 for none.
    released: int  # How many rows are on that list.
    row_size: int
    owner: int  # The Python object, for a kernel that needs it to grow.


class Table[T](_TableHeader):
    """Rows that grow on demand. Growing moves them, so hold a row's index, never the row, across an append."""

    __slots__ = ("_ctype", "_rows", "array")

    def __init__(self, item: Any) -> None:
        super().__init__()
        self._ctype, self.array = _storage(item)
        self._rows: Any = ()
        self.owner, self.row_size = id(self), ctypes.sizeof(self._ctype)

    def __getitem__(self, row: int) -> T:
        return self._rows[row]  # type: ignore[no-any-return]

    def __setitem__(self, row: int, value: T) -> None:
        self._rows[row] = value

    @property
    def used(self) -> NDArray[Any]:
        """A view of the rows in use."""
        return self.array[: self.count]

    def grow(self, needed: int) -> None:
        """Make room for `needed` rows; new ones are zero. If it is interrupted, it can be called again."""
        if needed > self.capacity:
            large = self.array.nbytes >= _LARGE_BYTES
            self.resize(max(needed, self.capacity + self.capacity // 8 if large else self.capacity * 2, 16))

    def grow_for_kernel(self, needed: int, optional: bool, interruption: BaseException | None) -> None:
        """A kernel cannot stop half way, so it hands back whatever interrupted its last try, to be raised later."""
        if interruption:
            postponed[get_ident()] = interruption
        # Growth that may fail must leave room for growth that may not.
        headroom = np.empty(_HEADROOM_BYTES, np.uint8) if optional and needed * self.row_size > 1 << 16 else None
        self.grow(needed)
        del headroom

    def resize(self, capacity: int) -> None:
        """Change the room, keeping the rows that fit. An interruption leaves it whole, at one size or the other."""
        if capacity == len(self.array):
            return
        old, new = self.array, _zeros((capacity, *self.array.shape[1:]), self.array.dtype)
        if old.nbytes:
            ctypes.memmove(new.ctypes.data, old.ctypes.data, min(old.nbytes, new.nbytes))
        self.publish(new)

    def publish(self, array: NDArray[Any]) -> None:
        """Take these rows. The last line cannot be interrupted, so kernels see all of the change or none."""
        rows = (self._ctype * len(array)).from_buffer(array)
        self.array, self.data, self.capacity, self._rows = array, ctypes.addressof(rows), len(rows), rows

    def extend(self, rows: int = 1) -> int:
        """Put `rows` more rows in use, and return the index of the first."""
        first = self.count
        self.grow(first + rows)
        self.count = first + rows
        return first


class StructTable[S: Struct](Table[S]):
    """A table of structs that have tables of their own."""

    __slots__ = ("_item", "members")

    def __init__(self, item: type[S]) -> None:
        super().__init__(item)
        self._item = item
        self.members: list[S] = []

    def __getitem__(self, row: int) -> S:
        return self.members[row]

    def children(self) -> list[Struct]:
        return list(self.members)

    def add(self) -> S:
        """Make one more member."""
        self.add_all([self._item()])
        return self.members[-1]

    def add_all(self, members: list[S]) -> None:
        """If this is interrupted, none is added."""
        first, count = self.count, self.count + len(members)
        self.grow(count)
        self._rows[first:count] = [member.address for member in members]
        self.members[first:], self.count = members, count


class Columns[T](Table[T]):
    """The addresses of tables of any types, by slot, with 0 where there is none. `jit.column` names a slot."""

    __slots__ = ("members",)

    def __init__(self, item: Any) -> None:
        super().__init__(item)
        self.members: dict[int, Table[Any]] = {}

    def children(self) -> list[Struct]:
        return list(self.members.values())

    def add(self, slot: int, item: Any) -> None:
        self.put(slot, Table(item))

    def put(self, slot: int, table: Table[Any]) -> None:
        self.extend(max(slot + 1 - self.count, 0))
        self.members[slot] = table
        self._rows[slot] = table.address
