"""`width_over_life`: a curve that multiplies the mesh's X."""

from acecs.assets import curve_keys
from acecs.components.tables.particles import Block, Pool, Target
from acecs.components.tables.state import State
from acecs.jit import i32
from acecs.systems.particles.curves import key_at, write_keys
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import style

FEATURE = Feature(
    "width", lambda source: source.emitter.width_over_life != (1,) and not source.emitter.beam, needs=[style.FEATURE]
)
guides = FEATURE.parameters(i32)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    guides(state)[row] = write_keys(state, [[], [], [], [], curve_keys(source.emitter.width_over_life), []])


@FEATURE.stage(Stage.LOOK)
def _widen(state: State, pool: Pool, block: Block, target: Target) -> None:
    for i in range(block.count):
        fraction = block.fractions[i]
        key = key_at(state, guides(state)[state.groups[pool.groups[block.first + i]].params], fraction)
        target.widths[block.row + i] *= key.look.x + key.look_slope.x * fraction
