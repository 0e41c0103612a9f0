"""`colors` and `color_jitter`: a tint that each particle draws at birth."""

from enum import IntEnum

from acecs.assets import parse_color
from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Columnar, Float4, Struct, f32, float4, i32, padded, struct, u64
from acecs.systems.core.rng import signed, uniform
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import style


class Draws(IntEnum):
    CHOICE = 0
    RED = 1
    GREEN = 2
    BLUE = 3


@struct
class Choice(Struct):
    rgba: Float4


@struct
class Tint(Columnar):
    rgba: Float4


@struct
class Palette(Struct):
    first: i32
    count: i32
    jitter: f32


FEATURE = Feature(
    "colors",
    lambda source: source.emitter.colors or source.emitter.color_jitter,
    needs=[style.FEATURE],
    draws=Draws,
)
palettes, choices, tints = FEATURE.parameters(Palette), FEATURE.table(Choice), FEATURE.column(Tint)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    palette, colors = palettes(state)[row], source.emitter.colors or ("#ffffff",)
    palette.first, rows = state.content.allocator.take(choices(state), len(colors))
    palette.count, palette.jitter = len(colors), source.emitter.color_jitter
    rows["rgba"] = [parse_color(color) for color in colors]


@FEATURE.stage(Stage.BIRTH)
def _draw(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    palette = palettes(state)[birth.params]
    chosen = choices(state)[palette.first + int(uniform(key, Draws.CHOICE) * palette.count)]
    swings = float4(signed(key, Draws.RED), signed(key, Draws.GREEN), signed(key, Draws.BLUE), 0.0)
    tints(pool)[birth.index].rgba = chosen.rgba * (swings * palette.jitter + 1.0)


@FEATURE.stage(Stage.COLOR)
def _tint(state: State, pool: Pool, block: Block) -> None:
    own, rows = tints(pool)[block.first], block.rows
    for i in padded(block.count):
        rows[i].color *= own[i].rgba.xyz
        rows[i].opacity *= own[i].rgba.w
