"""Reloading: puts new definitions in the place of those that an object is running."""

from math import inf

from acecs.components.tables.content import Action
from acecs.components.tables.objects import RETAIL_QUEUE, ObjectRow, PlayContext
from acecs.components.tables.particles import Ending
from acecs.components.tables.state import SCRATCH_HOOK, State
from acecs.jit import I64, copy, inline, kernel, unlink
from acecs.systems.core.due_lists import AT_ONCE, note_ending, set_due, tick_group, unlist
from acecs.systems.emitters.life_cycle import add_children, remove_children, remove_emitter, restart_emitter
from acecs.systems.objects.clips import clip_start, drop_clips, start_clips, start_setup_clips
from acecs.systems.objects.parts import mark_moved, release_parts
from acecs.systems.objects.script_queue import add_delay, enqueue, find_lane, prune_lanes, remove_delay


@kernel
def change_setup(state: State, row: int, setup_row: int, same_parts: bool, same_clips: bool) -> None:
    """Whatever the host has posed or animated stays so."""
    owner = state.objects[row]
    old, new = state.content.setups[owner.setup], state.content.setups[setup_row]
    owner.setup = setup_row
    if new.light_count:
        set_due(state.with_lights, row, AT_ONCE)
    if owner.script_table == old.script_table:
        owner.script_table = new.script_table
    if owner.posed_by_host or (same_parts and owner.owns_parts):
        for part in range(min(owner.part_count, new.part_count)):
            state.parts[owner.first_part + part].mesh = state.content.parts[new.first_part + part].mesh
    else:
        release_parts(state, owner)
        owner.first_part, owner.part_count = new.first_part, new.part_count
        set_due(state.with_parts, row, AT_ONCE)
    if owner.motion_table == old.motion_table and not same_clips:
        owner.motion_table = new.motion_table
        if not owner.posed_by_host and (not owner.first_clip or owner.follows_motions):
            drop_clips(state, owner)
            owner.frame = 0
            start_setup_clips(state, row)
    if not (same_parts and same_clips):
        mark_moved(state, row)


@kernel
def change_clip(state: State, row: int, clip_row: int, first_frame: int, frames: int, old_frames: int) -> None:
    """It goes on from where it is, if the new animation reaches so far."""
    owner, clip, last = state.objects[row], state.clips[clip_row], frames - 1
    clip.first_frame, clip.low = first_frame, min(clip.low, last)
    clip.high = last if clip.high == old_frames - 1 else min(clip.high, last)
    if clip_row == owner.first_clip:
        if owner.cursor >= clip.high + 1:
            owner.cursor = clip_start(clip)
        start_clips(state, row)


@kernel
def redefine_emitter(state: State, row: int, params: int) -> None:
    """Its handles, and its throttle, stay good."""
    emitter = state.emitters[row]
    old_rate = state.content.params[emitter.params].rate
    throttle = emitter.rate / old_rate if old_rate else emitter.multiplier
    emitter.params, emitter.rate = params, state.content.params[params].rate * throttle
    remove_children(state, emitter)
    restart_emitter(state, row)
    add_children(state, row)


@kernel
def wake_scripts(state: State, row: int) -> None:
    """After an object's entries or timers have been changed."""
    owner = state.objects[row]
    if owner.first_lane:
        set_due(tick_group(state, owner).scripts, row, AT_ONCE)
    if owner.first_delay:
        set_due(tick_group(state, owner).delays, row, AT_ONCE)


@inline
def _recall_context(state: State, context: PlayContext, emitters: I64, entries: I64, timers: I64) -> None:
    """What the play that these stem from was given."""
    if entries.size:
        copy(context, state.entries[entries[0]].context)
    elif timers.size:
        copy(context, state.delays[timers[0]].context)
    elif emitters.size:
        each = state.emitters[emitters[0]]
        context.tint, context.size, context.rate = each.tint, each.given_size, each.multiplier
        context.mirrored, context.sprite = each.mirrored, each.sprite
        context.speed, context.opacity = each.given_speed, each.opacity
        if not each.borrows_aim:
            copy(context.aim, each.aim)


@inline
def _drop_entry(state: State, owner: ObjectRow, entry: int) -> None:
    lane = state.lanes[find_lane(state, owner, state.entries[entry].context.source)]
    previous, current = 0, lane.head
    while current != entry:
        previous, current = current, state.entries[current].next
    lane.head = unlink(state.entries, lane.head, previous, entry)
    if lane.tail == entry:
        lane.tail = previous
    owner.queued_count -= 1
    state.counts.scripts -= 1


@inline
def _drop_timer(state: State, owner: ObjectRow, timer: int) -> None:
    previous, current = 0, owner.first_delay
    while current != timer:
        previous, current = current, state.delays[current].next
    remove_delay(state, owner, previous, timer)


@inline
def _suspend(state: State, row: int, script: int, context: PlayContext) -> None:
    """A timer that never ends keeps a play's place, and goes wherever the play would have been stopped."""
    timer = add_delay(state, row, state.content.hooks[SCRATCH_HOOK], context)
    if timer:
        delay = state.delays[timer]
        delay.action, delay.script, delay.duration = Action.CALL, script, inf


@kernel
def replay(
    state: State,
    row: int,
    source: int,
    script: int,
    suspended: int,
    is_default: bool,
    emitters: I64,
    entries: I64,
    timers: I64,
) -> None:
    """Remove the rows that stem from a play, and play `script` in their place. Either script may be 0."""
    owner, context = state.objects[row], state.scratch.context
    copy(context, state.content.neutral)
    if is_default:
        owner.default_script = script
    else:
        _recall_context(state, context, emitters, entries, timers)
    for index in range(emitters.size):
        remove_emitter(state, emitters[index], Ending.DESTROYED)
    for index in range(entries.size):
        _drop_entry(state, owner, entries[index])
    for index in range(timers.size):
        _drop_timer(state, owner, timers[index])
    prune_lanes(state, owner)
    context.source = source
    if suspended:
        _suspend(state, row, suspended, context)
    if script and not (is_default and owner.halted):
        context.source = RETAIL_QUEUE if source == RETAIL_QUEUE else script
        enqueue(state, row, script, context, 0)
    note_ending(state, row)


@kernel
def reset_scroll(state: State, mesh: int) -> None:
    scroll = state.scrolls[mesh]
    scroll.u = scroll.v = scroll.u_speed = scroll.v_speed = 0.0
    unlist(state.scrolling, mesh)
