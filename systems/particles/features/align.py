"""`align`: a particle's +Z, which is the top of a sprite, points along its velocity."""

import math
from enum import IntEnum

from acecs.components.tables.particles import Block, Pool, Target
from acecs.components.tables.state import State
from acecs.jit import float3, i32
from acecs.systems.core.frames import turn_from_up
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import style

_TOO_SHORT_TO_SEE = 1e-7  # Seconds of stretch. It gives the style a heading.


class Aim(IntEnum):
    """How a mesh of each facing is pointed."""

    STRETCH = 0  # The renderer turns it on the screen.
    ROLL = 1
    ROTATION = 2


_AIMS = {"screen": Aim.STRETCH, "viewer": Aim.STRETCH, "ground": Aim.ROLL}

FEATURE = Feature("align", lambda source: source.emitter.align and not source.emitter.stretch, needs=[style.FEATURE])
aims = FEATURE.parameters(i32)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    style.parameters(state)[row].stretch = _TOO_SHORT_TO_SEE
    aims(state)[row] = _AIMS.get(source.mesh.nearest_facing, Aim.ROTATION)


@FEATURE.stage(Stage.LOOK)
def _aim(state: State, pool: Pool, block: Block, target: Target) -> None:
    for i in range(block.count):
        aim, look = aims(state)[state.groups[pool.groups[block.first + i]].params], target.styles[block.row + i]
        if aim == Aim.STRETCH:
            continue
        if aim == Aim.ROLL:
            look.roll += math.atan2(-look.stretch.x, look.stretch.y + 0.0)
        else:
            target.rotations[block.row + i].quaternion = turn_from_up(look.stretch)
        look.stretch = float3(0.0, 0.0, 0.0)
