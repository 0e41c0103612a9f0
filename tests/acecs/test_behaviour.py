"""Things that particle engines tend to get wrong."""

from itertools import pairwise

import numpy as np
import pytest
from pytest import approx

from acecs import DefaultScript, Emitter, EmitterDef, Setup, Transform, hooks
from acecs.components import limits
from acecs.jit import Table
from tests.invariants import check_empty
from tests.kit import (
    BRAZIER,
    CELL_DAT,
    NAMES,
    PORTAL_DAT,
    TICK,
    assert_same_particles,
    finished,
    make_world,
    run,
    snapshot,
)

TRAILS = {"timed": EmitterDef(rate=200, lifespan=5), "spaced": EmitterDef(spacing=0.25, lifespan=5)}


def busy_world(**options):
    world = make_world(PORTAL_DAT, CELL_DAT, BRAZIER, **{"seed": 7} | options)
    world.spawn(NAMES["setup_portal"], (84, 7, 94)), world.spawn("brazier"), world.spawn(NAMES["setup_fireplace"])
    world.add(world.spawn(NAMES["setup_animated"], (3, 0, 0)), Emitter("stream", "smoke", part=1))
    return world


@pytest.mark.parametrize(
    "steps", [[1 / 30] * 150, [1 / 144] * 720, [5.0], "ragged"], ids=["30", "144", "one", "ragged"]
)
def test_the_particles_are_the_same_however_time_is_cut(steps):
    if steps == "ragged":
        steps = np.diff([0, *np.sort(np.random.default_rng(1).uniform(0, 5, 200)), 5])
    expected, world = busy_world(), busy_world()
    run(expected, 5)
    for dt in steps:
        world.step(dt)
    assert len(snapshot(world)) > 400
    assert_same_particles(snapshot(world), snapshot(expected), 2e-5)
    assert world.events() == expected.events()


@pytest.mark.parametrize("trail", TRAILS)
def test_a_fast_emitter_stepped_slowly_leaves_an_even_trail(trail):
    world = make_world(emitters=TRAILS)
    rocket = world.create(Emitter(trail))
    world.move(rocket, (0, 0, 0), teleport=True)
    for step in range(1, 21):
        world.move(rocket, (2.5 * step, 0, 0))
        world.step(1 / 20)
    particles = world.particles()
    assert np.sort(particles.position[:, 0]) == approx(np.arange(1, 201) * 0.25, abs=1e-4)
    assert particles.age == approx(1 - particles.position[:, 0] / 50, abs=1e-5)


@pytest.mark.parametrize("trail", TRAILS)
def test_a_teleport_leaves_no_streak(trail):
    world = make_world(emitters=TRAILS)
    rocket = world.create(Emitter(trail))
    world.move(rocket, (0, 0, 0), teleport=True)
    for position, teleport in ((1, False), (40_000, True), (40_001, False)):
        world.move(rocket, (position, 0, 0), teleport=teleport)
        world.step(1 / 20)
    x = world.particles().position[:, 0]
    assert (x < 1.01).sum() >= 4 <= (x > 39_999.99).sum()
    assert not ((x > 1.01) & (x < 39_999.99)).any()


def test_eight_bursts_in_one_frame_are_in_eight_places_and_leave_nothing():
    world = make_world()
    for x in range(8):
        world.play_at("burst", (10 * x, 0, 0))
    world.step(1 / 60)
    assert np.unique(world.particles().position[:, 0].round(), return_counts=True)[1].tolist() == [10] * 8
    run(world, 1)
    assert (world.stats.entities, world.stats.emitters, world.query(Transform)) == (0, 0, [])


def test_two_instances_differ_even_in_one_place():
    world = make_world()
    first, second = (world.create(Emitter("stream")) for _ in range(2))
    run(world, 0.5)
    assert np.abs(snapshot(world, first) - snapshot(world, second)).max() > 0.01


def test_a_seed_replays_exactly_and_another_differs():
    worlds = busy_world(), busy_world(), busy_world(seed=8)
    for world in worlds:
        run(world, 0.4)
    first, again, other = (snapshot(world).tolist() for world in worlds)
    assert first == again != other


@pytest.mark.parametrize("guid", [0, 55])
def test_other_entities_do_not_disturb_an_effect(guid):
    alone, crowded = make_world(PORTAL_DAT), make_world(PORTAL_DAT)
    early = crowded.spawn_many(NAMES["setup_portal"], [(40_000 + x, 0, 0) for x in range(50)])
    mine = [world.spawn(NAMES["setup_portal"], (-1, 2, 3), guid=guid) for world in (alone, crowded)]
    for round in range(20):
        run(alone, 0.1), run(crowded, 0.1)
        crowded.buffers()
        crowded.despawn(early[round], fade=round % 2)
        crowded.spawn(NAMES["setup_portal"], (-2, 2, 3))
    assert snapshot(alone, mine[0]).tolist() == snapshot(crowded, mine[1]).tolist()


