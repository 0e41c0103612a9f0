"""Entities that are frozen, in no cell, or exempt from range."""

import msgspec
import numpy as np
import pytest

import acecs
from acecs import Collider, DefaultScript, EmitterDef, Retail, Transform, hooks
from tests.invariants import check_empty, check_tables
from tests.kit import TICK, assert_same_particles, make_world, run, snapshot, sounds

EMITTERS = {
    "primed": EmitterDef(rate=10, burst=3),
    "puffs": EmitterDef(rate=20, duration=1.5, lifespan=1, velocity=(0, 0, 1), color_over_life=("#ff0000", "#0000ff")),
    "sparks": EmitterDef(
        retail=Retail(particle_type=2, birthrate=0.2, max_particles=9, total_seconds=1.5, lifespan=1, a=(1, 0, 0))
    ),
}
NAMES = ["stream", "smoke", "puffs", "sparks"]
OUTDOORS, ROOM = 0x00000001, 0x00000100


def world_with(**options):
    script = [
        *(hooks.CreateParticle(emitter=name) for name in NAMES),
        hooks.Transparent(start=0, end=1, duration=2),
        hooks.CallPES(script="later", pause=2, time=0.3),
        hooks.Sound(wave="script", time=0.9),
    ]
    frames = [{"parts": [{"origin": (frame, 0, 0)}]} for frame in range(60)]
    return make_world(
        emitters=EMITTERS,
        scripts={"all": script, "later": [hooks.Sound(wave="timer")]},
        animations={"slide": {"frames": frames}},
        setups={"thing": {"parts": [{}], "default_script": "all", "default_animation": "slide"}, "bare": {}},
        **options,
    )


def looks(world, entity):
    parts = world.parts(entity)
    return snapshot(world), parts.position.tolist(), round(float(parts.translucency[0]), 4)


@pytest.mark.parametrize("static", [False, True])
@pytest.mark.parametrize("ticks", [1, 45, 1500])
def test_a_frozen_entity_is_drawn_as_it_was_and_then_goes_on_as_if_no_time_had_passed(ticks, static):
    steady, paused = world_with(), world_with()
    for world in (steady, paused):
        entity = world.spawn("thing", static=static)
        world.step(0.61)
    paused.set_state(entity, frozen=True)
    for seconds in (ticks * TICK * 0.3, ticks * TICK * 0.7, 0):
        paused.step(seconds)
        assert_same_particles(looks(paused, entity)[0], looks(steady, entity)[0])
        assert looks(paused, entity)[1:] == looks(steady, entity)[1:]
        assert len(paused.buffers().instances) == paused.stats.particles == steady.stats.particles
    paused.set_state(entity, frozen=False)
    for _ in range(5):
        steady.step(0.43)
        paused.step(0.43)
        assert_same_particles(looks(paused, entity)[0], looks(steady, entity)[0])
        assert looks(paused, entity)[1:] == looks(steady, entity)[1:]
    heard = [(pytest.approx(time + ticks * TICK * (time > 0.61)), wave) for time, wave in sounds(steady)]
    assert (sounds(paused), len(heard)) == (heard, 2)
    check_tables(paused)


def test_a_frozen_entity_can_leave_range_and_come_back():
    world = world_with()
    entity = world.spawn("thing")
    world.step(15 * TICK)
    before = snapshot(world)
    world.viewer = (1000, 0, 0)
    world.set_state(entity, frozen=True)
    world.step(3)
    assert (world.stats.particles, world.stats.out_of_range) == (0, len(before))
    world.viewer = (0, 0, 0)
    assert_same_particles(snapshot(world), before)


def test_what_is_played_on_a_frozen_entity_waits():
    world = world_with()
    entity = world.spawn("bare")
    world.step(0.2)
    world.set_state(entity, frozen=True)
    world.play(entity, "later")
    world.emit(entity, "burst")
    run(world, 3)
    assert (sounds(world), world.particles().age.tolist()) == ([], [pytest.approx(0, abs=1e-6)] * 10)
    world.set_state(entity, frozen=False)
    run(world, 1)
    assert (len(sounds(world)), world.stats.particles) == (1, 0)


def test_a_default_script_does_not_refire_while_its_entity_is_frozen():
    world = world_with()
    entity = world.create(Transform(), DefaultScript("later", refire_after=1))
    world.step(0.5)
    world.set_state(entity, frozen=True)
    world.step(90 * TICK)
    world.set_state(entity, frozen=False)
    world.step(0.8)
    assert np.diff([time for time, _ in sounds(world)]) == pytest.approx([4], abs=2 * TICK)


@pytest.mark.parametrize("name", ["puffs", "sparks"])
def test_an_emitter_waits_while_its_owner_is_in_no_cell(name):
    steady, waiting = world_with(), world_with()
    for world, cell in ((steady, OUTDOORS), (waiting, 0)):
        entity = world.spawn("bare", cell=cell, guid=1)
        world.step(0)
        world.emit(entity, name)
    waiting.step(300 * TICK)
    assert (waiting.stats.emitters, waiting.stats.particles, waiting.stats.out_of_range) == (1, 0, 0)
    waiting.move(entity, (0, 0, 0), cell=OUTDOORS)
    for world in (steady, waiting):
        world.step(2)
    assert_same_particles(snapshot(waiting), snapshot(steady))


