"""Pose: carries attached children and emitters along with the objects that have moved (rules P2 and P6)."""

from acecs.components.tables.objects import COMPONENT, NOWHERE, ObjectRow
from acecs.components.tables.particles import EmitterRow, Ending
from acecs.components.tables.state import State
from acecs.jit import Double3, Float4, clear, compose, dot, inline, kernel, length, rotate
from acecs.systems.collision.rows import note_fields_moved
from acecs.systems.core.cells import set_cell
from acecs.systems.core.due_lists import AT_ONCE, is_listed, set_due, unlist
from acecs.systems.core.frames import part_frame
from acecs.systems.core.interpolation import add_displacement, note_jump, note_move
from acecs.systems.emitters.groups import change_group, frame_rotation, snapped
from acecs.systems.emitters.life_cycle import restart_emitter
from acecs.systems.emitters.placement import place_emitter
from acecs.systems.objects.clips import drop_links

_STRAYED = 256.0  # Metres from home, past which float32 offsets would lose a tenth of a millimetre.


@inline
def _glide(state: State, owner: ObjectRow, emitter: EmitterRow, anchor: Double3, rotation: Float4) -> None:
    """Spread a jump from this frame over the coming tick or step, so that a trail has no gaps (rule E16)."""
    clock = state.clock
    if clock.ticking:
        displacement, is_new, emitter.pose_time = emitter.pose_displacement, emitter.pose_time != clock.now, clock.now
    else:
        displacement, is_new, emitter.move_step = emitter.move_displacement, emitter.move_step != clock.step, clock.step
    if is_new:
        clear(displacement)
    pivot = state.objects[owner.pivot].origin if owner.pivot else emitter.origin
    add_displacement(
        displacement, anchor - emitter.anchor, rotation, frame_rotation(state, emitter), emitter.anchor - pivot
    )
    emitter.lagging = True


@inline
def _jump(emitter: EmitterRow) -> None:
    emitter.move_step, emitter.last_anchor = -1, emitter.anchor
    clear(emitter.pose_displacement)


@inline
def _note_travel(state: State, emitter: EmitterRow, distance: float) -> None:
    life, now = state.content.params[emitter.params].longest_life, state.clock.now
    if now > emitter.travel_until:
        emitter.earlier_travel = emitter.travel if now < emitter.travel_until + life else 0.0
        emitter.travel, emitter.travel_until = 0.0, now + life
    emitter.travel += distance


@inline
def _is_being_placed(state: State, owner: ObjectRow, emitter: EmitterRow) -> bool:
    """Whether it came with an entity that has not yet been stepped, and so has never been anywhere else."""
    is_new = owner.born_step == state.clock.step and emitter.created == state.clock.now and not state.clock.stepping
    return is_new and (emitter.source == COMPONENT or owner.transient) and emitter.ending == Ending.ENDED


@inline
def _follow(state: State, owner: ObjectRow, row: int) -> None:
    emitter = state.emitters[row]
    params, anchor, turned_from = state.content.params[emitter.params], emitter.anchor, frame_rotation(state, emitter)
    if params.is_plain and owner.teleported and _is_being_placed(state, owner, emitter):
        restart_emitter(state, row)
        return
    origin, rotation = part_frame(state, owner, emitter.part)
    home = state.groups[emitter.group].home
    if not params.follow and dot(origin - home, origin - home) > _STRAYED * _STRAYED:
        emitter.place_shift += home - snapped(origin)
        change_group(state, row, snapped(origin))
    place_emitter(state, row, origin, rotation)
    if params.is_plain and not params.follow and not emitter.frozen:
        _note_travel(state, emitter, length(emitter.anchor - anchor))
    if params.flows or params.is_local:
        if owner.teleported:
            _jump(emitter)
            emitter.ribbon.strand += not params.follow
            emitter.ribbon.is_joined &= params.follow
        else:
            _glide(state, owner, emitter, anchor, turned_from)
    if state.view.has_viewer or state.view.has_cells or owner.changed_cell:
        set_due(state.due.range, row, AT_ONCE)


@inline
def _hang_children(state: State, owner: ObjectRow) -> None:
    row = owner.first_child
    while row:
        child = state.objects[row]
        origin, rotation = part_frame(state, owner, child.parent_part)
        if not state.clock.ticking:
            note_move(state, child)
        child.origin = origin + rotate(rotation, child.holding_origin)
        child.rotation = compose(rotation, child.holding_rotation)
        if child.cell != owner.cell:
            if child.cell == NOWHERE:
                drop_links(state, row)
            set_cell(state, row, owner.cell)
            child.changed_cell = True
        child.teleported |= owner.teleported
        child.pivot = owner.pivot
        if child.teleported:
            note_jump(state, child)
        set_due(state.due.moved, row, AT_ONCE)
        row = child.sibling


@inline
def _highest_moved(state: State, row: int) -> int:
    """Parents go before their children."""
    highest = row
    while row:
        highest = row if is_listed(state.due.moved, row) else highest
        row = state.objects[row].parent
    return highest


@kernel
def pose(state: State) -> None:
    moved = state.due.moved
    while moved.count:
        row = _highest_moved(state, moved.rows[moved.count - 1])
        unlist(moved, row)
        owner = state.objects[row]
        emitter = owner.first_emitter
        while emitter:
            _follow(state, owner, emitter)
            emitter = state.emitters[emitter].next
        _hang_children(state, owner)
        note_fields_moved(state, owner)
        owner.teleported = owner.changed_cell = False
        owner.pivot = 0
