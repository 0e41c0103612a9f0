"""`collide`: a particle bounces off `Collider` components, slides along them, or dies on them."""

from math import inf

from acecs.components.tables.fields import Aiming, Contact, Landing, Path
from acecs.components.tables.particles import Birth, Block, Pool
from acecs.components.tables.state import State
from acecs.jit import Columnar, Float3, Struct, dot, f32, i32, inline, length, padded, routine, struct, u64
from acecs.systems.collision.grid import find_contact, list_near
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
class Hit(Columnar):
    """The hit that ends a particle's present leg."""

    normal: Float3
    depth: f32
    kick: Float3  # What it adds to the particle's velocity, in the particle's own time.
    is_felt: i32  # It is more than a resting particle's weight.
    entity: int


FEATURE = Feature("collide", lambda source: source.emitter.collide, needs=[steering.FEATURE], keeps_shape=True)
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


@FEATURE.stage(Stage.FORM)
def _stop_spinning(state: State, pool: Pool, block: Block) -> None:
    if pool.features & style.STYLED:
        sprites, rows = style.sprites(pool)[block.first], block.rows
        for i in padded(block.count):
            rows[i].roll -= sprites[i].roll_rate * max(block.work[i].age - settled(pool)[block.first + i], 0.0)


@inline
def _resting_speed(state: State, path: Path, contact: Contact) -> float:
    """A bounce any slower would be over within a tick."""
    return max(-dot(path.pull, contact.normal) * state.tick_length, _SLOWEST)


@inline
def _end_on_hit(state: State, pool: Pool, index: int, path: Path, contact: Contact, params: CollideParams) -> None:
    hit, time, normal = hits(pool)[index], contact.time, contact.normal
    velocity = path.launch + path.pull * (2 * time) - contact.velocity
    into = min(dot(velocity, normal), 0.0)
    hit.normal, hit.depth, hit.entity = normal, contact.depth, contact.entity
    hit.is_felt = params.dies or -into > 2 * _resting_speed(state, path, contact)
    kick = normal * -into
    if hit.is_felt:
        kick = kick * (1.0 + params.bounce) - (velocity - normal * into) * params.friction
    hit.kick = kick / max(path.pace, _SLOWEST)
    path.lasts, path.landing = time, Landing.HIT


@inline
def _slide(state: State, pool: Pool, index: int, path: Path, contact: Contact, friction: float) -> None:
    """Take from a path whatever goes into the surface. Friction slows it by that share of its weight."""
    normal, seconds, old_end = contact.normal, path.seconds, path.launch + path.pull * (2 * path.seconds)
    path.position += normal * contact.depth
    velocity, weight = path.launch - contact.velocity, max(-2 * dot(path.pull, normal), 0.0)
    if dot(velocity, normal) > _resting_speed(state, path, contact):
        return  # It was only too deep.
    if weight > 0:
        settled(pool)[index] = min(settled(pool)[index], path.since)
    velocity -= normal * (dot(velocity, normal) if weight > 0 else min(dot(velocity, normal), 0.0))
    end = velocity + (path.pull * 2.0 + normal * weight) * seconds
    speed = length(end)
    if speed > 0:
        end *= max(speed - friction * weight * seconds, min(speed, _CREEP)) / speed
    path.launch, path.pull = velocity + contact.velocity, (end - velocity) / (2 * seconds)
    path.end_velocity += (end + contact.velocity - old_end) / max(path.pace, _SLOWEST)


@routine
def _respond(state: State, pool: Pool, index: int, path: Path, contact: Contact, params: CollideParams) -> None:
    if not find_contact(state, path, contact):
        return
    for _ in range(_SURFACES_AT_ONCE):
        into = dot(path.launch - contact.velocity, contact.normal)
        if contact.time > 0 or params.dies or -into > 2 * _resting_speed(state, path, contact):
            _end_on_hit(state, pool, index, path, contact, params)
            return
        _slide(state, pool, index, path, contact, params.friction)
        if not find_contact(state, path, contact):
            return
    path.launch = path.pull = path.end_velocity = path.pull * 0.0


@FEATURE.stage(Stage.PATH)
def _collide(state: State, pool: Pool, aiming: Aiming) -> None:
    paths, params = aiming.paths, parameters(state)[aiming.params]
    for i in range(list_near(state, aiming) if state.fields.colliders.count else 0):
        lane = aiming.near[i].source
        _respond(state, pool, aiming.first + lane, paths[lane], aiming.contact, params)
