"""A plain emitter's meshes that keep axes of their own are born at their parent's angle."""

from acecs.assets.definitions.meshes import AXES_REPLACED
from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Columnar, Float4, choose, compose, padded, struct, u64
from acecs.systems.core.interpolation import is_turning, turn_at
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features.follow import FOLLOWS


def _keeps_axes(source: Definition) -> bool:
    facings = {level.facing for level in source.mesh.levels} or {source.mesh.facing}
    return not source.emitter.retail and bool(facings - AXES_REPLACED)


@struct
class Orientation(Columnar):
    quaternion: Float4


FEATURE = Feature("orientation", _keeps_axes, writes_rotations=True)
rotations = FEATURE.column(Orientation)


@FEATURE.stage(Stage.BIRTH)
def _take_angle(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    emitter = state.emitters[birth.emitter]
    rotation = (
        compose(turn_at(state, emitter, birth.time), emitter.rotation) if is_turning(emitter) else emitter.rotation
    )
    rotations(pool)[birth.index].quaternion = (
        state.scratch.steering.places[birth.place].rotation if birth.place else rotation
    )


@FEATURE.stage(Stage.FORM)
def _orient(state: State, pool: Pool, block: Block) -> None:
    born, follows = rotations(pool)[block.first], pool.features & FOLLOWS != 0
    for i in padded(block.count):
        block.rows[i].rotation = choose(follows, block.work[i].carrier, born[i].quaternion)
