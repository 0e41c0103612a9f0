"""The drag and the curves of a styled particle."""

from typing import Any

import numpy as np

from acecs.components.tables.content import GUIDE_STEPS, EmitterParams, Key
from acecs.components.tables.state import State
from acecs.jit import ONE32, ZERO32, Float2, Float4, Vec, f32, float2, inline, least

_STEPS: Any = np.float32(GUIDE_STEPS)
_AT_REST = 24.0  # After so many time constants, drag has left nothing that float32 can hold.


@inline
def _exp_tail(x: Float4) -> Vec:
    """(exp(x) - 1 - x) / x**2: its series at an eighth of x, then doubled three times. No term is subtracted."""
    x = least(x, _AT_REST) * 0.125
    tail = 1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))
    for _ in range(3):
        slope = 1.0 + x * tail
        tail, x = tail * 0.5 + slope * slope * 0.25, x + x
    return tail


@inline
def dragged(drags: Float4, ages: Float4) -> tuple[Vec, Vec]:
    """The times `reach` and `lean` with which a particle has moved by `reach * (velocity + lean * pull)`.

    Without drag both are its age. They are good to a millionth, however weak or strong the drag.
    """
    x = drags * ages
    tail = _exp_tail(x)
    slope = 1.0 + x * tail
    return ages * (slope / (1.0 + x * slope)), (ages + ages) * (1.0 - tail / slope)


@inline
def key_at(state: State, params: EmitterParams, fraction: f32) -> Key:
    """The guide nearly always names it at once. Particles lie in no order, so a search would be mispredicted."""
    row = state.key_guide[params.first_guide + int(fraction * _STEPS)]
    while state.keys[row].until < fraction:
        row += 1
    return state.keys[row]


@inline
def curved(look: Float2, key: Key, fraction: f32) -> Vec:
    """A scale and translucency, with the curves of scale and opacity applied."""
    factors = key.look + key.look_slope * fraction
    return float2(look.x * factors.x, min(max(ONE32 - (ONE32 - look.y) * factors.y, ZERO32), ONE32))
