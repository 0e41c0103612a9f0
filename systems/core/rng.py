"""Random numbers with no running state: a birth's draws follow from its emitter's key and its number."""

from enum import IntEnum
from typing import Any

import numpy as np

from acecs.jit import ONE32, f32, inline, u64

_GOLDEN: Any = np.uint64(0x9E3779B97F4A7C15)
_MIXERS: Any = (np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB))
_SHIFTS: Any = (np.uint64(30), np.uint64(27), np.uint64(31), np.uint64(40))
_PER_UNIT: Any = np.float32(2.0**-24)


class Draw(IntEnum):
    """The draws of a birth: first those of rule E1, in its order. Plain emitters use them where they mean the same."""

    LIFESPAN = 0
    FINAL_TRANS = 1
    START_TRANS = 2
    FINAL_SCALE = 3
    START_SCALE = 4
    C = 5
    B = 6
    A = 7
    Z = 8
    Y = 9
    X = 10
    RADIUS = 11
    HEADING = 12
    TILT = 13
    ROLL = 14
    ROLL_RATE = 15
    FIRST_FRAME = 16


# Successive states of a multiplicative generator, so that any draw is one multiplication away.
_MULTIPLIERS = np.array([pow(0xF1357AEA2E62A9C5, draw, 2**64) for draw in range(len(Draw))], np.uint64)


@inline
def branch(key: u64, number: u64) -> u64:
    """An independent key for each number, by the SplitMix64 finaliser."""
    mixed = key + number * _GOLDEN + _GOLDEN
    mixed = (mixed ^ (mixed >> _SHIFTS[0])) * _MIXERS[0]
    mixed = (mixed ^ (mixed >> _SHIFTS[1])) * _MIXERS[1]
    branched: int = mixed ^ (mixed >> _SHIFTS[2])
    return branched


@inline
def uniform(key: u64, draw: int) -> f32:
    """Draw number `draw` of a key, in [0, 1)."""
    value: float = np.float32((key * _MULTIPLIERS[draw]) >> _SHIFTS[3]) * _PER_UNIT
    return value


@inline
def signed(key: u64, draw: int) -> f32:
    """The same, in [-1, 1)."""
    value = uniform(key, draw)
    stretched: float = value + value - ONE32
    return stretched
