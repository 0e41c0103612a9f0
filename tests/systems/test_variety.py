"""Shapes, tints, curves and turning of plain emitters, against values worked out by hand."""

import math

import numpy as np
import pytest
from pytest import approx

from acecs import Emitter, Transform
from tests.kit import QUARTER_TURN, assert_same_particles, make_world, run, snapshot

MANY = 20_000
MESHES = {
    "solid": {"facing": "fixed"},
    "decal": {"facing": "ground"},
    "card": {"size": [2, 4]},
    "nothing": {"surfaces": []},
    # Two triangles that face up: one of area 0.5 at z = 0, and one of area 1.5 at z = 1. The third has no area.
    "steps": {
        "surfaces": [
            {"vertices": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "triangles": [[0, 1, 2], [0, 0, 1]]},
            {"vertices": [[0, 0, 1], [3, 0, 1], [0, 1, 1]], "triangles": [[0, 1, 2]]},
        ]
    },
}


def started(age=0.0, turn=(1, 0, 0, 0), size=1, **definition):
    world = make_world(emitters={"it": {"burst": 1, "lifespan": 2} | definition}, meshes=MESHES)
    world.create(Transform(rotation=turn), Emitter("it", size=size))
    world.step(age)
    return world


def cloud(age=0.0, **definition):
    return started(age, burst=MANY, **definition).particles().position


def styles(world):
    return world.buffers().styles


def widths(world):
    return world.buffers().widths


def assert_even(values, low, high):
    assert np.quantile(values, [0, 0.25, 0.5, 0.75, 1]) == approx(np.linspace(low, high, 5), abs=0.015 * (high - low))


def bearings(points):
    return np.degrees(np.arctan2(points[:, 2], points[:, 0]))


def turned(rotation, vector):
    twice = 2 * np.cross(rotation[..., 1:], vector)
    return vector + rotation[..., :1] * twice + np.cross(rotation[..., 1:], twice)


def test_a_flat_sphere_is_a_disc():
    points = cloud(flat=True, radius=2, inner_radius=1)
    assert not points[:, 1].any()
    assert_even((points**2).sum(axis=1), 1, 4)
    assert_even(bearings(points), -180, 180)


@pytest.mark.parametrize("shape", [{"shape": "ring", "radius": 1, "radial_speed": 2}, {"radial_speed": 3}])
def test_flat_particles_leave_in_a_circle_at_their_full_speed(shape):
    points = cloud(1, flat=True, **shape)
    assert np.hypot(points[:, 0], points[:, 2]) == approx(3, abs=1e-4)
    assert_even(bearings(points), -180, 180)


def test_a_flat_box_is_a_rectangle():
    assert np.abs(cloud(flat=True, shape="box", box=[2, 4, 6])).max(axis=0) == approx((1, 0, 3), abs=0.01)


def test_a_flat_spread_is_an_even_fan():
    points = cloud(1, flat=True, velocity=[0, 0, 2], spread=30)
    assert np.hypot(points[:, 0], points[:, 2]) == approx(2, abs=1e-4)
    assert_even(bearings(points), 60, 120)


def test_a_fan_wider_than_180_overlaps_itself():
    behind = cloud(1, flat=True, velocity=[1, 0, 0], spread=270)[:, 0] < 0
    assert behind.mean() == approx(2 / 3, abs=0.015)


def test_a_line_runs_from_the_emitter_along_its_axis_in_the_parts_frame():
    points = cloud(shape="line", length=2, axis=[5, 0, 0], turn=QUARTER_TURN, size=1.5)
    assert_even(points[:, 1], 0, 3)
    assert points[:, [0, 2]] == approx(0, abs=1e-5)


@pytest.mark.parametrize("follow", [False, True])
@pytest.mark.parametrize("play", [{}, {"size": 2}, {"mirror": True}])
def test_a_line_of_no_length_runs_to_the_target(follow, play):
    world = make_world(emitters={"it": {"burst": MANY, "shape": "line", "follow": follow}})
    entity = world.create(Transform((1, 0, 0), rotation=QUARTER_TURN))
    world.emit(entity, "it", target=(4, 6, 0), **play)
    x, y, z = world.particles().position.T
    assert_even(y, 0, 6)
    assert np.abs([x - 1 - y / 2, z]).max() < 1e-4


