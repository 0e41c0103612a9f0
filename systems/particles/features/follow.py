"""`follow`: particles are stored in their parent's frame, so they move, turn and grow with it."""

from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import dot, float3, padded, rotate
from acecs.systems.core.frames import inverse
from acecs.systems.emitters.groups import gather_frames
from acecs.systems.particles.feature import Feature, Stage
from acecs.systems.particles.features.steering import STEERED
from acecs.systems.particles.features.trajectory import trajectories_of

FEATURE = Feature("follow", lambda source: source.emitter.follow, keeps_shape=True)
FOLLOWS = FEATURE.bit


@FEATURE.stage(Stage.TIMING)
def _keep_pull_upright(state: State, pool: Pool, block: Block) -> None:
    """Acceleration stays in world axes, so it is turned back into the parent's frame."""
    gather_frames(state, pool, block)
    pull, paths = state.content.params[block.params].pull.vector, trajectories_of(pool, block)
    if dot(pull, pull) > 0 and not pool.features & STEERED:
        pull *= float3(-0.5 if pool.is_mirrored else 0.5, 0.5, 0.5)
        for i in padded(block.count):
            paths[i].pull = rotate(inverse(block.work[i].carrier), pull)


@FEATURE.stage(Stage.FORM)
def _carry(state: State, pool: Pool, block: Block) -> None:
    rows, work = block.rows, block.work
    for i in padded(block.count):
        rows[i].position = rotate(work[i].carrier, rows[i].position) * work[i].zoom
        rows[i].scale *= work[i].zoom
    for i in padded(block.count if pool.is_shaped else 0):
        rows[i].stretch = rotate(work[i].carrier, rows[i].stretch) * work[i].zoom
