"""Each object's lanes of queued scripts, and its ramps and timers (rules S2 and S5 to S7)."""

from math import inf

from acecs.assets.base import EPSILON
from acecs.components import limits
from acecs.components.tables.content import Action, HookRow
from acecs.components.tables.objects import NOWHERE, RETAIL_QUEUE, Lane, ObjectRow, PlayContext
from acecs.components.tables.state import EventType, State
from acecs.jit import copy, inline, kernel, release, routine, take, unlink
from acecs.systems.core.due_lists import AT_ONCE, set_due, tick_group
from acecs.systems.core.event_queue import note_cut, trace
from acecs.systems.core.rng import branch, uniform

EVERY_SOURCE = -3


@inline
def find_lane(state: State, owner: ObjectRow, source: int) -> int:
    lane = owner.first_lane
    while lane and state.lanes[lane].source != source:
        lane = state.lanes[lane].next
    return lane


@inline
def _add_lane(state: State, owner: ObjectRow, source: int) -> int:
    added = take(state.lanes)
    state.lanes[added].source = source
    last = owner.first_lane
    while last and state.lanes[last].next:
        last = state.lanes[last].next
    if last:
        state.lanes[last].next = added
    else:
        owner.first_lane = added
    return added


@inline
def _is_instant_cycle(state: State, caller: int, script: int, start: float) -> bool:
    while caller and state.entries[caller].start == start:
        if state.entries[caller].script == script:
            return True
        caller = state.entries[caller].caller
    return False


@routine
def enqueue(state: State, row: int, script: int, context: PlayContext, caller: int) -> bool:
    """Append a script to the lane of its context. `caller` is the entry whose hook asks for it, or 0."""
    owner = state.objects[row]
    state.counts.missing += script == 0
    never_runs = context.source == RETAIL_QUEUE and owner.static and not owner.default_script  # Rule S11.
    if state.content.scripts[script].hook_count == 0 or never_runs:
        return False
    lane = find_lane(state, owner, context.source)
    tail = state.lanes[lane].tail
    start = (
        state.entries[tail].start + state.content.scripts[state.entries[tail].script].length
        if tail
        else state.clock.now
    )
    if owner.queued_count >= limits.QUEUED_SCRIPTS or _is_instant_cycle(state, caller, script, start):
        note_cut(state)
        return False
    if not lane:
        lane = _add_lane(state, owner, context.source)
    added = take(state.entries)
    entry = state.entries[added]
    entry.script, entry.hook, entry.start = script, state.content.scripts[script].first_hook, start
    entry.caller = caller if state.entries[caller].start == start else 0
    copy(entry.context, context)
    if tail:
        state.entries[tail].next = added
    else:
        state.lanes[lane].head = added
    state.lanes[lane].tail = added
    owner.queued_count += 1
    owner.refire_at = inf if context.source == RETAIL_QUEUE else owner.refire_at
    state.counts.scripts += 1
    set_due(tick_group(state, owner).scripts, row, AT_ONCE)
    if state.tracing:
        trace(state, owner, EventType.PLAY, 0, script, owner.origin)
    return True


@inline
def dequeue(state: State, owner: ObjectRow, lane: Lane) -> None:
    """Take the head off a lane, without releasing its row."""
    lane.head = state.entries[lane.head].next
    if not lane.head:
        lane.tail = 0
    owner.queued_count -= 1
    state.counts.scripts -= 1


@routine
def empty_lane(state: State, owner: ObjectRow, lane: Lane) -> None:
    while lane.head:
        entry = lane.head
        dequeue(state, owner, lane)
        release(state.entries, entry)


@routine
def prune_lanes(state: State, owner: ObjectRow) -> None:
    """Release the lanes that are empty."""
    previous, lane = 0, owner.first_lane
    while lane:
        following = state.lanes[lane].next
        if state.lanes[lane].head:
            previous = lane
        else:
            owner.first_lane = unlink(state.lanes, owner.first_lane, previous, lane)
        lane = following


