"""Making, placing, pacing and removing emitters (rules E2, E9, E10 and E12)."""

import math
from math import inf

import numpy as np

from acecs.components import limits
from acecs.components.tables.content import EmitterParams, Pacing
from acecs.components.tables.objects import NOWHERE, Aim, ObjectRow, PlayContext
from acecs.components.tables.particles import NO_CHILD, NO_POOL, EmitterRow, Ending, Pool, Residence
from acecs.components.tables.state import TOLERANCE, EventType, State
from acecs.jit import (
    Double3,
    Double4,
    Float3,
    append,
    clear,
    copy,
    float4,
    inline,
    length,
    release,
    reserve,
    rotate,
    routine,
    take,
)
from acecs.systems.shared.cells import cell_is_visible
from acecs.systems.shared.due_lists import AT_ONCE, set_due, tick_group, unlist
from acecs.systems.shared.event_queue import note_cut, post
from acecs.systems.shared.frames import inverse, part_frame
from acecs.systems.shared.glides import lag_at
from acecs.systems.shared.groups import change_group, join_group, leave_group, snapped
from acecs.systems.shared.heaps import pull, push
from acecs.systems.shared.pools import destination, drop_births, mark_for_migration
from acecs.systems.shared.rng import branch
from acecs.systems.shared.script_queue import note_ending
from acecs.systems.shared.targets import aims_at_entity
from acecs.systems.shared.trajectories import pull_of


@routine
def place_emitter(state: State, row: int, origin: Double3, rotation: Double4) -> None:
    """Put an emitter in its parent frame. A plain one takes its owner's scale too."""
    emitter = state.emitters[row]
    params, group = state.content.params[emitter.params], state.groups[emitter.group]
    scale = state.objects[emitter.object].scale if params.is_plain else 1.0
    arm, size = rotate(rotation, emitter.offset * scale), emitter.given_size * scale
    emitter.origin, emitter.anchor = origin, origin + arm
    if params.follow:
        group.home, group.carrier, state.scratch.stale = emitter.anchor if params.is_local else origin, rotation, True
        group.position = group.home - state.view.origin
    if params.is_local:
        group.zoom = size
        group.trajectory.pull = rotate(inverse(rotation), pull_of(params, emitter))
        return
    emitter.rotation, emitter.arm, emitter.base = rotation, arm, origin - group.home
    if np.float32(size) != emitter.size:
        emitter.size = size
        _add_variant(state, row, _first_pool(state, row).resized)  # Live particles keep their size.


@inline
def _first_pool(state: State, row: int) -> Pool:
    return state.pools[state.pools[destination(state, row)].first]


@inline
def _add_variant(state: State, row: int, first: int) -> None:
    if first != state.pools[destination(state, row)].first:
        mark_for_migration(state, row, pool_for(state, state.emitters[row], first))


@routine
def set_tint(state: State, row: int, tint: Float3) -> None:
    """Of live particles too."""
    emitter = state.emitters[row]
    if not emitter.owns_group:
        emitter.owns_group = True
        change_group(state, row, state.groups[emitter.group].home)
    emitter.tint = state.groups[emitter.group].tint = tint
    state.scratch.stale = True
    _add_variant(state, row, _first_pool(state, row).tinted)


@routine
def set_aim(state: State, row: int, aim: Aim) -> None:
    copy(state.emitters[row].aim, aim)
    if aims_at_entity(state, aim):
        state.emitters[row].aim.position = state.objects[aim.row].origin
        set_due(state.due.aiming, row, AT_ONCE)


@inline
def queue_births(state: State, row: int, count: int, first_time: float, time_step: float) -> None:
    """Count an emitter's next particles, and ask for them. Those past a budget are dropped, and never made up."""
    emitter, tally = state.emitters[row], state.tallies[row]
    allowed = min(count, limits.LIVE_PER_EMITTER - tally.live)
    if allowed < count:
        drop_births(state, count - allowed)
    index = append(state.scratch.batches)
    batch = state.scratch.batches[index]
    batch.emitter, batch.count, batch.first_number = row, allowed, emitter.emitted
    batch.first_time, batch.time_step, batch.place = first_time, time_step, 0
    emitter.emitted += count
    tally.live += allowed
    state.counts.particles += allowed


