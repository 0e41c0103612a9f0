"""`orbit`, and radial and tangential acceleration: all about an axis through the anchor."""

import math
from enum import IntEnum

from acecs.components.tables.fields import Aiming
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import (
    Columnar,
    Float3,
    PaddedFloat3,
    Struct,
    Vec,
    cross,
    dot,
    f32,
    float3,
    inline,
    padded,
    rotate,
    routine,
    struct,
    u64,
)
from acecs.systems.core.frames import TURN, circle, unit
from acecs.systems.core.interpolation import lag_at
from acecs.systems.core.rng import signed
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import steering
from acecs.systems.particles.features.follow import FOLLOWS

_FIELDS = "orbit", "radial_acceleration", "tangential_acceleration"


class Draws(IntEnum):
    ORBIT = 0
    RADIAL = 1
    TANGENTIAL = 2


@struct
class OrbitParams(Struct):
    axis: PaddedFloat3
    means: PaddedFloat3  # In the order of the draws; the orbit in radians a second.
    jitters: PaddedFloat3


@struct
class Orbit(Columnar):
    rates: Float3


def _rates(source: Definition, suffix: str = "") -> list[float]:
    orbit, *others = (getattr(source.emitter, name + suffix) for name in _FIELDS)
    return [math.radians(orbit), *others]


FEATURE = Feature(
    "orbit", lambda source: any(_rates(source) + _rates(source, "_jitter")), needs=[steering.FEATURE], draws=Draws
)
parameters, orbits = FEATURE.parameters(OrbitParams), FEATURE.column(Orbit)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    params, axis = parameters(state)[row], source.emitter.turning_axis
    params.axis[:] = [each / math.hypot(*axis) for each in axis]
    params.means[:], params.jitters[:] = _rates(source), _rates(source, "_jitter")


@FEATURE.stage(Stage.BIRTH)
def _draw(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    params = parameters(state)[birth.params]
    swings = float3(signed(key, Draws.ORBIT), signed(key, Draws.RADIAL), signed(key, Draws.TANGENTIAL))
    orbits(pool)[birth.index].rates = params.means + params.jitters * swings


@routine
def _find_axes(state: State, pool: Pool, aiming: Aiming) -> None:
    """Give each path a point on its axis, from its home, and the axis's direction."""
    axis = parameters(state)[aiming.params].axis * (
        float3(1.0, -1.0, -1.0) if pool.is_mirrored else float3(1.0, 1.0, 1.0)
    )
    for i in range(aiming.count):
        path, emitter = aiming.paths[i], state.emitters[pool.owners[aiming.first + i]]
        if pool.features & FOLLOWS:
            path.centre, path.axis = float3(0.0, 0.0, 0.0), rotate(aiming.block.work[i].carrier, axis)
        else:
            anchor = emitter.anchor + lag_at(state, emitter, path.time) if emitter.lagging else emitter.anchor
            path.centre, path.axis = anchor - path.home, rotate(emitter.rotation, axis)


@FEATURE.stage(Stage.FORCE)
def _accelerate(state: State, pool: Pool, aiming: Aiming) -> None:
    _find_axes(state, pool, aiming)
    params, own = parameters(state)[aiming.params], orbits(pool)[aiming.first]
    is_pushed = params.means.y != 0 or params.means.z != 0 or params.jitters.y != 0 or params.jitters.z != 0
    for i in padded(aiming.count if is_pushed else 0):
        path, rates = aiming.paths[i], own[i].rates
        arm = path.middle - path.centre
        outward = unit(arm - path.axis * dot(arm, path.axis))
        path.acceleration += (outward * rates.y + cross(path.axis, outward) * rates.z) * path.size


@inline
def _swung(axis: Float3, turns: f32, vector: Float3) -> Vec:
    """What a turn adds to a vector. Found apart from it, it is precise however small."""
    half = circle(turns * 0.5)
    twice = cross(axis, vector) * (half.y + half.y)
    return twice * half.x + cross(axis, twice) * half.y


@FEATURE.stage(Stage.PATH)
def _swing(state: State, pool: Pool, aiming: Aiming) -> None:
    """Turn the middle and the end of the path, and pass a parabola through them. A turn changes no radius."""
    params, own = parameters(state)[aiming.params], orbits(pool)[aiming.first]
    for i in padded(aiming.count if params.means.x != 0 or params.jitters.x != 0 else 0):
        path = aiming.paths[i]
        seconds, arm, per_second = path.seconds, path.position - path.centre, 1.0 / path.seconds
        turns = own[i].rates.x * path.pace * seconds * (1.0 / TURN)
        middle = _swung(path.axis, turns * 0.5, arm + (path.launch + path.pull * (seconds * 0.5)) * (seconds * 0.5))
        end = _swung(path.axis, turns, arm + (path.launch + path.pull * seconds) * seconds)
        path.launch += (middle * 4.0 - end) * per_second
        path.pull += (end - middle * 2.0) * (2.0 * per_second * per_second)
        path.end_velocity += _swung(path.axis, turns, path.end_velocity)
