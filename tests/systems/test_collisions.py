"""Bounces, against values worked out by hand."""

import numpy as np
import pytest
from pytest import approx

import acecs
from acecs import Collider, ParticleHit, Transform
from tests.invariants import check_tables
from tests.kit import assert_same_particles, make_world, run, snapshot

BALL = {"burst": 1, "lifespan": 100, "acceleration": [0, 0, -10], "collide": {"bounce": 0.5, "events": True}}


def throw(collider, at=(0, 0, 5), frame=((0, 0, 0),), world=None, **changes):
    world = make_world(emitters={"it": BALL | changes}, **(world or {}))
    wall = world.create(Transform(*frame), collider)
    world.play_at("it", at)
    return world, wall


def hits(world):
    return [event for event in world.events() if isinstance(event, ParticleHit)]


@pytest.mark.parametrize("far", [0, 49_000])
@pytest.mark.parametrize("hertz", [1, 24, 144])
@pytest.mark.parametrize(
    "collider",
    [
        lambda: (Collider.plane(), (0, 0, 0)),
        lambda: (Collider.box((8, 8, 2)), (0, 0, -1)),
        lambda: (Collider.heights(np.full((5, 5), 3.0), 2), (-3.3, -4.1, -3)),
    ],
    ids=["plane", "box", "heights"],
)
def test_a_ball_dropped_5_m_lands_after_1_s_at_10_m_a_second_and_again_1_s_later(collider, hertz, far):
    shape, place = collider()
    world, floor = throw(shape, (far, 0, 5), (np.add(place, (far, 0, 0)),), velocity=[1, 0, 0])
    world.step(0.25)
    run(world, 2, hertz)
    first, second = hits(world)
    assert (first.time, second.time) == approx((1, 2), abs=1e-3)
    assert (*first.position, *first.velocity, *first.normal) == approx((far + 1, 0, 0, 1, 0, -10, 0, 0, 1), abs=1e-3)
    assert (first.collider, first.asset, second.velocity) == (floor, "it", approx((1, 0, -5), abs=1e-3))
    assert world.particles().position[0] == approx((far + 2.25, 0, 2.5 * 0.25 - 5 * 0.25**2), abs=2e-3)


def test_a_sphere_turns_a_glancing_shot_by_a_right_angle():
    world, _ = throw(
        Collider.sphere(2), (-10, 0, 2**0.5), velocity=[10, 0, 0], acceleration=[0, 0, 0], collide={"bounce": 1}
    )
    world.step(2)
    assert world.particles().position[0] == approx((-(2**0.5), 0, 2**0.5 + 10 + 2**0.5), abs=5e-3)


def test_friction_takes_its_share_of_the_speed_along_the_surface():
    world, _ = throw(Collider.plane(), velocity=[4, 0, 0], collide={"bounce": 0.5, "friction": 0.25})
    world.step(1.5)
    assert world.particles().position[0] == approx((4 + 3 * 0.5, 0, 1.25), abs=2e-3)


@pytest.mark.parametrize("splits", [None, [[False]]])
def test_a_cell_of_heights_is_two_flat_triangles(splits):
    world, _ = throw(Collider.heights([[0, 0], [0, 4]], 4, splits), (1, 2, 9), collide={"die": True, "events": True})
    world.step(3)
    (hit,) = hits(world)
    assert hit.position == approx((1, 2, 0 if splits else 1), abs=1e-3)
    assert hit.normal == approx((0, 0, 1) if splits else (-(0.5**0.5), 0, 0.5**0.5))
    assert world.stats.entities == 1


