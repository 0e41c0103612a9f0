"""The records of terrain, scenery and room shapes, as they are stored."""

from collections.abc import Callable

from acecs.assets import limits
from acecs.assets.base import Fault
from acecs.assets.dat.cursor import Cursor, Fields, Layout
from acecs.assets.dat.gfxobj_record import Tree, read_polygons, read_tree, read_vertices

REGION_ID = 0x13000000

_HAS_SOUNDS, _HAS_SCENES, _HAS_SKY, _HAS_MAP = 1, 2, 0x10, 0x200
_SCENE_ITEM = Layout(
    object="I", base="7f", frequency="f", displace_x="f", displace_y="f",
    min_scale="f", max_scale="f", max_rotation="f", min_slope="f", max_slope="f",
    align="I", orient="I", server_object="I",
)  # fmt: skip
_CALENDAR = Layout(zero_time="d", zero_year="I", day_length="f", days_per_year="I")
_TIME_OF_DAY = Layout(begin="f", is_night="I")
_SKY = Layout(fog_tick="d", light_tick="d")
_SKY_OBJECT = Layout(
    begin="f", end="f", begin_angle="f", end_angle="f", u_speed="f", v_speed="f", id="I", script="I", properties="I"
)
_SKY_KEY = Layout(
    begin="f", brightness="f", heading="f", pitch="f", sun_color="I", ambient="f", ambient_color="I",
    fog_start="f", fog_end="f", fog_color="I", has_fog="I",
)  # fmt: skip
_OVERRIDE = Layout(index="I", id="I", heading="f", translucency="f", luminosity="f", diffuse="f")


def read_landblock(cursor: Cursor) -> Fields:
    record = {"has_info": cursor.u32(), "terrain": cursor.values("H", 81), "height": cursor.values("B", 81)}
    cursor.align()
    return record


def read_scene(cursor: Cursor) -> Fields:
    return {"items": cursor.table(_SCENE_ITEM, cursor.count(limits.MAX_KEYS, "items"))}


def read_environment(cursor: Cursor) -> Fields:
    return {"structures": cursor.repeat(_structure, cursor.count(limits.MAX_KEYS, "structures"))}


def _structure(cursor: Cursor) -> Fields:
    key, polygons, physics_polygons, portals = cursor.unpack("4I")
    structure = {
        "key": key,
        "vertices": read_vertices(cursor),
        "polygons": read_polygons(cursor, polygons),
        "portals": cursor.values("H", portals),
    }
    cursor.align()
    read_tree(cursor, Tree.CELL)
    read_polygons(cursor, physics_polygons)
    read_tree(cursor, Tree.PHYSICS)
    if cursor.u32():
        read_tree(cursor, Tree.DRAWING)
    cursor.align()
    return structure


def read_region(cursor: Cursor) -> Fields:
    number, version = cursor.unpack("2I")
    if version != 3:
        raise Fault(f"unknown version {version}")
    record: Fields = {"number": number, "name": _string(cursor)}
    cursor.skip(32)
    record["heights"] = cursor.values("f", 256)
    record["calendar"] = _calendar(cursor)
    parts = record["parts"] = cursor.u32()
    record["sky"] = _sky(cursor) if parts & _HAS_SKY else None
    if parts & _HAS_SOUNDS:
        _list(cursor, lambda cursor: (cursor.skip(4), _skip_list(cursor, 20)))
    record["scene_lists"] = _list(cursor, _scene_list) if parts & _HAS_SCENES else []
    record["terrain_types"] = _list(cursor, _terrain_type)
    if technique := cursor.unpack("I4x")[0]:
        raise Fault(f"unknown way of texturing the ground, {technique}")
    for _ in range(3):
        _skip_list(cursor, 8)
    grounds = cursor.rows("3I32x", _length(cursor))
    record["ground"] = [{"type": type, "texture": texture, "tiling": tiling} for type, texture, tiling in grounds]
    if parts & _HAS_MAP:
        cursor.skip(24)
    return record


def _scene_list(cursor: Cursor) -> tuple[int, ...]:
    cursor.skip(4)
    return cursor.values("I", _length(cursor))


def _terrain_type(cursor: Cursor) -> Fields:
    return {"name": _string(cursor), "color": cursor.u32(), "slots": cursor.values("i", _length(cursor))}


def _calendar(cursor: Cursor) -> Fields:
    return {
        **cursor.fields(_CALENDAR),
        "year_name": _string(cursor),
        "times_of_day": _list(cursor, lambda cursor: {**cursor.fields(_TIME_OF_DAY), "name": _string(cursor)}),
        "weekdays": _list(cursor, _string),
        "seasons": _list(cursor, lambda cursor: {"first_day": cursor.u32(), "name": _string(cursor)}),
    }


def _sky(cursor: Cursor) -> Fields:
    return {**cursor.fields(_SKY), "day_groups": _list(cursor, _day_group)}


def _day_group(cursor: Cursor) -> Fields:
    return {
        "chance": cursor.unpack("f")[0],
        "name": _string(cursor),
        "objects": cursor.table(_SKY_OBJECT, _length(cursor)),
        "keys": _list(cursor, _sky_key),
    }


def _sky_key(cursor: Cursor) -> Fields:
    return {**cursor.fields(_SKY_KEY), "overrides": cursor.table(_OVERRIDE, _length(cursor))}


def _string(cursor: Cursor) -> str:
    (length,) = cursor.unpack("H")
    text = cursor.take(cursor.u32() if length == 0xFFFF else length)
    cursor.align()
    return text.decode("cp1252", "replace")


def _length(cursor: Cursor) -> int:
    return cursor.count(limits.MAX_KEYS, "items in a list")


def _list(cursor: Cursor, read: Callable[[Cursor], object]) -> list[object]:
    return cursor.repeat(read, _length(cursor))


def _skip_list(cursor: Cursor, item_bytes: int) -> int:
    return cursor.skip(item_bytes * cursor.u32())
