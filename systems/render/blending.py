"""How a surface is blended (rules D5, D6 and D8)."""

from enum import Enum, IntEnum
from typing import NamedTuple

from acecs.assets.base import EPSILON
from acecs.assets.definitions.meshes import Blend, Flag, Material

FLAGS_OF_BLEND: dict[Blend, int] = {
    "additive": Flag.ALPHA | Flag.ADDITIVE,
    "alpha": Flag.ALPHA,
    "inverse_alpha": Flag.INV_ALPHA,
    "clip": Flag.CLIP_MAP,
    "opaque": 0,
}


class Factor(Enum):
    """A blend factor as `constant + slope * alpha`, which lets the shader apply any of them in one draw call."""

    ZERO = (0.0, 0.0)
    ONE = (1.0, 0.0)
    SRC_ALPHA = (0.0, 1.0)
    INV_SRC_ALPHA = (1.0, -1.0)


class Stage(IntEnum):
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
    def stage(self) -> Stage:
        if self.alpha_test:
            return Stage.ALPHA_TESTED
        return Stage.UNBLENDED if self.dst is Factor.ZERO else Stage.BLENDED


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
    if (translucent or fading) and (alpha_test or dst is Factor.ZERO):
        src, dst, alpha_test = Factor.SRC_ALPHA, Factor.INV_SRC_ALPHA, False
    opacity = 1.0 - material.translucency if translucent and not fading else 1.0
    return Blending(src, dst, alpha_test, not flags & Flag.ADDITIVE, opacity)
