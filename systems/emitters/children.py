"""Child emitters. One row stands for all that a definition's particles start, and each birth says where they are."""

from math import inf

from acecs.components import limits
from acecs.components.tables.content import Pacing
from acecs.components.tables.particles import NO_CHILD
from acecs.components.tables.state import TOLERANCE, State
from acecs.jit import Double3, Float3, Float4, append, copy, float3, inline, routine, take, u64, unlink
from acecs.systems.core.due_lists import AT_ONCE, set_due
from acecs.systems.core.event_queue import note_cut
from acecs.systems.emitters.pacing import burst_of, queue_births
from acecs.systems.emitters.pools import drop_births
from acecs.systems.emitters.uneven import count_uneven, flow_clock


@inline
def add_place(state: State, position: Double3, rotation: Float4, carried: Float3, key: u64) -> int:
    """It lasts until the next births have been made."""
    places = state.scratch.steering.places
    places.count = max(places.count, 1)
    row = append(places)
    place = places[row]
    place.position, place.rotation, place.carried, place.key = position, rotation, carried, key
    place.added = float3(0.0, 0.0, 0.0)
    copy(place.looks, state.scratch.steering.looks)
    return row


@inline
def has_room(state: State, child: int) -> bool:
    return state.populations[child].live < limits.LIVE_PER_CHILD


@routine
def queue_at(state: State, row: int, place: int, first_number: int, count: int, time: float, time_step: float) -> None:
    queue_births(state, row, count, time, time_step)
    batch = state.scratch.batches[state.scratch.batches.count - 1]
    batch.place, batch.first_number = place, first_number


@inline
def queue_child(state: State, child: int, place: int, first_number: int, count: int, time: float, step: float) -> None:
    allowed = min(count, max(limits.LIVE_PER_CHILD - state.populations[child].live, 0))
    if allowed < count:
        drop_births(state, count - allowed)
    if allowed > 0:
        queue_at(state, child, place, first_number, allowed, time, step)


@routine
def start_child(
    state: State, child: int, position: Double3, rotation: Float4, carried: Float3, key: u64, time: float
) -> None:
    """Its burst, and then its rate for its duration."""
    if child == NO_CHILD:
        note_cut(state)
    if child <= 0:
        return
    emitter, place = state.emitters[child], add_place(state, position, rotation, carried, key)
    params, burst = state.content.params[emitter.params], burst_of(state, emitter)
    queue_child(state, child, place, -burst, burst, time, 0.0)
    if params.pacing != Pacing.RATE or params.total_seconds == 0 or emitter.interval == inf:
        return
    if state.child_flows.count - state.child_flows.released > limits.CHILD_FLOWS:
        note_cut(state)
        return
    added = take(state.child_flows)
    flow = state.child_flows[added]
    copy(flow.place, state.scratch.steering.places[place])
    flow.start, flow.next, emitter.first_flow = time - emitter.flow_start, emitter.first_flow, added
    set_due(state.due.child_flows, child, AT_ONCE)


@routine
def run_flows(state: State, child: int) -> None:
    """Queue the births of a child that goes on after a death or a hit, wherever it does."""
    emitter, previous, row = state.emitters[child], 0, state.emitters[child].first_flow
    params = state.content.params[emitter.params]
    duration, interval = params.total_seconds, emitter.interval
    while row:
        flow = state.child_flows[row]
        following, start = flow.next, emitter.flow_start + flow.start
        intervals = (flow_clock(state, params, 0.0, min(state.clock.now - start, duration)) + TOLERANCE) / interval
        count = count_uneven(params, flow.place.key, 0, intervals) - flow.flowed
        if count > 0:
            copy(state.scratch.steering.looks, flow.place.looks)
            place = add_place(state, flow.place.position, flow.place.rotation, flow.place.carried, flow.place.key)
            state.scratch.steering.places[place].began = start
            queue_child(state, child, place, flow.flowed, count, start + (flow.flowed + 1) * interval, interval)
            flow.flowed += count
        if state.clock.now + TOLERANCE < start + duration:
            previous = row
        else:
            emitter.first_flow = unlink(state.child_flows, emitter.first_flow, previous, row)
        row = following
