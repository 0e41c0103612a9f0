import numpy as np
from pytest import approx

from tests.kit import make_world


def born(seconds=0.0, **fields):
    world = make_world(emitters={"it": {"burst": 6000, "lifespan": 9, "shape": "box", "hollow": True} | fields})
    world.play_at("it", (0, 0, 0))
    world.step(seconds)
    return world.particles().position


def test_births_are_spread_over_the_faces_by_area():
    on_face = np.isclose(np.abs(born(box=[2, 4, 6])), [1, 2, 3], atol=1e-6)
    assert on_face.any(axis=1).all()
    assert on_face.mean(axis=0) == approx(np.array([24, 12, 8]) / 44, abs=0.02)


def test_a_flat_box_has_an_outline_from_which_radial_speed_runs_straight_out():
    places = born(0.5, box=[6, 2], flat=True, radial_speed=1)
    on_side = np.isclose(np.abs(places[:, ::2]), [3.5, 1.5], atol=1e-5)
    assert on_side.any(axis=1).all() and not places[:, 1].any()
    assert on_side.mean(axis=0) == approx([0.25, 0.75], abs=0.02)
    assert places.mean(axis=0) == approx(0, abs=0.1)
