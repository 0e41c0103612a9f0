import pytest
from pytest import approx

from acecs import DefaultScript, Emitter, EmitterDef, Setup, Transform, hooks
from acecs.components import limits
from tests.kit import BRAZIER, TICK, make_world, run, sounds

TWO_BEATS = [hooks.Sound(wave="first"), hooks.Sound(time=1, wave="second")]


def playing(script, **rest):
    world = make_world(scripts={"it": script} | rest.pop("scripts", {}), **rest)
    entity = world.create(Transform())
    assert world.play(entity, "it")
    return world, entity


def test_playing_runs_only_the_hooks_at_its_start():
    world, _ = playing(TWO_BEATS)
    assert sounds(world) == [(0, "first")]


def test_a_second_play_replaces_the_first():
    world, entity = playing(TWO_BEATS)
    run(world, 0.5)
    world.play(entity, "it")
    run(world, 2)
    heard = sounds(world)
    assert [wave for _, wave in heard] == ["first", "first", "second"]
    assert heard[-1][0] == approx(1.5, abs=TICK)


def test_plays_of_different_scripts_overlap():
    world, entity = playing(TWO_BEATS, scripts={"other": [hooks.Sound(time=0.2, wave="other")]})
    world.play(entity, "other")
    run(world, 2)
    assert [wave for _, wave in sounds(world)] == ["first", "other", "second"]


def test_a_second_play_drops_the_timers_and_callees_of_the_first():
    script = [hooks.CallPES(script="late"), hooks.CallPES(script="late", pause=0.3)]
    world, entity = playing(script, scripts={"late": [hooks.Sound(time=1, wave="late")]})
    world.step(0)
    world.play(entity, "it")
    run(world, 6)
    assert len(sounds(world)) == 2


def test_playing_an_endless_emitter_again_does_not_double_it():
    world = make_world()
    entity = world.create(Transform())
    for _ in range(5):
        world.play(entity, "stream")
        run(world, 0.2)
    run(world, 2)
    assert world.stats.emitters == 1


def test_the_brazier_follows_its_script():
    world = make_world(BRAZIER)
    entity = world.spawn("brazier")
    counts = {}
    for time in (0.4, 2.0, 3.99, 4.6, 6.9, 7.5):
        world.step(time - world.time)
        counts[time] = sum(each.live for each in world.emitters(entity) if each.asset == "embers")
    assert counts == {
        0.4: 0,
        2.0: approx(480, abs=30),
        3.99: approx(0, abs=3),
        4.6: approx(238, abs=8),
        6.9: 0,
        7.5: approx(198, abs=14),
    }


@pytest.mark.parametrize(
    ("second", "serials", "particles"),
    [
        (hooks.CreateParticle(time=0.1, emitter="dot", id=4), [2], 1),
        (hooks.CreateParticle(time=0.1, emitter="dot", id=0), [1, 2], 2),
        (hooks.CreateParticle(time=0.1, emitter=0x32000001, id=4), [], 0),
        (hooks.CreateBlockingParticle(time=0.1, emitter="dot", id=4), [1], 1),
        (hooks.CreateBlockingParticle(time=0.1, emitter="dot", id=5), [1, 2], 2),
        (hooks.StopParticle(time=0.1, id=4), [1], 1),
        (hooks.DestroyParticle(time=0.1, id=4), [], 0),
        (hooks.DestroyParticle(time=0, id=4), [], 0),
        (hooks.DestroyParticle(time=0.1, id=5), [1], 1),
    ],
)
def test_emitter_ids(second, serials, particles):
    world, entity = playing([hooks.CreateParticle(emitter="dot", id=4), second])
    run(world, 0.5)
    assert [each.serial for each in world.emitters(entity)] == serials
    assert world.stats.particles == len(world.particles()) == particles
    assert world.stats.out_of_range == 0


def test_id_zero_cannot_be_stopped_or_destroyed():
    world, entity = playing(
        [hooks.CreateParticle(emitter="stream"), hooks.StopParticle(id=0), hooks.DestroyParticle(id=0)]
    )
    run(world, 0.2)
    assert [each.stopped for each in world.emitters(entity)] == [False]


@pytest.mark.parametrize(("static", "first_tick_births"), [(False, 0), (True, 1)])
def test_statics_run_scripts_before_emitters_and_dynamics_after(static, first_tick_births):
    by_distance = {"retail": {"emitter_type": 2, "max_particles": 5}}
    world = make_world(emitters={"it": by_distance}, setups={"thing": Setup(default_script="it")})
    world.spawn("thing", static=static)
    world.step(0)
    assert world.stats.particles == first_tick_births


