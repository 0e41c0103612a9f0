"""Fields: keeps colliders and forces where their entities are, and in their indexes. Fixed ones are never visited."""

from acecs.components.tables.fields import FieldKind, FieldRow, Fields
from acecs.components.tables.objects import NOWHERE
from acecs.components.tables.state import State
from acecs.components.trees import add_leaf, build
from acecs.jit import Table, append, inline, kernel, routine
from acecs.systems.collision.motion import sample

_FEW = 4  # So many idle ones may stay loose.


@inline
def _is_endless(field: FieldRow) -> bool:
    return field.kind == FieldKind.PLANE or field.kind == FieldKind.WIND or field.kind == FieldKind.CUSTOM


@inline
def _is_present(state: State, field: FieldRow) -> bool:
    return field.kind != FieldKind.NONE and state.objects[field.object].cell != NOWHERE


@inline
def _loose_row(fields: Fields, place: int) -> FieldRow:
    """Row 0 stands for one whose memory has been given back."""
    return fields.rows[fields.loose[place] if fields.loose[place] < fields.rows.count else 0]


@routine
def _put(rows: Table[int], row: int) -> None:
    place = append(rows)
    rows[place] = row


@inline
def _sample_loose(state: State) -> int:
    """Returns how many could be fixed."""
    fields, idle = state.fields, 0
    for place in range(fields.loose.count):
        field = _loose_row(fields, place)
        if field.kind != FieldKind.NONE and (field.has_jumped or state.clock.ticking):
            was_moving = field.is_moving
            sample(state, field)
            fields.version += field.is_moving and not was_moving and field.kind < FieldKind.WIND
        idle += field.kind == FieldKind.NONE or not (field.is_moving or _is_endless(field))
    return idle


@inline
def _is_on_the_move(state: State, field: FieldRow) -> bool:
    """A move that the host has made may not have begun by the latest tick."""
    return field.is_moving or state.objects[field.object].moved_step == state.clock.step


@inline
def _fix_idle(state: State) -> None:
    fields = state.fields
    fields.colliders.fixed.leaves.count = fields.forces.fixed.leaves.count = fields.loose.count = fields.churn = 0
    fields.listed.count = min(fields.listed.count, fields.rows.count)
    for row in range(1, fields.listed.count):
        field = fields.rows[row]
        field.is_loose = field.kind != FieldKind.NONE and (_is_on_the_move(state, field) or _is_endless(field))
        if field.is_loose:
            _put(fields.loose, row)
        elif _is_present(state, field):
            index = fields.colliders if field.kind < FieldKind.WIND else fields.forces
            add_leaf(index.fixed, field.low, field.high, row)
        fields.listed[row] = field.is_loose
    build(fields.colliders.fixed)
    build(fields.forces.fixed)


@inline
def _index(fields: Fields, row: int) -> None:
    field = fields.rows[row]
    index = fields.colliders if field.kind < FieldKind.WIND else fields.forces
    if _is_endless(field):
        _put(fields.customs if field.kind == FieldKind.CUSTOM else index.endless, row)
        return
    add_leaf(index.loose, field.low, field.high, row)


@inline
def _index_loose(state: State) -> None:
    fields = state.fields
    fields.colliders.loose.leaves.count = fields.colliders.endless.count = 0
    fields.forces.loose.leaves.count = fields.forces.endless.count = fields.customs.count = 0
    fields.is_stale = False
    for place in range(fields.loose.count):
        field = _loose_row(fields, place)
        if _is_present(state, field):
            fields.is_stale |= _is_on_the_move(state, field)
            _index(fields, fields.loose[place])
    build(fields.colliders.loose)
    build(fields.forces.loose)


@kernel
def sample_fields(state: State) -> None:
    fields = state.fields
    fields.sampled_at, state.scratch.fields_changed.count = state.clock.tick * state.tick_length, 0
    if fields.is_stale:
        idle = _sample_loose(state)
        fields.churn += idle
        # Building the fixed trees is put off until the idle ones have cost as much.
        if idle > _FEW and fields.churn >= fields.count // 2:
            _fix_idle(state)
        _index_loose(state)


@inline
def field_of_leaf(fields: Fields, row: int, is_fixed: bool, groups: int) -> int:
    """The row, or 0 if it is not to be met. Memory may have been given back since a fixed tree was built."""
    if row >= fields.rows.count:
        return 0
    field = fields.rows[row]
    return row if field.kind != FieldKind.NONE and field.is_loose != is_fixed and field.group & groups else 0
