"""Where a parabola first meets one convex shape, in its collider's frame."""

import math
from enum import IntEnum

from acecs.components.tables.contacts import Contact, Parabola, Query
from acecs.jit import Double3, Vec, cross, dot, double3, inline, least, length, magnitudes, most, routine
from acecs.systems.core.roots import first_root

# A particle rests a SKIN from a surface, which is more than float32 can lose. Only a path that comes within half of
# that meets it, so what slides over one shape passes clear of the edge of the next.
SKIN = 2e-4  # Metres.
TOO_NEAR, TOUCHING = 0.75 * SKIN, 1.5 * SKIN
GRIP = 0.25  # One that is further in than this is under a floor or inside a wall, and is left alone.
_SEAM = 1e-6  # A narrower gap between two solids is inside both.
_PRECISION, _MOST_STEPS = 1e-8, 48


class Shape(IntEnum):
    """What the three vectors of one mean."""

    PLANE = 0  # Nothing: it is Z = 0.
    SPHERE = 1  # As for a box.
    BOX = 2  # Its middle and its half edges.
    TRIANGLE = 3  # Its corners.


@inline
def point_at(path: Parabola, time: float) -> Vec:
    return path.start + (path.launch + path.pull * time) * time


@inline
def bounds_of(path: Parabola, lasts: float, margin: float) -> tuple[Vec, Vec]:
    control, end = path.launch * (lasts * 0.5), (path.launch + path.pull * lasts) * lasts
    return path.start + least(least(control, end), 0.0) - margin, path.start + most(most(control, end), 0.0) + margin


@inline
def stays_down(speed: float, pull: float, tick: float) -> bool:
    """Whether a rise from a surface would be over within a tick."""
    return speed <= max(-pull * tick, 0.0)


@inline
def _off_box(point: Double3, extent: Double3) -> tuple[float, Vec]:
    beyond = magnitudes(point) - extent
    signs = double3(math.copysign(1.0, point.x), math.copysign(1.0, point.y), math.copysign(1.0, point.z))
    distance = length(most(beyond, 0.0))
    if distance > 0:
        return distance, most(beyond, 0.0) * signs * (1 / distance)
    nearest = max(beyond.x, beyond.y, beyond.z)
    if nearest == beyond.z:
        return nearest, double3(0.0, 0.0, signs.z)
    return nearest, double3(signs.x, 0.0, 0.0) if nearest == beyond.x else double3(0.0, signs.y, 0.0)


@inline
def _from_edge(offset: Double3, edge: Double3) -> Vec:
    return offset - edge * min(max(dot(offset, edge) / max(dot(edge, edge), 1e-300), 0.0), 1.0)


@inline
def _shorter(left: Double3, right: Double3) -> Vec:
    return left if dot(left, left) <= dot(right, right) else right


@inline
def _off_triangle(query: Query, point: Double3, a: Double3, b: Double3, c: Double3) -> tuple[float, Vec]:
    face = cross(b - a, c - a)
    sides = dot(cross(b - a, point - a), face), dot(cross(c - b, point - b), face), dot(cross(a - c, point - c), face)
    normal = face * (1 / max(length(face), 1e-150))
    if min(sides[0], sides[1], sides[2]) > 0:
        height = dot(point - a, normal)
        distance, away = abs(height), normal * math.copysign(1.0, height)
    else:
        away = _shorter(
            _shorter(_from_edge(point - a, b - a), _from_edge(point - b, c - b)), _from_edge(point - c, a - c)
        )
        distance = length(away)
        away *= 1 / max(distance, 1e-150)
    # One that is born on it is in front, whichever way it has been rounded.
    return distance, normal if query.is_newborn and distance * query.scale < SKIN / 4 else away


@inline
def _off(query: Query, shape: int, point: Double3, a: Double3, b: Double3, c: Double3) -> tuple[float, Vec]:
    """The distance to the nearest point of its surface, in metres, and the way out from there."""
    if shape == Shape.TRIANGLE:
        distance, normal = _off_triangle(query, point, a, b, c)
    elif shape == Shape.BOX:
        distance, normal = _off_box(point - a, b)
    elif shape == Shape.SPHERE and length(point) > 0:
        distance, normal = length(point) - b.x, point / length(point)
    else:
        distance, normal = point.z - b.x, double3(0.0, 0.0, 1.0)
    return distance * query.scale, normal


@inline
def _note(query: Query, contact: Contact, time: float, distance: float, normal: Double3) -> None:
    contact.field, contact.tile, contact.time, contact.distance = query.field, query.tile, time, distance
    contact.normal, contact.point = normal, point_at(query.local, time)
    contact.launch_speed = dot(query.local.launch, normal) * query.scale
    contact.mean_speed = contact.launch_speed + dot(query.local.pull, normal) * query.lasts * query.scale


@inline
def note_inside(query: Query, distance: float, normal: Double3, is_ground: bool) -> None:
    """What is deep under a plane or a height field is not in it, as there may be a cave."""
    if distance < query.inside.distance and not (is_ground and distance < -GRIP):
        _note(query, query.inside, 0.0, distance, normal)


@inline
def _approach(query: Query, normal: Double3, time: float) -> tuple[float, float]:
    """The path's speed and pull along a normal."""
    local = query.local
    return dot(local.launch + local.pull * (2 * time), normal) * query.scale, dot(local.pull, normal) * query.scale


@routine
def meet(query: Query, shape: int, a: Double3, b: Double3, c: Double3, tick: float) -> None:
    """Note what the path does with a shape. Of two that it meets at once, the nearer counts.

    Each step goes only as far as a plane that lies between the two, so nothing can pass through, however fast.
    """
    first, time, latest = query.first, 0.0, query.first.time
    level, start, outward, is_touching = 0.0, 0.0, a, False
    for step in range(_MOST_STEPS):
        distance, normal = _off(query, shape, point_at(query.local, time), a, b, c)
        speed, pull = _approach(query, normal, time)
        if step == 0:
            if distance < _SEAM and shape != Shape.TRIANGLE:
                note_inside(query, distance, normal, shape == Shape.PLANE)
                return
            if distance < query.overlap.distance:
                _note(query, query.overlap, 0.0, distance, normal)
            level, start, outward = min(query.radius + SKIN / 2, distance - min(SKIN, distance) / 4), distance, normal
            is_touching = distance < query.radius + TOUCHING and stays_down(speed, pull, tick) and not query.is_probe
            latest = query.lasts if is_touching else latest
        elif distance < level + _PRECISION:
            break
        time += first_root(distance - level, speed, pull)
        if not time < latest:
            return
    if not is_touching:
        _note(query, first, time, start, normal)
    elif first.time > 0 or start < first.distance:
        # If it is clear of the face that it comes down on, the edge that it sets off beside may be a buried one.
        is_clear = dot(query.local.start - point_at(query.local, time), normal) * query.scale > SKIN / 8
        _note(query, first, 0.0, start, normal if is_clear else outward)
