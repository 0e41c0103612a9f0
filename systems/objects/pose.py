"""Pose: carries attached children and emitters along with the objects that have moved (rules P2 and P6)."""

from acecs.components.tables.objects import ObjectRow
from acecs.components.tables.particles import EmitterRow
from acecs.components.tables.state import State
from acecs.jit import Double3, compose, dot, inline, kernel, rotate
from acecs.systems.shared.cells import set_cell
from acecs.systems.shared.due_lists import AT_ONCE, is_listed, set_due, unlist
from acecs.systems.shared.emitters import place_emitter
from acecs.systems.shared.frames import part_frame
from acecs.systems.shared.groups import change_group, snapped

_STRAYED = 256.0  # Metres from home, past which float32 offsets would lose a tenth of a millimetre.


@inline
def _glide(state: State, emitter: EmitterRow, back: Double3) -> None:
    """Spread a jump of the anchor over the coming tick or step, so that a trail has no gaps (rule E16)."""
    if state.clock.ticking:
        emitter.pose_lag = emitter.pose_lag + back if emitter.pose_time == state.clock.now else back
        emitter.pose_time = state.clock.now
    else:
        emitter.move_lag = emitter.move_lag + back if emitter.move_step == state.clock.step else back
        emitter.move_step = state.clock.step
    emitter.lagging = True


@inline
def _jump(emitter: EmitterRow) -> None:
    emitter.move_step, emitter.pose_lag, emitter.last_anchor = -1, emitter.pose_lag * 0.0, emitter.anchor


@inline
def _follow(state: State, owner: ObjectRow, row: int) -> None:
    emitter = state.emitters[row]
    params, before = state.content.params[emitter.params], emitter.anchor
    origin, rotation = part_frame(state, owner, emitter.part)
    home = state.groups[emitter.group].home
    if not params.follow and dot(origin - home, origin - home) > _STRAYED * _STRAYED:
        emitter.place_shift += home - snapped(origin)
        change_group(state, row, snapped(origin))
    place_emitter(state, row, origin, rotation)
    if params.flows:
        if owner.teleported:
            _jump(emitter)
        else:
            _glide(state, emitter, before - emitter.anchor)
    if state.view.has_viewer or state.view.has_cells or owner.changed_cell:
        set_due(state.due.range, row, AT_ONCE)


@inline
def _hang_children(state: State, owner: ObjectRow) -> None:
    row = owner.first_child
    while row:
        child = state.objects[row]
        origin, rotation = part_frame(state, owner, child.parent_part)
        child.origin = origin + rotate(rotation, child.holding_origin)
        child.rotation = compose(rotation, child.holding_rotation)
        if child.cell != owner.cell:
            set_cell(state, row, owner.cell)
            child.changed_cell = True
        child.teleported |= owner.teleported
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
        owner.teleported = owner.changed_cell = False
