"""`turbulence`: curl noise, as a sum of drifting waves that each push square to the way that they run."""

import math
import random

import numpy as np

from acecs.components.tables.fields import Flights
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import Double3, Double4, Float4, PaddedFloat3, Struct, Vec, inline, struct
from acecs.systems.core.frames import sines
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import steering

_ROUNDER = 1.5 * 2.0**52  # Adding and subtracting it rounds a float64 to a whole number.
_WAVES = 8
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


@struct
class Waves(Struct):
    """Four waves. The first four fields have one in each lane."""

    along_x: Double4  # Turns a metre.
    along_y: Double4
    along_z: Double4
    drift: Double4  # Turns a second.
    first: PaddedFloat3  # The greatest acceleration of each.
    second: PaddedFloat3
    third: PaddedFloat3
    fourth: PaddedFloat3


@struct
class Noise(Struct):
    coarse: Waves
    fine: Waves


FEATURE = Feature("turbulence", lambda source: source.emitter.turbulence, needs=[steering.FEATURE])
noises = FEATURE.parameters(Noise)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    """Headings are spread evenly and lengths share no measure, so that the field neither repeats nor leans."""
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
    along = headings * frequencies[:, None] / turbulence.size
    drifts = np.array([chance.choice((-1, 1)) * chance.uniform(0.05, 0.2) for _ in range(_WAVES)])
    for waves, lanes in ((noise.coarse, slice(4)), (noise.fine, slice(4, _WAVES))):
        waves.along_x[:], waves.along_y[:], waves.along_z[:] = along[lanes].T
        waves.drift[:], (waves.first[:], waves.second[:], waves.third[:], waves.fourth[:]) = (
            drifts[lanes],
            pushes[lanes],
        )


@inline
def _phases(waves: Waves, point: Double3, time: float) -> Vec:
    turns = waves.along_x * point.x + waves.along_y * point.y + waves.along_z * point.z + waves.drift * time
    return turns - ((turns + _ROUNDER) - _ROUNDER)


@inline
def _push(waves: Waves, phases: Float4) -> Vec:
    heights = sines(phases)
    return waves.first * heights.x + waves.second * heights.y + (waves.third * heights.z + waves.fourth * heights.w)


@FEATURE.stage(Stage.FORCE)
def _stir(state: State, pool: Pool, flights: Flights, count: int) -> None:
    """In two loops, each short enough for a processor to have several flights under way."""
    for i in range(count):
        flight = flights.rows[i]
        noise, time = noises(state)[flight.params], flight.time + 100.0  # At 0 all waves would be in step.
        point = (flight.home + flight.middle) * (1.0 / flight.size if flight.size > 0 else 0.0)
        flight.coarse_phases, flight.fine_phases = _phases(noise.coarse, point, time), _phases(noise.fine, point, time)
    for i in range(count):
        flight = flights.rows[i]
        noise = noises(state)[flight.params]
        push = _push(noise.coarse, flight.coarse_phases) + _push(noise.fine, flight.fine_phases)
        flight.acceleration += push * flight.size
