"""`spiral`: an offset that turns about the axis, and runs from one radius to another over a life."""

from enum import IntEnum

import numpy as np

from acecs.components.tables.evaluation import Block, Working
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Columnar, Float3, Float4, Struct, Vec, float4, inline, padded, rotate, struct, u64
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
class Spiral(Columnar):
    x: Float3  # Where an angle of 0 points, and
    y: Float3  # where a quarter turn does.
    terms: Float4  # In the order of the draws, in metres and turns.


@struct
class SpiralParams(Struct):
    x: Float3
    y: Float3
    low: Float4
    span: Float4


_STRETCHED = stretch.FEATURE.bit

FEATURE = Feature("spiral", lambda source: source.emitter.spiral, draws=Draws, keeps_shape=True)
parameters, spirals = FEATURE.parameters(SpiralParams), FEATURE.column(Spiral)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    params, spiral, axis = parameters(state)[row], source.emitter.spiral, np.array(source.emitter.turning_axis)
    assert spiral is not None
    y = np.cross(axis, (1, 0, 0) if axis[1:].any() else (0, 1, 0))
    x = np.cross(y, axis)
    params.x[:], params.y[:] = x / np.linalg.norm(x), y / np.linalg.norm(y)
    low, high = np.transpose([spiral.start_radius, spiral.end_radius, spiral.angle, spiral.speed]) / (1, 1, 360, 360)
    params.low[:], params.span[:] = low, high - low


@FEATURE.stage(Stage.BIRTH)
def _draw(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    params, spiral, emitter = parameters(state)[birth.params], spirals(pool)[birth.index], state.emitters[birth.emitter]
    spiral.x = rotate(emitter.rotation, params.x * emitter.size)
    spiral.y = rotate(emitter.rotation, params.y * emitter.size)
    spiral.terms = params.low + params.span * float4(
        uniform(key, Draws.START_RADIUS),
        uniform(key, Draws.END_RADIUS),
        uniform(key, Draws.ANGLE),
        uniform(key, Draws.SPEED),
    )


@inline
def _wound(spiral: Spiral, work: Working) -> tuple[Vec, Vec, float]:
    """The directions away from the axis and onward, and the radius."""
    terms = spiral.terms
    around, radius = circle(terms.z + terms.w * work.age), terms.x + (terms.y - terms.x) * work.fraction
    return spiral.x * around.x + spiral.y * around.y, spiral.y * around.x - spiral.x * around.y, radius


@FEATURE.stage(Stage.FORM)
def _wind(state: State, pool: Pool, block: Block) -> None:
    own, rows, particles = spirals(pool)[block.first], block.rows, pool.particles[block.first]
    for i in padded(block.count):
        outward, _, radius = _wound(own[i], block.work[i])
        rows[i].position += outward * radius
    seconds = style.parameters(state)[block.params].stretch
    for i in padded(block.count if pool.features & _STRETCHED else 0):
        (outward, onward, radius), terms = _wound(own[i], block.work[i]), own[i].terms
        velocity = outward * ((terms.y - terms.x) * particles[i].per_life) + onward * (radius * terms.w * TURN)
        rows[i].stretch += velocity * seconds
