"""Turns meshes into table rows, patches and atlas tiles, each when it is first met."""

import ctypes
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial
from hashlib import sha256
from itertools import product
from typing import Any, NamedTuple
from weakref import ref

import numpy as np
from numpy.typing import NDArray

from acecs.assets import AssetId, Assets, ContentError
from acecs.assets.base import Fault, UnreadableNow
from acecs.assets.definitions.meshes import Facing, Mesh, Surface, check_decal, surfaces_of
from acecs.assets.images import Pixels
from acecs.assets.sheets import sheet_of
from acecs.components.buffers import Drawable
from acecs.components.mesh_sources import MeshAssets, MeshSource, MeshSources
from acecs.components.tables.runs import Allocator, FreeList
from acecs.jit import Table
from acecs.systems.render.atlas import MAX_PAGE_SIDE, Atlas, Region, soft_dot
from acecs.systems.render.blending import blending
from acecs.systems.render.geometry import PATCH_VERTICES, VERTEX_TEXELS, Vertex, decal_box, patches_of
from acecs.systems.render.looks import Piece, Shape, stored_times_alpha, write_look
from acecs.systems.render.records import LOOK_BITS
from acecs.systems.render.sharing import Shared
from acecs.systems.render.tables import (
    COMPLEX,
    ORDER_MATTERS,
    Look,
    MeshRow,
    MeshTables,
)

_UNKNOWN_RADIUS = 1e20


class GLLimits(NamedTuple):
    """What the GPU allows."""

    texture_side: int = MAX_PAGE_SIDE
    texels: int = 1 << 27  # In a buffer texture.


class _Level(NamedTuple):
    max_distance: float
    facing: Facing
    mesh: Mesh | None
    regions: tuple[Region, ...]  # Of its surfaces.


_NOTHING = Shape([], 0.0, 0.0, 0.0)


