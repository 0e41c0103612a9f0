"""`hollow`: births are on the faces of a box, or on the outline of one that has no depth."""

import math
from enum import IntEnum

from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Struct, f32, float3, struct, u64
from acecs.systems.core.rng import signed, uniform
from acecs.systems.particles.feature import Definition, Feature, Stage


class Draws(IntEnum):
    AXIS = 0
    SIDE = 1


@struct
class Shares(Struct):
    """Of the whole surface."""

    across_x: f32
    across_x_or_y: f32


FEATURE = Feature("hollow", lambda source: source.emitter.hollow, draws=Draws)
shares = FEATURE.parameters(Shares)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    x, y, z = source.emitter.box
    edges = x, 0.0 if source.emitter.flat else y, z
    volume = math.prod(filter(None, edges))
    areas = [volume / edge if edge else 0.0 for edge in edges]
    own, total = shares(state)[row], sum(areas) or 1.0
    own.across_x, own.across_x_or_y = areas[0] / total, (areas[0] + areas[1]) / total


@FEATURE.stage(Stage.SHAPE)
def _move_to_a_face(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    own, draw = shares(state)[birth.params], uniform(key, Draws.AXIS)
    axis = float3(0.0, 0.0, 1.0)
    if draw < own.across_x_or_y:
        axis = float3(1.0, 0.0, 0.0) if draw < own.across_x else float3(0.0, 1.0, 0.0)
    birth.outward = axis * math.copysign(1.0, signed(key, Draws.SIDE))
    birth.offset += birth.outward * state.content.params[birth.params].axis - birth.offset * axis
