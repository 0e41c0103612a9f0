"""Motion under drag, in closed form."""

from acecs.jit import f32, inline

_AT_REST = 16.0  # After so many time constants, drag has left nothing that float32 can hold.


@inline
def dragged(drag: f32, time: f32) -> tuple[f32, f32]:
    """The `reach` and `fall` with which a particle has moved by `velocity * reach + pull * fall`, for a drag above 0.

    With x = drag * time, both follow from s = (exp(-x) - 1 + x) / x**2. That is found from its series at an eighth of
    x, and then x is doubled three times, which takes s to s / 2 + (1 - x s)**2 / 4. Nothing cancels, however weak the
    drag. Here s is scaled by 2 at each doubling, which saves a multiplication.
    """
    moving = min(time, _AT_REST / drag)
    x = moving * (drag * 0.125)
    s = 1 / 2 + x * (-1 / 6 + x * (1 / 24 + x * (-1 / 120 + x * (1 / 720 + x * (-1 / 5040 + x * (1 / 40320))))))
    left = 1.0 - x * s
    s += 0.5 * left * left
    left = 1.0 - x * s
    s += left * left
    left = 1.0 - x * s
    s += (left + left) * left
    reach = moving - moving * (x * s)
    return reach, moving * moving * (s * 0.25) + (time - moving) * (2.0 / drag)
