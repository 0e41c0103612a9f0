"""No ordinary host can corrupt a World, or make it leak."""

import copy
import itertools
import logging
import os
import pickle
import sys
import threading
from pathlib import Path

import esper
import numpy as np
import pytest

from acecs import Collider, DefaultScript, Emitter, Force, PartTransforms, Transform, World, hooks
from acecs.jit import Table
from acecs.jit.images import tree
from tests.interruptions import interrupted, press_ctrl_c
from tests.invariants import check_empty, check_tables
from tests.kit import make_world, run, snapshot


def busy_world():
    world = make_world()
    entities = [world.create(Transform((x, 0, 0)), Emitter("stream", "smoke")) for x in range(3)]
    world.play_at("burst", (0, 0, 0))
    world.step(0.4)
    return world, entities


def held_bytes(world):
    return sum(each.array.nbytes for each in tree([world._state]) if isinstance(each, Table))


CALLS = {
    "step": lambda world, entities: world.step(0.2),
    "create": lambda world, entities: world.create(Transform(), Emitter("halo"), DefaultScript("burst")),
    "play_at": lambda world, entities: world.play_at("stream", (1, 2, 3)),
    "despawn": lambda world, entities: world.despawn(entities[1], fade=True),
    "replace": lambda world, entities: world.add(entities[1], Emitter("halo")),
    "prewarm": lambda world, entities: world.prewarm(entities[1], 0.1),
    "restore": lambda world, entities: world.restore(world.snapshot()),
    "clear": lambda world, entities: world.clear(),
}


def at_each_point(call, action):
    """Yields a World for each place in the call where the action could run."""
    call(*busy_world())  # Its kernels load outside the count.
    for after in itertools.chain(range(60), itertools.count(60, 29)):
        world, entities = busy_world()
        with interrupted(after, lambda: action(world, entities)) as happened:  # noqa: B023
            call(world, entities)
        if not happened:
            assert after > 5
            return
        yield world, entities


def test_ctrl_c_while_particles_are_copied_leaves_no_table_pointing_at_freed_memory():
    world, _ = busy_world()
    world.particles()  # Or most interruptions would fall in the loading of its kernels.
    tables = [each for each in tree([world._readback._copies]) if type(each) is Table]
    for after in itertools.count():
        with interrupted(after, press_ctrl_c) as happened:
            world.particles()
        world.step(0)
        assert [table.capacity for table in tables] == [len(table.array) for table in tables]
        if not happened:
            break


@pytest.mark.parametrize("call", CALLS)
def test_the_world_goes_on_after_ctrl_c_anywhere_in_a_call(call):
    for world, _ in at_each_point(CALLS[call], lambda *_: press_ctrl_c()):
        check_tables(world)
        world.step(0.1)
        world.clear()
        check_empty(world)


def test_an_interrupted_step_happens_whole_or_not_at_all():
    expected = {}
    for dt in (0, 0.2):
        world, _ = busy_world()
        world.step(dt)
        expected[world.time] = snapshot(world).tolist()
    for world, _ in at_each_point(CALLS["step"], lambda *_: press_ctrl_c()):
        assert snapshot(world).tolist() == expected[world.time]


@pytest.mark.parametrize("call", [name for name in CALLS if name != "restore"])
def test_a_removal_from_inside_a_call_happens_and_any_other_call_works_or_says_why_not(call):
    def reenter(world, entities):
        world.despawn(entities[0])
        for other in (world.particles, lambda: world.play(entities[2] if entities[2] in world else None, "burst")):
            try:
                other()
            except RuntimeError as error:
                assert "in the middle of another call" in str(error)

    for world, entities in at_each_point(CALLS[call], reenter):
        assert entities[0] not in world
        check_tables(world)


def test_a_component_may_despawn_others_as_it_is_collected():
    world, entities = busy_world()

    class Owner:
        def __del__(self):
            world.despawn_many(entities)

    world.add(world.play_at("burst", (0, 0, 0)), Owner())
    run(world, 2)
    check_empty(world)


