"""When a parabola first reaches a surface."""

import math
from math import inf

from acecs.jit import inline, pick


@inline
def first_root[T: float](gap: T, speed: T, pull: T) -> float:
    """The first time, not before 0, at which `gap + t(speed + t * pull)` falls to 0 from above; or infinity.

    It has the precision of its arguments.
    """
    square, falls = speed * speed - 4.0 * pull * gap, speed < 0.0
    both = math.sqrt(max(square, 0.0)) + abs(speed)
    time = pick(falls, gap + gap, both) / pick(falls, both, -2.0 * pull)
    return pick((square < 0.0) | (not (falls | (pull < 0.0))), inf, max(time, 0.0))
