"""Motions: puts the clips that a command has chosen on an object's list (rule M6)."""

from acecs.components import limits
from acecs.components.tables.objects import ObjectRow
from acecs.components.tables.state import State
from acecs.jit import F64, inline, kernel, release
from acecs.systems.core.event_queue import note_cut
from acecs.systems.objects.clips import drop_clips, push_clip, start_clips

_CLIP_NUMBERS = 5  # The animation's first frame and frame count, and the clip's low, high and rate.


@inline
def _end_of_list(state: State, owner: ObjectRow) -> tuple[int, int, int]:
    """How many clips come before the looping one, the last of those, and the looping one."""
    waiting, previous, looping = 0, 0, owner.first_clip
    while state.clips[looping].next:
        waiting, previous, looping = waiting + 1, looping, state.clips[looping].next
    return waiting, previous, looping


@inline
def _replace_loop(state: State, row: int, clips: F64) -> None:
    owner = state.objects[row]
    _, previous, looping = _end_of_list(state, owner)
    playing, cursor, owner.first_clip = owner.first_clip, owner.cursor, 0
    if looping:
        release(state.clips, looping)
    for at in range(clips.size - _CLIP_NUMBERS, -1, -_CLIP_NUMBERS):
        push_clip(state, row, int(clips[at]), int(clips[at + 1]), int(clips[at + 2]), int(clips[at + 3]), clips[at + 4])
    if previous:
        state.clips[previous].next, owner.first_clip, owner.cursor = owner.first_clip, playing, cursor
    else:
        start_clips(state, row)


@kernel
def follow(state: State, row: int, stance: int, held: int, speed: float, retime: float, clips: F64) -> bool:
    """False, with nothing changed, if the list would grow too long."""
    owner = state.objects[row]
    waiting, _, looping = _end_of_list(state, owner)
    if waiting * owner.follows_motions + clips.size // _CLIP_NUMBERS > limits.CLIPS:
        note_cut(state)
        return False
    if clips.size:
        if not owner.follows_motions:
            drop_clips(state, owner)
        _replace_loop(state, row, clips)
        owner.follows_motions = True
    elif looping and owner.follows_motions:
        state.clips[looping].rate *= retime
    owner.stance, owner.motion_state, owner.motion_speed = stance, held, speed
    return True
