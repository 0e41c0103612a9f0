"""The server's messages about effects and objects, and those that wait for their object (rule S14)."""

import struct
from collections import deque
from typing import NamedTuple, Protocol

from acecs.components import limits

_LAYOUTS = {0xF754: struct.Struct("<4xII"), 0xF755: struct.Struct("<4xIIf"), 0xF747: struct.Struct("<4xI2x")}


class Message(NamedTuple):
    guid: int
    script_or_type: int
    intensity: float | None = None  # None in a message that names a script.


class Deletion(NamedTuple):
    guid: int


def decode(data: bytes | bytearray | memoryview) -> Message | Deletion | None:
    """None for any other opcode."""
    view = memoryview(data).cast("B")
    opcode = int.from_bytes(view[:4], "little")
    layout = _LAYOUTS.get(opcode)
    if layout is None:
        return None
    if len(view) < layout.size:
        raise ValueError(f"a 0x{opcode:04X} message has {layout.size} bytes, not {len(view)}")
    fields = layout.unpack_from(view)
    return Deletion(*fields) if len(fields) == 1 else Message(*fields)


class Addressed(Protocol):
    @property
    def guid(self) -> int: ...


class HeldMessages[M: Addressed]:
    """Only so many are kept, and only for so long: most that are never claimed came after their object had gone."""

    def __init__(self) -> None:
        self.by_guid: dict[int, tuple[tuple[float, M], ...]] = {}
        self._order: deque[tuple[float, M]] = deque()  # The latest to arrive, claimed or not.
        self._lost = 0

    def hold(self, message: M, now: float) -> None:
        held = now, message
        self._order.append(held)
        self.by_guid[message.guid] = (*self.by_guid.get(message.guid, ()), held)
        self._expire(now)

    def claim(self, guid: int, now: float) -> list[M]:
        self._expire(now)
        return [message for _, message in self.by_guid.pop(guid, ())]

    def clear(self, now: float) -> None:
        self._expire(now)
        self.by_guid.clear()
        self._order.clear()

    def lost(self, now: float) -> int:
        """How many have passed a limit while they waited."""
        self._expire(now)
        return self._lost

    def _expire(self, now: float) -> None:
        order = self._order
        while order and (len(order) > limits.HELD_MESSAGES or now - order[0][0] > limits.HELD_SECONDS):
            guid = order[0][1].guid
            if (waiting := self.by_guid.get(guid)) and waiting[0] is order[0]:
                self._lost += 1
                if len(waiting) > 1:
                    self.by_guid[guid] = waiting[1:]
                else:
                    del self.by_guid[guid]
            order.popleft()

    def copy(self) -> HeldMessages[M]:
        twin: HeldMessages[M] = HeldMessages()
        twin.by_guid, twin._order, twin._lost = self.by_guid.copy(), self._order.copy(), self._lost
        return twin
