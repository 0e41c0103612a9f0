"""Tile maps, meshes, seams, groups, radii and sticking; and colliders that turn, start and grow."""

import copy
import pickle

import numpy as np
import pytest
from pytest import approx

import acecs
from acecs import Collider, Force, ParticleHit, Transform
from tests.invariants import check_tables
from tests.kit import make_world, run

PIXELS = {"up": "-y", "units_per_meter": 100}
SQUARE = [(-50, -50, 0), (50, -50, 0), (50, 50, 0), (-50, 50, 0)], [(0, 1, 2), (0, 2, 3)]


def balls(world=None, gravity=-10, groups=(), **collide):
    ball = {"burst": 1, "lifespan": 99, "acceleration": (0, 0, gravity), "collide": collide or True, "groups": groups}
    return make_world(emitters={"ball": ball}, **world or {})


def places(world):
    return world.particles().position


def row_of_boxes(world):
    for column in range(-2, 30):
        world.create(Transform((32 * column + 16, 16)), Collider.box((32, 32)))


def row_of_tiles(world):
    world.create(Transform((-64, 0)), Collider.tiles(np.ones((1, 32)), 32))


def row_of_triangles(world):
    vertices = [(32 * column, 0, z) for column in range(-2, 31) for z in (-50, 50)]
    world.create(Collider.mesh(vertices, [(n, n + 1, n + 2) for n in range(len(vertices) - 2)]))


@pytest.mark.parametrize("radius", [0, 0.05])
@pytest.mark.parametrize("floor", [row_of_boxes, row_of_tiles, row_of_triangles])
def test_particles_slide_over_seams_at_full_speed(floor, radius):
    floor(world := balls(PIXELS, radius=radius))
    starts = np.column_stack([np.linspace(1, 31, 200), np.full(200, -1 - 100 * radius)])
    world.burst("ball", starts, np.tile((200, 0), (200, 1)))
    run(world, 3)
    assert np.sort(places(world)[:, 0]) == approx(starts[:, 0] + 600, abs=0.2)
    assert places(world)[:, 1] == approx(-100 * radius, abs=0.05)


@pytest.mark.parametrize("floor", [row_of_boxes, row_of_tiles])
def test_one_that_is_born_in_a_floor_comes_out_on_top_and_not_into_the_next_tile(floor):
    floor(world := balls(PIXELS))
    world.burst("ball", np.column_stack([np.linspace(0, 320, 1000), np.full(1000, 10)]))
    run(world, 1)
    assert places(world)[:, 1] == approx(0, abs=0.05)


@pytest.mark.parametrize("stick", [False, True])
def test_one_that_is_born_within_half_a_tile_of_the_air_comes_out_where_a_metre_is_a_pixel(stick):
    world = balls({"up": "-y", "units_per_meter": 1}, gravity=-400, stick=stick, bounce=0)
    world.create(Collider.tiles(np.ones((3, 40)), 8))
    world.burst("ball", [(100, 0.5), (104, 2), (107.9, 3.9), (120, 5)])
    run(world, 1)
    *shallow, deep = np.sort(places(world)[:, 1])
    assert shallow == approx([0, 0, 0], abs=0.01) and deep == approx(205, abs=0.1)


@pytest.mark.parametrize("floor", [row_of_boxes, row_of_tiles, row_of_triangles])
def test_each_drops_off_a_ledge_when_it_gets_there_and_not_at_the_next_tick(floor):
    floor(world := balls(PIXELS, bounce=0))
    world.burst("ball", np.column_stack([np.linspace(850, 900, 50), np.full(50, -0.1)]), np.tile((200, 0), (50, 1)))
    run(world, 1)
    x, y, _ = places(world).T
    assert np.sqrt(y / 500) == approx((x - 960) / 200, abs=5e-3)  # Seconds since it left.


@pytest.mark.parametrize("tilt", [45, 60, 80])
def test_a_groove_leaves_the_speed_along_it(tilt):
    world = balls()
    for side in 1, -1:
        world.create(Transform(rotation=acecs.turn(side * tilt, (0, 1, 0))), Collider.plane())
    world.burst("ball", [(0.05, 0, 1)], [(0, 1, 0)])
    world.step(8)
    assert places(world)[0] == approx((0, 8, 0), abs=0.01)


