"""`tumble`: a steady turn about a random axis."""

import math
from enum import IntEnum

from acecs.assets.definitions.meshes import AXES_REPLACED
from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import ONE32, Columnar, Float3, Struct, compose, f32, float3, padded, quaternion, struct, u64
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
class Tumble(Columnar):
    axis: Float3


FEATURE = Feature("tumble", lambda source: source.emitter.tumble, needs=[style.FEATURE], draws=Draws)
parameters, tumbles = FEATURE.parameters(TumbleParams), FEATURE.column(Tumble)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    params = parameters(state)[row]
    params.rate = source.emitter.tumble / 360
    params.is_sprite = source.mesh.nearest_facing in AXES_REPLACED


@FEATURE.stage(Stage.BIRTH)
def _draw(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    height = signed(key, Draws.HEIGHT)
    around = circle(uniform(key, Draws.BEARING)) * math.sqrt(ONE32 - height * height)
    tumbles(pool)[birth.index].axis = around + float3(0.0, 0.0, height)


@FEATURE.stage(Stage.FORM)
def _tumble(state: State, pool: Pool, block: Block) -> None:
    params, own, rows, work = parameters(state)[block.params], tumbles(pool)[block.first], block.rows, block.work
    for i in padded(block.count):
        work[i].sample = work[i].age
    for i in padded(block.count if pool.features & COLLIDES else 0):
        work[i].sample = min(work[i].age, settled(pool)[block.first + i])
    # For a sprite, the share of the turn about its normal rolls it, and the rest flips it over.
    for i in padded(block.count if params.is_sprite else 0):
        turns, along = params.rate * work[i].sample, own[i].axis.z
        rows[i].roll += turns * along * TURN
        rows[i].width *= circle(turns * math.sqrt(1.0 - along * along)).x
    for i in padded(0 if params.is_sprite else block.count):
        half = circle(params.rate * work[i].sample * 0.5)
        rows[i].rotation = compose(quaternion(half.x, own[i].axis * half.y), rows[i].rotation)
