"""Activation: objects come, start their defaults, are moved and joined, and go (rules S10, E11, P1 and P6)."""

from math import inf

from acecs.components.tables.objects import NO_TYPE, NOWHERE, ObjectRow
from acecs.components.tables.particles import Ending
from acecs.components.tables.state import State
from acecs.jit import F64, I64, Double3, Double4, dot, double3, double4, inline, kernel, release, routine, take
from acecs.systems.collision.rows import remove_field
from acecs.systems.core.cells import set_cell
from acecs.systems.core.due_lists import AT_ONCE, note_ending, set_due, tick_group, unlist
from acecs.systems.core.interpolation import note_jump, note_move
from acecs.systems.core.rng import branch
from acecs.systems.emitters.life_cycle import remove_emitter, stop_emitter
from acecs.systems.objects.clips import drop_clips, drop_links, start_setup_clips
from acecs.systems.objects.families import list_family
from acecs.systems.objects.parts import mark_moved, release_parts
from acecs.systems.objects.script_queue import EVERY_SOURCE, cancel, enqueue, remove_delay
from acecs.systems.objects.spawn_keys import rehash, spawn_key

SAME_CELL = -2


@kernel
def spawn(
    state: State,
    entity: int,
    guid: int,
    asset: int,
    setup_row: int,
    origin: Double3,
    rotation: Double4,
    scale: float,
    cell: int,
    static: bool,
    layer: int,
    transient: bool,
) -> int:
    """Make an object, posed, with its Setup's default script queued. Returns its row. `asset` is a number for it."""
    row = take(state.objects)
    owner, setup = state.objects[row], state.content.setups[setup_row]
    owner.entity, owner.guid, owner.setup, owner.transient = entity, guid, setup_row, transient
    owner.key = branch(state.seed, guid) if guid else spawn_key(state, asset, origin)
    owner.origin, owner.rotation, owner.scale, owner.static = origin, rotation, scale, static
    owner.script_table, owner.default_type = setup.script_table, NO_TYPE
    owner.born_step, owner.moved_step = state.clock.step, -2
    set_cell(state, row, cell)
    owner.first_part, owner.part_count, owner.default_script = setup.first_part, setup.part_count, setup.default_script
    owner.refire_after, owner.refire_at, owner.layer = -1.0, inf, layer
    if setup.part_count:
        set_due(state.with_parts, row, AT_ONCE)
    if setup.light_count:
        set_due(state.with_lights, row, AT_ONCE)
    owner.motion_table = setup.motion_table
    start_setup_clips(state, row)
    if setup.default_script:
        enqueue(state, row, setup.default_script, state.content.neutral, 0)
    note_ending(state, row)
    return row


@inline
def _move(state: State, row: int, origin: Double3, rotation: Double4, teleport: bool) -> None:
    """A rotation of zeros changes nothing."""
    owner = state.objects[row]
    note_move(state, owner)
    owner.origin = origin
    if dot(rotation, rotation) > 0 and dot(rotation - owner.rotation, rotation - owner.rotation) > 0:
        owner.rotation, owner.pivot = rotation, row
    if teleport or (owner.born_step == state.clock.step and not owner.placed):
        owner.teleported, owner.placed = True, owner.placed or teleport
        note_jump(state, owner)
    state.scratch.needs_python |= teleport  # Settled at once, so that a further move in this frame leaves its trail.
    mark_moved(state, owner.parent or row)  # An attached child stays where its parent holds it.


@kernel
def move(state: State, row: int, origin: Double3, rotation: Double4, cell: int, teleport: bool) -> None:
    if cell != SAME_CELL and cell != state.objects[row].cell:
        if state.objects[row].cell == NOWHERE:
            drop_links(state, row)
        set_cell(state, row, cell)
        state.objects[row].changed_cell = True
    _move(state, row, origin, rotation, teleport)


