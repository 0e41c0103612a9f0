"""`rate_over_time` and `rate_jitter`."""

import numpy as np
import pytest
from pytest import approx

from acecs import ContentError, Pack
from tests.kit import make_world, run

RISING = {"rate": 20, "duration": 2, "rate_over_time": [0, 1], "lifespan": 99}  # So 5t² births by time t.
UNEVEN = {"rate": 50, "rate_jitter": 0.8, "lifespan": 99}


def births(world):
    return np.sort(world.time - world.particles().age)


def played(name, seconds, hertz, **emitters):
    world = make_world(emitters=emitters)
    world.play_at(name, (0, 0, 0))
    run(world, seconds, hertz)
    return births(world)


@pytest.mark.parametrize("hertz", [1, 144])
@pytest.mark.parametrize(("name", "start"), [("it", 0), ("dies", 0.5), ("carries", 0)])
def test_births_follow_the_curve_as_an_emitter_and_as_a_child(name, start, hertz):
    parents = {
        "dies": {"burst": 1, "lifespan": 0.5, "on_death": "it"},
        "carries": {"burst": 1, "lifespan": 2.5, "trail": "it"},
    }
    assert played(name, 3, hertz, it=RISING, **parents) == approx(start + np.sqrt(np.arange(1, 21) / 5), abs=1e-4)


def test_nothing_is_born_while_the_curve_is_zero():
    gap = RISING | {"rate": 100, "rate_over_time": [[0.2, 1], [0.25, 0], [0.75, 0], [0.8, 1]]}
    times = played("it", 3, 60, it=gap)
    assert len(times) == 90 and not ((times > 0.501) & (times < 1.5)).any()


def test_gaps_vary_within_the_jitter_and_keep_their_mean():
    times = played("it", 20, 60, it=UNEVEN)
    gaps = np.diff(times) * 50
    assert len(times) == 1000 and 0.2 < gaps.min() < 0.35 and 1.65 < gaps.max() < 1.8
    assert played("it", 20, 1, it=UNEVEN) == approx(times, abs=1e-5)


def test_like_emitters_are_not_in_step():
    world = make_world(emitters={"drip": {"rate": 1, "rate_jitter": 1, "lifespan": 9}})
    for x in range(100):
        world.play_at("drip", (x, 0, 0))
    world.step(0.5)
    assert 35 < len(world.particles()) < 65


@pytest.mark.parametrize("fields", [UNEVEN, RISING, RISING | {"rate_jitter": 1}])
def test_setting_the_same_rate_at_each_frame_changes_nothing(fields):
    world = make_world(emitters={"it": fields})
    entity = world.play_at("it", (0, 0, 0))
    for _ in range(180):
        world.set_state(entity, rate=1)
        world.step(1 / 60)
    assert births(world) == approx(played("it", 3, 60, it=fields), abs=1e-4)


def test_the_curve_waits_while_its_entity_is_frozen():
    world = make_world(emitters={"it": RISING | {"lifespan": 0.3}})
    entity = world.play_at("it", (0, 0, 0))
    (handle,) = world.emitters(entity)
    world.step(1.01)
    world.set_state(entity, frozen=True), world.step(5), world.set_state(entity, frozen=False)
    world.step(0.6)
    assert (handle.emitted, handle.live) == (12, 4)


@pytest.mark.parametrize("fields", [{"rate": 5, "rate_over_time": [1, 0]}, {"spacing": 1, "rate_jitter": 0.5}])
def test_they_need_a_rate_and_a_curve_needs_a_duration(fields):
    with pytest.raises(ContentError, match="rate_"):
        Pack(emitters={"it": fields})
