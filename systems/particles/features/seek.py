"""`seek`: a particle homes in on the target, and dies there."""

from acecs.components.tables.fields import Flight, Flights, Landing
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import Vec, dot, f32, inline, length
from acecs.systems.core.roots import first_root
from acecs.systems.emitters.targets import aims_at_entity
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import steering

_HOMING = 4.0  # Sideways speed falls this many times faster than the time left, so it is gone before the arrival.
_REACH = 0.25  # Metres by which it may miss.

FEATURE = Feature("seek", lambda source: source.emitter.seek, needs=[steering.FEATURE])
accelerations = FEATURE.parameters(f32)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    accelerations(state)[row] = source.emitter.seek


@inline
def _target(state: State, pool: Pool, flight: Flight) -> tuple[bool, Vec, Vec]:
    """Whether there is one, the way to it, and its velocity."""
    emitter = state.emitters[pool.owners[flight.index]]
    way = emitter.aim.position - flight.home - flight.position
    if not aims_at_entity(state, emitter.aim):
        return emitter.aim.is_set, way, way * 0.0
    since = min(max(flight.time - state.clock.tick * state.tick_length, 0.0), state.tick_length)
    return True, way + emitter.aim.velocity * since, emitter.aim.velocity * 1.0


@FEATURE.stage(Stage.FORCE)
def _home_in(state: State, pool: Pool, flights: Flights, count: int) -> None:
    for i in range(count):
        flight = flights.rows[i]
        found, way, target_velocity = _target(state, pool, flight)
        distance, acceleration = length(way), accelerations(state)[flight.params] * flight.size
        if found and distance > 0:
            heading, velocity = way / distance, flight.velocity - target_velocity
            closing = dot(velocity, heading)
            time_left = max(first_root(distance, -closing, -acceleration / 2), _HOMING * state.tick_length)
            flight.acceleration += heading * acceleration - (velocity - heading * closing) * (_HOMING / time_left)


@FEATURE.stage(Stage.PATH)
def _arrive(state: State, pool: Pool, flights: Flights, count: int) -> None:
    for i in range(count):
        flight = flights.rows[i]
        found, way, target_velocity = _target(state, pool, flight)
        distance, launch = length(way), flight.launch - target_velocity
        time = first_root(distance * distance, -dot(launch, way), -dot(flight.pull, way)) if distance > 0 else 0.0
        if (
            found
            and time <= flight.lasts
            and length(way - (launch + flight.pull * time) * time) <= _REACH * flight.size
        ):
            flight.lasts, flight.landing = time, Landing.ARRIVAL
