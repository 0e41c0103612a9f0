"""Finding the colliders near a path."""

import math

from acecs.components.tables.fields import Contact, FieldKind, FieldRow, Fields, Flight
from acecs.components.tables.state import State
from acecs.jit import Double3, Vec, double3, inline, joined, least, most, none_negative, routine
from acecs.systems.collision.contacts import meet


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
def _try(state: State, collider: FieldRow, flight: Flight, contact: Contact) -> None:
    velocity = collider.velocity * (0.0 if state.prewarming else 1.0)
    origin = collider.origin + velocity * min(max(flight.time - state.fields.sampled_at, 0.0), state.tick_length)
    start = flight.home + flight.position - origin
    if meet(collider, start, flight.launch - velocity, flight.pull, state.tick_length, contact):
        contact.velocity, contact.entity = velocity, state.objects[collider.object].entity


@inline
def _is_near(collider: FieldRow, low: Double3, high: Double3) -> bool:
    if collider.kind != FieldKind.PLANE:
        return _overlap(low, high, collider.low, collider.high)
    lowest = least((low - collider.origin) * collider.up, (high - collider.origin) * collider.up)
    return lowest.x + lowest.y + lowest.z < collider.high.x  # How far it can rise.


@inline
def find_contact(state: State, flight: Flight, contact: Contact) -> bool:
    """Whether a flight meets any collider before it ends. Of two at once, the first to be listed counts."""
    fields, lasts = state.fields, flight.lasts
    control, end = flight.launch * (lasts * 0.5), (flight.launch + flight.pull * lasts) * lasts
    start = flight.home + flight.position
    low, high = start + least(least(control, end), 0.0), start + most(most(control, end), 0.0)
    contact.time = lasts
    for place in range(fields.large.count):
        if _is_near(fields.rows[fields.large[place]], low, high):
            _try(state, fields.rows[fields.large[place]], flight, contact)
    if fields.members.count and _overlap(low, high, fields.low, fields.high):
        _search_grid(state, flight, most(low, fields.low), least(high, fields.high), contact)
    return contact.time < lasts


@routine
def _search_grid(state: State, flight: Flight, low: Double3, high: Double3, contact: Contact) -> None:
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
                _try(state, collider, flight, contact)
