"""Testing a path against all the colliders near it (rule F3)."""

import math
from math import inf

from acecs.components.tables.contacts import Query
from acecs.components.tables.fields import FieldKind, FieldRow, HeightField
from acecs.components.tables.state import State
from acecs.components.trees import next_leaf, start_walk
from acecs.components.triangles import triangle_tree_at
from acecs.jit import Double3, Vec, cross, dot, double3, float_at, inline, length, rotate, routine
from acecs.systems.collision.contacts import SKIN, TOO_NEAR, Shape, bounds_of, meet, note_inside, point_at
from acecs.systems.collision.motion import local_point, moves, parabola_through, pose_at
from acecs.systems.collision.sampling import field_of_leaf
from acecs.systems.core.frames import inverse

_LONGEST_TURN = 0.1  # Radians, over which a parabola in the world is also one in a turning frame.
_MOST_CELLS = 32.0  # Along one path, since all those in its box are looked at.
_MOST_LEGS = 16  # That a tick is cut into for these.


@inline
def _margin(query: Query) -> float:
    return query.radius + TOO_NEAR


@inline
def _local_bounds(query: Query) -> tuple[Vec, Vec]:
    return bounds_of(query.local, query.lasts, _margin(query) / query.scale)


@inline
def cells_between(low: float, high: float, count: int) -> range:
    """Those of so many that reach between two places, which are measured in cells."""
    return range(int(min(max(low, 0.0), count)), int(min(max(high + 1, 0.0), count)))


@inline
def _sweep_tiles(state: State, query: Query, field: FieldRow) -> None:
    tiles, (low, high) = field.tiles, _local_bounds(query)
    extent = double3(tiles.width / 2, tiles.height / 2, field.extent.z)
    for row in cells_between(low.y / tiles.height, high.y / tiles.height, tiles.rows):
        for column in cells_between(low.x / tiles.width, high.x / tiles.width, tiles.columns):
            query.tile = row * tiles.columns + column
            if state.fields.tiles[tiles.first + query.tile]:
                middle = extent * double3(2 * column + 1, 2 * row + 1, 0.0)
                meet(query, Shape.BOX, middle, extent, extent, state.tick_length)


@routine
def _meet_triangle(query: Query, a: Double3, b: Double3, c: Double3, tick: float) -> None:
    """Most are ruled out by their plane alone."""
    face, local = cross(b - a, c - a), query.local
    height, margin = dot(local.start - a, face), _margin(query) / query.scale
    face *= math.copysign(query.lasts, height)
    rise = dot(local.launch, face)
    lowest = abs(height) + min(rise / 2, rise + dot(local.pull, face) * query.lasts, 0.0)
    if lowest <= 0 or lowest * lowest <= margin * margin * dot(cross(b - a, c - a), cross(b - a, c - a)):
        meet(query, Shape.TRIANGLE, a, b, c, tick)


@inline
def _sweep_mesh(state: State, query: Query, field: FieldRow) -> None:
    mesh, (low, high) = triangle_tree_at(field.mesh), _local_bounds(query)
    row, walk = next_leaf(mesh.tree, low, high, start_walk(mesh.tree, low, high))
    while row >= 0:
        triangle = mesh.triangles[row]
        _meet_triangle(query, triangle.a, triangle.b, triangle.c, state.tick_length)
        row, walk = next_leaf(mesh.tree, low, high, walk)


@inline
def _corner(terrain: HeightField, i: int, j: int) -> Vec:
    height = float_at(terrain.heights, i * (terrain.columns + 1) + j) * terrain.unit
    return double3(i * terrain.step_x, terrain.first_y + j * terrain.step_y, height)


@routine
def terrain_cell(terrain: HeightField, i: int, j: int) -> tuple[Vec, Vec, Vec, Vec]:
    """The ends of its diagonal, and then the corners to the right and the left of that."""
    near, across = _corner(terrain, i, j), _corner(terrain, i + 1, j)
    beside, far = _corner(terrain, i, j + 1), _corner(terrain, i + 1, j + 1)
    a, b, c, d = (
        (near, far, across, beside)
        if float_at(terrain.splits, i * terrain.columns + j)
        else (across, beside, far, near)
    )
    return (a, b, c, d) if terrain.step_y > 0 else (b, a, c, d)


@inline
def in_cells(terrain: HeightField, point: Double3) -> Vec:
    return (point - double3(0.0, terrain.first_y, 0.0)) / double3(terrain.step_x, terrain.step_y, 1.0)


