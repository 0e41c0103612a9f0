"""The work that every engine is given, and the check that it really did it.

Emitters stand on a grid and throw particles up at about 5 m/s. Each falls for 2 s while it grows and fades.
"""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

STEP, LIFE, SPEED, GRAVITY = 1 / 60, 2.0, 5.0, -9.8
MEAN_HEIGHT = SPEED * LIFE / 2 + GRAVITY * LIFE**2 / 6  # Over ages spread evenly through a life.
WARM_UP_STEPS = 150
SAMPLE = 20_000  # Heights are read from about this many particles.


class Contender(Protocol):
    """An engine in its steady state."""

    def step(self) -> None: ...
    def live(self) -> int: ...
    def heights(self) -> NDArray[Any]: ...


class WrongWorkError(RuntimeError):
    """An engine is not simulating what the benchmark says it is."""


def grid(count: int) -> NDArray[np.float64]:
    rows, columns = np.divmod(np.arange(count), 100)
    return np.column_stack([columns, rows, np.zeros(count)])


def phases(count: int) -> NDArray[np.float64]:
    """Where each emitter is between two births, spread so that every step has its share of them."""
    return np.asarray(np.arange(count) * ((5**0.5 - 1) / 2) % 1, np.float64)


def verify(name: str, contender: Contender, expected: int | None, is_fountain: bool) -> int:
    """Raise unless the engine has about `expected` live particles, in motion. Returns how many it has."""
    before = contender.heights()
    contender.step()
    after, live = contender.heights(), contender.live()
    if expected is not None and abs(live - expected) > 0.1 * expected + 1:
        raise WrongWorkError(f"{name} has {live:,} live particles, not {expected:,}")
    if expected is not None and live >= 100:
        shared = min(len(before), len(after))
        if (moving := np.mean(before[:shared] != after[:shared])) < (0.95 if is_fountain else 0.75):
            raise WrongWorkError(f"only {moving:.0%} of {name}'s particles moved in a step")
    if is_fountain and live >= 1000 and abs(after.mean() - MEAN_HEIGHT) > 0.5:
        raise WrongWorkError(f"{name}'s particles have a mean height of {after.mean():.2f}, not {MEAN_HEIGHT:.2f}")
    return live
