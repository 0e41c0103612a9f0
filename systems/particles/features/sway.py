"""`sway`: a particle swings from side to side, at a phase of its own, on top of its other motion."""

from enum import IntEnum

from acecs.components.tables.evaluation import Block
from acecs.components.tables.fields import Aiming
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Columnar, Float3, Struct, f32, float3, inline, padded, pick, rotate, struct, u64
from acecs.systems.core.frames import TURN, circle
from acecs.systems.core.rng import uniform
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import stretch, style
from acecs.systems.particles.features.collide import COLLIDES, settled
from acecs.systems.particles.features.follow import FOLLOWS
from acecs.systems.particles.features.steering import STEERED

_STRETCHED = stretch.FEATURE.bit


class Draws(IntEnum):
    PHASE = 0
    BEARING = 1


@struct
class SwayParams(Struct):
    distance: f32
    frequency: f32
    is_flat: bool


@struct
class Swing(Columnar):
    reach: Float3  # From the middle to one side.
    phase: f32  # At birth, in turns.


FEATURE = Feature("sway", lambda source: source.emitter.sway, draws=Draws, keeps_shape=True)
parameters, swings = FEATURE.parameters(SwayParams), FEATURE.column(Swing)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    params, sway = parameters(state)[row], source.emitter.sway
    assert sway is not None
    params.distance, params.frequency, params.is_flat = sway.distance, 1 / sway.period, source.emitter.flat


@FEATURE.stage(Stage.BIRTH)
def _draw(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    params, swing, emitter = parameters(state)[birth.params], swings(pool)[birth.index], state.emitters[birth.emitter]
    side = float3(1.0, 0.0, 0.0) if params.is_flat else circle(uniform(key, Draws.BEARING))
    swing.reach = side * float3(-1.0 if emitter.mirrored else 1.0, 1.0, 0.0) * (params.distance * emitter.size)
    swing.phase = uniform(key, Draws.PHASE)


@inline
def _sine(swing: Swing, frequency: f32, age: f32) -> f32:
    return circle(swing.phase + frequency * age).y


@FEATURE.stage(Stage.FORM)
def _sway(state: State, pool: Pool, block: Block) -> None:
    own, rows, work = swings(pool)[block.first], block.rows, block.work
    frequency, seconds = parameters(state)[block.params].frequency, style.parameters(state)[block.params].stretch
    if pool.features & STEERED:
        return
    for i in padded(block.count):
        rows[i].position += own[i].reach * (_sine(own[i], frequency, work[i].age) - circle(own[i].phase).y)
    for i in padded(block.count if pool.features & _STRETCHED else 0):
        cosine = circle(own[i].phase + frequency * work[i].age).x
        rows[i].stretch += own[i].reach * (cosine * frequency * TURN * seconds)


@FEATURE.stage(Stage.PATH)
def _bend(state: State, pool: Pool, aiming: Aiming) -> None:
    """A steered particle must meet things where it is seen, so its swing is part of its path."""
    own, work, frequency = swings(pool)[aiming.first], aiming.block.work, parameters(state)[aiming.params].frequency
    for i in padded(aiming.count):
        work[i].home = own[i].reach
    for i in padded(aiming.count if pool.features & FOLLOWS else 0):
        work[i].home = rotate(work[i].carrier, own[i].reach) * work[i].zoom
    for i in padded(aiming.count if pool.features & COLLIDES else 0):
        work[i].home *= pick(settled(pool)[aiming.first + i] > aiming.paths[i].since, 1.0, 0.0)
    for i in padded(aiming.count):
        path = aiming.paths[i]
        start, per_second = _sine(own[i], frequency, path.since), 1.0 / path.seconds
        middle = _sine(own[i], frequency, path.since + path.seconds * 0.5) - start
        end = _sine(own[i], frequency, path.since + path.seconds) - start
        path.launch += work[i].home * ((middle * 4.0 - end) * per_second)
        path.pull += work[i].home * ((end - middle * 2.0) * 2.0 * per_second * per_second)
