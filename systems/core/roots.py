"""When a parabola first reaches a surface."""

import math
from math import inf

from acecs.jit import inline


@inline
def first_root(gap: float, speed: float, pull: float) -> float:
    """The first time, not before 0, at which `gap + t(speed + t * pull)` falls to 0 from above; or infinity."""
    square = speed * speed - 4.0 * pull * gap
    if square < 0.0:
        return inf
    if speed < 0.0:
        return max(2.0 * gap / (math.sqrt(square) - speed), 0.0)
    return (speed + math.sqrt(square)) / (-2.0 * pull) if pull < 0.0 else inf
