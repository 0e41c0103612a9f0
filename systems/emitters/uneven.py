"""`rate_over_time` and `rate_jitter`.

Births are counted as if they were evenly spaced, on a *flow clock* that runs faster or slower as the curve says. Only
as each is made is it moved by its jitter, and taken back to true time.
"""

import math

import numpy as np

from acecs.assets import EmitterDef, curve_keys
from acecs.components.tables.content import EmitterParams
from acecs.components.tables.state import TOLERANCE, State
from acecs.jit import inline, routine, u64
from acecs.systems.core.rng import branch, uniform

_JITTER = 1 << 42  # A branch of the emitter's key that no birth has.


def write_unevenness(state: State, params: EmitterParams, plain: EmitterDef) -> None:
    params.rate_jitter, params.is_uneven = plain.rate_jitter, bool(plain.rate_jitter) or plain.rate_over_time != (1,)
    if plain.rate_over_time != (1,):
        fractions, factors = np.transpose(curve_keys(plain.rate_over_time))
        times = np.union1d(fractions, (0, 1))
        factors, spans = np.interp(times, fractions, factors), np.diff(times) * plain.duration
        areas = spans * (factors[:-1] + factors[1:]) / 2
        params.first_rate_ramp, ramps = state.content.allocator.take(state.content.rate_ramps, len(spans))
        params.rate_ramp_count, ramps["start"], ramps["seconds"] = len(spans), times[:-1] * plain.duration, spans
        ramps["factor"], ramps["change"], ramps["area"] = factors[:-1], np.diff(factors), np.cumsum(areas) - areas


@routine
def _area_until(state: State, params: EmitterParams, seconds: float) -> float:
    row = params.first_rate_ramp + params.rate_ramp_count - 1
    while row > params.first_rate_ramp and state.content.rate_ramps[row].start > seconds:
        row -= 1
    ramp = state.content.rate_ramps[row]
    into = min(max(seconds - ramp.start, 0.0), ramp.seconds)
    return ramp.area + (into * (ramp.factor + ramp.change * into / ramp.seconds / 2) if into > 0 else 0.0)


@inline
def _seconds_until(state: State, params: EmitterParams, area: float) -> float:
    """Infinite for an area that the curve never reaches."""
    row = params.first_rate_ramp + params.rate_ramp_count - 1
    while row > params.first_rate_ramp and state.content.rate_ramps[row].area >= area:
        row -= 1
    ramp = state.content.rate_ramps[row]
    rest = area - ramp.area
    if rest > ramp.seconds * (ramp.factor + ramp.change / 2) + 2 * TOLERANCE:
        return math.inf
    factors = ramp.factor + math.sqrt(max(ramp.factor * ramp.factor + 2 * ramp.change * rest / ramp.seconds, 0.0))
    return ramp.start + (min(2 * rest / factors, ramp.seconds) if rest > 0 else 0.0)


@inline
def flow_clock(state: State, params: EmitterParams, began: float, time: float) -> float:
    """What it reads at a time, for an emitter that began at another."""
    return began + _area_until(state, params, time - began) if params.rate_ramp_count else time


@inline
def _lead(params: EmitterParams, key: u64, number: int) -> float:
    """By how much of an interval a birth is early. It is less than one, so births stay in order."""
    return params.rate_jitter * uniform(branch(branch(key, _JITTER), number), 0)


@routine
def count_uneven(params: EmitterParams, key: u64, number: int, intervals: float) -> int:
    """How many births, from that of this number on, fall within so many intervals of the one before."""
    whole = math.floor(intervals)
    return whole + (intervals - whole + _lead(params, key, number + whole) >= 1)


@routine
def true_time(
    state: State, params: EmitterParams, key: u64, number: int, began: float, even_time: float, interval: float
) -> float:
    """When a birth happens that was counted at a time on the flow clock."""
    if interval == math.inf:
        return math.inf
    time = even_time - _lead(params, key, number) * interval
    return began + _seconds_until(state, params, time - began) if params.rate_ramp_count else time
