"""Reading the server's object messages. All that could make a World's call fail is refused here, before any is made."""

import math
import re
from collections.abc import Callable
from functools import lru_cache, partial
from operator import add
from typing import Any

from acecs.assets import Look, MotionCommand
from acecs.assets.base import IDENTITY, ZERO, Fault
from acecs.assets.dat.cursor import Cursor
from acecs.assets.definitions.commands import BY_LOW_BITS, STANCE
from acecs.client import messages as m

type _Fields = tuple[int, ...]  # Of an entry in a look: what each packed id is added to, or 0 for a byte.

_MOST = 1e6  # Of any coordinate or other amount.
_MOST_SPEED = 1e3  # Of a motion.
_SHORTEST_ROTATION = 1e-3
_LOOK_MARK = 0x11
_PACKED_ID = b".[\x00-\x7f]|.[\x80-\xff].."
_GFXOBJ, _PALETTE, _TEXTURE = 0x01000000, 0x04000000, 0x05000000
_SUBPALETTE, _TEXTURE_CHANGE, _PART_CHANGE = (_PALETTE, 0, 0), (0, _TEXTURE, _TEXTURE), (0, _GFXOBJ)
_NON_COMBAT, _READY = MotionCommand.NonCombat.value, MotionCommand.Ready.value


class PacketError(ValueError):
    """A message that is cut short or damaged. Nothing has been changed."""


def decode(data: bytes) -> m.Message | None:
    """None for an opcode that is not about objects. Raises `PacketError`."""
    if len(data) < 4:
        raise PacketError(f"a message begins with an opcode of 4 bytes, and this one has only {len(data)}")
    opcode = int.from_bytes(data[:4], "little")
    if opcode not in _READERS:
        return None
    name, read = _READERS[opcode]
    try:
        return read(Cursor(data, 4))
    except Fault as fault:
        raise PacketError(f"damaged {name} message (0x{opcode:04X}): {fault}") from None


def _checked[T: tuple[float, ...]](what: str, numbers: T, most: float = _MOST) -> T:
    if not math.hypot(*numbers) <= most:
        raise Fault(f"its {what} is out of range: {', '.join(map(str, numbers))}")
    return numbers


def _vector(cursor: Cursor, what: str) -> Any:
    return _checked(what, cursor.unpack("3f"))


def _amount(cursor: Cursor, what: str, most: float = _MOST) -> float:
    return float(_checked(what, cursor.unpack("f"), most)[0])


def _place(cell: int, position: Any, rotation: Any) -> m.Place:
    if math.hypot(*_checked("rotation", rotation)) < _SHORTEST_ROTATION:
        raise Fault("its rotation is zero")
    return m.Place(cell, _checked("position", position), rotation)


def _guid(cursor: Cursor) -> int:
    if not (guid := cursor.u32()):
        raise Fault("its guid is 0")
    return guid


# Looks


def _entry(fields: _Fields, group: bytes) -> bytes:
    return b"".join(group % (_PACKED_ID if family else b".") for family in fields)


@lru_cache(1024)
def _list_pattern(fields: _Fields, count: int) -> re.Pattern[bytes]:
    return re.compile(b"(?s)(?:%b){%d}" % (_entry(fields, b"(?>%b)"), count))


def _stored_list(cursor: Cursor, fields: _Fields, count: int) -> bytes:
    """Many objects look alike, so this finds only where it ends."""
    if not (found := _list_pattern(fields, count).match(cursor.data, cursor.position)):
        raise Fault(f"it ends in its look, after {len(cursor.data)} bytes")
    cursor.position = found.end()
    return found[0]


def _value(stored: bytes) -> int:
    value = int.from_bytes(stored, "little")
    return (value & 0x3FFF) << 16 | value >> 16 if len(stored) == 4 else value


@lru_cache(1024)
def _read_list(stored: bytes, fields: _Fields) -> tuple[Any, ...]:
    entries = re.findall(b"(?s)" + _entry(fields, b"(%b)"), stored)
    return tuple([tuple(map(add, fields, map(_value, entry), strict=True)) for entry in entries])


@lru_cache(1024)
def _read_look(palette: bytes, subpalettes: bytes, textures: bytes, parts: bytes) -> Look:
    return Look(
        palette=_PALETTE + _value(palette) if palette else None,
        subpalettes=_read_list(subpalettes, _SUBPALETTE),
        textures=_read_list(textures, _TEXTURE_CHANGE),
        parts=_read_list(parts, _PART_CHANGE),
    )


