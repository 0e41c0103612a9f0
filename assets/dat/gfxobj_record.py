"""GfxObj records as they are stored."""

from acecs.assets import limits
from acecs.assets.base import Fault
from acecs.assets.dat.cursor import Cursor, Fields
from acecs.assets.packs.validators import check_count

NO_FRONT_UVS, NO_BACK_UVS = 4, 8
BOTH_SIDES, OWN_BACK = 1, 2

_HAS_PHYSICS, _HAS_DRAWING, _HAS_DEGRADE = 1, 2, 8
_PLANE = _SPHERE = 16
_CHILDREN = {"PORT": 2, "BPIN": 2, "BPnN": 2, "BPnn": 1, "BPIn": 1, "BpIN": 1, "BpnN": 1}
_MOST_IDS = 1 << 16  # Vertices and polygons have 16-bit ids.


def read_gfxobj(cursor: Cursor) -> Fields:
    flags = cursor.u32()
    record: Fields = {"flags": flags, "surfaces": cursor.values("I", cursor.packed())}
    if (vertex_type := cursor.u32()) != 1:
        raise Fault(f"unknown vertex type {vertex_type}")
    record["vertices"] = cursor.repeat(_vertex, cursor.count(_MOST_IDS, "vertices"))
    physics, drawing = flags & _HAS_PHYSICS, flags & _HAS_DRAWING
    record["physics_polygons"] = _polygons(cursor) if physics else []
    record["physics_bsp"] = _tree(cursor, drawing=False) if physics else []
    record["sort_center"] = cursor.unpack("3f")
    record["polygons"] = _polygons(cursor) if drawing else []
    record["drawing_bsp"] = _tree(cursor, drawing=True) if drawing else []
    record["degrade"] = cursor.u32() if flags & _HAS_DEGRADE else None
    return record


def _vertex(cursor: Cursor) -> Fields:
    values = cursor.unpack("2H6f")
    return {"id": values[0], "position": values[2:5], "normal": values[5:], "uvs": cursor.rows("2f", values[1])}


def _polygons(cursor: Cursor) -> list[Fields]:
    count = cursor.packed()
    check_count(count, _MOST_IDS, "polygons")
    return cursor.repeat(_polygon, count)


def _polygon(cursor: Cursor) -> Fields:
    id, corners, mode, sides, front, back = cursor.unpack("HBBI2h")
    return {
        "id": id,
        "mode": mode,
        "sides": sides,
        "front_surface": front,
        "back_surface": back,
        "vertices": cursor.values("H", corners),
        "front_uvs": () if mode & NO_FRONT_UVS else tuple(cursor.take(corners)),
        "back_uvs": tuple(cursor.take(corners)) if sides == OWN_BACK and not mode & NO_BACK_UVS else (),
    }


def _tree(cursor: Cursor, *, drawing: bool) -> list[str]:
    """Step over a BSP tree and return its tags. Its depth is unbounded, so this does not recurse."""
    tags = []
    pending: list[str | None] = [None]  # None is a node still to open; a tag is a node whose own data comes next.
    while pending:
        tag = pending.pop()
        if tag is None:
            tag = cursor.take(4)[::-1].decode("latin-1")
            tags.append(tag)
            check_count(len(tags), limits.MAX_BSP_NODES, "BSP nodes")
            if tag != "LEAF":
                cursor.skip(_PLANE)
                pending += [tag, *[None] * _CHILDREN.get(tag, 0)]
            elif drawing:
                cursor.skip(4)
            else:
                cursor.skip(8 + _SPHERE)
                cursor.skip(2 * cursor.u32())
        elif tag != "PORT":
            cursor.skip(_SPHERE)
            if drawing:
                cursor.skip(2 * cursor.u32())
        elif drawing:
            cursor.skip(_SPHERE)
            polygons, portals = cursor.unpack("2I")
            cursor.skip(2 * polygons + 4 * portals)
    return tags
