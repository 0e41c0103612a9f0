"""Motion under drag, in closed form."""

from acecs.jit import Float4, Vec, inline, least

_AT_REST = 24.0  # After so many time constants, drag has left nothing that float32 can hold.


@inline
def _exp_tail(x: Float4) -> Vec:
    """(exp(x) - 1 - x) / x**2: its series at an eighth of x, then doubled three times. No term is subtracted."""
    x = least(x, _AT_REST) * 0.125
    tail = 1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))
    for _ in range(3):
        slope = 1.0 + x * tail
        tail, x = tail * 0.5 + slope * slope * 0.25, x + x
    return tail


@inline
def dragged(drags: Float4, ages: Float4) -> tuple[Vec, Vec]:
    """The times `reach` and `lean` with which a particle has moved by `reach * (velocity + lean * pull)`.

    Without drag both are its age. They are good to a millionth, however weak or strong the drag.
    """
    x = drags * ages
    tail = _exp_tail(x)
    slope = 1.0 + x * tail
    return ages * (slope / (1.0 + x * slope)), (ages + ages) * (1.0 - tail / slope)
