"""Each operation on vectors, against numpy."""

import numpy as np
import pytest
from numba.core.errors import TypingError

from acecs import jit
from acecs.jit import F64, Double3, Double4, Float2, Float3, Float4, PaddedFloat3, Struct, f32, inline, kernel, struct

A, B = np.array([0.1, -2.3, 3.7, 4.9]), np.array([5.3, 0.7, -7.1, 1.3])
NAN = float("nan")


def evaluate(function, kind, lanes, a=A, b=B):
    """Compile a function of two vectors of one kind. It gives a vector of so many lanes; with 0, a number."""
    compiled = inline(function)
    read = inline(
        {
            0: lambda v: (v,),
            2: lambda v: (v.x, v.y),
            3: lambda v: (v.x, v.y, v.z),
            4: lambda v: (v.x, v.y, v.z, v.w),
        }[lanes]
    )

    @kernel
    def call(a: kind, b: kind):
        return read(compiled(a, b))

    count = kind.__value__.__metadata__[0].lanes
    return np.array(call(tuple(a[:count]), tuple(b[:count])))


@pytest.mark.parametrize(("kind", "dtype", "lanes"), [(Float2, "f4", 2), (Float3, "f4", 3), (Double4, "f8", 4)])
@pytest.mark.parametrize(
    "function",
    [
        lambda a, b: a + b,
        lambda a, b: a - b,
        lambda a, b: a * b,
        lambda a, b: a / b,
        lambda a, b: (0.3 - a) / 7,  # A number takes the vector's precision, on either side.
        lambda a, b: (1.1 + b) * 0.1,
    ],
)
def test_arithmetic_is_exact_in_the_vectors_precision(function, kind, dtype, lanes):
    expected = function(A[:lanes].astype(dtype), B[:lanes].astype(dtype))
    assert evaluate(function, kind, lanes).tolist() == expected.tolist()


def test_two_vectors_take_the_wider_precision():
    def mixed(a, b):
        a += jit.float3(b.x, b.y, b.z)
        return a

    assert evaluate(mixed, Double3, 3).tolist() == (A[:3] + B[:3].astype("f4")).tolist()


def hamilton(p, q):
    return np.array([p[0] * q[0] - p[1:] @ q[1:], *(p[0] * q[1:] + q[0] * p[1:] + np.cross(p[1:], q[1:]))])


@pytest.mark.parametrize(("kind", "tolerance"), [(Float4, 1e-6), (Double4, 1e-14)])
@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lambda a, b: a.xyz, A[:3]),
        (lambda a, b: a.tail, A[1:]),
        (lambda a, b: a.yxwz, A[[1, 0, 3, 2]]),
        (lambda a, b: a.zwxy, A[[2, 3, 0, 1]]),
        (lambda a, b: a.wzyx, A[::-1]),
        (lambda a, b: jit.joined(a.xyz, b.x), [*A[:3], B[0]]),
        (lambda a, b: jit.quaternion(b.y, a.xyz), [B[1], *A[:3]]),
        (lambda a, b: jit.choose(a.x > 0, a, b), A),
        (lambda a, b: jit.magnitudes(a), abs(A)),
        (lambda a, b: jit.floored(a), np.floor(A)),
        (lambda a, b: jit.least(a, 0.5), np.minimum(A, 0.5)),
        (lambda a, b: jit.most(a, 0.5), np.maximum(A, 0.5)),
        (lambda a, b: jit.dot(a, b), A @ B),
        (lambda a, b: jit.dot(a.xyz, b.xyz), A[:3] @ B[:3]),  # The spare lane is not counted.
        (lambda a, b: jit.length(a.tail), np.linalg.norm(A[1:])),
        (lambda a, b: jit.cross(a.xyz, b.xyz), np.cross(A[:3], B[:3])),
        (lambda a, b: jit.compose(a, b), hamilton(A, B)),
        (
            lambda a, b: jit.rotate(a / jit.length(a), b.tail),
            hamilton(hamilton(A, B * (0, 1, 1, 1)), A * (1, -1, -1, -1))[1:] / (A @ A),
        ),
    ],
)
def test_an_operation(function, expected, kind, tolerance):
    lanes = len(expected) if np.ndim(expected) else 0
    np.testing.assert_allclose(evaluate(function, kind, lanes), expected, rtol=0, atol=tolerance * 20)


def test_a_nan_gives_the_limit_and_is_not_taken_for_positive():
    odd = np.array([NAN, 2, -2, 0])
    assert evaluate(lambda a, b: jit.least(a, 1), Float4, 4, odd).tolist() == [1, 1, -2, 0]
    assert evaluate(lambda a, b: jit.most(a, 1), Float4, 4, odd).tolist() == [1, 2, 1, 1]

    @kernel
    def passes(vector: Float4) -> bool:
        return jit.none_negative(vector)

    assert passes((0, -0.0, 1, np.inf))
    assert not any(passes(tuple(np.roll((bad, 1, 1, 1), lane))) for bad in (-1e-30, NAN) for lane in range(4))


def test_min_and_max_do_as_pythons_do():
    @kernel
    def extremes(a: float, b: f32, c: int):
        return min(a, b), max(a, b), min(a, b, c), max(c, 2)

    for a, b, c in ((1.5, 2.5, -3), (NAN, 1, 5), (1, NAN, 0)):
        np.testing.assert_array_equal(extremes(a, b, c), (min(a, b), max(a, b), min(a, b, c), max(c, 2)))


def test_storing_a_vector_leaves_its_neighbours_alone():
    @struct
    class Packed(Struct):
        three: Float3
        after_three: f32
        two: Float2
        after_two: f32
        padded: PaddedFloat3
        after_padded: f32

    @kernel
    def fill(packed: Packed, value: Double3) -> None:
        packed.padded = packed.three = value
        packed.two = jit.float2(packed.three.z, packed.padded.y)

    packed = Packed()
    packed.after_three = packed.after_two = packed.after_padded = 9
    fill(packed, (1, 2, 3))
    assert [list(packed.three), list(packed.two), list(packed.padded)] == [[1, 2, 3], [3, 2], [1, 2, 3]]
    assert (packed.after_three, packed.after_two, packed.after_padded) == (9, 9, 9)


@pytest.mark.parametrize("function", [lambda a, b: a.xyz + b, lambda a, b: a.xyz.w])
def test_lanes_that_are_not_there_are_refused(function):
    with pytest.raises(TypingError):
        evaluate(function, Float4, 0)


def test_an_array_of_the_wrong_kind_is_refused():
    @kernel
    def first(values: F64) -> float:
        return values[0]

    assert first(A) == A[0]
    for wrong in (A.astype("f4"), A.astype("i8"), A[::2], list(A)):
        with pytest.raises(TypeError):
            first(wrong)