def test_log_handlers_and_traces_may_call_the_world():
    script = [hooks.CreateParticle(emitter="dot", part=5), hooks.CreateParticle(emitter="dot")]
    counts = []
    world = make_world(scripts={"it": script}, trace=lambda _: counts.append(world.stats.particles))
    handler = logging.Handler()
    handler.emit = lambda _: world.play_at("burst", (0, 0, 0))
    logging.getLogger("acecs").addHandler(handler)
    try:
        world.play_at("it", (0, 0, 0))
    finally:
        logging.getLogger("acecs").removeHandler(handler)
    assert counts and world.stats.particles == 12
    check_tables(world)


def test_births_are_dropped_when_memory_runs_out(monkeypatch):
    world, grow = make_world(emitters={"big": {"burst": 50_000, "lifespan": 1}}), Table.grow

    def grow_a_little(table, needed):
        if needed > 120_000:
            raise MemoryError
        grow(table, needed)

    monkeypatch.setattr(Table, "grow", grow_a_little)
    for x in range(4):
        world.play_at("big", (x, 0, 0))
    stats = world.stats
    assert stats.dropped >= 200_000 - 2**17 and stats.particles + stats.dropped == 200_000
    world.step(2)
    check_empty(world)


def test_worlds_on_threads_and_plain_esper_leave_each_other_alone():
    def play(results):
        world = make_world()
        for number in range(150):
            world.create(Transform((number, 0, 0)), Emitter("dot"))
            world.step(0.01)
        results.append((len(world.query(Transform)), world.stats.particles))

    results, context = [], esper.current_world
    threads = [threading.Thread(target=play, args=(results,)) for _ in range(2)]
    for thread in threads:
        thread.start()
    while any(thread.is_alive() for thread in threads):
        assert esper.current_world == context and not esper.get_component(Transform)
    assert results == [(150, 150)] * 2


COMPONENTS = {
    "Transform": (lambda: Transform((1, 2, 3), scale=2), "position"),
    "PartTransforms": (lambda: PartTransforms([(1, 2, 3)]), "origins"),
    "DefaultScript": (lambda: DefaultScript("burst", refire_after=2), "refire_after"),
    "Emitter": (lambda: Emitter("dot", size=2, linger=True), "linger"),
    "Collider": (lambda: Collider.sphere(3), "radius"),
    "Force": (lambda: Force.wind((1, 2, 3)), "velocity"),
}


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
@pytest.mark.parametrize("name", COMPONENTS)
def test_a_copy_of_a_component_is_a_plain_value(name, duplicate):
    make, field = COMPONENTS[name]
    world, original = make_world(), make()
    world.create(original)
    twin = duplicate(original)
    assert np.array_equal(getattr(twin, field), getattr(make(), field))
    assert world.get(world.create(twin), type(twin)) is twin
    check_tables(world)


def test_moving_a_copy_moves_nothing():
    world = make_world()
    entity = world.create(Transform((1, 2, 3)))
    copy.copy(world.get(entity, Transform)).position = (9, 9, 9)
    assert world.get(entity, Transform).position == (1, 2, 3)


def test_components_keep_their_last_values_when_the_world_closes():
    with make_world() as world:
        frame, parts = Transform(), PartTransforms([(0, 0, 0)])
        entity = world.create(frame, parts)
        world.move(entity, (4, 5, 6))
        world.set_parts(entity, [(7, 8, 9)])
    assert (frame.position, parts.origins.tolist()) == ((4, 5, 6), [[7, 8, 9]])


def test_a_deleted_esper_context_is_noticed():
    with make_world(esper_world="level") as world:
        world.create(Emitter("dot"))
        esper.delete_world("level")
        check_empty(world)
    esper.delete_world("level")


