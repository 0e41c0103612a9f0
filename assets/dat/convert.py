"""Turning stored records into definitions. What a definition does not use is never looked at, as it may be junk."""

import math
from collections.abc import Sequence
from typing import Any

import msgspec

from acecs.assets import limits
from acecs.assets.base import IDENTITY, INT32_MAX, LANDBLOCK_METRES, ONE, ZERO, AssetId, Fault, checked_rotation
from acecs.assets.dat.cursor import Fields
from acecs.assets.dat.hook_records import hook_fields, part_index, seconds
from acecs.assets.dat.motion_records import motion_table_fields
from acecs.assets.definitions.emitters import MOTION_VECTORS, EmitterDef, Motion, Retail
from acecs.assets.definitions.motion_tables import MotionTable
from acecs.assets.definitions.names import Placement
from acecs.assets.definitions.objects import Animation, Scene, Script, ScriptTable, Setup, Static

_TIMED_OR_SPACED = 3
_LIGHT_REACH = 1.5  # Times its falloff (rule I3).
_UNUSED_IN_A = {Motion.Explode: (1,), Motion.Implode: (1, 2)}  # Axes, by rule E3.


def checked[T](fields: Fields, cls: type[T]) -> T:
    """Build a definition whose every number is within the range of its annotation, or raise `Fault`."""
    try:
        return msgspec.convert(fields, cls)
    except msgspec.ValidationError as error:
        raise Fault(f"a value is out of range: {error}") from None


def is_sane(*numbers: float) -> bool:
    return all(abs(number) <= limits.MAX_NUMBER for number in numbers)


def emitter(record: Fields) -> EmitterDef:
    retail = {name: record[name] for name in Retail.__struct_fields__}
    retail["emitter_type"] &= INT32_MAX
    retail["particle_type"] = min(retail["particle_type"], INT32_MAX)
    retail["is_parent_local"] = bool(retail["is_parent_local"])
    retail["total_seconds"] = seconds(retail["total_seconds"])
    for name in ("birthrate", "lifespan"):
        retail[name] = min(retail[name], limits.MAX_SECONDS)
    if not retail["emitter_type"] & _TIMED_OR_SPACED and not retail["birthrate"] >= 0:
        del retail["birthrate"]
    unused_axes = _UNUSED_IN_A.get(retail["particle_type"], ())
    retail["a"] = [0.0 if axis in unused_axes and not is_sane(a) else a for axis, a in enumerate(retail["a"])]
    for vector, use in zip("abc", MOTION_VECTORS.get(retail["particle_type"], "---"), strict=True):
        low, high = f"min_{vector}", f"max_{vector}"
        is_unused = use == "-" or not any(retail[vector]) or retail[low] == retail[high] == 0
        if is_unused and not is_sane(*retail[vector], retail[low], retail[high]):
            del retail[vector], retail[low], retail[high]
    if retail["min_offset"] == retail["max_offset"] == 0 and not is_sane(*retail["offset_dir"]):
        del retail["offset_dir"]
    return checked({"mesh": record["hw_gfxobj_id"], "retail": retail}, EmitterDef)


def script(record: Fields) -> Script:
    return checked({"hooks": [hook_fields(entry["hook"], entry["time"]) for entry in record["entries"]]}, Script)


def script_table(record: Fields) -> ScriptTable:
    return checked({"types": {key: entry["scripts"] for key, entry in _by_key(record["entries"]).items()}}, ScriptTable)


def setup(record: Fields) -> Setup:
    meshes = record["parts"]
    stored = _by_key(record["placements"])
    in_use = Placement.Resting.value if Placement.Resting.value in stored else 0  # Rule P1.
    placements = {
        key: list(map(_frame, pose["parts"]))
        for key, pose in stored.items()
        if key == in_use or all(map(_is_frame, pose["parts"]))
    }
    default = placements.pop(0, [_frame(ZERO + IDENTITY)] * len(meshes))
    scales = record["scales"] or [ONE] * len(meshes)
    fields = {
        "parts": [
            {**frame, "mesh": mesh or None, "scale": scale}
            for frame, mesh, scale in zip(default, meshes, scales, strict=True)
        ],
        "placements": placements,
        "holding": {
            key: {**_frame(place["frame"]), "part": part_index(place["part"])}
            for key, place in _by_key(record["holding"]).items()
            if _is_frame(place["frame"])
        },
        "default_script": record["default_script"] or None,
        "default_animation": record["default_animation"] or None,
        "script_table": record["default_script_table"] or None,
        "motion_table": record["default_motion_table"] or None,
        "sound_table": record["default_sound_table"] or None,
        "lights": [_light(each) for each in record["lights"][: limits.MAX_KEYS] if _is_light(each)],
    }
    return checked(fields, Setup)


def _is_light(stored: Fields) -> bool:
    amounts = stored["intensity"], stored["falloff"] * _LIGHT_REACH
    return is_sane(*stored["frame"][:3], *amounts) and min(amounts) >= 0


def _light(stored: Fields) -> Fields:
    return {
        "origin": stored["frame"][:3],
        "color": f"#{stored['color'] & 0xFFFFFF:06x}",
        "intensity": stored["intensity"],
        "radius": stored["falloff"] * _LIGHT_REACH,
    }


def motion_table(record: Fields) -> MotionTable:
    return checked(motion_table_fields(record), MotionTable)


def animation(record: Fields) -> Animation:
    frames: list[Fields] = [
        {"parts": list(map(_frame, pose["parts"])), "hooks": list(map(hook_fields, pose["hooks"]))}
        for pose in record["frames"]
    ]
    for frame, root in zip(frames, record["root_frames"], strict=False):
        if _is_frame(root) and root != ZERO + IDENTITY:
            frame["root"] = _frame(root)
    return checked({"frames": frames}, Animation)


def statics(id: int, record: Fields) -> tuple[Static, ...]:
    """The statics of a room or of a landblock's outdoors. Buildings are not among them."""
    outdoors = "objects" in record
    objects = record["objects" if outdoors else "statics"]
    if not objects:
        return ()
    found = placed([(item["id"], item["frame"]) for item in objects if item["id"]], None if outdoors else id)
    return tuple(filter(_is_within_landblock, found)) if outdoors else found  # Rule W4.


def placed(objects: Sequence[tuple[AssetId, tuple[Any, ...]]], cell: int | None) -> tuple[Static, ...]:
    """Statics of these Setups at these stored frames."""
    fields = [
        {"setup": setup, "position": frame[:3], "rotation": checked_rotation(frame[3:]), "cell": cell}
        for setup, frame in objects
    ]
    return checked({"statics": fields}, Scene).statics


def _is_within_landblock(static: Static) -> bool:
    x, y, _ = static.position
    return 0 <= x < LANDBLOCK_METRES and 0 <= y < LANDBLOCK_METRES


def _frame(stored: tuple[Any, ...]) -> Fields:
    return {"origin": stored[:3], "rotation": checked_rotation(stored[3:])}


def _is_frame(stored: tuple[Any, ...]) -> bool:
    return is_sane(*stored) and math.hypot(*stored[3:]) >= limits.MIN_QUATERNION_LENGTH


def _by_key(items: list[Fields]) -> dict[int, Fields]:
    """Where a key repeats, the first wins."""
    found: dict[int, Fields] = {}
    for item in items:
        found.setdefault(item["key"], item)
    return found
