"""Velocity, root motion, and the queue of links."""

import math
import struct

import numpy as np
import pytest

import acecs
from acecs import AnimationDone, Collider, Transform, Velocity, World
from tests.invariants import check_tables
from tests.kit import TICK, assert_same_particles, make_world, run, snapshot, sounds
from tests.live import CORNER, FIGURE, LIVE, LIVE_CELL, LIVE_PORTAL


def frames(z, count=1, **more):
    return {"frames": [{"parts": [{"origin": [0, 0, z]}], **more}] * count}


def walker():
    link = {"animation": "link"}
    table = {
        "rests": {"NonCombat": "Ready", "Magic": "Ready"},
        "cycles": [
            *({"stance": stance, "clips": {"animation": "stand"}} for stance in ("NonCombat", "Magic")),
            {"state": "WalkForward", "clips": {"animation": "walk"}},
            {"state": "RunForward", "clips": {"animation": "stand"}, "velocity": [0, 6, 0]},
            {"state": "Dead"},
        ],
        "links": [
            *({"to": to, "clips": link} for to in ("RunForward", "Magic", "Wave", "Dead")),
            {"state": "RunForward", "to": "Ready", "clips": link},
            {"stance": "Magic", "to": "NonCombat", "clips": link},
        ],
        "modifiers": [
            {"command": "TurnRight", "omega": [0, 0, -1]},
            {"command": "SideStepRight", "velocity": [3, 0, 0]},
        ],
    }
    animations = {
        "stand": frames(1),
        "walk": frames(1, 7, root={"origin": [0, 0.1, 0]}),
        "link": frames(2, 12) | {"hooks": [{"frame": 9, "type": "Sound", "wave": "thud"}]},
    }
    setups = {"man": {"parts": [{"origin": [0, 0, 9]}], "motion_table": "t"}}
    return make_world(animations=animations, motion_tables={"t": table}, setups=setups)


def walking(world, command="WalkForward", speed=1, **options):
    man = world.spawn("man", **options)
    world.step(TICK / 2)
    world.set_state(man, root_motion=True)
    assert world.play_motion(man, command, speed=speed)
    return man, world.get(man, Transform)


def links_played(world):
    world.events()
    world.step(30)
    check_tables(world)
    return sum(isinstance(event, AnimationDone) for event in world.events())


@pytest.mark.parametrize(
    ("commands", "links"),
    [
        (["RunForward", "Ready"] * 30, 2),
        (["RunForward", "Ready", "RunForward"], 1),
        (["Magic", "NonCombat"] * 30, 2),
        (["Wave", "NonCombat", "Magic", "NonCombat"], 1),
        (["RunForward", "Ready", "Wave", "RunForward"], 4),
        (["Wave"] * 3, 3),
    ],
)
def test_a_command_that_is_waiting_cancels_the_links_after_it(commands, links):
    world = walker()
    man = world.spawn("man")
    assert all(world.play_motion(man, command) for command in commands)
    assert links_played(world) == links


@pytest.mark.parametrize("options", [{"hidden": True}, {"cell": 0}])
def test_appearing_drops_the_links(options):
    world = walker()
    man = world.spawn("man", **options)
    world.play_motion(man, "RunForward")
    world.set_state(man, hidden=False)
    world.move(man, (0, 0, 0), cell=1)
    assert world.parts(man).position[0, 2] == 1
    world.step(1)
    assert sounds(world) == []


def test_a_cycle_with_no_clips_shows_the_placement():
    world = walker()
    man = world.spawn("man")
    heights = []
    for command in "Dead", "Ready":
        assert world.play_motion(man, command)
        run(world, 1)
        heights.append(world.parts(man).position[0, 2])
    assert heights == [9, 1]


def test_a_deleted_holder_takes_what_it_holds_out_of_the_world():
    world = World(acecs.load(LIVE_PORTAL))
    sword = world.spawn(0x02000A02, cell=0)
    assert world.attach(sword, world.spawn(FIGURE, cell=1, guid=5), location="RightHand")
    world.step(1)
    assert world.stats.particles
    world.feed(struct.pack("<2IH2x", 0xF747, 5, 0))
    assert world.parts(sword).no_draw.all() and not world.stats.particles


@pytest.mark.parametrize(("speed", "scale"), [(1, 1), (-1, 1), (3, 2)])
def test_root_frames_carry_it_along_its_heading(speed, scale):
    world = walker()
    _, transform = walking(world, speed=speed, scale=scale, rotation=-90)
    world.step(60 * TICK)
    assert transform.position == pytest.approx((6 * speed * scale, 0, 0), abs=0.01)


def test_without_root_motion_it_walks_on_the_spot():
    world = walker()
    man, transform = walking(world)
    world.set_state(man, root_motion=False)
    world.step(2)
    assert transform.position == (0, 0, 0)


