"""Whole trees of structs and tables: saving them, loading them again, and giving back their spare memory."""

import ctypes
from collections.abc import Iterable
from typing import Any

import numpy as np

from acecs.jit.compiler import kernel
from acecs.jit.layout import I32, Struct, Table

_SMALL_BYTES = 1 << 16  # A table under this size is left alone, so another thread may be watching a counter in one.
_SPARE_ROWS = 64  # Kernels that work on runs of rows read a little past the last.


def tree(roots: Iterable[Struct]) -> list[Struct]:
    """These structs, and all that they link to."""
    found = list(roots)
    for each in found:
        found += each.children()
    return found


class Image:
    """The values of some structs and tables. It can only be loaded into the same objects."""

    def __init__(self, members: Iterable[Struct]) -> None:
        self._structs: list[tuple[Struct, bytes]] = []
        self._tables: list[tuple[Table[Any], int, int, int, bytes]] = []
        for each in members:
            if type(each) is Table:
                rows = ctypes.string_at(each.data, each.count * each.row_size) if each.count else b""
                self._tables.append((each, each.count, each.free, each.released, rows))
            elif not isinstance(each, Table):  # The others hold only addresses, which never change.
                self._structs.append((each, bytes(each)))

    def load(self) -> None:
        for struct, values in self._structs:
            ctypes.memmove(struct.address, values, len(values))
        for table, count, free, released, rows in self._tables:
            if count:
                table.grow(count + _SPARE_ROWS)
                ctypes.memmove(table.data, rows, len(rows))
            table.count, table.free, table.released = count, free, released


@kernel
def _mark_released(links: I32, first: int) -> None:
    while first:
        following = links[first]
        links[first] = -1
        first = following


def drop_released(table: Table[Any]) -> None:
    """If most rows are released, cut those at the end, and have the others taken lowest first."""
    if table.count * table.row_size < _SMALL_BYTES or table.released < table.count * 3 // 4:
        return
    links = table.used["next"].copy()
    _mark_released(links, table.free)
    count = int(np.flatnonzero(links >= 0)[-1]) + 1
    rows = np.flatnonzero(links[:count] < 0)
    chain, first, released = np.append(rows[1:], 0)[: len(rows)], int(rows[0]) if len(rows) else 0, len(rows)
    table.array["next"][rows], table.free, table.released, table.count = chain, first, released, count


def is_wasteful(table: Table[Any]) -> bool:
    return table.capacity * table.row_size >= _SMALL_BYTES and table.count < table.capacity // 4


def shrink(members: Iterable[Struct]) -> None:
    """Give back most of the room of each table that uses less than a quarter of it."""
    for each in members:
        if isinstance(each, Table) and is_wasteful(each):
            each.resize(2 * each.count + _SPARE_ROWS)
