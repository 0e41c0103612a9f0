"""The surfaces that a particle touches at once, and the velocities that they leave it."""

from math import inf

from acecs.components.tables.contacts import Constraint, Query
from acecs.jit import Float3, Vec, cross, dot, float3, inline, length, routine

MOST_CONSTRAINTS = 8
_SLACK = 1e-5  # Metres a second.
_MOST_SQUEEZE = 8.0  # How many times faster than its sides a closing wedge may shoot a particle out.


@inline
def _lack(constraint: Constraint, velocity: Float3) -> float:
    return constraint.least - dot(velocity, constraint.normal)


@inline
def _onto(constraint: Constraint, velocity: Float3, way: Float3) -> Vec:
    """Go along a way until it is met."""
    return velocity + way * (_lack(constraint, velocity) / dot(way, constraint.normal))


@routine
def project(query: Query, wanted: Float3) -> Vec:
    """The nearest velocity that has each constraint's `least` speed: on a face, along a groove, or into a corner.

    If they leave no reasonable one, it is infinite.
    """
    rows, velocity, fastest = query.constraints, wanted, 0.0
    for i in range(query.constraint_count):
        fastest = max(fastest, abs(rows[i].least))
        if _lack(rows[i], velocity) > _SLACK * i:
            on_face = velocity = _onto(rows[i], wanted, rows[i].normal)
            for j in range(i):
                if _lack(rows[j], velocity) > _SLACK:
                    groove = cross(rows[i].normal, rows[j].normal)
                    velocity = _onto(rows[j], on_face, cross(groove, rows[i].normal))
                    for k in range(j):
                        if _lack(rows[k], velocity) > _SLACK:
                            velocity = _onto(rows[k], velocity, groove)
    is_fine = length(velocity) <= length(wanted) * 1.001 + _MOST_SQUEEZE * fastest + _SLACK
    for i in range(query.constraint_count):
        is_fine &= _lack(rows[i], velocity) < 100 * _SLACK
    return velocity if is_fine else float3(inf, inf, inf)


@inline
def row_for(query: Query, field: int, normal: Float3) -> Constraint:
    """A surface that is met again, as a turning one may be, keeps its row."""
    rows, number = query.constraints, 0
    while number < query.constraint_count and not (
        rows[number].field == field and dot(rows[number].normal, normal) > 1 - 1e-6
    ):
        number += 1
    query.constraint_count = max(query.constraint_count, number + 1)
    rows[number].field, rows[number].normal = field, normal
    return rows[number]
