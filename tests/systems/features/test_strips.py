import math

import numpy as np
import pytest
from pytest import approx

from acecs import Collider, Emitter, Transform
from acecs.components import limits
from tests.kit import QUARTER_TURN, TICK, make_world, run

WHITE = np.full((2, 2, 4), 255, np.uint8)
RIBBON = {"ribbon": True, "rate": 10, "lifespan": 0.5}
ARC = {"burst": 1, "lifespan": 4, "velocity": [3, 0, 4], "acceleration": [0, 0, -10], "tail": 0.5}


def start(emitter, position=(0, 0, 0), mesh=None, **options):
    meshes = {"m": {"size": [2, 0.5]} | (mesh or {})}
    world = make_world(emitters={"it": {"mesh": "m"} | emitter}, meshes=meshes, textures={"t": WHITE}, **options)
    return world, place(world, position)


def place(world, position):
    return world.create(Transform(position), Emitter("it"))


def drive(world, entity, path, seconds, hertz=60):
    began = world.time
    for frame in range(1, round(seconds * hertz) + 1):
        world.move(entity, path(began + frame / hertz))
        world.step(1 / hertz)


def strands(world):
    """Each unbroken strip as the values at its joints, from its head, with positions in the host's space."""
    segments, origin, basis = world.strips()
    breaks = np.flatnonzero((segments["start"]["position"][1:] != segments["end"]["position"][:-1]).any(axis=1)) + 1
    joints = [np.append(each["start"], each["end"][-1]) for each in np.split(segments, breaks) if len(each)]
    return [
        {name: each[name] for name in each.dtype.names} | {"position": (each["position"] + np.array(origin)) @ basis.T}
        for each in joints
    ]


def east(time):
    return 4 * time, 0, 0


@pytest.mark.parametrize("seconds", [1.0, 1.05, 1.0 + 5 / 60])
def test_a_ribbon_runs_from_its_emitter_to_exactly_a_lifespan_behind(seconds):
    curves = {"width_over_life": [1, 0], "color_over_life": ["#ff0000", "#0000ff"], "opacity_over_life": [0.8, 0.4]}
    world, entity = start(RIBBON | curves, mesh={"texture": "t"})
    drive(world, entity, east, seconds)
    (ribbon,) = strands(world)
    along = (4 * seconds - ribbon["position"][:, 0]) / 2
    assert along[[0, -1]] == approx([0, 1], abs=1e-4)
    assert (np.diff(along) > 0).all()
    assert ribbon["u"] == approx(along, abs=1e-4)
    assert ribbon["width"] == approx(0.5 * (1 - along), abs=1e-4)
    assert ribbon["color"] == approx(np.column_stack([1 - along, 0 * along, along, 0.8 - 0.4 * along]), abs=1e-4)


def test_a_young_ribbon_begins_where_its_emitter_did_and_is_tapered_already():
    world, entity = start(RIBBON | {"width_over_life": [1, 0]})
    world.step(0.01)
    drive(world, entity, east, 0.05)
    assert strands(world)[0]["position"][[0, -1], 0] == approx([0.24, 0], abs=1e-6)
    assert strands(world)[0]["width"][[0, -1]] == approx([0.5, 0], abs=1e-4)


def test_curves_show_between_two_births():
    world, entity = start(RIBBON | {"rate": 2, "scale_over_life": [0, 1, 0]})
    drive(world, entity, east, 1)
    assert strands(world)[0]["width"].max() == approx(0.5, abs=0.01)


def test_six_births_round_a_circle_make_a_circle():
    world, entity = start(RIBBON | {"rate": 6, "lifespan": 0.9})
    drive(world, entity, lambda t: (2 * math.cos(math.tau * t), 2 * math.sin(math.tau * t), 0), 2.05)
    (ribbon,) = strands(world)
    middles = (ribbon["position"][1:] + ribbon["position"][:-1]) / 2
    assert np.linalg.norm(middles, axis=1) == approx(2, abs=0.006)
    assert np.einsum("ij,ij->i", ribbon["position"], ribbon["tangent"]) == approx(0, abs=0.01)


