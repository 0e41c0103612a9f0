"""Lengths and rotations of vectors, in either precision. Quaternions are (w, x, y, z)."""

import math

from acecs.jit.compiler import inline
from acecs.jit.vectors import Vec, cross, dot, float3, float4


@inline
def length(vector: Vec) -> float:
    return math.sqrt(dot(vector, vector))


@inline
def rotate(rotation: Vec, vector: Vec) -> Vec:
    twice = 2.0 * cross(rotation.tail, vector)
    return vector + rotation.x * twice + cross(rotation.tail, twice)


@inline
def compose(first: Vec, second: Vec) -> Vec:
    """The Hamilton product. Quaternions are (w, x, y, z), so lane `x` is the scalar part."""
    by_i, by_j = second.yxwz * float4(-1, 1, -1, 1), second.zwxy * float4(-1, 1, 1, -1)
    return second * first.x + by_i * first.y + (by_j * first.z + second.wzyx * float4(-1, -1, 1, 1) * first.w)


@inline
def narrowed(vector: Vec) -> Vec:
    """Three lanes, as float32."""
    return float3(vector.x, vector.y, vector.z)
