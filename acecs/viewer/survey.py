"""A rehearsal of an effect, to learn where its particles go, when it looks its best and when its hooks fire."""

from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from acecs import Trace, World
from acecs.assets import BUILTIN, AssetId, Assets, ContentError
from acecs.assets.meshes import Mesh
from acecs.systems.render.geometry import surfaces_of
from acecs.viewer import demo
from acecs.viewer.camera import Camera, Floats
from acecs.viewer.playback import Playback, Subject
from acecs.viewer.setting import Setting, Shot

_STEP = 1 / 15
_USUAL_SECONDS = 8.0
_LONGEST_SECONDS = 40.0  # To wait for an effect that has shown nothing yet, or that is sure to end.
_SAMPLE = 200  # Particles looked at in each step.
_FAINTEST = 0.04


class Mark(NamedTuple):
    """A hook on the timeline."""

    time: float
    name: str

    @classmethod
    def of(cls, trace: Trace) -> "Mark":
        return cls(round(trace.time, 4), type(trace.hook).__name__)


@dataclass(frozen=True, slots=True)
class Survey:
    subject: Subject  # With `travel`, if it needs that to show.
    seconds: float  # How long it was watched: to its end, if it is finite.
    finite: bool
    best_time: float
    marks: frozenset[Mark]
    particles: Floats  # Spheres, as rows of x, y, z and radius.
    parts: Floats
    ground: float

    def shot(self, aspect: float, parts: bool = True) -> Shot:
        if self.subject.id == demo.SCENE and any(path.is_relative_to(BUILTIN) for path in self.subject.assets.files):
            return demo.SHOT._replace(setting=replace(demo.SHOT.setting, parts=parts))
        spheres = [self.particles, self.parts] if parts or not len(self.particles) else [self.particles]
        # Each kind gets the same weight, or framing would take a few parts among many particles for strays.
        rows = max(len(each) for each in spheres)
        both = np.concatenate([np.resize(each, (rows, 4)) if len(each) else each for each in spheres])
        camera = Camera(pitch=30.0 if self.subject.is_scene else 14.0).framing(both[:, :3], both[:, 3], aspect)
        return Shot(camera, Setting(parts=parts, ground=self.ground), self.best_time)


def survey(subject: Subject) -> Survey:
    """Raises ContentError if the subject's id is unknown."""
    found, idle_spacing = _rehearse(subject)
    if idle_spacing is not None and not subject.is_scene:
        found, _ = _rehearse(replace(subject, travel=max(1.5, 2 * idle_spacing)))
    return found


def _rehearse(subject: Subject) -> tuple[Survey, float | None]:
    """Also gives the widest spacing of the emitters that follow distance, if all of them wait to be moved."""
    marks: set[Mark] = set()
    ramps_end = 0.0

    def note(trace: Trace) -> None:
        nonlocal ramps_end
        if trace.hook is not None:
            marks.add(Mark.of(trace))
            ramps_end = max(ramps_end, trace.time + getattr(trace.hook, "duration", 0.0))

    shapes, is_scene = _Shapes(subject.assets), subject.is_scene
    particles, parts, scores = [], [], []
    births: dict[AssetId, int] = {}
    with closing(Playback(subject, note)) as playback:
        world = playback.world
        while True:
            spheres, opacity = _visible_particles(world, shapes)
            particles.append(spheres)
            scores.append(_score(spheres, opacity))
            emitters = [] if is_scene else world.emitters()
            for emitter in emitters:
                births[emitter.asset] = max(births.get(emitter.asset, 0), emitter.emitted)
            if len(scores) == 1 or (len(scores) % 5 == 0 and not is_scene):
                parts.append(_part_corners(world, None if is_scene else shapes))
            ended = not (world.stats.scripts or world.stats.emitters) and playback.time > ramps_end
            finite = ended and (any(scores) or ramps_end > _STEP)
            ending = not (world.stats.scripts or subject.replay or any(each.endless for each in emitters))
            patient = not (is_scene or ended) and (ending or not any(scores))
            if finite or playback.time >= (_LONGEST_SECONDS if patient else _USUAL_SECONDS):
                break
            playback.seek(len(scores) * _STEP)

    best_time = _STEP * int(np.argmax(np.array(scores) >= 0.97 * max(scores)))
    ground = float(parts[0][:, 2].min()) if is_scene and len(parts[0]) else 0.0
    spheres, corners = np.concatenate(particles), np.concatenate(parts)
    found = Survey(subject, playback.time, finite, best_time, frozenset(marks), spheres, corners, ground)
    return found, _idle_spacing(subject.assets, births)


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


def _visible_particles(world: World, shapes: _Shapes) -> tuple[Floats, Floats]:
    """A sample of them as spheres, and their opacities, which are scaled up to stand for them all."""
    buffers = world.buffers()
    stride = len(buffers.instances) // _SAMPLE + 1
    sample = buffers.instances[::stride]
    sample = sample[sample["translucency"] < 1 - _FAINTEST]
    meshes, which = np.unique(sample["mesh"], return_inverse=True)
    radii = np.array([np.abs(shapes.corners(world.meshes[mesh])).max() for mesh in meshes])
    spheres = np.column_stack([sample["position"] + np.array(buffers.origin), radii[which] * sample["scale"]])
    usable = np.isfinite(spheres).all(axis=1)
    return spheres[usable], stride * (1.0 - sample["translucency"][usable].astype(np.float64))


def _score(spheres: Floats, opacity: Floats) -> float:
    """High when there is much to see and it has spread out: a burst is opaque at birth, but is then one dot."""
    if not len(spheres):
        return 0.0
    spread = np.linalg.norm(spheres[:, :3].std(axis=0)) + spheres[:, 3].mean()
    return float(opacity @ spheres[:, 3] * spread)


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
