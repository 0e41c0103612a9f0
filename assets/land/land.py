"""The landblocks of the loaded files, and the definitions that their surroundings name."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from acecs.assets.base import AssetId, ContentError, Definition, Fault
from acecs.assets.dat.container import DatFile
from acecs.assets.definitions.meshes import Mesh
from acecs.assets.definitions.objects import Part, Setup
from acecs.assets.ids import LAST_LANDBLOCK, Kind, asset_id, describe
from acecs.assets.land import shells
from acecs.assets.land.ground import ground_mesh
from acecs.assets.land.landblock import Landblock
from acecs.assets.land.records import LandRecords

if TYPE_CHECKING:
    from acecs.assets.library import Assets

_KEPT_LANDBLOCKS = 128  # A walk across the world meets tens of thousands.


def is_landblock(id: AssetId) -> bool:
    return isinstance(id, int) and id <= LAST_LANDBLOCK


def is_ground(id: AssetId) -> bool:
    return isinstance(id, str) and id.startswith(shells.TERRAIN)


class Land:
    def __init__(self, files: Sequence[DatFile]) -> None:
        self.records = LandRecords(files)
        self._landblocks: dict[int, Landblock] = {}  # The longest unused first.

    def landblock(self, id: AssetId) -> Landblock:
        if not isinstance(id, int) or not is_landblock(id):
            raise ValueError(f"a landblock is a number from 0 to 0xFFFF, such as 0xA9B4, not {id!r}")
        landblock = self._landblocks[id] = self._landblocks.pop(id, Landblock(id, self.records))
        for unused in list(self._landblocks)[:-_KEPT_LANDBLOCKS]:
            self._landblocks.pop(unused, None)
        return landblock

    def has_terrain(self, id: AssetId) -> bool:
        if not isinstance(id, int) or not is_landblock(id):
            return False
        with self.records.unchanged():
            return self.records.find_terrain(id) is not None

    def ids(self) -> list[int]:
        with self.records.unchanged():
            return list(self.records.landblocks_with_terrain())

    def surrounding(self, assets: Assets, kind: Kind, name: AssetId) -> Definition | None:
        """The Setup or the mesh of some ground, building or room; None for any other name."""
        if kind not in ("setup", "mesh") or not isinstance(name, str):
            return None
        prefix, colon, rest = name.partition(":")
        if prefix + colon == shells.BUILDING and rest:
            return (
                shells.building_setup(assets.setup(rest))
                if kind == "setup"
                else shells.with_openings(assets.mesh(rest))
            )
        shape = shells.RoomShape.named(name)
        if not (shape or (is_ground(name) and self.has_terrain(asset_id(rest)))):
            return None
        if kind == "setup":
            return Setup(parts=(Part(mesh=name),))
        with self.records.unchanged():
            try:
                return self.records.room_mesh(shape) if shape else self._ground(asset_id(rest))
            except Fault as fault:
                raise ContentError(f"{describe(kind, name)}: {fault}") from None

    def _ground(self, id: AssetId) -> Mesh:
        records, landblock = self.records, self.landblock(id)
        if landblock.terrain is None:
            raise ContentError(next(iter(landblock.skipped)))
        return ground_mesh(
            landblock.terrain, records.region, lambda id: bool(records.portals.find("SurfaceTexture", id))
        )
