"""`orbit`, and radial and tangential acceleration: all about an axis through the anchor."""

import math
from enum import IntEnum

from acecs.components.tables.fields import Flight, Flights
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import (
    Float3,
    PaddedFloat3,
    Struct,
    Vec,
    cross,
    dot,
    double3,
    float3,
    inline,
    quaternion,
    rotate,
    struct,
    u64,
)
from acecs.systems.core.frames import unit
from acecs.systems.core.interpolation import lag_at
from acecs.systems.core.rng import signed
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import steering

_FIELDS = "orbit", "radial_acceleration", "tangential_acceleration"


class Draws(IntEnum):
    ORBIT = 0
    RADIAL = 1
    TANGENTIAL = 2


@struct
class OrbitParams(Struct):
    axis: PaddedFloat3
    means: PaddedFloat3  # In the order of the draws; the orbit in radians a second.
    jitters: PaddedFloat3


@struct
class Orbit(Struct):
    rates: Float3


def _rates(source: Definition, suffix: str = "") -> list[float]:
    orbit, *others = (getattr(source.emitter, name + suffix) for name in _FIELDS)
    return [math.radians(orbit), *others]


FEATURE = Feature(
    "orbit", lambda source: any(_rates(source) + _rates(source, "_jitter")), needs=[steering.FEATURE], draws=Draws
)
parameters, orbits = FEATURE.parameters(OrbitParams), FEATURE.column(Orbit)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    params, axis = parameters(state)[row], source.emitter.turning_axis
    params.axis[:] = [each / math.hypot(*axis) for each in axis]
    params.means[:], params.jitters[:] = _rates(source), _rates(source, "_jitter")


@FEATURE.stage(Stage.BIRTH)
def _draw(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    params = parameters(state)[birth.params]
    swings = float3(signed(key, Draws.ORBIT), signed(key, Draws.RADIAL), signed(key, Draws.TANGENTIAL))
    orbits(pool)[birth.index].rates = params.means + params.jitters * swings


@inline
def _axis(state: State, pool: Pool, flight: Flight) -> tuple[Vec, Vec]:
    """A point on it, from the flight's home, and its direction."""
    emitter, group = state.emitters[pool.owners[flight.index]], state.groups[pool.groups[flight.index]]
    axis = parameters(state)[flight.params].axis * (
        float3(1.0, -1.0, -1.0) if emitter.mirrored else float3(1.0, 1.0, 1.0)
    )
    if group.is_local:
        return double3(0.0, 0.0, 0.0), rotate(group.carrier, axis)
    anchor = emitter.anchor + lag_at(state, emitter, flight.time) if emitter.lagging else emitter.anchor
    return anchor - flight.home, rotate(emitter.rotation, axis)


@FEATURE.stage(Stage.FORCE)
def _accelerate(state: State, pool: Pool, flights: Flights, count: int) -> None:
    for i in range(count):
        flight = flights.rows[i]
        rates = orbits(pool)[flight.index].rates
        if rates.y != 0 or rates.z != 0:
            centre, axis = _axis(state, pool, flight)
            arm = flight.middle - centre
            outward = unit(arm - axis * dot(arm, axis))
            flight.acceleration += (outward * rates.y + cross(axis, outward) * rates.z) * flight.size


@FEATURE.stage(Stage.PATH)
def _swing(state: State, pool: Pool, flights: Flights, count: int) -> None:
    """Turn the middle and the end of the path, and pass a parabola through them. A turn changes no radius."""
    for i in range(count):
        flight = flights.rows[i]
        seconds = flight.seconds * 1.0
        angle = orbits(pool)[flight.index].rates.x * flight.pace * seconds
        if angle != 0:
            centre, axis = _axis(state, pool, flight)
            axis = double3(axis.x, axis.y, axis.z)
            half = quaternion(math.cos(angle / 4), axis * (math.sin(angle / 4) / math.sqrt(dot(axis, axis))))
            arm = flight.position - centre
            middle = rotate(half, arm + (flight.launch + flight.pull * (seconds / 2)) * (seconds / 2)) - arm
            end = rotate(half, rotate(half, arm + (flight.launch + flight.pull * seconds) * seconds)) - arm
            flight.launch, flight.pull = (
                (middle * 4.0 - end) / seconds,
                (end - middle * 2.0) * (2 / (seconds * seconds)),
            )
            flight.end_velocity = rotate(half, rotate(half, flight.end_velocity))
