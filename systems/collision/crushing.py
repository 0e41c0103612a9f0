"""Which collider gives way when a particle is caught between some, and which it stays with."""

from math import inf

from acecs.components.tables.contacts import Query
from acecs.components.tables.fields import FieldKind, FieldRow
from acecs.components.tables.state import State
from acecs.components.trees import next_leaf, start_walk
from acecs.jit import Vec, inline, length, routine
from acecs.systems.collision.contacts import SKIN
from acecs.systems.collision.motion import local_point, moves, ride, surface_motion, world_point
from acecs.systems.collision.sweeping import sweep

_MOST_NEIGHBOURS = 64  # That are looked at.
_MOST_RIDES = 4  # That are tried.


@inline
def _move_as_one(state: State, field: FieldRow, other: FieldRow) -> bool:
    point = local_point(state, other, 0.0, field.start.origin)
    gap = length(
        world_point(state, other, state.tick_length, point) - world_point(state, field, state.tick_length, point * 0.0)
    )
    return gap < SKIN / 4 and abs(field.turn - other.turn) < 1e-5


@routine
def _firmness(state: State, row: int) -> float:
    """What stands still is firmest. Then comes a level, then a body of many pieces, and then the slower."""
    field, tree, pieces = state.fields.rows[row], state.fields.colliders.loose, 0
    if not moves(state, field):
        return inf
    low, high = field.low - SKIN, field.high + SKIN
    walk = start_walk(tree, low, high)
    for _ in range(_MOST_NEIGHBOURS):
        leaf, walk = next_leaf(tree, low, high, walk)
        if leaf < 0:
            break
        pieces += _move_as_one(state, field, state.fields.rows[tree.leaves[leaf].number])
    is_level = field.kind != FieldKind.BOX and field.kind != FieldKind.SPHERE
    return is_level * 2 * _MOST_NEIGHBOURS + pieces + 1 / (2 + length(field.velocity) + length(field.spin))


@inline
def firmer(state: State, row: int, other: int) -> int:
    return row if _firmness(state, row) >= _firmness(state, other) else other


@routine
def firmest(state: State, query: Query) -> int:
    """Of the colliders that a path has met."""
    chosen = query.first.field
    for i in range(query.constraint_count):
        chosen = firmer(state, chosen, query.constraints[i].field)
    return chosen


@routine
def crusher(state: State, query: Query) -> int:
    """The least firm of those that move against the firmest; or 0."""
    rows, kept, chosen = state.fields.rows, firmest(state, query), 0
    for i in range(query.constraint_count):
        row = query.constraints[i].field
        if moves(state, rows[row]) and not _move_as_one(state, rows[row], rows[kept]):
            chosen = row if chosen == 0 or firmer(state, chosen, row) == chosen else chosen
    return chosen


@routine
def wedge(state: State, query: Query, row: int, seconds: float) -> Vec:
    """Have a path go with a collider, or with a firmer one into which that would take it. Returns its velocity."""
    path, passed = query.path, 0
    query.lasts, query.radius, query.may_shorten, query.is_newborn = seconds, 0.0, False, False
    for tries in range(_MOST_RIDES):
        field = state.fields.rows[row]
        path.launch, path.pull = ride(
            state, field, query.time, local_point(state, field, query.time, path.start), seconds
        )
        query.ignored, query.also_ignored = row, passed
        sweep(state, query)
        if not query.first.field or tries == _MOST_RIDES - 1:
            break
        row, passed = (
            (row, query.first.field) if firmer(state, row, query.first.field) == row else (query.first.field, row)
        )
    return surface_motion(state, state.fields.rows[row], query.time, path.start)[0]
