"""Animation: advances clips, collects their hooks, turns objects by omega, and scrolls textures (A1 to A7, H5)."""

import math

from acecs.components import limits
from acecs.components.tables.objects import NOWHERE, ObjectRow
from acecs.components.tables.state import DueList, EventType, State
from acecs.jit import dot, inline, kernel, release
from acecs.systems.core.due_lists import unlist
from acecs.systems.core.event_queue import fire, note_cut, post
from acecs.systems.core.frames import turned
from acecs.systems.objects.clips import clip_start, show_frame
from acecs.systems.objects.ground import list_grounds
from acecs.systems.objects.movement import carry, has_work, move_by_itself
from acecs.systems.objects.parts import mark_moved


@inline
def _is_paused(owner: ObjectRow) -> bool:
    return owner.hidden or owner.frozen or owner.cell == NOWHERE


@inline
def _leave_frames(state: State, row: int, first: int, stop: int, last_allowed: int) -> None:
    """Fire the hooks of the frames from `first` up to but not including `stop`, while the fired table has room."""
    direction = 1 if stop > first else -1
    for number in range(abs(stop - first)):
        frame = state.content.frames[first + number * direction]
        for hook in range(frame.first_hook, frame.first_hook + frame.hook_count):
            if state.scratch.fired.count > last_allowed:
                note_cut(state)
                return
            if state.content.hooks[hook].direction == 0 or state.content.hooks[hook].direction == direction:
                fire(state, row, hook, 0, state.content.neutral)


@inline
def _next_clip(state: State, owner: ObjectRow) -> None:
    ended = owner.first_clip
    if state.clips[ended].next:
        post(state, owner, EventType.ANIMATION_DONE, state.clips[ended].first_frame, owner.origin)
        owner.first_clip = state.clips[ended].next
        release(state.clips, ended)
    owner.cursor = clip_start(state.clips[owner.first_clip])


@inline
def _advance(state: State, row: int) -> None:
    owner, seconds = state.objects[row], state.tick_length
    last_allowed = state.scratch.fired.count + limits.HOOKS_PER_TICK - 1
    for _ in range(limits.LAPS_PER_TICK):
        clip = state.clips[owner.first_clip]
        left = math.floor(owner.cursor)
        owner.cursor += clip.rate * seconds
        reached = math.floor(min(max(owner.cursor, clip.low), clip.high))
        _leave_frames(state, row, clip.first_frame + left, clip.first_frame + reached, last_allowed)
        goes_on = clip.low <= owner.cursor < clip.high + 1
        if owner.mover:
            carry(state, owner, clip, left, abs(reached - left) + (0 if goes_on else 1))
        if goes_on:
            return
        seconds = (owner.cursor - (clip.high + 1 if clip.rate > 0 else clip.low)) / clip.rate
        _next_clip(state, owner)
    note_cut(state)


@kernel
def advance_animations(state: State, due_list: DueList) -> None:
    for place in range(due_list.count):
        row = due_list.rows[place]
        if state.objects[row].first_clip and not _is_paused(state.objects[row]):
            _advance(state, row)
    state.scratch.held_hooks = state.scratch.fired.count


@kernel
def move_animated(state: State, due_list: DueList) -> None:
    """Apply omega and movement, and show the frame that each cursor has reached."""
    grounds = -1
    for place in range(due_list.count - 1, -1, -1):
        row = due_list.rows[place]
        owner = state.objects[row]
        turns = dot(owner.omega, owner.omega) > 0 and (owner.first_clip != 0 or not owner.static)
        if not (turns or owner.first_clip or (owner.mover and has_work(state, owner))):
            unlist(due_list, row)
        elif not _is_paused(owner):
            turns = turns and not owner.parent  # Its parent holds it still.
            if turns:
                owner.pivot = row
                owner.rotation = turned(owner.rotation, owner.omega * (1.0 if owner.static else state.tick_length))
            if owner.mover and not owner.parent and not state.prewarming:
                if grounds < 0 and state.movers[owner.mover].walks:
                    grounds = list_grounds(state)
                turns |= move_by_itself(state, row, grounds)
            if show_frame(state, owner) or turns:
                mark_moved(state, row)


@kernel
def scroll_textures(state: State, due_list: DueList) -> None:
    for place in range(due_list.count):
        mesh = state.scrolls[due_list.rows[place]]
        u, v = mesh.u + mesh.u_speed * state.tick_length, mesh.v + mesh.v_speed * state.tick_length
        mesh.u, mesh.v = u - math.floor(u), v - math.floor(v)
