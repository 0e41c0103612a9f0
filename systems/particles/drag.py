"""Motion under drag, in closed form."""

from acecs.jit import Float4, Vec, inline, least

_AT_REST = 24.0  # After so many time constants, drag has left nothing that float32 can hold.
_ROOT_8TH = 0.125**0.5


@inline
def exp_tail(x: Float4) -> Vec:
    """(exp(x) - 1 - x) / x**2: its series at an eighth of x, then doubled three times. No term is subtracted.

    A doubling takes t to t / 2 + (1 + x t)**2 / 4. With t scaled by 2 each time, that is two multiply-adds.
    """
    x = least(x, _AT_REST) * 0.125
    tail = 1 / 16 + x * (1 / 48 + x * (1 / 192 + x * (1 / 960 + x * (1 / 5760))))
    root = 0.25 + x * 2.0 * tail
    tail = tail + root * root
    root = _ROOT_8TH + x * (8 * _ROOT_8TH) * tail
    tail = tail + root * root
    root = 0.5 + x * 4.0 * tail
    return tail + root * root


@inline
def dragged(drags: Float4, ages: Float4) -> tuple[Vec, Vec]:
    """The times `reach` and `lean` with which a particle has moved by `reach * (velocity + lean * pull)`.

    Without drag both are its age. They are good to a millionth, however weak or strong the drag.
    """
    return dragged_with(exp_tail(drags * ages), drags, ages)


@inline
def dragged_with(tail: Float4, drags: Float4, ages: Float4) -> tuple[Vec, Vec]:
    """The second half of `dragged`. In two loops, each is short enough for a processor to overlap its turns."""
    x = drags * ages
    slope = 1.0 + x * tail
    return ages * (slope / (1.0 + x * slope)), (ages + ages) * (1.0 - tail / slope)
