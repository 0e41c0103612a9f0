"""MotionTable records as they are stored, and their conversion to the fields of their definition."""

from acecs.assets import limits
from acecs.assets.base import check_count
from acecs.assets.dat.cursor import Cursor, Fields, Layout
from acecs.assets.definitions.commands import BY_LOW_BITS, MODIFIER, STANCE, STATE

_CLIP = Layout(animation="I", low="i", high="i", rate="f")
_HAS_VELOCITY, _HAS_OMEGA = 1, 2
_FROM_REST = 2


def read_motion_table(cursor: Cursor) -> Fields:
    record = {
        "default_style": cursor.u32(),
        "defaults": cursor.rows("2I", cursor.count(limits.MAX_KEYS, "stances")),
        "cycles": _motions(cursor),
        "modifiers": _motions(cursor),
    }
    links, total = [], 0
    for _ in range(cursor.count(limits.MAX_MOTIONS, "links")):
        key, motions = cursor.u32(), _motions(cursor)
        links.append({"key": key, "motions": motions})
        total += len(motions)
        check_count(total, limits.MAX_MOTIONS, "links")
    return {**record, "links": links}


def _motions(cursor: Cursor) -> list[Fields]:
    return cursor.repeat(_motion, cursor.count(limits.MAX_MOTIONS, "motions"))


def _motion(cursor: Cursor) -> Fields:
    key, count, rules, present = cursor.unpack("I3B")
    cursor.align()
    return {
        "key": key,
        "rules": rules,
        "clips": cursor.table(_CLIP, count),
        "velocity": cursor.unpack("3f") if present & _HAS_VELOCITY else None,
        "omega": cursor.unpack("3f") if present & _HAS_OMEGA else None,
    }


def motion_table_fields(record: Fields) -> Fields:
    rests: dict[int, int] = {}
    for stance, state in record["defaults"]:
        rests.setdefault(stance, state)
    return {
        "stance": record["default_style"],
        "rests": rests,
        "cycles": [
            {**_motion_fields(cycle["key"], cycle), **_movement(cycle), "from_rest": bool(cycle["rules"] & _FROM_REST)}
            for cycle in record["cycles"]
        ],
        "links": [
            {**_motion_fields(group["key"], link), "to": link["key"]}
            for group in record["links"]
            for link in group["motions"]
        ],
        "modifiers": list(map(_modifier_fields, record["modifiers"])),
    }


def _movement(motion: Fields) -> Fields:
    """Junk costs the motion its movement, and not the table its animations."""
    given = {name: motion[name] for name in ("velocity", "omega") if motion[name]}
    return {name: vector for name, vector in given.items() if all(abs(each) <= limits.MAX_NUMBER for each in vector)}


def _modifier_fields(motion: Fields) -> Fields:
    stance, command = divmod(motion["key"], 1 << 16)
    named = {"stance": stance and STANCE | stance, "command": BY_LOW_BITS.get(command, MODIFIER | command)}
    return named | _movement(motion)


def _motion_fields(key: int, motion: Fields) -> Fields:
    stance, state = divmod(key, 1 << 16)
    return {
        "stance": STANCE | stance,
        "state": BY_LOW_BITS.get(state, STATE | state),
        "clips": [clip for clip in motion["clips"] if clip["animation"]],
    }
