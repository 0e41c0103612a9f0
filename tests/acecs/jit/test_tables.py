import ctypes
import itertools

import pytest

from acecs.jit import Table
from acecs.jit.layout import _LARGE_BYTES
from tests.interruptions import interrupted, press_ctrl_c


@pytest.mark.parametrize("rows", [16, _LARGE_BYTES // 8], ids=["copied", "remapped"])
def test_ctrl_c_anywhere_in_a_resize_leaves_kernels_with_the_tables_own_rows(rows):
    for after in itertools.count():
        table = Table(int)
        table.extend(rows)
        table[3] = 77
        with interrupted(after, press_ctrl_c) as happened:
            table.resize(3 * rows)
        assert (table.data, table.capacity) == (table.array.ctypes.data, len(table.array))
        assert table[3] == ctypes.c_int64.from_address(table.data + 3 * 8).value == 77
        if not happened:
            break
    assert table.capacity == 3 * rows


def test_ctrl_c_just_after_a_large_table_has_moved_its_pages(monkeypatch):
    """Under `interrupted`, Python holds the array as well, so numpy refuses to move it."""
    table, publish, calls = Table(int), Table.publish, itertools.count()
    table.extend(_LARGE_BYTES // 8)
    monkeypatch.setattr(Table, "publish", lambda self: publish(self) if next(calls) else press_ctrl_c())
    with pytest.raises(KeyboardInterrupt):
        table.resize(_LARGE_BYTES)
    assert (table.data, table.capacity) == (table.array.ctypes.data, _LARGE_BYTES)
