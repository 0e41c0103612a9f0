"""What kernels hand on: fired hooks for dispatch, and events and traces for the host."""

from acecs.components import limits
from acecs.components.jit import Vec3, append, clear, copy, inline, reserve, routine
from acecs.components.objects import Cause, ObjectRow
from acecs.components.state import Notice, State


@inline
def fire(state: State, row: int, hook: int, script: int, cause: Cause) -> None:
    index = append(state.fired)
    fired = state.fired[index]
    fired.object, fired.hook, fired.script = row, hook, script
    copy(fired.cause, cause)


@inline
def note_cut(state: State) -> None:
    state.counts.cut += 1
    state.troubled = True


@inline
def _fill(notice: Notice, state: State, owner: ObjectRow, happening: int, item: int, position: Vec3) -> Notice:
    clear(notice)
    notice.happening, notice.item, notice.position = happening, item, position
    notice.time, notice.entity, notice.guid = state.now, owner.entity, owner.guid
    return notice


@routine
def post(state: State, owner: ObjectRow, happening: int, item: int, position: Vec3) -> Notice:
    """Add an event, over the oldest if the host has left too many unread. The caller may add details to it."""
    slot = state.counts.events % limits.UNREAD_EVENTS + 1
    if state.muted:
        slot = 0
    reserve(state.events, slot + 1)
    state.counts.events += not state.muted
    return _fill(state.events[slot], state, owner, happening, item, position)


@routine
def trace(state: State, owner: ObjectRow, happening: int, hook: int, script: int, anchor: Vec3) -> None:
    if not state.muted:
        index = append(state.traces)
        _fill(state.traces[index], state, owner, happening, hook, anchor).script = script
