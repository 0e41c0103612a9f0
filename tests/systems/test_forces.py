"""Orbits, seeking, turbulence and `Force` components, against values worked out by hand."""

import math

import numpy as np
import pytest
from pytest import approx

import acecs
from acecs import Emitter, Force, Transform
from tests.kit import TICK, assert_same_particles, make_world, run, snapshot


def one(at=(0, 0, 0), world=None, target=None, **fields):
    world = make_world(emitters={"it": {"burst": 1, "lifespan": 1000} | fields}, **(world or {}))
    world.play_at("it", at, target=target)
    return world


def place(world):
    return world.particles().position[0]


def test_an_orbit_keeps_its_radius_and_its_time_for_five_minutes():
    world = one(shape="ring", radius=2, orbit=90, velocity=[0, 0, 0.01])
    x, y, _ = place(world)
    world.step(1.0)
    assert place(world) == approx((-y, x, 0.01), abs=1e-4)
    for _ in range(5):
        world.step(60)
    assert place(world) == approx((-y, x, 3.01), abs=5e-3)
    assert math.hypot(*place(world)[:2]) == approx(2, abs=5e-4)


def test_an_orbit_held_by_radial_acceleration_neither_grows_nor_shrinks():
    world = make_world(emitters={"it": {"burst": 1, "lifespan": 1000, "radial_acceleration": -8}})
    world.burst("it", [(2, 0, 0), (-2, 0, 0)], [(0, 4, 0), (0, -4, 0)])  # v^2 / r is 8.
    for _ in range(60):
        world.step(3.1)
        assert np.linalg.norm(world.particles().position, axis=1) == approx([2, 2], abs=0.01)


def test_radial_and_tangential_acceleration_start_off_as_they_say():
    world = make_world(emitters={"it": {"radial_acceleration": 2, "tangential_acceleration": 4, "flat": True}})
    world.burst("it", [(100, 0, 0), (-100, 0, 0)])
    world.step(0.5)
    assert max(world.particles().position.tolist()) == approx((100.25, 0, 0.5), abs=1e-3)


def test_steering_with_nothing_to_steer_by_follows_the_closed_form():
    throw = {"velocity": [3, 0, 9], "acceleration": [1, 0, -10], "drag": 2, "speed_over_life": [1, 0.5], "lifespan": 2}
    steered, free = one(forces=1, **throw), one(**throw)
    for _ in range(40):
        steered.step(0.041), free.step(0.041)
        assert place(steered) == approx(place(free), abs=1e-3)


def test_a_seeker_from_rest_covers_8_m_at_4_m_a_second_squared_in_2_s_and_dies_there():
    world = one(seek=4, target=(0, 8, 0))
    world.step(1.99)
    assert place(world) == approx((0, 2 * 1.99**2, 0), abs=1e-3)
    world.step(0.02)
    assert world.stats.particles == 0


def test_every_seeker_reaches_a_target_that_runs():
    world = make_world(
        emitters={"it": {"burst": 200, "lifespan": 60, "velocity": [0, 0, 9], "spread": 180, "seek": 30}}
    )
    runner = world.create(Transform((6, 0, 0)))
    world.play_at("it", (0, 0, 0), target=runner)
    for frame in range(180):
        world.move(runner, (6, frame / 15, 0))
        world.step(1 / 60)
    assert world.stats.particles == 0


def test_wind_is_taken_up_at_the_rate_of_forces():
    world = one(forces=2)
    world.create(Transform(rotation=90), Force.wind((3, 0, 0)))
    world.step(1)
    assert place(world) == approx((0, 3 - 1.5 * (1 - math.exp(-2)), 0), abs=2e-3)


@pytest.mark.parametrize(("force", "heading"), [(Force.attractor, (-1, 0, 0)), (Force.vortex, (0, 1, 0))])
def test_attractors_and_vortices_fade_to_their_radius(force, heading):
    near, far, deaf = one((100, 0, 0), forces=0.5), one((500, 0, 0), forces=1), one((100, 0, 0))
    for world in (near, far, deaf):
        world.create(force(8, 400))
        world.step(0.5)
    assert place(near) - (100, 0, 0) == approx(np.multiply(heading, 0.5 * 3 * 0.25), abs=1e-3)
    assert (place(far).tolist(), place(deaf).tolist()) == ([500, 0, 0], [100, 0, 0])


def test_the_hosts_force_is_called_once_a_tick_in_its_own_units():
    ages = []

    def spring(positions, velocities, age):
        ages.append(age[0])
        assert velocities.shape == (1, 3)
        return [(0, 200)] * len(positions)

    world = one((50, 0), {"up": "y", "units_per_meter": 100}, forces=1)
    world.create(Force.custom(spring))
    run(world, 1, 144)
    assert ages == approx(np.arange(30) * TICK, abs=1e-5)
    assert place(world) == approx((50, 100, 0), abs=0.01)