@pytest.mark.parametrize(
    "collider",
    [Collider.box((0.01, 9, 9)), Collider.sphere(0.05), Collider.heights([[-1, -1], [-1, -1], [9, 9], [-1, -1]], 0.05)],
    ids=["box", "sphere", "ridge"],
)
def test_nothing_passes_through_at_300_m_a_second(collider):
    shot = {"rate": 977, "burst": 0, "velocity": [300, 0, 0], "acceleration": [0, 0, 0], "collide": {"die": True}}
    world, _ = throw(collider, (-33, 0.02, 0), **shot)
    for _ in range(60):
        world.step(1 / 71)
        assert world.particles().position[:, 0].max() < 0.11
    assert len(world.particles()) == approx(977 * 33 / 300, abs=2)


def test_none_is_ever_seen_under_rough_ground_and_all_come_to_rest():
    heights = np.random.default_rng(1).uniform(0, 0.3, (41, 41))
    spray = {"burst": 300, "velocity": [0, 0, 4], "spread": 70, "collide": {"bounce": 0.6, "friction": 0.6}}
    world, _ = throw(Collider.heights(heights, 1), (20, 20, 2), **spray)
    for _ in range(8 * 97):
        world.step(1 / 97)
        x, y, z = world.particles().position.T
        i, j, u, v = x.astype(int), y.astype(int), x % 1, y % 1
        near, far, corner = heights[i, j], heights[i + 1, j + 1], np.where(u >= v, heights[i + 1, j], heights[i, j + 1])
        ground = near + (corner - near) * np.maximum(u, v) + (far - corner) * np.minimum(u, v)
        assert (z - ground).min() > -1e-4
    before = world.particles().position
    world.step(1)
    assert np.abs(world.particles().position - before).max() < 1e-3
    assert (z - ground).max() < 1e-3


def test_a_ball_at_rest_raises_no_more_events_and_rides_a_lift():
    world, lift = throw(Collider.box((4, 4, 2)), (0, 0, 2))
    world.step(5)
    assert 3 <= len(hits(world)) <= 8
    for frame in range(1, 121):
        world.move(lift, (0, 0, frame / 120))
        world.step(1 / 120)
        assert frame < 9 or world.particles().position[0, 2] > 1 + frame / 120 - 1e-4
    assert world.particles().position[0, 2] == approx(2, abs=0.02)


def test_a_bat_adds_its_own_speed():
    counts = []
    for hertz in (10, 90):
        world, bat = throw(Collider.box(1), (3, 0, 0), acceleration=[0, 0, 0], collide={"bounce": 1})
        world.move(bat, (0, 0, 0), teleport=True)
        for frame in range(1, hertz + 1):
            world.move(bat, (5 * frame / hertz, 0, 0))
            world.step(1 / hertz)
        counts.append(world.particles().position[0, 0])
    assert counts == approx([3 + 10 * 0.5] * 2, abs=5e-3)


def test_a_corner_holds_what_falls_into_it():
    world, _ = throw(Collider.plane(), frame=((0, 0, 0), acecs.turn(40, (0, 1, 0))), burst=50, radius=1)
    world.create(Transform((0, 0, 0), acecs.turn(-40, (0, 1, 0))), Collider.plane())
    world.step(12)
    assert np.abs(world.particles().position[:, (0, 2)]).max() < 0.02


def test_one_that_starts_well_under_a_floor_is_left_alone_and_a_removed_floor_holds_nothing():
    world, floor = throw(Collider.plane(), (0, 0, -1))
    world.play_at("it", (5, 0, 0.5))
    world.step(3)
    assert sorted(world.particles().position[:, 2]) == approx([-46, 0], abs=1e-3)
    world.remove(floor, Collider)
    world.step(1)
    assert world.particles().position[:, 2].max() == approx(-5, abs=0.4)


@pytest.mark.parametrize(("up", "sign"), [("y", 1), ("-y", -1)])
@pytest.mark.parametrize("collider", [lambda: Collider.box((400, 200)), lambda: Collider.heights([100, 100, 100], 90)])
def test_in_2d_colliders_take_pixels(up, sign, collider):
    world, _ = throw(collider(), (50, 600 * sign, 30), world={"up": up, "units_per_meter": 100})
    world.step(1.1)
    (hit,) = hits(world)
    assert (*hit.position, *hit.normal) == approx((50, 100 * sign, 30, 0, sign, 0), abs=0.05)


