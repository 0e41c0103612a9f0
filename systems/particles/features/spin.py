"""Particles that start in their parent's rotation and turn about their own axes (rule E5)."""

from acecs.assets import Motion
from acecs.components.tables.content import RandomVector
from acecs.components.tables.particles import BLOCK, Birth, Block, Pool, Target
from acecs.components.tables.state import State
from acecs.jit import (
    ONE32,
    ZERO32,
    Float4,
    Struct,
    compose,
    joined,
    last_lanes,
    length,
    prefetch,
    quaternion,
    read_four,
    struct,
    u64,
    write_four,
)
from acecs.systems.core.frames import TURN, sines
from acecs.systems.core.rng import Draw
from acecs.systems.emitters.trajectories import draw_vector
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.retail import law_of, write_vector

_SPINNING = (Motion.ParabolicLVGAGR, Motion.ParabolicLVLALR, Motion.ParabolicGVGAGR)


@struct
class Spin(Struct):
    start: Float4  # The parent's rotation at birth; zero if the particle follows the parent.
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
    spin.start = emitter.rotation * (0.0 if state.content.params[birth.params].follow else 1.0)
    spin.axis = joined(c * (ONE32 / speed if speed > 1e-20 else ZERO32), speed * (0.5 / TURN))


@FEATURE.stage(Stage.LOOK)
def _spin(state: State, pool: Pool, block: Block, target: Target) -> None:
    rows, first, last = spins(pool), block.first, block.first + block.count - 1
    for i in range(0, block.count, 4):
        a = first + i
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        turns = read_four(block.ages, i) * last_lanes(rows[a].axis, rows[b].axis, rows[c].axis, rows[d].axis)
        write_four(block.cosines, i, sines(turns + 0.25))
        write_four(block.sines, i, sines(turns))
    for i in range(block.count):
        prefetch(rows, first + i + BLOCK, 0)
        prefetch(target.rotations, block.row + i + BLOCK, 0)
        spin = rows[first + i]
        parent = spin.start + state.groups[pool.groups[first + i]].carrier
        turn = quaternion(block.cosines[i], spin.axis.xyz * block.sines[i])
        target.rotations[block.row + i].quaternion = compose(parent, turn)
