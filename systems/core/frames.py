"""Rotations, frames and fast sines (rules C2 to C5, P2 and P5)."""

import math

from acecs.assets.base import EPSILON
from acecs.components.tables.objects import NOWHERE, ObjectRow, PartRow
from acecs.components.tables.state import State
from acecs.jit import (
    Double3,
    Double4,
    Float3,
    Vec,
    compose,
    double3,
    f32,
    float3,
    float4,
    inline,
    length,
    quaternion,
    rotate,
    routine,
)

TURN = 2 * math.pi
_ROUNDER = 12582912.0  # Adding and subtracting 1.5 * 2**23 rounds a float32 to a whole number.


@inline
def unit(vector: Float3) -> Vec:
    """Zero if it is too short."""
    size = length(vector)
    return vector * (1.0 / size if size >= EPSILON else 0.0)


@inline
def inverse(rotation: Vec) -> Vec:
    return rotation * float4(1.0, -1.0, -1.0, -1.0)


@inline
def sines[T: (Vec, float)](turns: T) -> T:
    """sin(2 pi turns) in each lane, to 1e-6, at a fraction of the cost of one call to libm.

    Only a `vectorized` function may pass a single number.
    """
    x = turns - ((turns + _ROUNDER) - _ROUNDER)
    square = x * x
    fourth = square * square  # The terms are paired, so that fewer of them wait for each other.
    upper = (81.5961374 - square * 76.579674) + fourth * (41.2036821 - square * 12.2687614)
    return x * ((6.28318279 - square * 41.3414193) + fourth * upper)


@inline
def circle(turns: f32) -> Vec:
    """(cos, sin, 0) of an angle."""
    return sines(float3(0.25, 0.0, 0.0) + float3(1.0, 1.0, 0.0) * turns)


@routine
def turned(rotation: Double4, by: Double3) -> Vec:
    """A rotation turned further about world axes, by a rotation vector. Tiny turns count: they add up."""
    angle = length(by)
    if angle == 0.0:
        return rotation
    result = compose(quaternion(math.cos(angle / 2), by * (math.sin(angle / 2) / angle)), rotation)
    return result / length(result)


@inline
def part_row(state: State, owner: ObjectRow, part: int) -> PartRow:
    """Its own row, or else its Setup's, which must not be written."""
    return (state.parts if owner.owns_parts else state.content.parts)[owner.first_part + part]


@routine
def part_frame(state: State, owner: ObjectRow, part: int) -> tuple[Vec, Vec]:
    """The world origin and rotation of a part; of the object itself for a part that it lacks."""
    if not 0 <= part < owner.part_count:
        return owner.origin, owner.rotation
    origin, rotation = part_pose(state, owner, part)
    return owner.origin + rotate(owner.rotation, origin * owner.scale), compose(owner.rotation, rotation)


@inline
def part_pose(state: State, owner: ObjectRow, part: int) -> tuple[Vec, Vec]:
    """A part's origin and rotation within its object."""
    frame = state.content.frames[owner.frame]
    if part < frame.part_count:
        animated = state.content.poses[frame.first_pose + part]
        return animated.origin, animated.rotation
    placed = part_row(state, owner, part)
    return placed.origin, placed.rotation


@inline
def is_shown(state: State, owner: ObjectRow) -> bool:
    """Whether its parts are to be drawn."""
    return not (owner.no_draw or owner.cell == NOWHERE or state.objects[owner.parent].hidden)


@inline
def turn_from_up(heading: Float3) -> Vec:
    """The least rotation that takes +Z to the heading; for straight down, a half turn about Y."""
    to = double3(heading.x, heading.y, heading.z)  # Its squares may be too small for float32.
    size = length(to)
    w, across = size + to.z, to.x * to.x + to.y * to.y
    if across == 0:
        return float4(1.0, 0.0, 0.0, 0.0) if to.z >= 0 else float4(0.0, 0.0, 1.0, 0.0)
    scale = 1 / math.sqrt(w * w + across)
    return float4(w * scale, -to.y * scale, to.x * scale, 0.0)
