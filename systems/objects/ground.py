"""The ground that root motion follows: any collider of heights."""

from math import inf

from acecs.components.tables.fields import FieldKind, HeightField
from acecs.components.tables.state import State
from acecs.jit import Double3, append, float_at, inline, rotate, routine
from acecs.systems.core.frames import inverse


@routine
def list_grounds(state: State) -> int:
    """Put their rows of `State.fields` in `scratch.ready`, and count them."""
    state.scratch.ready.count = 0
    for row in range(1, state.fields.rows.count):
        field = state.fields.rows[row]
        if field.kind == FieldKind.HEIGHTS and state.objects[field.object].collider == row:
            added = append(state.scratch.ready)
            state.scratch.ready[added] = row
    return state.scratch.ready.count


@inline
def _height(terrain: HeightField, x: float, y: float) -> float:
    """At a point that is counted in cells."""
    i, j, stride = int(x), int(y), terrain.columns + 1
    u, v, first = x - i, y - j, i * stride + j
    near, beside = float_at(terrain.heights, first), float_at(terrain.heights, first + 1)
    across, far = float_at(terrain.heights, first + stride), float_at(terrain.heights, first + stride + 1)
    twist = min(u, v) if float_at(terrain.splits, i * terrain.columns + j) else max(u + v - 1, 0.0)
    return (near + (across - near) * u + (beside - near) * v + (far - across - beside + near) * twist) * terrain.unit


@routine
def ground_height(state: State, grounds: int, point: Double3) -> float:
    """Minus infinity where none of those that were listed is."""
    for index in range(grounds):
        field = state.fields.rows[state.scratch.ready[index]]
        owner, terrain = state.objects[field.object], field.terrain
        if owner.scale > 0:
            local = rotate(inverse(owner.rotation), point - owner.origin) / owner.scale
            x, y = local.x / terrain.step_x, (local.y - terrain.first_y) / terrain.step_y
            if 0 <= x < terrain.rows and 0 <= y < terrain.columns:
                return owner.origin.z + owner.scale * _height(terrain, x, y)
    return -inf
