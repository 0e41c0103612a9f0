"""`spiral`: an offset that turns about the axis, and runs from one radius to another over a life."""

from enum import IntEnum

import numpy as np

from acecs.components.tables.particles import Birth, Block, Pool, Target
from acecs.components.tables.state import State
from acecs.jit import Float4, PaddedFloat3, Struct, float4, rotate, struct, u64
from acecs.systems.core.frames import TURN, circle
from acecs.systems.core.rng import uniform
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import stretch, style


class Draws(IntEnum):
    START_RADIUS = 0
    END_RADIUS = 1
    ANGLE = 2
    SPEED = 3


@struct
class Spiral(Struct):
    x: PaddedFloat3  # Where an angle of 0 points, and
    y: PaddedFloat3  # where a quarter turn does.
    terms: Float4  # In the order of the draws, in metres and turns.


@struct
class SpiralParams(Struct):
    low: Spiral
    span: Float4


_STRETCHED = stretch.FEATURE.bit

FEATURE = Feature("spiral", lambda source: source.emitter.spiral, draws=Draws)
parameters, spirals = FEATURE.parameters(SpiralParams), FEATURE.column(Spiral)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    params, spiral, axis = parameters(state)[row], source.emitter.spiral, np.array(source.emitter.turning_axis)
    assert spiral is not None
    y = np.cross(axis, (1, 0, 0) if axis[1:].any() else (0, 1, 0))
    x = np.cross(y, axis)
    params.low.x[:], params.low.y[:] = x / np.linalg.norm(x), y / np.linalg.norm(y)
    low, high = np.transpose([spiral.start_radius, spiral.end_radius, spiral.angle, spiral.speed]) / (1, 1, 360, 360)
    params.low.terms[:], params.span[:] = low, high - low


@FEATURE.stage(Stage.BIRTH)
def _draw(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    params, spiral, emitter = parameters(state)[birth.params], spirals(pool)[birth.index], state.emitters[birth.emitter]
    spiral.x = rotate(emitter.rotation, params.low.x * emitter.size)
    spiral.y = rotate(emitter.rotation, params.low.y * emitter.size)
    spiral.terms = params.low.terms + params.span * float4(
        uniform(key, Draws.START_RADIUS),
        uniform(key, Draws.END_RADIUS),
        uniform(key, Draws.ANGLE),
        uniform(key, Draws.SPEED),
    )


@FEATURE.stage(Stage.LOOK)
def _wind(state: State, pool: Pool, block: Block, target: Target) -> None:
    for i in range(block.count):
        index, row = block.first + i, block.row + i
        spiral = spirals(pool)[index]
        terms = spiral.terms
        around, radius = circle(terms.z + terms.w * block.ages[i]), terms.x + (terms.y - terms.x) * block.fractions[i]
        outward = spiral.x * around.x + spiral.y * around.y
        target.instances[row].position += outward * radius
        if pool.features & _STRETCHED:
            onward, widening = spiral.y * around.x - spiral.x * around.y, terms.y - terms.x
            velocity = outward * (widening * pool.particles[index].velocity.w) + onward * (radius * terms.w * TURN)
            seconds = style.parameters(state)[state.groups[pool.groups[index]].params].stretch
            target.styles[row].stretch += velocity * seconds
