"""Script scheduling: fires the hooks that are due, in order (rules S3 to S5)."""

from math import inf

from acecs.components import limits
from acecs.components.tables.objects import NOWHERE, Entry
from acecs.components.tables.state import TOLERANCE, DueList, State
from acecs.jit import copy, inline, kernel, release
from acecs.systems.core.due_lists import collect, note_ending, set_due, unlist
from acecs.systems.core.event_queue import fire, note_cut
from acecs.systems.objects.script_queue import (
    dequeue,
    empty_lane,
    find_lane,
    prune_lanes,
    run_call,
    shift_scripts,
)


@inline
def _due(state: State, entry: Entry) -> float:
    return entry.start + state.content.hooks[entry.hook].time


@inline
def _fire_next(state: State, row: int, lane: int) -> None:
    head = state.lanes[lane].head
    hook, script = state.entries[head].hook, state.entries[head].script
    copy(state.scratch.context, state.entries[head].context)
    fire(state, row, hook, script, state.scratch.context)
    if state.content.hooks[hook].queues_here:  # Not left to dispatch: this phase runs on into the callee.
        run_call(state, row, state.content.hooks[hook], state.scratch.context, head)
    state.entries[head].hook += 1
    if hook + 1 == state.content.scripts[script].first_hook + state.content.scripts[script].hook_count:
        dequeue(state, state.objects[row], state.lanes[lane])


@inline
def _run_lane(state: State, row: int, lane: int, allowance: int) -> int:
    """Fire a lane's due hooks. Returns what is left of the allowance; a lane that outruns it is dropped."""
    spent = state.lanes[lane].head
    while state.lanes[lane].head and _due(state, state.entries[state.lanes[lane].head]) <= state.clock.now + TOLERANCE:
        if allowance == 0:
            note_cut(state)
            break
        allowance -= 1
        _fire_next(state, row, lane)
    # Finished entries were kept until now so that their callees could look for cycles.
    while spent != state.lanes[lane].head:
        following = state.entries[spent].next
        release(state.entries, spent)
        spent = following
    if spent and _due(state, state.entries[spent]) <= state.clock.now + TOLERANCE:
        empty_lane(state, state.objects[row], state.lanes[lane])
    return allowance


@inline
def _run_object(state: State, due_list: DueList, row: int) -> None:
    owner = state.objects[row]
    allowance, due, any_ended = limits.HOOKS_PER_TICK, inf, False
    lane = owner.first_lane
    while lane:
        allowance = _run_lane(state, row, lane, allowance)
        head = state.lanes[lane].head
        if head:
            due = min(due, _due(state, state.entries[head]))
        any_ended |= head == 0
        lane = state.lanes[lane].next
    if any_ended:
        prune_lanes(state, owner)
        note_ending(state, row)
    if owner.first_lane:
        set_due(due_list, row, due)
    else:
        unlist(due_list, row)


@inline
def _limit_backlog(state: State, row: int) -> None:
    """An object that is out of the world catches up when it returns, but on no more than the longest step."""
    lane = state.objects[row].first_lane
    while lane:
        entry = state.lanes[lane].head
        excess = state.clock.now - _due(state, state.entries[entry]) - limits.STEP_SECONDS
        while entry and excess > 0:
            state.entries[entry].start += excess
            entry = state.entries[entry].next
        lane = state.lanes[lane].next


@kernel
def run_scripts(state: State, due_list: DueList) -> None:
    for index in range(collect(state, due_list, state.clock.now + TOLERANCE)):
        row = state.scratch.ready[index]
        if state.objects[row].frozen:
            shift_scripts(state, state.objects[row], state.tick_length)
        elif state.objects[row].cell != NOWHERE:
            _run_object(state, due_list, row)
        else:
            _limit_backlog(state, row)


@kernel
def start_play(state: State) -> None:
    """Fire the hooks at the very start of what the host has just played, without waiting for a tick."""
    row, owner = state.scratch.played.object, state.objects[state.scratch.played.object]
    lane = find_lane(state, owner, state.scratch.played.script)
    if lane and owner.cell != NOWHERE and not owner.frozen:
        _run_lane(state, row, lane, limits.HOOKS_PER_TICK)
        if not state.lanes[lane].head:
            prune_lanes(state, owner)
            note_ending(state, row)
    state.scratch.played.count = 0
