"""Which of our blends draws an effect most nearly as its pair of blend factors does."""

from collections.abc import Callable
from enum import IntEnum
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acecs.assets.base import Fault
from acecs.assets.definitions.meshes import Blend
from acecs.assets.particle_designer.settings import Settings

type _Values = NDArray[np.float64]


class Factor(IntEnum):
    """With OpenGL's numbers, in the order of Cocos Creator 3's, which count from 0."""

    ZERO = 0
    ONE = 1
    SRC_ALPHA = 770
    DST_ALPHA = 772
    ONE_MINUS_SRC_ALPHA = 771
    ONE_MINUS_DST_ALPHA = 773
    SRC_COLOR = 768
    DST_COLOR = 774
    ONE_MINUS_SRC_COLOR = 769
    ONE_MINUS_DST_COLOR = 775
    SRC_ALPHA_SATURATE = 776


class Blending(NamedTuple):
    blend: Blend
    uses_alpha: bool  # The particle's own. The texture's always counts.


_FACTORS = dict(enumerate(Factor)) | {factor.value: factor for factor in Factor}
# What each of ours gives, from a colour times its alpha, that alpha, and what is behind. The first wins a tie.
_RESULTS: dict[Blend, Callable[[_Values, _Values, _Values], _Values]] = {
    "alpha": lambda color, alpha, behind: color + behind * (1 - alpha),
    "additive": lambda color, alpha, behind: color + behind,
    "screen": lambda color, alpha, behind: color + behind * (1 - color),
    "multiply": lambda color, alpha, behind: behind * (color + 1 - alpha),
}
# Pairs that are not matched by their result.
_FIXED = {
    (Factor.ONE, Factor.ZERO): Blending("opaque", False),
    (Factor.ONE_MINUS_SRC_ALPHA, Factor.SRC_ALPHA): Blending("inverse_alpha", True),
    (Factor.DST_COLOR, Factor.ZERO): Blending("multiply", False),
    (Factor.ZERO, Factor.SRC_COLOR): Blending("multiply", False),
}


def nearest_blending(settings: Settings) -> Blending:
    source = _factor(settings, "blendFuncSource", Factor.ONE)
    destination = _factor(settings, "blendFuncDestination", Factor.ONE_MINUS_SRC_ALPHA)
    alphas = _channel(settings, "Alpha")
    if (source, destination) in _FIXED:
        return _FIXED[source, destination]
    if not alphas.any():  # It is meant to glow, and never to be invisible.
        return Blending("screen" if destination is Factor.ONE_MINUS_SRC_COLOR else "additive", False)
    if (source, destination) == (Factor.ONE, Factor.ONE_MINUS_SRC_ALPHA):
        return Blending("alpha", True)  # For this pair alone, the engines multiply a particle's colour by its alpha.
    if (source, destination) == (Factor.DST_COLOR, Factor.ONE_MINUS_SRC_ALPHA):
        return Blending("multiply", True)
    colors = np.stack([_channel(settings, name) for name in ("Red", "Green", "Blue")])
    return _nearest(source, destination, colors, alphas)


def _factor(settings: Settings, key: str, default: Factor) -> Factor:
    number = settings.number(key, default.value)
    if int(number) not in _FACTORS:
        raise Fault(f"{number:g} is not a blend factor of OpenGL or Cocos Creator", key)
    return _FACTORS[int(number)]


def _channel(settings: Settings, name: str) -> _Values:
    """Its values through the lives of the particles that draw lowest and highest."""
    start = finish = (1.0, 1.0)
    if f"startColor{name}" in settings:
        start = finish = settings.range(f"startColor{name}", f"startColorVariance{name}")
    if f"finishColor{name}" in settings:
        finish = settings.range(f"finishColor{name}", f"finishColorVariance{name}")
    return np.linspace(np.clip(start, 0, 1), np.clip(finish, 0, 1), 5).ravel()


def _nearest(source: Factor, destination: Factor, colors: _Values, alphas: _Values) -> Blending:
    """Draw the effect's colours both ways, with bright, dim and half-clear texels over dark and light ground."""
    texel, texel_alpha, behind = np.array([*product((0.4, 1.0), (0.5, 1.0), (0.0, 0.25, 0.5))]).T[..., None, None]
    color, alpha = colors * texel * texel_alpha, alphas * texel_alpha  # The engines premultiply their images.
    factors: dict[Factor, _Values | float] = {
        Factor.ONE: 1.0,
        Factor.SRC_ALPHA: alpha,
        Factor.ONE_MINUS_SRC_ALPHA: 1 - alpha,
        Factor.SRC_COLOR: color,
        Factor.ONE_MINUS_SRC_COLOR: 1 - color,
        Factor.DST_COLOR: behind,
        Factor.ONE_MINUS_DST_COLOR: 1 - behind,
        Factor.DST_ALPHA: 1.0,  # A screen is opaque, so the factors that are not listed are 0.
    }
    weight = alphas if source is Factor.SRC_ALPHA else factors.get(source, 0.0)  # The texel's is in the colour.
    wanted = color * weight + behind * factors.get(destination, 0.0)

    def error(blending: Blending) -> float:
        opacity = alphas if blending.uses_alpha else 1.0
        result = _RESULTS[blending.blend](color * opacity, texel_alpha * opacity, behind)
        return round(float(np.square(result - wanted).mean()), 12)

    return min((Blending(blend, uses_alpha) for blend in _RESULTS for uses_alpha in (True, False)), key=error)