@routine
def add_delay(state: State, row: int, hook: HookRow, context: PlayContext) -> int:
    """Start the ramp or timer of a hook, ahead of older ones (rule H2). Returns its row, or 0 past the limit."""
    owner = state.objects[row]
    if owner.delay_count >= limits.RAMPS_AND_TIMERS:
        note_cut(state)
        return 0
    added = take(state.delays)
    delay = state.delays[added]
    delay.action, delay.part, delay.script = hook.action, hook.part, hook.target
    delay.armed, delay.duration, delay.end = state.clock.now, hook.duration, hook.end
    delay.start = owner.scale if hook.action == Action.SCALE else hook.start
    copy(delay.context, context)
    delay.next, owner.first_delay = owner.first_delay, added
    owner.delay_count += 1
    set_due(tick_group(state, owner).delays, row, AT_ONCE)
    return added


@inline
def remove_delay(state: State, owner: ObjectRow, previous: int, delay: int) -> None:
    owner.first_delay = unlink(state.delays, owner.first_delay, previous, delay)
    owner.delay_count -= 1


@routine
def cancel(state: State, owner: ObjectRow, source: int) -> None:
    """Drop the queued scripts and the timers of one source, or of EVERY_SOURCE. Ramps run on."""
    lane = owner.first_lane
    while lane:
        if source == EVERY_SOURCE or state.lanes[lane].source == source:
            empty_lane(state, owner, state.lanes[lane])
        lane = state.lanes[lane].next
    prune_lanes(state, owner)
    previous, row = 0, owner.first_delay
    while row:
        delay = state.delays[row]
        following = delay.next
        if delay.action == Action.CALL and (source == EVERY_SOURCE or delay.context.source == source):
            remove_delay(state, owner, previous, row)
        else:
            previous = row
        row = following


@routine
def shift_scripts(state: State, owner: ObjectRow, seconds: float) -> None:
    lane = owner.first_lane
    while lane:
        entry = state.lanes[lane].head
        while entry:
            state.entries[entry].start += seconds
            entry = state.entries[entry].next
        lane = state.lanes[lane].next


@routine
def shift_delays(state: State, owner: ObjectRow, seconds: float) -> None:
    delay = owner.first_delay
    while delay:
        state.delays[delay].armed += seconds
        delay = state.delays[delay].next


@inline
def _child_at(state: State, owner: ObjectRow, part: int) -> int:
    child = owner.first_child
    while child and state.objects[child].parent_part != part:
        child = state.objects[child].sibling
    return child


@inline
def _chance(owner: ObjectRow) -> float:
    owner.timers_made += 1
    return uniform(branch(owner.key, -owner.timers_made), 0)


@inline
def _choice(owner: ObjectRow, count: int) -> int:
    return int(_chance(owner) * count)


@kernel
def choose_call(state: State, row: int, count: int) -> int:
    """For a `CallOne` that the host fires."""
    return _choice(state.objects[row], count)


@routine
def run_call(state: State, row: int, hook: HookRow, context: PlayContext, caller: int) -> None:
    """Run a hook that queues a script."""
    if hook.choice_count:
        hook = state.content.hooks[hook.first_choice + _choice(state.objects[row], hook.choice_count)]
        if hook.action == Action.NOTHING:
            return
    script = hook.target
    if hook.action == Action.CHILD_DEFAULT:
        row, context, caller = _child_at(state, state.objects[row], hook.part), state.content.neutral, 0
    owner = state.objects[row]
    if hook.action != Action.CALL:
        script = owner.default_play
    if owner.cell == NOWHERE or (hook.action != Action.CALL and not script):
        return
    if hook.action == Action.CALL and hook.duration >= EPSILON:
        timer = add_delay(state, row, hook, context)
        if timer:
            state.delays[timer].duration *= _chance(owner)
    else:
        enqueue(state, row, script, context, caller)