def test_a_ribbon_does_not_overshoot_where_its_emitter_turns_back():
    world, entity = start(RIBBON | {"lifespan": 2})
    drive(world, entity, lambda t: (4 - abs(8 * t - 4), 0, 0), 0.8)
    assert strands(world)[0]["position"][:, 0].max() == approx(4, abs=1e-3)


@pytest.mark.parametrize("duration", [0, 0.35], ids=["by the host", "by itself"])
def test_a_ribbon_that_stops_between_births_ends_where_its_emitter_was(duration):
    world, entity = start(RIBBON | {"duration": duration, "velocity": [0, 0, 1], "opacity_over_life": [1, 0]})
    drive(world, entity, east, 0.35)
    world.emitters(entity)[0].stop()
    drive(world, entity, east, 0.1)
    (ribbon,) = strands(world)
    assert (*ribbon["position"][0], ribbon["color"][0, 3]) == approx((1.4, 0, 0.1, 0.8), abs=1e-4)


def test_a_teleport_breaks_a_ribbon():
    world, entity = start(RIBBON | {"lifespan": 2})
    drive(world, entity, east, 0.5)
    world.move(entity, (2, 50, 0), teleport=True)
    assert [set(each["position"][:, 1]) for each in strands(world)] == [{0}]
    drive(world, entity, lambda t: (4 * t, 50, 0), 0.5)
    assert [set(each["position"][:, 1]) for each in strands(world)] == [{50}, {0}]


def test_a_ribbon_at_rest_drains_into_its_emitter():
    world, entity = start(RIBBON | {"opacity_over_life": [1, 0]})
    drive(world, entity, east, 1)
    run(world, 0.3)
    (ribbon,) = strands(world)
    assert ribbon["position"][[0, -1], 0] == approx([4, 3.2], abs=1e-4)
    assert ribbon["color"][[0, -1], 3] == approx([0.4, 0], abs=1e-4)
    run(world, 0.3)
    assert strands(world) == []


def test_each_emitter_has_its_own_ribbon_whose_particles_may_move_and_die_out_of_turn():
    world, _ = start(RIBBON | {"rate": 50, "lifespan_jitter": 0.3, "velocity": [0, 0, 2]})
    place(world, (1, 0, 0))
    run(world, 2)
    assert sorted(tuple(set(each["position"][:, 0])) for each in strands(world)) == [(0,), (1,)]
    for _ in range(30):
        world.step(1 / 100)
        for each in strands(world):
            assert (np.diff(each["position"][:, 2]) > 0).all()
            assert each["position"][-1, 2] > 0.9


@pytest.mark.parametrize(
    ("mesh", "ends"), [({}, [0.5, 0.5]), ({"texture": "t"}, [0, 1]), ({"texture": "t", "repeat": True}, [0, 3])]
)
def test_a_texture_is_stretched_or_repeated_and_the_dot_is_a_soft_line(mesh, ends):
    world, entity = start(RIBBON | {"lifespan": 1.5}, mesh=mesh)
    drive(world, entity, east, 2)
    assert strands(world)[0]["u"][[0, -1]] == approx(ends, abs=1e-4)


@pytest.mark.parametrize(("seconds", "tail"), [(0.01, 0.5), (0.3, 0.5), (1.21, 0.5), (3.5, 3)])
def test_a_tail_lies_along_the_path_for_its_seconds(seconds, tail):
    world, _ = start(ARC | {"tail": tail})
    world.step(seconds)
    x, _, z = strands(world)[0]["position"].T
    assert x[[0, -1]] == approx([3 * seconds, 3 * max(seconds - tail, 0)], abs=0.01)
    assert z == approx(4 * x / 3 - 5 * (x / 3) ** 2, abs=0.005)


