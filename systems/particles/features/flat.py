"""`flat`: shapes and `spread` stay in the XZ plane, as a disc, a circle and a fan."""

import math
from enum import IntEnum

from acecs.components.tables.content import Shape
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import dot, f32, float3, u64
from acecs.systems.core.frames import circle, unit
from acecs.systems.core.rng import signed, uniform
from acecs.systems.particles.feature import Definition, Feature, Stage


class Draws(IntEnum):
    BEARING = 0
    RADIUS = 1
    FAN = 2


FEATURE = Feature("flat", lambda source: source.emitter.flat, draws=Draws)
spreads = FEATURE.parameters(f32)  # In turns.


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    spreads(state)[row] = source.emitter.spread / 360


@FEATURE.stage(Stage.SHAPE)
def _flatten(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    params = state.content.params[birth.params]
    if params.shape == Shape.SPHERE or params.shape == Shape.RING:
        around, low, high = circle(uniform(key, Draws.BEARING)), params.min_offset, params.max_offset
        birth.outward = float3(around.x, 0.0, around.y)
        birth.offset = birth.outward * math.sqrt(low * low + uniform(key, Draws.RADIUS) * (high * high - low * low))
    else:
        birth.offset *= float3(1.0, 0.0, 1.0)
        outward = unit(birth.outward * float3(1.0, 0.0, 1.0))
        birth.outward = outward if dot(outward, outward) > 0 else unit(birth.offset)
    if spreads(state)[birth.params] != 0:
        v, turn = params.a.vector, circle(signed(key, Draws.FAN) * spreads(state)[birth.params])
        birth.heading = float3(v.x * turn.x - v.z * turn.y, v.y, v.x * turn.y + v.z * turn.x)
