"""Motions: puts the clips that a command has chosen on an object's list (rules M6, Q1 and Q2)."""

from acecs.assets.definitions.commands import ACTION, MODIFIER, STANCE, STATE
from acecs.components import limits
from acecs.components.tables.objects import ObjectRow
from acecs.components.tables.state import State
from acecs.jit import F64, inline, kernel, release
from acecs.systems.core.event_queue import note_cut
from acecs.systems.objects.clips import drop_clips, drop_links, push_clip, start_clips

_CLIP_NUMBERS = 5  # The animation's first frame and frame count, and the clip's low, high and rate.


@inline
def _end_of_list(state: State, owner: ObjectRow) -> tuple[int, int, int]:
    """How many clips come before the looping one, the last of those, and the looping one."""
    waiting, previous, looping = 0, 0, owner.first_clip
    while state.clips[looping].next:
        waiting, previous, looping = waiting + 1, looping, state.clips[looping].next
    return waiting, previous, looping


@inline
def _last_needed(state: State, owner: ObjectRow, command: int) -> int:
    """The waiting link after which all others would only lead back to where it leaves the object; or 0 (rule Q1)."""
    if not (command & STANCE or (command & STATE and not command & MODIFIER)):
        return 0
    barriers = MODIFIER | ACTION | (STATE if command & STANCE else STANCE)
    found, row = 0, owner.first_clip
    while state.clips[row].next:
        link = state.clips[row]
        if link.command == command or link.later_stance == command:
            found = row
        elif link.command & barriers:
            found = 0
        row = link.next
    return found


@inline
def _drop_links_after(state: State, kept: int) -> None:
    while state.clips[state.clips[kept].next].next:
        link = state.clips[kept].next
        state.clips[kept].next = state.clips[link].next
        release(state.clips, link)


@inline
def _replace_loop(state: State, row: int, command: int, clips: F64) -> None:
    owner = state.objects[row]
    _, previous, looping = _end_of_list(state, owner)
    playing, cursor, owner.first_clip = owner.first_clip, owner.cursor, 0
    if looping:
        release(state.clips, looping)
    for at in range(clips.size - _CLIP_NUMBERS, -1, -_CLIP_NUMBERS):
        push_clip(state, row, int(clips[at]), int(clips[at + 1]), int(clips[at + 2]), int(clips[at + 3]), clips[at + 4])
        state.clips[owner.first_clip].command = command
    if previous:
        state.clips[previous].next, owner.first_clip, owner.cursor = owner.first_clip, playing, cursor
    else:
        start_clips(state, row)


@kernel
def has_room(state: State, row: int, clips: int) -> bool:
    """Whether so many more can be queued."""
    owner = state.objects[row]
    if _end_of_list(state, owner)[0] * owner.follows_motions + clips > limits.CLIPS:
        note_cut(state)
        return False
    return True


@kernel
def follow(
    state: State, row: int, command: int, stance: int, held: int, speed: float, retime: float, clips: F64
) -> None:
    owner = state.objects[row]
    _, last_link, looping = _end_of_list(state, owner)
    if clips.size:
        if not owner.follows_motions:
            drop_clips(state, owner)
        kept = _last_needed(state, owner, command) if clips.size > _CLIP_NUMBERS else 0
        _replace_loop(state, row, command, clips)
        if kept:
            _drop_links_after(state, kept)
        owner.follows_motions = True
    elif looping and owner.follows_motions:
        state.clips[looping].rate *= retime
        if last_link and command & STANCE:
            state.clips[last_link].later_stance = command
    owner.stance, owner.motion_state, owner.motion_speed = stance, held, speed


@kernel
def skip_links(state: State, row: int) -> None:
    drop_links(state, row)
