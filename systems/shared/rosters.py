"""Rosters: sparse sets of rows, each with the time when it is next due."""

from math import inf

from acecs.components.jit import RUN, find_at_most, inline, reserve, routine
from acecs.components.objects import ObjectRow
from acecs.components.state import Roster, Shift, State

AT_ONCE = -inf


@inline
def shift_of(state: State, owner: ObjectRow) -> Shift:
    return state.rosters.static if owner.static else state.rosters.dynamic


@inline
def is_enrolled(roster: Roster, row: int) -> bool:
    return row < roster.places.capacity and roster.places[row] != 0


@routine
def enroll(roster: Roster, row: int, due: float) -> None:
    """Add a row, or change when it is due."""
    if not is_enrolled(roster, row):
        count = roster.count + 1
        reserve(roster.places, row + 1)
        reserve(roster.rows, count)
        reserve(roster.dues, count + RUN)
        roster.rows[count - 1] = row
        roster.places[row] = roster.count = count
    postpone(roster, row, due)
    roster.soonest = min(roster.soonest, due)


@inline
def postpone(roster: Roster, row: int, due: float) -> None:
    """Say when a row that `collect` has just returned is next due."""
    roster.dues[roster.places[row] - 1] = due


@routine
def withdraw(roster: Roster, row: int) -> None:
    if is_enrolled(roster, row):
        place, last = roster.places[row], roster.count - 1
        roster.rows[place - 1], roster.dues[place - 1] = roster.rows[last], roster.dues[last]
        roster.places[roster.rows[last]] = place
        roster.places[row] = 0
        roster.count = last


@routine
def collect(roster: Roster, now: float) -> int:
    """Copy the rows that are due into `ready`, so that the roster may change while they are visited; count them."""
    if roster.soonest > now:
        return 0
    ready = find_at_most(roster.dues, roster.count, now, roster.ready)
    for index in range(ready):
        roster.ready[index] = roster.rows[roster.ready[index]]
    if ready == 0:
        soonest = inf
        for place in range(roster.count):
            soonest = min(soonest, roster.dues[place])
        roster.soonest = soonest
    return ready
