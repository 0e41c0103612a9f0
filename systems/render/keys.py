"""Sort keys (rule D9). From the highest bits: stage, order, depth and birth. A tie settles equal keys."""

import math
from typing import Any

import numpy as np

from acecs.jit import ZERO32, Float3, dot, f32, inline
from acecs.jit.packing import bits_of
from acecs.systems.render.blending import Pass
from acecs.systems.render.viewpoint import Viewpoint

_BIRTH_BITS, _DEPTH_BITS, _ORDER_BITS = 23, 30, 8
CLASS_SHIFT = _BIRTH_BITS + _DEPTH_BITS  # A class is a stage and an order.
STAGE_SHIFT = CLASS_SHIFT + _ORDER_BITS
CLASSES = 3 << _ORDER_BITS
_BLENDED, _NEAREST = Pass.BLENDED.value << STAGE_SHIFT, (1 << _DEPTH_BITS) - 1 << _BIRTH_BITS
# Between these, the low bits of a float32 count in 1/8192 s. The grid does not move, so neither does the order.
_EARLIEST_BIRTH: Any = np.float32(1024.0)
_LATEST_BIRTH = 2046
# Added to depths along the view, so that they are positive and rounding does not part equal ones.
_FLAT_DEPTH: Any = np.float32(1024.0)


@inline
def birth_shift(now: float) -> float:
    return _LATEST_BIRTH - math.floor(now)


@inline
def precedence(order: int, shifted_birth: f32) -> int:
    """The key of a blended surface at the least depth."""
    ticks = bits_of(max(shifted_birth, _EARLIEST_BIRTH)) & (1 << _BIRTH_BITS) - 1
    return _BLENDED | (order + (1 << _ORDER_BITS - 1)) << CLASS_SHIFT | _NEAREST | ticks


@inline
def depth_key(precedence: int, sight: Float3, forward: Float3, is_flat: bool) -> int:
    """That of a blended surface: by the square of its distance, or by how far it lies along an orthographic view."""
    depth = max(dot(sight, forward) + _FLAT_DEPTH, ZERO32) if is_flat else dot(sight, sight)
    return precedence ^ bits_of(depth) >> 1 << _BIRTH_BITS & _NEAREST


@inline
def key_for(view: Viewpoint, precedence: int, sight: Float3) -> int:
    return depth_key(precedence, sight, view.uniforms.forward.xyz, view.orthographic)


@inline
def in_stage(key: int, stage: int) -> int:
    return key & ~(3 << STAGE_SHIFT) | stage << STAGE_SHIFT
