"""Stand-ins for the textures that a game supplies as it runs, so that its packs can be checked and shown without it."""

from math import lcm

import numpy as np

from acecs.assets import limits
from acecs.assets.base import AssetId
from acecs.assets.definitions.meshes import Mesh
from acecs.assets.definitions.references import references
from acecs.assets.images import Pixels
from acecs.assets.library import Assets
from acecs.assets.packs.pack import Pack

_CELL, _SQUARE = 32, 8  # Texels a side.


class StandIns(Pack):
    """A chequered image for each texture that the packs name and that no source has."""

    def __init__(self, assets: Assets) -> None:
        users: dict[AssetId, list[Mesh]] = {}
        for pack in assets.sources:
            for id in pack.ids("mesh") if isinstance(pack, Pack) else ():
                mesh = pack.get("mesh", id)
                assert isinstance(mesh, Mesh)
                for kind, name, _ in references(mesh):
                    if kind == "texture" and isinstance(name, str) and not assets.has(kind, name):
                        users.setdefault(name, []).append(mesh)
        super().__init__(textures={name: _chequers(meshes) for name, meshes in users.items()}, name="stand-ins")
        self.notices = {
            name: f"a stand-in is used, as the game must supply this: {assets.missing_message(['texture'], name)}"
            for name in users
        }


def _chequers(meshes: list[Mesh]) -> Pixels:
    width, height = (np.arange(_side(meshes, axis)) // _SQUARE % 2 == 0 for axis in (0, 1))
    return np.where((height[:, None] == width)[..., None], np.uint8(255), np.array((140, 140, 140, 255), np.uint8))


def _side(meshes: list[Mesh], axis: int) -> int:
    """Long enough for every region, and such that every flipbook divides it."""
    cells = lcm(*(mesh.flipbook[axis] for mesh in meshes if not mesh.region))
    ends = [mesh.region[axis] + mesh.region[axis + 2] for mesh in meshes if mesh.region]
    return min(cells * max([_CELL, *(-(-end // cells) for end in ends)]), limits.MAX_IMAGE_SIDE)
