"""The names and meshes of surroundings, which are made from other records and have no id (rules L15 to L17)."""

import re
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from acecs.assets.base import ZERO, AssetId, Fault
from acecs.assets.dat import geometry
from acecs.assets.dat.cursor import Fields
from acecs.assets.definitions.meshes import Mesh
from acecs.assets.definitions.objects import Setup
from acecs.assets.ids import format_id

TERRAIN, BUILDING, ROOM = "terrain:", "building:", "room:"

_FIRST_SURFACE, _FIRST_ENVIRONMENT = 0x08000000, 0x0D000000
_ROOM_NAME = re.compile(ROOM + "[0-9A-F]{1,4}(?:,[0-9A-F]{1,4})+")


class RoomShape(NamedTuple):
    """What a room's shell is made from. Many rooms share one."""

    environment: int
    structure: int
    surfaces: tuple[int, ...]

    @classmethod
    def of(cls, room: Fields) -> RoomShape:
        surfaces = tuple(_FIRST_SURFACE + each for each in room["surfaces"])
        return cls(_FIRST_ENVIRONMENT + room["environment"], room["structure"], surfaces)

    @classmethod
    def named(cls, name: str) -> RoomShape | None:
        if not _ROOM_NAME.fullmatch(name):
            return None
        environment, structure, *surfaces = (int(number, 16) for number in name.removeprefix(ROOM).split(","))
        return cls.of({"environment": environment, "structure": structure, "surfaces": surfaces})


def room_name(room: Fields) -> str:
    return ROOM + ",".join(f"{number:X}" for number in (room["environment"], room["structure"], *room["surfaces"]))


def building_name(id: AssetId) -> str:
    return BUILDING + format_id(id)


def room_mesh(shape: RoomShape, environment: Fields, read_surface: Callable[[int], Fields]) -> Mesh:
    if shape.structure >= len(environment["structures"]):
        raise Fault(f"Environment 0x{shape.environment:08X} has no structure {shape.structure}")
    record = {**environment["structures"][shape.structure], "surfaces": shape.surfaces, "sort_center": ZERO}
    return with_openings(geometry.mesh(record, read_surface, None))


def building_setup(setup: Setup) -> Setup:
    """Part 0 alone, with nothing to play."""
    return Setup(parts=tuple(replace(part, mesh=part.mesh and building_name(part.mesh)) for part in setup.parts[:1]))


def with_openings(mesh: Mesh) -> Mesh:
    """Without the faces that have no texture, at every level of detail."""
    return replace(
        mesh,
        surfaces=mesh.surfaces and tuple(surface for surface in mesh.surfaces if surface.texture),
        levels=tuple(replace(level, mesh=level.mesh and building_name(level.mesh)) for level in mesh.levels),
    )