def test_a_line_with_neither_length_nor_target_is_a_point():
    assert not cloud(shape="line").any()


def test_what_follows_its_entity_turns_with_it_and_a_mirror_reflects_it():
    spiral = {"start_radius": 2, "end_radius": 2, "angle": 0}
    fields = {"burst": 1, "follow": True, "spiral": spiral, "mesh": "solid", "align": True, "velocity": [1, 0, 0]}
    world = make_world(emitters={"it": fields}, meshes=MESHES)
    entity = world.create(Transform())
    world.emit(entity, "it", mirror=True)
    world.get(entity, Transform).rotation = QUARTER_TURN
    world.step(0.5)
    p = world.particles()
    assert p.position[0] == approx((0, -2.5, 0), abs=1e-4)
    assert turned(p.rotation[0], np.array([0, 0, 1])) == approx((0, -1, 0), abs=1e-4)


def test_radial_speed_is_square_to_a_line():
    points = cloud(1, shape="line", length=2, axis=[0, 1, 0], radial_speed=3)
    assert np.hypot(points[:, 0], points[:, 2]) == approx(3, abs=1e-4)
    assert_even(points[:, 1], 0, 2)
    assert_even(bearings(points), -180, 180)
    assert np.abs(cloud(1, flat=True, shape="line", length=2, radial_speed=3)[:, 0]) == approx(3, abs=1e-3)


def test_a_mesh_is_covered_by_area_and_radial_speed_is_along_its_normals():
    points = cloud(1, shape="mesh", shape_mesh="steps", radial_speed=2)
    low, high = points[points[:, 2] < 2.5], points[points[:, 2] > 2.5]
    assert len(low) / MANY == approx(0.25, abs=0.01)
    assert low.mean(axis=0) == approx((1 / 3, 1 / 3, 2), abs=0.015)
    assert high.mean(axis=0) == approx((1, 1 / 3, 3), abs=0.015)
    assert (high[:, 0] / 3 + high[:, 1]).max() <= 1 + 1e-6


def test_a_quad_serves_as_a_shape_and_an_empty_mesh_is_a_point():
    points = cloud(shape="mesh", shape_mesh="card")
    assert_even(points[:, 0], -1, 1)
    assert_even(points[:, 2], -2, 2)
    assert not cloud(shape="mesh", shape_mesh="nothing").any()


def test_a_shape_mesh_that_no_source_has_counts_as_missing():
    world = started(shape="mesh", shape_mesh=0x01000001)
    assert (world.stats.particles, world.stats.missing) == (0, 1)


def test_each_particle_takes_one_of_the_colors_times_its_curves():
    colors = ["#ff0000", "#00ff00", "#0000ff33"]
    p = started(1, burst=MANY, colors=colors, color_over_life=["#ffffff", "#000000"], opacity_over_life=0.5).particles()
    found, counts = np.unique(np.column_stack([p.color, p.translucency]).round(4), axis=0, return_counts=True)
    assert found == approx(np.array([[0, 0, 0.5, 0.9], [0, 0.5, 0, 0.5], [0.5, 0, 0, 0.5]]))
    assert counts / MANY == approx(1 / 3, abs=0.01)


def test_color_jitter_varies_each_channel_apart():
    colors = started(burst=MANY, color_over_life="#666666", color_jitter=0.5).particles().color
    for channel in colors.T:
        assert_even(channel, 0.2, 0.6)
    assert np.corrcoef(colors.T) == approx(np.eye(3), abs=0.03)


@pytest.mark.parametrize(("age", "width"), [(0, 1), (0.5, 0), (1, -1), (1.5, 0.5)])
def test_width_follows_its_curve_and_leaves_the_scale(age, width):
    world = started(age, width_over_life=[1, -1, 2], scale_over_life=3)
    assert (widths(world)[0], world.particles().width[0], world.particles().scale[0]) == approx(
        (width, width, 3), abs=1e-5
    )


