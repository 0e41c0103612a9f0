"""Turns meshes into table rows, patches and atlas tiles, each when it is first met."""

import ctypes
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from acecs.assets import AssetId, Assets, ContentError, parse_color
from acecs.assets.base import UnreadableNow
from acecs.assets.definitions.meshes import Facing, Mesh, Surface, surfaces_of
from acecs.assets.sheets import sheet_of
from acecs.components.buffers import Drawable
from acecs.jit import Table
from acecs.systems.render.atlas import MAX_PAGE_SIDE, Atlas, Region, soft_dot
from acecs.systems.render.blending import Blending, Factor, blending
from acecs.systems.render.geometry import PATCH_VERTICES, Vertex, patches_of
from acecs.systems.render.records import COLOR_STEPS, LOOK_BITS, ROUNDER
from acecs.systems.render.tables import COMPLEX, ORDER_MATTERS, PATCHES_SHIFT, Look, MeshRow, MeshTables, Need, Trait

FACINGS: tuple[Facing, ...] = get_args(Facing)
_UNKNOWN_RADIUS = 1e20
_SOURCE_TRAITS = {
    Factor.ONE: 0,
    Factor.SRC_ALPHA: Trait.SOURCE_ALPHA,
    Factor.INV_SRC_ALPHA: Trait.SOURCE_INVERSE,
    Factor.OPACITY: Trait.PREMULTIPLIED,
}
_DESTINATION_TRAITS = {
    Factor.ONE: 0,
    Factor.ZERO: Trait.COVERS_ALL,
    Factor.INV_SRC_ALPHA: Trait.COVERS_ALPHA,
    Factor.SRC_ALPHA: Trait.COVERS_INVERSE,
    Factor.INV_SRC_COLOR: Trait.COVERS_COLOR,
}


class GLLimits(NamedTuple):
    """What the GPU allows."""

    texture_side: int = MAX_PAGE_SIDE
    texels: int = 1 << 27  # In a buffer texture.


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
    quad_size: tuple[float, float] | None = None
    frames: int = 1


_NOTHING = _Shape([], 0.0, 0.0, 0.0)


