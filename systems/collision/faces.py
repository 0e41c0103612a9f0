"""Whether all that a path can reach of a collider is one flat face, which `blocks` can then settle."""

import math
from math import inf

from acecs.components.tables.contacts import Nearby
from acecs.components.tables.fields import Aiming, FieldKind, FieldRow, Fields, Path
from acecs.components.tables.state import State
from acecs.jit import (
    Double3,
    Float3,
    Vec,
    as_f32,
    as_i32,
    choose,
    cross,
    dot,
    double3,
    f32,
    float3,
    floored,
    inline,
    length,
    magnitudes,
    narrowed,
    padded,
    pick,
    quaternion,
    rotate,
    routine,
    vectorized,
)
from acecs.systems.collision.contacts import SKIN, TOO_NEAR
from acecs.systems.collision.motion import moves
from acecs.systems.collision.sweeping import cells_between, in_cells, terrain_cell
from acecs.systems.core.frames import inverse

_MOST_CELLS = 36  # That are looked at about one path.


@inline
def offer(near: Nearby, row: int, is_near: bool, is_flat: bool, normal: Float3, height: f32) -> None:
    """A surface that stands still."""
    is_near &= near.is_asleep == 0
    is_only = is_near & is_flat & (height >= near.radius + as_f32(TOO_NEAR)) & (near.gap + near.radius >= near.reach)
    near.is_crowded |= is_near & (not is_only)
    near.normal, near.field = choose(is_only, normal, near.normal), pick(is_only, as_i32(row), near.field)
    near.gap = pick(is_only, height - near.radius - as_f32(SKIN), near.gap)


@inline
def _place_in(field: FieldRow, path: Path) -> Vec:
    """In its axes, but in metres."""
    return rotate(inverse(field.seen.rotation), path.home - field.seen.origin + path.position)


@inline
def _offer_box(field: FieldRow, row: int, path: Path, near: Nearby) -> None:
    """It is flat to a path that stays within the edges of one face."""
    place, reach = _place_in(field, path), near.reach
    beyond = narrowed(magnitudes(place) - field.extent * field.seen.scale)
    x, y, z = beyond.x > -reach, beyond.y > -reach, beyond.z > -reach
    signs = narrowed(place)
    face = float3(
        math.copysign(as_f32(x), signs.x), math.copysign(as_f32(y), signs.y), math.copysign(as_f32(z), signs.z)
    )
    height, turn = max(beyond.x, beyond.y, beyond.z), field.seen.rotation
    normal = rotate(quaternion(as_f32(turn.x), narrowed(turn.tail)), face)
    offer(near, row, height < reach, (x ^ y ^ z) & (not (x & y)), normal, height)


@vectorized
def offer_box_to_all(field: FieldRow, row: int, aiming: Aiming) -> None:
    for i in padded(aiming.count):
        _offer_box(field, row, aiming.paths[i], aiming.nearby[i])


@inline
def _offer_tiles(fields: Fields, row: int, path: Path, near: Nearby) -> None:
    """They are flat if those within reach fill whole rows, or whole columns, to one side."""
    field = fields.rows[row]
    tiles, place = field.tiles, _place_in(field, path)
    width, height = tiles.width * field.seen.scale, tiles.height * field.seen.scale
    size = double3(width, height, 1.0)
    low, high = floored((place - near.reach) / size), floored((place + near.reach) / size)
    columns, rows = high.x - low.x + 1, high.y - low.y + 1
    if not columns * rows <= _MOST_CELLS:
        near.is_crowded = 1
        return
    count, left, right, bottom, top = 0, inf, -inf, inf, -inf
    for y in cells_between(low.y, high.y, tiles.rows):
        for x in cells_between(low.x, high.x, tiles.columns):
            if fields.tiles[tiles.first + y * tiles.columns + x]:
                count, left, right, bottom, top = count + 1, min(left, x), max(right, x + 1), min(bottom, y), y + 1
    if count:
        is_across = count == columns * (top - bottom)
        at, first, last = (
            (place.y, bottom * height, top * height) if is_across else (place.x, left * width, right * width)
        )
        side = 1.0 if at > last else -1.0
        normal = rotate(field.seen.rotation, double3(0.0, side, 0.0) if is_across else double3(side, 0.0, 0.0))
        offer(
            near, row, True, is_across or count == rows * (right - left), narrowed(normal), max(at - last, first - at)
        )


@inline
def _inside_edge(start: Double3, end: Double3, normal: Double3) -> float:
    """How far the origin is. Corners are measured from the particle."""
    return dot(cross(start, end), normal) / length(end - start)


@routine
def _offer_triangle(field: FieldRow, row: int, a: Double3, b: Double3, c: Double3, near: Nearby) -> None:
    face, scale = cross(b - a, c - a), field.seen.scale
    normal = face * (1 / max(length(face), 1e-150))
    height = -dot(a, normal) * scale
    if height < 0:
        near.is_crowded = 1
    elif height < near.reach:
        inside = min(_inside_edge(a, b, normal), _inside_edge(b, c, normal), _inside_edge(c, a, normal)) * scale
        normal = rotate(field.seen.rotation, normal)
        offer(near, row, not inside < -near.reach, inside > near.reach, narrowed(normal), height)


@inline
def _offer_terrain(field: FieldRow, row: int, path: Path, near: Nearby) -> None:
    terrain, place, reach = field.terrain, _place_in(field, path) / field.seen.scale, near.reach / field.seen.scale
    first, last = in_cells(terrain, place - reach), in_cells(terrain, place + reach)
    if not (last.x - first.x + 1) * (abs(last.y - first.y) + 1) <= _MOST_CELLS:
        near.is_crowded = 1
        return
    for i in cells_between(first.x, last.x, terrain.rows):
        for j in cells_between(min(first.y, last.y), max(first.y, last.y), terrain.columns):
            a, b, right, left = terrain_cell(terrain, i, j)
            if place.z - reach <= max(a.z, b.z, right.z, left.z):
                _offer_triangle(field, row, a - place, right - place, b - place, near)
                _offer_triangle(field, row, a - place, b - place, left - place, near)


@routine
def look_at(state: State, row: int, path: Path, near: Nearby) -> None:
    """A collider whose bounds the path may enter."""
    field = state.fields.rows[row]
    if moves(state, field):
        near.is_crowded = 1
    elif near.is_asleep:
        return
    elif field.kind == FieldKind.TILES:
        _offer_tiles(state.fields, row, path, near)
    elif field.kind == FieldKind.BOX:
        _offer_box(field, row, path, near)
    elif field.kind == FieldKind.MESH:
        near.is_crowded = 1  # Most of the cost is in walking its tree, which the sweep would only do again.
    elif field.kind == FieldKind.HEIGHTS:
        _offer_terrain(field, row, path, near)
    else:
        near.is_crowded |= length(_place_in(field, path)) < field.extent.x * field.seen.scale + near.reach
