"""Plain emitters: their pacing, shapes and curves, checked against the formulas of docs/packs.md."""

import numpy as np
import pytest
from pytest import approx

from acecs import Emitter, EmitterDef, Mesh, Transform, hooks
from tests.kit import NAMES, PORTAL_DAT, QUARTER_TURN, assert_same_particles, finished, make_world, run, snapshot


def started(age=0.0, turn=(1, 0, 0, 0), meshes=None, **definition):
    world = make_world(emitters={"it": EmitterDef(**{"lifespan": 2} | definition)}, meshes=meshes or {})
    world.create(Transform(rotation=turn), Emitter("it"))
    world.step(age)
    return world


def cloud(**definition):
    return started(burst=20_000, **definition).particles().position


def test_birth_n_is_at_n_over_rate_with_its_true_age():
    assert sorted(started(0.0125, rate=400).particles().age) == approx([0, 0.0025, 0.005, 0.0075, 0.01], abs=1e-6)


def test_duration_ends_births_on_time():
    world = started(1.5, rate=100, duration=0.5, burst=7)
    assert (len(world.particles()), world.emitters()[0].stopped) == (57, True)


def test_velocity_is_in_the_parts_frame_and_acceleration_in_the_worlds():
    world = started(1, QUARTER_TURN, burst=1, velocity=(3, 0, 0), acceleration=(4, 0, 0))
    assert world.particles().position[0] == approx((2, 3, 0), abs=1e-5)


@pytest.mark.parametrize("inner", [None, 1.0])
def test_a_sphere_is_filled_evenly(inner):
    points = cloud(radius=2, inner_radius=inner)
    cubes = np.linalg.norm(points, axis=1) ** 3
    assert np.quantile(cubes, [0, 0.25, 0.5, 1]) == approx(
        np.interp([0, 0.25, 0.5, 1], [0, 1], [inner or 0, 8]), abs=0.1
    )
    assert np.cov(points.T) == approx(np.eye(3) * points.var(), abs=0.03)
    assert points.mean(axis=0) == approx(0, abs=0.03)


def test_a_box_is_filled_evenly():
    points = cloud(shape="box", box=(2, 4, 0))
    assert np.abs(points).max(axis=0) == approx((1, 2, 0), abs=0.01)
    assert np.cov(points.T) == approx(np.diag([4 / 12, 16 / 12, 0]), abs=0.03)


def test_a_ring_lies_square_to_its_axis():
    points = cloud(shape="ring", radius=3, axis=(1, 2, -2))
    assert np.linalg.norm(points, axis=1) == approx(3, abs=1e-4)
    assert points @ (1, 2, -2) == approx(0, abs=1e-4)
    assert points.mean(axis=0) == approx(0, abs=0.06)


def test_a_cone_covers_its_solid_angle_evenly_and_jitter_changes_only_speed():
    points = started(1, burst=20_000, velocity=(0, 3, 4), spread=60, speed_jitter=0.2).particles().position
    speeds = np.linalg.norm(points, axis=1)
    cosines = points @ (0, 0.6, 0.8) / speeds
    assert np.quantile(cosines, [0, 0.5, 1]) == approx([0.5, 0.75, 1], abs=0.01)
    assert np.quantile(speeds, [0, 0.5, 1]) == approx([4, 5, 6], abs=0.03)
    assert abs(np.corrcoef(speeds, cosines)[0, 1]) < 0.03


def test_radial_speed_pushes_out_from_the_middle():
    points = started(0.5, burst=100, shape="ring", radius=1, radial_speed=4).particles().position
    assert np.linalg.norm(points[:, :2], axis=1) == approx(3, abs=1e-4)