@inline
def flow_by_time(state: State, row: int, until: float) -> float:
    """Queue a plain emitter's births up to a time, and return when the next is due."""
    emitter = state.emitters[row]
    count = math.floor((until + TOLERANCE - emitter.flow_start) / emitter.interval) - emitter.flowed
    if count > 0:
        queue_births(state, row, count, emitter.flow_start + (emitter.flowed + 1) * emitter.interval, emitter.interval)
        emitter.flowed += count
    return emitter.flow_start + (emitter.flowed + 1) * emitter.interval


@inline
def find_emitter(state: State, owner: ObjectRow, id: int) -> int:
    row = owner.first_emitter if id else 0
    while row and state.emitters[row].id != id:
        row = state.emitters[row].next
    return row


@routine
def unschedule(state: State, row: int) -> None:
    unlist(state.due.flow, row)
    unlist(tick_group(state, state.objects[state.emitters[row].object]).emission, row)


@routine
def schedule(state: State, row: int) -> None:
    """Put an emitter on the due list of the system that runs it in its present state."""
    emitter = state.emitters[row]
    unschedule(state, row)
    if not emitter.frozen and emitter.generation == 0:
        flows = state.content.params[emitter.params].flows and not emitter.stopped
        set_due(state.due.flow if flows else tick_group(state, state.objects[emitter.object]).emission, row, AT_ONCE)


@routine
def check_range(state: State, row: int) -> bool:
    """Whether an emitter is in range. The answer cannot change until the viewer has travelled its margin."""
    emitter = state.emitters[row]
    owner, margin = state.objects[emitter.object], inf
    if state.view.has_viewer and not owner.always_in_range:
        params = state.content.params[emitter.params]
        margin = params.range - length(emitter.anchor - state.view.viewer)
        if margin < 0 and state.clock.now < emitter.travel_until + params.longest_life:
            margin += emitter.travel + emitter.earlier_travel  # Its trail lies within that of it.
            set_due(state.due.trails, row, emitter.travel_until + params.longest_life + TOLERANCE)
        push(state.view.margins, row, state.view.odometer + max(abs(margin), 1e-6))
    else:
        pull(state.view.margins, row)
    return owner.cell != NOWHERE if owner.always_in_range else margin >= 0 and cell_is_visible(state, owner.cell)


@inline
def is_paused(state: State, emitter: EmitterRow) -> bool:
    """Whether its object holds it still, in range or not (rule S11)."""
    owner = state.objects[emitter.object]
    return owner.frozen or (owner.cell == NOWHERE and not emitter.awaited)


@inline
def pool_for(state: State, emitter: EmitterRow, first: int) -> int:
    """Where an emitter's particles belong, in the set of pools that begins at `first`."""
    if emitter.frozen:
        return first + (Residence.PAUSED if emitter.in_range else Residence.FROZEN)
    if state.prewarming:
        return first + Residence.PREWARMING
    return first + (Residence.VISIBLE if emitter.in_range else Residence.HIDDEN)


@inline
def rehouse(state: State, row: int) -> None:
    """Have the next migration take an emitter's particles to the pool for its present state."""
    mark_for_migration(state, row, pool_for(state, state.emitters[row], state.pools[destination(state, row)].first))


@inline
def ageing_clock(state: State, emitter: EmitterRow) -> float:
    """The time that an emitter has been run up to: retail ones go by ticks."""
    if state.content.params[emitter.params].is_plain:
        return state.clock.now
    return max(state.clock.tick * state.tick_length, emitter.created)