class Library:
    """All that is needed to draw the meshes of one `Assets`. It makes no GL calls."""

    def __init__(self, assets: Assets, limits: GLLimits) -> None:
        self.assets = assets
        self.tables = MeshTables()
        self.atlas = Atlas(limits.texture_side)
        self.vertices: Table[Vertex] = Table(Vertex)
        self._texels = limits.texels
        self._most_looks = min(1 << LOOK_BITS, limits.texels * 16 // ctypes.sizeof(Look))
        self._rows: dict[AssetId | None, MeshRow] = {}
        self._tries_again = False
        self._shapes: dict[AssetId | None, _Shape] = {}
        self._regions: dict[object, Region] = {}
        self._meshes: Sequence[AssetId | None] = ()

    def follow(self, world: Drawable) -> None:
        """Another world numbers its meshes differently."""
        if self._tries_again:  # Every row is filled afresh.
            self._meshes, self._tries_again = [], False
        if world.meshes is not self._meshes:
            self._meshes = world.meshes
            self.tables.meshes.count = 0

    def cover_meshes(self) -> None:
        """Give each of the world's meshes a row. Settling it may have added some."""
        meshes = self.tables.meshes
        if len(self._meshes) > meshes.count:
            self.tables.radii.grow(len(self._meshes))
            self.tables.radii.array[meshes.count :] = _UNKNOWN_RADIUS
            meshes.grow(len(self._meshes))
            for index in range(meshes.count, len(self._meshes)):
                meshes[index] = _new_row()
            meshes.count = len(self._meshes)

    def scrolls(self, world: Drawable) -> NDArray[np.float32]:
        """How far the texture of each loaded mesh has scrolled, by its number."""
        rows, scrolls = self.tables.meshes.used, np.zeros((len(self._rows) + 1, 2), np.float32)
        drawn = np.flatnonzero(rows["end_level"])
        scrolls[rows["number"][drawn]] = world.uv_offsets()[drawn]
        return scrolls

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
                self._tries_again |= isinstance(error, UnreadableNow)
                world.report_missing(mesh_id, str(error))
                rows[index] = _new_row()
            self.tables.radii[index], rows[index].loaded = rows[index].radius, True

    def preload(self, meshes: Sequence[AssetId | None]) -> None:
        for mesh_id in meshes:
            with suppress(ContentError):  # It is reported if it is ever drawn.
                if mesh_id not in self._rows:
                    self._rows[mesh_id] = self._add_mesh(mesh_id)

    def _definition(self, mesh_id: AssetId | None) -> Mesh:
        return Mesh() if mesh_id is None else self.assets.mesh(mesh_id)

    def _add_mesh(self, mesh_id: AssetId | None) -> MeshRow:
        mesh = self._definition(mesh_id)
        levels = [
            (level.max_distance, self._shape(level.mesh) if level.mesh else _NOTHING, level.facing)
            for level in mesh.levels
        ] or [(0.0, self._shape(mesh_id), mesh.facing)]
        looks = self.tables.looks
        if looks.count + sum(2 * len(shape.pieces) for _, shape, _ in levels) > self._most_looks:
            raise ContentError(f"no room for more than {self._most_looks // 2} surfaces")
        row = _new_row()
        row.sort_center[:] = mesh.sort_center
        row.radius = max(shape.radius for _, shape, _ in levels)
        row.first_look = looks.count
        row.number, row.first_level = len(self._rows), self.tables.levels.count
        for max_distance, shape, facing in levels:
            level = self.tables.levels[self.tables.levels.extend()]
            level.max_distance, level.first_look = max_distance, looks.count
            for piece in shape.pieces:
                self._add_look(row, shape, piece, facing, blending(piece.surface, fading=False))
                self._add_look(row, shape, piece, facing, blending(piece.surface, fading=True))
            level.end_look = looks.count
        row.end_level = self.tables.levels.count
        if len(levels) == len(levels[0][1].pieces) == 1 and not any(mesh.sort_center):
            _simplify(row, looks[row.first_look], looks[row.first_look + 1])
        return row

    def _shape(self, mesh_id: AssetId | None) -> _Shape:
        if mesh_id not in self._shapes:
            mesh = self._definition(mesh_id)
            textured = [(surface, self._region(mesh, surface)) for surface in surfaces_of(mesh)]
            pieces = [self._add_piece(surface, region) for surface, region in textured]
            points = np.array([vertex for surface, _ in textured for vertex in surface.vertices] or [(0.0, 0.0, 0.0)])
            radius = float(np.linalg.norm(points, axis=1).max())
            size = mesh.size if mesh.surfaces is None else None
            self._shapes[mesh_id] = _Shape(
                pieces, radius, points[:, 2].min(), points[:, 2].max(), size, mesh.frame_count
            )
        return self._shapes[mesh_id]

    def _add_piece(self, surface: Surface, region: Region) -> _Piece:
        vertices = patches_of(surface)
        if 2 * (self.vertices.count + len(vertices)) > self._texels:
            raise ContentError(f"no room for more than {self._texels // 2:,} vertices")
        first = self.vertices.extend(len(vertices))
        self.vertices.used[first:] = vertices
        return _Piece(surface, region, first // PATCH_VERTICES, len(vertices) // PATCH_VERTICES)

    def _region(self, mesh: Mesh, surface: Surface) -> Region:
        texture = surface.texture
        premultiply = _stored_times_alpha(surface) or (texture is None and surface.blend == "premultiplied")
        dot = texture is None and mesh.surfaces is None
        flipbook = (1, 1) if texture is None else mesh.flipbook
        key = (texture, dot, mesh.region, flipbook, surface.repeat, premultiply)
        if key not in self._regions:
            if texture is None:
                pixels = soft_dot() if dot else np.full((1, 1, 4), 255, np.uint8)
            else:
                pixels = sheet_of(mesh, self.assets.pixels(texture))
            self._regions[key] = self.atlas.add(pixels, flipbook, repeat=surface.repeat, premultiply=premultiply)
        return self._regions[key]

    def _add_look(self, mesh: MeshRow, shape: _Shape, piece: _Piece, facing: Facing, blend: Blending) -> None:
        surface, region = piece.surface, piece.region
        look = self.tables.looks[self.tables.looks.extend()]
        for name in "x", "y", "width", "height", "stride_x", "stride_y", "columns":
            setattr(look, name, getattr(region, name))
        look.last_frame = min(shape.frames, region.columns * region.rows) - 1
        look.page_and_facing = region.page | FACINGS.index(facing) << 8
        look.first_patch, look.traits = piece.first_patch, _traits(surface, blend)
        look.size[:], look.sort_center[:] = shape.quad_size or (0.0, 0.0), mesh.sort_center
        look.luminosity, look.diffuse, look.soft = surface.luminosity, surface.diffuse, surface.soft
        look.mesh, look.radius, look.middle = mesh.number, shape.radius, (shape.top + shape.bottom) / 2
        look.per_height = 1 / (shape.top - shape.bottom) if shape.top - shape.bottom > 1e-9 else 0.0
        *rgb, alpha = parse_color(surface.color)
        look.color[:] = *(COLOR_STEPS * each for each in rgb), 0xFFFF * alpha * blend.opacity
        look.stage = blend.stage
        is_centred = shape.quad_size is not None and not np.sum(surface.vertices[::2], axis=0).any()
        is_sprite = is_centred and facing == "screen" and surface.luminosity >= 1
        _set_needs(look, blend, is_sprite)
        look.needs |= piece.patches << PATCHES_SHIFT
        self.tables.order_matters |= bool(look.needs & ORDER_MATTERS)


def _new_row() -> MeshRow:
    row = MeshRow()
    row.needs = COMPLEX
    return row


def _simplify(row: MeshRow, solid: Look, fading: Look) -> None:
    if bytes(solid) == bytes(fading):  # So it is blended.
        *rgb, alpha = solid.color
        row.color[:], row.color_base[:] = (*rgb, -alpha), (ROUNDER, ROUNDER, ROUNDER, ROUNDER + alpha)
        row.needs = solid.needs


def _traits(surface: Surface, blend: Blending) -> int:
    return (
        Trait.TWO_SIDED * surface.two_sided
        | Trait.REPEAT * surface.repeat
        | Trait.NEAREST * (surface.filter == "nearest")
        | Trait.STORED_TIMES_ALPHA * _stored_times_alpha(surface)
        | Trait.ALPHA_TEST * blend.alpha_test
        | Trait.FOG * blend.fog
        | _SOURCE_TRAITS[blend.src]
        | _DESTINATION_TRAITS[blend.dst]
    )


def _set_needs(look: Look, blend: Blending, is_sprite: bool) -> None:
    look.needs = Need.SOFT * (look.soft > 0) | Need.SCREEN * (blend.dst is Factor.INV_SRC_COLOR)
    if look.needs or blend.alpha_test or not is_sprite:
        look.needs |= Need.GENERAL
    if blend.alpha_test or blend.dst is not Factor.ONE:
        look.needs |= ORDER_MATTERS


def _stored_times_alpha(surface: Surface) -> bool:
    """Whether a clear texel's colour can never be seen. What holds while it is solid holds while it fades."""
    solid = blending(surface, fading=False)
    return solid.alpha_test or solid.src is Factor.SRC_ALPHA
