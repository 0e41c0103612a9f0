"""Structs that are stored as columns, and loops over them."""

import ctypes

import numpy as np
import pytest

from acecs import jit
from acecs.jit import BLOCK, Columnar, Double3, Float3, Float4, Struct, Table, f32, i32, kernel, struct, u64, vectorized
from acecs.jit.fingerprint import fingerprint


@struct
class Inner(Columnar):
    value: f32


@struct
class Row(Columnar):
    number: i32
    inner: Inner
    key: u64
    far: Double3
    near: Float3
    spare: i32


@struct
class Holder(Struct):
    block: Row
    rows: Table[Row]


def test_each_word_of_a_row_lies_in_a_column_of_its_block():
    @kernel
    def fill(holder: Holder):
        for index in range(holder.rows.count):
            row = holder.rows[index]
            row.number, row.key, row.near = -index, index << 33 | 7, jit.float3(index, 2, 3)
            row.inner.value, row.far = index / 2, jit.double3(1e15 + index, 0, 0)
        row = holder.rows[BLOCK][5]
        return row.number, row.key, row.far.x, row.inner.value

    holder = Holder()
    holder.rows.extend(2 * BLOCK)
    assert fill(holder) == (-133, 133 << 33 | 7, 1e15 + 133, 66.5)
    columns = holder.rows.array.view(np.int32).reshape(2, -1, BLOCK).transpose(1, 0, 2).reshape(-1, 2 * BLOCK)
    assert columns[0].tolist() == [-index for index in range(2 * BLOCK)]
    assert (columns[2] == 7).all() and columns[3].tolist() == list(range(0, 4 * BLOCK, 2))
    assert columns[10].view(np.float32).tolist() == list(range(2 * BLOCK))
    assert ctypes.sizeof(Holder) > BLOCK * ctypes.sizeof(Row)


def test_a_field_that_is_not_whole_words_is_refused():
    with pytest.raises(TypeError, match=r"Odd\.flag is not made of four-byte words"):

        @struct
        class Odd(Columnar):
            flag: bool


def test_a_vectorized_function_works_in_float32_and_its_vectors_as_others_do():
    @vectorized
    def turn(holder: Holder, by: Float4) -> None:
        for i in jit.padded(3):
            row = holder.block[i]
            row.near = jit.most(jit.rotate(by, jit.float3(i, 0.0, -1.0)), -0.5)
            row.inner.value = (np.float32(i) + 1e8) - 1e8

    @kernel
    def call(holder: Holder, i: int):
        turn(holder, jit.float4(0.5**0.5, 0, 0, 0.5**0.5))
        return holder.block[i].near.x, holder.block[i].near.y, holder.block[i].near.z, holder.block[i].inner.value

    assert call(Holder(), 3) == pytest.approx((0, 3, -0.5, 0), abs=1e-6)


def test_a_type_statement_stands_for_what_it_names():
    type Single = f32
    type Again = Single

    @struct
    class Aliased(Struct):
        value: Again

    @kernel
    def narrow(value: Again) -> float:
        return value

    assert narrow(0.1) == float(np.float32(0.1))
    assert ctypes.sizeof(Aliased) == 4

    def taking(kind):
        type Number = kind

        def function(value: Number):
            return value

        return fingerprint(function)

    assert taking(f32) == taking(f32) != taking(i32)


def test_a_type_statement_with_parameters_is_refused():
    type Rows[T] = Table[T]
    with pytest.raises(TypeError, match="generic alias"):

        @struct
        class Generic(Struct):
            rows: Rows[f32]
