"""Handing the kernels what a play, or a whole entity, is given."""

from acecs.assets.base import ZERO
from acecs.components.checks import NEUTRAL, Controls, Tuning
from acecs.systems.objects.control import NO_AIM, prepare_play, set_controls
from acecs.systems.particles.pool_sets import MIRRORED, RESIZED, TINTED, allow_variant
from acecs.world.engine import Engine


def prepare(engine: Engine, tuning: Tuning) -> bool:
    """Fill `scratch.play`, unless there is nothing to say. A target that has gone is no target."""
    if tuning is NEUTRAL:
        return False
    tint, size, rate, mirror, target, speed, opacity, sprite = tuning
    if tint != NEUTRAL.tint or opacity != 1:
        allow_variant(engine.state, TINTED)
    if mirror:
        allow_variant(engine.state, MIRRORED)
    if isinstance(target, int):
        row, at = engine.row_of(target) or NO_AIM, ZERO
    else:
        row, at = (NO_AIM, ZERO) if target is None else (0, engine.space.point_in(target))
    number = engine.sprites.number(sprite) if sprite else 0
    prepare_play(engine.state, tint, size, rate, speed, opacity, number, mirror, row, at)
    return True


def apply_controls(engine: Engine, row: int, controls: Controls) -> None:
    if controls.opacity >= 0 or controls.tint[0] >= 0:
        allow_variant(engine.state, TINTED)
    if controls.size >= 0:
        allow_variant(engine.state, RESIZED)
    set_controls(engine.state, row, *controls)
