"""Finding the colliders near a path."""

import math

from acecs.components.tables.fields import Aiming, Contact, FieldKind, FieldRow, Fields, Path
from acecs.components.tables.state import State
from acecs.jit import (
    Double3,
    Vec,
    dot,
    double3,
    inline,
    joined,
    least,
    most,
    narrowed,
    none_negative,
    padded,
    routine,
    vectorized,
)
from acecs.systems.collision.contacts import SKIN, meet
from acecs.systems.core.selection import list_chosen


@inline
def cells_of(fields: Fields, low: Double3, high: Double3) -> tuple[Vec, Vec, float]:
    """The first and last cells of a box, and how many it touches."""
    first, last = low * fields.per_metre, high * fields.per_metre
    first = double3(math.floor(first.x), math.floor(first.y), math.floor(first.z))
    last = double3(math.floor(last.x), math.floor(last.y), math.floor(last.z))
    spans = last - first + 1.0
    return first, last, spans.x * spans.y * spans.z


@inline
def bucket_at(fields: Fields, first: Double3, last: Double3, number: int) -> int:
    """That of a box's cell of this number."""
    wide, deep = int(last.x - first.x) + 1, int(last.y - first.y) + 1
    x, y, z = int(first.x), int(first.y), int(first.z)
    if number:
        x, y, z = x + number % wide, y + number // wide % deep, z + number // (wide * deep)
    return (x * 73856093 ^ y * 19349663 ^ z * 83492791) & (fields.cell_starts.count - 2)


@inline
def _overlap(low: Double3, high: Double3, other_low: Double3, other_high: Double3) -> bool:
    return none_negative(joined(least(high - other_low, other_high - low), 0.0))


@routine
def _try(state: State, collider: FieldRow, path: Path, contact: Contact) -> None:
    velocity = collider.velocity * (0.0 if state.prewarming else 1.0)
    origin = collider.origin + velocity * min(max(path.time - state.fields.sampled_at, 0.0), state.tick_length)
    start = path.home + path.position - origin
    if meet(collider, start, path.launch - velocity, path.pull, state.tick_length, contact):
        contact.velocity, contact.entity = velocity, state.objects[collider.object].entity


@inline
def _is_near(collider: FieldRow, low: Double3, high: Double3) -> bool:
    if collider.kind != FieldKind.PLANE:
        return _overlap(low, high, collider.low, collider.high)
    lowest = least((low - collider.origin) * collider.up, (high - collider.origin) * collider.up)
    return lowest.x + lowest.y + lowest.z < collider.high.x  # How far it can rise.


@inline
def _bounds(path: Path) -> tuple[Vec, Vec]:
    """From its home."""
    control, end = path.launch * (path.lasts * 0.5), (path.launch + path.pull * path.lasts) * path.lasts
    return path.position + least(least(control, end), 0.0), path.position + most(most(control, end), 0.0)


@inline
def find_contact(state: State, path: Path, contact: Contact) -> bool:
    """Whether a path meets any collider before it ends. Of two at once, the first to be listed counts."""
    fields, lasts = state.fields, path.lasts
    lowest, highest = _bounds(path)
    low, high = path.home + lowest, path.home + highest
    contact.time = lasts
    for place in range(fields.large.count):
        if _is_near(fields.rows[fields.large[place]], low, high):
            _try(state, fields.rows[fields.large[place]], path, contact)
    if fields.members.count and _overlap(low, high, fields.low, fields.high):
        _search_grid(state, path, most(low, fields.low), least(high, fields.high), contact)
    return contact.time < lasts


@routine
def _search_grid(state: State, path: Path, low: Double3, high: Double3, contact: Contact) -> None:
    fields = state.fields
    first, last, cells = cells_of(fields, low, high)
    is_long = cells > fields.members.count  # Then it is quicker to look at all.
    for number in range(1 if is_long else int(cells)):
        bucket = 0 if is_long else bucket_at(fields, first, last, number)
        for place in range(
            fields.cell_starts[bucket], fields.members.count if is_long else fields.cell_starts[bucket + 1]
        ):
            collider = fields.rows[fields.members[place]]
            if _overlap(low, high, collider.low, collider.high):
                _try(state, collider, path, contact)


@inline
def _mark_near_plane(plane: FieldRow, aiming: Aiming) -> None:
    up = narrowed(plane.up)
    for i in padded(aiming.count):
        path = aiming.paths[i]
        rise, bend = dot(path.launch, up) * path.lasts, dot(path.pull, up) * path.lasts * path.lasts
        dip = dot(path.position, up) + min(rise * 0.5, rise + bend, 0.0)
        aiming.near[i].target |= dot(path.home - plane.origin, plane.up) + dip < plane.high.x


@inline
def _mark_near_box(low: Double3, high: Double3, aiming: Aiming) -> None:
    for i in padded(aiming.count):
        path = aiming.paths[i]
        lowest, highest = _bounds(path)
        gaps = least(highest - narrowed(low - path.home), narrowed(high - path.home) - lowest)
        aiming.near[i].target |= min(gaps.x, gaps.y, gaps.z) >= -SKIN


@vectorized
def list_near(state: State, aiming: Aiming) -> int:
    """Put the due paths that may meet a collider in `aiming.near`, and count them."""
    fields, near = state.fields, aiming.near
    for i in padded(aiming.count):
        near[i].target = 0
    for place in range(fields.large.count):
        collider = fields.rows[fields.large[place]]
        if collider.kind == FieldKind.PLANE:
            _mark_near_plane(collider, aiming)
        else:
            _mark_near_box(collider.low, collider.high, aiming)
    if fields.members.count:
        _mark_near_box(fields.low, fields.high, aiming)
    for i in padded(aiming.count):
        near[i].target &= aiming.paths[i].is_due
    return list_chosen(near, aiming.count)
