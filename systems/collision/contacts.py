"""Where a parabola first meets one collider."""

import math
from math import inf

from acecs.components.tables.fields import Contact, FieldKind, FieldRow, HeightField
from acecs.jit import Double3, Vec, dot, double3, float_at, inline, length, most, rotate, routine
from acecs.systems.core.frames import inverse
from acecs.systems.core.roots import first_root

SKIN = 2e-4  # Metres that particles keep from a surface: more than float32 can lose.
_GRIP = 0.25  # One that starts further in than this is under a floor or inside a wall, and is left alone.
_STILL = 1e-5  # Speeds and accelerations below this are rounding.
_CONVEX_STEPS, _MOST_STEPS = 32, 4096
_EDGE = 1e-6  # Of a cell, by which a step goes past the edge of a triangle.


@inline
def _off_box(point: Double3, extent: Double3) -> tuple[float, Vec]:
    beyond = most(point, point * -1.0) - extent
    signs = double3(math.copysign(1.0, point.x), math.copysign(1.0, point.y), math.copysign(1.0, point.z))
    distance = length(most(beyond, 0.0))
    if distance > 0:
        return distance, most(beyond, 0.0) * signs / distance
    nearest = max(beyond.x, beyond.y, beyond.z)
    if nearest == beyond.z:
        return nearest, double3(0.0, 0.0, signs.z)
    return nearest, double3(signs.x, 0.0, 0.0) if nearest == beyond.x else double3(0.0, signs.y, 0.0)


@inline
def _until_outside(low: float, high: float, at: float, speed: float, pull: float) -> float:
    return min(first_root(at - low + _EDGE, speed, pull), first_root(high - at + _EDGE, -speed, -pull))


@inline
def _until_inside(high: float, at: float, speed: float, pull: float) -> float:
    if at < 0:
        return first_root(_EDGE - at, -speed, -pull)
    return first_root(at - high + _EDGE, speed, pull) if at >= high else 0.0


@inline
def _off_terrain(terrain: HeightField, point: Double3, velocity: Double3, pull: Double3) -> tuple[float, Vec, float]:
    """The distance to the plane of the triangle below, its normal, and for how long that is the one below."""
    per_cell = double3(1 / terrain.step_x, 1 / terrain.step_y, 1.0)
    at, speed, bend = (point - double3(0.0, terrain.first_y, 0.0)) * per_cell, velocity * per_cell, pull * per_cell
    if not (0 <= at.x < terrain.rows and 0 <= at.y < terrain.columns):
        wait = max(
            _until_inside(terrain.rows, at.x, speed.x, bend.x), _until_inside(terrain.columns, at.y, speed.y, bend.y)
        )
        return inf, double3(0.0, 0.0, 1.0), wait
    i, j = int(at.x), int(at.y)
    u, v, first, stride = at.x - i, at.y - j, i * (terrain.columns + 1) + j, terrain.columns + 1
    near, beside = float_at(terrain.heights, first), float_at(terrain.heights, first + 1)
    across, far = float_at(terrain.heights, first + stride), float_at(terrain.heights, first + stride + 1)
    if float_at(terrain.splits, i * terrain.columns + j):
        side, lean = (1.0 if u >= v else -1.0), double3(1.0, -1.0, 0.0)
        gap, base = abs(u - v), near
        rise_u, rise_v = (across - near, far - across) if u >= v else (far - beside, beside - near)
    else:
        side, lean = (1.0 if u + v > 1 else -1.0), double3(1.0, 1.0, 0.0)
        gap, base = abs(u + v - 1), beside + across - far if u + v > 1 else near
        rise_u, rise_v = (far - beside, far - across) if u + v > 1 else (across - near, beside - near)
    wait = min(_until_outside(0.0, 1.0, u, speed.x, bend.x), _until_outside(0.0, 1.0, v, speed.y, bend.y))
    wait = min(wait, first_root(gap + _EDGE, side * dot(speed, lean), side * dot(bend, lean)))
    normal = double3(-rise_u * per_cell.x * terrain.unit, -rise_v * per_cell.y * terrain.unit, 1.0)
    normal /= length(normal)
    return (point.z - (base + rise_u * u + rise_v * v) * terrain.unit) * normal.z, normal, wait


@inline
def _off(collider: FieldRow, point: Double3, velocity: Double3, pull: Double3) -> tuple[float, Vec, float]:
    """A plane between a point and the collider: the distance to it, its normal, and for how long it serves."""
    if collider.kind == FieldKind.PLANE:
        return dot(point, collider.up), collider.up, inf
    if collider.kind == FieldKind.SPHERE:
        size = length(point)
        return size - collider.extent.x * collider.scale, point / size if size > 0 else collider.up, inf
    back, scale, wait = inverse(collider.rotation), collider.scale, inf
    if collider.kind == FieldKind.BOX:
        distance, normal = _off_box(rotate(back, point) / scale, collider.extent)
    else:
        point, velocity, pull = rotate(back, point) / scale, rotate(back, velocity) / scale, rotate(back, pull) / scale
        distance, normal, wait = _off_terrain(collider.terrain, point, velocity, pull)
    return distance * scale, rotate(collider.rotation, normal), wait


@routine
def meet(collider: FieldRow, start: Double3, launch: Double3, pull: Double3, tick: float, contact: Contact) -> bool:
    """Fill `contact` if a path from the collider's origin meets it before `contact.time`.

    Each step goes only as far as a plane that lies between the two, so nothing can pass through, however fast.
    """
    time, grip = 0.0, _GRIP + length(collider.velocity) * tick
    for _ in range(_MOST_STEPS if collider.kind == FieldKind.HEIGHTS else _CONVEX_STEPS):
        velocity = launch + pull * (2 * time)
        distance, normal, wait = _off(collider, start + (launch + pull * time) * time, velocity, pull)
        speed, bend, gap = dot(velocity, normal), dot(pull, normal), distance - SKIN
        if distance < -grip:
            return False
        if gap < SKIN / 2:
            if distance < 0 or speed < -_STILL or (bend < -_STILL and speed < -bend * tick):
                contact.time, contact.depth, contact.normal = time, -gap, normal
                return True
            gap = SKIN / 2
        time += min(first_root(gap, speed, bend), wait) if gap < inf else wait
        if not time < contact.time:
            return False
    return False
