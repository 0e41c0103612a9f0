"""Movement: objects that fly by a velocity, or walk by root motion (rules N8 and Q4)."""

import math

from acecs.assets.base import LANDBLOCK_METRES
from acecs.components.tables.content import FrameRow
from acecs.components.tables.objects import ClipRow, MoverRow, ObjectRow
from acecs.components.tables.state import State
from acecs.jit import (
    Double3,
    Vec,
    append,
    compose,
    copy,
    dot,
    double3,
    double4,
    inline,
    kernel,
    length,
    rotate,
    routine,
    take,
)
from acecs.systems.core.cells import set_cell
from acecs.systems.core.due_lists import AT_ONCE, set_due, tick_group
from acecs.systems.core.frames import inverse, turned
from acecs.systems.emitters.targets import aims_at_entity
from acecs.systems.objects.ground import ground_height
from acecs.systems.objects.parts import mark_moved

_FOOTING = 0.5  # Metres. One that is farther from the ground stands on something else, such as a bridge.
_CELL_METRES = LANDBLOCK_METRES / 8
_FIRST_ROOM = 0x100


@inline
def _is_zero(vector: Double3) -> bool:
    return dot(vector, vector) == 0


@routine
def _own_mover(state: State, row: int) -> int:
    owner = state.objects[row]
    if not owner.mover:
        owner.mover = take(state.movers)
    set_due(tick_group(state, owner).animation, row, AT_ONCE)
    return owner.mover


@kernel
def add_mover(state: State, row: int) -> int:
    return _own_mover(state, row)


@routine
def _face(state: State, row: int, way: Double3) -> None:
    """Turn its +Y along a vector, with no roll."""
    if not _is_zero(way):
        yaw, pitch = math.atan2(-way.x, way.y) / 2, math.atan2(way.z, math.hypot(way.x, way.y)) / 2
        level = double4(math.cos(yaw), 0.0, 0.0, math.sin(yaw))
        state.objects[row].rotation = compose(level, double4(math.cos(pitch), math.sin(pitch), 0.0, 0.0))


@kernel
def set_flight(
    state: State, row: int, linear: Double3, acceleration: Double3, angular: Double3, face: bool, max_speed: float
) -> None:
    number = _own_mover(state, row)
    mover = state.movers[number]
    mover.linear, mover.acceleration, mover.angular = linear, acceleration, angular
    mover.face, mover.max_speed = face, max_speed
    if face and not state.objects[row].parent:
        _face(state, row, linear)
        mark_moved(state, row)


@inline
def _way_to_goal(state: State, owner: ObjectRow, mover: MoverRow) -> Vec:
    if aims_at_entity(state, mover.goal):
        mover.goal.position = state.objects[mover.goal.row].origin
    return (mover.goal.position - owner.origin) * double3(1.0, 1.0, 0.0)


@kernel
def set_goal(state: State, row: int, within: float) -> None:
    """To the aim of `scratch.play`."""
    owner = state.objects[row]
    if owner.mover:
        mover = state.movers[_own_mover(state, row)]
        copy(mover.goal, state.scratch.play.aim)
        mover.within, mover.has_arrived = within, False
        if mover.goal.is_set and not owner.parent:
            _face(state, row, _way_to_goal(state, owner, mover))
            mark_moved(state, row)


@inline
def has_work(state: State, owner: ObjectRow) -> bool:
    mover = state.movers[owner.mover]
    return mover.goal.is_set or not (
        _is_zero(mover.linear) and _is_zero(mover.acceleration) and _is_zero(mover.angular)
    )


@inline
def _take_root_frame(state: State, owner: ObjectRow, mover: MoverRow, frame: FrameRow, forwards: bool) -> None:
    root = state.content.poses[frame.first_pose + frame.part_count]
    if forwards:
        mover.shift += rotate(owner.rotation, root.origin)
        owner.rotation = compose(owner.rotation, root.rotation)
    else:
        owner.rotation = compose(owner.rotation, inverse(root.rotation))
        mover.shift -= rotate(owner.rotation, root.origin)
    owner.rotation /= length(owner.rotation)


