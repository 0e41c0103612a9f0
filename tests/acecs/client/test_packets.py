"""Reading messages: against what ACE's writers were given, and with damage."""

import random
import struct
from contextlib import suppress

import numpy as np
import pytest

import acecs
from acecs import Client, Look, PacketError, World
from acecs.client.packets import decode
from tests.invariants import check_tables
from tests.live import LIVE_PORTAL, PACKETS, TRAFFIC

_GAME_DATA = 12  # Bytes that follow a create's name, which are not read.


@pytest.mark.parametrize("each", TRAFFIC, ids=lambda each: each["note"])
def test_a_packet_gives_what_its_writer_was_given(each):
    message, given = decode(bytes.fromhex(each["hex"])), dict(each["given"])
    found = message._asdict()
    found |= found["place"]._asdict() if found.get("place") else {}
    found |= {"parent": found.get("holder"), "teleport": found.get("stamp"), "sound_type": found.get("type")}
    if "data" in found:
        found["type"], found["intensity"] = struct.unpack_from("<If", message.data, 8)
    if look := given.pop("look", None):
        assert (message.look or Look()) == Look(**look)
    if motion := given.pop("motion", None):
        assert message.movement.stance == 0x80000000 | motion["stance"]
        if motion["kind"] == 0:
            command, speed, _ = message.movement.forward
            assert (command & 0xFFFF, speed) == (motion["forward"], motion.get("forward_speed", 1))
    for name in given.keys() - {"friction", "elasticity", "acceleration"}:
        assert np.array_equal(found[name], given[name]) or found[name] == pytest.approx(given[name]), name


def test_an_id_of_a_look_takes_two_bytes_or_four():
    lists = bytes.fromhex("11 01 01 02   0080 0090   ff7f 03 00   05 0a0a 1280 5634   00 0100   0a 0080 0080   00")
    assert decode(struct.pack("<2I", 0xF625, 1) + lists + struct.pack("<2H", 7, 8))[1:] == (
        7,
        8,
        Look(
            palette=0x04009000,
            subpalettes=[(0x04007FFF, 3, 0)],
            textures=[(5, 0x05000A0A, 0x05123456)],
            parts={0: 0x01000001, 10: 0x01008000},
        ),
    )


def test_a_packet_that_is_cut_short_is_refused_and_changes_nothing():
    client = Client(World(acecs.load(LIVE_PORTAL)))
    for data, each in zip(PACKETS, TRAFFIC, strict=True):
        unread = _GAME_DATA + 3 if "name" in each["given"] else 2
        for size in range(len(data) - unread):
            with pytest.raises(PacketError, match=r"only|ends in its look"):
                client.feed(data[:size])
    assert client.world.stats.entities == 0
    assert not client.snapshot().waiting.by_guid


def test_other_opcodes_are_left_to_the_host():
    assert not Client(World()).feed(bytearray(struct.pack("<2I", 0xF7B0, 1)))


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.randrange(4)):
        at = rng.randrange(4, len(data))
        odd = struct.pack("<f", rng.choice([np.nan, np.inf, -1, 0, 1e-30, 9e5, -9e5, 999, 3e38]))
        if rng.random() < 0.5:
            data[at] = rng.choice([0, 1, 0xFF, rng.randrange(256), data[at] ^ 1 << rng.randrange(8)])
        else:
            data[at & ~3 : (at & ~3) + 4] = odd
    return data


def test_damaged_packets_in_any_order_play_or_are_refused(rounds=1600, seed=0):
    rng, world = random.Random(seed), World(acecs.load(LIVE_PORTAL))
    client, played = Client(world), 0
    for number in range(rounds):
        with suppress(PacketError):
            played += client.feed(damaged(rng.choice(PACKETS), rng))
        if number % 10 == 0:
            world.step(0.05)
        if number % 200 == 199:
            check_tables(world)
            assert np.isfinite(world.parts().position).all() and np.isfinite(world.parts().rotation).all()
            world.clear()
    assert rounds / 2 < played < rounds
