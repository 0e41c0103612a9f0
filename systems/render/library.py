"""Turns meshes into table rows, patches and atlas tiles, each when it is first met."""

from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from acecs.assets import AssetId, Assets, ContentError, parse_color
from acecs.assets.definitions.meshes import Facing, Mesh, Surface
from acecs.components.buffers import Drawable
from acecs.systems.render.atlas import MAX_PAGE_SIDE, Atlas, Region, soft_dot
from acecs.systems.render.blending import Factor, blending
from acecs.systems.render.geometry import patches_of, surfaces_of
from acecs.systems.render.tables import MeshRow, MeshTables, Trait

FACINGS: tuple[Facing, ...] = get_args(Facing)
MAX_LOOKS = 1 << 20  # What an item of the draw list has bits for.


class _Piece(NamedTuple):
    surface: Surface
    region: Region
    first_patch: int
    patches: int


class _Shape(NamedTuple):
    """A mesh's own geometry, whatever its levels."""

    pieces: list[_Piece]
    radius: float
    bottom: float
    top: float


_NOTHING = _Shape([], 0.0, 0.0, 0.0)


class Library:
    """All that is needed to draw the meshes of one `Assets`. It makes no GL calls."""

    def __init__(self, assets: Assets, max_texture_side: int = MAX_PAGE_SIDE) -> None:
        self.assets = assets
        self.tables = MeshTables()
        self.atlas = Atlas(max_texture_side)
        self.patches: list[NDArray[np.void]] = []
        self._patch_count = 0
        self._rows: dict[AssetId | None, MeshRow] = {}
        self._shapes: dict[AssetId | None, _Shape] = {}
        self._regions: dict[object, Region] = {}
        self._world: Drawable | None = None

    def follow(self, world: Drawable) -> None:
        """Give each of the world's meshes a row. Another world numbers them differently."""
        meshes = self.tables.meshes
        if world is not self._world:
            self._world = world
            meshes.array["loaded"] = meshes.array["wanted"] = False
            meshes.count = 0
        meshes.extend(max(len(world.meshes) - meshes.count, 0))

    def load_wanted(self, world: Drawable) -> None:
        """Load the meshes that culling asked for. One that cannot be used is reported, and draws nothing."""
        rows = self.tables.meshes
        for index in np.flatnonzero(rows.used["wanted"]).tolist():
            mesh_id = world.meshes[index]
            try:
                if mesh_id not in self._rows:
                    self._rows[mesh_id] = self._add_mesh(mesh_id)
                rows[index] = self._rows[mesh_id]
            except ContentError as error:
                world.report_missing(mesh_id, str(error))
                rows[index] = MeshRow()
            rows[index].loaded = True

    def _definition(self, mesh_id: AssetId | None) -> Mesh:
        return Mesh() if mesh_id is None else self.assets.mesh(mesh_id)

    def _add_mesh(self, mesh_id: AssetId | None) -> MeshRow:
        mesh = self._definition(mesh_id)
        levels = [
            (level.max_distance, self._shape(level.mesh) if level.mesh else _NOTHING, level.facing)
            for level in mesh.levels
        ] or [(0.0, self._shape(mesh_id), mesh.facing)]
        looks = self.tables.looks
        if looks.count + sum(2 * len(shape.pieces) for _, shape, _ in levels) > MAX_LOOKS:
            raise ContentError(f"no room for more than {MAX_LOOKS // 2} surfaces")
        row = MeshRow()
        row.sort_center[:] = mesh.sort_center
        row.radius = max(shape.radius for _, shape, _ in levels)
        row.first_level = self.tables.levels.count
        for max_distance, shape, facing in levels:
            level = self.tables.levels[self.tables.levels.extend()]
            level.max_distance, level.first_look = max_distance, looks.count
            for piece in shape.pieces:
                self._add_look(mesh, shape, piece, facing, fading=False)
                self._add_look(mesh, shape, piece, facing, fading=True)
            level.end_look = looks.count
        row.end_level = self.tables.levels.count
        return row

    def _shape(self, mesh_id: AssetId | None) -> _Shape:
        if mesh_id not in self._shapes:
            mesh = self._definition(mesh_id)
            textured = [(surface, self._region(mesh, surface)) for surface in surfaces_of(mesh)]
            pieces = [self._add_piece(surface, region) for surface, region in textured]
            points = np.array([vertex for surface, _ in textured for vertex in surface.vertices] or [(0.0, 0.0, 0.0)])
            radius = float(np.linalg.norm(points, axis=1).max())
            self._shapes[mesh_id] = _Shape(pieces, radius, points[:, 2].min(), points[:, 2].max())
        return self._shapes[mesh_id]

    def _add_piece(self, surface: Surface, region: Region) -> _Piece:
        patches = patches_of(surface)
        self.patches.append(patches)
        self._patch_count += len(patches)
        return _Piece(surface, region, self._patch_count - len(patches), len(patches))

    def _region(self, mesh: Mesh, surface: Surface) -> Region:
        texture, premultiply = surface.texture, _premultiplied(surface)
        dot = texture is None and mesh.surfaces is None
        flipbook = (1, 1) if texture is None else mesh.flipbook
        key = (texture, dot, flipbook, surface.repeat, premultiply)
        if key not in self._regions:
            if texture is None:
                pixels = soft_dot() if dot else np.full((1, 1, 4), 255, np.uint8)
            else:
                pixels = self.assets.pixels(texture)
            self._regions[key] = self.atlas.add(pixels, flipbook, repeat=surface.repeat, premultiply=premultiply)
        return self._regions[key]

    def _add_look(self, mesh: Mesh, shape: _Shape, piece: _Piece, facing: Facing, *, fading: bool) -> None:
        surface = piece.surface
        blend = blending(surface, fading=fading)
        red, green, blue, alpha = parse_color(surface.color)
        look = self.tables.looks[self.tables.looks.extend()]
        look.first_patch, look.patches, look.facing = piece.first_patch, piece.patches, FACINGS.index(facing)
        look.traits = (
            Trait.TWO_SIDED * surface.two_sided
            | Trait.REPEAT * surface.repeat
            | Trait.PREMULTIPLIED * _premultiplied(surface)
            | Trait.ALPHA_TEST * blend.alpha_test
            | Trait.FOG * blend.fog
        )
        look.color[:] = red, green, blue, alpha * blend.opacity
        look.factors[:] = (*blend.src.value, *blend.dst.value)
        look.luminosity, look.diffuse = surface.luminosity, surface.diffuse
        look.middle = (shape.top + shape.bottom) / 2
        look.per_height = 1 / (shape.top - shape.bottom) if shape.top - shape.bottom > 1e-9 else 0.0
        look.sort_center[:] = mesh.sort_center
        for name, value in piece.region._asdict().items():
            setattr(look, name, value)
        look.stage, look.order_matters = blend.stage, blend.alpha_test or blend.dst is not Factor.ONE


def _premultiplied(surface: Surface) -> bool:
    """Whether a clear texel's colour can never be seen. What holds while it is solid holds while it fades."""
    solid = blending(surface, fading=False)
    return solid.alpha_test or solid.src is Factor.SRC_ALPHA
