"""Every known type of record, decoded to its fields as they are stored."""

from collections.abc import Callable
from typing import NamedTuple

from acecs.assets import limits
from acecs.assets.base import Fault, check_count
from acecs.assets.dat.container import CELL, DatFile, Entry
from acecs.assets.dat.cursor import Cursor, Fields, Layout
from acecs.assets.dat.gfxobj_record import read_gfxobj
from acecs.assets.dat.hook_records import read_hook
from acecs.assets.dat.land_records import read_environment, read_landblock, read_region, read_scene
from acecs.assets.dat.motion_records import read_motion_table
from acecs.assets.dat.sounds import read_sound_table, read_wave

FIRST_ROOM, LANDBLOCK_INFO, LANDBLOCK = 0x0100, 0xFFFE, 0xFFFF
PALETTE_FORMATS = {41: "u1", 101: "<u2"}  # The type of an index.

_FRAME = "7f"
EMITTER = Layout(
    reserved="I", emitter_type="I", particle_type="I", gfxobj_id="I", hw_gfxobj_id="I",
    birthrate="d", max_particles="i", initial_particles="i", total_particles="i",
    total_seconds="d", lifespan="d", lifespan_rand="d",
    offset_dir="3f", min_offset="f", max_offset="f",
    a="3f", min_a="f", max_a="f", b="3f", min_b="f", max_b="f", c="3f", min_c="f", max_c="f",
    start_scale="f", final_scale="f", scale_rand="f", start_trans="f", final_trans="f", trans_rand="f",
    is_parent_local="I",
)  # fmt: skip
_TABLE_ROW = Layout(threshold="f", script="I")
_HOLDING = Layout(key="I", part="i", frame=_FRAME)
_BOUNDS = Layout(height="f", radius="f", step_up="f", step_down="f", sorting_sphere="4f", selection_sphere="4f")
_LIGHT = Layout(key="I", frame=_FRAME, color="I", intensity="f", falloff="f", cone_angle="f")
_DEFAULTS = Layout(
    default_animation="I",
    default_script="I",
    default_motion_table="I",
    default_sound_table="I",
    default_script_table="I",
)
_LEVEL = Layout(gfxobj_id="I", mode="I", min_dist="f", ideal_dist="f", max_dist="f")
_SHADING = Layout(translucency="f", luminosity="f", diffuse="f")
_IMAGE = Layout(category="I", width="I", height="I", format="I", data_size="I")
_OBJECT = Layout(id="I", frame=_FRAME)
_ROOM_PORTAL = Layout(flags="H", polygon="H", other_cell="H", other_portal="h")


def _emitter(cursor: Cursor) -> Fields:
    return cursor.fields(EMITTER)


def _script(cursor: Cursor) -> Fields:
    count = cursor.count(limits.MAX_HOOKS, "hooks")
    return {"entries": [{"time": cursor.unpack("d")[0], "hook": read_hook(cursor)} for _ in range(count)]}


def _script_table(cursor: Cursor) -> Fields:
    return {
        "entries": [
            {"key": cursor.u32(), "scripts": cursor.table(_TABLE_ROW, cursor.count(limits.MAX_KEYS, "rows"))}
            for _ in range(cursor.count(limits.MAX_KEYS, "types"))
        ]
    }


def _pose(cursor: Cursor, parts: int) -> Fields:
    return {
        "parts": cursor.rows(_FRAME, parts),
        "hooks": cursor.repeat(read_hook, cursor.u32()),
    }


def _setup(cursor: Cursor) -> Fields:
    flags = cursor.u32()
    parts = cursor.count(limits.MAX_PARTS, "parts")
    return {
        "flags": flags,
        "parts": cursor.values("I", parts),
        "parents": cursor.values("i", parts if flags & 1 else 0),
        "scales": cursor.rows("3f", parts if flags & 2 else 0),
        "holding": cursor.table(_HOLDING, cursor.count(limits.MAX_KEYS, "holding locations")),
        "connections": cursor.table(_HOLDING, cursor.u32()),
        "placements": [
            {"key": cursor.u32(), **_pose(cursor, parts)} for _ in range(cursor.count(limits.MAX_KEYS, "placements"))
        ],
        "cylinders": cursor.rows("5f", cursor.u32()),
        "spheres": cursor.rows("4f", cursor.u32()),
        **cursor.fields(_BOUNDS),
        "lights": cursor.table(_LIGHT, cursor.u32()),
        **cursor.fields(_DEFAULTS),
    }


def _animation(cursor: Cursor) -> Fields:
    flags = cursor.u32()
    parts, frames = cursor.count(limits.MAX_PARTS, "parts"), cursor.count(limits.MAX_FRAMES, "frames")
    check_count(frames * parts, limits.MAX_PART_FRAMES, "frames times parts")
    return {
        "flags": flags,
        "num_parts": parts,
        "root_frames": cursor.rows(_FRAME, frames if flags & 1 else 0),
        "frames": [_pose(cursor, parts) for _ in range(frames)],
    }


def _degrade(cursor: Cursor) -> Fields:
    return {"levels": cursor.table(_LEVEL, cursor.count(limits.MAX_LEVELS, "levels"))}


def _surface(cursor: Cursor) -> Fields:
    flags = cursor.u32()
    texture, palette, color = (*cursor.unpack("2I"), None) if flags & 6 else (None, None, cursor.u32())
    return {"flags": flags, "texture": texture, "palette": palette, "color": color, **cursor.fields(_SHADING)}


