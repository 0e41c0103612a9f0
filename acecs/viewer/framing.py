"""A dry run of an effect, to learn where its particles go, when it looks its best and when its hooks fire."""

from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from acecs import Trace, World
from acecs.viewer import demo
from acecs.viewer.bounds import Shapes, Spheres, noticeable, part_corners, sample_particles, sample_strips, spheres
from acecs.viewer.camera import Camera
from acecs.viewer.environment import DUSK, SKY, Environment, Shot
from acecs.viewer.places import lowest_static
from acecs.viewer.playback import Playback
from acecs.viewer.preview import Preview
from acecs.viewer.scene_views import SceneViews

_STEP = 1 / 15
_USUAL_SECONDS = 8.0
_LONGEST_SECONDS = 40.0  # To wait for an effect that has shown nothing yet, or that is sure to end.
_BODY_YAW = 125.0  # A body faces +Y, so this shows its front, and what it casts from the side.


class Marker(NamedTuple):
    """A hook on the timeline."""

    time: float
    name: str

    @classmethod
    def of(cls, trace: Trace) -> Marker:
        return cls(round(trace.time, 4), type(trace.hook).__name__)


@dataclass(frozen=True, slots=True)
class Framing:
    preview: Preview
    seconds: float  # How long it was watched: to its end, if it is finite.
    finite: bool
    best_time: float
    markers: frozenset[Marker]
    particles: Spheres  # Where they go over the whole time.
    best_particles: Spheres  # Those of `best_time` alone.
    parts: Spheres
    views: SceneViews | None

    def shot(self, aspect: float, parts: bool = True, *, best_moment: bool = False, view: int = 0) -> Shot:
        """`view` picks among a scene's groups of effects."""
        preview, floor = self.preview, self.preview.floor
        if demo.is_village(preview):
            return demo.SHOT._replace(environment=replace(demo.SHOT.environment, parts=parts))
        environment = Environment(parts=parts, ground=floor or 0.0, floor=floor is not None)
        if preview.subject.time_of_day is not None and (not preview.place or preview.place.outdoors):
            environment = replace(environment, sky=(preview.subject.day_group, preview.subject.time_of_day), grid=False)
        if not (self.views and preview.place):
            return Shot(self._camera(aspect, parts, best_moment), environment, self.best_time)
        if preview.place.surroundings:
            background = SKY if preview.place.outdoors else environment.background
            environment = replace(environment, grid=False, background=background, ambient=DUSK)
        elif floor is None:
            environment = replace(environment, ground=lowest_static(preview.assets, preview.place))
        return Shot(self.views.camera(aspect, view, preview.flat), environment, self.best_time)

    def _camera(self, aspect: float, parts: bool, best_moment: bool) -> Camera:
        preview = self.preview
        particles = self.best_particles if best_moment and self.finite else self.particles
        kinds = [particles, self.parts] if parts or not len(particles) else [particles]
        kinds += [spheres(np.array([preview.target(0.0)]))] * preview.has_target
        # Each kind gets the same weight, or framing would take a few parts among many particles for strays.
        rows = max(len(each) for each in kinds)
        every = np.concatenate([np.resize(each, rows) if len(each) else each for each in kinds])
        if preview.flat:
            return Camera.side_on().framing(every["position"], every["radius"], aspect)
        camera = Camera() if preview.subject.on is None or preview.has_target else Camera(yaw=_BODY_YAW)
        sight = float(np.median(particles["sight"])) if len(particles) else np.inf
        return camera.framing_within(sight, every["position"], every["radius"], aspect)


def measure(preview: Preview) -> Framing:
    if demo.is_village(preview):  # Its shot is fixed, and a dry run would need kernels that drawing does not.
        nothing = spheres(np.empty((0, 3)))
        return Framing(preview, 0.0, False, demo.SHOT.time, frozenset(), nothing, nothing, nothing, None)
    place = preview.place and preview.place.alone()
    return _DryRun(replace(preview, place=place, replay=False, period=None, own_effects=False)).findings(preview)


class _DryRun:
    """Plays a preview once, taking notes at every step."""

    def __init__(self, preview: Preview) -> None:
        self._is_scene, self._loops = preview.place is not None, preview.loops
        self._shapes = Shapes(preview.assets)
        self._markers: set[Marker] = set()
        self._busy_until = preview.moves.seconds  # When the last motion, ramp or timer is sure to be over.
        self._particles: list[Spheres] = []  # And points along strips.
        self._parts = [spheres(np.empty((0, 3)))]
        self._scores: list[float] = []
        with closing(Playback(preview, self._note_hook)) as playback:
            world = playback.world
            while True:
                self._note_step(world)
                self._seconds = playback.time
                if self._is_over(world):
                    break
                playback.seek(len(self._scores) * _STEP)
            self._all = noticeable(np.concatenate(self._particles))
            self._views = preview.place and SceneViews(world, preview.place, self._all, self._shapes)

    def _note_hook(self, trace: Trace) -> None:
        if trace.hook is not None:
            self._markers.add(Marker.of(trace))
            wait = getattr(trace.hook, "duration", 0.0) + getattr(trace.hook, "pause", 0.0)
            self._busy_until = max(self._busy_until, trace.time + wait + _STEP * bool(wait))

    def _note_step(self, world: World) -> None:
        if len(self._scores) % 5 == 0 and not self._is_scene:
            self._parts.append(part_corners(world, self._shapes))
        samples = sample_particles(world, self._shapes), sample_strips(world)
        self._particles.append(np.concatenate([sample for sample, _ in samples]))
        self._scores.append(sum(stride * _score(sample) for sample, stride in samples))

    def _is_over(self, world: World) -> bool:
        stats, seen = world.stats, any(self._scores)
        scripted = bool(stats.scripts) or self._seconds < self._busy_until
        ended = not (scripted or stats.emitters)
        self._finite = ended and not self._loops and (seen or self._busy_until > _STEP)
        if self._finite or self._seconds < _USUAL_SECONDS:
            return self._finite
        if self._is_scene or ended or self._seconds >= _LONGEST_SECONDS:
            return True
        return seen and (scripted or self._loops or any(emitter.endless for emitter in world.emitters()))

    def findings(self, preview: Preview) -> Framing:
        best = int(np.argmax(np.array(self._scores) >= 0.97 * max(self._scores)))
        return Framing(
            preview=preview,
            seconds=self._seconds,
            finite=self._finite,
            best_time=best * _STEP if any(self._scores) else preview.moves.seconds / 2,
            markers=frozenset(self._markers),
            particles=self._all,
            best_particles=noticeable(self._particles[best]),
            parts=np.concatenate(self._parts),
            views=self._views,
        )


def _score(particles: Spheres) -> float:
    """High when there is much to see and it has spread out: a burst is opaque at birth, but is then one dot."""
    if not len(particles):
        return 0.0
    radii, spread = particles["radius"], np.linalg.norm(particles["position"].std(axis=0))
    return float(particles["opacity"] @ radii * (spread + radii.mean()))