def test_tables_that_move_at_every_append_change_nothing(monkeypatch):
    expected = busy_world()
    run(expected, 4)

    def grow_by_the_least(table, needed):
        if needed > table.capacity:
            old, table.array = table.array, np.zeros((needed, *table.array.shape[1:]), table.array.dtype)
            table.array[: len(old)] = old
            old.view(np.uint8)[:] = 0x7F  # So that reading through a stale row goes wrong.
            kept.append(old)
            table.publish(table.array)

    kept = []
    monkeypatch.setattr(Table, "grow", grow_by_the_least)
    world = busy_world()
    run(world, 4)
    assert snapshot(world).tolist() == snapshot(expected).tolist()


def test_a_burst_played_before_the_first_step_is_seen():
    world = make_world(emitters={"flash": EmitterDef(burst=5, lifespan=0.02)})
    world.play_at("flash", (0, 0, 0))
    world.step(1 / 60)
    assert len(world.buffers().instances) == 5


@pytest.mark.parametrize("emitter", ["stream", "smoke"])
@pytest.mark.parametrize("hindrance", ["full", "paused", "out of range"])
def test_an_emitter_does_not_flood_after_a_minute_of_being_held_up(emitter, hindrance):
    world = make_world(emitters={"hog": EmitterDef(burst=100, lifespan=1000)}, max_particles=100)
    hog = world.create(Emitter("hog")) if hindrance == "full" else None
    (handle,) = world.emitters(world.create(Emitter(emitter)))
    rate = handle.rate
    handle.rate = 0 if hindrance == "paused" else rate
    world.viewer = (1000, 0, 0) if hindrance == "out of range" else None
    world.step(60)
    world.despawn(hog)
    handle.rate, world.viewer = rate, None
    run(world, 0.5)
    is_looping = (emitter, hindrance) == ("stream", "out of range")  # It is as if it had never stopped.
    assert handle.live == (approx(rate, abs=3) if is_looping else approx(rate / 2, abs=1))


def test_frozen_retail_particles_resume_where_they_were_however_long_they_slept():
    world, awake = make_world(), make_world()
    for each in (world, awake):
        each.create(Emitter("smoke"))
        each.step(21 * TICK)
    ages = sorted(awake.particles().age)
    world.viewer = (1000, 0, 0)
    world.step(1500 * TICK), world.step(1500 * TICK)
    assert (world.stats.particles, world.stats.out_of_range) == (0, len(ages))
    world.viewer = (0, 0, 0)
    assert_same_particles(snapshot(world), snapshot(awake))


@pytest.mark.parametrize("away", [0.3, 100])
def test_a_plain_emitter_comes_into_range_as_if_it_had_never_left(away):
    world, awake = make_world(), make_world()
    for each in (world, awake):
        each.create(Emitter("stream"))
        each.step(0.71)
    world.viewer = (1000, 0, 0)
    for each in (world, awake):
        each.step(away / 2), each.step(away / 2)
    assert (world.stats.particles, world.stats.out_of_range) == (0, 14)
    world.viewer = (0, 0, 0)
    assert_same_particles(snapshot(world), snapshot(awake))


def test_an_explosion_out_of_range_ends_on_time():
    world = make_world()
    world.viewer = (1000, 0, 0)
    world.play_at("burst", (0, 0, 0))
    run(world, 0.4)
    assert (len(world.particles()), finished(world)) == (0, [])
    run(world, 0.2)
    assert [event.time for event in finished(world)] == approx([0.5], abs=TICK)
    assert world.stats.entities == 0


def test_a_faded_emitter_out_of_range_does_not_wait_for_the_viewer():
    world = make_world()
    entity = world.create(Emitter("smoke"))
    run(world, 1)
    world.viewer = (1000, 0, 0)
    run(world, 1)
    world.despawn(entity, fade=True)
    run(world, 2.2)
    assert (world.stats.emitters, world.stats.out_of_range) == (0, 0)


def test_a_trail_stays_when_its_emitter_leaves_the_screen_or_the_world():
    world = make_world(emitters=TRAILS)
    world.viewer = (0, 0, 0)
    rocket = world.create(Emitter("spaced", linger=True))
    world.move(rocket, (0, 0, 0), teleport=True)
    world.move(rocket, (90, 0, 0))
    world.step(0.5)
    world.despawn(rocket)
    world.step(0.5)
    assert world.particles().position[:, 0].min() == approx(0.25)


