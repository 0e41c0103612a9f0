"""Making, stopping and removing emitters (rule E10)."""

from math import inf

from acecs.components import limits
from acecs.components.tables.content import EmitterParams, Pacing
from acecs.components.tables.objects import ObjectRow, PlayContext
from acecs.components.tables.particles import NO_CHILD, NO_POOL, EmitterRow, Ending
from acecs.components.tables.state import EventType, State
from acecs.jit import (
    Double3,
    clear,
    dot,
    float4,
    inline,
    release,
    reserve,
    routine,
    take,
)
from acecs.systems.core.due_lists import AT_ONCE, note_ending, set_due, unlist
from acecs.systems.core.event_queue import note_cut, post
from acecs.systems.core.frames import part_frame
from acecs.systems.core.heaps import pull
from acecs.systems.core.interpolation import lag_at
from acecs.systems.core.rng import branch
from acecs.systems.emitters.controls import controls_of, shown_tint
from acecs.systems.emitters.groups import join_group, leave_group, snapped
from acecs.systems.emitters.pacing import begin_births, multiplied, schedule, set_rate, unschedule
from acecs.systems.emitters.placement import check_range, is_paused, place_emitter, pool_for, set_aim
from acecs.systems.emitters.pools import mark_for_migration


@inline
def find_emitter(state: State, owner: ObjectRow, id: int) -> int:
    row = owner.first_emitter if id else 0
    while row and state.emitters[row].id != id:
        row = state.emitters[row].next
    return row


@inline
def _take_emitter(state: State, owner_row: int) -> int:
    reserve(state.populations, state.emitters.count + 1)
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
    emitter.opacity, emitter.given_speed, emitter.sprite = context.opacity, context.speed, context.sprite
    emitter.borrows_aim = not context.aim.is_set
    set_aim(state, row, owner.aim if emitter.borrows_aim else context.aim)
    state.populations[row].live = 0
    state.populations[row].pool = start_afresh(state, row)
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
    child.opacity, child.given_speed, child.borrows_aim = parent.opacity, parent.given_speed, parent.borrows_aim
    set_aim(state, row, parent.aim)
    state.populations[row].live = 0
    state.populations[row].pool = start_afresh(state, row)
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
    while row and not (state.populations[row].live or state.emitters[row].first_flow):
        row = state.emitters[row].next_kin
    return row != 0


@inline
def _choose_mesh(state: State, row: int) -> None:
    """One with a sprite has a group and blocks to itself, so that Python can give it another mesh afterwards."""
    emitter = state.emitters[row]
    emitter.mesh, emitter.kind = state.content.params[emitter.params].mesh, 2 * emitter.params
    if emitter.sprite:
        emitter.kind, emitter.owns_group, state.scratch.needs_python = 2 * row + 1, True, True
        set_due(state.new_sprites, row, AT_ONCE)


@routine
def start_afresh(state: State, row: int) -> int:
    """Set up an emitter that is in no group from its definition and its play. Returns the pool that it needs."""
    emitter, clock = state.emitters[row], state.clock
    owner, params = state.objects[emitter.object], state.content.params[emitter.params]
    controls, scale = controls_of(state, emitter), owner.scale if params.is_plain else 1.0
    emitter.size = 1.0 if params.is_local else emitter.given_size * scale * controls.size
    emitter.speed = emitter.given_speed * controls.speed
    _choose_mesh(state, row)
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
    first, tint = params.pools, shown_tint(state, emitter) - 1.0
    first = state.pools[first].tinted if dot(tint, tint) > 0 else first
    return pool_for(state, emitter, state.pools[first].mirrored if emitter.mirrored else first)


@routine
def restart_emitter(state: State, row: int) -> None:
    """Begin again, where its owner is now, as if it had made no particles."""
    emitter = state.emitters[row]
    leave_group(state, emitter)
    clear(emitter.pose_displacement)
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
    unlist(state.new_sprites, row)
    pull(state.view.margins, row)
    emitter.serial = 0
    leave_group(state, emitter)
    note_ending(state, emitter.object)
    if state.populations[row].live or state.populations[row].pool < 0:
        mark_for_migration(state, row, NO_POOL)
    else:
        release(state.emitters, row)