@routine
def set_rate(state: State, row: int, rate: float) -> None:
    """Change the births a second, or a metre, without losing the progress towards the next one."""
    emitter = state.emitters[row]
    params = state.content.params[emitter.params]
    emitter.rate = rate
    if not params.is_plain:  # It keeps its rhythm, and makes more or fewer at each beat.
        factor = rate / params.rate if params.rate else 1.0
        emitter.interval = params.interval if rate > 0 else inf
        emitter.max_particles = math.ceil(min(params.max_particles * (factor or 1.0), limits.LIVE_PER_EMITTER))
    else:
        rate *= state.load.quality
        interval = params.interval if rate == params.rate else 1.0 / min(rate, limits.BIRTH_RATE)
        if params.pacing == Pacing.RATE and emitter.generation == 0:
            now = emitter.frozen_at if emitter.frozen else state.clock.now
            if emitter.interval < inf:
                emitter.carry = min(max((now - emitter.flow_start) / emitter.interval - emitter.flowed, 0.0), 1.0)
            emitter.flowed, emitter.flow_start = 0, now - emitter.carry * interval if interval < inf else now
        emitter.interval = interval
        factor = (rate / params.rate if params.rate else emitter.multiplier * state.load.quality) or 1.0
        emitter.max_particles = math.ceil(min(params.max_particles * factor, limits.LIVE_PER_EMITTER))
    schedule(state, row)


@inline
def multiplied(count: int, factor: float) -> int:
    """Some stay some, however small the factor, so that thinning an effect loses none of its parts."""
    return max(math.floor(count * factor + 0.5), 1) if count > 0 and factor > 0 else 0


@inline
def _take_emitter(state: State, owner_row: int) -> int:
    reserve(state.tallies, state.emitters.count + 1)
    row = take(state.emitters)
    emitter, owner = state.emitters[row], state.objects[owner_row]
    emitter.object, emitter.next = owner_row, owner.first_emitter
    state.emitters[owner.first_emitter].previous = row
    owner.first_emitter = row
    owner.emitter_count += 1
    owner.emitters_made += 1
    emitter.key = branch(owner.key, owner.emitters_made)
    state.counts.emitters += 1
    set_due(state.live_emitters, row, AT_ONCE)
    state.counts.serial += 1
    emitter.serial = state.counts.serial
    return row


@inline
def _is_idle_for_ever(params: EmitterParams, emitter: EmitterRow) -> bool:
    """Whether it will neither give birth again nor end."""
    is_barren = emitter.rate == 0 or (emitter.max_particles == 0 and not params.is_plain)
    return is_barren and emitter.stop_at == inf


@routine
def create_emitter(
    state: State, owner_row: int, params_row: int, part: int, offset: Double3, context: PlayContext
) -> int:
    """Start an emitter and return its row, or 0."""
    owner = state.objects[owner_row]
    state.counts.missing += params_row == 0
    if params_row <= 0:
        return 0
    if owner.emitter_count >= limits.EMITTERS:
        note_cut(state)
        return 0
    if not -1 <= part < owner.part_count:
        state.counts.misplaced += 1
        state.scratch.needs_python = True
    row = _take_emitter(state, owner_row)
    emitter, params = state.emitters[row], state.content.params[params_row]
    emitter.params, emitter.part, emitter.offset = params_row, part, offset
    emitter.source, emitter.tint, emitter.given_size = context.source, context.tint, context.size
    emitter.mirrored, emitter.multiplier, emitter.rate = context.mirrored, context.rate, params.rate * context.rate
    emitter.borrows_aim = not context.aim.is_set
    set_aim(state, row, owner.aim if emitter.borrows_aim else context.aim)
    state.tallies[row].live = 0
    state.tallies[row].pool = start_afresh(state, row)
    begin_births(state, row)
    add_children(state, row)
    return row