@pytest.mark.parametrize("frozen", [False, True])
def test_an_entity_that_fades_out_does_not_wait(frozen):
    world = world_with()
    entity = world.spawn("thing")
    world.step(1)
    world.set_state(entity, frozen=True) if frozen else world.move(entity, (0, 0, 0), cell=0)
    world.step(1)
    world.despawn(entity, fade=True)
    world.step(3)
    check_empty(world)


def test_a_room_always_counts_as_in_view():
    world = world_with()
    indoors, _ = (world.spawn("thing", cell=cell) for cell in (ROOM, OUTDOORS))
    world.visible_cells = []
    world.step(1)
    assert set(world.particles().entity) == {indoors}


def test_an_entity_that_is_always_in_range_ignores_the_viewer_and_the_cells():
    world = world_with()
    entity = world.spawn("thing", cell=OUTDOORS)
    world.viewer, world.visible_cells = (5000, 0, 0), []
    counts = []
    for change in ({}, {"always_in_range": True}, {"frozen": False}, {"always_in_range": False}):
        world.set_state(entity, **change)
        world.step(0.5)
        counts.append(world.stats.particles)
    assert [count > 0 for count in counts] == [False, True, True, False]
    world.set_state(entity, always_in_range=True)
    world.move(entity, (0, 0, 0), cell=0)
    assert world.stats.particles == 0


def test_a_frozen_entity_stays_so_through_a_reload():
    world = world_with()
    entity = world.spawn("bare")
    world.emit(entity, "primed")
    world.step(0.5)
    world.set_state(entity, frozen=True)
    changed = msgspec.structs.replace(world.assets.emitter("primed"), order=1)
    world.reload(acecs.load(*world.assets.sources, acecs.Pack(emitters={"primed": changed})))
    world.step(2)
    assert world.particles().age.tolist() == [pytest.approx(0, abs=1e-6)] * 3
    world.set_state(entity, frozen=False)
    world.step(0.25)
    assert sorted(world.particles().age) == pytest.approx([0.05, 0.15, 0.25, 0.25, 0.25], abs=1e-5)


def strip_points(world):
    segments = world.strips().segments
    points = np.column_stack([segments["start"]["position"], segments["end"]["position"], segments["end"]["color"]])
    return points + np.pad(np.tile(world.strips().origin, 2), (0, 4))


@pytest.mark.parametrize("strip", [{"ribbon": True}, {"tail": 0.3}, {"beam": {"jitter": 0.2}, "velocity": (0, 0, 0)}])
def test_strips_freeze_with_their_entity(strip):
    emitter = {"rate": 10, "velocity": (1, 0, 2), "spread": 20, "opacity_over_life": (1, 0)} | strip
    steady, paused = (make_world(emitters={"strip": emitter}, setups={"bare": {}}) for _ in range(2))
    for world in (steady, paused):
        entity = world.spawn("bare")
        world.emit(entity, "strip", target=(3, 0, 0))
        world.step(0.61)
    paused.set_state(entity, frozen=True)
    paused.step(45 * TICK)
    assert_same_particles(strip_points(paused), strip_points(steady))
    paused.set_state(entity, frozen=False)
    for world in (steady, paused):
        world.step(0.43)
    assert_same_particles(strip_points(paused), strip_points(steady))


@pytest.mark.parametrize(
    "fields",
    [
        {"orbit": 90, "radius": 1},
        {"turbulence": {"strength": 3}},
        {"collide": {"bounce": 0.5}, "acceleration": (0, 0, -20)},
        {"lifespan": 0.3, "on_death": "burst"},
        {"trail": "stream"},
        {"max_particles": 3, "lifespan": 0.7},
    ],
    ids=lambda fields: "-".join(fields),
)
def test_steered_particles_and_children_freeze_with_their_entity(fields):
    emitter = {"rate": 9, "velocity": (1, 0, 2), "spread": 20} | fields
    steady, paused = (make_world(emitters={"e": emitter}, setups={"bare": {}}) for _ in range(2))
    for world in (steady, paused):
        world.create(Collider.plane(), Transform((0, 0, -0.1)))
        entity = world.spawn("bare")
        world.emit(entity, "e")
        world.step(0.61)
    paused.set_state(entity, frozen=True)
    paused.step(45 * TICK)
    assert_same_particles(snapshot(paused), snapshot(steady))
    paused.set_state(entity, frozen=False)
    for world in (steady, paused):
        world.step(0.43)
    drift = 0.5 if "turbulence" in fields else 1e-3  # The swirls themselves move on with the world's time.
    assert_same_particles(snapshot(paused), snapshot(steady), tolerance=drift)
    check_tables(paused)
