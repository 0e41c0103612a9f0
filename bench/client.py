"""Timings of the live client: `acecs bench --client`."""

import gc
import struct
from collections import deque
from collections.abc import Iterator
from functools import partial

import numpy as np

import acecs
from acecs import Client, Collider, Pack, World
from acecs.bench.timing import Timing, typical

_PARTS, _PERSON, _PROP, _TABLE, _MESH = 34, 0x02000001, 0x02000002, 0x09000001, 0x01000001
_STEP = 1 / 30  # So that every step has a tick.


def _assets() -> acecs.Assets:
    pose = {"parts": [{"origin": [0, 0, part / 20]} for part in range(_PARTS)]}
    cycles = [{"clips": {"animation": "stand"}}, {"state": "WalkForward", "clips": {"animation": "walk"}}]
    pack = Pack(
        meshes={_MESH + part: {} for part in range(2 * _PARTS)},
        animations={
            "stand": {"frames": [pose] * 30},
            "walk": {"frames": [{**pose, "root": {"origin": [0, 0.1, 0]}}] * 30},
        },
        motion_tables={_TABLE: {"cycles": cycles}},
        setups={
            _PERSON: {"parts": [{"mesh": _MESH + part} for part in range(_PARTS)], "motion_table": _TABLE},
            _PROP: {"parts": [{"mesh": _MESH}]},
        },
    )
    return acecs.load(pack)


def _look(outfit: int) -> bytes:
    """About as large as a player's."""
    runs, swaps = 6 + outfit % 13, 14 + outfit % 21
    data = struct.pack("<4BH", 0x11, runs, swaps, _PARTS, 1)
    data += b"".join(struct.pack("<H2B", 2 + outfit, 8 * run, 8) for run in range(runs))
    data += b"".join(struct.pack("<B2H", part, 1, 2 + outfit) for part in range(swaps))
    data += b"".join(struct.pack("<BH", part, 1 + _PARTS + part) for part in range(_PARTS))
    return data + bytes(-len(data) % 4)


def _create(guid: int, outfit: int | None = None, forward: int = 3) -> bytes:
    """Of a prop, or with an outfit of a person."""
    place = struct.pack("<I7f", 1, 10 + guid % 50 * 3, 10 + guid // 50 * 3, 0, 1, 0, 0, 0)
    if outfit is None:
        body = struct.pack("<4B2I", 0x11, 0, 0, 0, 0x8001, 0xC08) + place + struct.pack("<I", _PROP)
    else:
        movement = struct.pack("<3I2xHI2HI", 0x18003, 0xC08, 12, 0x3D, 3, 0x3D, forward, 0)
        body = _look(outfit) + movement + place + struct.pack("<2I", _TABLE, _PERSON)
    return struct.pack("<2I", 0xF745, guid) + body + bytes(20) + struct.pack("<IH4s2x", 0, 4, b"Name")


def _feeding(assets: acecs.Assets, packets: list[bytes], seconds: float) -> float:
    """Each run has a new World, which has yet to compile any look."""
    clients: deque[Client] = deque(maxlen=1)

    def start() -> None:
        clients.append(Client(World(assets)))
        gc.collect()  # The last World would otherwise go during the run, and leave its meshes to this one until then.

    return typical(lambda: list(map(clients[0].feed, packets)), seconds, start)


def time_client(seconds: float) -> Iterator[Timing]:
    assets = _assets()
    for people, outfits in (0, 1), (500, 25), (500, 500):
        packets = [_create(guid, guid % outfits if guid <= people else None) for guid in range(1, 2001)]
        who = f", {people} of them people in {outfits} outfits" if people else ""
        yield f"feed a town of 2,000 objects{who}", _feeding(assets, packets, seconds)
    client = Client(world := World(assets))
    world.create(Collider.heights(np.zeros((65, 65)), 1000))
    for guid in range(1, 501):
        client.feed(_create(guid, guid, forward=5))
    yield "step 500 dressed characters who walk over terrain", typical(partial(world.step, _STEP), seconds)
