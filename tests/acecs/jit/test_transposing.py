import numpy as np
import pytest

from acecs.jit import BLOCK, Columnar, Float4, Struct, Table, float4, kernel, struct
from acecs.jit.transposing import pick_four, spread_four, store_rows


@struct
class Columns(Columnar):
    low: Float4
    high: Float4


@struct
class Row(Struct):
    low: Float4
    high: Float4


@struct
class Work(Struct):
    columns: Columns
    rows: Table[Row]


@kernel
def number_and_store(work: Work, first: int, count: int) -> None:
    for i in range(BLOCK):
        work.columns[i].low = float4(0.0, 1.0, 2.0, 3.0) + 8.0 * i
        work.columns[i].high = float4(4.0, 5.0, 6.0, 7.0) + 8.0 * i
    store_rows(work.rows, first, work.columns, count)


@kernel
def reverse_four_and_store(work: Work) -> None:
    a, b, c, d = pick_four(work.columns, 4)
    spread_four(work.columns, d, c, b, a)
    store_rows(work.rows, 0, work.columns, 4)


def words_of(work):
    return work.rows.used.view(np.float32).reshape(-1, 8)


@pytest.mark.parametrize("count", [0, 1, 4, 7, BLOCK])
def test_columns_become_rows_and_no_others_are_written(count):
    work = Work()
    work.rows.extend(BLOCK + 5)
    number_and_store(work, 3, count)
    expected = np.zeros((BLOCK + 5, 8))
    expected[3 : 3 + count] = np.arange(8 * count).reshape(-1, 8)
    assert np.array_equal(words_of(work), expected)
    assert work.address % 64 == 0


def test_four_rows_go_to_vectors_and_back():
    work = Work()
    work.rows.extend(4)
    number_and_store(work, 0, 0)
    reverse_four_and_store(work)
    numbers = np.arange(32).reshape(4, 8)
    assert np.array_equal(words_of(work), np.hstack([numbers[::-1, 4:], numbers[:, 4:]]))
