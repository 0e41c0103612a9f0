"""Fields: keeps colliders and forces where their entities are, and the colliders in a grid."""

import math

from acecs.components.tables.fields import FieldKind, FieldRow, Fields
from acecs.components.tables.objects import NOWHERE
from acecs.components.tables.state import State
from acecs.jit import (
    append,
    copy,
    dot,
    double3,
    inline,
    kernel,
    least,
    lengthen,
    most,
    reserve,
    rotate,
    routine,
    take,
)
from acecs.systems.collision.contacts import SKIN
from acecs.systems.collision.grid import bucket_at, cells_of
from acecs.systems.collision.rows import remove_field
from acecs.systems.core.interpolation import origin_at, rotation_at, velocity_of

_MOST_CELLS = 64  # A collider that would fill more is tried by every path.
_FINEST_CELL = 0.5  # Metres.


@kernel
def add_field(state: State, row: int, written: FieldRow, is_collider: bool) -> None:
    drop = state.objects[row].collider if is_collider else state.objects[row].force
    remove_field(state, drop)  # There is one only after an interruption.
    added, owner = take(state.fields.rows), state.objects[row]
    copy(state.fields.rows[added], written)
    state.fields.rows[added].object = row
    if is_collider:
        owner.collider = added
    else:
        owner.force = added
    state.fields.count += 1
    state.scratch.fields_changed.count = 1


@kernel
def drop_field(state: State, row: int, is_collider: bool) -> None:
    owner = state.objects[row]
    remove_field(state, owner.collider if is_collider else owner.force)
    owner.collider, owner.force = (0, owner.force) if is_collider else (owner.collider, 0)


@inline
def _sample(state: State, field: FieldRow) -> bool:
    """Returns whether its bounds have changed."""
    owner, low, high = state.objects[field.object], field.low, field.high
    field.origin, field.rotation = origin_at(state, owner, state.clock.now), rotation_at(state, owner, state.clock.now)
    field.up, field.scale = rotate(field.rotation, double3(0.0, 0.0, 1.0)), max(owner.scale, 1e-9)
    field.velocity = velocity_of(state, owner)
    travel = field.velocity * state.tick_length
    if field.kind == FieldKind.PLANE:
        field.high = double3(max(dot(travel, field.up), 0.0) + 2 * SKIN, 0.0, 0.0)
        return False
    extent = field.extent * field.scale
    if field.kind != FieldKind.SPHERE:
        x, y = rotate(field.rotation, double3(extent.x, 0.0, 0.0)), rotate(field.rotation, double3(0.0, extent.y, 0.0))
        extent = most(x, x * -1.0) + most(y, y * -1.0) + most(field.up, field.up * -1.0) * extent.z
    middle = field.origin + rotate(field.rotation, field.middle * field.scale)
    field.low, field.high = (
        middle - extent + least(travel, 0.0) - 2 * SKIN,
        middle + extent + most(travel, 0.0) + 2 * SKIN,
    )
    return dot(field.low - low, field.low - low) + dot(field.high - high, field.high - high) > 0


@inline
def _is_large(fields: Fields, field: FieldRow) -> bool:
    return field.kind == FieldKind.PLANE or cells_of(fields, field.low, field.high)[2] > _MOST_CELLS


@inline
def _choose_cell(fields: Fields) -> None:
    """Twice the typical collider, by a geometric mean, which a few huge ones do not sway."""
    total, count = 0.0, 0
    for place in range(fields.colliders.count):
        field = fields.rows[fields.colliders[place]]
        if field.kind != FieldKind.PLANE:
            edges = field.high - field.low
            total, count = total + math.log(max(edges.x, edges.y, edges.z)), count + 1
    fields.per_metre = 1 / max(2 * math.exp(total / max(count, 1)), _FINEST_CELL)


@routine
def _visit_cells(fields: Fields, filling: bool) -> None:
    """Count the members of each bucket, or else put them in place, from each bucket's end backwards."""
    for place in range(fields.colliders.count):
        field = fields.rows[fields.colliders[place]]
        if not _is_large(fields, field):
            first, last, cells = cells_of(fields, field.low, field.high)
            for number in range(int(cells)):
                bucket = bucket_at(fields, first, last, number)
                fields.cell_starts[bucket] += -1 if filling else 1
                if filling:
                    fields.members[fields.cell_starts[bucket]] = fields.colliders[place]


@routine
def _build_grid(fields: Fields) -> None:
    _choose_cell(fields)
    fields.large.count = fields.cell_starts.count = 0
    fields.low, fields.high = double3(math.inf, math.inf, math.inf), double3(-math.inf, -math.inf, -math.inf)
    for place in range(fields.colliders.count):
        field = fields.rows[fields.colliders[place]]
        if _is_large(fields, field):
            added = append(fields.large)
            fields.large[added] = fields.colliders[place]
        else:
            fields.low, fields.high = least(fields.low, field.low), most(fields.high, field.high)
    buckets = 16
    while buckets < 16 * fields.colliders.count:
        buckets *= 2
    lengthen(fields.cell_starts, buckets + 1)
    _visit_cells(fields, False)
    for bucket in range(buckets):
        fields.cell_starts[bucket + 1] += fields.cell_starts[bucket]
    reserve(fields.members, fields.cell_starts[buckets])
    fields.members.count = fields.cell_starts[buckets]
    _visit_cells(fields, True)


@inline
def _list(state: State, row: int) -> None:
    fields, field = state.fields, state.fields.rows[row]
    if field.kind != FieldKind.NONE and state.objects[field.object].cell != NOWHERE:
        if state.objects[field.object].collider == row:
            listed = fields.colliders
        else:
            listed = fields.customs if field.kind == FieldKind.CUSTOM else fields.forces
        added = append(listed)
        listed[added] = row


@kernel
def sample_fields(state: State) -> None:
    fields, before = state.fields, state.fields.colliders.count
    fields.colliders.count = fields.forces.count = fields.customs.count = 0
    fields.sampled_at, has_changed = state.clock.now, state.scratch.fields_changed.count != 0
    for row in range(1, fields.rows.count):
        if fields.rows[row].kind != FieldKind.NONE:
            has_changed |= _sample(state, fields.rows[row])
            _list(state, row)
    if has_changed or fields.colliders.count != before:
        _build_grid(fields)
    state.scratch.fields_changed.count = 0
