"""`align`: a particle's +Z, which is the top of a sprite, points along its velocity."""

import math
from enum import IntEnum

from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import float3, i32, padded
from acecs.systems.core.frames import turn_from_up
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import style

_TOO_SHORT_TO_SEE = 1e-7  # Seconds of stretch. It gives the style a heading.


class Pointing(IntEnum):
    """How a mesh of each facing is pointed."""

    STRETCH = 0  # The renderer turns it on the screen.
    ROLL = 1
    ROTATION = 2


_AIMS = {"screen": Pointing.STRETCH, "viewer": Pointing.STRETCH, "ground": Pointing.ROLL, "decal": Pointing.ROLL}

FEATURE = Feature("align", lambda source: source.emitter.align and not source.emitter.stretch, needs=[style.FEATURE])
aims = FEATURE.parameters(i32)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    style.parameters(state)[row].stretch = _TOO_SHORT_TO_SEE
    aims(state)[row] = _AIMS.get(source.mesh.nearest_facing, Pointing.ROTATION)


@FEATURE.stage(Stage.FORM)
def _aim(state: State, pool: Pool, block: Block) -> None:
    aim, rows = aims(state)[block.params], block.rows
    for i in range(block.count if aim == Pointing.ROLL else 0):
        rows[i].roll += math.atan2(-rows[i].stretch.x, rows[i].stretch.y + 0.0)
    for i in range(block.count if aim == Pointing.ROTATION else 0):
        rows[i].rotation = turn_from_up(rows[i].stretch)
    for i in padded(0 if aim == Pointing.STRETCH else block.count):
        rows[i].stretch = float3(0.0, 0.0, 0.0)
