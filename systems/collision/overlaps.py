"""Taking a particle out of what it overlaps: one that is born there, or grows, or on which a collider appears."""

from math import inf

from acecs.components.tables.contacts import Contact, Query
from acecs.components.tables.fields import FieldKind
from acecs.components.tables.state import State
from acecs.jit import Double3, Vec, double3, inline, length, rotate, routine
from acecs.systems.collision.contacts import GRIP, SKIN
from acecs.systems.collision.motion import pose_at
from acecs.systems.collision.sweeping import sweep

_MOST_PUSHES = 6


@inline
def world_normal(state: State, query: Query, contact: Contact) -> Vec:
    return rotate(pose_at(state, state.fields.rows[contact.field], query.time + contact.time)[1], contact.normal)


@routine
def probe(state: State, query: Query, start: Double3, way: Double3, radius: float) -> float:
    """The share of a straight way that is clear, with all colliders standing. It passes out of what it starts in."""
    path = query.path
    path.start, path.launch, path.pull, query.lasts, query.radius = start, way, way * 0.0, 1.0, radius
    sweep(state, query)
    return query.first.time


@inline
def _exit_along(state: State, query: Query, start: Double3, way: Double3) -> float:
    """How far it is to open air, if that is within reach. Only a newborn may cross other colliders to get there."""
    share = probe(state, query, start + way, way * -1.0, 0.0)
    if query.inside.field:
        return inf
    way *= 1 - share
    return length(way) if query.is_newborn or probe(state, query, start, way, 0.0) == 1 else inf


@inline
def _dig_out(state: State, query: Query, start: Double3) -> tuple[bool, Vec]:
    """The nearest face may be buried in another solid, so the ways along the collider's axes are tried too."""
    depth, outward = -query.inside.distance, world_normal(state, query, query.inside)
    field, grip = state.fields.rows[query.inside.field], GRIP
    _, rotation, scale = pose_at(state, field, query.time)
    if field.kind == FieldKind.TILES:  # Where a metre is a pixel, GRIP is less than a game can aim.
        grip = max(grip, min(field.tiles.width, field.tiles.height) * scale / 2)
    nearest, exit, reach = inf, start, depth + 2 * SKIN
    while nearest == inf and reach <= grip + 2 * SKIN:
        for number in range(7):
            axis = double3(number == 5 or number == 6, number == 3 or number == 4, number == 1 or number == 2)
            heading = rotate(rotation, axis * (1.0 if number & 1 else -1.0)) if number else outward
            distance = _exit_along(state, query, start, heading * reach)
            if distance < nearest:
                nearest, exit = distance, start + heading * distance
            if nearest < depth + 3 * SKIN:
                break
        reach = min(max(4 * reach, grip / 16), grip) if reach < grip else inf
    return nearest < inf, exit


@inline
def _push_out(state: State, query: Query, start: Double3, radius: float) -> tuple[Vec, float]:
    """The roomiest place that a few pushes find, and the radius that fits there."""
    best, most_room = start, -1.0
    for _ in range(_MOST_PUSHES):
        probe(state, query, start, start * 0.0, radius)
        room = query.overlap.distance
        if not query.overlap.field:
            return start, radius
        if room > most_room:
            best, most_room = start, room
        way = world_normal(state, query, query.overlap) * (radius + SKIN - room)
        start += way * probe(state, query, start, way, 0.0)
    return best, max(most_room - SKIN, 0.0)


@routine
def make_room(state: State, query: Query) -> bool:
    """Move the start of a path that `sweep` has found too near something. False if it stays in a solid.

    Where there is no room for its radius, that is made smaller.
    """
    start, radius, may_shorten, is_out = query.path.start, query.radius, query.may_shorten, True
    query.is_probe, query.may_shorten = True, False
    if query.inside.field:
        is_out, start = _dig_out(state, query, start)
    if is_out:
        start, radius = _push_out(state, query, start, radius)
    elif radius > 0:
        probe(state, query, start, start * 0.0, radius)
        radius = max(query.overlap.distance - SKIN, 0.0) if query.overlap.field else radius
    query.path.start, query.radius, query.is_probe, query.may_shorten = start, radius, False, may_shorten
    return is_out
