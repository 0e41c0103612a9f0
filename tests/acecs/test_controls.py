"""`speed` and `opacity`, and the controls of a whole entity."""

import numpy as np
import pytest
from pytest import approx

import acecs
from acecs import Emitter, Pack, Transform, hooks
from tests.invariants import check_tables
from tests.kit import make_world, run, snapshot

JET = {"rate": 10, "lifespan": 9, "velocity": [1, 0, 0], "opacity_over_life": 0.8}
CONTROLS = {"tint": (1, 0.5, 0), "size": 2, "rate": 3, "speed": 4, "opacity": 0.5}


def speeds(world):
    return (world.particles().position[:, 0] / world.particles().age).round(2)


@pytest.mark.parametrize("call", ["play", "emit", "play_at", "burst", "Emitter"])
def test_every_play_takes_a_speed_and_an_opacity(call):
    world, options = make_world(emitters={"jet": JET}), {"speed": 3, "opacity": 0.5}
    match call:
        case "play_at":
            world.play_at("jet", (0, 0), **options)
        case "burst":
            world.burst("jet", [(0, 0)], **options)
        case "Emitter":
            world.create(Emitter("jet", **options))
        case _:
            getattr(world, call)(world.create(Transform()), "jet", **options)
    world.step(0.55)
    assert set(speeds(world)) == {3}
    assert world.particles().translucency == approx(0.6)


def test_a_handles_opacity_reaches_live_particles_and_its_speed_only_later_ones():
    world = make_world(emitters={"jet": JET})
    handle = world.emit(world.create(Transform()), "jet")
    world.step(0.25)
    handle.speed, handle.opacity = 2, 0.25
    world.step(0.3)
    assert sorted(speeds(world)) == [1, 1, 2, 2, 2] and (handle.speed, handle.opacity) == (2, 0.25)
    assert world.particles().translucency == approx(0.8)


@pytest.mark.parametrize("delay", [0, 0.5], ids=["running", "started later"])
def test_an_entitys_controls_multiply_those_of_the_play(delay):
    def shown(own, controls):
        world = make_world(emitters={"jet": JET}, scripts={"it": [hooks.CreateParticle(time=delay, emitter="jet")]})
        world.play(entity := world.create(Transform()), "it", **own)
        for name, value in controls.items():
            world.set_state(entity, **{name: value})
        world.step(1.02)
        check_tables(world)
        return np.column_stack([snapshot(world), world.particles().color])

    squared = {name: np.square(value).tolist() for name, value in CONTROLS.items()}
    assert shown(CONTROLS, CONTROLS) == approx(shown(squared, {}), abs=1e-3)


def test_a_rate_of_zero_pauses_it_and_handles_keep_their_own_values():
    world = make_world(emitters={"jet": JET})
    (handle,) = world.emitters(entity := world.create(Emitter("jet")))
    world.set_state(entity, **CONTROLS | {"rate": 0})
    run(world, 1)
    assert (handle.emitted, handle.rate, handle.size, handle.speed, handle.tint) == (0, 10, 1, 1, (1, 1, 1))
    world.set_state(entity, rate=0.5)
    run(world, 1)
    assert handle.emitted == 5


def test_retail_emitters_and_other_entities_are_left_alone():
    def shown(**controls):
        world = make_world(emitters={"jet": JET})
        world.set_state(world.create(Emitter("smoke")), **controls)
        first = world.create(Emitter("jet"))
        world.set_state(first, opacity=1)
        second = world.create(Emitter("jet"))
        world.set_state(first, **controls | {"rate": 0})
        run(world, 1)
        assert len(snapshot(world, second)) == 10
        return snapshot(world)

    assert np.array_equal(shown(**CONTROLS), shown())


def test_children_take_all_but_the_rate():
    shell = {"burst": 1, "lifespan": 0.5, "on_death": "star"}
    world = make_world(emitters={"shell": shell, "star": JET | {"rate": 0, "burst": 2}})
    world.set_state(entity := world.create(Transform()), **CONTROLS)
    world.play(entity, "shell")
    world.step(1)
    assert speeds(world).tolist() == [8] * 6
    assert world.particles().translucency == approx(0.6)


def test_they_are_kept_by_a_snapshot_and_through_a_reload():
    world = make_world(emitters={"jet": JET})
    entity = world.create(Emitter("jet", speed=2))
    world.set_state(entity, speed=3)
    saved = world.snapshot()
    world.set_state(entity, speed=1)
    world.restore(saved)
    world.reload(acecs.load(Pack(emitters={"jet": JET | {"velocity": [5, 0, 0]}})))
    world.step(0.55)
    assert set(speeds(world)) == {30}


@pytest.mark.parametrize("option", [{"speed": -1}, {"opacity": 1.5}, {"size": np.nan}, {"tint": (-1, 0, 0)}])
def test_bad_values_are_refused(option):
    world = make_world()
    for call in (lambda: world.set_state(world.create(Transform()), **option), lambda: Emitter("dot", **option)):
        with pytest.raises(ValueError, match=next(iter(option))):
            call()
