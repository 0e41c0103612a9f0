"""`at_birth` and `at_death`: each particle runs straight between two appearances that it draws for itself."""

import math
from enum import IntEnum

from acecs.assets import Appearance
from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import (
    ZERO32,
    Columnar,
    Float2,
    Float4,
    Struct,
    Vec,
    float2,
    float4,
    inline,
    least,
    most,
    padded,
    struct,
    u64,
)
from acecs.systems.core.rng import uniform
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import style

_LANES = ("red", "green", "blue", "opacity", "scale", "rotation")
Draws = IntEnum("Draws", [f"{end}_{lane}" for end in ("birth", "death") for lane in _LANES], start=0)  # type: ignore[misc]
_AT_BIRTH, _AT_DEATH = 0, len(_LANES)


@struct
class Values(Struct):
    rgba: Float4
    shape: Float2  # Scale, and roll in radians.


@struct
class Ranges(Struct):
    low: Values
    span: Values


@struct
class AppearanceParams(Struct):
    birth: Ranges
    death: Ranges
    changes: Values  # 1 for what `at_death` gives, and 0 for what stays.


@struct
class Run(Columnar):
    rgba: Float4
    rgba_change: Float4
    shape: Float2
    shape_change: Float2


FEATURE = Feature(
    "appearance",
    lambda source: source.emitter.at_birth or source.emitter.at_death,
    needs=[style.FEATURE],
    draws=Draws,
    keeps_shape=True,
)
parameters, runs = FEATURE.parameters(AppearanceParams), FEATURE.column(Run)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    params, death = parameters(state)[row], source.emitter.at_death or Appearance()
    _write_ranges(params.birth, source.emitter.at_birth or Appearance())
    _write_ranges(params.death, death)
    _write_values(params.changes, [float(getattr(death, lane) is not None) for lane in _LANES])


def _write_ranges(ranges: Ranges, appearance: Appearance) -> None:
    bounds = [getattr(appearance, lane) or (1, 1) for lane in _LANES[:-1]]
    bounds.append([math.radians(degrees) for degrees in appearance.rotation or (0, 0)])
    _write_values(ranges.low, [low for low, _ in bounds])
    _write_values(ranges.span, [high - low for low, high in bounds])


def _write_values(values: Values, lanes: list[float]) -> None:
    values.rgba[:], values.shape[:] = lanes[:4], lanes[4:]


@inline
def _draw_values(ranges: Ranges, key: u64, first: int) -> tuple[Vec, Vec]:
    draws = float4(uniform(key, first), uniform(key, first + 1), uniform(key, first + 2), uniform(key, first + 3))
    shape = ranges.low.shape + ranges.span.shape * float2(uniform(key, first + 4), uniform(key, first + 5))
    return least(most(ranges.low.rgba + ranges.span.rgba * draws, 0.0), 1.0), float2(max(shape.x, ZERO32), shape.y)


@FEATURE.stage(Stage.BIRTH)
def _draw(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    params, run = parameters(state)[birth.params], runs(pool)[birth.index]
    run.rgba, run.shape = _draw_values(params.birth, key, _AT_BIRTH)
    rgba, shape = _draw_values(params.death, key, _AT_DEATH)
    run.rgba_change = (rgba - run.rgba) * params.changes.rgba
    run.shape_change = (shape - run.shape) * params.changes.shape


@FEATURE.stage(Stage.FORM)
def _run_shape(state: State, pool: Pool, block: Block) -> None:
    own, rows = runs(pool)[block.first], block.rows
    for i in padded(block.count):
        shape = own[i].shape + own[i].shape_change * block.work[i].fraction
        rows[i].scale *= shape.x
        rows[i].roll += shape.y


@FEATURE.stage(Stage.COLOR)
def _run_color(state: State, pool: Pool, block: Block) -> None:
    own, rows = runs(pool)[block.first], block.rows
    for i in padded(block.count):
        rgba = own[i].rgba + own[i].rgba_change * block.work[i].fraction
        rows[i].color *= rgba.xyz
        rows[i].opacity *= rgba.w
