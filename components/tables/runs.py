"""Handing out runs of rows, and taking them back."""

from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from acecs.jit import Struct, Table, struct


class FreeList:
    """Runs of the numbers from `end` up, lowest first. An interruption may lose a run, but never gives one twice."""

    def __init__(self, end: int = 0) -> None:
        self.end = end  # No number from here on is taken.
        self._gaps: list[tuple[int, int]] = []  # Starts and stops, in order. None touches another, or the end.

    def take(self, count: int, limit: float = np.inf) -> int | None:
        """The first of `count` numbers; None if they would pass `limit`."""
        for index, (start, stop) in enumerate(self._gaps):
            if start + count <= stop:
                self._gaps[index : index + 1] = [(start + count, stop)] if start + count < stop else []
                return start
        if self.end + count > limit:
            return None
        self.end += count
        return self.end - count

    def release(self, start: int, count: int) -> None:
        gaps, stop = self._gaps, start + count
        low = high = bisect_left(gaps, (start, stop))
        if low and gaps[low - 1][1] == start:
            low, start = low - 1, gaps[low - 1][0]
        if high < len(gaps) and gaps[high][0] == stop:
            high, stop = high + 1, gaps[high][1]
        if stop == self.end:
            gaps[low:], self.end = [], start
        else:
            gaps[low:high] = [(start, stop)]


class Run(NamedTuple):
    table: Table[Any]
    first: int
    length: int


@struct
class _Linked(Struct):
    is_shared = True

    unused: int


class Allocator(_Linked):
    """Rows of any tables, for Python alone. What a table held before the first `take` stays for good."""

    __slots__ = ("_free", "taken")

    def __init__(self) -> None:
        super().__init__()
        self._free: dict[int, FreeList] = {}
        self.taken: list[Run] = []  # Whoever will release the next runs puts its own list here.

    def take(self, table: Table[Any], count: int = 1) -> tuple[int, NDArray[Any]]:
        """The first of `count` zeroed rows in a row, and a view of them that lasts until the table next grows."""
        if not count:
            return 0, table.array[:0]
        free = self._free.get(table.address) or self._free.setdefault(table.address, FreeList(table.count))
        first = free.take(count)
        assert first is not None
        table.grow(free.end)
        table.count = free.end
        self.taken.append(Run(table, first, count))
        rows = table.array[first : first + count]
        rows.view(np.uint8).fill(0)
        return first, rows

    def release(self, runs: list[Run]) -> None:
        """It empties the list."""
        while runs:
            table, first, count = runs.pop()
            free = self._free[table.address]
            free.release(first, count)
            table.count = min(table.count, free.end)
