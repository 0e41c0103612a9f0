"""Curves over a life, as rows of keys that a kernel finds with no search."""

from typing import Any

import numpy as np

from acecs.assets import EmitterDef, curve_keys, parse_color
from acecs.assets.definitions.emitters import Curve
from acecs.components.tables.content import GUIDE_STEPS, Key
from acecs.components.tables.state import State
from acecs.jit import f32, inline

_STEPS: Any = np.float32(GUIDE_STEPS)


def ramp_or_keys(curve: Curve) -> tuple[tuple[float, float], list[tuple[float, float]]]:
    """A straight curve as a ramp, which is free; any other as keys, which multiply a ramp of ones."""
    keys = curve_keys(curve)
    if len(keys) == 1 or (len(keys) == 2 and (keys[0][0], keys[1][0]) == (0, 1)):
        return (keys[0][1], keys[-1][1]), []
    return (1.0, 1.0), keys


def color_curves(plain: EmitterDef) -> list[list[tuple[float, float]]]:
    """Red, green, blue and alpha."""
    colors = [(at, parse_color(color)) for at, color in curve_keys(plain.color_over_life)]
    return [[(at, rgba[channel]) for at, rgba in colors] for channel in range(4)]


def write_keys(state: State, curves: list[list[tuple[float, float]]]) -> int:
    """Merge the curves of red, green, blue, alpha, scale and opacity, an empty one being 1, into rows of keys.

    Returns where the guide to them begins.
    """
    # Keys closer than a millionth of a life become one step, or the slope between them could be infinite.
    curves = [[(round(at, 6), value) for at, value in curve] or [(0.0, 1.0)] for curve in curves]
    times = np.array(sorted({0.0, 1.0, *(at for curve in curves for at, _ in curve)}))
    # Each stretch is sampled just inside its ends, so that two keys at one time make a clean step.
    starts, ends = np.nextafter(times[:-1], 1), np.nextafter(times[1:], 0)
    before, after = (np.array([np.interp(at, *np.transpose(curve)) for curve in curves]) for at in (starts, ends))
    for values in (before, after):
        values[5] *= values[3]
    slopes = (after - before) / np.diff(times)
    bases = before - slopes * times[:-1]
    first, first_guide = state.content.keys.extend(len(starts)), state.content.key_guide.extend(GUIDE_STEPS + 1)
    rows = state.content.keys.used[first:]
    rows["until"] = times[1:]
    for name, lanes in (("color", slice(3)), ("look", slice(4, 6))):
        rows[name], rows[name + "_slope"] = bases[lanes].T, slopes[lanes].T
    guide = state.content.key_guide.used[first_guide:]
    found = np.searchsorted(rows["until"], np.linspace(0, 1, GUIDE_STEPS + 1))
    guide["key"], guide["until"] = first + found, rows["until"][found]
    return first_guide


def is_crowded(state: State, first_guide: int) -> bool:
    """Whether two keys end within one step of a guide."""
    return bool(np.diff(state.content.key_guide.used[first_guide:][: GUIDE_STEPS + 1]["key"]).max() > 1)


@inline
def guided_row(state: State, first_guide: int, fraction: f32) -> int:
    """That of the key. If the guide `is_crowded`, it may be an earlier one."""
    step = state.content.key_guide[first_guide + int(fraction * _STEPS)]
    return step.key + (step.until < fraction)


@inline
def row_from(state: State, row: int, fraction: f32) -> int:
    while state.content.keys[row].until < fraction:
        row += 1
    return row


@inline
def key_at(state: State, first_guide: int, fraction: f32) -> Key:
    """The guide nearly always names it at once. Particles lie in no order, so a search would be mispredicted."""
    return state.content.keys[row_from(state, guided_row(state, first_guide, fraction), fraction)]
