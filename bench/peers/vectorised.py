"""numpy: one float32 pool with a row for each field, closed-form motion, and no temporaries of the pool's size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from acecs.bench.fountain import GRAVITY, LIFE, SPEED, STEP, WARM_UP_STEPS, grid, phases

f32 = np.float32


class Peer:
    def __init__(self, emitters: int, per_emitter: int) -> None:
        self.random = np.random.default_rng(0)
        self.places, self.numbers = grid(emitters).T.astype(f32, order="C"), np.arange(emitters)
        self.owed, self.per_step = phases(emitters), np.full(emitters, per_emitter / LIFE * STEP)
        slots = emitters * per_emitter * 51 // 50 + 16
        self.start, self.velocity, self.pull, self.position = np.zeros((4, 3, slots), f32)
        self.first_look, self.look_change, self.look = np.zeros((3, 2, slots), f32)  # Scale and opacity.
        self.age, self.per_life = np.full(slots, LIFE, f32), np.ones(slots, f32)
        self.fraction, self.free = np.empty(slots, f32), np.ones(slots, bool)
        for _ in range(WARM_UP_STEPS):
            self.step()

    def step(self) -> None:
        age, fraction = self.age, self.fraction
        age += f32(STEP)
        np.multiply(age, self.per_life, out=fraction)
        np.greater_equal(fraction, f32(0.99999), out=self.free)
        self._give_births()
        for position, start, velocity, pull in zip(self.position, self.start, self.velocity, self.pull, strict=True):
            np.multiply(pull, age, out=position)
            position += velocity
            position *= age
            position += start
        for look, first, change in zip(self.look, self.first_look, self.look_change, strict=True):
            np.multiply(change, fraction, out=look)
            look += first

    def _give_births(self) -> None:
        self.owed += self.per_step
        counts = self.owed.astype(np.intp)
        self.owed -= counts
        parents = np.repeat(self.numbers, counts)
        slots = np.flatnonzero(self.free)[: len(parents)]
        parents = parents[: len(slots)]
        thrown = self.random.random((3, len(slots)), f32) * 2 - 1
        thrown[2] += SPEED
        for axis, pull in enumerate((0, 0, GRAVITY / 2)):
            self.start[axis][slots] = self.places[axis][parents]
            self.velocity[axis][slots], self.pull[axis][slots] = thrown[axis], pull
        for row, change in enumerate((1, -1)):
            self.first_look[row][slots], self.look_change[row][slots] = 1, change
        self.age[slots], self.fraction[slots], self.per_life[slots], self.free[slots] = 0, 0, 1 / LIFE, False

    def live(self) -> int:
        return int(np.count_nonzero(~self.free))

    def heights(self) -> NDArray[Any]:
        heights: NDArray[Any] = self.position[2][~self.free]
        return heights