@pytest.mark.parametrize("up", ["y", "-y"])
def test_rows_go_along_y_and_each_face_of_a_tile_turns_a_shot_back(up):
    world = balls({"up": up, "units_per_meter": 100}, gravity=0, bounce=1, events=True)
    level = world.create(Transform((1000, 500)), Collider.tiles([[0, 0, 0], [0, 0, 7]], (40, 20)))
    ways = np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])
    world.burst("ball", np.add((1100, 530), ways * 100), ways * -200)
    world.step(1)
    hits = [event for event in world.events() if isinstance(event, ParticleHit)]
    assert {(hit.collider, *np.round(hit.position[:2]), *np.round(hit.normal[:2], 4)) for hit in hits} == {
        (level, 1120, 530, 1, 0), (level, 1080, 530, -1, 0), (level, 1100, 540, 0, 1), (level, 1100, 520, 0, -1),
    }  # fmt: skip


@pytest.mark.parametrize("collide", [{"friction": 0.5}, {"stick": True}], ids=["resting", "stuck"])
def test_digging_a_tile_drops_what_was_on_it_and_a_restore_puts_both_back(collide):
    world, level = balls(PIXELS, **collide), Collider.tiles([[1, 1], [0, 0], [1, 1]], 100)
    entity = world.create(level)
    world.burst("ball", [(50, -20), (150, -20)])
    world.step(2)
    saved = world.snapshot()
    level.solid[0, 1] = False
    world.step(3)
    assert sorted(places(world)[:, 1]) == approx([0, 200], abs=0.05)
    world.restore(saved)
    world.step(3)
    assert places(world)[:, 1] == approx(0, abs=0.05)
    assert world.get(entity, Collider).solid.all(axis=1).tolist() == [True, False, True]
    check_tables(world)


def test_solid_is_a_copy_that_takes_any_shape_and_outlasts_other_maps():
    world, given = balls(PIXELS), np.eye(2)
    first, level = world.create(Collider.tiles(np.ones((3, 3)), 1)), Collider.tiles(given, 100)
    world.create(level)
    given[:] = 0
    world.remove(first, Collider)
    assert level.solid.tolist() == [[True, False], [False, True]]
    level.solid = [[0, 0, 0], [0, 0, 0], [0, 0, 1]]
    world.burst("ball", [(250, 0)])
    world.step(4)
    assert places(world)[0, 1] == approx(200, abs=0.05)
    assert pickle.loads(pickle.dumps(level)).solid.tolist() == level.solid.tolist()