def _look(cursor: Cursor) -> Look | None:
    mark, subpalettes, textures, parts = cursor.take(4)
    if mark != _LOOK_MARK:
        raise Fault(f"its look begins with 0x{mark:02X}, not 0x{_LOOK_MARK:02X}")
    if not (subpalettes or textures or parts):
        return None
    look = _read_look(
        _stored_list(cursor, (_PALETTE,), min(subpalettes, 1)),
        _stored_list(cursor, _SUBPALETTE, subpalettes),
        _stored_list(cursor, _TEXTURE_CHANGE, textures),
        _stored_list(cursor, _PART_CHANGE, parts),
    )
    cursor.align()
    return look


# Movement


def _stance(low_bits: int) -> int:
    return STANCE | low_bits if low_bits else _NON_COMBAT  # Rule N1.


def _action(cursor: Cursor) -> m.Command:
    command, stamp = cursor.unpack("2H")
    return m.Command(BY_LOW_BITS.get(command, 0), _amount(cursor, "speed", _MOST_SPEED), stamp & 0x7FFF)


def _gait(cursor: Cursor, stance: int, sticks: bool) -> m.Gait:
    bits = cursor.u32()
    named, *commands = [cursor.unpack("H")[0] if bits & bit else 0 for bit in (1, 2, 8, 0x20)]
    speeds = [_amount(cursor, "speed", _MOST_SPEED) if bits & bit else 1.0 for bit in (4, 0x10, 0x40)]
    actions = [_action(cursor) for _ in range(bits >> 7 & 31)]
    cursor.align()
    cursor.skip(4 * sticks)
    forward, *others = (BY_LOW_BITS.get(command, 0) for command in commands)
    return m.Gait(
        _stance(named or stance),
        m.Command(forward or _READY, speeds[0]),
        tuple([m.Command(command, speed) for command, speed in zip(others, speeds[1:], strict=True) if command]),
        tuple(actions),
    )


def _move_order(cursor: Cursor, stance: int, target: int) -> m.MoveOrder:
    place = _place(cursor.u32(), cursor.unpack("3f"), IDENTITY)
    options, distance, _, _, speed, run_beyond, _, run_rate = cursor.unpack("I7f")
    _checked("distance", (distance,))
    _checked("speed", (speed, speed * run_rate), _MOST_SPEED)
    return m.MoveOrder(_stance(stance), target, place, options, max(distance, 0.0), speed, run_beyond, run_rate)


def _movement(cursor: Cursor) -> m.Movement:
    kind, flags, stance = cursor.unpack("BBH")
    match kind:
        case 0:
            return _gait(cursor, stance, bool(flags & 1))
        case 6 | 7:
            return _move_order(cursor, stance, cursor.u32() if kind == 6 else 0)
        case 8:
            return m.TurnOrder(_stance(stance), cursor.u32(), *_checked("heading", cursor.unpack("f8xf")))
        case 9:
            return m.TurnOrder(_stance(stance), 0, _checked("heading", cursor.unpack("8xf"))[0], 0.0)
    raise Fault(f"its movement is of an unknown kind, {kind}")


@lru_cache(256)
def _stored_movement(data: bytes) -> m.Movement:
    return _movement(Cursor(data))


# Messages


def _physics(cursor: Cursor, flags: int) -> dict[str, Any]:
    """The fields that the flags announce, which are not in the order of their bits."""
    found: dict[str, Any] = {}
    if flags & 0x10000:
        if length := cursor.u32():
            found["movement"] = _stored_movement(cursor.take(length))
            cursor.skip(4)
    elif flags & 0x20000:
        found["placement"] = cursor.u32()
    if flags & 0x8000:
        stored = cursor.unpack("I7f")
        found["place"] = _place(stored[0], stored[1:4], stored[4:])
    for bit, name in (2, "motion_table"), (0x800, "sound_table"), (0x1000, "script_table"), (1, "setup"):
        if flags & bit:
            found[name] = cursor.u32()
    if flags & 0x20:
        found["holder"] = cursor.unpack("2I")
    if flags & 0x40:
        found["children"] = tuple(cursor.rows("2I", cursor.u32()))
    if flags & 0x80:
        found["scale"] = max(_amount(cursor, "scale"), 0.0)
    if flags & 0x300:
        cursor.skip(4 * (flags & 0x300).bit_count())  # Friction and elasticity.
    if flags & 0x40000:
        found["translucency"] = min(max(_amount(cursor, "translucency"), 0.0), 1.0)
    if flags & 4:
        found["velocity"] = _vector(cursor, "velocity")
    if flags & 8:
        cursor.skip(12)  # The acceleration follows from the state (rule N8).
    if flags & 0x10:
        found["omega"] = _vector(cursor, "omega")
    if flags & 0x2000:
        found["default_type"] = cursor.u32()
    if flags & 0x4000:
        found["default_intensity"] = _amount(cursor, "intensity")
    return found


