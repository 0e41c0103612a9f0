"""A dry run of an effect, to learn where its particles go, when it looks its best and when its hooks fire."""

from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from acecs import Trace, World
from acecs.assets import BUILTIN, AssetId, Assets, ContentError
from acecs.assets.definitions.meshes import Mesh, surfaces_of
from acecs.viewer import demo
from acecs.viewer.camera import Camera, Floats
from acecs.viewer.environment import Environment, Shot
from acecs.viewer.playback import Playback, Subject

_STEP = 1 / 15
_USUAL_SECONDS = 8.0
_LONGEST_SECONDS = 40.0  # To wait for an effect that has shown nothing yet, or that is sure to end.
_SAMPLE = 200  # Particles looked at in each step.
_FAINTEST = 0.1  # Of the greatest opacity.


class Marker(NamedTuple):
    """A hook on the timeline."""

    time: float
    name: str

    @classmethod
    def of(cls, trace: Trace) -> "Marker":
        return cls(round(trace.time, 4), type(trace.hook).__name__)


@dataclass(frozen=True, slots=True)
class Framing:
    subject: Subject  # With `travel`, if it needs that to show.
    seconds: float  # How long it was watched: to its end, if it is finite.
    finite: bool
    best_time: float
    markers: frozenset[Marker]
    particles: Floats  # Spheres, as rows of x, y, z and radius: where they go over the whole time.
    best_particles: Floats  # Those of `best_time` alone.
    parts: Floats
    ground: float

    def shot(self, aspect: float, parts: bool = True, *, best_moment: bool = False) -> Shot:
        if self.subject.id == demo.SCENE and any(path.is_relative_to(BUILTIN) for path in self.subject.assets.files):
            return demo.SHOT._replace(environment=replace(demo.SHOT.environment, parts=parts))
        particles = self.best_particles if best_moment and self.finite else self.particles
        spheres = [particles, self.parts] if parts or not len(particles) else [particles]
        # Each kind gets the same weight, or framing would take a few parts among many particles for strays.
        rows = max(len(each) for each in spheres)
        both = np.concatenate([np.resize(each, (rows, 4)) if len(each) else each for each in spheres])
        camera = Camera(pitch=30.0 if self.subject.is_scene else 14.0).framing(both[:, :3], both[:, 3], aspect)
        return Shot(camera, Environment(parts=parts, ground=self.ground), self.best_time)


def measure(subject: Subject) -> Framing:
    """Raises ContentError if the subject is unknown or damaged."""
    dry_run = _DryRun(replace(subject, travel=0.0))
    spacing = _idle_spacing(subject.assets, dry_run.births)
    is_trail = spacing is not None or "trail" in str(subject.id).lower()
    if not subject.is_scene and (is_trail if subject.moving is None else subject.moving):
        dry_run = _DryRun(replace(subject, travel=max(1.5, 2 * (spacing or 0.0))))
    return dry_run.findings()


class _DryRun:
    """Plays the subject once, taking notes at every step."""

    def __init__(self, subject: Subject) -> None:
        self.births: dict[AssetId, int] = {}  # The most that any one emitter of each kind made.
        self._subject, self._is_scene, self._is_animated = subject, subject.is_scene, subject.is_animated
        self._shapes = _Shapes(subject.assets)
        self._marks: set[Marker] = set()
        self._busy_until = 0.0  # When the last ramp or timer is sure to be over.
        self._particles: list[Floats] = []  # With their opacity as a fifth column.
        self._parts: list[Floats] = []
        self._scores: list[float] = []
        with closing(Playback(subject, self._note_hook)) as playback:
            while True:
                self._note_step(playback.world)
                self._seconds = playback.time
                if self._is_over(playback.world):
                    break
                playback.seek(len(self._scores) * _STEP)

    def _note_hook(self, trace: Trace) -> None:
        if trace.hook is not None:
            self._marks.add(Marker.of(trace))
            wait = getattr(trace.hook, "duration", 0.0) + getattr(trace.hook, "pause", 0.0)
            self._busy_until = max(self._busy_until, trace.time + wait + _STEP * bool(wait))

    def _note_step(self, world: World) -> None:
        sample, stride = _sample_particles(world, self._shapes)
        self._particles.append(sample)
        self._scores.append(stride * _score(sample))
        if not self._parts or (len(self._scores) % 5 == 0 and not self._is_scene):
            self._parts.append(_part_corners(world, None if self._is_scene else self._shapes))
        for emitter in [] if self._is_scene else world.emitters():
            self.births[emitter.asset] = max(self.births.get(emitter.asset, 0), emitter.emitted)

    def _is_over(self, world: World) -> bool:
        stats, seen = world.stats, any(self._scores)
        scripted = bool(stats.scripts) or self._seconds < self._busy_until
        ended = not (scripted or stats.emitters)
        self._finite = ended and not (self._is_animated or self._is_scene) and (seen or self._busy_until > _STEP)
        if self._finite or self._seconds < _USUAL_SECONDS:
            return self._finite
        if self._is_scene or ended or self._seconds >= _LONGEST_SECONDS:
            return True
        return seen and (scripted or self._is_animated or any(emitter.endless for emitter in world.emitters()))

    def findings(self) -> Framing:
        best = int(np.argmax(np.array(self._scores) >= 0.97 * max(self._scores)))
        parts = np.concatenate(self._parts)
        return Framing(
            subject=self._subject,
            seconds=self._seconds,
            finite=self._finite,
            best_time=best * _STEP,
            markers=frozenset(self._marks),
            particles=_noticeable(np.concatenate(self._particles)),
            best_particles=_noticeable(self._particles[best]),
            parts=parts,
            ground=float(parts[:, 2].min()) if self._is_scene and len(parts) else 0.0,
        )


