"""An object's part rows: shared with its Setup until something changes them."""

from acecs.components.tables.content import Action
from acecs.components.tables.objects import ObjectRow
from acecs.components.tables.state import State
from acecs.jit import copy, inline, lengthen, reserve, routine
from acecs.systems.core.due_lists import AT_ONCE, set_due
from acecs.systems.core.frames import part_pose, part_row


@inline
def mark_moved(state: State, row: int) -> None:
    """Have the next pose phase move whatever hangs on this object."""
    owner = state.objects[row]
    if owner.first_emitter or owner.first_child or owner.collider or owner.force:
        set_due(state.due.moved, row, AT_ONCE)
    else:
        owner.teleported = owner.changed_cell = False
        owner.pivot = 0


@inline
def part_span(owner: ObjectRow, part: int) -> range:
    """All parts for -1; else that part, or none if the object lacks it."""
    return range(max(part, 0), owner.part_count if part < 0 else min(part + 1, owner.part_count))


@routine
def release_parts(state: State, owner: ObjectRow) -> None:
    if owner.owns_parts and owner.part_count:
        state.parts[owner.first_part].next = state.spare_parts[owner.part_count]
        state.spare_parts[owner.part_count] = owner.first_part
        state.parts.released += owner.part_count
    owner.owns_parts = False


@routine
def own_parts(state: State, owner: ObjectRow, count: int) -> None:
    """Give an object `count` part rows of its own, keeping the values of those that it has."""
    if owner.owns_parts and count == owner.part_count:
        return
    lengthen(state.spare_parts, count + 1)
    first = state.spare_parts[count]
    if first:
        state.spare_parts[count] = state.parts[first].next
        state.parts.released -= count
    else:
        first = state.parts.count
        reserve(state.parts, first + count)
        state.parts.count = first + count
    for part in range(count):
        copy(
            state.parts[first + part],
            part_row(state, owner, part) if part < owner.part_count else state.content.parts[0],
        )
    release_parts(state, owner)
    owner.first_part, owner.part_count, owner.owns_parts = first, count, True


@routine
def hold_pose(state: State, owner: ObjectRow) -> None:
    """Keep the parts where the animation has them, for when it no longer does (rule P2)."""
    own_parts(state, owner, owner.part_count)
    for index in range(owner.part_count):
        part = state.parts[owner.first_part + index]
        part.origin, part.rotation = part_pose(state, owner, index)
    owner.frame = 0


@routine
def take_placement(state: State, owner: ObjectRow) -> None:
    """Pose the parts that it owns as its Setup has them."""
    setup = state.content.setups[owner.setup]
    for index in range(min(owner.part_count, setup.part_count) if owner.owns_parts else 0):
        part, placed = state.parts[owner.first_part + index], state.content.parts[setup.first_part + index]
        part.origin, part.rotation = placed.origin, placed.rotation


@routine
def set_ramped(state: State, row: int, action: int, part: int, value: float) -> None:
    """Write the value that a ramp drives (rules H2 to H4)."""
    owner = state.objects[row]
    if action == Action.SCALE:
        owner.scale = value
        mark_moved(state, row)
        return
    if action == Action.TRANSLUCENCY and owner.cloaked:
        return
    own_parts(state, owner, owner.part_count)
    for index in part_span(owner, part):
        target = state.parts[owner.first_part + index]
        if action == Action.LUMINOSITY:
            target.luminosity = value
        elif action == Action.DIFFUSE:
            target.diffuse = value
        else:
            target.translucency = max(value, owner.min_translucency) if part < 0 else value
            target.no_draw = target.translucency == 1.0
