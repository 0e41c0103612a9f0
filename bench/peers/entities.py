"""Plain esper, with an entity and one slotted component for each particle."""

import weakref
from dataclasses import dataclass
from random import uniform
from typing import Any

import esper
import numpy as np
from numpy.typing import NDArray

from acecs.bench.fountain import GRAVITY, LIFE, SPEED, STEP, grid, phases


@dataclass(slots=True)
class Source:
    x: float
    y: float
    since_birth: float


@dataclass(slots=True)
class Drop:
    age: float
    start_x: float
    start_y: float
    speed_x: float
    speed_y: float
    speed_z: float
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    scale: float = 1.0
    opacity: float = 1.0


def _throw(source: Source, age: float) -> None:
    esper.create_entity(Drop(age, source.x, source.y, uniform(-1, 1), uniform(-1, 1), SPEED + uniform(-1, 1)))


def _fall(dt: float, life: float, pull: float) -> None:
    for entity, drop in esper.get_component(Drop):
        drop.age = age = drop.age + dt
        if age >= life:
            esper.delete_entity(entity)
        else:
            drop.x = drop.start_x + drop.speed_x * age
            drop.y = drop.start_y + drop.speed_y * age
            drop.z = (drop.speed_z + pull * age) * age
            fraction = age / life
            drop.scale, drop.opacity = 1.0 + fraction, 1.0 - fraction


class Peer:
    def __init__(self, emitters: int, per_emitter: int) -> None:
        self.interval, self.context = LIFE / per_emitter, f"acecs-peer-{id(self)}"
        previous = esper.current_world
        esper.switch_world(self.context)
        for (x, y, _), phase in zip(grid(emitters).tolist(), phases(emitters).tolist(), strict=True):
            source = Source(x, y, phase * self.interval)
            esper.create_entity(source)
            for number in range(per_emitter):
                _throw(source, source.since_birth + number * self.interval)
        esper.switch_world(previous)
        weakref.finalize(self, esper.delete_world, self.context)
        self.step()

    def step(self) -> None:
        previous, interval = esper.current_world, self.interval
        esper.switch_world(self.context)
        esper.clear_dead_entities()
        for _, source in esper.get_component(Source):
            source.since_birth += STEP
            while source.since_birth >= interval:
                source.since_birth -= interval
                _throw(source, source.since_birth - STEP)
        _fall(STEP, LIFE, GRAVITY / 2)
        self.drops = esper.get_component(Drop)
        esper.switch_world(previous)

    def live(self) -> int:
        return len(self.heights())

    def heights(self) -> NDArray[Any]:
        return np.array([drop.z for _, drop in self.drops if drop.age < LIFE])
