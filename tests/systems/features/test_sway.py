import numpy as np
import pytest
from pytest import approx

from acecs import Collider, Transform
from tests.kit import make_world, run

LEAF = {"burst": 1, "lifespan": 99, "velocity": [0, 0, -1], "sway": {"distance": 0.5, "period": 2}}


def path_of(fields, hertz=50, **options):
    world = make_world(emitters={"leaf": LEAF | fields})
    world.play_at("leaf", (0, 0, 0), **options)
    return np.array([(world.particles().position[0], world.step(1 / hertz))[0] for _ in range(3 * hertz)])


def test_it_swings_so_far_and_so_often_from_its_place_of_birth():
    path = path_of({"flat": True}, size=2)
    assert path[0] == approx(0, abs=1e-6)
    assert np.ptp(path[:, 0]) == approx(2, abs=0.01) and not path[:, 1].any()
    assert path[100:, 0] == approx(path[:50, 0], abs=1e-3)
    assert path[:, 2] == approx(np.arange(150) / -25, abs=1e-4)


@pytest.mark.parametrize("fields", [{}, {"follow": True}])
def test_a_steered_particle_takes_the_same_path_at_any_frame_rate(fields):
    steered = path_of(fields | {"forces": 1}, 10, rotation=40, size=2)
    assert steered == approx(path_of(fields, rotation=40, size=2)[::5], abs=2e-3)


def test_each_has_a_phase_and_a_bearing_of_its_own():
    world = make_world(emitters={"leaf": LEAF | {"burst": 2000}})
    world.play_at("leaf", (0, 0, 0))
    world.step(1)  # Half a period takes each by twice the sine of its phase.
    assert world.particles().position[:, :2].std(axis=0) == approx(0.5, abs=0.03)


def test_it_stops_once_it_lies_on_something():
    world = make_world(emitters={"leaf": LEAF | {"collide": {"bounce": 0, "friction": 1}, "acceleration": [0, 0, -5]}})
    world.create(Transform((0, 0, -1)), Collider.plane())
    world.play_at("leaf", (0, 0, 0))
    run(world, 2)
    landed = world.particles().position
    run(world, 0.7)
    assert world.particles().position == approx(landed, abs=1e-3)
