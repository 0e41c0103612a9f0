"""A play's `mirror`: the image of an effect across its parent's X."""

from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import float3, float4, padded, u64
from acecs.systems.emitters.trajectories import mirror_image
from acecs.systems.particles.feature import Feature, Stage
from acecs.systems.particles.features import spin, spiral, style, wave

FEATURE = Feature("mirror", lambda source: False, needs=[style.FEATURE])
_WAVE, _SPIN, _SPIRAL = wave.FEATURE.bit, spin.FEATURE.bit, spiral.FEATURE.bit


@FEATURE.stage(Stage.BIRTH)
def _reflect(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    emitter = state.emitters[birth.emitter]
    if not state.content.params[birth.params].reaches_target:
        birth.start = emitter.arm + mirror_image(emitter, birth.start - emitter.arm)
    birth.velocity = mirror_image(emitter, birth.velocity)
    if pool.features & _WAVE:
        wave.waves(pool)[birth.index].amplitude *= float3(-1.0, 1.0, 1.0)
    if pool.features & _SPIN:
        spin.spins(pool)[birth.index].axis *= float4(1.0, -1.0, -1.0, 1.0)
    if pool.features & _SPIRAL:
        turning = spiral.spirals(pool)[birth.index]
        turning.x, turning.y = mirror_image(emitter, turning.x), mirror_image(emitter, turning.y)


@FEATURE.stage(Stage.FORM)
def _flip(state: State, pool: Pool, block: Block) -> None:
    for i in padded(block.count):
        row = block.rows[i]
        row.width, row.roll = -row.width, -row.roll