class Library:
    """All that is needed to draw meshes, of any worlds. It makes no GL calls.

    A mesh's rows and textures go when its `MeshSource` does, and later meshes take their places. Whoever keeps copies
    sends `unsent_looks`, `unsent_vertices` and `atlas.unsent` again, and then empties those.
    """

    def __init__(self, limits: GLLimits) -> None:
        self.tables = MeshTables()
        self.atlas = Atlas(limits.texture_side)
        self.vertices: Table[Vertex] = Table(Vertex)
        self.unsent_looks = self.unsent_vertices = range(0)
        self._texels = limits.texels
        self._most_looks = min(1 << LOOK_BITS, limits.texels * 16 // ctypes.sizeof(Look))
        self._allocator, self._numbers, self._shared = Allocator(), FreeList(), Shared()
        self._loaded: dict[ref[MeshSource], tuple[MeshRow, ExitStack]] = {}
        self._gone: list[ref[MeshSource]] = []  # The collector may add to it at any time, from any thread.
        self._preloaded: dict[AssetId | None, MeshSource] = {}
        self._tries_again = False
        self._meshes: Sequence[AssetId | None] = ()
        self._sources, self._version = MeshSources(), 0

    def follow(self, world: Drawable) -> None:
        """Before each draw. What a reload leaves behind goes one draw later, so that textures can pass to its heirs."""
        while self._gone:
            self._loaded.pop(self._gone.pop())[1].close()
        if self._preloaded:
            self._keep_preloaded(world.assets)
        sources = world.mesh_sources
        if sources is not self._sources or self._tries_again:  # Every row is filled afresh.
            self.tables.meshes.count, self._tries_again = 0, False
            self._meshes, self._sources, self._version = world.meshes, sources, sources.version

    def cover_meshes(self) -> None:
        """Give each of the world's meshes a row. Settling it may have added some, or given an index to another."""
        meshes, radii, count = self.tables.meshes, self.tables.radii, len(self._meshes)
        if count > meshes.count or self._version != self._sources.version:
            radii.grow(count)
            meshes.grow(count)
            for index in (*self._sources.changed_since(self._version), *range(meshes.count, count)):
                meshes[index], radii[index] = _new_row(), _UNKNOWN_RADIUS
            meshes.count, self._version = count, self._sources.version

    def scrolls(self, world: Drawable) -> NDArray[np.float32]:
        """How far the texture of each loaded mesh has scrolled, by its number."""
        rows, scrolls = self.tables.meshes.used, np.zeros((self._numbers.end + 1, 2), np.float32)
        drawn = np.flatnonzero(rows["end_level"])
        scrolls[rows["number"][drawn]] = world.uv_offsets()[drawn]
        return scrolls

    def load_wanted(self, world: Drawable) -> None:
        """Load the meshes that culling asked for. One that cannot be used is reported, and draws nothing."""
        rows = self.tables.meshes
        for index in np.flatnonzero(rows.used["wanted"]).tolist():
            source = self._sources[index]
            try:
                rows[index] = self._row_of(source) if source else _new_row()
            except ContentError as error:
                self._tries_again |= isinstance(error, UnreadableNow)
                world.report_missing(self._meshes[index], str(error))
                rows[index] = _new_row()
            self.tables.radii[index], rows[index].loaded = rows[index].radius, True

    def preload(self, assets: Assets, names: Sequence[AssetId | None]) -> None:
        """They are kept until a world with other assets is drawn or preloaded."""
        self._keep_preloaded(assets)
        for name in names:
            with suppress(ContentError):  # It is reported if it is ever drawn.
                self._row_of(self._preloaded.setdefault(name, MeshSource.shared(name, assets)))

    def _keep_preloaded(self, assets: Assets) -> None:
        if self._preloaded and next(iter(self._preloaded.values())).assets is not assets:
            self._preloaded = {}

    def _row_of(self, source: MeshSource) -> MeshRow:
        if ref(source) not in self._loaded:
            with ExitStack() as held:
                row = self._find_mesh(source, held)
                self._loaded[ref(source, self._gone.append)] = row, held.pop_all()
        return self._loaded[ref(source)][0]

    def _take(self, table: Table[Any], count: int, held: ExitStack) -> int:
        runs = self._allocator.taken = []
        held.callback(self._allocator.release, runs)
        return self._allocator.take(table, count)[0]

    def _find_mesh(self, source: MeshSource, held: ExitStack) -> MeshRow:
        """One that a reload has left the same, down to its pixels, keeps its rows."""
        mesh, assets = source.definition, source.assets
        wanted = [
            (each.max_distance, each.facing, assets.mesh(each.mesh) if each.mesh else None) for each in mesh.levels
        ]
        levels = tuple(
            _Level(distance, facing, shown, self._regions(assets, shown, held) if shown else ())
            for distance, facing, shown in wanted or [(0.0, mesh.facing, mesh)]
        )
        return self._shared.get((source.name, mesh.sort_center, levels), partial(self._add_mesh, mesh, levels), held)

    def _regions(self, assets: MeshAssets, mesh: Mesh, held: ExitStack) -> tuple[Region, ...]:
        return tuple(self._region(assets, mesh, surface, held) for surface in surfaces_of(mesh))

    def _add_mesh(self, mesh: Mesh, wanted: Sequence[_Level], held: ExitStack) -> MeshRow:
        looks = self.tables.looks
        levels = [(level.max_distance, self._add_shape(level, held), level.facing) for level in wanted]
        count = sum(2 * len(shape.pieces) for _, shape, _ in levels)
        row = _new_row()
        look = row.first_look = self._take(looks, count, held)
        if look + count > self._most_looks:
            raise ContentError(f"no room for more than {self._most_looks // 2} surfaces")
        self.unsent_looks = _spanning(self.unsent_looks, look, count)
        row.sort_center[:] = mesh.sort_center
        row.radius = max(shape.radius for _, shape, _ in levels)
        row.number = self._numbers.take(1) or 0
        held.callback(self._numbers.release, row.number, 1)
        row.first_level = self._take(self.tables.levels, len(levels), held)
        row.end_level = row.first_level + len(levels)
        for number, (max_distance, shape, facing) in enumerate(levels, row.first_level):
            level = self.tables.levels[number]
            level.max_distance, level.first_look = max_distance, look
            for piece, fading in product(shape.pieces, (False, True)):
                write_look(looks[look], row, shape, piece, facing, blending(piece.surface, fading=fading))
                self.tables.order_matters |= bool(looks[look].needs & ORDER_MATTERS)
                look += 1
            level.end_look = look
        if len(levels) == len(levels[0][1].pieces) == 1 and not any(mesh.sort_center):
            _simplify(row, looks[row.first_look], looks[row.first_look + 1])
        return row

    def _add_shape(self, level: _Level, held: ExitStack) -> Shape:
        if level.mesh is None:
            return _NOTHING
        surfaces = _surfaces(level.mesh, level.facing)
        pieces = [
            Piece(surface, region, *self._patches(surface, held))
            for surface, region in zip(surfaces, level.regions, strict=True)
        ]
        points = np.array([vertex for surface in surfaces for vertex in surface.vertices] or [(0.0, 0.0, 0.0)])
        radius = float(np.linalg.norm(points, axis=1).max())
        size = level.mesh.size if level.mesh.surfaces is None else None
        return Shape(
            pieces, radius, points[:, 2].min(), points[:, 2].max(), size, level.mesh.frame_count, level.mesh.frame_blend
        )

    def _patches(self, surface: Surface, held: ExitStack) -> tuple[int, int]:
        """The first, and how many. Surfaces of one shape share them."""

        def add(own: ExitStack) -> tuple[int, int]:
            vertices = patches_of(surface)
            first = self._take(self.vertices, len(vertices), own)
            if VERTEX_TEXELS * (first + len(vertices)) > self._texels:
                raise ContentError(f"no room for more than {self._texels // VERTEX_TEXELS:,} vertices")
            self.vertices.array[first : first + len(vertices)] = vertices
            self.unsent_vertices = _spanning(self.unsent_vertices, first, len(vertices))
            return first // PATCH_VERTICES, len(vertices) // PATCH_VERTICES

        return self._shared.get(
            (surface.vertices, surface.triangles, surface.uvs, surface.normals, surface.vertex_colors), add, held
        )

    def _region(self, assets: MeshAssets, mesh: Mesh, surface: Surface, held: ExitStack) -> Region:
        """A texture is decoded once for its assets, and has one place whatever assets its pixels come from."""
        texture = surface.texture
        premultiply = stored_times_alpha(surface) or (texture is None and surface.blend == "premultiplied")
        dot = texture is None and mesh.surfaces is None
        flipbook = (1, 1) if texture is None else mesh.flipbook
        layout = flipbook, surface.wraps, premultiply

        def place(pixels: Pixels, own: ExitStack) -> Region:
            region = self.atlas.add(pixels, flipbook, repeat=surface.wraps, premultiply=premultiply)
            own.callback(self.atlas.remove, region)
            return region

        def decode(own: ExitStack) -> Region:
            if texture is None:
                pixels = soft_dot() if dot else np.full((1, 1, 4), 255, np.uint8)
            else:
                pixels = np.ascontiguousarray(sheet_of(mesh, assets.pixels(texture)))
            return self._shared.get((sha256(pixels.data).digest(), pixels.shape, layout), partial(place, pixels), own)

        return self._shared.get((ref(assets), texture, dot, mesh.region, layout), decode, held)


def _spanning(rows: range, first: int, count: int) -> range:
    added = range(first, first + count)
    return range(min(rows.start, first), max(rows.stop, added.stop)) if rows and added else rows or added


def _new_row() -> MeshRow:
    row = MeshRow()
    row.needs = COMPLEX
    return row


def _simplify(row: MeshRow, solid: Look, fading: Look) -> None:
    if bytes(solid) == bytes(fading):  # So it is blended.
        row.needs = solid.needs


def _surfaces(mesh: Mesh, facing: Facing) -> tuple[Surface, ...]:
    if facing != "decal":
        return surfaces_of(mesh)
    try:
        check_decal(mesh)  # A level of detail may ask it of any mesh.
    except Fault as fault:
        raise ContentError(str(fault)) from None
    return tuple(map(decal_box, surfaces_of(mesh)))
