"""Pictures of effects, with no window: stills, frames and contact sheets."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from acecs.assets import AssetId, Assets, ContentError, format_id
from acecs.assets.base import Vec3
from acecs.systems.render.gl.windows import use_hidden_context
from acecs.viewer.camera import Camera
from acecs.viewer.canvas import Canvas
from acecs.viewer.environment import Environment, Shot
from acecs.viewer.files import captioned
from acecs.viewer.framing import Framing, measure
from acecs.viewer.playback import Playback, Subject

_LOOP_SECONDS = 3.0
_MOST_PIXELS = 1 << 28  # Of all the frames together, which are held in memory.


@dataclass(frozen=True, slots=True)
class PictureOptions:
    """What the user asked for. None leaves the choice to framing."""

    time: float | None = None
    eye: Vec3 | None = None
    target: Vec3 | None = None
    fov: float | None = None
    background: tuple[float, float, float, float] | None = None
    grid: bool | None = None
    parts: bool = True
    seed: int = 0
    moving: bool | None = None

    def shot(self, found: Framing, aspect: float, still: bool) -> Shot:
        camera, environment, time = found.shot(aspect, self.parts, best_moment=still and self.time is None)
        if self.fov is not None:  # Step back or forward, to frame as much as before.
            wider = replace(camera, fov=self.fov)
            camera = wider.zoomed(wider.lens(1.0)[0] / camera.lens(1.0)[0])
        if self.eye is not None:
            camera = Camera.looking(self.eye, self.target or camera.target, camera.fov)
        elif self.target is not None:
            camera = replace(camera, target=self.target)
        background = self.background or environment.background
        grid = environment.grid and background[3] == 1 if self.grid is None else self.grid
        return Shot(
            camera, replace(environment, background=background, grid=grid), time if self.time is None else self.time
        )


class Recorder:
    """Takes pictures of one size. Raises GLError where there is no OpenGL, and ContentError for an unknown id."""

    def __init__(self, assets: Assets, size: tuple[int, int], options: PictureOptions) -> None:
        use_hidden_context()
        self._canvas = Canvas(*size)
        self._assets, self._options, self._size = assets, options, size

    def _plan(self, effect: AssetId, *, still: bool) -> tuple[Framing, Shot]:
        found = measure(
            Subject(self._assets, self._assets.find(effect)[1], self._options.seed, moving=self._options.moving)
        )
        return found, self._options.shot(found, self._size[0] / self._size[1], still)

    def _shoot(self, found: Framing, shot: Shot, times: list[float]) -> Iterator[Image.Image]:
        with closing(Playback(found.subject)) as playback:
            for time in times:
                playback.seek(time)
                yield self._canvas.picture(playback.world, shot.camera, shot.environment)

    def still(self, effect: AssetId) -> Image.Image:
        found, shot = self._plan(effect, still=True)
        (picture,) = self._shoot(found, shot, [shot.time])
        return picture

    def frames(self, effect: AssetId, fps: float, seconds: float | None = None) -> tuple[int, Iterator[Image.Image]]:
        """How many, and the frames: by default the whole of a finite effect, or a stretch of a lasting one."""
        found, shot = self._plan(effect, still=False)
        start = 0.0 if found.finite and self._options.time is None else shot.time
        if seconds is None:
            seconds = found.seconds - start if found.finite else _LOOP_SECONDS
        count = max(round(seconds * fps), 1)
        if count * self._size[0] * self._size[1] > _MOST_PIXELS:
            raise ValueError(f"{count} frames of this size are too many: ask for fewer seconds, frames or pixels")
        return count, self._shoot(found, shot, (start + np.arange(count) / fps).tolist())

    def card(self, effect: AssetId) -> tuple[Image.Image, ContentError | None]:
        """A still above its id, for a contact sheet. An effect that cannot be played gives a blank, and the cause."""
        try:
            return captioned(self.still(effect), format_id(effect)), None
        except ContentError as error:
            clear = (self._options.background or Environment().background)[3] < 1
            blank = Image.new("RGBA" if clear else "RGB", self._size, (60, 16, 16, 255))
            return captioned(blank, f"{format_id(effect)} (unusable)"), error

    def close(self) -> None:
        self._canvas.close()