def _create(cursor: Cursor, rebuilds: bool = False) -> m.Create:
    guid, look = _guid(cursor), _look(cursor)
    flags, state = cursor.unpack("2I")
    physics, stamps = _physics(cursor, flags), m.Stamps._make(cursor.unpack("9H"))
    cursor.align()
    name = cursor.take(cursor.unpack("4xH")[0]).decode("latin-1")
    return m.Create(guid, rebuilds, name, look, state, stamps, **physics)


def _dress(cursor: Cursor) -> m.Dress:
    guid, look = _guid(cursor), _look(cursor)
    instance, stamp = cursor.unpack("2H")
    return m.Dress(guid, instance, stamp, look)


def _position(cursor: Cursor) -> m.Position:
    guid, flags, cell, position = _guid(cursor), cursor.u32(), cursor.u32(), cursor.unpack("3f")
    rotation = tuple([0.0 if flags & absent else cursor.unpack("f")[0] for absent in (8, 0x10, 0x20, 0x40)])
    velocity = _vector(cursor, "velocity") if flags & 1 else ZERO
    placement = cursor.u32() if flags & 2 else None
    instance, stamp, teleport = cursor.unpack("3H2x")
    return m.Position(
        guid, instance, stamp, teleport, _place(cell, position, rotation), placement, velocity, bool(flags & 4)
    )


def _parent(cursor: Cursor) -> m.Parent:
    guid, child = _guid(cursor), _guid(cursor)
    location, placement, instance, stamp = cursor.unpack("2I2H")
    return m.Parent(guid, instance, stamp, child, location, placement)


def _state(cursor: Cursor) -> m.SetState:
    guid, (state, instance, stamp) = _guid(cursor), cursor.unpack("I2H")
    return m.SetState(guid, instance, stamp, state)


def _move(cursor: Cursor) -> m.Move:
    guid, (instance, stamp) = _guid(cursor), cursor.unpack("2H4x")
    return m.Move(guid, instance, stamp, _movement(cursor))


def _set_vector(cursor: Cursor) -> m.SetVector:
    guid, velocity, omega = _guid(cursor), _vector(cursor, "velocity"), _vector(cursor, "omega")
    instance, stamp = cursor.unpack("2H")
    return m.SetVector(guid, instance, stamp, velocity, omega)


def _effect(cursor: Cursor, has_intensity: bool = False) -> m.PlayEffect:
    guid, _ = _guid(cursor), cursor.u32()
    if has_intensity:
        _amount(cursor, "intensity")
    return m.PlayEffect(guid, cursor.data[: cursor.position])


_READERS: dict[int, tuple[str, Callable[[Cursor], m.Message]]] = {
    0xEA60: ("environs", lambda cursor: m.Environs(cursor.u32())),
    0xF625: ("look", _dress),
    0xF745: ("create", _create),
    0xF747: ("delete", lambda cursor: m.Delete(_guid(cursor), *cursor.unpack("H"))),
    0xF748: ("position", _position),
    0xF749: ("parent", _parent),
    0xF74A: ("pick-up", lambda cursor: m.PickUp(_guid(cursor), *cursor.unpack("2H"))),
    0xF74B: ("state", _state),
    0xF74C: ("motion", _move),
    0xF74E: ("vector", _set_vector),
    0xF750: ("sound", lambda cursor: m.PlaySound(_guid(cursor), cursor.u32(), max(_amount(cursor, "volume"), 0.0))),
    0xF751: ("teleport", lambda cursor: m.Teleport(*cursor.unpack("H"))),
    0xF754: ("script", _effect),
    0xF755: ("script type", partial(_effect, has_intensity=True)),
    0xF7DB: ("update", partial(_create, rebuilds=True)),
}
