"""Ramps and timers: steps them, newest first (rules H1, H2 and S6)."""

from math import inf

from acecs.components.tables.content import Action
from acecs.components.tables.objects import NOWHERE, Delay
from acecs.components.tables.state import TOLERANCE, DueList, State
from acecs.jit import inline, kernel
from acecs.systems.core.due_lists import AT_ONCE, collect, note_ending, set_due, unlist
from acecs.systems.objects.parts import set_ramped
from acecs.systems.objects.script_queue import enqueue, remove_delay, shift_delays


@inline
def _step(state: State, row: int, delay: Delay) -> bool:
    """Returns whether the ramp or timer has ended."""
    elapsed = state.clock.now - delay.armed
    has_ended = elapsed > TOLERANCE and elapsed + TOLERANCE >= delay.duration
    if delay.action != Action.CALL:
        value = delay.end if has_ended else delay.start + (delay.end - delay.start) * max(elapsed, 0.0) / delay.duration
        set_ramped(state, row, delay.action, delay.part, value)
    elif has_ended:
        enqueue(state, row, delay.script, delay.context, 0)
    return has_ended


@inline
def _step_object(state: State, due_list: DueList, row: int) -> None:
    owner = state.objects[row]
    previous, current, due = 0, owner.first_delay, inf
    while current:
        delay = state.delays[current]
        following = delay.next
        if _step(state, row, delay):
            remove_delay(state, owner, previous, current)
            note_ending(state, row)
        else:
            previous = current
            due = min(due, delay.armed + delay.duration if delay.action == Action.CALL else AT_ONCE)
        current = following
    if owner.first_delay:
        set_due(due_list, row, due)
    else:
        unlist(due_list, row)


@kernel
def step_delays(state: State, due_list: DueList) -> None:
    for index in range(collect(state, due_list, state.clock.now + TOLERANCE)):
        row = state.scratch.ready[index]
        if state.objects[row].frozen:
            shift_delays(state, state.objects[row], state.tick_length)
        elif state.objects[row].cell != NOWHERE:
            _step_object(state, due_list, row)
