"""An object's list of animation clips (rules A1 and A2)."""

import math

from acecs.assets.base import EPSILON
from acecs.components.tables.objects import ClipRow, ObjectRow
from acecs.components.tables.state import State
from acecs.jit import double3, inline, release, routine, take
from acecs.systems.core.due_lists import AT_ONCE, set_due, tick_group
from acecs.systems.objects.parts import hold_pose, mark_moved, take_placement


@inline
def clip_start(clip: ClipRow) -> float:
    return clip.high + 1 - EPSILON if clip.rate < 0 else clip.low


@inline
def show_frame(state: State, owner: ObjectRow) -> bool:
    """Pose an object at its cursor, and return whether that changed anything."""
    if not owner.first_clip:
        return False
    frame = state.clips[owner.first_clip].first_frame + math.floor(owner.cursor)
    if frame == owner.frame:
        return False
    if frame == 0:  # The clip of a cycle that has none (rule Q3).
        take_placement(state, owner)
    elif state.content.frames[frame].part_count < min(state.content.frames[owner.frame].part_count, owner.part_count):
        hold_pose(state, owner)
    owner.frame = frame
    return True


@routine
def push_clip(state: State, row: int, first_frame: int, frame_count: int, low: int, high: int, rate: float) -> None:
    """Put a clip ahead of an object's others. `start_clips` must follow."""
    owner, added, last = state.objects[row], take(state.clips), frame_count - 1
    clip = state.clips[added]
    clip.first_frame, clip.rate, clip.low = first_frame, rate, min(max(low, 0), last)
    clip.high = max(high if 0 <= high <= last else last, clip.low)
    clip.next, owner.first_clip = owner.first_clip, added
    owner.cursor = clip_start(clip)


@routine
def start_clips(state: State, row: int) -> None:
    owner = state.objects[row]
    show_frame(state, owner)
    mark_moved(state, row)
    set_due(tick_group(state, owner).animation, row, AT_ONCE)


@inline
def start_setup_clips(state: State, row: int) -> None:
    """Start the default animation, or the motion table's first cycle, of an object that has no clips."""
    owner = state.objects[row]
    setup = state.content.setups[owner.setup]
    for index in range(setup.first_clip + setup.clip_count - 1, setup.first_clip - 1, -1):
        clip = state.content.setup_clips[index]
        push_clip(state, row, clip.first_frame, clip.frame_count, clip.low, clip.high, clip.rate)
    if setup.clip_count:
        start_clips(state, row)
    owner.follows_motions, owner.motion_speed = True, 0.0
    if owner.mover:
        state.movers[owner.mover].velocity = state.movers[owner.mover].omega = double3(0.0, 0.0, 0.0)


@routine
def drop_links(state: State, row: int) -> None:
    """Go straight to the cycle (rule Q2)."""
    owner = state.objects[row]
    if owner.follows_motions and state.clips[owner.first_clip].next:
        while state.clips[owner.first_clip].next:
            link = owner.first_clip
            owner.first_clip = state.clips[link].next
            release(state.clips, link)
        owner.cursor = clip_start(state.clips[owner.first_clip])
        start_clips(state, row)


@inline
def drop_clips(state: State, owner: ObjectRow) -> None:
    owner.follows_motions = False
    while owner.first_clip:
        clip = owner.first_clip
        owner.first_clip = state.clips[clip].next
        release(state.clips, clip)
