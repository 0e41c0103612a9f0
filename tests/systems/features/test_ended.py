import pytest
from pytest import approx

from acecs import Collider, ParticleEnded, Transform
from tests.kit import make_world, run

TOLD = {"burst": 1, "lifespan": 1.01, "events": True}


def ends(world):
    return [event for event in world.events() if isinstance(event, ParticleEnded)]


@pytest.mark.parametrize("hertz", [1, 144])
def test_one_that_expires_says_when_and_where(hertz):
    world = make_world(emitters={"it": TOLD | {"velocity": [0, 0, 2]}}, up="-y", units_per_meter=100)
    entity = world.play_at("it", (50, 0))
    run(world, 2, hertz)
    (end,) = ends(world)
    assert (end.entity, end.asset, end.reason, end.number, end.collider) == (entity, "it", "expired", 0, None)
    assert (end.time, *end.position, *end.velocity) == approx((1.01, 50, -202, 0, 0, -200, 0), abs=0.01)


def test_one_that_dies_of_a_hit_names_the_collider_and_one_that_bounces_expires():
    falling = TOLD | {"velocity": [0, 0, -4]}
    world = make_world(emitters={"dies": falling | {"collide": {"die": True}}, "bounces": falling | {"collide": True}})
    floor = world.create(Transform((0, 0, -1)), Collider.plane())
    world.play_at("bounces", (0, 0, 0)), world.play_at("dies", (0, 0, 0))
    run(world, 2)
    assert [(end.asset, end.reason, end.collider, round(end.time, 3)) for end in ends(world)] == [
        ("dies", "hit", floor, 0.25),
        ("bounces", "expired", None, 1.01),
    ]


def test_those_of_a_burst_arrive_in_order_of_time_and_tell_their_rows():
    world = make_world(emitters={"coin": TOLD | {"seek": 8, "lifespan": 9}})
    world.burst("coin", [(4, 0), (1, 0), (9, 0)], target=(0, 0))
    world.step(3)
    arrived = ends(world)
    assert [(end.number, end.reason) for end in arrived] == [(1, "arrived"), (0, "arrived"), (2, "arrived")]
    assert [end.time for end in arrived] == approx([0.5, 1, 1.5], abs=0.01)


def test_each_of_many_ends_once_on_any_number_of_threads():
    def numbers(threads):
        world = make_world(emitters={"it": TOLD | {"burst": 9000, "lifespan": [0.1, 0.3]}}, threads=threads)
        world.play_at("it", (0, 0, 0))
        run(world, 0.5)
        return [end.number for end in ends(world)]

    assert sorted(found := numbers(2)) == list(range(9000)) and found == numbers(1)


def test_one_that_is_destroyed_gives_none():
    world = make_world(emitters={"it": TOLD})
    world.despawn(world.play_at("it", (0, 0, 0)))
    run(world, 2)
    assert ends(world) == []


def test_one_with_a_tail_ends_once_though_its_tail_runs_on():
    world = make_world(emitters={"it": TOLD | {"seek": 8, "tail": 0.3}})
    world.play_at("it", (1, 0, 0), target=(0, 0, 0))
    run(world, 2)
    assert [(end.reason, round(end.time, 2)) for end in ends(world)] == [("arrived", 0.5)]
