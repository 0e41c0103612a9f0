"""Sound tables and waves."""

import math
import struct
from typing import NamedTuple

from acecs.assets import limits
from acecs.assets.base import Fault
from acecs.assets.dat.cursor import Cursor, Fields, Layout

_ROW = Layout(wave="I", priority="f", probability="f", volume="f")
_DEEPEST = 8  # Of a table's nodes. Only the root's children are used.
_LEAST_HEADER = 16
_MP3 = b"\x55\x00"  # The format tag.


class Sound(NamedTuple):
    """One row of a sound table."""

    wave: int
    priority: float
    probability: float
    volume: float


def read_sound_table(cursor: Cursor, depth: int = 0) -> Fields:
    if depth > _DEEPEST:
        raise Fault(f"its nodes are more than {_DEEPEST} deep")
    key, sounds = cursor.u32(), cursor.table(_ROW, cursor.count(limits.MAX_KEYS, "sounds"))
    if depth == 1 and not all(math.isfinite(number) for row in sounds for number in row.values()):
        raise Fault(f"a sound of type {key} has a number that is not finite")
    return {
        "key": key,
        "sounds": sounds,
        "children": [read_sound_table(cursor, depth + 1) for _ in range(cursor.count(limits.MAX_KEYS, "types"))],
    }


def read_wave(cursor: Cursor) -> Fields:
    header_size, data_size = cursor.unpack("2I")
    if header_size < _LEAST_HEADER:
        raise Fault(f"its format takes {header_size} bytes, and needs {_LEAST_HEADER}")
    return {"header": cursor.take(header_size), "data": cursor.take(data_size)}


def sounds_of(table: Fields, type: int) -> tuple[Sound, ...]:
    rows: list[Fields] = next((node["sounds"] for node in table["children"] if node["key"] == type), [])
    return tuple(Sound(**row) for row in rows)


def wave_file(record: Fields) -> bytes:
    if record["header"].startswith(_MP3):
        return bytes(record["data"])
    return _chunk(b"RIFF", b"WAVE" + _chunk(b"fmt ", record["header"]) + _chunk(b"data", record["data"]))


def _chunk(name: bytes, body: bytes) -> bytes:
    return struct.pack("<4sI", name, len(body)) + body + bytes(len(body) % 2)