GLOW = {"retail": {"birthrate": 0.05, "max_particles": 20, "initial_particles": 5, "lifespan": 1}}
SPELL = [hooks.CreateParticle(emitter="glow", id=1), hooks.StopParticle(time=1.0, id=1)]
BARREN = {"retail": {"emitter_type": 0, "max_particles": 5, "total_particles": 5, "lifespan": 1}}


@pytest.mark.parametrize("distance", [0, 500])
@pytest.mark.parametrize(("script", "rate"), [("spell", 1), ("spell", 0), ("counted", 0), ("burst", 0), ("barren", 1)])
def test_what_play_at_starts_removes_itself(script, rate, distance):
    counted = {"retail": GLOW["retail"] | {"total_particles": 10}}
    world = make_world(emitters={"glow": GLOW, "counted": counted, "barren": BARREN}, scripts={"spell": SPELL})
    world.viewer = (0, 0, 0)
    world.play_at(script, (distance, 0, 0), rate=rate)
    run(world, 5, 10)
    check_empty(world)


def test_a_counted_emitter_that_goes_by_distance_waits_to_be_moved_and_then_ends():
    steps = {"retail": {"emitter_type": 2, "birthrate": 1, "max_particles": 5, "total_particles": 3, "lifespan": 1}}
    world = make_world(emitters={"steps": steps})
    entity = world.play_at("steps", (0, 0, 0))
    run(world, 5, 10)
    assert (world.stats.emitters, world.stats.particles) == (1, 0)
    for made, east in enumerate((2, 4), 1):
        world.move(entity, (east, 0, 0))
        world.step(0.1)
        assert world.stats.particles == made
    run(world, 5, 10)
    check_empty(world)


def test_memory_goes_back_after_a_spike_and_at_close():
    world = make_world(emitters={"big": {"burst": 300_000, "lifespan": 1}})
    world.play_at("big", (0, 0, 0))
    world.buffers()
    assert held_bytes(world) > 10_000_000
    world.step(40), world.step(40)
    assert held_bytes(world) < 1_000_000
    world.play_at("big", (0, 0, 0))
    world.close()
    assert held_bytes(world) < 1_000_000


@pytest.mark.parametrize("from_the_top", [True, False])
def test_attachment_depth_is_bounded_in_either_order(from_the_top):
    world = make_world()
    links = list(itertools.pairwise(world.create(Transform()) for _ in range(66)))
    *allowed, last = links if from_the_top else links[::-1]
    for parent, child in allowed:
        world.attach(child, parent, offset=(0, 0, 1))
    with pytest.raises(ValueError, match="64"):
        world.attach(last[1], last[0])


def test_a_misspelt_attribute_is_refused():
    with pytest.raises(AttributeError):
        World().veiwer = (0, 0, 0)
    with pytest.raises(AttributeError):
        World()._state.clock.nwo = 1.0


def test_a_kernel_refuses_a_struct_of_another_type():
    from acecs.systems.objects.control import set_quality

    with pytest.raises(TypeError):
        set_quality(World()._state.clock, 0.5)


def test_a_force_that_always_raises_does_so_once_a_step_and_can_be_despawned():
    world = make_world(emitters={"it": {"burst": 1, "lifespan": 9, "forces": 1}})
    world.create(Emitter("it"))
    faulty = world.create(Force.custom(lambda *_: 1 / 0))
    world.create(Force.custom(lambda positions, *_: positions * 0 + (2, 0, 0)))
    with pytest.raises(ZeroDivisionError):
        world.step(1)
    world.despawn(faulty)
    assert (world.time, world.particles().position[0, 0]) == (1, pytest.approx(1, abs=0.01))


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_closing_gives_a_spikes_memory_back_to_the_system():
    def megabytes():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6

    np.ones(30_000_000, np.uint8)  # Once it has freed such a block, glibc keeps smaller ones in its heap.
    world = make_world(emitters={"big": {"burst": 600_000}})
    world.play_at("big", (0, 0, 0))
    world.buffers()
    later, spike = [np.ones(1_000_000, np.uint8) for _ in range(40)], megabytes()
    world.close()
    assert later and spike - megabytes() > 25