class _Shapes:
    """The corners of each mesh's bounding box."""

    def __init__(self, assets: Assets) -> None:
        self._assets = assets
        self._corners: dict[AssetId | None, Floats] = {}

    def corners(self, mesh_id: AssetId | None) -> Floats:
        if mesh_id not in self._corners:
            points = []
            with suppress(ContentError):  # The renderer reports it.
                mesh = Mesh() if mesh_id is None else self._assets.mesh(mesh_id)
                if mesh.levels and mesh.levels[0].mesh:
                    mesh = self._assets.mesh(mesh.levels[0].mesh)
                points = [vertex for surface in surfaces_of(mesh) for vertex in surface.vertices]
            axes = zip(*(points or [(0.0, 0.0, 0.0)]), strict=True)
            self._corners[mesh_id] = np.array(list(product(*((min(axis), max(axis)) for axis in axes))))
        return self._corners[mesh_id]


def _sample_particles(world: World, shapes: _Shapes) -> tuple[Floats, int]:
    """Rows of x, y, z, radius and opacity; and how many particles each stands for."""
    buffers = world.buffers()
    stride = len(buffers.instances) // _SAMPLE + 1
    sample = buffers.instances[::stride]
    meshes, which = np.unique(sample["mesh"], return_inverse=True)
    radii = np.array([np.abs(shapes.corners(world.meshes[mesh])).max() for mesh in meshes])[which] * sample["scale"]
    rows = np.column_stack([sample["position"] + np.array(buffers.origin), radii, 1 - sample["translucency"]])
    return rows[np.isfinite(rows).all(axis=1) & (rows[:, 4] > 0)], stride


def _noticeable(particles: Floats) -> Floats:
    """The spheres of those that have not all but faded."""
    return particles[particles[:, 4] >= _FAINTEST * particles[:, 4].max(initial=0), :4]


def _score(particles: Floats) -> float:
    """High when there is much to see and it has spread out: a burst is opaque at birth, but is then one dot."""
    if not len(particles):
        return 0.0
    radii, opacity = particles[:, 3:].T
    return float(opacity @ radii * (np.linalg.norm(particles[:, :3].std(axis=0)) + radii.mean()))


def _part_corners(world: World, shapes: _Shapes | None) -> Floats:
    """Without `shapes`, the parts' origins: a scene's ground and sky are not what it is about."""
    parts = world.parts()
    if shapes is None:
        return np.column_stack([parts.position, np.ones(len(parts))])
    shown = np.flatnonzero(parts.mesh >= 0)
    corners = np.array([shapes.corners(world.meshes[mesh]) for mesh in parts.mesh[shown]]).reshape(-1, 8, 3)
    corners = corners * parts.scale[shown, None]
    w, axis = parts.rotation[shown, None, :1], parts.rotation[shown, None, 1:]
    twice = 2 * np.cross(axis, corners)
    points = (parts.position[shown, None] + corners + w * twice + np.cross(axis, twice)).reshape(-1, 3)
    return np.column_stack([points, np.zeros(len(points))])


def _idle_spacing(assets: Assets, births: dict[AssetId, int]) -> float | None:
    spacings = []
    for emitter_id, born in births.items():
        emitter = assets.emitter(emitter_id)
        retail = emitter.retail
        if emitter.spacing or (retail and retail.emitter_type & 3 == 2):
            if born > (retail.initial_particles if retail else emitter.burst) + 1:
                return None
            spacings.append(retail.birthrate if retail else emitter.spacing)
    return max(spacings, default=None)
