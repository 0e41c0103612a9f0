"""What kernels hand on: fired hooks for dispatch, and events and traces for the host."""

from acecs.components import limits
from acecs.components.tables.objects import ObjectRow, PlayContext
from acecs.components.tables.state import EventRow, State
from acecs.jit import Double3, append, clear, copy, inline, reserve, routine


@inline
def fire(state: State, row: int, hook: int, script: int, context: PlayContext) -> None:
    index = append(state.scratch.fired)
    fired = state.scratch.fired[index]
    fired.object, fired.hook, fired.script = row, hook, script
    copy(fired.context, context)


@inline
def note_cut(state: State) -> None:
    state.counts.cut += 1
    state.scratch.needs_python = True


@inline
def _fill(event: EventRow, state: State, owner: ObjectRow, type: int, item: int, position: Double3) -> EventRow:
    clear(event)
    event.type, event.item, event.position = type, item, position
    event.time, event.entity, event.guid = state.clock.now, owner.entity, owner.guid
    return event


@routine
def post(state: State, owner: ObjectRow, type: int, item: int, position: Double3) -> EventRow:
    """Add an event, over the oldest if the host has left too many unread. The caller may add details to it."""
    slot = state.counts.events % limits.UNREAD_EVENTS + 1
    if state.prewarming:
        slot = 0
    reserve(state.events, slot + 1)
    state.events.count = max(state.events.count, slot + 1)
    state.counts.events += not state.prewarming
    return _fill(state.events[slot], state, owner, type, item, position)


@routine
def trace(state: State, owner: ObjectRow, type: int, hook: int, script: int, anchor: Double3) -> None:
    if not state.prewarming:
        index = append(state.scratch.traces)
        state.scratch.needs_python = True
        _fill(state.scratch.traces[index], state, owner, type, hook, anchor).script = script