def test_among_a_thousand_colliders_each_ball_finds_its_own():
    world = make_world(emitters={"it": BALL | {"collide": {"die": True, "events": True}}})
    places = np.random.default_rng(2).permutation(np.indices((32, 32, 1)).reshape(3, -1).T)[:1000] * 3.0
    boxes = [
        world.create(Transform(place), Collider.box(1) if n % 2 else Collider.sphere(0.5))
        for n, place in enumerate(places)
    ]
    world.burst("it", places + np.array([0, 0, 5.5]))
    world.step(2)
    assert {(hit.collider, *np.round(hit.position, 2)) for hit in hits(world)} == {
        (box, x, y, 0.5) for box, (x, y, _) in zip(boxes, places, strict=True)
    }
    check_tables(world)


def test_bounces_are_the_same_at_any_frame_rate_and_after_a_prewarm():
    spray = {"rate": 60, "burst": 5, "lifespan": 3, "velocity": [0, 0, 2], "spread": 80, "drag": 0.3}
    worlds = [throw(Collider.sphere(3), **spray)[0] for _ in range(4)]
    for world, hertz in zip(worlds, (1, 50, 144), strict=False):
        run(world, 2, hertz)
    for world in worlds[1:3]:
        assert_same_particles(snapshot(world), snapshot(worlds[0]), 1e-3)
    worlds[3].prewarm(2, 60 * 0.033334)
    worlds[0].step(60 * 0.033334 - 2)
    assert_same_particles(snapshot(worlds[3]), snapshot(worlds[0]), 1e-3)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Collider.sphere(-1), "radius"),
        (lambda: Collider.box((1, 2, 3, 4)), "size"),
        (lambda: Collider.heights([[0, np.nan], [0, 0]], 1), "height"),
        (lambda: Collider.heights([[0, 0]], 1), "2 or more"),
        (lambda: Collider.heights([0, 0], 0), "cell_size"),
        (lambda: Collider.heights([0, 0], 1, [True, True]), "splits"),
    ],
)
def test_a_bad_collider_is_refused_by_name(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_a_particle_stops_turning_when_it_lies_still():
    thing = {"mesh": "m", "burst": 1, "lifespan": 9, "acceleration": (0, 0, -10), "tumble": 90, "spin": 90}
    world = make_world(emitters={"it": thing | {"collide": {"bounce": 0}}}, meshes={"m": {"facing": "fixed"}})
    world.create(Transform(), Collider.plane())
    world.play_at("it", (0, 0, 5))  # It falls for a second.
    world.step(3)
    assert abs(world.particles().rotation[0, 0]) == approx(0.5**0.5, abs=1e-3)
    assert world.buffers().styles["roll"][0] == approx(np.pi / 2, abs=1e-3)


@pytest.mark.parametrize(("up", "axes"), [("y", (0, 2, 1)), ("z", (0, 1, 2))])
@pytest.mark.parametrize("kind", ["mesh", "heights"])
def test_a_left_handed_hosts_ground_is_where_it_was_given(kind, up, axes):
    drop = {"burst": 1, "lifespan": 9, "velocity": [0, 0, -4], "collide": {"bounce": 0, "friction": 1}}
    world = make_world(emitters={"drop": drop}, up=up, handedness="left")
    corners = np.array([(0, 0, 1), (4, 0, 1), (0, 4, 1)])[:, axes]
    ground = Collider.mesh(corners, [(0, 1, 2)]) if kind == "mesh" else Collider.heights(np.ones((2, 2)), 4)
    world.create(Transform(), ground)
    world.play_at("drop", np.take((1, 2, 3), axes))
    world.step(2)
    assert world.particles().position[0] == approx(np.take((1, 2, 1), axes), abs=0.01)
