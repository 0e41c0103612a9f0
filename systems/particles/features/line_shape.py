"""`shape = "line"`: births along a line of a given length, or to the target. `radial_speed` is square to it."""

import math
from enum import IntEnum

from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Float3, PaddedFloat3, Struct, Vec, cross, float3, inline, struct, u64
from acecs.systems.core.frames import circle, unit
from acecs.systems.core.rng import uniform
from acecs.systems.emitters.targets import offset_to_target
from acecs.systems.particles.feature import Definition, Feature, Stage


class Draws(IntEnum):
    ALONG = 0
    AROUND = 1


@struct
class Line(Struct):
    span: PaddedFloat3  # From its start to its end.
    flat: bool


FEATURE = Feature("line_shape", lambda source: source.emitter.shape == "line", draws=Draws)
lines = FEATURE.parameters(Line)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    axis = source.emitter.axis
    lines(state)[row].span[:] = [each * source.emitter.length / math.hypot(*axis) for each in axis]
    lines(state)[row].flat = source.emitter.flat


@inline
def _square_to(span: Float3, turns: float) -> Vec:
    along, around = unit(span), circle(turns)
    side = unit(cross(along, float3(0.0, 1.0, 0.0) if abs(along.y) < 0.9 else float3(1.0, 0.0, 0.0)))
    return side * around.x + cross(along, side) * around.y


@FEATURE.stage(Stage.SHAPE)
def _place(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    line, turns = lines(state)[birth.params], uniform(key, Draws.AROUND)
    span = line.span
    if state.content.params[birth.params].reaches_target:
        to_target = offset_to_target(state, state.emitters[birth.emitter], birth.time)
        span = float3(to_target.x, to_target.y, to_target.z)
    birth.offset = span * uniform(key, Draws.ALONG)
    birth.outward = _square_to(span, 0.5 * (turns < 0.5) if line.flat else turns)
