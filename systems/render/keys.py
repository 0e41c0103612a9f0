"""Sort keys (rule D9). From the highest bits: stage, order, depth and birth. A tie settles equal keys."""

import math
from typing import Any

import numpy as np

from acecs.jit import ZERO32, Float3, as_i32, dot, f32, inline
from acecs.jit.packing import bits_of, from_halves
from acecs.systems.render.blending import Pass
from acecs.systems.render.viewpoint import Viewpoint

_BIRTH_BITS, _DEPTH_BITS, _ORDER_BITS = 23, 30, 8
CLASS_SHIFT = _BIRTH_BITS + _DEPTH_BITS  # A class is a stage and an order.
STAGE_SHIFT = CLASS_SHIFT + _ORDER_BITS
CLASSES = 3 << _ORDER_BITS
BLENDED = Pass.BLENDED.value
# Between these, the low bits of a float32 count in 1/8192 s. The grid does not move, so neither does the order.
_EARLIEST_BIRTH: Any = np.float32(1024.0)
_LATEST_BIRTH = 2046
# Added to depths along the view, so that they are positive and rounding does not part equal ones.
_FLAT_DEPTH: Any = np.float32(1024.0)


@inline
def birth_shift(now: float) -> float:
    return _LATEST_BIRTH - math.floor(now)


@inline
def class_of(stage: int, order: int) -> int:
    return stage << _ORDER_BITS | order + (1 << _ORDER_BITS - 1)


@inline
def depth_key(key_class: int, shifted_birth: f32, sight: Float3, forward: Float3, is_flat: bool) -> int:
    """Depth is the square of its distance, or how far it lies along an orthographic view."""
    depth = max(dot(sight, forward) + _FLAT_DEPTH, ZERO32) if is_flat else dot(sight, sight)
    bits = (bits_of(depth) & 0xFFFFFFFF) >> 1
    ticks = bits_of(max(shifted_birth, _EARLIEST_BIRTH)) & (1 << _BIRTH_BITS) - 1
    high = (
        as_i32((key_class + 1 << CLASS_SHIFT - 32) - 1) ^ as_i32(bits >> 32 - _BIRTH_BITS) & (1 << CLASS_SHIFT - 32) - 1
    )
    return from_halves(high, as_i32(~bits << _BIRTH_BITS) | as_i32(ticks))


@inline
def key_for(view: Viewpoint, order: int, shifted_birth: f32, sight: Float3) -> int:
    """That of a blended surface."""
    return depth_key(class_of(BLENDED, order), shifted_birth, sight, view.uniforms.forward.xyz, view.orthographic)


@inline
def in_stage(key: int, stage: int) -> int:
    return key & ~(3 << STAGE_SHIFT) | stage << STAGE_SHIFT
