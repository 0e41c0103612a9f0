"""The server's messages, played in a World."""

import io
import itertools
import json
import math
import struct
import subprocess
import sys
import wave

import numpy as np
import pytest

import acecs
from acecs import Client, SoundTableEvent, Transform, World
from acecs.bench.synthetic_dat import write_dat
from acecs.components import limits
from tests.invariants import check_tables
from tests.kit import DATA, ROOT, run
from tests.live import (
    BOLT,
    CORNER,
    LIVE_CELL,
    LIVE_PORTAL,
    MAGE,
    PACKETS,
    PORTAL,
    SAMPLES,
    SITTER,
    SOUNDS,
    SWORD,
    TRAFFIC,
    create,
    packet,
    position,
)

# Prints the colours of the player's back and of the sky, after 0.8 s and after 5.3 s.
_STEP_EXAMPLE = """
import runpy, sys
import numpy, pyglet

del sys.argv[0]
pyglet.app.run = lambda: None
example, seen = runpy.run_path(sys.argv[0], run_name="__main__"), []
for frames in 8, 45:
    for _ in range(frames):
        example["update"](0.1)
    example["on_draw"]()
    data = pyglet.image.get_buffer_manager().get_color_buffer().get_image_data().get_bytes("RGBA")
    seen.append(numpy.frombuffer(data, numpy.uint8).reshape(540, 960, 4)[(230, 520), (485, 900), :3].tolist())
print(seen)
"""


@pytest.fixture
def client():
    with World(acecs.load(LIVE_PORTAL)) as world:
        yield Client(world)
        check_tables(world)


def play(client, start, end, hertz=20):
    for frame in range(round(start * hertz), round(end * hertz)):
        for data, each in zip(PACKETS, TRAFFIC, strict=True):
            if round(each["time"] * hertz) == frame:
                assert client.feed(data)
        client.world.step(1 / hertz)


def feed(client, *notes):
    for note in notes:
        client.feed(packet(note))


def where(client, guid):
    return np.subtract(client.world.get(client.world.entity(guid), Transform).position, CORNER)


def front(client, guid):
    w, x, y, z = client.world.get(client.world.entity(guid), Transform).rotation
    return 2 * (x * y - w * z), 1 - 2 * (x * x + z * z)


def is_drawn(client, guid):
    return not client.world.parts(client.world.entity(guid)).no_draw.all()


def test_the_traffic_plays_through(client):
    world = client.world
    play(client, 0, 0.4)
    assert (client.name(SWORD), is_drawn(client, SWORD)) == ("Flaming sword", False)  # Its holder is hidden.
    assert not [event for event in world.events() if isinstance(event, acecs.AnimationDone)]  # It began seated.
    play(client, 0.4, 3.2)
    hand = world.parts(world.entity(MAGE)).position[7]
    assert is_drawn(client, SWORD) and where(client, SWORD) == pytest.approx(hand - CORNER)
    assert where(client, BOLT) == pytest.approx((100, 85 + 15 * 0.5, 61.2), abs=0.51)
    assert set(world.lights().entity) == {world.entity(each) for each in (PORTAL, SWORD, BOLT)}
    assert [(e.guid, e.sound_type, e.volume) for e in world.events() if type(e) is SoundTableEvent] == [(MAGE, 86, 0.5)]
    play(client, 3.2, 5.3)
    assert where(client, BOLT) == pytest.approx((100, 85 + 15 * 0.8, 61.2), abs=0.51)
    assert not is_drawn(client, BOLT) and not is_drawn(client, SWORD)
    assert world.lights().entity.tolist() == [world.entity(PORTAL)]
    play(client, 5.3, 5.8)
    assert is_drawn(client, SWORD) and where(client, SWORD) == pytest.approx((101, 84, 60))
    play(client, 5.8, 7.5)
    assert where(client, MAGE)[1] > 86
    play(client, 7.5, 8)
    assert where(client, MAGE)[1] < 87 and front(client, SITTER) == pytest.approx((1, 0))
    sitter = world.entity(SITTER)
    play(client, 8, 9.05)
    assert world.entity(BOLT) is None and world.entity(SITTER) not in (None, sitter)
    assert where(client, MAGE) == pytest.approx((212, 30, 60), abs=0.3)


