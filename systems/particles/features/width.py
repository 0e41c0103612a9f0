"""`width_over_life`: a curve that multiplies the mesh's X."""

from acecs.assets import curve_keys
from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import padded
from acecs.systems.particles.curves import CurveRows, sample_curve, write_curve
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import style

FEATURE = Feature(
    "width", lambda source: source.emitter.width_over_life != (1,) and not source.emitter.beam, needs=[style.FEATURE]
)
curves = FEATURE.parameters(CurveRows)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    write_curve(state, curves(state)[row], curve_keys(source.emitter.width_over_life))


@FEATURE.stage(Stage.FORM)
def _widen(state: State, pool: Pool, block: Block) -> None:
    sample_curve(state, curves(state)[block.params], block)
    for i in padded(block.count):
        block.rows[i].width *= block.work[i].sample
