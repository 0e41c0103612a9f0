"""`turbulence`: curl noise, as a sum of drifting waves that each push square to the way that they run."""

import math
import random
from typing import Any

import numpy as np

from acecs.components.tables.fields import Aiming
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import Float3, Struct, Vec, as_f32, f32, floored, inline, narrowed, nth, padded, struct
from acecs.systems.core.frames import sines
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import steering

_WAVES = 8
_SMALLEST = 1e-9  # Size of an effect.
_PERIOD = 256.0  # Swirls, and seconds, after which it repeats. So float32 is enough however far out.
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


@struct
class Wave(Struct):
    along: Float3  # Turns over the size of a swirl.
    drift: f32  # Turns a second.
    push: Float3  # The greatest acceleration.


@struct
class Noise(Struct):
    __annotations__ = {"size": float} | {f"wave_{number}": Wave for number in range(_WAVES)}


FEATURE = Feature("turbulence", lambda source: source.emitter.turbulence, needs=[steering.FEATURE])
noises = FEATURE.parameters(Noise)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    """Headings are spread evenly and lengths share no measure, so that the field shows no pattern and does not lean."""
    turbulence, chance, noise = source.emitter.turbulence, random.Random(1), noises(state)[row]
    assert turbulence is not None
    number = np.array([0, 5, 2, 7, 4, 1, 6, 3])
    if source.emitter.flat:
        angles = (number + 0.3) * math.pi / _WAVES
        headings, sides = np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)]), np.array([[0.0, 1.0, 0.0]])
    else:
        z, angles = (number + 0.5) / _WAVES, number * _GOLDEN_ANGLE
        headings = np.column_stack([np.sqrt(1 - z * z) * np.cos(angles), np.sqrt(1 - z * z) * np.sin(angles), z])
        sides = np.eye(3)[[2, 0, 1, 0, 2, 2, 1, 2]]
    frequencies = 0.3 * 1.2071 ** np.arange(_WAVES)  # A swirl is half a wave of the middle length.
    pushes = np.cross(headings, sides)
    pushes /= np.linalg.norm(pushes, axis=1, keepdims=True) * np.sqrt(frequencies)[:, None]
    pushes *= turbulence.strength * math.sqrt(2) / np.linalg.norm(pushes)
    drifts = np.array([chance.choice((-1, 1)) * chance.uniform(0.05, 0.2) for _ in range(_WAVES)])
    along, drifts = (np.round(each * _PERIOD) / _PERIOD for each in (headings * frequencies[:, None], drifts))
    noise.size = turbulence.size
    for each in range(_WAVES):
        wave = getattr(noise, f"wave_{each}")
        wave.along[:], wave.drift, wave.push[:] = along[each], drifts[each], pushes[each]


@inline
def _push(noise: Any, number: int, point: Float3, time: f32) -> Vec:
    wave: Wave = nth(noise.wave_0, number)
    turns = wave.drift * time + wave.along.x * point.x + wave.along.y * point.y + wave.along.z * point.z
    return wave.push * sines(turns)


@inline
def _stir_four(noise: Noise, first: int, aiming: Aiming) -> None:
    """More at once would not fit the registers."""
    for i in padded(aiming.count):
        path = aiming.paths[i]
        point, time = path.swirl, path.swirl_time
        push = _push(noise, first, point, time) + _push(noise, first + 1, point, time)
        push += _push(noise, first + 2, point, time) + _push(noise, first + 3, point, time)
        path.acceleration += push * path.size


@FEATURE.stage(Stage.FORCE)
def _stir(state: State, pool: Pool, aiming: Aiming) -> None:
    per_period = 1.0 / (noises(state)[aiming.params].size * _PERIOD)
    for i in padded(aiming.count):
        path = aiming.paths[i]
        periods = (path.home + path.middle) * (per_period * (1.0 / max(path.size, _SMALLEST)))
        laps = (path.time + 100.0) * (1.0 / _PERIOD)  # At 0 all waves would be in step.
        path.swirl = narrowed(periods - floored(periods + 0.5)) * _PERIOD
        path.swirl_time = as_f32(laps - floored(laps + 0.5)) * _PERIOD
    for first in range(0, _WAVES, 4):
        _stir_four(noises(state)[aiming.params], first, aiming)
