"""Writing DAT files of invented content, as large as the game's, for benchmarks and tests."""

import math
import struct
import zlib
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

PORTAL, CELL = 1, 2

# The one playable effect: a Setup whose default script starts an endless emitter of textured quads.
SETUP, SCRIPT, EMITTER, MESH = 0x02000001, 0x33000001, 0x32000001, 0x01000001
DEGRADE, SURFACE, TEXTURE, IMAGE = 0x11000001, 0x08000001, 0x05000001, 0x06000001
LANDBLOCK = 0xA9B4

_ENTRY = np.dtype([("flags", "<u2"), ("version", "<u2"), ("id", "<u4"), ("offset", "<u4"), ("size", "<u4"), ("", "V8")])
_NODE_ENTRIES, _NODE_BYTES = 61, 1716
_FIRST_BLOCK = 0x400
_FILLER = 0x0A000000  # Sounds, which effects never read. They sort into the middle of the effect's ids.
_ITERATION = 0xFFFF0001


def write_dat(
    path: Path, records: Mapping[int, bytes], *, kind: int = PORTAL, subset: int = 0, compress: bool = False
) -> Path:
    """Write these records, by id. Records with the same bytes share their blocks. Returns `path`."""
    with path.open("wb") as file:
        blocks = _Blocks(file, 256 if kind == CELL else 1024)
        stored = {}
        for data in dict.fromkeys(records.values()):
            payload = struct.pack("<I", len(data)) + zlib.compress(data) if compress else data
            stored[data] = (blocks.append(payload), len(payload))
        entries = np.zeros(len(records), _ENTRY)
        entries["flags"], entries["version"], entries["id"] = compress, 2, list(records)
        entries["offset"], entries["size"] = np.array([stored[data] for data in records.values()]).reshape(-1, 2).T
        root = _write_directory(blocks, entries[np.argsort(entries["id"])])
        file.seek(0x140)
        file.write(struct.pack("<5I12xI", 0x5442, blocks.size, blocks.end, kind, subset, root))
    return path


def write_small(path: Path) -> Path:
    """A portal file that holds only the effect of `SETUP`."""
    return write_dat(path, effect_records())


def write_retail_sized(path: Path, entries: int = 800_000) -> Path:
    """The same effect, in a directory of this many entries."""
    effect = effect_records()
    return write_dat(path, dict.fromkeys(range(_FILLER, _FILLER + entries - len(effect)), bytes(16)) | effect)


def write_retail_counts(path: Path, fraction: float = 1.0) -> Path:
    """A portal file with as many records of each type as the game's, or a fraction of that. Its images are small."""
    models = {
        MESH: (15_318, gfxobj_record(MESH, quads=57)),  # The game's meshes average 57 polygons.
        SETUP: (5_935, setup_record(SETUP, parts=8)),
        0x03000001: (2_066, animation_record(0x03000001, parts=17, frames=44)),
        0x04000001: (4_521, struct.pack("<2I", 0x04000001, 2048) + bytes(4 * 2048)),
        **{
            id: (count, effect_records()[id])
            for id, count in {TEXTURE: 7_221, IMAGE: 20_684, DEGRADE: 4_131, EMITTER: 2_051, SCRIPT: 4_248}.items()
        },
        0x34000001: (164, struct.pack("<4IfI", 0x34000001, 1, 4, 1, 1.0, SCRIPT)),
    }
    records = dict.fromkeys(range(SURFACE, SURFACE + math.ceil(6_152 * fraction)), effect_records()[SURFACE])
    for first, (count, model) in models.items():
        records |= {id: struct.pack("<I", id) + model[4:] for id in range(first, first + math.ceil(count * fraction))}
    return write_dat(path, records | {_ITERATION: struct.pack("<3i", 2072, -2072, 1)})


