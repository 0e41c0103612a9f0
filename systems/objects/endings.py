"""Endings: retires objects that have played out, and replays a DefaultScript that asks for it."""

from math import inf

from acecs.components.tables.objects import RETAIL_QUEUE, ObjectRow
from acecs.components.tables.state import TOLERANCE, DueList, State
from acecs.jit import append, inline, kernel
from acecs.systems.core.due_lists import AT_ONCE, collect, set_due, unlist
from acecs.systems.objects.script_queue import enqueue, find_lane


@inline
def _default_has_ended(state: State, owner: ObjectRow) -> bool:
    emitter, delay = owner.first_emitter, owner.first_delay
    while emitter and state.emitters[emitter].source != RETAIL_QUEUE:
        emitter = state.emitters[emitter].next
    while delay and state.delays[delay].context.source != RETAIL_QUEUE:
        delay = state.delays[delay].next
    return not (emitter or delay or find_lane(state, owner, RETAIL_QUEUE))


@inline
def _refire(state: State, due_list: DueList, row: int) -> None:
    owner = state.objects[row]
    if not _default_has_ended(state, owner):
        owner.refire_at = inf
        return
    owner.refire_at = min(owner.refire_at, state.clock.now + owner.refire_after)
    if state.clock.now + TOLERANCE >= owner.refire_at:
        enqueue(state, row, owner.default_script, state.content.neutral, 0)
    else:
        set_due(due_list, row, owner.refire_at)


@kernel
def check_endings(state: State, due_list: DueList) -> None:
    for index in range(collect(state, due_list, state.clock.now + TOLERANCE)):
        row = state.scratch.ready[index]
        owner = state.objects[row]
        unlist(due_list, row)
        if owner.transient:
            if not (owner.first_emitter or owner.first_lane or owner.first_delay):
                slot = append(state.scratch.retired)
                state.scratch.retired[slot] = row
                owner.transient, owner.retired, state.scratch.needs_python = False, True, True
        elif owner.frozen and owner.refire_after >= 0:
            owner.refire_at += state.tick_length
            set_due(due_list, row, AT_ONCE)
        elif owner.refire_after >= 0 and owner.default_script and not owner.halted:
            _refire(state, due_list, row)
