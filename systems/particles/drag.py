"""Motion under drag, in closed form.

With x = drag * time, it follows from s = (exp(-x) - 1 + x) / x**2, in which nothing cancels however weak the drag.
"""

from acecs.jit import f32, inline

LIGHT = 2.0  # The greatest x for `lightly_dragged`.
_AT_REST = 8 * LIGHT  # After so many time constants, drag has left nothing that float32 can hold.


@inline
def _shortfall(x: f32) -> f32:
    """s, by Chebyshev's fit up to LIGHT, which is within 5e-8. Its terms go in pairs, so that none waits for all."""
    square = x * x
    high = 0.0013492344 - 0.00016722273 * x + 1.1712906e-05 * square
    return 0.5 - 0.16666559 * x + square * (0.04165796 - 0.0083066308 * x + square * high)


@inline
def lightly_dragged(drag: f32, time: f32) -> tuple[f32, f32]:
    """As `dragged`, in half the steps."""
    lag = time * time * _shortfall(time * drag)
    return time - lag * drag, lag + lag


@inline
def dragged(drag: f32, time: f32) -> tuple[f32, f32]:
    """The `reach` and `fall` with which a particle has moved by `velocity * reach + pull * fall`, for a drag above 0.

    s is found at an eighth of x, and then x is doubled three times, which takes s to s / 2 + (1 - x s)**2 / 4. Here s
    is scaled by 2 at each doubling, which saves a multiplication.
    """
    moving = min(time, _AT_REST / drag)
    x = moving * (drag * 0.125)
    s = _shortfall(x)
    left = 1.0 - x * s
    s += 0.5 * left * left
    left = 1.0 - x * s
    s += left * left
    left = 1.0 - x * s
    s += (left + left) * left
    reach = moving - moving * (x * s)
    return reach, moving * moving * (s * 0.25) + (time - moving) * (2.0 / drag)
