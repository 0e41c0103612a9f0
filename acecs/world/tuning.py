"""Handing the kernels what a play is given."""

from acecs.assets.base import ZERO
from acecs.components.checks import NEUTRAL, Tuning
from acecs.systems.objects.control import NO_AIM, prepare_play
from acecs.systems.particles.pool_sets import MIRRORED, TINTED, allow_variant
from acecs.world.engine import Engine


def prepare(engine: Engine, tuning: Tuning) -> bool:
    """Fill `scratch.play`, unless there is nothing to say. A target that has gone is no target."""
    if tuning is NEUTRAL:
        return False
    tint, size, rate, mirror, target = tuning
    if tint != NEUTRAL.tint:
        allow_variant(engine.state, TINTED)
    if mirror:
        allow_variant(engine.state, MIRRORED)
    if isinstance(target, int):
        row, at = engine.row_of(target) or NO_AIM, ZERO
    else:
        row, at = (NO_AIM, ZERO) if target is None else (0, engine.space.point_in(target))
    prepare_play(engine.state, tint, size, rate, mirror, row, at)
    return True