def test_modifiers_add_to_the_cycle_until_they_are_stopped():
    world = walker()
    man, transform = walking(world, "RunForward")
    assert world.play_motion(man, "SideStepRight", speed=-1)
    world.step(30 * TICK)
    assert transform.position == pytest.approx((-3, 6, 0))
    assert world.play_motion(man, "SideStepRight", speed=0) and world.play_motion(man, "Ready")
    assert world.play_motion(man, "TurnRight")
    world.step(30 * TICK)
    assert (*transform.position, *transform.rotation) == pytest.approx((-3, 6, 0, math.cos(0.5), 0, 0, -math.sin(0.5)))


def test_root_frames_and_modifiers_are_read_as_ace_reads_them():
    assets, expected = acecs.load(LIVE_PORTAL), LIVE["read_by_ace"]
    table = assets.motion_table(0x09000E01)
    (walk,) = (cycle.clips[0].animation for cycle in table.cycles if cycle.state == acecs.MotionCommand.WalkForward)
    roots = [
        {"Origin": [*pose.root.origin], "Orientation": [*pose.root.rotation]} for pose in assets.animation(walk).frames
    ]
    assert roots == expected["root_frames"]
    found = {str((m.stance & 0xFFFF) << 16 | m.command & 0xFFFF): [[*m.velocity], [*m.omega]] for m in table.modifiers}
    assert found == {key: [each["Velocity"], each["Omega"]] for key, each in expected["modifiers"].items()}


@pytest.mark.parametrize(("start", "end"), [(0, 3), (2, 3), (5, 5), (-5, -5)])
def test_it_keeps_to_the_ground_unless_it_is_above_or_below_it(start, end):
    world = walker()
    world.create(Transform((-5, 0, 0)), Collider.heights([[0, 5], [0, 5]], 10))
    _, transform = walking(world, position=(0, 0, start))
    world.step(60 * TICK)
    assert transform.position == pytest.approx((0, 6, end))


def test_it_walks_over_a_landblock_and_changes_cell():
    world = World(acecs.load(LIVE_PORTAL, LIVE_CELL))
    world.load_landblock(0xC659, scenery=False, surroundings=True)
    terrain, heights = world.assets.landblock(0xC659).terrain, set()
    man = world.spawn(FIGURE, (3, 5, terrain.height(3, 5)), -35, cell=0xC6590001)
    handle, world.visible_cells = world.emit(man, 0x32000A10), {0xC6590001}
    world.set_state(man, root_motion=True)
    world.play_motion(man, "WalkForward")
    for _ in range(40):
        world.step(1)
        x, y, z = np.subtract(world.get(man, Transform).position, CORNER)
        assert z == pytest.approx(terrain.height(x, y))
        heights.add(round(z))
    assert len(heights) > 1 and handle and man not in world.particles().entity


def test_it_comes_to_rest_at_its_goal_in_the_same_tick_at_any_frame_rate():
    for hertz in 0.25, 144:
        world = walker()
        man, transform = walking(world, "RunForward")
        world.approach(man, (6.5, 0, 0), within=0.6)
        run(world, 4, hertz)
        assert transform.position == pytest.approx((5.9, 0, 0))
        # 30 frames of 0.2 m, and then the 12 of the link back to rest.
        assert [e.time for e in world.events() if isinstance(e, AnimationDone)][-1] == pytest.approx(42 * TICK)


def test_a_jump_lands():
    world = walker()
    world.create(Transform((-5, -5, 0)), Collider.heights([[0, 0], [0, 0]], 100))
    man, transform = walking(world, "Ready")
    world.add(man, Velocity((1, 0, 5), acceleration=(0, 0, -10)))
    world.step(5)
    assert transform.position == pytest.approx((1, 0, 0), abs=0.04)


def test_a_velocity_flies_a_parabola_facing_along_it():
    world = make_world(up="y", units_per_meter=2)
    world.step(TICK / 2)
    velocity, transform, t = Velocity((0, 10, -10), acceleration=(0, -10, 0), face=True), Transform(), 60 * TICK
    entity = world.create(transform, velocity)
    world.step(t)
    assert (*transform.position, *velocity.linear) == pytest.approx(
        (0, 10 * t - 5 * t * t, -10 * t, 0, 10 - 10 * t, -10)
    )
    assert transform.rotation == pytest.approx(acecs.turn(-45, (1, 0, 0)), abs=1e-4)
    world.remove(entity, Velocity)
    world.step(1)
    assert transform.position[2] == pytest.approx(-10 * t)


def test_a_velocity_turns_and_is_capped():
    world = make_world()
    world.step(TICK / 2)
    world.create(transform := Transform(), Velocity((99, 0, 0), angular=(0, 0, 1), max_speed=2))
    world.step(t := 30 * TICK)
    assert (*transform.position, *transform.rotation) == pytest.approx((2 * t, 0, 0, *acecs.turn(math.degrees(t))))


def test_a_flying_emitter_leaves_the_same_trail_at_any_frame_rate():
    trails = []
    for hertz in 7, 144:
        world = make_world()
        world.create(Velocity((5, 0, 5), acceleration=(0, 0, -9)), acecs.Emitter("stream"))
        run(world, 1, hertz)
        trails.append(snapshot(world))
    assert_same_particles(*trails)
