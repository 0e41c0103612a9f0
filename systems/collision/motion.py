"""How a collider moves from one tick to the next (rule F4)."""

import math

from acecs.components.tables.fields import FieldKind, FieldRow, Pose
from acecs.components.tables.state import State
from acecs.jit import (
    Double3,
    Double4,
    Vec,
    compose,
    copy,
    cross,
    dot,
    double3,
    inline,
    least,
    length,
    magnitudes,
    most,
    rotate,
    routine,
)
from acecs.systems.core.frames import inverse
from acecs.systems.core.interpolation import origin_at, rotation_at, step_remaining

_ROUNDING = 1e-6  # Radians. An object's previous rotation is float32.
_EARLIEST = -1e-4  # Seconds before a tick at which rounding may begin a leg.
_MOST_GROWTH = 2.0  # That is expected of it in a tick.


@inline
def up_of(pose: Pose) -> Vec:
    return rotate(pose.rotation, double3(0.0, 0.0, 1.0))


@inline
def _between(before: Double4, after: Double4) -> Vec:
    """The short way round."""
    turn = compose(after, inverse(before))
    return turn * math.copysign(1.0 / length(turn), turn.x)


@inline
def _angle(turn: Double4) -> float:
    return 2 * math.atan2(length(turn.tail), turn.x)


@inline
def _read(state: State, field: FieldRow) -> tuple[Vec, Vec, float]:
    owner, now = state.objects[field.object], state.clock.now
    behind = step_remaining(state, now) if field.scaled_step == state.clock.step else 0.0
    scale = field.scale_after + (field.scale_before - field.scale_after) * behind
    rotation = compose(rotation_at(state, owner, now), field.axes)
    return origin_at(state, owner, now), rotation / length(rotation), max(scale, 1e-9) * field.unit


@inline
def _predict(state: State, field: FieldRow, origin: Double3, rotation: Double4, scale: float) -> None:
    """It is taken to repeat its latest move, in its own frame. So what moves as one body stays in one piece."""
    seen, end, per_tick = field.seen, field.end, state.ticks_per_second
    turn, growth = _between(seen.rotation, rotation), min(max(scale / seen.scale, 1 / _MOST_GROWTH), _MOST_GROWTH)
    if _angle(turn) < _ROUNDING:
        turn, rotation = _between(rotation, rotation), seen.rotation
    moved = origin - seen.origin
    coming = rotate(turn, moved) * growth
    field.velocity, field.acceleration = (moved + coming) * (per_tick / 2), (coming - moved) * per_tick * per_tick
    field.spin = turn.tail * (_angle(turn) * per_tick / max(length(turn.tail), _ROUNDING))
    field.growth = (1 - 1 / growth) * per_tick
    end.origin, end.rotation, end.scale = origin + coming, compose(turn, rotation), scale * growth
    end.rotation *= math.copysign(1.0, dot(end.rotation, field.start.rotation))
    seen.origin, seen.rotation, seen.scale = origin, rotation, scale


@inline
def _box_at(field: FieldRow, pose: Pose) -> tuple[Vec, Vec]:
    extent, middle = field.extent * pose.scale, pose.origin + rotate(pose.rotation, field.middle * pose.scale)
    if not (field.kind == FieldKind.SPHERE or field.kind >= FieldKind.WIND):
        x, y = rotate(pose.rotation, double3(extent.x, 0.0, 0.0)), rotate(pose.rotation, double3(0.0, extent.y, 0.0))
        extent = magnitudes(x) + magnitudes(y) + magnitudes(up_of(pose)) * extent.z
    return middle - extent, middle + extent


