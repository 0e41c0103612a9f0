"""The oscillation of retail's Swarm and Implode (rule E3)."""

from acecs.assets import Motion
from acecs.components.tables.content import RandomVector
from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Columnar, Float3, Float4, Struct, float3, joined, padded, struct, u64
from acecs.systems.core.frames import TURN, sines
from acecs.systems.core.rng import Draw
from acecs.systems.emitters.trajectories import draw_vector
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.retail import law_of, write_vector


@struct
class WaveParams(Struct):
    b: RandomVector
    c: RandomVector
    implodes: bool


@struct
class Wave(Columnar):
    amplitude: Float3
    frequency: Float4  # Turns a second. The fourth lane is the phase of y, in turns.


FEATURE = Feature("wave", lambda source: law_of(source.emitter) in (Motion.Swarm, Motion.Implode), keeps_shape=True)
parameters, waves = FEATURE.parameters(WaveParams), FEATURE.column(Wave)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    params = parameters(state)[row]
    write_vector(params.b, source.emitter, "b")
    write_vector(params.c, source.emitter, "c")
    params.implodes = law_of(source.emitter) == Motion.Implode


@FEATURE.stage(Stage.BIRTH)
def _draw(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    params, emitter, wave = parameters(state)[birth.params], state.emitters[birth.emitter], waves(pool)[birth.index]
    c = draw_vector(params.c, emitter, key, Draw.C, params.c.vector)
    if params.implodes:
        speed = birth.velocity.x
        wave.amplitude = birth.start = birth.start * c
        wave.frequency = joined(float3(speed, speed, speed) * (1 / TURN), 0.25)  # A quarter turn makes a cosine.
        birth.velocity *= 0.0
    else:
        wave.amplitude = c * emitter.size
        wave.frequency = joined(draw_vector(params.b, emitter, key, Draw.B, params.b.vector) * (1 / TURN), 0.0)


@FEATURE.stage(Stage.FORM)
def _oscillate(state: State, pool: Pool, block: Block) -> None:
    own = waves(pool)[block.first]
    for i in padded(block.count):
        frequency = own[i].frequency
        swing = sines(frequency.xyz * block.work[i].age + float3(0.25, frequency.w, 0.25))
        block.rows[i].position += own[i].amplitude * swing
