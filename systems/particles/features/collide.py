"""`collide`: a particle bounces off `Collider` components, slides along them, or dies on them."""

from math import inf

from acecs.components.tables.fields import Contact, Flight, Flights, Landing
from acecs.components.tables.particles import BLOCK, Birth, Block, Pool, Target
from acecs.components.tables.state import State
from acecs.jit import ZERO32, Float3, Struct, dot, f32, inline, length, prefetch, routine, struct, u64
from acecs.systems.collision.grid import find_contact
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import steering, style

_SURFACES_AT_ONCE = 3  # Wedged among more, it stays where it is.
_SLOWEST = 1e-3  # Metres a second.
_CREEP = 1e-6  # A stretched sprite that has come to rest still needs a heading.


@struct
class CollideParams(Struct):
    bounce: f32
    friction: f32
    dies: bool
    posts: bool


@struct
class Hit(Struct):
    """The hit that ends a particle's present leg."""

    normal: Float3
    depth: f32
    kick: Float3  # What it adds to the particle's velocity, in the particle's own time.
    is_felt: bool  # It is more than a resting particle's weight.
    entity: int


FEATURE = Feature("collide", lambda source: source.emitter.collide, needs=[steering.FEATURE], only_tints=True)
COLLIDES = FEATURE.bit
parameters, hits = FEATURE.parameters(CollideParams), FEATURE.column(Hit)
settled = FEATURE.column(f32)  # The age at which it first lay on something, and so stopped turning.


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    params, collide = parameters(state)[row], source.emitter.collide
    assert collide is not None
    params.bounce, params.friction, params.dies, params.posts = (
        collide.bounce,
        collide.friction,
        collide.die,
        collide.events,
    )


@FEATURE.stage(Stage.BIRTH)
def _begin(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    settled(pool)[birth.index] = inf


@FEATURE.stage(Stage.LOOK)
def _stop_spinning(state: State, pool: Pool, block: Block, target: Target) -> None:
    for i in range(block.count if pool.has_styles else 0):
        prefetch(settled(pool), block.first + i + BLOCK, 0)
        lain = max(block.ages[i] - settled(pool)[block.first + i], ZERO32)
        target.styles[block.row + i].roll -= style.sprites(pool)[block.first + i].roll_rate * lain


@inline
def _resting_speed(state: State, flight: Flight, contact: Contact) -> float:
    """A bounce any slower would be over within a tick."""
    return max(-dot(flight.pull, contact.normal) * state.tick_length, _SLOWEST)


@inline
def _end_on_hit(state: State, pool: Pool, flight: Flight, contact: Contact, params: CollideParams) -> None:
    hit, time, normal = hits(pool)[flight.index], contact.time, contact.normal
    velocity = flight.launch + flight.pull * (2 * time) - contact.velocity
    into = min(dot(velocity, normal), 0.0)
    hit.normal, hit.depth, hit.entity = normal, contact.depth, contact.entity
    hit.is_felt = params.dies or -into > 2 * _resting_speed(state, flight, contact)
    kick = normal * -into
    if hit.is_felt:
        kick = kick * (1.0 + params.bounce) - (velocity - normal * into) * params.friction
    hit.kick = kick / max(flight.pace, _SLOWEST)
    flight.lasts, flight.landing = time, Landing.HIT


@inline
def _slide(state: State, pool: Pool, flight: Flight, contact: Contact, friction: float) -> None:
    """Take from a path whatever goes into the surface. Friction slows it by that share of its weight."""
    normal, seconds, old_end = contact.normal, flight.seconds, flight.launch + flight.pull * (2 * flight.seconds)
    flight.position += normal * contact.depth
    velocity, weight = flight.launch - contact.velocity, max(-2 * dot(flight.pull, normal), 0.0)
    if dot(velocity, normal) > _resting_speed(state, flight, contact):
        return  # It was only too deep.
    if weight > 0:
        settled(pool)[flight.index] = min(settled(pool)[flight.index], steering.legs(pool)[flight.index].since)
    velocity -= normal * (dot(velocity, normal) if weight > 0 else min(dot(velocity, normal), 0.0))
    end = velocity + (flight.pull * 2.0 + normal * weight) * seconds
    speed = length(end)
    if speed > 0:
        end *= max(speed - friction * weight * seconds, min(speed, _CREEP)) / speed
    flight.launch, flight.pull = velocity + contact.velocity, (end - velocity) / (2 * seconds)
    flight.end_velocity += (end + contact.velocity - old_end) / max(flight.pace, _SLOWEST)


@routine
def _respond(state: State, pool: Pool, flight: Flight, contact: Contact) -> None:
    params = parameters(state)[flight.params]
    for _ in range(_SURFACES_AT_ONCE):
        into = dot(flight.launch - contact.velocity, contact.normal)
        if contact.time > 0 or params.dies or -into > 2 * _resting_speed(state, flight, contact):
            _end_on_hit(state, pool, flight, contact, params)
            return
        _slide(state, pool, flight, contact, params.friction)
        if not find_contact(state, flight, contact):
            return
    flight.launch = flight.pull = flight.end_velocity = flight.pull * 0.0


@FEATURE.stage(Stage.PATH)
def _collide(state: State, pool: Pool, flights: Flights, count: int) -> None:
    for i in range(count if state.fields.colliders.count else 0):
        if find_contact(state, flights.rows[i], flights.contact):
            _respond(state, pool, flights.rows[i], flights.contact)
