"""`World.burst`: a particle at each of the host's points."""

import numpy as np
import pytest
from pytest import approx

from tests.invariants import check_empty
from tests.kit import make_world


def test_burst_makes_one_at_each_point_with_its_velocity_and_colour():
    world = make_world(emitters={"it": {"rate": 99, "burst": 7, "velocity": [0, 0, 1]}}, up="-y", units_per_meter=100)
    colors = np.array([[255, 0, 51, 9], [0, 255, 0, 9]], np.uint8)
    world.burst("it", [(10, 20), (300, 40)], [(100, 0), (0, 0)], colors)
    world.step(0.5)
    found = world.particles()
    order = np.argsort(found.position[:, 0])
    assert found.position[order] == approx(np.array([(60, -30, 0), (300, -10, 0)]), abs=1e-3)
    assert found.color[order] == approx(np.array([(1, 0, 0.2), (0, 1, 0)]))
    world.step(0.7)
    check_empty(world)


def test_burst_takes_retail_emitters_nothing_at_all_and_quality():
    world = make_world()
    world.burst("smoke", [])
    world.quality = 0.25
    world.burst("smoke", np.zeros((10_000, 3)))
    assert world.stats.particles == 2500
    with pytest.raises(ValueError, match="colors"):
        world.burst("smoke", [(0, 0)], colors=[(255, 0, 0)])
    world.step(3)
    check_empty(world)


def test_a_burst_gives_each_particle_its_scale_rotation_and_frame():
    piece = {"mesh": "sheet", "lifespan": 9, "scale_over_life": 2, "rotation": 10}
    world = make_world(emitters={"piece": piece}, meshes={"sheet": {"flipbook": [2, 2]}})
    world.burst("piece", [(0, 0), (1, 0), (2, 0)], scales=[1, 2, 3], rotations=[0, -40, 80], frames=[3, 0, 1])
    world.step(5)
    buffers = world.buffers()
    order = np.argsort(buffers.instances["position"][:, 0])
    assert buffers.instances["scale"][order] == approx([2, 4, 6])
    assert np.degrees(buffers.styles["roll"][order]) == approx([10, -30, 90], abs=1e-3)
    assert buffers.styles["frame"][order].tolist() == [3, 0, 1]


@pytest.mark.parametrize("option", [{"scales": [1, -1]}, {"rotations": [1, 2, 3]}, {"frames": [0, np.nan]}])
def test_a_burst_refuses_bad_rows(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        make_world().burst("dot", [(0, 0), (1, 0)], **option)
