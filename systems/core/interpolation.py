"""Where things were between two frames. A host's move is spread over the next step, and an animation's over a tick."""

import math

from acecs.components.tables.objects import ObjectRow
from acecs.components.tables.particles import Displacement, EmitterRow
from acecs.components.tables.state import State
from acecs.jit import (
    Double3,
    Float3,
    Float4,
    Vec,
    compose,
    dot,
    double3,
    float3,
    float4,
    inline,
    length,
    quaternion,
    rotate,
    routine,
)
from acecs.systems.core.frames import TURN, circle, inverse


@inline
def step_remaining(state: State, time: float) -> float:
    """The fraction of the step under way, or of the next, that is still to come at a time."""
    clock = state.clock
    span = clock.step_end - clock.step_start
    return min(max((clock.step_end - time) / span, 0.0), 1.0) if clock.stepping and span > 0 else 1.0


@inline
def note_move(state: State, owner: ObjectRow) -> None:
    """Before the host, or a parent that it has moved, changes an object's frame."""
    clock = state.clock
    if owner.moved_step != clock.step:
        owner.velocity = velocity_of(state, owner)
        owner.moved_step, owner.previous_origin, owner.previous_rotation = clock.step, owner.origin, owner.rotation


@inline
def note_jump(state: State, owner: ObjectRow) -> None:
    owner.moved_step, owner.previous_origin, owner.previous_rotation = state.clock.step, owner.origin, owner.rotation


@inline
def velocity_of(state: State, owner: ObjectRow) -> Vec:
    """Over the step under way; between steps, over the latest."""
    clock, moved = state.clock, owner.origin - owner.previous_origin
    span = clock.step_end - clock.step_start
    if owner.moved_step == clock.step:
        return moved / span if clock.stepping and span > 0 else owner.velocity
    return moved * (1 / clock.last_span if owner.moved_step == clock.step - 1 and not clock.stepping else 0.0)


@inline
def origin_at(state: State, owner: ObjectRow, time: float) -> Vec:
    behind = step_remaining(state, time) if owner.moved_step == state.clock.step else 0.0
    return owner.origin + (owner.previous_origin - owner.origin) * behind


@inline
def rotation_at(state: State, owner: ObjectRow, time: float) -> Vec:
    behind = step_remaining(state, time) if owner.moved_step == state.clock.step else 0.0
    before = owner.previous_rotation * math.copysign(behind, dot(owner.previous_rotation, owner.rotation))
    blend = owner.rotation * (1 - behind) + before
    return blend / length(blend)


@inline
def part_of_turn(turn: Float3, fraction: float) -> Vec:
    size = length(turn)
    half = circle(size * fraction * 0.5)
    return quaternion(half.x, turn * (half.y / size)) if size > 0 else float4(1.0, 0.0, 0.0, 0.0)


@routine
def turn_of(rotation: Float4) -> Vec:
    """A rotation as a vector in turns, the short way round."""
    size = length(rotation.tail)
    if size < 1e-6:
        return float3(0.0, 0.0, 0.0)
    return rotation.tail * (math.copysign(2 * math.atan2(size, abs(rotation.x)) / TURN, rotation.x) / size)


@routine
def add_displacement(displacement: Displacement, back: Double3, before: Float4, after: Float4, lever: Double3) -> None:
    displacement.back += back
    if dot(before - after, before - after) > 0:
        displacement.turn = turn_of(compose(part_of_turn(displacement.turn, 1.0), compose(before, inverse(after))))
        displacement.lever = lever


@inline
def _lag(displacement: Displacement, behind: float) -> Vec:
    """The straight way back, and the bulge of the arc beyond it."""
    lag = displacement.back * behind
    if dot(displacement.turn, displacement.turn) > 0:
        chord = rotate(part_of_turn(displacement.turn, 1.0), displacement.lever) - displacement.lever
        lag += rotate(part_of_turn(displacement.turn, behind), displacement.lever) - displacement.lever - chord * behind
    return lag


@inline
def _behind(state: State, emitter: EmitterRow, time: float) -> tuple[float, float]:
    """How much of its animation's displacement, and of the host's, is still to come."""
    posed = min(max(1.0 - (time - emitter.pose_time) / state.tick_length, 0.0), 1.0)
    return posed, step_remaining(state, time) if emitter.move_step == state.clock.step else 0.0


@routine
def lag_at(state: State, emitter: EmitterRow, time: float) -> Vec:
    """From the anchor to where it was at a time."""
    posed, moved = _behind(state, emitter, time)
    return _lag(emitter.pose_displacement, posed) + _lag(emitter.move_displacement, moved)


@routine
def carrier_lag(state: State, emitter: EmitterRow, time: float) -> tuple[Vec, Vec, Vec]:
    """The shift and turn from the frame that particles follow to where the host had it then; and its velocity."""
    clock, moved = state.clock, emitter.move_displacement
    span = clock.step_end - clock.step_start
    if not (clock.stepping and span > 0 and emitter.move_step == clock.step):
        return double3(0.0, 0.0, 0.0), float4(1.0, 0.0, 0.0, 0.0), double3(0.0, 0.0, 0.0)
    behind = step_remaining(state, time)
    return _lag(moved, behind), part_of_turn(moved.turn, behind), moved.back * (-1 / span)


@inline
def is_turning(emitter: EmitterRow) -> bool:
    posed, moved = emitter.pose_displacement.turn, emitter.move_displacement.turn
    return dot(posed, posed) + dot(moved, moved) > 0


@routine
def turn_at(state: State, emitter: EmitterRow, time: float) -> Vec:
    """From the parent's rotation to what it was at a time."""
    posed, moved = _behind(state, emitter, time)
    return compose(
        part_of_turn(emitter.move_displacement.turn, moved), part_of_turn(emitter.pose_displacement.turn, posed)
    )