def test_a_tail_runs_from_its_sprite_through_the_rest_of_the_curves():
    world, _ = start(ARC | {"opacity_over_life": [1, 0], "scale_over_life": [2, 1]})
    world.step(1)
    (tail,) = strands(world)
    assert tail["color"][[0, -1], 3] == approx([0.75, 0], abs=1e-5)
    assert tail["width"][[0, -1]] == approx([0.875, 0.5])
    assert tail["u"][[0, -1]] == approx([0.5, 1])


def test_a_tail_moves_with_a_particle_that_follows_and_stays_with_one_that_does_not():
    for follow, shift in (True, 1000), (False, 0):
        world, entity = start(ARC | {"follow": follow})
        run(world, 0.75)
        world.move(entity, (0, 1000, 0))
        run(world, 0.25)
        assert strands(world)[0]["position"][:, 1] == approx(shift, abs=1e-3)


@pytest.mark.parametrize("emitter", [ARC, RIBBON | {"velocity": [3, 0, 0], "rate": 7}], ids=["tail", "ribbon"])
def test_a_strip_that_follows_turns_with_its_entity(emitter):
    world, entity = start(emitter | {"follow": True})
    run(world, 1.05)
    world.move(entity, (0, 0, 0), QUARTER_TURN)
    x, y, _ = strands(world)[0]["position"].T
    assert x == approx(0, abs=1e-5)
    assert np.ptp(y) == approx(1.5, abs=0.01)


def test_a_tail_keeps_the_path_of_a_bounce():
    world, _ = start(ARC | {"collide": {"bounce": 1}})
    world.create(Transform(), Collider.plane())
    world.step(1.05)
    x, _, z = strands(world)[0]["position"].T
    flown = x / 3 % 0.8
    assert x[[0, -1]] == approx([3.15, 1.65], abs=0.01)
    assert z == approx(4 * flown - 5 * flown**2, abs=0.03)


def test_each_particle_that_trails_a_ribbon_has_its_own():
    rocket = {"burst": 5, "radius": 0.01, "radial_speed": 4, "lifespan": 2, "trail": "ribbon"}
    world = make_world(emitters={"rocket": rocket, "ribbon": RIBBON | {"rate": 50}})
    world.play_at("rocket", (0, 0, 0))
    world.step(1.01)
    assert len(strands(world)) == 5
    for each in strands(world):
        radii = np.linalg.norm(each["position"], axis=1)
        assert radii[[0, -1]] == approx([4, 2.08], abs=0.011)
        assert np.ptp(each["position"] / radii[:, None], axis=0) == approx(0, abs=1e-4)


def test_a_burst_draws_a_ribbon_through_the_host_s_points():
    world = make_world(emitters={"it": {"ribbon": True}})
    world.burst("it", [(0, 0, 0), (1, 0, 1), (2, 0, 0)])
    (ribbon,) = strands(world)
    assert ribbon["position"][[0, -1], 0] == approx([2, 0])
    assert np.linalg.norm(ribbon["position"] - (1, 0, 0), axis=1) == approx(1, abs=1e-3)


def shine(beam, target=(4, 0, 3), **fields):
    world = make_world(emitters={"it": {"burst": 1, "lifespan": 2, "beam": beam} | fields})
    return world, world.play_at("it", (0, 0, 0), target=target)


