import struct

from pytest import approx, raises

from acecs import PlayScript, Setup, Transform, hooks
from acecs.components import limits
from tests.kit import NAMES, PORTAL_DAT, make_world, run, sounds

GUID = 0xC0000123


def by_id(guid, script):
    return struct.pack("<3I", 0xF754, guid, script)


def by_type(guid, kind, intensity):
    return struct.pack("<3If", 0xF755, guid, kind, intensity)


def chiming_world():
    scripts = {0x33000000 + wave: [hooks.Sound(wave=wave)] for wave in (1, 2, 3)}
    return make_world(scripts=scripts, setups={"thing": Setup(default_script=0x33000003)})


def test_a_clients_whole_sequence():
    world = make_world(PORTAL_DAT)
    entity = world.spawn(NAMES["setup_plain"], (190, 10, 5), guid=GUID, cell=0xA9B40039, script_table=NAMES["table"])
    assert world.feed(by_type(GUID, PlayScript.Launch, 1.0))
    run(world, 0.1)
    (trail,) = world.emitters(entity)
    assert (trail.asset, trail.anchor) == (NAMES["emitter_per_metre"], (192 * 0xA9 + 190, 192 * 0xB4 + 10, 5))

    world.move(world.entity(GUID), (3, 10, 5), cell=0xAAB40001)
    run(world, 0.1)
    assert world.get(entity, Transform).position == trail.anchor == (192 * 0xAA + 3, 192 * 0xB4 + 10, 5)
    assert world.particles().position[world.particles().age.argmin()] == approx(trail.anchor, abs=1)

    world.despawn(world.entity(GUID))
    assert world.feed(by_type(GUID, PlayScript.Launch, 1.0))
    world.move(world.entity(GUID), (0, 0, 0)), world.despawn(world.entity(GUID))
    run(world, 0.5)
    stats = world.stats
    assert (stats.entities, stats.scripts, stats.emitters, stats.particles, stats.missing) == (0, 0, 0, 0, 0)


def test_early_messages_wait_and_play_in_order_after_the_default_script():
    world = chiming_world()
    world.feed(by_id(GUID, 0x33000002)), world.feed(bytearray(by_id(GUID, 0x33000001)))
    run(world, 1)
    for expected in ([3, 2, 1], [3]):
        world.spawn("thing", guid=GUID)
        world.step(0.1)
        assert [wave for _, wave in sounds(world)] == expected


def test_held_messages_are_bounded_in_number_and_in_age_and_the_lost_are_counted():
    world = chiming_world()
    for guid in range(1, limits.HELD_MESSAGES + 2):
        world.feed(by_id(guid, 0x33000001))
    world.spawn_many("thing", [(0, 0)] * 2, guids=[1, 2])
    world.forget(4)
    saved = world.snapshot()
    world.step(60), world.step(1)
    assert world.stats.messages_lost == limits.HELD_MESSAGES - 1  # All but the one claimed and the one forgotten.
    world.restore(saved)
    assert world.stats.messages_lost == 1
    world.step(60), world.step(1)
    world.spawn("thing", guid=3)
    world.step(0.1)
    assert [event.guid for event in world.events() if event.wave == 1] == [2]


def test_other_opcodes_are_left_to_the_host_and_nonsense_plays_nothing():
    world = make_world(PORTAL_DAT)
    world.spawn(NAMES["setup_plain"], guid=GUID, script_table=NAMES["table"])
    assert not any(map(world.feed, (b"", b"\x54", struct.pack("<3I", 0xF745, GUID, 0))))
    for message in (
        by_type(GUID, 4, float("nan")),
        by_type(GUID, 2**32 - 1, 1),
        by_id(GUID, 0),
        by_id(GUID, 2**32 - 1),
    ):
        assert world.feed(message)
    assert (world.stats.scripts, world.stats.missing) == (0, 1)


def test_a_deletion_removes_its_object_and_the_messages_that_wait_for_it():
    world, deletion = chiming_world(), struct.pack("<2IH2x", 0xF747, GUID, 7)
    entity = world.spawn("thing", guid=GUID)
    assert world.feed(deletion)
    assert entity not in world
    for drop in (lambda: world.feed(deletion), lambda: world.forget(GUID)):
        world.feed(by_id(GUID, 0x33000001))
        world.feed(by_id(GUID + 1, 0x33000002))
        drop()
        world.spawn_many("thing", [(0, 0, 0)] * 2, guids=[GUID, GUID + 1])
        world.forget(GUID)  # It has come, and stays.
        run(world, 0.1)
        assert sorted(wave for _, wave in sounds(world)) == [2, 3, 3]
        world.clear()
    with raises(ValueError, match="0xF747 message has 10 bytes, not 8"):
        world.feed(deletion[:8])
