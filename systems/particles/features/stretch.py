"""`stretch`: a sprite points along its velocity, and is longer by so many seconds of travel."""

from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import padded
from acecs.systems.particles.feature import Feature, Stage
from acecs.systems.particles.features import style
from acecs.systems.particles.features.trajectory import trajectories_of

# Of its first velocity. Below this, rounding would decide the heading of one that drag has stopped.
_LEAST_LEFT = 1e-5

FEATURE = Feature("stretch", lambda source: source.emitter.stretch or source.emitter.align, needs=[style.FEATURE])


@FEATURE.stage(Stage.FORM)
def _stretch(state: State, pool: Pool, block: Block) -> None:
    params, particles, paths = (
        style.parameters(state)[block.params],
        pool.particles[block.first],
        trajectories_of(pool, block),
    )
    for i in padded(block.count):
        reach = block.work[i].reach
        left = max(1.0 - params.drag * reach, _LEAST_LEFT)
        block.rows[i].stretch = (particles[i].velocity * left + paths[i].pull * (reach + reach)) * params.stretch
