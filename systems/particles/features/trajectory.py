"""An acceleration and ramps that each particle draws for itself. Other particles share their group's."""

from acecs.assets import Motion
from acecs.components.tables.content import RandomVector
from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Birth, Pool, Trajectory
from acecs.components.tables.state import State
from acecs.jit import inline, u64
from acecs.systems.emitters.trajectories import draw_trajectory
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.retail import law_of, write_vector


def _is_random(source: Definition) -> bool:
    if not (retail := source.emitter.retail):
        return bool(source.emitter.scale_jitter)
    pull = RandomVector()
    if law_of(source.emitter) != Motion.Swarm:
        write_vector(pull, source.emitter, "b")
    return bool(retail.scale_rand or retail.trans_rand or (any(pull.vector) and (pull.span or pull.local)))


FEATURE = Feature("trajectory", _is_random)
OWN_TRAJECTORY = FEATURE.bit
trajectories = FEATURE.column(Trajectory)


@FEATURE.stage(Stage.BIRTH)
def _draw(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    emitter = state.emitters[birth.emitter]
    draw_trajectory(state, emitter, key, emitter.size, trajectories(pool)[birth.index])


@inline
def trajectories_of(pool: Pool, block: Block) -> Trajectory:
    return trajectories(pool)[block.first] if pool.features & OWN_TRAJECTORY else block.shared
