"""GfxObj records as they are stored, and the pieces that room shapes share with them."""

from enum import Enum, auto

from acecs.assets import limits
from acecs.assets.base import Fault, check_count
from acecs.assets.dat.cursor import Cursor, Fields

NO_FRONT_UVS, NO_BACK_UVS = 4, 8
BOTH_SIDES, OWN_BACK = 1, 2

_HAS_PHYSICS, _HAS_DRAWING, _HAS_DEGRADE = 1, 2, 8
_PLANE = _SPHERE = 16
_CHILDREN = {"PORT": 2, "BPIN": 2, "BPnN": 2, "BPnn": 1, "BPIn": 1, "BpIN": 1, "BpnN": 1}
_MOST_IDS = 1 << 16  # Vertices and polygons have 16-bit ids.


class Tree(Enum):
    PHYSICS = auto()
    DRAWING = auto()
    CELL = auto()


def read_gfxobj(cursor: Cursor) -> Fields:
    record = _up_to_the_physics_tree(cursor)
    flags = record["flags"]
    record["physics_bsp"] = read_tree(cursor, Tree.PHYSICS) if flags & _HAS_PHYSICS else []
    record["sort_center"] = cursor.unpack("3f")
    record["polygons"] = read_polygons(cursor, cursor.packed()) if flags & _HAS_DRAWING else []
    record["drawing_bsp"] = read_tree(cursor, Tree.DRAWING) if flags & _HAS_DRAWING else []
    record["degrade"] = cursor.u32() if flags & _HAS_DEGRADE else None
    return record


def read_physics_sphere(cursor: Cursor) -> tuple[float, float, float, float] | None:
    """The sphere of the root of a GfxObj's physics tree, if it has such a tree."""
    if not Cursor(cursor.data, cursor.position).u32() & _HAS_PHYSICS:
        return None
    _up_to_the_physics_tree(cursor)
    start = cursor.position
    root = read_tree(cursor, Tree.PHYSICS)[0]
    if root == "PORT":
        return (0.0, 0.0, 0.0, 0.0)
    return Cursor(cursor.data, start + 12 if root == "LEAF" else cursor.position - _SPHERE).unpack("4f")


def _up_to_the_physics_tree(cursor: Cursor) -> Fields:
    flags = cursor.u32()
    return {
        "flags": flags,
        "surfaces": cursor.values("I", cursor.packed()),
        "vertices": read_vertices(cursor),
        "physics_polygons": read_polygons(cursor, cursor.packed()) if flags & _HAS_PHYSICS else [],
    }


def read_vertices(cursor: Cursor) -> list[Fields]:
    if (vertex_type := cursor.u32()) != 1:
        raise Fault(f"unknown vertex type {vertex_type}")
    return cursor.repeat(_vertex, cursor.count(_MOST_IDS, "vertices"))


def _vertex(cursor: Cursor) -> Fields:
    values = cursor.unpack("2H6f")
    return {"id": values[0], "position": values[2:5], "normal": values[5:], "uvs": cursor.rows("2f", values[1])}


def read_polygons(cursor: Cursor, count: int) -> list[Fields]:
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


def read_tree(cursor: Cursor, kind: Tree) -> list[str]:
    """Step over a BSP tree and return its tags. Its depth is unbounded, so this does not recurse."""
    tags, drawing = [], kind is Tree.DRAWING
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
            elif kind is not Tree.PHYSICS:
                cursor.skip(4)
            else:
                cursor.skip(8 + _SPHERE)
                cursor.skip(2 * cursor.u32())
        elif kind is Tree.CELL:
            continue
        elif tag != "PORT":
            cursor.skip(_SPHERE)
            if drawing:
                cursor.skip(2 * cursor.u32())
        elif drawing:
            cursor.skip(_SPHERE)
            polygons, portals = cursor.unpack("2I")
            cursor.skip(2 * polygons + 4 * portals)
    return tags
