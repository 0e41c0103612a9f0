"""Pictures of effects, with no window: stills, frames and contact sheets."""

import logging
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from acecs.assets import Assets, ContentError
from acecs.assets.base import Vec3
from acecs.assets.ids import describe
from acecs.assets.packs.constraints import why_nothing_shows
from acecs.systems.render.gl.windows import use_hidden_context
from acecs.viewer.camera import Camera
from acecs.viewer.canvas import Canvas
from acecs.viewer.environment import DARK, Environment, Rgba, Shot
from acecs.viewer.files import captioned
from acecs.viewer.framing import Framing, measure
from acecs.viewer.needs import spacing_of
from acecs.viewer.playback import Playback
from acecs.viewer.preview import plan
from acecs.viewer.subject import Subject

log = logging.getLogger("acecs")
_LOOP_SECONDS = 3.0
_MOST_PIXELS = 1 << 28  # Of all the frames together, which are held in memory.


@dataclass(frozen=True, slots=True)
class PictureOptions:
    """What the user asked for. None leaves the choice to framing."""

    time: float | None = None
    eye: Vec3 | None = None
    target: Vec3 | None = None
    fov: float | None = None
    background: Rgba | Image.Image | None = None
    grid: bool | None = None
    parts: bool = True

    def shot(self, framing: Framing, aspect: float, still: bool) -> Shot:
        camera, environment, time = framing.shot(aspect, self.parts, best_moment=still and self.time is None)
        if self.fov is not None:  # Step back or forward, to frame as much as before.
            wider = replace(camera, fov=self.fov)
            camera = wider.zoomed(wider.lens(1.0)[0] / camera.lens(1.0)[0])
        if self.eye is not None:
            flat = camera.flat and bool(framing.preview.subject.flat)
            camera = replace(Camera.looking(self.eye, self.target or camera.target, camera.fov), flat=flat)
        elif self.target is not None:
            camera = replace(camera, target=self.target)
        environment = environment.before(self.background)
        if self.grid is not None:
            environment = replace(environment, grid=self.grid)
        return Shot(camera, environment, time if self.time is None else self.time)


class Recorder:
    """Takes pictures of one size, and logs a warning of any that is empty.

    Raises GLError where there is no OpenGL, and ContentError for an unknown id.
    """

    def __init__(self, assets: Assets, size: tuple[int, int], options: PictureOptions) -> None:
        use_hidden_context()
        self._canvas = Canvas(*size)
        self._assets, self._options, self._size = assets, options, size

    def _plan(self, subject: Subject, *, still: bool) -> tuple[Framing, Shot]:
        framing = measure(plan(self._assets, subject))
        return framing, self._options.shot(framing, self._size[0] / self._size[1], still)

    def _shoot(self, framing: Framing, shot: Shot, times: list[float]) -> Iterator[Image.Image]:
        blank, is_empty, has_particles = self._canvas.picture(None, shot.camera, shot.environment), True, False
        with closing(Playback(framing.preview)) as playback:
            for time in times:
                playback.seek(time)
                picture = self._canvas.picture(playback.world, shot.camera, shot.environment)
                is_empty = is_empty and picture == blank
                has_particles |= playback.world.stats.particles > 0
                yield picture
        if is_empty:
            log.warning("the picture of %s is empty: %s", framing.preview.subject, _cause(framing, has_particles))

    def still(self, subject: Subject) -> Image.Image:
        framing, shot = self._plan(subject, still=True)
        (picture,) = self._shoot(framing, shot, [shot.time])
        return picture

    def frames(self, subject: Subject, fps: float, seconds: float | None = None) -> tuple[int, Iterator[Image.Image]]:
        """How many, and the frames: by default the whole of a finite effect or a move, or a stretch of the rest."""
        framing, shot = self._plan(subject, still=False)
        whole = framing.seconds if framing.finite else framing.preview.moves.seconds
        start = 0.0 if whole and self._options.time is None else shot.time
        if seconds is None:
            seconds = whole - start if framing.finite else whole or _LOOP_SECONDS
        count = max(round(seconds * fps), 1)
        if count * self._size[0] * self._size[1] > _MOST_PIXELS:
            raise ValueError(f"{count} frames of this size are too many: ask for fewer seconds, frames or pixels")
        return count, self._shoot(framing, shot, (start + np.arange(count) / fps).tolist())

    def card(self, subject: Subject) -> tuple[Image.Image, ContentError | None]:
        """A still above its id, for a contact sheet. An effect that cannot be played gives a blank, and the cause."""
        caption = str(Subject(subject.id))
        try:
            return captioned(self.still(subject), caption), None
        except ContentError as error:
            clear = Environment(self._options.background or DARK).is_transparent
            blank = Image.new("RGBA" if clear else "RGB", self._size, (60, 16, 16, 255))
            return captioned(blank, f"{caption} (unusable)"), error

    def close(self) -> None:
        self._canvas.close()


def _cause(framing: Framing, has_particles: bool) -> str:
    """Why a picture shows nothing but its background."""
    preview = framing.preview
    if has_particles:
        return "its particles are out of view, too far away to be drawn, or invisible against this background"
    if len(framing.particles):
        return f"it has no particles then, and shows best at --time {framing.best_time:.3g}"
    for use in preview.emitters:
        if cause := why_nothing_shows(use.emitter):
            return f"the {describe('emitter', use.id)} can never emit: {cause}"
        if spacing_of(use.emitter) and not (preview.travel or use.is_child):
            return f"the {describe('emitter', use.id)} emits only while it moves: add --move"
    if preview.setup is None and not (preview.emitters or preview.place):
        return "it starts no emitter; to see what it does to an object, add --on SETUP"
    return f"it made no particles in {framing.seconds:.3g} s"
