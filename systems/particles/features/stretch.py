"""`stretch`: a sprite points along its velocity, and is longer by so many seconds of travel."""

from typing import Any

import numpy as np

from acecs.components.tables.particles import Block, Pool, Target
from acecs.components.tables.state import State
from acecs.jit import ONE32
from acecs.systems.particles.feature import Feature, Stage
from acecs.systems.particles.features import style
from acecs.systems.particles.features.trajectory import trajectory_of

# Of its first velocity. Below this, rounding would decide the heading of one that drag has stopped.
_LEAST_LEFT: Any = np.float32(1e-5)

FEATURE = Feature("stretch", lambda source: source.emitter.stretch or source.emitter.align, needs=[style.FEATURE])


@FEATURE.stage(Stage.LOOK)
def _stretch(state: State, pool: Pool, block: Block, target: Target) -> None:
    for i in range(block.count):
        index, reach = block.first + i, block.reaches[i]
        group = state.groups[pool.groups[index]]
        params, pull = style.parameters(state)[group.params], trajectory_of(pool, index, group, pool.features).pull
        left = max(ONE32 - params.drag * reach, _LEAST_LEFT)
        velocity = pool.particles[index].velocity.xyz * left + pull * (reach + reach)
        target.styles[block.row + i].stretch = velocity * params.stretch