@inline
def _bound(field: FieldRow) -> None:
    low, high = _box_at(field, field.seen)
    if field.is_moving:
        (first_low, first_high), (last_low, last_high) = _box_at(field, field.start), _box_at(field, field.end)
        turn = _between(field.start.rotation, field.end.rotation)
        arm, axis = magnitudes(field.middle) + field.extent, rotate(inverse(field.start.rotation), turn.tail)
        reach = dot(arm, double3(math.hypot(axis.y, axis.z), math.hypot(axis.x, axis.z), math.hypot(axis.x, axis.y)))
        bulge = reach * max(field.start.scale, field.end.scale) * field.turn + length(
            field.bend
        )  # Of its corners' arcs.
        low, high = least(low, least(first_low, last_low)) - bulge, most(high, most(first_high, last_high)) + bulge
    field.low, field.high = low, high


@routine
def sample(state: State, field: FieldRow) -> None:
    """Plan its way to the next tick. Between ticks, this is only for one that has jumped."""
    start, end, (origin, rotation, scale) = field.start, field.end, _read(state, field)
    if field.has_jumped:
        end.origin, end.rotation, end.scale, field.has_jumped = origin, rotation, scale, False
        copy(field.seen, end)
    copy(start, end)
    _predict(state, field, origin, rotation, scale)
    turn, growth, moved = (
        _between(start.rotation, end.rotation),
        math.log(end.scale / start.scale),
        end.origin - start.origin,
    )
    field.turn, field.bend = _angle(turn) + abs(growth), cross(turn.tail, moved) + moved * (growth / 2)
    field.is_turning = field.turn > 1e-12
    field.is_moving = field.is_turning or length(moved) + length(field.velocity) > 0
    _bound(field)


@inline
def time_in_tick(state: State, time: float) -> float:
    return min(max(time - state.fields.sampled_at, _EARLIEST), state.tick_length)


@inline
def moves(state: State, field: FieldRow) -> bool:
    """A prewarm finds all of them standing."""
    return field.is_moving and not state.prewarming


@routine
def pose_at(state: State, field: FieldRow, time: float) -> tuple[Vec, Vec, float]:
    """So long after the latest tick."""
    start, end = field.start, field.end
    if not moves(state, field):
        return field.seen.origin, field.seen.rotation, field.seen.scale
    share = time * state.ticks_per_second
    rotation = start.rotation + (end.rotation - start.rotation) * share
    scale = start.scale * (end.scale / start.scale) ** share if end.scale != start.scale else start.scale
    origin = start.origin + (end.origin - start.origin + field.bend * (share - 1)) * share
    return origin, rotation / length(rotation), scale


@inline
def world_point(state: State, field: FieldRow, time: float, point: Double3) -> Vec:
    origin, rotation, scale = pose_at(state, field, time)
    return origin + rotate(rotation, point) * scale


@inline
def local_point(state: State, field: FieldRow, time: float, point: Double3) -> Vec:
    origin, rotation, scale = pose_at(state, field, time)
    return rotate(inverse(rotation), point - origin) / scale


@inline
def surface_motion(state: State, field: FieldRow, time: float, point: Double3) -> tuple[Vec, Vec]:
    """The velocity and acceleration that it has at a point of the world. Making up for a wrong guess is not counted."""
    if not moves(state, field):
        return double3(0.0, 0.0, 0.0), double3(0.0, 0.0, 0.0)
    arm = point - field.seen.origin - (field.velocity + field.acceleration * (time / 2)) * time
    swing = cross(field.spin, arm) + arm * field.growth
    return field.velocity + field.acceleration * time + swing, field.acceleration + cross(field.spin, swing)


@inline
def parabola_through(start: Double3, middle: Double3, end: Double3, seconds: float) -> tuple[Vec, Vec]:
    """Its launch and pull."""
    pull = (start + end - middle * 2.0) * (2 / (seconds * seconds))
    return (end - start) / seconds - pull * seconds, pull


@routine
def ride(state: State, field: FieldRow, time: float, point: Double3, seconds: float) -> tuple[Vec, Vec]:
    """The launch and pull of a point of its own frame."""
    start, middle = world_point(state, field, time, point), world_point(state, field, time + seconds / 2, point)
    return parabola_through(start, middle, world_point(state, field, time + seconds, point), seconds)
