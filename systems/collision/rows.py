"""Adding and removing a collider or a force, and noting that one has moved."""

from acecs.components.tables.fields import FieldKind, FieldRow, Fields, TileMap
from acecs.components.tables.objects import ObjectRow
from acecs.components.tables.state import State
from acecs.jit import append, copy, inline, kernel, lengthen, release, reserve, routine, take


@inline
def _loosen(fields: Fields, row: int) -> None:
    fields.rows[row].is_loose = True
    lengthen(fields.listed, row + 1)
    if not fields.listed[row]:
        place = append(fields.loose)
        fields.loose[place], fields.listed[row] = row, 1


@inline
def _note_change(state: State) -> None:
    """The indexes are then made again before any particle is steered."""
    state.fields.is_stale, state.scratch.fields_changed.count = True, 1
    state.fields.version += 1


@routine
def _note_move(state: State, owner: ObjectRow, row: int) -> None:
    field = state.fields.rows[row]
    if field.scaled_step != state.clock.step:
        field.scaled_step, field.scale_before = state.clock.step, field.scale_after
    field.scale_after = owner.scale
    state.fields.is_stale = True
    _loosen(state.fields, row)
    if owner.teleported:
        field.has_jumped, field.scale_before = True, owner.scale
    if owner.teleported or owner.changed_cell:
        _note_change(state)


@inline
def note_fields_moved(state: State, owner: ObjectRow) -> None:
    if owner.collider:
        _note_move(state, owner, owner.collider)
    if owner.force:
        _note_move(state, owner, owner.force)


@inline
def _free_tiles(fields: Fields, tiles: TileMap) -> None:
    """Those of later maps close the gap."""
    count = tiles.rows * tiles.columns
    fields.tiles.count -= count
    for tile in range(tiles.first, fields.tiles.count):
        fields.tiles[tile] = fields.tiles[tile + count]
    for row in range(fields.rows.count):
        if fields.rows[row].tiles.first > tiles.first:
            fields.rows[row].tiles.first -= count


@routine
def remove_field(state: State, row: int) -> None:
    if row:
        fields = state.fields
        if fields.rows[row].kind == FieldKind.TILES:
            _free_tiles(fields, fields.rows[row].tiles)
        fields.rows[row].kind = fields.rows[row].serial = FieldKind.NONE.value
        release(fields.rows, row)
        fields.count -= 1
        _note_change(state)


@kernel
def add_field(state: State, row: int, written: FieldRow, is_collider: bool) -> None:
    """In place of any that the object has. The caller fills in a map's tiles."""
    fields, owner, tiles = state.fields, state.objects[row], written.tiles.rows * written.tiles.columns
    reserve(fields.tiles, fields.tiles.count + tiles)
    remove_field(state, owner.collider if is_collider else owner.force)
    added = take(fields.rows)
    field = fields.rows[added]
    copy(field, written)
    fields.count, fields.serial = fields.count + 1, fields.serial + 1
    field.object, field.serial, field.has_jumped = row, fields.serial, True
    field.scale_before = field.scale_after = owner.scale
    field.tiles.first, fields.tiles.count = fields.tiles.count, fields.tiles.count + tiles
    owner.collider, owner.force = (added, owner.force) if is_collider else (owner.collider, added)
    _loosen(fields, added)
    _note_change(state)


@kernel
def drop_field(state: State, row: int, is_collider: bool) -> None:
    owner = state.objects[row]
    remove_field(state, owner.collider if is_collider else owner.force)
    owner.collider, owner.force = (0, owner.force) if is_collider else (owner.collider, 0)
