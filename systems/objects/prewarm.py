"""Prewarming: one object runs ahead alone, on due_lists and pools of its own, and is then set back in time."""

from acecs.components.tables.content import KINDS
from acecs.components.tables.objects import ObjectRow
from acecs.components.tables.particles import EmitterRow
from acecs.components.tables.state import State
from acecs.jit import inline, kernel
from acecs.systems.shared.due_lists import AT_ONCE, set_due, tick_group, unlist
from acecs.systems.shared.emitters import pool_for, schedule, unschedule
from acecs.systems.shared.pools import destination, mark_for_migration


@kernel
def lift(state: State, row: int) -> None:
    """Take an object off the present due_lists."""
    owner = state.objects[row]
    shift = tick_group(state, owner)
    for due_list in (shift.animation, shift.scripts, shift.delays, state.due.endings):
        unlist(due_list, row)
    emitter = owner.first_emitter
    while emitter:
        unschedule(state, emitter)
        unlist(state.due.range, emitter)
        emitter = state.emitters[emitter].next


@inline
def _shift_scripts(state: State, owner: ObjectRow, seconds: float) -> None:
    owner.refire_at += seconds
    lane, delay = owner.first_lane, owner.first_delay
    while lane:
        entry = state.lanes[lane].head
        while entry:
            state.entries[entry].start += seconds
            entry = state.entries[entry].next
        lane = state.lanes[lane].next
    while delay:
        state.delays[delay].armed += seconds
        delay = state.delays[delay].next


@inline
def _shift_emitter(emitter: EmitterRow, seconds: float) -> None:
    emitter.created += seconds
    emitter.stop_at += seconds
    emitter.flow_start += seconds
    emitter.last_birth += seconds
    emitter.pose_time += seconds
    emitter.frozen_at += seconds
    emitter.frozen_epoch += seconds
    emitter.move_step = -1


@kernel
def put_down(state: State, row: int, seconds: float, old_epoch: float) -> None:
    """Put a lifted object on the present due_lists and pools, with all its times shifted by `seconds`."""
    owner = state.objects[row]
    _shift_scripts(state, owner, seconds)
    shift = tick_group(state, owner)
    for due_list in (shift.animation, shift.scripts, shift.delays, state.due.endings):
        set_due(due_list, row, AT_ONCE)  # Each drops it again if it has nothing to do there.
    current = owner.first_emitter
    while current:
        emitter = state.emitters[current]
        _shift_emitter(emitter, seconds)
        if not emitter.frozen:
            emitter.time_shift += old_epoch + seconds - state.epoch
            mark_for_migration(state, current, pool_for(state, emitter, destination(state, current) % KINDS))
        schedule(state, current)
        set_due(state.due.range, current, AT_ONCE)
        current = emitter.next
