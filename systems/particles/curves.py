"""Curves over a life. Each is a sum of clamped ramps, so sampling one needs neither a search nor a gather."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from acecs.assets.definitions.curves import curve_keys, parse_color
from acecs.assets.definitions.emitters import Curve, EmitterDef
from acecs.components.tables.evaluation import Block
from acecs.components.tables.state import State
from acecs.jit import Float3, Struct, as_i32, f32, i32, inline, padded, struct, vectorized
from acecs.jit.packing import bits_of, from_bits
from acecs.systems.particles.feature import Feature

type Keys = list[tuple[float, float]]


@struct
class Ramp(Struct):
    """A straight stretch of a curve of up to three channels."""

    start: f32  # A fraction of life.
    per_span: f32
    value: Float3  # At its start.
    change: Float3
    end: f32
    area: f32  # Under its first channel, before its start.


@struct
class CurveRows(Struct):
    """Where a curve's ramps are. With none, there is no curve."""

    first: i32
    count: i32


FEATURE = Feature("curves", lambda source: False)
ramps = FEATURE.table(Ramp)
_STEP = 1e-6  # Of a life. Two keys at one time make a ramp this short.


def ramp_or_keys(curve: Curve) -> tuple[tuple[float, float], Keys]:
    """A straight curve as a ramp, which is free; any other as keys, which multiply a ramp of ones."""
    keys = curve_keys(curve)
    if len(keys) == 1 or (len(keys) == 2 and (keys[0][0], keys[1][0]) == (0, 1)):
        return (keys[0][1], keys[-1][1]), []
    return (1.0, 1.0), keys


def color_curves(plain: EmitterDef) -> list[Keys]:
    """Red, green, blue and alpha. Alpha is empty if it is always 1."""
    colors = [(at, parse_color(color)) for at, color in curve_keys(plain.color_over_life)]
    *rgb, alpha = ([(at, rgba[channel]) for at, rgba in colors] for channel in range(4))
    return [*rgb, alpha if any(value != 1 for _, value in alpha) else []]


def _sampled(curves: Sequence[Keys]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The times of all their keys, and each one's values then. An empty one is 1."""
    apart = []
    for curve in curves:
        times, values = np.transpose(curve or [(0.0, 1.0)])
        later = np.arange(len(times))[::-1] * _STEP
        apart.append((np.minimum.accumulate((times + later)[::-1])[::-1] - later, values))
    times = np.unique(np.concatenate([[0.0, 1.0], *(times for times, _ in apart)]).round(9))
    return times, np.column_stack([np.interp(times, *each) for each in apart])


def product(*curves: Keys) -> Keys:
    """It is straight between the keys of any."""
    if not any(curves):
        return []
    times, values = _sampled(curves)
    return list(zip(times.tolist(), values.prod(axis=1).tolist(), strict=True))


def write_curve(state: State, rows: CurveRows, *channels: Keys) -> None:
    """Of one channel or three. If all are empty, nothing is written."""
    if not any(channels):
        return
    times, values = _sampled(channels)
    rows.first, written = state.content.allocator.take(ramps(state), len(times) - 1)
    rows.count, value = len(written), values[0].astype(np.float32)
    written["start"], written["end"], written["per_span"] = times[:-1], times[1:], (1 + 2e-7) / np.diff(times)
    areas = np.diff(times) * (values[:-1, 0] + values[1:, 0]) / 2
    written["area"] = np.cumsum(areas) - areas
    for ramp, following in zip(written, values[1:].astype(np.float32), strict=True):
        # Rounded as a kernel's sum is, so that it does not matter at which ramp that begins.
        ramp["value"], ramp["change"] = value, following - value
        value = value + (following - value)


@inline
def note_fractions(block: Block) -> None:
    """Find their range, to which sampling keeps. As bits they can be compared in any order."""
    work, low, high = block.work, as_i32(0x7FFFFFFF), as_i32(0)
    for i in padded(block.count):
        bits = as_i32(bits_of(work[i].fraction))
        low, high = min(low, bits), max(high, bits)
    block.youngest, block.oldest = from_bits(low), from_bits(high)


@inline
def ramps_in_reach(state: State, curve: CurveRows, block: Block) -> tuple[int, int]:
    """The first and the last."""
    first, last = curve.first + 0, curve.first + curve.count - 1
    while first < last and ramps(state)[first].end + _STEP < block.youngest:
        first += 1
    while first < last and ramps(state)[last].start >= block.oldest:
        last -= 1
    return first, last


@inline
def progress(ramp: Ramp, fraction: f32) -> f32:
    return min(max((fraction - ramp.start) * ramp.per_span, 0.0), 1.0)


@vectorized
def sample_curve(state: State, curve: CurveRows, block: Block) -> None:
    """At each row's fraction, into its sample."""
    work, (first, last) = block.work, ramps_in_reach(state, curve, block)
    ramp = ramps(state)[first]
    for i in padded(block.count):
        work[i].sample = ramp.value.x + ramp.change.x * progress(ramp, work[i].fraction)
    for row in range(first + 1, last + 1):
        ramp = ramps(state)[row]
        for i in padded(block.count):
            work[i].sample += ramp.change.x * progress(ramp, work[i].fraction)


@vectorized
def sample_colors(state: State, curve: CurveRows, block: Block) -> None:
    """The same of three channels, into its colour."""
    rows, work, (first, last) = block.rows, block.work, ramps_in_reach(state, curve, block)
    ramp = ramps(state)[first]
    for i in padded(block.count):
        rows[i].color = ramp.value + ramp.change * progress(ramp, work[i].fraction)
    for row in range(first + 1, last + 1):
        ramp = ramps(state)[row]
        for i in padded(block.count):
            rows[i].color += ramp.change * progress(ramp, work[i].fraction)