@kernel
def move_many(state: State, rows: I64, origins: F64, rotations: F64, teleport: bool) -> None:
    """The arrays are flat; `rotations` may be empty."""
    for index in range(rows.size):
        if rows[index]:
            rotation, at = double4(0.0, 0.0, 0.0, 0.0), 4 * index
            if rotations.size:
                rotation = double4(rotations[at], rotations[at + 1], rotations[at + 2], rotations[at + 3])
            at = 3 * index
            _move(state, rows[index], double3(origins[at], origins[at + 1], origins[at + 2]), rotation, teleport)


@routine
def _detach(state: State, row: int) -> None:
    child = state.objects[row]
    if not child.parent:
        return
    parent = state.objects[child.parent]
    if parent.first_child == row:
        parent.first_child = child.sibling
    else:
        state.objects[child.elder].sibling = child.sibling
    state.objects[child.sibling or parent.first_child].elder = child.elder
    child.parent = child.sibling = child.elder = 0


@kernel
def send_children_away(state: State, row: int) -> None:
    """Take what an object holds out of the world (rule N7)."""
    while state.objects[row].first_child:
        child = state.objects[row].first_child
        _detach(state, child)
        set_cell(state, child, NOWHERE)
        state.objects[child].changed_cell = True
        mark_moved(state, child)


@kernel
def attached_depth(state: State, row: int, parent_row: int) -> int:
    """The most ancestors that any object would have if one were hung on another; -1 if that would make a loop."""
    depth = list_family(state, row)
    while parent_row:
        if parent_row == row:
            return -1
        depth, parent_row = depth + 1, state.objects[parent_row].parent
    return depth


@kernel
def attach(state: State, row: int, parent_row: int, part: int, origin: Double3, rotation: Double4) -> None:
    """Hang an object on another, after its other children; or on nothing, for parent 0."""
    _detach(state, row)
    if not parent_row:
        return
    child, parent = state.objects[row], state.objects[parent_row]
    child.parent, child.parent_part, child.holding_origin, child.holding_rotation = parent_row, part, origin, rotation
    child.teleported = True
    if part >= parent.part_count:
        state.counts.misplaced += 1
        state.scratch.needs_python = True
    if parent.first_child:
        child.elder = state.objects[parent.first_child].elder
        state.objects[child.elder].sibling = row
    else:
        parent.first_child = row
    state.objects[parent.first_child].elder = row
    mark_moved(state, parent_row)


@routine
def _silence(state: State, owner: ObjectRow, fade: bool, ending: int) -> None:
    cancel(state, owner, EVERY_SOURCE)
    row = owner.first_emitter
    while row:
        following = state.emitters[row].next
        if fade:
            stop_emitter(state, row, ending, True)
        else:
            remove_emitter(state, row, ending)
        row = following


@kernel
def stop(state: State, row: int, fade: bool) -> None:
    _silence(state, state.objects[row], fade, Ending.STOPPED if fade else Ending.DESTROYED)
    state.objects[row].halted, state.objects[row].unstarted = True, 0
    note_ending(state, row)


@kernel
def despawn(state: State, row: int, fade: bool) -> None:
    """Remove an object. With `fade` it stays as a ghost, in its last pose, until its particles have finished."""
    owner = state.objects[row]
    owner.frozen = False
    _silence(state, owner, fade, Ending.DESPAWNED)
    while owner.first_delay:
        remove_delay(state, owner, 0, owner.first_delay)
    while owner.first_child:
        _detach(state, owner.first_child)
    _detach(state, row)
    drop_clips(state, owner)
    remove_field(state, owner.collider)
    remove_field(state, owner.force)
    if owner.mover:
        release(state.movers, owner.mover)
    owner.collider = owner.force = owner.mover = 0
    lists = tick_group(state, owner)
    for due_list in (
        lists.animation,
        lists.scripts,
        lists.delays,
        state.due.endings,
        state.due.moved,
        state.with_parts,
        state.with_lights,
    ):
        unlist(due_list, row)
    owner.ghost, owner.transient, owner.retired = True, owner.first_emitter != 0, False
    if owner.first_emitter:
        set_due(state.ghosts, row, AT_ONCE)
    else:
        unlist(state.ghosts, row)
        set_cell(state, row, NOWHERE)
        release_parts(state, owner)
        release(state.objects, row)


@kernel
def forget_old_spawns(state: State) -> None:
    rehash(state)
