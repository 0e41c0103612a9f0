import numpy as np
import pytest
from pytest import approx

from acecs import Collider, ContentError, Emitter, Pack, ParticleHit, Transform
from tests.kit import assert_same_particles, make_world, run, snapshot

SNOW = {"burst": 200, "lifespan": 99, "shape": "box", "box": [4, 6, 2], "wrap": True, "velocity": [0, 0, -1]}
HALF = np.array([2, 3, 1])


def snowing(**fields):
    world = make_world(emitters={"snow": SNOW | fields})
    entity = world.create(Transform(), Emitter("snow"))
    world.step(0)
    return world, entity


@pytest.mark.parametrize("fields", [{}, {"forces": 1}], ids=["plain", "steered"])
def test_particles_keep_their_places_in_the_world_but_for_whole_boxes(fields):
    world, entity = snowing(**fields)
    born = world.particles().position
    run(world, 0.5)
    world.move(entity, middle := (1001.3, -2.2, 0.7))
    run(world, 1)
    expected = (born + np.array((0, 0, -1.5)) - middle + HALF) % (2 * HALF) - HALF + middle
    assert_same_particles(world.particles().position, expected, 1e-3)


def test_the_box_does_not_turn_but_grows_with_the_effect():
    world = make_world(emitters={"snow": SNOW})
    world.play_at("snow", (0, 0, 0), 45, size=2)
    assert np.abs(world.particles().position).max(axis=0) == approx(2 * HALF, rel=0.05)


def test_nothing_wraps_along_an_edge_of_zero():
    world, _ = snowing(box=[4, 6, 0])
    run(world, 3)
    assert world.particles().position[:, 2] == approx(-3, abs=1e-4)


def test_a_particle_collides_where_it_is_seen():
    world, entity = snowing(collide={"die": True, "events": True}, velocity=[0, 0, -0.2])
    world.step(0.1)
    world.move(entity, (40, 0, 0), teleport=True)
    world.create(Transform((40, 0, -1.9)), Collider.box((6, 8, 2)))
    run(world, 4)
    hits = np.array([event.position for event in world.events() if isinstance(event, ParticleHit)])
    assert len(hits) > 50
    assert np.abs(hits[:, 0] - 40).max() < 2.01


@pytest.mark.parametrize("collide", [{"stick": True}, {"bounce": 0, "friction": 1}])
def test_one_that_has_landed_falls_again_once_it_is_wrapped(collide):
    world, entity = snowing(collide=collide, box=[4, 6, 0], acceleration=[0, 0, -9])
    world.create(Transform((0, 0, -2)), Collider.box((6, 8, 2)))
    run(world, 2)
    assert world.particles().position[:, 2] == approx(-1, abs=0.01)
    world.move(entity, (40, 0, 0))
    run(world, 1)
    assert world.particles().position[:, 2].max() < -3


def test_it_is_the_same_at_any_frame_rate():
    def fly(hertz):
        world, entity = snowing(rate=50, turbulence=True)
        world.move(entity, (0, 0, 0), teleport=True)
        for frame in range(1, 2 * hertz + 1):
            world.move(entity, (5 * frame / hertz, 0, 0))
            world.step(1 / hertz)
        return snapshot(world)

    assert_same_particles(fly(20), fly(144), 2e-3)


@pytest.mark.parametrize("fields", [{"wrap": True}, SNOW | {"tail": 1}])
def test_it_needs_a_box_and_sprites(fields):
    with pytest.raises(ContentError, match="wrap"):
        Pack(emitters={"snow": fields})