@pytest.mark.parametrize(
    ("curve", "age", "seconds_along"),
    [
        ([1, 0], 1, 0.75),
        (3, 0.5, 1.5),
        ([0, 2, 0], 1.5, 1.75),
        ([[0.25, 2], [0.5, 0]], 1.9, 1.5),
        ([[0.5, 0], [0.500001, 1]], 1.5, 0.5),
    ],
)
def test_the_way_along_the_path_is_the_area_under_the_speed_curve(curve, age, seconds_along):
    world = started(age, speed_over_life=curve, velocity=[2, 0, 0], acceleration=[0, 0, -4])
    assert world.particles().position[0] == approx((2 * seconds_along, 0, -2 * seconds_along**2), abs=1e-4)


def test_the_speed_curve_combines_with_drag_and_stretch():
    world = started(1, speed_over_life=[1, 0], velocity=[2, 0, 0], drag=1, stretch=0.1)
    assert world.particles().position[0, 0] == approx(2 * (1 - math.exp(-0.75)), abs=1e-5)
    assert styles(world)["stretch"][0] == approx((0.1 * 0.5 * 2 * math.exp(-0.75), 0, 0), abs=1e-5)


def test_a_steered_particle_takes_the_speed_curve_likewise():
    world = started(1, speed_over_life=[1, 0], velocity=[2, 0, 0], acceleration=[0, 0, -4], stretch=0.1, forces=1)
    assert world.particles().position[0] == approx((1.5, 0, -1.125), abs=1e-3)
    assert styles(world)["stretch"][0] == approx((0.1, 0, -0.15), abs=3e-3)


def test_an_aligned_sprite_has_a_heading_and_no_added_length():
    stretch = styles(started(1, align=True, velocity=[3, 0, 0], acceleration=[0, 0, -4]))["stretch"][0]
    assert np.linalg.norm(stretch) < 1e-4
    assert stretch / np.linalg.norm(stretch) == approx((0.6, 0, -0.8), abs=1e-5)


@pytest.mark.parametrize("heading", [(0.6, 0, -0.8), (0, 1, 0), (0, 0, 1), (0, 0, -1), (2 / 3, -2 / 3, 1 / 3)])
def test_an_aligned_solid_points_its_z_along_its_velocity(heading):
    world = started(1, mesh="solid", align=True, velocity=heading)
    assert turned(world.particles().rotation[0], np.array([0, 0, 1])) == approx(heading, abs=1e-5)
    assert not styles(world)["stretch"].any()


def test_an_aligned_decal_stays_on_the_ground_and_turns_from_north():
    style = styles(started(1, mesh="decal", align=True, velocity=[-1, 0, 5]))[0]
    assert (style["roll"], *style["stretch"]) == approx((math.pi / 2, 0, 0, 0))


def test_a_solid_tumbles_at_its_rate_about_a_random_axis():
    rotations = started(1.5, burst=MANY, mesh="solid", tumble=60).particles().rotation
    assert rotations[:, 0] == approx(math.cos(math.radians(45)), abs=1e-5)
    for component in rotations[:, 1:].T / math.sin(math.radians(45)):
        assert_even(component, -1, 1)


def test_a_sprite_tumbles_by_rolling_and_flipping():
    world = started(1, burst=MANY, tumble=180)
    rolls, flips = styles(world)["roll"], np.arccos(widths(world).clip(-1, 1))
    assert_even(rolls, -math.pi, math.pi)
    assert np.hypot(rolls, flips) == approx(math.pi, abs=3e-3)


def test_a_particle_runs_straight_from_its_first_appearance_to_its_last():
    world = started(
        0.5,
        size=2,
        rotation=10,
        opacity_over_life=0.5,
        at_birth={"scale": 1, "red": 0.2, "green": 0.5, "rotation": 20},
        at_death={"scale": 5, "red": 1, "blue": 0, "opacity": 0.2, "rotation": 100},
    )
    p = world.particles()
    assert (p.scale[0], *p.color[0], p.translucency[0]) == approx((4, 0.4, 0.5, 0.75, 0.6), abs=1e-5)
    assert math.degrees(styles(world)["roll"][0]) == approx(50, abs=1e-3)


