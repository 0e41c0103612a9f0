"""Reading a record's fields in order, never beyond its end."""

import struct
from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from typing import Any

from acecs.assets.base import Fault, check_count

type Fields = dict[str, Any]  # A record or a piece of one, with its values as stored.


@lru_cache(maxsize=1024)
def _struct(codes: str) -> struct.Struct:
    return struct.Struct("<" + codes)


class Layout:
    """Named fields of fixed size, each given by a `struct` code. A code with a count, such as `3f`, gives a tuple."""

    def __init__(self, **codes: str) -> None:
        self.codes = "".join(codes.values())
        self.places: list[tuple[str, int | slice]] = []
        start = 0
        for name, code in codes.items():
            count = int(code[:-1] or 1)
            self.places.append((name, slice(start, start + count) if count > 1 else start))
            start += count

    def pack(self, fields: Fields) -> bytes:
        values = (fields[name] if isinstance(place, slice) else [fields[name]] for name, place in self.places)
        return _struct(self.codes).pack(*chain.from_iterable(values))


class Cursor:
    def __init__(self, data: bytes, position: int = 0) -> None:
        self.data = data
        self.position = position
        self.hooks_read = 0  # Their limit is on the whole record, not on each list.

    def skip(self, size: int) -> int:
        """Step over `size` bytes and return where they began."""
        start = self.position
        if start + size > len(self.data):
            raise Fault(f"it needs {size:,} bytes at byte {start:,}, but has only {len(self.data):,} in all")
        self.position = start + size
        return start

    def align(self) -> None:
        self.skip(-self.position % 4)

    def take(self, size: int) -> bytes:
        start = self.skip(size)
        return self.data[start : start + size]

    def unpack(self, codes: str) -> tuple[Any, ...]:
        layout = _struct(codes)
        return layout.unpack_from(self.data, self.skip(layout.size))

    def u32(self) -> int:
        value: int = self.unpack("I")[0]
        return value

    def packed(self) -> int:
        """An unsigned integer of 1, 2 or 4 bytes, as its first byte says."""
        (first,) = self.take(1)
        if first < 0x80:
            return first
        high = (first & 0x3F) << 8 | self.take(1)[0]
        return high if first < 0xC0 else high << 16 | int(self.unpack("H")[0])

    def fields(self, layout: Layout) -> Fields:
        values = self.unpack(layout.codes)
        return {name: values[place] for name, place in layout.places}

    def values(self, code: str, count: int) -> tuple[Any, ...]:
        """`count` numbers of one `struct` code."""
        return self.unpack(f"{count}{code}") if count else ()

    def rows(self, codes: str, count: int) -> list[tuple[Any, ...]]:
        layout = _struct(codes)
        return list(layout.iter_unpack(self.take(layout.size * count)))

    def table(self, layout: Layout, count: int) -> list[Fields]:
        return [{name: row[place] for name, place in layout.places} for row in self.rows(layout.codes, count)]

    def count(self, most: int, what: str) -> int:
        """A list's length, which may be no more than `most`."""
        count = self.u32()
        check_count(count, most, what)
        return count

    def repeat[T](self, read: Callable[[Cursor], T], count: int) -> list[T]:
        """Items of varying size. Each must take some bytes, so that a false count soon meets the end."""
        return [read(self) for _ in range(count)]
