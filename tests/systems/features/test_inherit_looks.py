import numpy as np
import pytest
from pytest import approx

from tests.kit import make_world, run

PARENT = {"burst": 1, "lifespan": 1, "scale_over_life": [1, 5, 3], "color_over_life": ["#ff0000", "#0000ff"]}
CHILD = {"burst": 1, "lifespan": 9, "scale_over_life": 2, "inherit": ["color", "scale"]}


@pytest.mark.parametrize("follow", [False, True])
@pytest.mark.parametrize("child", [{}, {"burst": 0, "rate": 10, "duration": 0.5}], ids=["burst", "flow"])
def test_a_child_looks_as_its_parent_did_and_takes_the_play_once(child, follow):
    world = make_world(emitters={"it": PARENT | {"on_death": "child", "follow": follow}, "child": CHILD | child})
    world.play_at("it", (0, 0, 0), size=3, tint=(0.5, 0.5, 0.5))
    run(world, 2)
    assert world.particles().scale == approx(3 * 2 * 3, rel=1e-4)
    assert np.unique(world.particles().color.round(3), axis=0).tolist() == [[0, 0, 0.5]]


@pytest.mark.parametrize("hertz", [1, 144])
def test_each_birth_of_a_trail_has_the_looks_of_its_moment(hertz):
    trail = CHILD | {"burst": 0, "rate": 4, "duration": 0.8, "inherit": ["scale", "rotation"]}
    world = make_world(emitters={"it": PARENT | {"trail": "child", "spin": 100}, "child": trail})
    world.play_at("it", (0, 0, 0))
    run(world, 2, hertz)
    order = np.argsort(-world.particles().age)
    assert world.particles().scale[order] == approx([6, 10, 8], rel=1e-4)
    assert np.degrees(np.sort(world.buffers().styles["roll"])) == approx([25, 50, 75], abs=0.01)
    assert (world.particles().color == 1).all()


def test_each_child_has_the_colour_that_its_own_parent_drew():
    rockets = {"burst": 300, "velocity": [0, 0, 9], "spread": 90, "colors": ["#ff0000", "#00ff00"], "on_death": "child"}
    world = make_world(emitters={"it": rockets, "child": CHILD})
    world.play_at("it", (0, 0, 0))

    def reds():
        return np.sort(world.particles().position[world.particles().color[:, 0] == 1, 0])

    world.step(0.5)
    halfway = reds()
    world.step(1)
    assert reds() == approx(2 * halfway, abs=1e-3)
