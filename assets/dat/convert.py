"""Turning stored records into definitions. What a definition does not use is never looked at, as it may be junk."""

from typing import Any, TypeVar

import msgspec

from acecs.assets import limits
from acecs.assets.base import IDENTITY, INT32_MAX, LANDBLOCK_METRES, ONE, ZERO, Fault, checked_rotation
from acecs.assets.dat.cursor import Fields
from acecs.assets.dat.hook_records import hook_fields, part_index, seconds
from acecs.assets.definitions.emitters import MOTION_VECTORS, EmitterDef, Retail
from acecs.assets.definitions.objects import Animation, Scene, Script, ScriptTable, Setup, Static

T = TypeVar("T")


def checked(fields: Fields, cls: type[T]) -> T:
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
    for vector, use in zip("abc", MOTION_VECTORS.get(retail["particle_type"], "---"), strict=True):
        low, high = f"min_{vector}", f"max_{vector}"
        if use == "-" and not is_sane(*retail[vector], retail[low], retail[high]):
            del retail[vector], retail[low], retail[high]
    return checked({"mesh": record["hw_gfxobj_id"], "retail": retail}, EmitterDef)


def script(record: Fields) -> Script:
    return checked({"hooks": [hook_fields(entry["hook"], entry["time"]) for entry in record["entries"]]}, Script)


def script_table(record: Fields) -> ScriptTable:
    return checked({"types": {key: entry["scripts"] for key, entry in _by_key(record["entries"]).items()}}, ScriptTable)


def setup(record: Fields) -> Setup:
    meshes = record["parts"]
    placements = {key: list(map(_frame, pose["parts"])) for key, pose in _by_key(record["placements"]).items()}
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
        },
        "default_script": record["default_script"] or None,
        "default_animation": record["default_animation"] or None,
        "script_table": record["default_script_table"] or None,
    }
    return checked(fields, Setup)


def animation(record: Fields) -> Animation:
    frames = [
        {"parts": list(map(_frame, pose["parts"])), "hooks": list(map(hook_fields, pose["hooks"]))}
        for pose in record["frames"]
    ]
    return checked({"frames": frames}, Animation)


def statics(id: int, record: Fields) -> tuple[Static, ...]:
    """The statics of a room or of a landblock's outdoors. Buildings are not among them."""
    outdoors = "objects" in record
    objects = record["objects" if outdoors else "statics"]
    if not objects:
        return ()
    cell = None if outdoors else id
    fields = [
        {
            "setup": item["id"],
            "position": item["frame"][:3],
            "rotation": checked_rotation(item["frame"][3:]),
            "cell": cell,
        }
        for item in objects
        if item["id"]
    ]
    placed = checked({"statics": fields}, Scene).statics
    return tuple(filter(_is_within_landblock, placed)) if outdoors else placed  # Rule W4.


def _is_within_landblock(static: Static) -> bool:
    x, y, _ = static.position
    return 0 <= x < LANDBLOCK_METRES and 0 <= y < LANDBLOCK_METRES


def _frame(stored: tuple[Any, ...]) -> Fields:
    return {"origin": stored[:3], "rotation": checked_rotation(stored[3:])}


def _by_key(items: list[Fields]) -> dict[int, Fields]:
    """Where a key repeats, the first wins."""
    found: dict[int, Fields] = {}
    for item in items:
        found.setdefault(item["key"], item)
    return found