@routine
def _add_child(state: State, parent_row: int, params_row: int, last: int) -> int:
    """Make a child, after the last of its kin. Returns its row; 0 for none, or NO_CHILD."""
    generation, owner_row = state.emitters[parent_row].generation + 1, state.emitters[parent_row].object
    if params_row <= 0:
        return 0
    if generation > limits.GENERATIONS or state.objects[owner_row].emitter_count >= limits.EMITTERS:
        return NO_CHILD
    row = _take_emitter(state, owner_row)
    child, parent = state.emitters[row], state.emitters[parent_row]
    child.params, child.part, child.offset, child.generation = params_row, parent.part, parent.offset, generation
    child.source, child.tint, child.given_size, child.mirrored = (
        parent.source,
        parent.tint,
        parent.given_size,
        parent.mirrored,
    )
    child.multiplier, child.rate, state.emitters[last].next_kin = 1.0, state.content.params[params_row].rate, row
    state.counts.emitters -= 1
    child.borrows_aim = parent.borrows_aim
    set_aim(state, row, parent.aim)
    state.tallies[row].live = 0
    state.tallies[row].pool = start_afresh(state, row)
    begin_births(state, row)
    return row


@routine
def add_children(state: State, row: int) -> None:
    """Give an emitter a row for each child that its particles can start, and so on down."""
    last = row
    while row:
        wanted = state.content.params[state.emitters[row].params].child_rows
        on_death = _add_child(state, row, wanted.on_death, last)
        last = on_death if on_death > 0 else last
        on_hit = _add_child(state, row, wanted.on_hit, last)
        last = on_hit if on_hit > 0 else last
        trail = _add_child(state, row, wanted.trail, last)
        last = trail if trail > 0 else last
        children = state.emitters[row].child_rows
        children.on_death, children.on_hit, children.trail = on_death, on_hit, trail
        row = state.emitters[row].next_kin


@inline
def has_busy_kin(state: State, emitter: EmitterRow) -> bool:
    row = emitter.next_kin
    while row and not (state.tallies[row].live or state.emitters[row].first_flow):
        row = state.emitters[row].next_kin
    return row != 0


@routine
def start_afresh(state: State, row: int) -> int:
    """Set up an emitter that is in no group from its definition and its play. Returns the pool that it needs."""
    emitter, clock = state.emitters[row], state.clock
    owner, params = state.objects[emitter.object], state.content.params[emitter.params]
    emitter.size = 1.0 if params.is_local else emitter.given_size * (owner.scale if params.is_plain else 1.0)
    origin, rotation = part_frame(state, owner, emitter.part)
    emitter.group_size, emitter.rotation = emitter.size, float4(1.0, 0.0, 0.0, 0.0)
    emitter.arm = emitter.base = emitter.arm * 0.0
    emitter.owns_group |= params.follow
    if not params.is_local:
        emitter.rotation = rotation
    join_group(state, emitter, snapped(origin))
    place_emitter(state, row, origin, rotation)

    emitter.created = emitter.last_birth = emitter.frozen_at = clock.now
    emitter.last_anchor, emitter.frozen_epoch, emitter.travel_until = emitter.anchor, clock.epoch, -inf
    emitter.stop_at = clock.now + params.total_seconds if params.total_seconds > 0 else inf
    emitter.endless = params.endless and emitter.generation == 0
    emitter.stopped = params.pacing == Pacing.BURST or emitter.generation > 0
    emitter.in_range = check_range(state, row)
    emitter.frozen, emitter.paused = emitter.endless and not emitter.in_range, False
    if is_paused(state, emitter):
        set_due(state.due.range, row, AT_ONCE)
    emitter.interval, emitter.move_step, emitter.carry = inf, -1, 0.0 if params.is_plain else 1 - 1e-9
    emitter.total_particles = multiplied(params.total_particles, emitter.multiplier) or params.total_particles
    set_rate(state, row, emitter.rate)
    if owner.transient and _is_idle_for_ever(params, emitter):
        stop_emitter(state, row, Ending.ENDED, True)
    first, tint = params.pools, emitter.tint
    first = state.pools[first].tinted if tint.x != 1 or tint.y != 1 or tint.z != 1 else first
    return pool_for(state, emitter, state.pools[first].mirrored if emitter.mirrored else first)