def test_the_two_ends_are_drawn_apart_and_what_the_last_leaves_out_stays():
    ranges = {"at_birth": {"scale": [0, 1], "red": [0, 1]}, "at_death": {"red": [0, 1]}}
    p = started(1, burst=MANY, **ranges).particles()
    assert (p.scale.var(), p.color[:, 0].var()) == approx((1 / 12, 1 / 24), rel=0.04)


def test_draws_are_held_in_range_before_the_run_begins():
    p = started(1, at_birth={"scale": -3, "red": 5}, at_death={"scale": 1, "red": -1}).particles()
    assert (p.scale[0], p.color[0, 0]) == approx((0.5, 0.5), abs=1e-5)


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        ({}, (0, 2, 0)),
        ({"flat": True}, (0, 0, 2)),
        ({"axis": [3, 0, 0]}, (0, 0, 2)),
        ({"turn": QUARTER_TURN, "size": 2, "velocity": [0, 0, 1]}, (-4, 0, 2)),
    ],
)
def test_a_spiral_winds_anticlockwise_between_its_radii(fields, place):
    spiral = {"start_radius": 3, "end_radius": 1, "angle": 30, "speed": 60}
    assert started(1, spiral=spiral, **fields).particles().position[0] == approx(place, abs=1e-4)


def test_a_sprite_is_stretched_along_its_spiral():
    world = started(1, stretch=0.1, spiral={"start_radius": 3, "end_radius": 1, "angle": 0, "speed": 90})
    assert styles(world)["stretch"][0] == approx((-0.1 * math.pi, -0.1, 0), abs=1e-5)


def test_a_spiral_draws_from_its_ranges():
    points = cloud(flat=True, spiral={"start_radius": [1, 2], "angle": [0, 90]})
    assert_even(np.linalg.norm(points, axis=1), 1, 2)
    assert_even(bearings(points), 0, 90)


COMMON = {
    "rate": 40,
    "lifespan_jitter": 0.5,
    "velocity": [0, 0, 2],
    "spread": 40,
    "colors": ["#ff0000", "#00ffff80"],
    "color_jitter": 0.2,
    "width_over_life": [1, -1],
    "speed_over_life": [2, 0.5, 1],
    "at_birth": {"scale": [1, 2]},
    "at_death": {"opacity": [0, 1], "rotation": [-90, 90]},
}
MIXES = {
    "sprites": COMMON | {"flat": True, "shape": "line", "length": 1, "tumble": 200, "spiral": {"speed": [0, 90]}},
    "solids": COMMON | {"mesh": "solid", "shape": "mesh", "shape_mesh": "steps", "tumble": 200},
    "arrows": COMMON | {"mesh": "solid", "align": True, "acceleration": [0, 0, -1]},
}


def everything(world):
    p = world.particles()
    return np.column_stack([p.age, p.position, p.rotation, p.scale, p.width, p.translucency, p.color])


@pytest.mark.parametrize("mix", MIXES)
def test_the_frame_rate_changes_nothing(mix):
    worlds = {hertz: started(**MIXES[mix]) for hertz in (2, 30, 144)}
    for hertz, world in worlds.items():
        run(world, 2.5, hertz)
    for hertz in (2, 144):
        assert_same_particles(everything(worlds[hertz]), everything(worlds[30]))


@pytest.mark.parametrize("mix", MIXES)
def test_a_restored_world_plays_on_bit_for_bit(mix):
    world = started(1, **MIXES[mix])
    saved, frames = world.snapshot(), []
    for _ in range(2):
        run(world, 1.5)
        frames.append([array.tobytes() for array in (snapshot(world), styles(world), widths(world))])
        world.restore(saved)
    assert frames[0] == frames[1]
