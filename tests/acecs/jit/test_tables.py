import ctypes
import itertools

from acecs.jit import Table
from tests.interruptions import interrupted, press_ctrl_c


def test_ctrl_c_anywhere_in_a_resize_leaves_kernels_with_the_tables_own_rows():
    for after in itertools.count():
        table = Table(int)
        table.extend(16)
        table[3] = 77
        with interrupted(after, press_ctrl_c) as happened:
            table.resize(48)
        assert (table.data, table.capacity) == (table.array.ctypes.data, len(table.array))
        assert table[3] == ctypes.c_int64.from_address(table.data + 3 * 8).value == 77
        if not happened:
            break
    assert table.capacity == 48