def _surface_texture(cursor: Cursor) -> Fields:
    category, kind, count = cursor.unpack("IBI")
    return {"category": category, "kind": kind, "levels": cursor.values("I", count)}


def _palette(cursor: Cursor) -> Fields:
    return {"colors": cursor.values("I", cursor.count(1 << 16, "colours"))}


def _image(cursor: Cursor) -> Fields:
    image = cursor.fields(_IMAGE)
    image["data"] = cursor.take(image["data_size"])
    image["palette"] = cursor.u32() if image["format"] in PALETTE_FORMATS else None
    return image


def _objects(cursor: Cursor) -> list[Fields]:
    return cursor.table(_OBJECT, cursor.count(limits.MAX_STATICS, "statics"))


def _doorway(cursor: Cursor) -> Fields:
    flags, other_cell, other_portal, count = cursor.unpack("HHhH")
    visible = cursor.values("H", count)
    cursor.align()
    return {"flags": flags, "other_cell": other_cell, "other_portal": other_portal, "visible_cells": visible}


def _building(cursor: Cursor) -> Fields:
    return {**cursor.fields(_OBJECT), "num_leaves": cursor.u32(), "portals": cursor.repeat(_doorway, cursor.u32())}


def _landblock_info(cursor: Cursor) -> Fields:
    record: Fields = {"num_cells": cursor.u32(), "objects": _objects(cursor)}
    buildings, record["flags"] = cursor.unpack("2H")
    record["buildings"] = cursor.repeat(_building, buildings)
    record["restrictions"] = cursor.rows("2I", cursor.unpack("H2x")[0]) if record["flags"] & 1 else []
    return record


def _room(cursor: Cursor) -> Fields:
    flags, surface_count, portal_count, visible_count = cursor.unpack("I4xBBH")
    surfaces = cursor.values("H", surface_count)
    shape = cursor.unpack("2H7f")
    return {
        "flags": flags,
        "surfaces": surfaces,
        "environment": shape[0],
        "structure": shape[1],
        "frame": shape[2:],
        "portals": cursor.table(_ROOM_PORTAL, portal_count),
        "visible_cells": cursor.values("H", visible_count),
        "statics": _objects(cursor) if flags & 2 else [],
        "restriction": cursor.u32() if flags & 8 else None,
    }


class RecordType(NamedTuple):
    name: str
    read: Callable[[Cursor], Fields]
    most_bytes: int = limits.MAX_RECORD_BYTES


_IMAGE_TYPE = RecordType("RenderSurface", _image, limits.MAX_IMAGE_BYTES)
PORTAL_TYPES = {  # By the top byte of the id.
    0x01: RecordType("GfxObj", read_gfxobj),
    0x02: RecordType("Setup", _setup),
    0x03: RecordType("Animation", _animation),
    0x04: RecordType("Palette", _palette),
    0x05: RecordType("SurfaceTexture", _surface_texture),
    0x06: _IMAGE_TYPE,
    0x07: _IMAGE_TYPE,
    0x08: RecordType("Surface", _surface),
    0x09: RecordType("MotionTable", read_motion_table),
    0x0A: RecordType("Wave", read_wave, limits.MAX_IMAGE_BYTES),
    0x0D: RecordType("Environment", read_environment),
    0x11: RecordType("GfxObjDegradeInfo", _degrade),
    0x12: RecordType("Scene", read_scene),
    0x13: RecordType("Region", read_region),
    0x20: RecordType("SoundTable", read_sound_table),
    0x32: RecordType("ParticleEmitter", _emitter),
    0x33: RecordType("PhysicsScript", _script),
    0x34: RecordType("PhysicsScriptTable", _script_table),
}
_OUTDOOR_TYPES = {
    LANDBLOCK_INFO: RecordType("LandBlockInfo", _landblock_info),
    LANDBLOCK: RecordType("LandBlock", read_landblock),
}
_ROOM_TYPE = RecordType("EnvCell", _room)


def record_type(file: DatFile, id: int) -> RecordType | None:
    """The type that an id has in this file, or None if effects have no use for it."""
    if file.kind != CELL:
        return PORTAL_TYPES.get(id >> 24)
    return _ROOM_TYPE if FIRST_ROOM <= id & 0xFFFF < LANDBLOCK_INFO else _OUTDOOR_TYPES.get(id & 0xFFFF)


def read_record(file: DatFile, entry: Entry) -> Fields:
    """Read and decode a record. Raises `ContentError` unless it has its own id and ends on its last byte."""
    type = record_type(file, entry.id)
    if type is None:
        raise file.error(entry.id, "effects do not use this type of record")
    return decode_record(file, entry.id, type, file.read(entry, type.most_bytes))


def read_start[T](file: DatFile, entry: Entry, read: Callable[[Cursor], T]) -> T:
    """Decode only what `read` takes from after a record's id."""
    try:
        return read(Cursor(file.read(entry), 4))
    except Fault as fault:
        raise file.error(entry.id, fault) from None


def decode_record(file: DatFile, id: int, type: RecordType, data: bytes) -> Fields:
    cursor = Cursor(data)
    try:
        if type.name != "Surface" and (own_id := cursor.u32()) != id:
            raise Fault(f"it begins with another id, 0x{own_id:08X}")
        fields = type.read(cursor)
        if left := len(data) - cursor.position:
            raise Fault(f"{left:,} bytes are left over")
    except Fault as fault:
        raise file.error(id, f"damaged {type.name}: {fault}") from None
    fields["record"] = type.name
    return fields