def test_a_force_that_raises_costs_one_tick_of_itself():
    calls = []

    def faulty(positions, *_):
        calls.append(1)
        return np.full(positions.shape, np.nan if len(calls) == 3 else 0.0)

    world = one(forces=1, velocity=[1, 0, 0])
    world.create(Force.custom(faulty))
    with pytest.raises(ValueError, match="custom force"):
        world.step(1)
    assert (world.time, place(world).tolist(), len(calls)) == (1, approx([1, 0, 0], abs=1e-5), 30)


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("far", [0, 49_000])
def test_turbulence_has_its_strength_and_gathers_particles_nowhere(flat, far):
    world = make_world(emitters={"it": {"turbulence": {"strength": 3, "size": 2}, "flat": flat}})
    centres = np.random.default_rng(0).uniform(-12, 12, (400, 1, 3)) + far
    points = (centres + np.concatenate([np.eye(3), -np.eye(3)]) * 0.05).reshape(-1, 3)
    world.burst("it", points)
    world.step(0.1)
    moved = world.particles().position
    pushes = (moved - points[np.linalg.norm(moved[:, None] - points, axis=2).argmin(axis=1)]) * 200
    assert np.sqrt((pushes**2).sum(axis=1).mean()) == approx(3, rel=0.1)
    assert (np.abs(pushes[:, 1]).max() < 0.01) == flat
    slopes = (pushes.reshape(-1, 6, 3)[:, :3] - pushes.reshape(-1, 6, 3)[:, 3:]) / 0.1
    assert np.abs(np.trace(slopes, axis1=1, axis2=2)).mean() < 0.05 * np.abs(slopes).sum(axis=(1, 2)).mean()


STIRRED = {
    "rate": 40,
    "lifespan": 2,
    "radius": 1,
    "orbit": 50,
    "orbit_jitter": 20,
    "forces": 1,
    "drag": 1,
    "turbulence": True,
}


def test_forces_give_the_same_particles_at_any_frame_rate():
    worlds = [one(**STIRRED) for _ in range(3)]
    for world, hertz in zip(worlds, (1, 24, 144), strict=True):
        world.create(Transform((1, 0, 0)), Force.vortex(3, 5))
        run(world, 3, hertz)
    for world in worlds[1:]:
        assert_same_particles(snapshot(world), snapshot(worlds[0]), 1e-3)


def test_threads_change_nothing():
    worlds = [one((0, 0, 1), {"threads": n}, **STIRRED | {"rate": 30_000, "collide": True}) for n in (1, 4)]
    for world in worlds:
        world.create(acecs.Collider.plane())
        run(world, 0.7)
    assert worlds[0].buffers().instances.tobytes() == worlds[1].buffers().instances.tobytes()


def test_a_follower_orbits_in_its_owners_frame():
    world = make_world(
        emitters={"it": {"burst": 1, "lifespan": 9, "follow": True, "shape": "ring", "radius": 1, "orbit": 90}}
    )
    owner = world.create(Transform(scale=2), Emitter("it"))
    x, y, _ = place(world)
    world.step(0.5)
    world.move(owner, (10, 0, 0), acecs.turn(90, (1, 0, 0)))
    world.step(0.5)
    assert (math.hypot(x, y), place(world)) == (approx(2, abs=1e-4), approx((10 - y, 0, x), abs=2e-3))


@pytest.mark.parametrize(
    "force",
    [
        lambda: Force.wind((5, 0, 0), group=3),
        lambda: Force.attractor(5, 50, group=3),
        lambda: Force.custom(lambda positions, *_: np.ones_like(positions), group=3),
    ],
)
def test_an_emitter_feels_only_its_groups_of_forces(force):
    dust = {"burst": 1, "lifespan": 9, "forces": 1}
    world = make_world(emitters={"in": dust | {"groups": 3}, "out": dust | {"groups": (0, 2)}})
    world.create(Transform((9, 0, 0)), force())
    felt, unfelt = world.play_at("in", (0, 0, 0)), world.play_at("out", (0, 0, 0))
    world.step(1)
    assert snapshot(world, felt)[0, 1] > 0.4
    assert snapshot(world, unfelt)[0, 1] == 0


def test_among_many_attractors_each_particle_feels_its_own():
    world = make_world(emitters={"dust": {"burst": 1, "lifespan": 9, "forces": 1}})
    spots = np.column_stack([np.arange(100) * 10.0, np.zeros((100, 2))])
    for number, spot in enumerate(spots):
        world.create(Transform(np.add(spot, (0, 1, 0))), Force.attractor(number / 50, 2))
    world.burst("dust", spots)
    world.step(0.1)
    places = world.particles().position
    moved = places[places[:, 0].argsort(), 1]
    assert moved == approx(np.arange(100) / 50 * 0.5 * 0.1**2 / 2, rel=0.01, abs=1e-6)


def test_more_homing_keeps_a_spark_nearer_the_straight_way():
    def widest(**homing):
        world = one(target=(9, 0, 0), seek=8, velocity=[0, 0, 3], **homing)
        return max((world.step(0.1), world.particles().position[0, 2])[1] for _ in range(12))

    assert widest(homing=0) > 1.5 * widest() > 3 * widest(homing=20) > 0
    assert widest(homing=4) == widest()
