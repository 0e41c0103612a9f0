"""Random closed rooms, of touching colliders of every kind, that move, turn and grow, with props that stir them."""

import itertools
import os

import numpy as np
import pytest

import acecs
from acecs import Collider, Transform
from tests.kit import TICK, make_world

HALF = 2.0  # The room is the cube within this of its middle.
ROOMS = int(os.environ.get("ACECS_ROOMS", "8"))
KINDS = "plane", "boxes", "heights", "tiles", "mesh"
X, Y, Z = np.eye(3)
INWARD = [
    acecs.turn(angle, axis) for angle, axis in ((0, X), (180, X), (90, X), (-90, X), (90, Y), (-90, Y))
]  # Each turns +Z to face the middle from one wall.


def rotated(rotation, vectors):
    twice = 2 * np.cross(rotation[1:], vectors)
    return vectors + rotation[0] * twice + np.cross(rotation[1:], twice)


def composed(a, b):
    a, b = np.array(a), np.array(b)
    return np.array([a[0] * b[0] - a[1:] @ b[1:], *(a[0] * b[1:] + b[0] * a[1:] + np.cross(a[1:], b[1:]))])


def undone(rotation):
    return np.multiply(rotation, (1, -1, -1, -1))


def pieces_of_wall(kind, rng):
    """(collider, place, rotation) of pieces whose surface is at Z = 0 or above, and reaches past the room."""
    level, reach = acecs.turn(0, Z), HALF + 0.5
    if kind == "plane":
        return [(Collider.plane(), (0, 0, 0), level)]
    if kind == "boxes":
        xs, ys = (np.sort([-reach, reach, *rng.uniform(-HALF, HALF, 2)]) for _ in range(2))
        depth = rng.choice((0.02, 0.5))
        return [
            (Collider.box((x1 - x0, y1 - y0, depth)), ((x0 + x1) / 2, (y0 + y1) / 2, -depth / 2), level)
            for x0, x1 in itertools.pairwise(xs)
            for y0, y1 in itertools.pairwise(ys)
        ]
    if kind == "tiles":  # Its rows go into the wall.
        return [(Collider.tiles(np.ones((2, 10)), reach / 5), (-reach, 0, 0), acecs.turn(-90, X))]
    heights = rng.uniform(0, 0.3, (6, 6)) * rng.integers(2)
    if kind == "heights":
        return [(Collider.heights(heights, reach / 2.5, rng.random((5, 5)) < 0.5), (-reach, -reach, 0), level)]
    vertices = np.dstack([*np.indices((6, 6)) * reach / 2.5 - reach, heights]).reshape(-1, 3)
    cells = np.arange(36).reshape(6, 6)[:-1, :-1].reshape(-1, 1, 1)
    return [(Collider.mesh(vertices, (cells + np.array([[0, 6, 7], [0, 7, 1]])).reshape(-1, 3)), (0, 0, 0), level)]


class Motion:
    """It waits, moves steadily, and stops dead; and then does so again in another way."""

    def __init__(self, rng, speed, degrees, growth):
        self.spells = [
            (start + rng.uniform(0, 0.4), rng.uniform(0.2, 0.6), rng.uniform(-speed, speed, 3), rng.normal(size=3))
            for start in (0.3, 1.3)
        ]
        self.degrees, self.growth = rng.uniform(-degrees, degrees), rng.uniform(-growth, growth)

    def at(self, time):
        place, rotation, scale = np.zeros(3), acecs.turn(0, Z), 1.0
        for start, length, velocity, axis in self.spells:
            spent = min(max(time - start, 0), length)
            place, scale = place + velocity * spent, scale + self.growth * spent
            rotation = composed(acecs.turn(self.degrees * spent, axis), rotation)
        return place, rotation, scale


