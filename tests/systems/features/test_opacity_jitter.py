import numpy as np
import pytest
from pytest import approx

from tests.kit import make_world


@pytest.mark.parametrize("curve", [[0.8, 0], [0.8, 0.4, 0.1]], ids=["ramp", "bent"])
def test_opacity_is_spread_evenly_about_its_curve(curve):
    world = make_world(emitters={"it": {"burst": 4000, "opacity_over_life": curve, "opacity_jitter": 0.5}})
    world.play_at("it", (0, 0, 0))
    world.step(0.5)
    opacity = 1 - world.particles().translucency
    assert np.quantile(opacity, [0, 0.25, 0.5, 1]) == approx([0.2, 0.3, 0.4, 0.6], abs=0.01)
