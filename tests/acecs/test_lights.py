"""The lights of Setups. Those of particles, and how all are drawn, are in systems/render/test_materials.py."""

import pytest

import acecs
from acecs import World, hooks
from tests.kit import QUARTER_TURN, make_world
from tests.live import LIVE, LIVE_PORTAL


def test_lights_are_read_as_ace_reads_them():
    world = World(acecs.load(LIVE_PORTAL))
    for setup, lights in LIVE["read_by_ace"]["lights"].items():
        world.clear()
        world.spawn(int(setup))
        found, stored = world.lights(), lights["0"]
        assert found.position.tolist() == [stored["ViewerSpaceLocation"]["Origin"]]
        assert found.color[0] * 255 == pytest.approx(list(stored["Color"].to_bytes(4)[1:]))
        assert (found.intensity[0], found.radius[0]) == (stored["Intensity"], 1.5 * stored["Falloff"])


def test_a_light_follows_its_entity_and_its_switches():
    world = make_world(setups={"torch": {"lights": [{"origin": [1, 0, 0], "radius": 3}]}}, units_per_meter=10)
    torch = world.spawn("torch", (0, 0, 5), QUARTER_TURN)
    lights = world.lights()
    assert (*lights.position[0], lights.radius[0], lights.entity[0]) == pytest.approx((0, 10, 5, 30, torch))
    world.set_state(torch, light=False)
    assert len(world.lights()) == 0
    world.fire(torch, hooks.SetLight(on=True))
    assert len(world.lights()) == 1
    world.despawn(torch)
    assert len(world.lights()) == 0
