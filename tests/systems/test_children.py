"""Child emitters, against values worked out by hand."""

import numpy as np
import pytest
from pytest import approx

from acecs import Collider, Emitter, Transform
from acecs.components import limits
from tests.invariants import check_empty, check_tables
from tests.kit import assert_same_particles, finished, make_world, run, snapshot

ROCKET = {"burst": 1, "lifespan": 1.01, "velocity": [2, 0, 20], "acceleration": [0, 0, -10]}
MARK = {"burst": 1, "lifespan": 5}
TOP = (2.02, 0, 20.2 - 5 * 1.01**2)


def launch(rocket, hertz=60, seconds=2, **children):
    world = make_world(emitters={"rocket": ROCKET | rocket, **children})
    world.play_at("rocket", (0, 0, 0))
    run(world, seconds, hertz)
    check_tables(world)
    return world


@pytest.mark.parametrize("hertz", [0.5, 24, 144])
def test_a_child_starts_at_the_time_and_place_of_the_death_with_its_share_of_the_velocity(hertz):
    found = launch({"on_death": "star"}, hertz, star=MARK | {"inherit_velocity": 0.5}).particles()
    assert found.age == approx([0.99], abs=1e-4)
    assert found.position[0] == approx(np.add(TOP, np.multiply((1, 0, 4.95), 0.99)), abs=1e-3)


def test_a_child_with_a_duration_goes_on_there():
    found = launch({"on_death": "smoke"}, smoke={"rate": 10, "duration": 0.5, "lifespan": 5}).particles()
    assert sorted(found.age) == approx([0.49, 0.59, 0.69, 0.79, 0.89], abs=1e-4)
    assert found.position == approx(np.tile(TOP, (5, 1)), abs=1e-3)


def test_a_splash_leaves_a_wall_along_its_normal():
    drop = {"burst": 1, "lifespan": 9, "velocity": [4, 0, 0], "collide": {"die": True}, "on_hit": "splash"}
    world = make_world(emitters={"drop": drop, "splash": MARK | {"velocity": [0, 0, 1]}})
    world.create(Transform((3, 0, 0)), Collider.box(2))
    world.play_at("drop", (0, 0, 0))
    world.step(1.25)
    assert (world.particles().position[0], world.particles().age) == (
        approx((1.25, 0, 0), abs=1e-3),
        approx([0.75], abs=1e-3),
    )


@pytest.mark.parametrize("hertz", [0.5, 144])
def test_a_trail_lies_on_its_parents_path(hertz):
    found = launch({"trail": "spark"}, hertz, spark={"rate": 10, "lifespan": 5}).particles()
    times = np.arange(1, 11) / 10
    order = np.argsort(-found.age)
    assert found.age[order] == approx(2 - times, abs=1e-4)
    assert found.position[order] == approx(np.column_stack([2 * times, 0 * times, 20 * times - 5 * times**2]), abs=1e-3)


def test_a_trail_by_distance_is_evenly_spaced():
    found = launch(
        {"trail": "spark", "acceleration": [0, 0, 0], "velocity": [10, 0, 0]}, spark={"spacing": 0.8, "lifespan": 5}
    )
    assert np.sort(found.particles().position[:, 0]) == approx(np.arange(1, 13) * 0.8, abs=1e-3)


FIREWORK = {
    "rocket": ROCKET | {"on_death": "star", "burst": 3, "lifespan_jitter": 0.3},
    "star": {
        "burst": 8,
        "lifespan": 0.02,
        "lifespan_jitter": 0.02,
        "velocity": [0, 0, 5],
        "spread": 180,
        "on_death": "ember",
    },
    "ember": {"burst": 2, "lifespan": 1.5, "radius": 1, "trail": "spark", "turbulence": True},
    "spark": {"rate": 7, "lifespan": 0.5, "radius": 0.1},
}


def test_generations_are_the_same_at_any_frame_rate_and_out_of_sight():
    worlds = [
        launch(FIREWORK["rocket"], hertz, **{k: v for k, v in FIREWORK.items() if k != "rocket"})
        for hertz in (0.5, 30, 144)
    ]
    unseen = make_world(emitters=FIREWORK)
    unseen.viewer = (900, 0, 0)
    unseen.play_at("rocket", (0, 0, 0))
    run(unseen, 2)
    unseen.viewer = None
    for world in (*worlds[1:], unseen):
        assert_same_particles(snapshot(world), snapshot(worlds[0]), 1e-3)


def test_play_at_waits_for_children_and_gives_one_event():
    world = launch({"on_death": "star"}, seconds=6, star=MARK)
    assert ([each.asset for each in world.emitters()], world.stats.emitters, finished(world)) == (["rocket"], 1, [])
    run(world, 0.1)
    assert [event.asset for event in finished(world)] == ["rocket"]
    check_empty(world)


def test_a_handle_reaches_the_children():
    world = launch({"on_death": "star"}, star=MARK)
    (handle,) = world.emitters()
    handle.tint = (1, 0.5, 0)
    assert world.particles().color.tolist() == [[1, 0.5, 0]]
    handle.destroy()
    world.step(0.1)
    check_empty(world)


def test_a_cycle_is_cut_and_counted():
    world = launch({"on_death": "rocket", "lifespan": 0.1, "burst": 2})
    assert world.stats.cut == 2 ** (limits.GENERATIONS + 1)
    check_empty(world)


def test_runaway_fan_out_is_bounded_and_counted():
    world = launch({"on_death": "star", "burst": 3, "lifespan": 0.1}, seconds=0.2, star=MARK | {"burst": 600_000})
    assert (world.stats.particles, world.stats.dropped) == (limits.LIVE_PER_CHILD, 1_800_000 - limits.LIVE_PER_CHILD)


def test_a_looping_parent_with_children_can_be_prewarmed():
    rain = FIREWORK | {"rocket": FIREWORK["rocket"] | {"rate": 2}}
    rain["ember"] = rain["ember"] | {"turbulence": False}  # It drifts with the World's time, which these do not share.
    warmed, waited = make_world(emitters=rain), make_world(emitters=rain)
    warmed.prewarm(warmed.create(Emitter("rocket")), 90 * 0.033334)
    waited.create(Emitter("rocket"))
    waited.step(90 * 0.033334)
    warmed.step(0.3), waited.step(0.3)
    assert_same_particles(snapshot(warmed), snapshot(waited), 1e-3)