@inline
def burst_of(state: State, emitter: EmitterRow) -> int:
    params = state.content.params[emitter.params]
    if params.is_plain:
        return multiplied(params.initial_particles, emitter.multiplier * state.load.quality)
    return multiplied(min(params.initial_particles, params.max_particles), emitter.multiplier)


@routine
def begin_births(state: State, row: int) -> None:
    emitter = state.emitters[row]
    params = state.content.params[emitter.params]
    clear(emitter.ribbon)
    emitter.emitted, emitter.phantoms, emitter.room = 0, 0, emitter.max_particles
    if params.is_plain and params.max_particles:
        set_due(state.due.capped, row, AT_ONCE)
    if emitter.generation == 0 and burst_of(state, emitter) > 0:
        queue_births(state, row, burst_of(state, emitter), state.clock.now, 0.0)


@routine
def restart_emitter(state: State, row: int) -> None:
    """Begin again, where its owner is now, as if it had made no particles."""
    emitter = state.emitters[row]
    leave_group(state, emitter)
    clear(emitter.pose_glide)
    emitter.restarts = True
    mark_for_migration(state, row, start_afresh(state, row))


@inline
def unlist_emitter(state: State, row: int) -> None:
    unschedule(state, row)
    for due_list in (state.due.range, state.due.trails, state.due.aiming, state.due.capped, state.due.child_flows):
        unlist(due_list, row)


@inline
def _end_ribbon(state: State, emitter: EmitterRow) -> None:
    time = min(emitter.frozen_at if emitter.frozen else state.clock.now, emitter.stop_at)
    emitter.ribbon.end = emitter.anchor + lag_at(state, emitter, time) * (1.0 if state.clock.stepping else 0.0)
    emitter.ribbon.ended = time - emitter.created


@routine
def stop_emitter(state: State, row: int, ending: int, by_host: bool) -> None:
    """End an emitter's births. In retail a stopped endless emitter still freezes; one that the host awaits does not."""
    emitter = state.emitters[row]
    if not emitter.stopped or ending == Ending.DESPAWNED:
        emitter.ending = ending
    if emitter.ribbon.births and not emitter.stopped:
        _end_ribbon(state, emitter)
    emitter.stopped = True
    emitter.awaited |= by_host
    if by_host or state.objects[emitter.object].transient or state.content.params[emitter.params].is_plain:
        emitter.endless = False
        if emitter.frozen:
            set_due(state.due.range, row, AT_ONCE)
    schedule(state, row)


@routine
def remove_emitter(state: State, row: int, ending: int) -> None:
    """Remove an emitter at once, with its children. Those cannot be removed by themselves."""
    emitter = state.emitters[row]
    if emitter.generation == 0:
        event = post(state, state.objects[emitter.object], EventType.EMITTER_FINISHED, emitter.params, emitter.anchor)
        event.serial, event.emitted, event.ending = emitter.serial, emitter.emitted, ending
        remove_children(state, emitter)
        _free(state, row)
        state.counts.emitters -= 1


@inline
def remove_children(state: State, emitter: EmitterRow) -> None:
    while emitter.next_kin:
        child = emitter.next_kin
        emitter.next_kin = state.emitters[child].next_kin
        _free(state, child)


@routine
def _free(state: State, row: int) -> None:
    """Its row is not reused until a migration has taken its particles."""
    emitter = state.emitters[row]
    owner = state.objects[emitter.object]
    while emitter.first_flow:
        flow = emitter.first_flow
        emitter.first_flow = state.child_flows[flow].next
        release(state.child_flows, flow)
    unlist_emitter(state, row)
    if emitter.previous:
        state.emitters[emitter.previous].next = emitter.next
    else:
        owner.first_emitter = emitter.next
    state.emitters[emitter.next].previous = emitter.previous
    owner.emitter_count -= 1
    unlist(state.live_emitters, row)
    pull(state.view.margins, row)
    emitter.serial = 0
    leave_group(state, emitter)
    note_ending(state, emitter.object)
    if state.tallies[row].live or state.tallies[row].pool < 0:
        mark_for_migration(state, row, NO_POOL)
    else:
        release(state.emitters, row)
