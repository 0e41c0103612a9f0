"""Each effect of the gallery does what the gallery says."""

import re

import numpy as np
import pytest
from pytest import approx

from acecs import Collider, Transform, World, load
from tests.kit import ROOT, run

PAGE = ROOT / "docs" / "builtin.md"
ROWS = re.findall(r"^\| !.*?\[`(\w+)`\]\((.*?)\).* \| (.*) \|$", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
ORIGIN = (0, 0, 0)


@pytest.fixture(scope="module")
def assets():
    return load()


@pytest.fixture
def world(assets):
    with World(assets, strict=True) as world:
        world.create(Transform(), Collider.plane())
        yield world
        assert (world.stats.cut, world.stats.dropped) == (0, 0)


def places(world, mesh):
    particles = world.particles()
    return particles.position[particles.mesh == world.meshes.index(mesh)]


def joints(world):
    segments, origin, _ = world.strips()
    return np.vstack([segments["start"]["position"], segments["end"]["position"]]) + origin


def test_the_gallery_quotes_its_files():
    assert len(ROWS) == 22
    for name, file, lines in ROWS:
        text = (PAGE.parent / file).read_text(encoding="utf-8")
        assert f".{name}]" in text
        assert set(re.findall("`(.*?)`", lines)) <= set(text.splitlines()), name


@pytest.mark.parametrize("name", ["coins", "debris", "confetti", "shockwave"])
def test_a_one_shot_ends_and_leaves_nothing(world, name):
    entity = world.play_at(name, (0, 0, 0.1))
    world.step(0.5)
    assert world.stats.particles > 10
    world.step(6)
    assert (entity in world, world.stats.particles) == (False, 0)


def test_fireworks_burst_aloft_into_stars_with_tails_and_sparks(world):
    world.play_at("fireworks", ORIGIN)
    world.step(1.7)
    stars = places(world, "firework_star")
    assert len(stars) == 70
    assert stars[:, 2].mean() == approx(9, abs=2)
    assert len(world.strips().segments) > 5 * len(stars)
    assert (places(world, "firework_spark")[:, 2] > 6).sum() > 3 * len(stars)


def test_rain_splashes_on_the_floor_and_never_goes_through(world):
    world.play_at("rain", ORIGIN)
    world.step(2.01)
    assert places(world, "ripple")[:, 2] == approx(0.01, abs=0.02)
    assert len(places(world, "ripple")) > 50
    assert world.particles().position[:, 2].min() > -0.01


def test_snow_settles_and_gusts_come_and_go(world):
    world.play_at("snow", ORIGIN)
    blowing = []
    for _ in range(40):
        world.step(0.25)
        blowing.append(any(each.asset == "snow_gust" and not each.stopped for each in world.emitters()))
    assert np.count_nonzero(np.diff(blowing)) >= 4
    assert (np.abs(places(world, "snowflake")[:, 2]) < 0.01).sum() > 200


def test_the_slash_is_an_arc_about_the_shoulder(world):
    world.spawn("sword")
    run(world, 0.32)
    arc = joints(world) - (0, 0, 1.1)
    assert np.linalg.norm(arc, axis=1) == approx(0.95, abs=0.01)
    assert np.ptp(arc[:, 0]) > 1.5


def test_lightning_never_lets_go_of_two_moving_entities(world):
    one, other = (world.create(Transform((x, 0, 1))) for x in (0, 4))
    world.play(one, "lightning", target=other)
    for frame in range(60):
        ends = np.array([[0, frame / 10, 1], [4, 0, 1 + frame / 20]])
        world.move_many([one, other], ends)
        world.step(1 / 60)
        assert np.linalg.norm(joints(world) - ends[:, None], axis=2).min(axis=1) == approx(0, abs=1e-4)


def test_the_tornado_widens_as_it_rises(world):
    world.play_at("tornado", ORIGIN)
    world.step(5)
    _, y, z = places(world, "dust").T
    assert y[z > 5.5].std() > 2.5 * y[(z > 1) & (z < 2.5)].std()


def test_every_coin_reaches_a_target_that_walks_away(world):
    hero = world.create(Transform((3, 0, 1)))
    effect = world.play_at("coins", ORIGIN, target=hero)
    for frame in range(180):
        world.move(hero, (3 + frame / 40, 0, 1))
        world.step(1 / 60)
    assert effect not in world  # A coin would live for 4 s.


def test_debris_comes_to_rest_on_the_floor(world):
    world.play_at("debris", (0, 0, 0.1))
    world.step(3.4)
    rocks = world.particles()
    is_rock = [world.meshes[mesh] == "rock" for mesh in rocks.mesh]
    assert np.median(rocks.position[is_rock, 2] / rocks.scale[is_rock]) == approx(0.08, abs=2e-3)
    assert places(world, "rock")[:, 2] == approx(0.07, abs=0.07)


def test_casings_keep_up_with_a_runner(world):
    runner = world.create(Transform((0, 0, 1.3)))
    world.play(runner, "casings")
    for frame in range(1, 121):
        world.move(runner, (0, frame / 12, 1.3))
        world.step(1 / 60)
    particles = world.particles()
    x, y, _ = particles.position[(particles.age > 0.3) & (particles.age < 0.5)].T
    assert x.min() > 0.3
    assert y == approx(9.5, abs=0.5)  # Without his speed they would be 2 m behind.


def test_flames_cover_the_tree(world):
    world.spawn("burning_tree")
    world.step(2)
    assert (np.ptp(places(world, "flame"), axis=0)[[0, 2]] > (1.8, 2.5)).all()


def test_the_blizzard_stays_dense_round_a_fast_camera(world):
    camera = world.create(Transform())
    world.play(camera, "blizzard")
    for frame in range(1, 81):
        world.move(camera, (0, 5 * frame, 0))
        world.step(1 / 20)
    ahead = places(world, "driven_snow") - (0, 405, 0)
    assert (np.abs(ahead) < 5).all(axis=1).sum() == approx(9000 / 4, rel=0.1)


def test_the_bomb_flashes_and_leaves_only_its_scorch(world):
    world.play_at("bomb", ORIGIN)
    world.step(0.1)
    assert len(world.lights().radius) == 2
    world.step(5)
    assert (world.stats.particles, len(places(world, "scorch")), len(world.lights().radius)) == (1, 1, 0)
