"""`tumble`: a steady turn about a random axis."""

import math
from enum import IntEnum

from acecs.components.tables.particles import Birth, Block, Pool, Target
from acecs.components.tables.state import State
from acecs.jit import ONE32, Float3, Struct, compose, f32, float3, quaternion, struct, u64
from acecs.systems.core.frames import TURN, circle
from acecs.systems.core.rng import signed, uniform
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import style
from acecs.systems.particles.features.collide import COLLIDES, settled


class Draws(IntEnum):
    HEIGHT = 0
    BEARING = 1


@struct
class TumbleParams(Struct):
    rate: f32  # Turns a second.
    is_sprite: bool  # Its facing overrides any rotation.


@struct
class Tumble(Struct):
    axis: Float3


FEATURE = Feature("tumble", lambda source: source.emitter.tumble, needs=[style.FEATURE], draws=Draws)
parameters, tumbles = FEATURE.parameters(TumbleParams), FEATURE.column(Tumble)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    params = parameters(state)[row]
    params.rate = source.emitter.tumble / 360
    params.is_sprite = source.mesh.nearest_facing in ("screen", "viewer", "ground")


@FEATURE.stage(Stage.BIRTH)
def _draw(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    height = signed(key, Draws.HEIGHT)
    around = circle(uniform(key, Draws.BEARING)) * math.sqrt(ONE32 - height * height)
    tumbles(pool)[birth.index].axis = around + float3(0.0, 0.0, height)


@FEATURE.stage(Stage.LOOK)
def _tumble(state: State, pool: Pool, block: Block, target: Target) -> None:
    for i in range(block.count):
        index, row = block.first + i, block.row + i
        params, axis = parameters(state)[state.groups[pool.groups[index]].params], tumbles(pool)[index].axis
        age = min(block.ages[i], settled(pool)[index]) if pool.features & COLLIDES else block.ages[i]
        turns = params.rate * age
        if params.is_sprite:  # The share of the turn about its normal rolls it, and the rest flips it over.
            target.styles[row].roll += turns * axis.z * TURN
            target.widths[row] *= circle(turns * math.sqrt(ONE32 - axis.z * axis.z)).x
        else:
            half, rotation = circle(turns * 0.5), target.rotations[row]
            rotation.quaternion = compose(quaternion(half.x, axis * half.y), rotation.quaternion)
