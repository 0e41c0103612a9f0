"""Aiming: gives a steered particle its next leg, from the forces on it and what lies in its way."""

from acecs.components.tables.fields import Flight, Flights, Landing
from acecs.components.tables.particles import BLOCK, Pool
from acecs.components.tables.state import State
from acecs.jit import ONE32, f32, float3, float4, inline, joined, prefetch, routine
from acecs.systems.emitters.groups import to_stored
from acecs.systems.particles.drag import dragged
from acecs.systems.particles.feature import Stage, block_stage
from acecs.systems.particles.features import FEATURES, speed
from acecs.systems.particles.features.children import PARENT, parents
from acecs.systems.particles.features.steering import Leg, drags, legs, motion_at
from acecs.systems.particles.features.trajectory import trajectories

_run_force_stages, _run_path_stages = block_stage(FEATURES, Stage.FORCE), block_stage(FEATURES, Stage.PATH)
_RETIMED = speed.FEATURE.bit
SHORTEST = 1e-5  # Seconds.


@inline
def horizon_at(state: State, ticks_ahead: int) -> float:
    """The time of the tick at which legs are to end."""
    return (state.clock.tick + ticks_ahead) * state.tick_length


@inline
def slack_at(age: float) -> float:
    """Ages are float32, so those this close are the same."""
    return SHORTEST + 4e-7 * age


@inline
def birth_time(state: State, pool: Pool, index: int) -> float:
    return state.clock.epoch + pool.particles[index].start.w


@inline
def life_of(pool: Pool, index: int) -> f32:
    life: f32 = ONE32 / pool.particles[index].velocity.w
    return life


@inline
def _take_off(state: State, pool: Pool, index: int, horizon: float, flight: Flight) -> bool:
    """Begin a flight where the particle's last leg ends. False if that leaves it no time."""
    leg, group, born = legs(pool)[index], state.groups[pool.groups[index]], birth_time(state, pool, index)
    age = leg.until
    seconds = horizon - born - age
    if seconds < slack_at(age):
        return False
    if seconds > state.tick_length + slack_at(age):  # It is catching up, and keeps to the ticks that it missed.
        seconds -= (seconds - slack_at(age)) // state.tick_length * state.tick_length
    flight.position, velocity = motion_at(state, pool, index, age)
    if leg.size < 0:
        leg.end_velocity, leg.size = velocity, -1.0 - leg.size
    flight.index, flight.params, flight.home, flight.time = index, group.params, group.home, born + age
    flight.size = group.zoom if group.is_local else leg.size
    leg.since, leg.until = age, age + seconds
    flight.seconds = flight.lasts = max(leg.until - age, SHORTEST)
    flight.landing, flight.pace, flight.velocity = Landing.TICK, 1.0, leg.end_velocity
    if pool.features & _RETIMED:
        fraction = min((age + flight.seconds * 0.5) * pool.particles[index].velocity.w, ONE32)
        flight.pace = speed.speed_factor(state, group.params, fraction)
    flight.middle = flight.position + flight.velocity * (flight.seconds * flight.pace * 0.5)
    gravity = state.content.params[group.params].pull.vector * flight.size
    flight.acceleration = gravity * float3(-1.0, 1.0, 1.0) if group.mirrored else gravity
    return True


@inline
def _draw_path(state: State, flight: Flight) -> None:
    """The parabola that ends where steady acceleration and drag would take it."""
    drag, pace, seconds = drags(state)[flight.params], flight.pace, flight.seconds
    velocity, acceleration, span = flight.velocity, flight.acceleration, seconds * pace
    flight.launch = velocity * pace
    if drag == 0 or pace <= 0:
        flight.pull, flight.end_velocity = acceleration * (pace * pace * 0.5), velocity + acceleration * span
    else:
        reaches, leans = dragged(float4(drag, 0.0, 0.0, 0.0), float4(span, 0.0, 0.0, 0.0))
        way = (velocity + acceleration * (leans.x * 0.5)) * reaches.x
        if drag * span > 2:  # It stops within the tick, and a parabola that set off so fast would overshoot.
            flight.launch = way * (2.0 / seconds)
        flight.pull = (way / seconds - flight.launch) / seconds
        flight.end_velocity = velocity + (acceleration - velocity * drag) * reaches.x


@inline
def update_due(pool: Pool, index: int) -> None:
    leg = legs(pool)[index]
    leg.due = min(leg.until, life_of(pool, index))
    if pool.features & PARENT:
        leg.due = min(leg.due, parents(pool)[index].trail_due)


@inline
def _store(state: State, pool: Pool, flight: Flight) -> None:
    index = flight.index
    leg, particle, group = legs(pool)[index], pool.particles[index], state.groups[pool.groups[index]]
    particle.start = joined(to_stored(group, flight.position), particle.start.w)
    particle.velocity = joined(to_stored(group, flight.launch), particle.velocity.w)
    trajectories(pool)[index].pull = to_stored(group, flight.pull)
    leg.landing, leg.end_velocity = flight.landing, flight.end_velocity
    if flight.landing != Landing.TICK:
        leg.until = leg.since + flight.lasts
        leg.end_velocity = flight.velocity + (flight.end_velocity - flight.velocity) * (flight.lasts / flight.seconds)
    update_due(pool, index)


@inline
def _fetch(pool: Pool, index: int) -> None:
    prefetch(pool.particles, index, 0)
    prefetch(legs(pool), index, 0)
    prefetch(trajectories(pool), index, 0)


@routine
def aim(state: State, pool: Pool, first: int, stop: int, horizon: float, flights: Flights) -> int:
    """Give a new leg to those of at most BLOCK particles that have come to the end of one, and count them."""
    count = 0
    for index in range(first, stop):
        if needs_leg(legs(pool)[index], state.clock.now - birth_time(state, pool, index)):
            count += _take_off(state, pool, index, horizon, flights.rows[count])
    _run_force_stages(state, pool, flights, count)
    for i in range(count):
        _fetch(pool, flights.rows[i].index + BLOCK)
        _draw_path(state, flights.rows[i])
    _run_path_stages(state, pool, flights, count)
    for i in range(count):
        _store(state, pool, flights.rows[i])
    return count


@inline
def needs_leg(leg: Leg, age: float) -> bool:
    """Whether it has come to the end of one, with nothing on it left to carry out."""
    return (leg.landing == Landing.TICK) & (leg.due >= leg.until) & (leg.until <= age + slack_at(age))
