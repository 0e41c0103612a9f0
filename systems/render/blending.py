"""How a surface is blended (rules D5, D6 and D8)."""

from enum import Enum, IntEnum, auto
from typing import NamedTuple

from acecs.assets.base import EPSILON
from acecs.assets.definitions.meshes import Blend, Flag, Material

FLAGS_OF_BLEND: dict[Blend, int] = {
    "additive": Flag.ALPHA | Flag.ADDITIVE,
    "alpha": Flag.ALPHA,
    "inverse_alpha": Flag.INV_ALPHA,
    "clip": Flag.CLIP_MAP,
    "opaque": 0,
    "premultiplied": Flag.ALPHA,
    "screen": Flag.ALPHA | Flag.ADDITIVE,
    "multiply": Flag.ALPHA,
    "distort": Flag.ALPHA,
}


class Factor(Enum):
    """A blend factor. The shader applies them, so that one draw call can mix them all."""

    ZERO = auto()
    ONE = auto()
    SRC_ALPHA = auto()
    INV_SRC_ALPHA = auto()
    OPACITY = auto()  # The alpha without the texture's, which its colours already hold.
    INV_SRC_COLOR = auto()
    SRC_COLOR = auto()  # As far as its alpha says. Nothing is added.
    BENT = auto()  # What is behind it is taken from elsewhere.


_OWN_DESTINATIONS = {"screen": Factor.INV_SRC_COLOR, "multiply": Factor.SRC_COLOR, "distort": Factor.BENT}


class Pass(IntEnum):
    """The order of drawing (rule D9). All but the last write depth."""

    UNBLENDED = 0
    ALPHA_TESTED = 1
    BLENDED = 2


class Blending(NamedTuple):
    src: Factor
    dst: Factor
    alpha_test: bool
    fog: bool
    opacity: float  # The shader multiplies this by 1 minus the particle's translucency.

    @property
    def stage(self) -> Pass:
        if self.alpha_test:
            return Pass.ALPHA_TESTED
        return Pass.UNBLENDED if self.dst is Factor.ZERO else Pass.BLENDED


def blending(material: Material, *, fading: bool) -> Blending:
    """The blending of a material, on a particle or part whose translucency is above 0 (`fading`) or is not."""
    flags = FLAGS_OF_BLEND[material.blend] if material.flags is None else material.flags
    translucent = bool(flags & Flag.TRANSLUCENT) or material.translucency > EPSILON
    if flags & Flag.ALPHA:
        src, dst = Factor.SRC_ALPHA, Factor.INV_SRC_ALPHA
    elif flags & Flag.INV_ALPHA:
        src, dst = Factor.INV_SRC_ALPHA, Factor.SRC_ALPHA
    else:
        src, dst = Factor.ONE, Factor.ZERO
    if flags & Flag.ADDITIVE:
        dst = Factor.ONE
    alpha_test = bool(flags & Flag.CLIP_MAP)
    if alpha_test and dst is Factor.ZERO:
        dst = Factor.INV_SRC_ALPHA
    if (translucent or fading or material.soft or material.near_fade) and (alpha_test or dst is Factor.ZERO):
        src, dst, alpha_test = Factor.SRC_ALPHA, Factor.INV_SRC_ALPHA, False
    if material.flags is None:
        src = Factor.OPACITY if material.blend == "premultiplied" else src
        dst = _OWN_DESTINATIONS.get(material.blend, dst)
    opacity = 1.0 - material.translucency if translucent and not fading else 1.0
    return Blending(src, dst, alpha_test, material.flags is None or not flags & Flag.ADDITIVE, opacity)