@routine
def carry(state: State, owner: ObjectRow, clip: ClipRow, first: int, count: int) -> None:
    """Add the root motion of so many frames that a clip is leaving."""
    mover = state.movers[owner.mover]
    if not mover.walks or mover.has_arrived or owner.parent or state.prewarming or clip.rate == 0:
        return
    seconds = 1 / abs(clip.rate) if owner.follows_motions else 0.0
    for number in range(count):
        frame = state.content.frames[clip.first_frame + first + (number if clip.rate > 0 else -number)]
        if frame.has_root:
            _take_root_frame(state, owner, mover, frame, clip.rate > 0)
        mover.shift += rotate(owner.rotation, mover.velocity * seconds)
        if not _is_zero(mover.omega):
            owner.rotation = turned(owner.rotation, rotate(owner.rotation, mover.omega * seconds))


@inline
def _fly(state: State, row: int, mover: MoverRow) -> None:
    owner, seconds, speed = state.objects[row], state.tick_length, length(mover.linear)
    if speed > mover.max_speed:
        mover.linear *= mover.max_speed / speed
    owner.origin += (mover.linear + mover.acceleration * (seconds / 2)) * seconds
    mover.linear += mover.acceleration * seconds
    owner.rotation = turned(owner.rotation, mover.angular * seconds)
    if mover.face:
        _face(state, row, mover.linear)


@inline
def _steer(state: State, row: int, mover: MoverRow, shift: Double3) -> Vec:
    """Face the goal. Returns the shift, cut short if it gets there."""
    way = _way_to_goal(state, state.objects[row], mover)
    left = length(way) - mover.within
    _face(state, row, way)
    if length(shift) < left:
        return shift
    mover.goal.is_set, mover.has_arrived = False, True
    added = append(state.scratch.arrived)
    state.scratch.arrived[added] = row
    return way * (left / length(way) if left > 0 else 0.0)


@inline
def _keep_to_ground(state: State, owner: ObjectRow, mover: MoverRow, start: Double3, grounds: int) -> None:
    above, ground = start.z - ground_height(state, grounds, start), ground_height(state, grounds, owner.origin)
    is_falling = not _is_zero(mover.acceleration)
    follows = above < _FOOTING and not is_falling and _is_zero(mover.linear) and ground > -math.inf
    if above > -_FOOTING and (follows or owner.origin.z < ground):
        owner.origin = double3(owner.origin.x, owner.origin.y, ground)
        if is_falling and mover.linear.z <= 0:
            mover.linear = mover.acceleration = double3(0.0, 0.0, 0.0)


@inline
def _update_cell(state: State, row: int) -> None:
    """Rule W1."""
    owner = state.objects[row]
    column = int(min(max(owner.origin.x / _CELL_METRES, 0.0), 2047.0))
    line = int(min(max(owner.origin.y / _CELL_METRES, 0.0), 2047.0))
    cell = (column >> 3) << 24 | (line >> 3) << 16 | 8 * (column & 7) + (line & 7) + 1
    if cell != owner.cell:
        set_cell(state, row, cell)
        owner.changed_cell = True


@routine
def move_by_itself(state: State, row: int, grounds: int) -> bool:
    """For one tick. Returns whether it may have moved or turned."""
    owner = state.objects[row]
    mover, start = state.movers[owner.mover], owner.origin
    if not (mover.walks or has_work(state, owner)):
        return False
    shift = mover.shift * (owner.scale if _is_zero(mover.acceleration) else 0.0)  # In the air it cannot walk.
    mover.shift, owner.pivot = double3(0.0, 0.0, 0.0), row
    owner.origin += _steer(state, row, mover, shift) if mover.goal.is_set else shift
    _fly(state, row, mover)
    if not _is_zero(owner.origin - start) and (owner.cell < 0 or owner.cell & 0xFFFF < _FIRST_ROOM):
        if mover.walks and grounds > 0:
            _keep_to_ground(state, owner, mover, start, grounds)
        if owner.cell > 0:
            _update_cell(state, row)
    return True
