"""Motion commands on entities."""

import numpy as np
import pytest

import acecs
from acecs import AnimationDone, World, hooks
from acecs.components import limits
from tests.assets.land_samples import IDS, LAND, LAND_PORTAL, close
from tests.invariants import chain, check_tables
from tests.kit import TICK, make_world, run, snapshot

CASTER, MOTION = IDS["setup_caster"], LAND["motion"]


@pytest.fixture
def world():
    with World(acecs.load(LAND_PORTAL)) as world:
        yield world
        check_tables(world)


def owner_of(world, entity):
    return world._state.objects[world._entities.bindings[entity].row]


def clips_of(world, entity):
    clips, ids = world._state.clips, world._engine.catalog.animation_ids
    rows = [clips[row] for row in chain(clips, owner_of(world, entity).first_clip)]
    return [[ids[clip.first_frame], clip.low, clip.high, clip.rate] for clip in rows]


@pytest.mark.parametrize("case", MOTION["runs"], ids=lambda case: case["name"])
def test_commands_queue_their_clips(world, case):
    caster = world.spawn(CASTER)
    assert all(world.play_motion(caster, command) for command in case["commands"])
    assert clips_of(world, caster) == case["clips"]
    owner = owner_of(world, caster)
    assert not case["commands"] or [owner.stance, owner.motion_state, owner.motion_speed] == case["state_after"]


@pytest.mark.parametrize("case", MOTION["requests"], ids=lambda case: case["name"])
def test_each_request_replaces_the_loop_or_changes_nothing(world, case):
    caster, (stance, state, speed) = world.spawn(CASTER), case["state"]
    assert world.play_motion(caster, state, stance, speed)
    world.step(5)
    before = clips_of(world, caster)
    assert world.play_motion(caster, case["command"], speed=case["speed"]) == case["accepted"]
    assert clips_of(world, caster) == (case["clips"] or before)


@pytest.mark.parametrize("hertz", [7, 144])
def test_a_cast_lights_the_hand_and_returns_to_idle(hertz):
    traces, hook = [], MOTION["cast_hook"]
    world = World(acecs.load(LAND_PORTAL), trace=traces.append)
    caster = world.spawn(CASTER, (10, 20, 30))
    assert world.play_motion(caster, "MagicBlast", stance="magic")
    assert world.play_motion(caster, acecs.MotionCommand.Ready)
    run(world, 2, hertz)
    fired = next(each for each in traces if isinstance(each.hook, hooks.CreateParticle))
    assert (fired.hook.emitter, fired.hook.part) == (hook["definition"], hook["part"])
    assert close(np.subtract(fired.anchor, (10, 20, 30)), hook["anchor"])
    assert fired.time == pytest.approx((8 + hook["frame"]) * TICK)  # The stance's eight frames come first.
    done = [event.animation for event in world.events() if isinstance(event, AnimationDone)]
    assert done == [IDS[f"animation_{name}"] for name in ("magic_enter", "cast", "recover")]
    assert clips_of(world, caster) == [[IDS["animation_magic_idle"], 0, 15, 20]]


def test_a_command_waits_for_the_clip_that_is_playing(world):
    caster = world.spawn(CASTER)
    world.play_motion(caster, "Wave")
    world.step(0.3)
    cursor = owner_of(world, caster).cursor
    world.play_motion(caster, "Sitting")
    assert owner_of(world, caster).cursor == cursor > 5
    assert [clip[0] for clip in clips_of(world, caster)] == [
        IDS[f"animation_{n}"] for n in ("wave", "sit_down", "seated")
    ]


def test_a_command_that_is_refused_in_a_stance_does_not_enter_it(world):
    caster = world.spawn(CASTER)
    before = clips_of(world, caster)
    assert not world.play_motion(caster, "Wave", "Magic")
    assert not world.play_motion(caster, "Wave", speed=0)
    assert clips_of(world, caster) == before
    assert not world.play_motion(world.spawn(IDS["setup_lamp"]), "Wave")
    assert not world.play_motion(None, "Wave")
    assert world.stats.missing == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["Wav"], "did you mean 'Wave'"), (["Wave", "Ready"], "not a stance"), (["Wave", None, np.nan], "speed")],
)
def test_a_bad_argument_is_named(world, arguments, message):
    with pytest.raises(ValueError, match=message):
        world.play_motion(world.spawn(CASTER), *arguments)


def test_a_motion_takes_over_from_the_hosts_own_clips(world):
    caster = world.spawn(CASTER)
    world.animate(caster, IDS["animation_wave"], IDS["animation_walk"])
    assert world.play_motion(caster, "Ready", speed=2)
    assert clips_of(world, caster) == [[IDS["animation_idle"], 0, 19, 30]]


def test_a_snapshot_holds_the_stance_and_the_clips(world):
    caster = world.spawn(CASTER)
    world.play_motion(caster, "Magic")
    saved, results = world.snapshot(), []
    for _ in range(2):
        world.restore(saved)
        assert world.play_motion(caster, "MagicBlast")
        world.step(0.8)
        results.append(snapshot(world))
        world.play_motion(caster, "NonCombat")
    assert len(results[0])
    assert np.array_equal(*results)


def test_the_queue_of_clips_is_bounded(world):
    caster = world.spawn(CASTER)
    assert sum(world.play_motion(caster, "Wave") for _ in range(limits.CLIPS + 5)) == limits.CLIPS - 1
    assert world.stats.cut == 6


def test_a_table_takes_the_place_of_the_default_animation_and_a_server_may_give_another():
    world = make_world(
        LAND_PORTAL,
        animations={"own": {"frames": [{}]}},
        setups={
            "plain": {"default_animation": "own"},
            "both": {"default_animation": "own", "motion_table": MOTION["table"]},
            "lost": {"default_animation": "own", "motion_table": 0x0900FFFF},
        },
    )
    plain, both, lost = (world.spawn(name) for name in ("plain", "both", "lost"))
    assert [clips_of(world, each)[0][0] for each in (plain, both, lost)] == ["own", IDS["animation_idle"], "own"]
    assert world.stats.missing == 0
    assert not world.play_motion(lost, "Wave")
    assert world.stats.missing == 1
    world.set_state(plain, motion_table=MOTION["table"])
    assert clips_of(world, plain) == clips_of(world, both)
    assert clips_of(world, world.spawn("plain", motion_table=MOTION["table"])) == clips_of(world, both)
    assert world.play_motion(plain, "Wave")
    world.set_state(both, motion_table=None)
    assert not world.play_motion(both, "Wave")


def test_a_reload_starts_the_new_table(world):
    caster = world.spawn(CASTER)
    world.play_motion(caster, "Magic")
    table = {"cycles": [{"clips": {"animation": IDS["animation_walk"]}}]}
    world.reload(acecs.load(LAND_PORTAL, acecs.Pack(motion_tables={MOTION["table"]: table})))
    assert clips_of(world, caster) == [[IDS["animation_walk"], 0, 19, 30]]
    assert (world.play_motion(caster, "Ready"), world.play_motion(caster, "Magic")) == (True, False)
