"""`follow`: particles are stored in their parent's frame, so they move, turn and grow with it."""

from acecs.components.tables.particles import Block, Pool, Target
from acecs.components.tables.state import State
from acecs.jit import rotate
from acecs.systems.particles.feature import Feature, Stage
from acecs.systems.particles.features.steering import STEERED
from acecs.systems.particles.features.trajectory import OWN_TRAJECTORY, trajectories

FEATURE = Feature("follow", lambda source: source.emitter.follow)


@FEATURE.stage(Stage.TIMING)
def _keep_pull_upright(state: State, pool: Pool, block: Block, target: Target) -> None:
    """Acceleration stays in world axes, so the group turns its own back. A particle's own copy must follow that."""
    for i in range(block.count if pool.features & (OWN_TRAJECTORY | STEERED) == OWN_TRAJECTORY else 0):
        trajectories(pool)[block.first + i].pull = state.groups[pool.groups[block.first + i]].trajectory.pull


@FEATURE.stage(Stage.LOOK)
def _carry(state: State, pool: Pool, block: Block, target: Target) -> None:
    for i in range(block.count):
        group, instance = state.groups[pool.groups[block.first + i]], target.instances[block.row + i]
        home = group.position * target.group_weight
        instance.position = home + rotate(group.carrier, instance.position - home) * group.zoom
        instance.scale *= group.zoom
        if pool.has_styles:
            style = target.styles[block.row + i]
            style.stretch = rotate(group.carrier, style.stretch) * group.zoom
