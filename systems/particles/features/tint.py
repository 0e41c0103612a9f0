"""A play's `tint` and `opacity`, which multiply those of its particles."""

from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.systems.particles.feature import Feature, Stage
from acecs.systems.particles.features import style

FEATURE = Feature("tint", lambda source: False, needs=[style.FEATURE])


@FEATURE.stage(Stage.COLOR)
def _tint(state: State, pool: Pool, block: Block) -> None:
    for i in range(block.count):
        tint = state.groups[pool.groups[block.first + i]].tint
        block.rows[i].color *= tint.xyz
        block.rows[i].opacity *= tint.w
