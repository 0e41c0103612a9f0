"""Particles that follow an entity which moves."""

import numpy as np
import pytest

import acecs
from acecs import Collider, Force, Transform
from tests.kit import assert_same_particles, make_world, snapshot


@pytest.mark.parametrize(
    ("fields", "moved"),
    [
        ({"follow": True, "forces": 1}, "owner"),
        ({"follow": True, "collide": True}, "owner"),
        ({"follow": True, "on_death": "burst", "lifespan": 0.7}, "owner"),
        ({"follow": True, "on_death": "sparks", "lifespan": 0.7}, "owner"),
        ({"follow": True, "forces": 1, "rate": 0, "burst": 50, "lifespan": 9}, "owner"),
        ({"shape": "line"}, "owner"),
        ({"shape": "line"}, "target"),
    ],
    ids=str,
)
def test_followers_and_lines_to_moving_things_are_the_same_at_any_frame_rate(fields, moved):
    def particles(hertz):
        spray = {"rate": 47, "lifespan": 1.5, "velocity": (0, 0, 4), "spread": 50, "acceleration": (0, 0, -9.8)}
        world = make_world(emitters={"spray": spray | fields, "sparks": {"burst": 2, "follow": True}})
        world.create(Transform((0, 1, 1)), Force.vortex(8, 4))
        world.create(Transform((0, 0, 0), acecs.turn(-10, (0, 1, 0))), Collider.plane())
        entities = {"target": world.create(Transform((0, 2, 2)))}
        entities["owner"] = world.create(Transform((0, 0, 1)), acecs.Emitter("spray", target=entities["target"]))
        start = np.array(world.get(entities[moved], Transform).position)
        world.step(0.11)
        for frame in range(1, 2 * hertz + 1):
            world.move(entities[moved], np.add(start, (frame / hertz, 0, 0)), 20 * frame / hertz)
            world.step(1 / hertz)
        return snapshot(world)[:, :4]

    assert_same_particles(particles(20), particles(144), 2e-3)
