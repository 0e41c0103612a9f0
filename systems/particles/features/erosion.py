"""`erosion_over_life`: how far each particle's texture has worn away, which the renderers apply."""

from acecs.assets.definitions.curves import curve_keys
from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import padded
from acecs.systems.particles.curves import CurveRows, sample_curve, write_curve
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import style

FEATURE = Feature("erosion", lambda source: source.emitter.erosion_over_life != (0,), needs=[style.FEATURE])
curves, erosions = FEATURE.parameters(CurveRows), FEATURE.output("erosion", default=0.0)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    write_curve(state, curves(state)[row], curve_keys(source.emitter.erosion_over_life))


@FEATURE.stage(Stage.COLOR)
def _erode(state: State, pool: Pool, block: Block) -> None:
    sample_curve(state, curves(state)[block.params], block)
    for i in padded(block.count):
        erosions(block)[i].value = block.work[i].sample