@pytest.mark.parametrize("drag", [1e-7, 0.5, 20])
def test_drag_matches_small_steps_of_the_equation_of_motion(drag):
    position, velocity, dt = np.zeros(3), np.array([5.0, 0, 2]), 1e-4
    for _ in range(15_000):
        halfway = velocity + ((0, 0, -9.8) - drag * velocity) * dt / 2
        position, velocity = position + halfway * dt, velocity + ((0, 0, -9.8) - drag * halfway) * dt
    world = started(1.5, burst=1, velocity=(5, 0, 2), acceleration=(0, 0, -9.8), drag=drag, stretch=0.1)
    assert world.particles().position[0] == approx(position, abs=1e-4)
    assert world.buffers().styles["stretch"][0] == approx(velocity * 0.1, abs=1e-4)


@pytest.mark.parametrize("drag", [1e-3, 0.1, 1, 4, 15, 1e3, 1e6])
def test_drag_is_good_to_a_millionth_at_every_age(drag):
    particles = started(1.9, rate=499, velocity=(1, 0, 0), acceleration=(0, 1, 0), drag=drag).particles()
    age = particles.age[particles.age > 0.1].astype(float)
    coasted = -np.expm1(-drag * age) / drag
    expected = np.column_stack([coasted, (age - coasted) / drag])
    assert particles.position[particles.age > 0.1, :2] == approx(expected, rel=3e-6, abs=0)


def test_a_curve_of_many_uneven_keys_is_followed():
    times, sizes = np.linspace(0, 1, 200) ** 3, np.random.default_rng(0).uniform(1, 2, 200)
    keys = tuple(zip(times.round(5).tolist(), sizes.tolist(), strict=True))[10:]
    particles = started(1.99, rate=5003, scale_over_life=keys).particles()
    assert particles.scale == approx(np.interp(particles.age / 2, *np.transpose(keys)), abs=2e-3)


@pytest.mark.parametrize(
    ("age", "scale", "opacity", "color"),
    [
        (0, 0, 0, (1, 0, 0)),
        (0.2, 0.8, 0.5, (0.9, 0, 0.1)),
        (1, 4, 0.625, (0.5, 0, 0.5)),
        (1.5, 2.5, 0.3125, (0.25, 0, 0.75)),
    ],
)
def test_curves_are_straight_between_their_keys(age, scale, opacity, color):
    curves = {"scale_over_life": (0, 4, 1), "opacity_over_life": ((0, 0), (0.2, 1), (1, 0))}
    particles = started(age, burst=1, color_over_life=("#ff0000", "#0000ff"), **curves).particles()
    assert (particles.scale[0], 1 - particles.translucency[0]) == approx((scale, opacity), abs=1e-5)
    assert particles.color[0] == approx(color, abs=1e-5)


def test_a_particle_past_its_life_between_ticks_holds_its_final_values():
    particles = started(
        0.03, burst=1, lifespan=0.01, scale_over_life=(50, 0.01), opacity_over_life=(1, 0.5)
    ).particles()
    assert (particles.scale[0], particles.translucency[0]) == approx((0.01, 0.5), abs=1e-5)


@pytest.mark.parametrize(("frame_rate", "frame"), [(0, 4), (10, 12)])
def test_a_flipbook_plays_once_over_life_or_at_its_rate(frame_rate, frame):
    world = started(1.22, meshes={"m": Mesh(flipbook=(4, 2))}, mesh="m", burst=1, frame_rate=frame_rate)
    assert int(world.buffers().styles["frame"][0]) == frame


def test_random_frames_cover_the_flipbook():
    world = started(1, meshes={"m": Mesh(flipbook=(2, 2))}, mesh="m", burst=200, random_frame=True)
    assert set(world.buffers().styles["frame"].astype(int)) == {0, 1, 2, 3}


def test_sprites_turn_from_their_rotation_at_their_spin():
    rolls = np.degrees(started(0.5, burst=2000, rotation=30, rotation_jitter=10, spin=90).buffers().styles["roll"])
    assert (rolls.min(), rolls.max()) == approx((65, 85), abs=0.1)


def test_effects_that_use_no_styles_pay_for_none():
    buffers = started(1, rate=50, radius=1, velocity=(0, 0, 1), spread=20, scale_over_life=(1, 2)).buffers()
    assert (len(buffers.instances), len(buffers.rotations), len(buffers.styles)) == (50, 0, 0)


