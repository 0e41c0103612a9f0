"""NVIDIA Warp's CPU back end: one bare kernel with a recorded launch. A slot is reborn in place, with no emitters."""

import itertools
import sys
from contextlib import redirect_stdout
from typing import Any

import numpy as np
import warp as wp
from numpy.typing import NDArray

from acecs.bench.fountain import GRAVITY, LIFE, SPEED, STEP, grid, phases

wp.config.enable_backward = False
Floats: Any = wp.array(dtype=float)
Pairs: Any = wp.array(dtype=wp.vec2)
Points: Any = wp.array(dtype=wp.vec3)


def _advance(  # type: ignore[no-untyped-def]
    seed: int,
    ages: Floats,
    per_life: Floats,
    start: Points,
    velocity: Points,
    pull: Points,
    first_look: Pairs,
    look_change: Pairs,
    position: Points,
    look: Pairs,
):
    slot = wp.tid()
    age = ages[slot] + STEP
    if age * per_life[slot] >= 1.0:
        age -= 1.0 / per_life[slot]
        dice = wp.rand_init(seed, slot)
        velocity[slot] = wp.vec3(
            wp.randf(dice, -1.0, 1.0), wp.randf(dice, -1.0, 1.0), wp.randf(dice, -1.0, 1.0) + SPEED
        )
    ages[slot] = age
    position[slot] = start[slot] + (velocity[slot] + pull[slot] * age) * age
    look[slot] = first_look[slot] + look_change[slot] * (age * per_life[slot])


_KERNEL = wp.kernel(_advance)


class Peer:
    def __init__(self, emitters: int, per_emitter: int) -> None:
        slots = emitters * per_emitter
        ages = (np.arange(per_emitter) + phases(emitters)[:, None]).ravel() * LIFE / per_emitter
        with redirect_stdout(sys.stderr), wp.ScopedDevice("cpu"):
            self.ages, self.position = wp.array(ages, dtype=float), wp.zeros(slots, dtype=wp.vec3)
            start = wp.array(grid(emitters).repeat(per_emitter, axis=0), dtype=wp.vec3)
            same = (wp.vec3(0, 0, SPEED), wp.vec3(0, 0, GRAVITY / 2), wp.vec2(1, 1), wp.vec2(1, -1))
            self.arrays = [self.ages, wp.full(slots, 1 / LIFE), start, *(wp.full(slots, each) for each in same)]
            self.arrays += [self.position, wp.zeros(slots, dtype=wp.vec2)]
            self.launch = wp.launch(_KERNEL, dim=slots, inputs=[0, *self.arrays], record_cmd=True)
        self.seeds = itertools.count()
        self.step()

    def step(self) -> None:
        self.launch.set_param_at_index(0, next(self.seeds))
        self.launch.launch()

    def live(self) -> int:
        return int(np.count_nonzero(self.ages.numpy() < LIFE))

    def heights(self) -> NDArray[Any]:
        return np.array(self.position.numpy()[:, 2])
