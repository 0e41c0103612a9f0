"""Sort keys (rule D9). From the highest bits: stage, order, depth and birth. A tie settles equal keys."""

import math
from typing import Any

import numpy as np

from acecs.jit import Float3, dot, f32, inline
from acecs.jit.packing import bits_of
from acecs.systems.render.tables import Look
from acecs.systems.render.viewpoint import Viewpoint

_BIRTH_BITS, _DEPTH_BITS, _ORDER_BITS = 23, 30, 8
CLASS_SHIFT = _BIRTH_BITS + _DEPTH_BITS  # A class is a stage and an order.
STAGE_SHIFT = CLASS_SHIFT + _ORDER_BITS
CLASSES = 3 << _ORDER_BITS
# Between these, the low bits of a float32 count in 1/8192 s. The grid does not move, so neither does the order.
_EARLIEST_BIRTH: Any = np.float32(1024.0)
_LATEST_BIRTH = 2046
_FLAT_DEPTH: Any = np.float32(256.0)  # Added to depths along the view, so that rounding errors do not part equal ones.


@inline
def birth_shift(now: float) -> float:
    return _LATEST_BIRTH - math.floor(now)


@inline
def precedence(order: int, shifted_birth: f32) -> int:
    """The part of a key that does not depend on the view."""
    ticks = bits_of(max(shifted_birth, _EARLIEST_BIRTH)) & (1 << _BIRTH_BITS) - 1
    return (order + (1 << _ORDER_BITS - 1)) << CLASS_SHIFT | ticks


@inline
def key_of(view: Viewpoint, look: Look, sight: Float3, precedence: int) -> int:
    depth = dot(sight, view.uniforms.forward.xyz) + _FLAT_DEPTH if view.orthographic else dot(sight, sight)
    bits = bits_of(depth)
    falling = (bits ^ (~bits >> 32 & 0x7FFFFFFF)) >> 32 - _DEPTH_BITS & (1 << _DEPTH_BITS) - 1
    return look.stage_key | precedence | falling << _BIRTH_BITS