def test_a_beam_has_colour_and_width_along_it_and_scale_and_opacity_by_age():
    curves = {"color_over_life": ["#ff0000ff", "#0000ff00"], "width_over_life": [2, 0]}
    world, _ = shine({"segments": 2}, **curves, scale_over_life=[4, 0], opacity_over_life=[1, 0])
    world.step(0.5)
    (beam,) = strands(world)
    assert beam["position"] == approx(np.array([[0, 0, 0], [2, 0, 1.5], [4, 0, 3]]))
    assert beam["width"] == approx([1.5, 0.75, 0], abs=1e-6)
    assert beam["color"] == approx(np.array([[1, 0, 0, 0.75], [0.5, 0, 0.5, 0.375], [0, 0, 1, 0]]), abs=1e-6)


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("target", [(10, 0, 0), (0, 0, 10)])
def test_the_joints_of_a_beam_stray_by_up_to_its_jitter_and_its_ends_do_not(flat, target):
    world, _ = shine({"segments": 20, "jitter": 0.5}, target, burst=200, flat=flat)
    strays = np.array([each["position"] for each in strands(world)]) - np.linspace((0, 0, 0), target, 21)
    assert strays[:, [0, -1]] == approx(0, abs=1e-5)
    assert strays @ target == approx(0, abs=1e-4)
    assert 0.4 < np.linalg.norm(strays, axis=2).max() <= 0.5
    assert strays[..., 1].any() != flat


def test_a_beam_that_follows_joins_two_moving_entities_even_at_49_km():
    world = make_world(emitters={"it": {"burst": 1, "beam": {"jitter": 0.3}, "follow": True}})
    one, other = (world.create(Transform((49_000, y, 0))) for y in (0, 5))
    world.play(one, "it", target=other)
    world.step(0.1)
    ends = np.array([[49_001.001, 0, 2], [49_003.002, 4, 1]])
    world.move_many([one, other], ends)
    assert strands(world)[0]["position"][[0, -1]] == approx(ends, abs=1e-4)


@pytest.mark.parametrize("target", [None, (0, 0, 0)])
def test_a_beam_with_nowhere_to_go_draws_nothing(target):
    assert strands(shine(True, target)[0]) == []


@pytest.mark.parametrize(("emitter", "sprites"), [(RIBBON, 0), ({"burst": 1, "beam": True}, 0), (ARC, 1)])
def test_only_a_tail_s_particles_are_sprites_too(emitter, sprites):
    world, _ = start(emitter)
    assert (len(world.buffers().instances), len(world.particles()), world.stats.particles) == (sprites, 1, 1)


def test_segments_carry_the_mesh_layer_and_order_and_take_the_play_s_tint_and_size():
    world = make_world(emitters={"it": ARC | {"order": 7}})
    world.play_at("it", (0, 0, 0), tint=(1, 0.5, 0), size=2, layer=3)
    world.step(0.2)
    segment = world.strips().segments[0]
    assert (world.meshes[segment["mesh"]], segment["layer"], segment["order"]) == (None, 3, 7)
    assert (segment["start"]["width"], *segment["start"]["color"]) == approx((0.5, 1, 0.5, 0, 1))


BUSY = {"velocity": [0, 0, 2], "spread": 20, "drag": 1, "lifespan": 1, "rate": 23, "colors": ["#ff0000", "#00ff00"]}
KINDS = pytest.mark.parametrize("kind", [{"ribbon": True}, {"tail": 0.3}], ids=["ribbon", "tail"])


def values(world, shift=0):
    rows = [np.column_stack([each["position"] - shift, each["width"], each["color"]]) for each in strands(world)]
    return np.vstack(sorted(rows, key=lambda each: each[0, 2]))


@KINDS
def test_strips_are_the_same_at_any_frame_rate_and_at_49_km(kind):
    found = []
    for hertz, threads, far in (60, 1, 0), (4, 2, 0), (144, 1, 49_000):
        world, entity = start(BUSY | kind, threads=threads)  # Its random numbers go by where it is made.
        world.move(entity, (far, far, 0), teleport=True)
        run(world, 2, 4)
        drive(world, entity, lambda t, far=far: (far + 4 * (t - 2), far, 0), 1.5, hertz)
        found.append(values(world, (far, far, 0)))
    assert found[1] == approx(found[0], abs=1e-4)
    assert found[2] == approx(found[0], abs=1e-3)


@KINDS
def test_a_snapshot_restores_strips_exactly(kind):
    world, entity = start(BUSY | kind)
    drive(world, entity, east, 0.7)
    saved, found = world.snapshot(), []
    for _ in range(2):
        world.restore(saved)
        drive(world, entity, east, 0.2)
        found.append(values(world))
    assert np.array_equal(*found)