def write_landblock(path: Path, statics: int, *, rooms: int = 100, landblocks: int = 1) -> Path:
    """A cell file whose `LANDBLOCK` has this many statics of `SETUP`, shared between the outdoors and its rooms.

    More `landblocks` are copies of it, numbered upwards; 5,346 of them with 137 rooms each match the game's counts.
    """
    side = math.isqrt(statics) + 1
    placed = [(SETUP, (i % side * 192 / side, i // side * 192 / side, 0.0)) for i in range(statics)]
    shares = [placed[index :: rooms + 1] for index in range(rooms + 1)]
    records = {}
    for landblock in range(LANDBLOCK, LANDBLOCK + landblocks):
        records[landblock << 16 | 0xFFFE] = landblock_record(landblock, shares[0], rooms)
        for id, share in enumerate(shares[1:], landblock << 16 | 0x100):
            records[id] = room_record(id, share)
    return write_dat(path, records, kind=CELL, subset=1)


def write_scenery(portal: Path, cell: Path, pieces: int, landblocks: int = 1) -> tuple[Path, Path]:
    """Files whose hilly landblocks, from `LANDBLOCK` upwards, each grow `SETUP` this many times on average."""
    scene, region, items = 0x12000001, 0x13000000, 20  # Each of a landblock's 64 cells has a chance of each item.
    item = struct.pack("<I", SETUP) + _frame((0, 0, 0))
    item += struct.pack("<8f12x", pieces / (64 * items), 20, 20, 0.5, 2, 360, 0, 1)
    records = {
        scene: struct.pack("<2I", scene, items) + item * items,
        region: struct.pack("<3I36x256f36xI", region, 1, 3, *range(256), 2)
        + struct.pack("<I4x2I", 1, 1, scene)
        + struct.pack("<I8xIi24x", 1, 1, 0),
    }
    hills = bytes(8 + 162) + bytes(index * index % 11 for index in range(82))
    ids = [landblock << 16 | 0xFFFF for landblock in range(LANDBLOCK, LANDBLOCK + landblocks)]
    terrain = {id: struct.pack("<I", id) + hills[4:] for id in ids}
    return write_dat(portal, effect_records() | records), write_dat(cell, terrain, kind=CELL, subset=1)


def effect_records() -> dict[int, bytes]:
    """The records of the effect of `SETUP`."""
    y, x = np.mgrid[-1:1:32j, -1:1:32j]
    glow = np.full((32, 32, 4), (64, 160, 255, 0), np.uint8)
    glow[..., 3] = 255 * np.clip(1 - np.hypot(x, y), 0, 1)
    return {
        SETUP: setup_record(SETUP),
        SCRIPT: struct.pack("<2Id2IIi", SCRIPT, 1, 0.0, 13, 0, EMITTER, 0) + _frame((0, 0, 0.5)) + bytes(4),
        EMITTER: b"".join(
            [
                struct.pack("<6I", EMITTER, 0, 1, 2, 0, MESH),
                struct.pack("<d3i3d", 0.0, 30, 1, 0, 0.0, 1.0, 0.0),
                struct.pack("<5f5f", 0, 0, 1, 0.0, 0.2, 0, 0, 1, 0.8, 1.2) + bytes(40),
                struct.pack("<6fI", 1.0, 0.5, 0.0, 0.0, 1.0, 0.0, 0),
            ]
        ),
        MESH: gfxobj_record(MESH),
        DEGRADE: struct.pack("<2I" + "2I3f" * 2, DEGRADE, 2, MESH, 2, 0, 64, 128, 0, 1, 3e38, 3e38, 3e38),
        SURFACE: struct.pack("<3I3f", 0x10102, TEXTURE, 0, 0.0, 1.0, 1.0),
        TEXTURE: struct.pack("<2IB2I", TEXTURE, 0, 2, 1, IMAGE),
        IMAGE: struct.pack("<6I", IMAGE, 0, 32, 32, 21, glow.size) + glow.tobytes(),
    }


def setup_record(id: int, parts: int = 1) -> bytes:
    head = struct.pack(f"<3I{parts}I2I", id, 0, parts, *[MESH] * parts, 0, 0)
    placement = struct.pack("<2I", 1, 0) + _pose(parts)
    return head + placement + bytes(8 + 48 + 4) + struct.pack("<5I", 0, SCRIPT, 0, 0, 0)


def animation_record(id: int, parts: int, frames: int) -> bytes:
    return struct.pack("<4I", id, 0, parts, frames) + _pose(parts) * frames


def gfxobj_record(id: int, quads: int = 1) -> bytes:
    """A strip of up to 127 quads, each 0.4 m square."""
    vertices = [
        struct.pack("<2H8f", 2 * column + top, 1, 0.4 * column - 0.2, 0, 0.4 * top - 0.2, 0, -1, 0, column, 1 - top)
        for column in range(quads + 1)
        for top in (0, 1)
    ]
    polygons = [
        struct.pack("<HBBI2h4H4x", i, 4, 0, 1, 0, -1, 2 * i, 2 * i + 2, 2 * i + 3, 2 * i + 1) for i in range(quads)
    ]
    head = struct.pack("<2IB3I", id, 10, 1, SURFACE, 1, len(vertices))
    tree = b"LOPB" + bytes(36)
    return b"".join([head, *vertices, bytes(12), bytes([quads]), *polygons, tree, struct.pack("<I", DEGRADE)])


def landblock_record(landblock: int, objects: Sequence[tuple[int, Sequence[float]]], rooms: int = 0) -> bytes:
    """A LandBlockInfo with these (Setup, position) objects and no buildings."""
    return struct.pack("<2I", landblock << 16 | 0xFFFE, rooms) + _objects(objects) + bytes(4)


def room_record(id: int, statics: Sequence[tuple[int, Sequence[float]]]) -> bytes:
    """An EnvCell with these (Setup, position) statics."""
    return struct.pack("<3I8x", id, 2, id) + _frame((0, 0, 0)) + _objects(statics)


def _frame(origin: Sequence[float]) -> bytes:
    return struct.pack("<7f", *origin, 1, 0, 0, 0)


def _pose(parts: int) -> bytes:
    return b"".join(_frame((0, 0, part / 4)) for part in range(parts)) + bytes(4)


def _objects(objects: Sequence[tuple[int, Sequence[float]]]) -> bytes:
    return struct.pack("<I", len(objects)) + b"".join(struct.pack("<I", id) + _frame(at) for id, at in objects)


class _Blocks:
    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file = file
        self.size = size
        self.end = file.write(bytes(_FIRST_BLOCK))

    def append(self, data: bytes) -> int:
        """Write a chain of blocks and return the offset of its first."""
        first, payload = self.end, self.size - 4
        for start in range(0, len(data) or 1, payload):
            self.end += self.size
            link = self.end if start + payload < len(data) else 0
            self._file.write(struct.pack("<I", link) + data[start : start + payload].ljust(payload, b"\0"))
        return first


def _write_directory(blocks: _Blocks, entries: NDArray[Any]) -> int:
    """Write the B-tree from its leaves up, and return its root. One entry between each two nodes moves up a level."""
    children: list[int] = []
    while True:
        slots = len(entries) + 1
        nodes = math.ceil(slots / (_NODE_ENTRIES + 1))
        cuts = [index * slots // nodes for index in range(nodes + 1)]
        offsets = []
        for start, stop in pairwise(cuts):
            links = struct.pack(f"<{len(children[start:stop])}I", *children[start:stop]).ljust(248, b"\0")
            node = links + struct.pack("<I", stop - start - 1) + entries[start : stop - 1].tobytes()
            offsets.append(blocks.append(node.ljust(_NODE_BYTES, b"\0")))
        if nodes == 1:
            return offsets[0]
        children, entries = offsets, entries[[cut - 1 for cut in cuts[1:-1]]]
