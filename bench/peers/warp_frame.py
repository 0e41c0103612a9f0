"""NVIDIA Warp's CPU back end on all that a frame needs before OpenGL. Nothing is uploaded.

One kernel moves particles under drag, styles them from baked curves, culls them and gives each a depth key, and Warp's
radix sort orders them. With forces they are stepped through curl noise, and bounce. A slot is reborn in place.
"""

import itertools
import sys
from contextlib import redirect_stdout
from typing import Any

import numpy as np
import warp as wp
from numpy.typing import NDArray

from acecs.bench.fountain import BOUNCE, DRAG, FRAMES, GRAVITY, LIFE, SPEED, STEP, Look, grid, phases
from acecs.bench.peers.warp_cpu import Floats, Points

_KEYS = 64
Quads: Any = wp.array(dtype=wp.vec4)
Integers: Any = wp.array(dtype=wp.int32)


@wp.struct
class Sprite:
    position: wp.vec3
    scale: float
    color: wp.vec4
    roll: float
    frame: float


Sprites: Any = wp.array(dtype=Sprite)


def _kernel(has_forces: bool) -> Any:
    def advance(  # type: ignore[no-untyped-def]
        seed: int,
        eye: wp.vec3,
        sides: wp.mat44,
        ages: Floats,
        per_life: Floats,
        homes: Points,
        velocities: Points,
        spins: Floats,
        colors: Quads,
        scales: Floats,
        sprites: Sprites,
        keys: Integers,
        order: Integers,
    ):
        slot = wp.tid()
        age = ages[slot] + STEP
        sprite = sprites[slot]
        if age * per_life[slot] >= 1.0:
            age -= 1.0 / per_life[slot]
            rng = wp.rand_init(seed, slot)
            velocities[slot] = wp.vec3(
                wp.randf(rng, -1.0, 1.0), wp.randf(rng, -1.0, 1.0), wp.randf(rng, -1.0, 1.0) + SPEED
            )
            spins[slot] = wp.randf(rng, -1.0, 1.0)
            sprite.position = homes[slot]
        ages[slot] = age
        if wp.static(has_forces):
            pull = wp.vec3(0.0, 0.0, GRAVITY) + wp.curlnoise(wp.uint32(1), sprite.position)
            velocity = velocities[slot] + (pull - velocities[slot] * DRAG) * STEP
            position = sprite.position + velocity * STEP
            if position[2] < 0.0:
                position[2] = -position[2]
                velocity[2] = -BOUNCE * velocity[2]
            velocities[slot] = velocity
            sprite.position = position
        else:
            terminal = wp.vec3(0.0, 0.0, GRAVITY / DRAG)
            reach = (1.0 - wp.exp(-DRAG * age)) / DRAG
            sprite.position = homes[slot] + terminal * age + (velocities[slot] - terminal) * reach
        along = age * per_life[slot] * float(_KEYS)
        key = int(along)
        sprite.color = wp.lerp(colors[key], colors[key + 1], along - float(key))
        sprite.scale = wp.lerp(scales[key], scales[key + 1], along - float(key))
        sprite.roll = spins[slot] * age
        sprite.frame = along * (float(FRAMES) / float(_KEYS))
        sprites[slot] = sprite
        at = sprite.position
        in_view = wp.min(sides * wp.vec4(at[0], at[1], at[2], 1.0)) + sprite.scale >= 0.0
        keys[slot] = wp.where(in_view, 0x3FFFFF - int(wp.length(at - eye) * 4096.0), 0x400000)
        order[slot] = slot

    return wp.kernel(advance, module="unique")


class Peer:
    def __init__(self, emitters: int, per_emitter: int, look: Look) -> None:
        self.slots, self.sorts = emitters * per_emitter, not look.additive
        ages = (np.arange(per_emitter) + phases(emitters)[:, None]).ravel() * LIFE / per_emitter
        fading = np.linspace(1, 0, _KEYS + 2)
        sides = wp.mat44(1, 0, 0, 50, -1, 0, 0, 200, 0, 1, 0, 50, 0, -1, 0, 200)
        with redirect_stdout(sys.stderr), wp.ScopedDevice("cpu"):
            self.ages, self.sprites = wp.array(ages, dtype=float), wp.zeros(self.slots, dtype=Sprite)
            self.keys, self.order = (wp.zeros(2 * self.slots, dtype=wp.int32) for _ in range(2))  # As the sort needs.
            homes = wp.array(grid(emitters).repeat(per_emitter, axis=0), dtype=wp.vec3)
            self.arrays = [self.ages, wp.full(self.slots, 1 / LIFE), homes, wp.full(self.slots, wp.vec3(0, 0, SPEED))]
            self.arrays += [wp.zeros(self.slots), wp.array(fading.repeat(4).reshape(-1, 4), dtype=wp.vec4)]
            self.arrays += [wp.array(2 - fading, dtype=float), self.sprites, self.keys, self.order]
            inputs = [0, wp.vec3(50, -150, 100), sides, *self.arrays]
            self.launch = wp.launch(_kernel(look.forces), dim=self.slots, inputs=inputs, record_cmd=True)
        self.seeds = itertools.count()
        for _ in range(round(LIFE / STEP) if look.forces else 1):  # Stepped particles take a life to spread out.
            self.step()

    def step(self) -> None:
        self.launch.set_param_at_index(0, next(self.seeds))
        self.launch.launch()
        if self.sorts:
            wp.utils.radix_sort_pairs(self.keys, self.order, self.slots)

    def live(self) -> int:
        return int(np.count_nonzero(self.ages.numpy() < LIFE))

    def heights(self) -> NDArray[Any]:
        return np.array(self.sprites.numpy()["position"][:, 2])
