"""Reloading: puts new definitions in the place of those that an object is running."""

from acecs.components.tables.objects import RETAIL_QUEUE
from acecs.components.tables.particles import Ending
from acecs.components.tables.state import State
from acecs.jit import copy, inline, kernel
from acecs.systems.core.due_lists import AT_ONCE, note_ending, set_due
from acecs.systems.emitters.life_cycle import add_children, remove_children, remove_emitter, restart_emitter
from acecs.systems.objects.clips import drop_clips, start_setup_clips
from acecs.systems.objects.parts import mark_moved, release_parts
from acecs.systems.objects.script_queue import cancel, enqueue, find_lane


@kernel
def change_setup(state: State, row: int, setup_row: int) -> None:
    """Whatever the host has posed or animated stays so."""
    owner = state.objects[row]
    old, new = state.content.setups[owner.setup], state.content.setups[setup_row]
    owner.setup = setup_row
    if owner.script_table == old.script_table:
        owner.script_table = new.script_table
    if not owner.posed_by_host:
        release_parts(state, owner)
        owner.first_part, owner.part_count = new.first_part, new.part_count
        set_due(state.with_parts, row, AT_ONCE)
    if owner.motion_table == old.motion_table:
        owner.motion_table = new.motion_table
        if not owner.posed_by_host and (not owner.first_clip or owner.follows_motions):
            drop_clips(state, owner)
            owner.frame = 0
            start_setup_clips(state, row)
    mark_moved(state, row)


@kernel
def redefine_emitter(state: State, row: int, params: int) -> None:
    """Its handles, and its throttle, stay good."""
    emitter = state.emitters[row]
    if params <= 0:
        remove_emitter(state, row, Ending.DESTROYED)
        return
    old_rate = state.content.params[emitter.params].rate
    throttle = emitter.rate / old_rate if old_rate else emitter.multiplier
    emitter.params, emitter.rate = params, state.content.params[params].rate * throttle
    remove_children(state, emitter)
    restart_emitter(state, row)
    add_children(state, row)


@inline
def _recall_context(state: State, row: int, source: int) -> None:
    """Put in `scratch.context` what a play was given."""
    owner, context = state.objects[row], state.scratch.context
    copy(context, state.content.neutral)
    emitter, delay, lane = owner.first_emitter, owner.first_delay, find_lane(state, owner, source)
    while emitter:
        each = state.emitters[emitter]
        if each.source == source and each.generation == 0:
            context.tint, context.size, context.rate = each.tint, each.given_size, each.multiplier
            context.mirrored = each.mirrored
            copy(context.aim, each.aim)
        emitter = each.next
    while delay:
        if state.delays[delay].context.source == source:
            copy(context, state.delays[delay].context)
        delay = state.delays[delay].next
    if lane:
        copy(context, state.entries[state.lanes[lane].head].context)


@kernel
def replay(state: State, row: int, source: int, script: int) -> None:
    """Remove all that stems from a play, or from the retail queue, and play a script in its place."""
    owner = state.objects[row]
    _recall_context(state, row, source)
    cancel(state, owner, source)
    emitter = owner.first_emitter
    while emitter:
        following = state.emitters[emitter].next
        if state.emitters[emitter].source == source:
            remove_emitter(state, emitter, Ending.DESTROYED)
        emitter = following
    if source == RETAIL_QUEUE:
        owner.default_script = script
        copy(state.scratch.context, state.content.neutral)
    else:
        state.scratch.context.source = script
    if script and not (source == RETAIL_QUEUE and owner.halted):
        enqueue(state, row, script, state.scratch.context, 0)
    note_ending(state, row)