def test_the_example_shows_the_mage_change_his_robe_under_the_sky(xvfb):
    files = ROOT / "docs" / "examples" / "live_client.py", DATA / "traffic.json", LIVE_PORTAL, LIVE_CELL
    command = [sys.executable, "-c", _STEP_EXAMPLE, *files]
    done = subprocess.run(command, cwd=ROOT, env=xvfb, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stderr
    (robe, sky), (later_robe, _) = json.loads(done.stdout)
    assert (np.argmax(robe), np.argmax(later_robe)) == (2, 1) and min(sky) > 150


def test_other_axes_and_units_give_the_same_scene():
    results = []
    for options in {}, {"up": "y", "units_per_meter": 10}, {"up": "y", "handedness": "left"}:
        world = World(acecs.load(LIVE_PORTAL), **options)
        play(Client(world), 0, 9.5)
        results.append(world.parts(effect_space=True))
    for other in results[1:]:
        assert other.position == pytest.approx(results[0].position, abs=1e-4)
        assert other.rotation == pytest.approx(results[0].rotation, abs=1e-6)


def test_a_restored_client_plays_the_same_again(client):
    play(client, 0, 0.8)
    saved, results = client.snapshot(), []
    for _ in range(2):
        client.restore(saved)
        play(client, 0.8, 8.2)
        parts = client.world.parts()
        results.append((parts.position.tolist(), [client.world.meshes[mesh] for mesh in parts.mesh]))
    assert results[0] == results[1]


def test_a_sword_ends_in_its_holders_hand_in_any_order(client):
    notes = "a wielded sword", "the player logs in", "the player appears", "and dropped", "and wielded"
    for order in itertools.permutations(notes):
        client.world.clear()
        feed(client, *order)
        hand = client.world.parts(client.world.entity(MAGE)).position[7]
        assert is_drawn(client, SWORD) and where(client, SWORD) == pytest.approx(hand - CORNER), order


def test_what_is_held_leaves_and_returns_with_its_holder(client):
    feed(client, "a wielded sword", "the player logs in", "the player appears")
    run(client.world, 1)
    client.feed(struct.pack("<2IH2x", 0xF747, MAGE, 0))
    run(client.world, 0.1)
    assert not is_drawn(client, SWORD) and not client.world.stats.particles
    feed(client, "the player logs in", "the player appears")
    assert is_drawn(client, SWORD)


@pytest.mark.parametrize(("first", "second", "taken"), [(1, 2, True), (2, 1, False), (2, 2, False), (0xFFFF, 0, True)])
def test_only_a_newer_stamp_is_taken(client, first, second, taken):
    client.feed(create(1, 5, stamp=first))
    client.feed(position(1, 9, second))
    assert where(client, 1)[0] == (9 if taken else 5)


def test_instances_wait_merge_and_rebuild(client):
    client.feed(create(1, 5, instance=3))
    entity = client.world.entity(1)
    for data in position(1, 6, 1, instance=2), position(1, 7, 1, instance=4), create(1, 8, instance=2):
        client.feed(data)
    assert where(client, 1)[0] == 5
    client.feed(create(1, 9, instance=3, stamp=1))
    assert (client.world.entity(1), where(client, 1)[0]) == (entity, 9)
    client.feed(create(1, 0, instance=4))
    assert client.world.entity(1) != entity and where(client, 1)[0] == 7


def test_what_waits_is_bounded_in_number_and_time(client):
    for guid in range(1, limits.HELD_MESSAGES + 2):
        client.feed(position(guid, 9, 1))
    client.feed(create(1))
    client.feed(create(2))
    client.world.step(limits.HELD_SECONDS)
    client.world.step(1)
    client.feed(create(3))
    assert [where(client, guid)[0] for guid in (1, 2, 3)] == [0, 9, 0]


def test_the_host_may_remove_or_despawn_what_the_server_never_deletes(client):
    feed(client, "a wielded sword", "the player logs in", "the player appears")
    client.remove(MAGE)
    assert client.world.entity(MAGE) is None and not is_drawn(client, SWORD)
    for guid in range(1, 2001):
        client.feed(create(guid))
        client.world.despawn(client.world.entity(guid))
    assert len(client.snapshot().bodies) < 300


@pytest.mark.parametrize(("order", "goal"), [("move to object", (100, 84)), ("move to position", (99, 80))])
def test_an_order_walks_straight_there_and_stops(client, order, goal):
    feed(client, "the player logs in", "created already seated", order)
    run(client.world, 8)
    way = np.subtract(goal, (103, 86)) / math.dist(goal, (103, 86))
    assert where(client, SITTER)[:2] == pytest.approx(goal - 0.6 * way, abs=1e-4)
    assert front(client, SITTER) == pytest.approx(way, abs=1e-4)
    pose = client.world.parts(client.world.entity(SITTER)).rotation[4]
    run(client.world, 0.2)
    assert client.world.parts(client.world.entity(SITTER)).rotation[4] == pytest.approx(pose)  # Its legs are still.


def test_an_order_turns_to_an_object(client):
    feed(client, "the player logs in", "created already seated", "turn to object")
    assert front(client, SITTER) == pytest.approx(np.array([-3, -2]) / math.sqrt(13))


def test_a_sound_event_leads_to_a_file_that_plays(tmp_path):
    assets = acecs.load(LIVE_PORTAL, write_dat(tmp_path / "sounds.dat", SOUNDS))
    client = Client(World(assets))
    feed(client, "its sound", "the player logs in")
    (event,) = (each for each in client.world.events() if type(each) is SoundTableEvent)
    assert client.sounds(event) == ((0x0A000001, 0.5, 1, 0.25),)
    with wave.open(io.BytesIO(assets.wave(0x0A000001))) as file:
        assert (file.getframerate(), file.readframes(999)) == (11025, SAMPLES)
    assert (assets.wave(0x0A000002), assets.sound(0x20000001, 1)) == (b"mp3", ())
    with pytest.raises(acecs.ContentError, match="damaged Wave"):
        assets.wave(0x0A000003)
    with pytest.raises(acecs.ContentError, match="type 86 has a number that is not finite"):
        assets.sound(0x20000002, 86)
    with pytest.raises(acecs.MissingAsset, match="no Wave 0x20000001"):
        assets.wave(0x20000001)
