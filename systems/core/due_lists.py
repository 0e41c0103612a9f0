"""Due lists: sparse sets of rows, each with the time when it is next due."""

from math import inf

from acecs.components.tables.objects import ObjectRow
from acecs.components.tables.state import DueList, State, TickGroup
from acecs.jit import RUN, find_at_most, inline, lengthen, reserve, routine

AT_ONCE = -inf


@inline
def tick_group(state: State, owner: ObjectRow) -> TickGroup:
    return state.due.static if owner.static else state.due.dynamic


@inline
def is_listed(due_list: DueList, row: int) -> bool:
    return row < due_list.places.count and due_list.places[row] != 0


@routine
def set_due(due_list: DueList, row: int, due: float) -> None:
    """Add a row, or change when it is due."""
    if not is_listed(due_list, row):
        count = due_list.count + 1
        lengthen(due_list.places, row + 1)
        reserve(due_list.rows, count)
        reserve(due_list.dues, count + RUN)
        due_list.rows[count - 1] = row
        due_list.places[row] = due_list.count = count
    postpone(due_list, row, due)
    due_list.soonest = min(due_list.soonest, due)


@inline
def postpone(due_list: DueList, row: int, due: float) -> None:
    """Say when a row that `collect` has just returned is next due."""
    due_list.dues[due_list.places[row] - 1] = due


@routine
def unlist(due_list: DueList, row: int) -> None:
    if is_listed(due_list, row):
        place, last = due_list.places[row], due_list.count - 1
        due_list.rows[place - 1], due_list.dues[place - 1] = due_list.rows[last], due_list.dues[last]
        due_list.places[due_list.rows[last]] = place
        due_list.places[row] = 0
        due_list.count = last


@routine
def collect(state: State, due_list: DueList, now: float) -> int:
    """Count the rows that are due, and copy them to `scratch.ready`, so that the list may change as they are run."""
    if due_list.soonest > now:
        return 0
    reserve(state.scratch.ready, due_list.count)
    ready = find_at_most(due_list.dues, 0, due_list.count, now, state.scratch.ready)
    for index in range(ready):
        state.scratch.ready[index] = due_list.rows[state.scratch.ready[index]]
    if ready == 0:
        soonest = inf
        for place in range(due_list.count):
            soonest = min(soonest, due_list.dues[place])
        due_list.soonest = soonest
    return ready


@inline
def note_ending(state: State, row: int) -> None:
    """Something on this object has ended, which may leave it with nothing to play."""
    owner = state.objects[row]
    if owner.transient or owner.refire_after >= 0:
        set_due(state.due.endings, row, AT_ONCE)
