"""A plain emitter's meshes that keep axes of their own are born at their parent's angle."""

from acecs.components.tables.particles import Birth, Block, Pool, Rotation, Target
from acecs.components.tables.state import State
from acecs.jit import compose, u64
from acecs.systems.core.interpolation import is_turning, turn_at
from acecs.systems.particles.feature import Definition, Feature, Stage


def _keeps_axes(source: Definition) -> bool:
    facings = {level.facing for level in source.mesh.levels} or {source.mesh.facing}
    return not source.emitter.retail and bool(facings - {"screen", "viewer", "ground"})


FEATURE = Feature("orientation", _keeps_axes, writes_rotations=True)
rotations = FEATURE.column(Rotation)


@FEATURE.stage(Stage.BIRTH)
def _take_angle(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    emitter = state.emitters[birth.emitter]
    rotation = (
        compose(turn_at(state, emitter, birth.time), emitter.rotation) if is_turning(emitter) else emitter.rotation
    )
    rotations(pool)[birth.index].quaternion = (
        state.scratch.steering.places[birth.place].rotation if birth.place else rotation
    )


@FEATURE.stage(Stage.LOOK)
def _orient(state: State, pool: Pool, block: Block, target: Target) -> None:
    for i in range(block.count):
        group, born = state.groups[pool.groups[block.first + i]], rotations(pool)[block.first + i].quaternion
        target.rotations[block.row + i].quaternion = (
            group.carrier if state.content.params[group.params].is_local else born
        )
