"""Finding cameras from which a scene's effects can be seen.

A whole landblock can only be framed from so far away that its particles are too small to see, or are not drawn at
all. So a view is of one group of effects, from the side with the least in the way.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from acecs import World
from acecs.assets.base import LANDBLOCK_METRES
from acecs.viewer.bounds import Shapes, Spheres, spheres, thinned
from acecs.viewer.camera import Camera, Floats
from acecs.viewer.obstacles import Obstacles, blocked
from acecs.viewer.places import Place

_GROUP_RADIUS = 16.0
_MOST_GROUPS = 24
_MOST_POINTS = 1000  # To be grouped.
_MOST_RAYS = 40
_TURNS = (0, 30, -30, 60, -60, 90, -90, 120, -120, 150, -150, 180)  # From the usual yaw, the best first.
_NEARNESSES = (1.0, 0.7, 0.45, 0.25)  # Of the distance that frames everything.
_OUTDOORS, _INDOORS = Camera(pitch=20.0, fov=50.0), Camera(pitch=12.0, fov=60.0)
_STEEPER = (0.0, 18.0)
_LEAST_DISTANCE_OUTDOORS, _LEAST_DISTANCE_INDOORS = 18.0, 4.5  # To take in some of the surroundings.
_FOREGROUND = 0.6  # Of the way to the target. Whatever is nearer than this spoils the picture.
_PICTURE_GRID = np.array(list(product((-0.7, -0.35, 0.0, 0.35, 0.7), (-0.35, 0.1, 0.6))))


class SceneViews:
    """The views of a scene, the one with the most to see first."""

    def __init__(self, world: World, place: Place, particles: Spheres, shapes: Shapes) -> None:
        self._place, self._obstacles = place, Obstacles(world, shapes)
        self._room: Floats | None = None  # Its lowest and highest corners.
        self._landmarks = world.parts().position
        if place.surroundings:
            block, corner = world.assets.landblock(place.scene), place.corner
            if place.room:
                self._room = np.array(block.room_bounds(place.room)) + corner
                self._landmarks = self._room.mean(axis=0, keepdims=True)
            else:
                statics = (*block.buildings, *(each for each in world.assets.scene(block.id).statics if not each.cell))
                middle = LANDBLOCK_METRES / 2
                height = float(block.terrain.height(middle, middle)) if block.terrain else 0.0
                self._landmarks = np.array([each.position for each in statics] or [(middle, middle, height)]) + corner
        sights = particles if len(particles) else spheres(self._landmarks, 1.0)
        self._groups = list(self._grouped(thinned(sights, _MOST_POINTS)))

    def _grouped(self, points: Spheres) -> Iterator[Spheres]:
        positions = points["position"]
        near = np.linalg.norm(positions[:, None] - positions, axis=2) < _GROUP_RADIUS
        # Effects that someone placed come before those of generated scenery.
        to_landmarks = np.linalg.norm(positions[:, None] - thinned(self._landmarks, _MOST_POINTS), axis=2)
        is_placed = (to_landmarks < _GROUP_RADIUS / 2).any(axis=1)
        weights = (points["radius"] * points["opacity"] + 1e-6) * np.where(is_placed, 100, 1)
        for _ in range(_MOST_GROUPS):
            if not weights.any():
                return
            members = near[np.argmax((near @ weights) * (weights > 0))] & (weights > 0)
            yield points[members]
            weights[members] = 0

    def camera(self, aspect: float, number: int = 0, flat: bool = False) -> Camera:
        if not self._groups:
            return Camera(flat=flat)
        group = self._groups[number % len(self._groups)]
        middle = group["position"].mean(axis=0)
        landmarks = self._landmarks[np.linalg.norm(self._landmarks - middle, axis=1) < _GROUP_RADIUS]
        framed = np.concatenate([thinned(group, 150), thinned(spheres(landmarks, 1.0), 40)])
        if flat:
            return Camera.side_on().framing(framed["position"], framed["radius"], aspect)
        candidates = list(self._candidates(group if self._room is not None else framed, aspect))
        reach = max(float(np.linalg.norm(camera.eye - middle)) for camera, _ in candidates)
        triangles, rays = self._obstacles.triangles_near(middle, reach), thinned(group, _MOST_RAYS)
        best, best_score = candidates[0][0], 0.0
        for camera, liking in sorted(candidates, key=lambda candidate: -candidate[1]):
            if liking > best_score and self._allows(camera):
                score = liking * _quality(camera, aspect, rays, triangles, middle)
                best, best_score = (camera, score) if score > best_score else (best, best_score)
        return best

    def _candidates(self, framed: Spheres, aspect: float) -> Iterator[tuple[Camera, float]]:
        """Cameras, and how good each would be with nothing in its way."""
        indoors = self._room is not None
        usual = _INDOORS if indoors else _OUTDOORS
        least = _LEAST_DISTANCE_INDOORS if indoors else _LEAST_DISTANCE_OUTDOORS * self._place.surroundings
        for (rank, turn), steeper in product(enumerate(_TURNS), _STEEPER):
            camera = usual.orbited(turn, steeper).framing(framed["position"], framed["radius"], aspect)
            for nearness in _NEARNESSES:
                liking = nearness**0.5 * (1 - 0.005 * rank - 0.005 * steeper)
                yield replace(camera, distance=nearness * max(camera.distance, least)), liking

    def _allows(self, camera: Camera) -> bool:
        return self._room is None or bool(((self._room[0] <= camera.eye) & (camera.eye <= self._room[1])).all())


def _quality(camera: Camera, aspect: float, particles: Spheres, triangles: Floats, origin: Floats) -> float:
    """Up to 1, when every particle shows and nothing is in the foreground. `triangles` are measured from `origin`."""
    right, up, back = camera.axes
    across = (_PICTURE_GRID * camera.lens(aspect)) @ (right, up)
    foreground = camera.eye + _FOREGROUND * camera.distance * (across - back)
    positions = particles["position"]
    hidden = blocked(triangles, camera.eye - origin, np.concatenate([positions, foreground]) - origin)
    shares = camera.to_screen(positions, aspect, 1) / (aspect, 1)
    drawn = np.linalg.norm(positions - camera.eye, axis=1) < particles["sight"]
    seen = ~hidden[: len(positions)] & drawn & ((shares > 0) & (shares < 1)).all(axis=1)
    return float((0.05 + 0.95 * seen.mean()) * (1 - 0.9 * hidden[len(positions) :].mean()))
