"""Particles that start in their parent's rotation and turn about their own axes (rule E5)."""

from acecs.assets import Motion
from acecs.components.tables.content import RandomVector
from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import ONE32, ZERO32, Columnar, Float4, choose, compose, joined, length, padded, quaternion, struct, u64
from acecs.systems.core.frames import TURN, circle
from acecs.systems.core.rng import Draw
from acecs.systems.emitters.groups import gather_frames
from acecs.systems.emitters.trajectories import draw_vector
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.retail import law_of, write_vector

_SPINNING = (Motion.ParabolicLVGAGR, Motion.ParabolicLVLALR, Motion.ParabolicGVGAGR)


@struct
class Spin(Columnar):
    start: Float4  # The parent's rotation at birth.
    axis: Float4  # The fourth lane is the frequency of the half-angle, in turns a second.


FEATURE = Feature("spin", lambda source: law_of(source.emitter) in _SPINNING, writes_rotations=True)
rates, spins = FEATURE.parameters(RandomVector), FEATURE.column(Spin)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    write_vector(rates(state)[row], source.emitter, "c")


@FEATURE.stage(Stage.BIRTH)
def _draw(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    rate, emitter, spin = rates(state)[birth.params], state.emitters[birth.emitter], spins(pool)[birth.index]
    c = draw_vector(rate, emitter, key, Draw.C, rate.vector)
    speed = length(c)
    spin.start = emitter.rotation
    spin.axis = joined(c * (ONE32 / speed if speed > 1e-20 else ZERO32), speed * (0.5 / TURN))


@FEATURE.stage(Stage.FORM)
def _spin(state: State, pool: Pool, block: Block) -> None:
    own, work, follows = spins(pool)[block.first], block.work, state.content.params[block.params].follow
    if follows:
        gather_frames(state, pool, block)
    for i in padded(block.count):
        half = circle(work[i].age * own[i].axis.w)
        parent = choose(follows, work[i].carrier, own[i].start)
        block.rows[i].rotation = compose(parent, quaternion(half.x, own[i].axis.xyz * half.y))