@inline
def _starts_underground(query: Query, terrain: HeightField) -> bool:
    start, at = query.local.start, in_cells(terrain, query.local.start)
    if not (0 <= at.x < terrain.rows and 0 <= at.y < terrain.columns):
        return False
    a, b, right, left = terrain_cell(terrain, int(at.x), int(at.y))
    face = cross(b - a, left - a) if cross(b - a, start - a).z > 0 else cross(right - a, b - a)
    if dot(start - a, face) > 0:
        return False
    note_inside(query, dot(start - a, face) * query.scale / length(face), face / length(face), True)
    return True


@inline
def _sweep_terrain(state: State, query: Query, terrain: HeightField) -> None:
    if _starts_underground(query, terrain):
        return
    low, high = _local_bounds(query)
    first, last = in_cells(terrain, low), in_cells(terrain, high)
    for i in cells_between(first.x, last.x, terrain.rows):
        for j in cells_between(min(first.y, last.y), max(first.y, last.y), terrain.columns):
            a, b, right, left = terrain_cell(terrain, i, j)
            if low.z <= max(a.z, b.z, right.z, left.z):
                _meet_triangle(query, a, right, b, state.tick_length)
                _meet_triangle(query, a, b, left, state.tick_length)


@inline
def _enter_frame(state: State, query: Query, field: FieldRow) -> None:
    path, local, lasts = query.path, query.local, query.lasts
    origin, rotation, query.scale = pose_at(state, field, query.time)
    back, shrink, launch = inverse(rotation), 1 / query.scale, path.launch
    local.start = rotate(back, path.start - origin) * shrink
    if moves(state, field) and not query.is_probe and lasts > 0:
        if field.is_turning:
            middle = local_point(state, field, query.time + lasts / 2, point_at(path, lasts / 2))
            end = local_point(state, field, query.time + lasts, point_at(path, lasts))
            local.launch, local.pull = parabola_through(local.start, middle, end, lasts)
            return
        launch -= (field.end.origin - field.start.origin) * state.ticks_per_second
    local.launch, local.pull = rotate(back, launch) * shrink, rotate(back, path.pull) * shrink


@inline
def _longest(state: State, query: Query, field: FieldRow) -> float:
    """The seconds of path that can be tested at once."""
    rate = field.turn * state.ticks_per_second / _LONGEST_TURN if moves(state, field) else 0.0
    if field.kind == FieldKind.HEIGHTS or field.kind == FieldKind.TILES:
        cell = field.terrain.step_x if field.kind == FieldKind.HEIGHTS else field.tiles.width
        rate = max(rate, max(abs(query.local.launch.x), abs(query.local.launch.y)) / (cell * _MOST_CELLS))
    return max(1 / rate, state.tick_length / _MOST_LEGS) if rate * query.lasts > 1.25 else inf


@routine
def _sweep_one(state: State, query: Query, row: int) -> None:
    if row == 0 or row == query.ignored or row == query.also_ignored:
        return
    field, query.field = state.fields.rows[row], row
    _enter_frame(state, query, field)
    longest = _longest(state, query, field) if query.may_shorten else inf
    if longest < query.lasts:
        query.longest = min(query.longest, longest)
    elif field.kind == FieldKind.TILES:
        _sweep_tiles(state, query, field)
    elif field.kind == FieldKind.MESH:
        _sweep_mesh(state, query, field)
    elif field.kind == FieldKind.HEIGHTS:
        _sweep_terrain(state, query, field.terrain)
    else:
        shape = Shape.BOX if field.kind == FieldKind.BOX else Shape.SPHERE
        shape = Shape.PLANE if field.kind == FieldKind.PLANE else shape
        meet(query, shape, field.middle, field.extent, field.extent, state.tick_length)


@routine
def sweep(state: State, query: Query) -> None:
    """Fill in what the query's path meets first, what it starts too near, and what it starts in."""
    fields, index = state.fields, state.fields.colliders
    query.first.field = query.overlap.field = query.inside.field = 0
    query.first.time, query.longest = query.lasts, inf
    query.overlap.distance, query.inside.distance = _margin(query), SKIN
    for place in range(index.endless.count):
        _sweep_one(state, query, field_of_leaf(fields, index.endless[place], False, query.groups))
    low, high = bounds_of(query.path, query.lasts, _margin(query))
    for is_fixed in range(2):
        tree = index.fixed if is_fixed else index.loose
        leaf, walk = next_leaf(tree, low, high, start_walk(tree, low, high))
        while leaf >= 0:
            _sweep_one(state, query, field_of_leaf(fields, tree.leaves[leaf].number, is_fixed != 0, query.groups))
            leaf, walk = next_leaf(tree, low, high, walk)
