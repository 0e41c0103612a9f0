"""The work that every engine is given, and the check that it really did it.

Emitters stand on a grid and throw particles up at about 5 m/s. Each falls for 2 s while it grows and fades.
A styled one also has drag, curves of colour and size, a spin and a flipbook.
"""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

STEP, LIFE, SPEED, GRAVITY = 1 / 60, 2.0, 5.0, -9.8
DRAG, FRAMES, BOUNCE = 0.8, 16, 0.5
WARM_UP_STEPS = 150
SAMPLE = 20_000  # Heights are read from about this many particles.


class Look(NamedTuple):
    """What a fountain's particles are like."""

    plain: bool = False
    additive: bool = False  # So they need no sorting.
    forces: bool = False  # They meet turbulence and a floor.

    @property
    def mean_height(self) -> float:
        """Over ages spread evenly through a life."""
        if self.forces:
            return 0.33  # From stepping one particle through its bounces.
        if self.plain:
            return SPEED * LIFE / 2 + GRAVITY * LIFE**2 / 6
        terminal = GRAVITY / DRAG
        return terminal * LIFE / 2 + (SPEED - terminal) / DRAG * (1 + math.expm1(-DRAG * LIFE) / (DRAG * LIFE))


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


def verify(name: str, contender: Contender, expected: int | None, look: Look | None) -> int:
    """Raise unless the engine has about `expected` live particles, in motion. Returns how many it has.

    A fountain has a `look`, which gives the height that they must be at.
    """
    before = contender.heights()
    contender.step()
    after, live = contender.heights(), contender.live()
    if expected is not None and abs(live - expected) > 0.1 * expected + 1:
        raise WrongWorkError(f"{name} has {live:,} live particles, not {expected:,}")
    if expected is not None and live >= 100:
        shared = min(len(before), len(after))
        if (moving := np.mean(before[:shared] != after[:shared])) < (0.95 if look and not look.forces else 0.75):
            raise WrongWorkError(f"only {moving:.0%} of {name}'s particles moved in a step")
    if look and live >= 1000 and abs(after.mean() - look.mean_height) > (0.2 if look.forces else 0.5):
        raise WrongWorkError(f"{name}'s particles have a mean height of {after.mean():.2f}, not {look.mean_height:.2f}")
    return live
