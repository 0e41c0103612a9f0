"""`forces`: how `Force` components act on a particle."""

import math

from acecs.components.tables.fields import FieldKind, FieldRow, Flight, Flights
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Float3, Struct, Vec, cross, dot, f32, float3, inline, length, rotate, struct, u64
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import steering


@struct
class Push(Struct):
    acceleration: Float3  # What the host's own functions gave at the latest tick.


FEATURE = Feature("forces", lambda source: source.emitter.forces, needs=[steering.FEATURE])
FORCED = FEATURE.bit
strengths, pushes = FEATURE.parameters(f32), FEATURE.column(Push)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    strengths(state)[row] = source.emitter.forces


@FEATURE.stage(Stage.BIRTH)
def _begin(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    pushes(pool)[birth.index].acceleration = float3(0.0, 0.0, 0.0)


@inline
def _pull(force: FieldRow, flight: Flight) -> Vec:
    """Of an attractor or a vortex. It fades evenly to nothing at its radius."""
    inward, radius = force.origin - flight.home - flight.middle, force.extent.x * force.scale
    if dot(inward, inward) >= radius * radius:
        return inward * 0.0
    heading = inward if force.kind == FieldKind.ATTRACTOR else cross(inward, force.up)
    size = length(heading)
    return heading * (force.strength * (1 - length(inward) / radius) / size if size > 0 else 0.0)


@FEATURE.stage(Stage.FORCE)
def _push(state: State, pool: Pool, flights: Flights, count: int) -> None:
    fields, wind, is_windy = state.fields, float3(0.0, 0.0, 0.0), False
    for place in range(fields.forces.count):
        force = fields.rows[fields.forces[place]]
        if force.kind == FieldKind.WIND:
            wind, is_windy = wind + rotate(force.rotation, force.extent), True
        else:
            for i in range(count):
                flights.rows[i].acceleration += _pull(force, flights.rows[i]) * strengths(state)[flights.rows[i].params]
    for i in range(count if is_windy or fields.customs.count else 0):
        flight = flights.rows[i]
        strength = strengths(state)[flight.params]
        if fields.customs.count:
            flight.acceleration += pushes(pool)[flight.index].acceleration * strength
        if is_windy:  # It takes up the wind's velocity at a rate of `forces` a second, and never overshoots.
            rate = -math.expm1(-abs(strength) * flight.seconds) / flight.seconds
            flight.acceleration += (wind * math.copysign(1.0, strength) - flight.velocity) * rate