class Room:
    def __init__(self, seed):
        rng = self.rng = np.random.default_rng(seed)
        self.radius = rng.choice((0, 0.05))
        collide = {"bounce": rng.choice((0, 0.5, 0.9)), "friction": rng.choice((0, 0.4)), "radius": self.radius}
        ball = {"burst": 1, "lifespan": 99, "acceleration": (0, 0, -9.8), "collide": collide}
        self.world = make_world(emitters={"ball": ball})
        self.middle, self.tilt = (
            rng.uniform(-300, 300, 3),
            acecs.turn(rng.choice((0, rng.uniform(0, 180))), rng.normal(size=3)),
        )
        self.motion = Motion(rng, *np.multiply((2, 90, 0.2), rng.random(3) < 0.6))
        self.kinds, self.pieces = rng.choice(KINDS, 6), []
        for kind, inward in zip(self.kinds, INWARD, strict=True):
            for collider, place, rotation in pieces_of_wall(kind, rng):
                self.add(collider, rotated(inward, place - HALF * Z), composed(inward, rotation), Motion(rng, 0, 0, 0))
        self.props = []
        for _ in range(rng.integers(4)):
            size = rng.uniform((0.05, 0.5, 0.5), (1, 2, 2)) if rng.random() < 0.6 else rng.uniform(0.2, 0.6)
            collider = Collider.box(size) if np.ndim(size) else Collider.sphere(size)
            place = rng.uniform(-HALF, HALF, 3) - rotated(undone(self.tilt), Z)
            self.add(collider, place, acecs.turn(rng.uniform(0, 90), rng.normal(size=3)), Motion(rng, 2, 200, 0.5))
            self.props.append((self.pieces[-1][0], size))
        self.place(teleport=True)

    def add(self, collider, place, rotation, motion):
        self.pieces.append((self.world.create(Transform(), collider), place, rotation, motion))

    def frame(self, time):
        place, rotation, scale = self.motion.at(time)
        return self.middle + place, composed(rotation, self.tilt), scale

    def place(self, time=0.0, teleport=False):
        middle, rotation, scale = self.frame(time)
        for entity, place, turn, motion in self.pieces:
            shift, spin, growth = motion.at(time)
            self.world.get(entity, Transform).scale = scale * growth
            at = middle + rotated(rotation, place + shift) * scale
            self.world.move(entity, at, composed(rotation, composed(spin, turn)), teleport=teleport)

    def run(self, seconds, hertz):
        for _ in range(round(seconds * hertz)):
            self.place(self.world.time + 1 / hertz)
            self.world.step(1 / hertz)

    def within(self, points):
        middle, rotation, scale = self.frame(self.world.time)
        return rotated(undone(rotation), points - middle) / scale

    def depths_in_props(self, points):
        depths = [np.full(len(points), -np.inf)]
        for entity, size in self.props:
            frame = self.world.get(entity, Transform)
            local = rotated(undone(frame.rotation), points - frame.position) / frame.scale
            depths.append(
                (size / 2 - abs(local)).min(axis=1) if np.ndim(size) else size - np.linalg.norm(local, axis=1)
            )
        return np.max(depths, axis=0)


@pytest.mark.parametrize("seed", range(ROOMS))
def test_no_particle_escapes_from_a_room_or_is_buried_in_it(seed):
    room = Room(seed)
    world, rng = room.world, room.rng
    starts = room.middle + rotated(room.tilt, rng.uniform(0.4 - HALF, HALF - 0.4, (150, 3)))
    starts = starts[room.depths_in_props(starts) < -0.1]
    world.burst("ball", starts, rng.normal(size=starts.shape) * rng.choice((1, 5, 40), (len(starts), 1)))
    hertz = rng.choice((20, 60))
    for _ in range(10):
        room.run(0.25, hertz)
        slack = 3 * TICK * 12  # Walls are met up to three ticks behind, and their corners go at up to 12 m/s.
        assert abs(room.within(world.particles().position)).max() < HALF + slack
    room.run(0.5, hertz)
    ends = world.particles().position
    assert len(ends) == len(starts)
    assert abs(room.within(ends)).max() < HALF + 1e-4, "escaped"
    depths, is_at_wall = room.depths_in_props(ends), abs(room.within(ends)).max(axis=1) > HALF - 0.36
    is_crushed = is_at_wall & (depths > 0.1)  # Under a prop that has sunk into a wall, with no open air near.
    assert is_crushed.sum() <= 5 and depths[~is_crushed].max() < 1e-4, "buried"
