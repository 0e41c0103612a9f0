"""One effect in a world of its own, which can be wound to any time."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from acecs import Trace, World
from acecs.assets import AssetId, Assets, Kind
from acecs.viewer.preview import start

PLAYABLE: tuple[Kind, ...] = ("setup", "scene", "script", "emitter")
_LAP_SECONDS = 3.0
_TRAVEL_STEP = 1 / 60
_STILL_STEP = 1.0


def playable(assets: Assets, kinds: Sequence[Kind] = PLAYABLE) -> list[AssetId]:
    """Everything that can be looked at, each once."""
    return list(dict.fromkeys(effect for kind in kinds for effect in assets.ids(kind)))


@dataclass(frozen=True, slots=True)
class Subject:
    """What to play, and how. The same subject always gives the same particles."""

    assets: Assets
    id: AssetId
    seed: int = 0
    replay: bool = False  # A finite effect starts again a second after it ends.
    moving: bool | None = None  # Carry it round a circle. None leaves that to framing, which moves trails.
    travel: float = 0.0  # The radius of that circle, which framing sets.

    @property
    def is_scene(self) -> bool:
        return self.assets.find(self.id)[0] == "scene"

    @property
    def is_animated(self) -> bool:
        return self.assets.has("setup", self.id) and bool(self.assets.setup(self.id).default_animation)

    def position(self, time: float) -> tuple[float, float, float]:
        angle = math.tau * time / _LAP_SECONDS
        return self.travel * math.sin(angle), -self.travel * math.cos(angle), self.travel * 2 / 3


class Playback:
    """Going back in time replaces `world`."""

    def __init__(self, subject: Subject, trace: Callable[[Trace], None] | None = None) -> None:
        self.subject = subject
        self._trace = trace
        self._start()

    def _start(self) -> None:
        subject = self.subject
        self.world = World(subject.assets, seed=subject.seed, trace=self._trace)
        self.time = 0.0
        try:
            self._entities = start(self.world, subject.id, position=subject.position(0.0), replay=subject.replay)
            self.world.step(0.0)
        except BaseException:
            self.close()
            raise

    def seek(self, time: float) -> None:
        if time < self.time:
            self.close()
            self._start()
        while self.time < time:
            then = min(self.time + (_TRAVEL_STEP if self.subject.travel else _STILL_STEP), time)
            if self.subject.travel:
                for entity in self._entities:
                    self.world.move(entity, self.subject.position(then))
            self.world.step(then - self.time)
            self.time = then

    def close(self) -> None:
        self.world.close()