def test_a_play_multiplies_tint_size_and_rate_and_its_callees_inherit_them():
    scripts = {"outer": [hooks.CallPES(script="inner", pause=0.01)], "inner": [hooks.CreateParticle(emitter="burst")]}
    world = make_world(scripts=scripts)
    world.play_at("outer", (0, 0, 0), tint="#ff8000", size=3, rate=2.5)
    world.step(0.2)
    particles = world.particles()
    assert len(particles) == 25
    assert particles.scale == approx(3)
    assert particles.color == approx(np.tile((1, 128 / 255, 0), (25, 1)))


@pytest.mark.parametrize("motion", range(1, 13))
def test_a_tint_leaves_every_motion_law_as_it_was(motion):
    worlds = [make_world(PORTAL_DAT) for _ in range(2)]
    for world, tint in zip(worlds, (None, (1, 0, 0)), strict=True):
        world.play_at(NAMES[f"emitter_type_{motion}"], (1, 2, 3), QUARTER_TURN, tint=tint)
        run(world, 3)
    assert_same_particles(*map(snapshot, worlds))


def test_a_rate_can_change_without_a_gap_or_a_clump():
    world = started(0.25, rate=10)
    (handle,) = world.emitters()
    handle.rate = 100  # Halfway to the third birth.
    world.step(0.02)
    assert sorted(world.particles().age) == approx([0.005, 0.015, 0.07, 0.17], abs=1e-6)
    assert handle.rate == 100


@pytest.mark.parametrize(("multiplier", "births"), [(1, 100), (0.5, 50), (3, 300), (0, 0)])
def test_a_rate_multiplier_paces_retail_emitters_too(multiplier, births):
    world = make_world()
    world.create(Emitter("smoke", rate=multiplier))
    world.step(10.01)
    assert world.emitters()[0].emitted == births


def test_a_particle_with_no_lifespan_shows_its_final_values():
    world = started(burst=1, lifespan=0, scale_over_life=(1, 3), opacity_over_life=(1, 0.25))
    world.create(Emitter("it"))
    assert world.particles().scale.tolist() == [3]
    assert world.particles().translucency.tolist() == [0.75]


@pytest.mark.parametrize("motion", range(1, 13))
def test_size_scales_the_whole_effect_about_its_entity(motion):
    script = [hooks.CreateParticle(emitter=NAMES[f"emitter_type_{motion}"], offset=(1, 2, 3))]
    plain, tripled = (make_world(PORTAL_DAT, scripts={"it": script}) for _ in range(2))
    for world, size in ((plain, 1), (tripled, 3)):
        world.play_at("it", (0, 0, 0), QUARTER_TURN, size=size)
        run(world, 1)
    assert tripled.particles().position == approx(3 * plain.particles().position, abs=1e-4)
    assert tripled.particles().scale == approx(3 * plain.particles().scale)


@pytest.mark.parametrize(("rate", "counted", "burst"), [(0.01, 1, 1), (0.5, 5, 2), (2, 20, 8)])
def test_a_rate_multiplier_scales_totals_and_bursts_but_never_to_nothing(rate, counted, burst):
    emitters = {
        "counted": {"retail": {"max_particles": 50, "total_particles": 10}},
        "burst": {"retail": {"emitter_type": 0, "max_particles": 4, "initial_particles": 9}},
    }
    world = make_world(emitters=emitters)
    entity = world.create(Transform())
    handles = [world.emit(entity, name, rate=rate) for name in emitters]
    assert handles[1].live == burst
    world.step(10)
    assert [event.emitted for event in finished(world)] == [counted]


def test_keys_too_close_to_tell_apart_make_a_step():
    particles = started(1, burst=1, scale_over_life=((0, 0), (1e-320, 4), (1, 2))).particles()
    assert particles.scale[0] == approx(3)