@pytest.mark.parametrize("side", [1, -1])
def test_a_mesh_stops_shots_from_both_sides_even_once_only_a_snapshot_holds_it(side):
    world = balls(gravity=0, bounce=1)
    entity = world.create(Transform((0, 0, 1)), copy.deepcopy(Collider.mesh(*SQUARE)))
    world.burst("ball", [(3, 3, 1 + 30 * side)], [(0, 0, -300 * side)])
    saved = world.snapshot()
    world.remove(entity, Collider)
    world.step(0.3)
    world.restore(saved)
    world.step(0.3)
    assert places(world)[0] == approx((3, 3, 1 + 60 * side), abs=0.01)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: Collider.tiles([1, 0], 1), ValueError, "rows and columns"),
        (lambda: Collider.tiles([[1, 0], [1]], 1), ValueError, "as long"),
        (lambda: Collider.tiles([["#"]], 1), TypeError, "booleans or numbers"),
        (lambda: Collider.tiles([[np.nan]], 1), ValueError, "NaN"),
        (lambda: Collider.tiles(np.broadcast_to(True, (5000, 5000)), 1), ValueError, "at most"),
        (lambda: Collider.tiles([[1]], 0), ValueError, "tile_size"),
        (lambda: Collider.mesh([(0, 0)], [(0, 0, 0)]), ValueError, "vertices"),
        (lambda: Collider.mesh([(0, 0, np.inf)], [(0, 0, 0)]), ValueError, "finite"),
        (lambda: Collider.mesh(SQUARE[0], [(0, 1, 4)]), ValueError, "from 0 to 3, not 4"),
        (lambda: Collider.mesh(SQUARE[0], [(0, 1, 2.5)]), TypeError, "whole numbers"),
        (lambda: Collider.plane(group=32), ValueError, "group"),
        (lambda: Force.wind((1, 0, 0), group=-1), ValueError, "group"),
    ],
)
def test_bad_arrays_and_groups_are_refused(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_a_refused_change_leaves_the_tiles():
    balls().create(level := Collider.tiles([[1, 0]], 1))
    for key, value, error in ((0, [0, 0, 0], ValueError), ((0, 2), 0, IndexError), (0, "ab", TypeError)):
        with pytest.raises(error):
            level.solid[key] = value
    assert level.solid.tolist() == [[True, False]]


@pytest.mark.parametrize("shape", [Collider.plane, lambda **group: Collider.box((9, 9, 0), **group)])
@pytest.mark.parametrize(("groups", "height"), [((), 2), (31, 2), ((0, 5), 1), (0, 0)])
def test_an_emitter_meets_only_its_groups_of_colliders(groups, height, shape):
    world = balls(groups=groups, bounce=0)
    for z, group in enumerate((0, 5, 31)):
        world.create(Transform((0, 0, z)), shape(group=group))
    world.play_at("ball", (0, 0, 3))
    world.step(2)
    assert places(world)[0, 2] == approx(height, abs=1e-3)


def test_the_radius_goes_by_a_particles_scale():
    stone = {"burst": 1, "lifespan": 9, "acceleration": (0, 0, -10), "collide": {"radius": 0.1}, "scale_over_life": 3}
    world = make_world(emitters={"stone": stone})
    world.create(Collider.plane())
    world.play_at("stone", (0, 0, 2), size=2)
    world.step(5)
    assert places(world)[0, 2] == approx(0.6, abs=1e-3)


def test_a_thin_platform_that_sets_off_lifts_all_that_lie_on_it():
    world = balls(bounce=0)
    lift = world.create(Transform(), Collider.box((4, 4, 0.05)))
    world.burst("ball", np.random.default_rng(1).uniform((-1, -1, 0.2), (1, 1, 0.5), (200, 3)))
    run(world, 61 / 60)
    for frame in range(1, 61):
        world.move(lift, (0, 0, frame / 20))
        world.step(1 / 60)
    assert places(world)[:, 2] == approx(3.025, abs=0.01)


def test_a_lift_does_not_press_particles_through_the_floor():
    world = balls()
    world.create(Transform((0, 0, -0.01)), Collider.box((9, 9, 0.02)))
    press = world.create(Transform((0, 0, 1)), Collider.box((4, 4, 1)))
    world.burst("ball", np.random.default_rng(1).uniform((-1, -1, 0), (1, 1, 0.4), (100, 3)))
    for frame in range(240):
        world.move(press, (0, 0, 0.7 + 0.3 * np.cos(frame / 20)))
        world.step(1 / 60)
        assert places(world)[:, 2].min() > 0


def turn_steadily(world, entity, degrees, seconds, hertz=60):
    for frame in range(1, round(seconds * hertz) + 1):
        world.move(entity, (0, 0, 0), degrees * frame / hertz)
        world.step(1 / hertz)


def test_a_paddle_strikes_with_its_speed_at_that_point():
    world = balls(gravity=0, bounce=1)
    paddle = world.create(Transform(), Collider.box((4, 0.001, 2)))
    world.burst("ball", [(0, 1.5, 0)])
    turn_steadily(world, paddle, 90, 1.5)
    assert places(world)[0] == approx((-2 * 1.5 * np.pi / 2 * 0.5, 1.5, 0), abs=0.01)


@pytest.mark.parametrize("collide", [{"friction": 1, "bounce": 0}, {"stick": True}], ids=["rubbing", "stuck"])
def test_a_turntable_carries_what_is_on_it(collide):
    world = balls(**collide)
    table = world.create(Transform(), Collider.box((4, 4, 0.2)))
    world.burst("ball", [(1, 0, 0.2)])
    world.step(1)
    turn_steadily(world, table, 30, 3)
    assert places(world)[0] == approx((0, 1, 0.1), abs=0.05 if "friction" in collide else 1e-3)


def test_a_sphere_that_grows_strikes_with_the_speed_of_its_surface():
    world = balls(gravity=0, bounce=0)
    ball = world.get(world.create(Transform(), Collider.sphere(1)), Transform)
    world.burst("ball", [(3, 0, 0)])
    for frame in range(1, 121):
        ball.scale = 1 + min(frame, 75) / 30
        world.step(1 / 60)
    assert places(world)[0] == approx((5, 0, 0), abs=0.05)


def test_one_that_is_stuck_to_a_wall_stays_until_the_wall_goes():
    world = balls(stick=True, events=True)
    wall = world.create(Transform((2, 0, 0)), Collider.box((2, 9, 9)))
    world.burst("ball", [(0, 0, 0)], [(2, 0, 5)])
    world.step(3)
    assert places(world)[0] == approx((1, 0, 1.25), abs=2e-3)
    assert sum(isinstance(event, ParticleHit) for event in world.events()) == 1
    world.remove(wall, Collider)
    world.create(Transform((50, 0, 0)), Collider.sphere(1))
    world.step(1)
    assert places(world)[0] == approx((1, 0, 1.25 - 5), abs=0.35)
