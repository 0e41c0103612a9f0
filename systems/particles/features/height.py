"""`height_over_life`: a curve that multiplies the mesh's Z."""

from acecs.assets import curve_keys
from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import padded
from acecs.systems.particles.curves import CurveRows, sample_curve, write_curve
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import style

FEATURE = Feature("height", lambda source: source.emitter.height_over_life != (1,), needs=[style.FEATURE])
curves, heights = FEATURE.parameters(CurveRows), FEATURE.output("height", default=1.0)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    write_curve(state, curves(state)[row], curve_keys(source.emitter.height_over_life))


@FEATURE.stage(Stage.FORM)  # Culling reads it.
def _heighten(state: State, pool: Pool, block: Block) -> None:
    sample_curve(state, curves(state)[block.params], block)
    for i in padded(block.count):
        heights(block)[i].value = block.work[i].sample
