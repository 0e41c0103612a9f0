"""The server's two effect messages, and those that wait for their object (rule S14)."""

import struct
from collections import OrderedDict
from itertools import count
from typing import NamedTuple

from acecs.components import limits

_LAYOUTS = {0xF754: struct.Struct("<4xII"), 0xF755: struct.Struct("<4xIIf")}


class Message(NamedTuple):
    guid: int
    script_or_type: int
    intensity: float | None = None  # None in a message that names a script.


def decode(data: bytes | bytearray | memoryview) -> Message | None:
    """None for any other opcode."""
    view = memoryview(data).cast("B")
    opcode = int.from_bytes(view[:4], "little")
    layout = _LAYOUTS.get(opcode)
    if layout is None:
        return None
    if len(view) < layout.size:
        raise ValueError(f"a 0x{opcode:04X} message has {layout.size} bytes, not {len(view)}")
    return Message(*layout.unpack_from(view))


class HeldMessages:
    """Only so many are kept, and only for so long: most that are never claimed came after their object had gone."""

    def __init__(self) -> None:
        self.by_guid: dict[int, list[int]] = {}
        self._held: OrderedDict[int, tuple[float, Message]] = OrderedDict()
        self._numbers = count()

    def __len__(self) -> int:
        return len(self._held)

    def hold(self, message: Message, now: float) -> None:
        number = next(self._numbers)
        self._held[number] = now, message
        self.by_guid.setdefault(message.guid, []).append(number)
        if len(self._held) > limits.HELD_MESSAGES:
            _, (_, oldest) = self._held.popitem(last=False)
            del self.by_guid[oldest.guid][0]
            if not self.by_guid[oldest.guid]:
                del self.by_guid[oldest.guid]

    def claim(self, guid: int, now: float) -> list[Message]:
        held = (self._held.pop(number) for number in self.by_guid.pop(guid, ()))
        return [message for since, message in held if now - since <= limits.HELD_SECONDS]