@pytest.mark.parametrize("emitter", ["stream", "smoke"])
@pytest.mark.parametrize("reason", ["stopped", "destroyed", "despawned"])
def test_each_way_of_ending_gives_one_finished_event_after_the_last_particle(emitter, reason):
    world = make_world()
    entity = world.create(Emitter(emitter), guid=4)
    (handle,) = world.emitters(entity)
    run(world, 0.5)
    {"stopped": handle.stop, "destroyed": handle.destroy, "despawned": lambda: world.despawn(entity)}[reason]()
    while len(world.particles()):
        assert finished(world) == []
        world.step(1 / 60)
    handle.stop(), handle.destroy(), world.despawn(entity), run(world, 1)
    assert [(e.reason, e.entity, e.guid, e.serial) for e in finished(world)] == [(reason, entity, 4, handle.serial)]


def test_a_gap_between_particles_is_not_a_natural_end():
    world = make_world(emitters={"drip": EmitterDef(rate=1, lifespan=0.1, duration=3)})
    world.create(Emitter("drip"))
    run(world, 5)
    assert [(event.reason, event.emitted, round(event.time, 1)) for event in finished(world)] == [("ended", 3, 3.1)]


def test_unread_events_do_not_pile_up():
    noisy = [hooks.Sound(wave=wave) for wave in range(1, 1001)] + [hooks.CallPES(time=0.1, script="noisy")]
    world = make_world(scripts={"noisy": noisy})
    world.create(DefaultScript("noisy"))
    world.step(19.95)
    assert world.stats.events_lost == 200_000 - limits.UNREAD_EVENTS
    events = world.events()
    assert len(events) == limits.UNREAD_EVENTS
    assert [event.wave for event in events[-1000:]] == list(range(1, 1001))
    assert all(earlier.time <= later.time for earlier, later in pairwise(events))
    assert world._state.events.capacity <= 2 * limits.UNREAD_EVENTS


def test_the_budget_drops_births_says_so_once_and_recovers(caplog):
    world = make_world(max_particles=25)
    for _ in range(2):
        for x in range(4):
            world.play_at("burst", (x, 0, 0))
        world.step(0.1)
        assert world.stats.particles == 25
        run(world, 1)
    assert (world.stats.dropped, world.stats.entities, caplog.text.count("budget")) == (30, 0, 1)


def test_a_dead_handle_cannot_reach_the_emitter_that_took_its_slot():
    world = make_world()
    (old,) = world.emitters(world.create(Emitter("stream")))
    old.destroy()
    (new,) = world.emitters(world.create(Transform((5, 0, 0)), Emitter("stream")))
    assert new._row == old._row
    old.rate = 0
    old.stop(), old.destroy(), run(world, 0.5)
    assert (old.alive, old.live, old.anchor, new.live, new.stopped) == (False, 0, (0, 0, 0), 10, False)


@pytest.mark.parametrize("setup", ["brazier", "setup_chimney", "setup_fireplace", "setup_portal", "setup_animated"])
@pytest.mark.parametrize("ticks", [150, 1351])
def test_prewarming_is_the_same_as_having_run(setup, ticks):
    ran, warmed = make_world(PORTAL_DAT, BRAZIER), make_world(PORTAL_DAT, BRAZIER)
    for world in (ran, warmed):
        entity = world.spawn(NAMES.get(setup, setup))
        world.attach(world.create(Emitter("stream")), entity, part=0)
        world.step(0.2)
        world.events()
    ran.step(ticks * TICK)
    warmed.prewarm(entity, ticks * TICK + 0.01)
    assert (warmed.time, warmed.events()) == (0.2, [])
    for _ in range(3):
        assert_same_particles(snapshot(warmed), snapshot(ran), 2e-4)
        ran.step(1.01), warmed.step(1.01)


def test_prewarming_advances_nothing_else():
    expected, world = busy_world(), busy_world()
    run(expected, 1), run(world, 1)
    chimney = world.spawn(NAMES["setup_chimney"])
    world.prewarm(chimney, 100)
    assert len(snapshot(world, chimney)) > 5
    world.despawn(chimney)
    run(expected, 1), run(world, 1)
    assert snapshot(world).tolist() == snapshot(expected).tolist()


