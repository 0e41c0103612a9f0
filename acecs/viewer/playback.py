"""A preview in a World of its own, which can be wound to any time."""

import math
from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from acecs import Trace, World
from acecs.assets.base import Vec3
from acecs.viewer.preview import Preview
from acecs.world.snapshots import Snapshot

_MOVING_STEP = 1 / 60
_STILL_STEP = 1.0
_MOST_SNAPSHOTS = 128
_MOST_SAVED_PARTICLES = 2_000_000  # In all the snapshots together: about 200 MB.
_SLACK = 1e-9


class _Saved(NamedTuple):
    time: float
    snapshot: Snapshot
    particles: int


class Playback:
    """With `rewinds` it keeps snapshots as it goes, so that any time that it has passed is quick to reach again."""

    def __init__(self, preview: Preview, trace: Callable[[Trace], None] | None = None, rewinds: bool = False) -> None:
        self.preview, self.time = preview, 0.0
        self.world = World(preview.assets, seed=preview.subject.seed, trace=trace)
        self._is_moving = bool(preview.travel or preview.sways)
        self._saved: list[_Saved] = []
        self._save_every = _STILL_STEP if rewinds else math.inf
        try:
            self.actors = preview.populate(self.world)
            preview.perform(self.world, self.actors)
            self.world.step(0.0)
            if rewinds:
                self._save()
        except BaseException:
            self.close()
            raise

    def seek(self, time: float) -> None:
        if self._saved:
            nearest = self._saved[bisect_right(self._saved, time, key=lambda saved: saved.time) - 1]
            if time < self.time or self.time < nearest.time:
                self.world.restore(nearest.snapshot)
                self.time = nearest.time
        while self.time < time:
            self._advance(time)
            if self._saved and self.time >= self._saved[-1].time + self._save_every - _SLACK:
                self._save()

    def _advance(self, limit: float) -> None:
        """Steps end at fixed times, so that the result is the same however the time was reached."""
        preview, period = self.preview, self.preview.period or math.inf
        encore = _next_multiple(self.time, period)
        then = min(_next_multiple(self.time, _MOVING_STEP if self._is_moving else _STILL_STEP), encore, limit)
        if preview.travel:
            self.world.move(self.actors.body, _on_chord(lambda at: preview.pose(at)[0], then), preview.pose(then)[1])
        if preview.sways:
            self.world.move(self.actors.target, _on_chord(preview.target, then))
        self.world.step(then - self.time)
        self.time = then
        if then >= encore - _SLACK:
            preview.perform(self.world, self.actors)

    def _save(self) -> None:
        saved = self._saved
        saved.append(_Saved(self.time, self.world.snapshot(), self.world.stats.particles))
        too_many = len(saved) > _MOST_SNAPSHOTS or sum(each.particles for each in saved) > _MOST_SAVED_PARTICLES
        if too_many and len(saved) > 2:
            del saved[1::2]
            self._save_every *= 2

    def close(self) -> None:
        self._saved = []
        self.world.close()


def _next_multiple(time: float, step: float) -> float:
    return (math.floor((time + _SLACK) / step) + 1) * step


def _on_chord(path: Callable[[float], Vec3], time: float) -> list[float]:
    """The World moves an entity in a straight line during a step, so the path is made of such lines."""
    steps, share = divmod(time / _MOVING_STEP, 1)
    start, end = np.array(path(steps * _MOVING_STEP)), np.array(path((steps + 1) * _MOVING_STEP))
    return list(start + share * (end - start))
