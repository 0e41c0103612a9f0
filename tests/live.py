"""The live client's sample files, and messages and sounds of our own making."""

import json
import math
import struct

from acecs.client.packets import decode
from tests.kit import DATA

LIVE_PORTAL, LIVE_CELL = DATA / "live_portal.dat", DATA / "live_cell.dat"
LIVE = json.loads((DATA / "live_expected.json").read_text())
TRAFFIC = json.loads((DATA / "traffic.json").read_text())
PACKETS = [bytes.fromhex(each["hex"]) for each in TRAFFIC]
PORTAL, SITTER, MAGE, SWORD, BOLT = 0x7C659001, 0x7C659002, 0x50000001, 0x80000010, 0x80000020
FIGURE, CELL = 0x02000E09, 0xC6590024
CORNER = (0xC6 * 192, 0x59 * 192, 0)
SAMPLES, _PCM = bytes(range(101)), struct.pack("<2H2I3H", 1, 1, 11025, 11025, 1, 8, 0)
SOUNDS = {
    0x20000001: struct.pack("<4I" + "3I3fI", 0x20000001, 0, 0, 1, 86, 1, 0x0A000001, 0.5, 1, 0.25, 0),
    0x20000002: struct.pack("<4I" + "3I3fI", 0x20000002, 0, 0, 1, 86, 1, 0x0A000001, 0.5, 1, math.nan, 0),
    0x0A000001: struct.pack("<3I", 0x0A000001, 18, 101) + _PCM + SAMPLES,
    0x0A000002: struct.pack("<3IH28x", 0x0A000002, 30, 3, 0x55) + b"mp3",
    0x0A000003: struct.pack("<3I", 0x0A000003, 18, 999) + _PCM,
}


def packet(note):
    return next(data for data, each in zip(PACKETS, TRAFFIC, strict=True) if each["note"].startswith(note))


LOGIN, LATER = (decode(packet(note)).look for note in ("the player logs in", "another texture"))


def create(guid, x=0.0, instance=0, stamp=0, opcode=0xF745):
    """Of the lit portal."""
    head = struct.pack("<2I4B2I", opcode, guid, 0x11, 0, 0, 0, 0x8001, 0x800)
    physics = struct.pack("<I7fI9H2x", CELL, x, 0, 0, 1, 0, 0, 0, 0x02000A01, stamp, *[0] * 7, instance)
    return head + physics + struct.pack("<IH2s", 0, 2, b"It")


def position(guid, x, stamp, instance=0):
    return struct.pack("<4I4f4H", 0xF748, guid, 0x74, CELL, x, 0, 0, 1, instance, stamp, 0, 0)