def test_a_world_thirty_days_old_moves_particles_as_smoothly_as_a_new_one():
    world = make_world(emitters={"bolt": EmitterDef(burst=1, velocity=(1, 0, 0), lifespan=100)})
    for _ in range(30 * 24 * 60):
        world.step(60)
    world.create(Transform((49_000, 0, 0)), Emitter("bolt"))
    xs = []
    for _ in range(144 * 40):  # Long enough to cross a change of epoch.
        world.step(1 / 144)
        buffers = world.buffers()
        xs.append(float(buffers.instances["position"][0, 0]) + buffers.origin[0])
    assert np.array(xs) == approx(49_000 + np.arange(1, len(xs) + 1) / 144, abs=2e-5)


@pytest.mark.parametrize("move_first", [True, False])
def test_following_particles_do_not_lag_at_144_hertz(move_first):
    world = make_world()
    entity = world.create(Emitter("halo", offset=(0, 0, 1)))
    run(world, 0.5)
    transform = world.get(entity, Transform)
    for frame in range(1, 145):
        world.step(0 if move_first else 1 / 144)
        transform.position = (frame * 7.3, 0, 0)
        world.step(1 / 144 if move_first else 0)
        buffers = world.buffers()
        assert np.abs(buffers.instances["position"] + buffers.origin - (frame * 7.3, 0, 1)).max() < 1e-4


def test_a_trail_keeps_its_place_as_its_emitter_travels_far():
    world = make_world(emitters={"posts": EmitterDef(spacing=10, lifespan=1000)})
    entity = world.create(Emitter("posts"))
    world.move(entity, (0, 0, 0), teleport=True)
    for step in range(1, 301):
        world.move(entity, (step * 10, 0, 0))
        world.step(0.1)
    assert np.sort(world.particles().position[:, 0]) == approx(np.arange(1, 301) * 10, abs=1e-3)


def test_buffers_are_precise_near_the_camera_wherever_else_there_are_particles():
    world = make_world()
    world.create(Emitter("dot")), world.create(Transform((49_000.0013, 0, 0)), Emitter("dot"))
    buffers = world.buffers(near=(49_010, 0, 0))
    assert float(buffers.instances["position"][:, 0].max()) + buffers.origin[0] == approx(49_000.0013, abs=1e-5)


def test_a_step_of_hours_simulates_a_minute_and_counts_the_rest():
    world = make_world(setups={"thing": Setup(default_script="smoke")})
    world.spawn("thing")
    world.step(7200)
    assert (world.time, world.stats.skipped_seconds, world.stats.particles) == (60, 7140, 20)


def test_a_counted_emitter_whose_slots_fill_out_of_range_still_ends():
    world = make_world(emitters={"it": {"retail": {"max_particles": 5, "total_particles": 20, "lifespan": 0.1}}})
    world.viewer = (1000, 0, 0)
    world.play_at("it", (0, 0, 0))
    run(world, 1)
    assert ([event.emitted for event in finished(world)], world.stats.entities) == ([5], 0)


def test_particles_die_on_time_however_often_the_viewer_crosses_their_range():
    world = make_world(emitters={"it": EmitterDef(rate=100, lifespan=1)})
    world.create(Emitter("it"))
    for frame in range(1200):
        world.viewer = (0 if frame % 2 else 1000, 0, 0)
        world.step(1 / 60)
    assert world.particles().age.max() == approx(1, abs=2 * TICK)


def test_a_move_after_a_teleport_in_one_frame_leaves_its_trail():
    world = make_world(emitters=TRAILS)
    rocket = world.create(Emitter("spaced"))
    world.move(rocket, (50, 0, 0), teleport=True), world.move(rocket, (51, 0, 0))
    world.step(0.1)
    assert sorted(world.particles().position[:, 0]) == approx([50.25, 50.5, 50.75, 51])


def test_a_replay_in_one_place_does_not_depend_on_what_was_spawned_between():
    worlds = make_world(), make_world()
    for others, world in zip((0, 5000), worlds, strict=True):
        world.play_at("burst", (0, 0, 0))
        world.step(1)
        for x in range(others):
            world.despawn(world.create(Transform((x, 1, 0))))
        world.play_at("burst", (0, 0, 0))
        world.step(0.2)
    assert snapshot(worlds[0]).tolist() == snapshot(worlds[1]).tolist()


def test_clear_leaves_nothing_not_even_what_lingers():
    world = busy_world()
    world.load_landblock(0xA9B4)
    rockets = [world.create(Emitter("stream", linger=True)) for _ in range(3)]
    run(world, 1)
    world.despawn(rockets[0]), world.despawn(rockets[1], fade=False)
    assert set(world.particles().entity) & set(rockets) == {rockets[0], rockets[2]}
    world.clear()
    check_empty(world)
    assert (world.events(), world.landblocks, world.query(Transform)) == ([], [], [])