def test_a_static_with_no_default_script_takes_a_host_play_but_no_queued_one():
    world = make_world(scripts={"it": TWO_BEATS}, setups={"rock": Setup()})
    rock = world.spawn("rock", static=True)
    assert (world.play(rock, "it", queue=True), world.play(rock, "it")) == (False, True)
    run(world, 2)
    assert len(sounds(world)) == 2


def test_an_object_in_no_cell_waits_until_it_has_one():
    world = make_world(scripts={"it": TWO_BEATS}, setups={"sword": Setup(default_script="it")})
    sword = world.spawn("sword", cell=0)
    run(world, 0.5)
    assert sounds(world) == []
    world.move(sword, (1, 1, 0), cell=0x01010001)
    run(world, 1)
    assert len(sounds(world)) == 2


RUNAWAYS = {
    "no delay": [hooks.CallPES(script="it")],
    "next to no delay": [hooks.CallPES(time=1e-9, script="it")],
    "doubling": [hooks.CallPES(time=0.001, script="it")] * 2,
    "doubling by timers": [hooks.CallPES(script="it", pause=0.01)] * 2,
    "an endless emitter a lap": [hooks.CreateParticle(emitter="halo"), hooks.CallPES(time=0.001, script="it")],
    "a long ramp a lap": [hooks.Scale(end=2, duration=1e5), hooks.CallPES(time=0.001, script="it")],
}


@pytest.mark.parametrize("script", RUNAWAYS.values(), ids=RUNAWAYS)
def test_runaway_scripts_are_bounded_and_reported(script, caplog):
    world, _ = playing(script, scripts={"beats": TWO_BEATS})
    world.create(DefaultScript("beats"))
    run(world, 3)
    stats = world.stats
    assert stats.cut > 0
    assert stats.scripts <= limits.QUEUED_SCRIPTS
    assert stats.emitters <= limits.EMITTERS
    assert world._state.delays.count <= limits.RAMPS_AND_TIMERS + 1
    assert len(sounds(world)) == 2
    assert caplog.text.count("stats.cut") == 1


def test_an_absurd_birth_rate_stays_within_the_budget():
    world = make_world(
        emitters={"flood": EmitterDef(rate=1e9, lifespan=0.005), "dense": EmitterDef(spacing=1e-320)},
        max_particles=1000,
    )
    entity = world.create(Emitter("flood", "dense"))
    world.move(entity, (1e8, 0, 0))
    run(world, 2)
    assert 0 < world.stats.particles <= 1000
    assert world.stats.dropped > 1e6


def test_a_long_chain_of_calls_loads_and_plays():
    chain = {f"s{n}": [hooks.CallPES(script=f"s{n + 1}")] for n in range(3000)} | {"s3000": [hooks.Sound(wave=1)]}
    world, _ = playing([hooks.CallPES(script="s0")], scripts=chain)
    world.step(0)
    assert len(sounds(world)) == 1


def test_the_environment_can_ask_for_a_dump(monkeypatch, capsys):
    monkeypatch.setenv("ACECS_DUMP_PLAYSCRIPT", "1")
    world = make_world(scripts={0x33000009: TWO_BEATS})
    world.play(world.create(guid=0xABCD), 0x33000009)
    run(world, 1.1)
    lines = capsys.readouterr().err.splitlines()
    assert [line.split()[3] for line in lines] == ["play", "hook", "hook"]
    assert all("entity=1 guid=0x0000ABCD script=0x33000009" in line for line in lines)


def test_a_loop_survives_a_long_time_out_of_the_world():
    loop = [hooks.Sound(wave=1), hooks.CallPES(time=0.1, script="it")]
    world = make_world(scripts={"it": loop}, setups={"sword": Setup(default_script="it")})
    sword = world.spawn("sword", cell=0)
    for _ in range(20):
        world.step(60)
    world.move(sword, (0, 0, 0), cell=0x01010001)
    world.step(1)
    assert (len(sounds(world)), world.stats.cut, world.stats.scripts) == (approx(610, abs=2), 0, 1)


def test_a_hosts_long_ramp_does_not_hold_up_a_refire():
    world = make_world(
        scripts={"it": [hooks.Sound(wave=1), hooks.Scale(duration=1)], "slow": [hooks.Scale(duration=20)]}
    )
    world.play(world.create(DefaultScript("it", refire_after=1)), "slow")
    run(world, 5)
    assert len(sounds(world)) == 3
