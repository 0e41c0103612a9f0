"""`spin_axis`: a mesh that keeps its own axes turns about this one, where a sprite would roll."""

import math

from acecs.assets.definitions.emitters import FLAT_NORMAL
from acecs.assets.definitions.meshes import AXES_REPLACED
from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import Float3, Struct, compose, padded, quaternion, struct
from acecs.systems.core.frames import TURN, circle
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import style


@struct
class SpinAxis(Struct):
    axis: Float3


def _has_axis(source: Definition) -> bool:
    return source.emitter.spin_axis != FLAT_NORMAL and source.mesh.nearest_facing not in AXES_REPLACED


FEATURE = Feature("spin_axis", _has_axis, needs=[style.FEATURE])
parameters = FEATURE.parameters(SpinAxis)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    axis = source.emitter.spin_axis
    parameters(state)[row].axis[:] = [each / math.hypot(*axis) for each in axis]


@FEATURE.stage(Stage.FORM)
def _turn(state: State, pool: Pool, block: Block) -> None:
    axis, rows = parameters(state)[block.params].axis, block.rows
    for i in padded(block.count):
        half = circle(rows[i].roll * (0.5 / TURN))
        rows[i].rotation, rows[i].roll = compose(rows[i].rotation, quaternion(half.x, axis * half.y)), 0.0