@KINDS
def test_a_prewarm_gives_the_strips_of_a_run(kind):
    worlds = [make_world(emitters={"it": BUSY | kind}, setups={"s": {"default_script": "it"}}) for _ in range(2)]
    for world in worlds:
        world.step(0)
    worlds[0].prewarm(worlds[0].spawn("s"), 45 * TICK)
    worlds[1].spawn("s")
    worlds[1].step(45 * TICK)
    assert values(worlds[0]) == approx(values(worlds[1]), abs=1e-4)


@KINDS
def test_strips_are_whole_across_a_long_run_and_a_long_way(kind):
    world, entity = start({"rate": 5, "lifespan": 1, "velocity": [0, 0, 1]} | kind)
    for _ in range(40):
        drive(world, entity, lambda t: (30 * t, 0, 0), 1, 4)
        x = np.vstack([each["position"] for each in strands(world)])[:, 0] - 30 * world.time
        assert -31 < x.min() <= x.max() < 0.01


def test_strips_out_of_range_are_left_out():
    world, _ = start(ARC)
    world.step(0.5)
    world.viewer = (500, 0, 0)
    world.step(0.5)
    assert strands(world) == []
    world.viewer = (0, 0, 0)
    assert strands(world)[0]["position"][[0, -1], 0] == approx([3, 1.5], abs=0.01)


def test_strips_come_with_the_host_s_axes():
    world, _ = start(ARC, up="y", units_per_meter=100)
    world.step(0.4)
    assert strands(world)[0]["position"][0] == approx([120, 80, 0], abs=0.01)


def test_segments_past_the_limit_are_left_out_and_counted():
    world, _ = start(ARC | {"burst": 70_000})
    world.step(0.6)
    assert (len(world.strips().segments), world.stats.cut) == (limits.STRIP_SEGMENTS, 1)


def test_a_path_that_numbers_cannot_hold_still_gives_few_segments():
    wild = {"orbit": 1e6, "radial_acceleration": 1e6, "tangential_acceleration": 1e6}
    world = make_world(emitters={"it": {"rate": 20, "lifespan": 5, "radius": 1, "tail": 0.1} | wild})
    world.create(Emitter("it", size=1000))
    world.step(4)
    assert 0 < len(world.strips().segments) <= 80 * 32 * 6


def ends_of_segments(world):
    segments = world.strips().segments
    return np.concatenate([segments[end]["position"] for end in ("start", "end")]) + world.strips().origin


def test_a_tail_runs_out_into_the_point_of_its_hit():
    shot = {"burst": 1, "velocity": (0, 0, -5), "lifespan": 3, "tail": 0.5, "collide": {"die": True}, "on_death": "dot"}
    world = make_world(emitters={"shot": shot})
    world.create(Collider.plane())
    world.play_at("shot", (0, 0, 5))
    world.step(1.1)
    for left in 2, 1.5, 1, 0.5:
        heights = ends_of_segments(world)[:, 2]
        assert (heights.min(), heights.max()) == approx((0, left), abs=0.1)
        assert sorted(world.particles().scale) == [0, 1]
        world.step(0.1)
    world.step(0.01)
    assert (len(world.strips().segments), len(world.particles())) == (0, 1)


@pytest.mark.parametrize("rate", [8, 60])
def test_a_ribbon_of_water_keeps_touching_the_floor(rate):
    water = {"rate": rate, "velocity": (2, 0, 0), "acceleration": (0, 0, -10), "lifespan": 3, "ribbon": True}
    world = make_world(emitters={"water": water | {"collide": {"die": True}}})
    world.create(Collider.plane())
    world.play_at("water", (0, 0, 5))
    world.step(1.01)
    for _ in range(60):
        ends = ends_of_segments(world)
        assert ends[ends[:, 2].argmin()] == approx((2, 0, 0), abs=2e-3)
        world.step(1 / 71)
