"""Turns meshes into table rows, patches and atlas tiles, each when it is first met."""

import ctypes
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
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
from acecs.components.sprites import SpriteSource
from acecs.components.tables.runs import Allocator, FreeList
from acecs.jit import Table
from acecs.systems.render.atlas import MAX_PAGE_SIDE, Atlas, Region, soft_dot
from acecs.systems.render.blending import blending
from acecs.systems.render.geometry import PATCH_VERTICES, VERTEX_TEXELS, Vertex, decal_box, patches_of
from acecs.systems.render.looks import Piece, Shape, Sheet, new_look, point_at, sheet_for
from acecs.systems.render.records import LOOK_BITS
from acecs.systems.render.sharing import Shared, Undo, undo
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


@dataclass(eq=False, slots=True)
class _Plan:
    """A mesh, but for where its textures lie. Those that differ only in their images, as sprites do, share one."""

    row: MeshRow
    levels: list[tuple[float, int]]  # The distance of each, and how many looks it has.
    looks: list[Look]
    sheets: list[Sheet]  # One for each two looks.


def _new_row(*, loaded: bool = True) -> MeshRow:
    row = MeshRow()
    row.needs, row.loaded = COMPLEX, loaded
    return row


_NOTHING = Shape([], 0.0, 0.0, 0.0)
_UNLOADED, _NOT_DRAWN = _new_row(loaded=False), _new_row()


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
        self._loaded: dict[ref[MeshSource], tuple[MeshRow, Undo]] = {}
        self._gone: list[ref[MeshSource]] = []  # The collector may add to it at any time, from any thread.
        self._preloaded: dict[AssetId | None, MeshSource] = {}
        self._tries_again = False
        self._meshes: Sequence[AssetId | None] = ()
        self._sources, self._version = MeshSources(), 0

    def follow(self, world: Drawable) -> None:
        """Before each draw. What a reload leaves behind goes one draw later, so that textures can pass to its heirs."""
        while self._gone:
            undo(self._loaded.pop(self._gone.pop())[1])
        if self._preloaded:
            self._keep_preloaded(world.assets)
        sources = world.mesh_sources
        if sources is not self._sources or self._tries_again:  # Every row is filled afresh.
            self.tables.meshes.count, self._tries_again = 0, False
            self._meshes, self._sources, self._version = world.meshes, sources, sources.version

    def cover_meshes(self, world: Drawable) -> None:
        """Give each of the world's meshes a row. Settling it may have added some, or given an index to another."""
        meshes, radii, count = self.tables.meshes, self.tables.radii, len(self._meshes)
        if count > meshes.count or self._version != self._sources.version:
            radii.grow(count)
            meshes.grow(count)
            for index in {*self._sources.changed_since(self._version), *range(meshes.count, count)}:
                if type(self._sources[index]) is SpriteSource:  # Waiting to be asked would mean culling all twice.
                    self._load(world, index)
                else:
                    meshes[index], radii[index] = _UNLOADED, _UNKNOWN_RADIUS
            meshes.count, self._version = count, self._sources.version

    def scrolls(self, world: Drawable) -> NDArray[np.float32]:
        """How far the texture of each loaded mesh has scrolled, by its number."""
        rows, scrolls = self.tables.meshes.used, np.zeros((self._numbers.end + 1, 2), np.float32)
        drawn = np.flatnonzero(rows["end_level"])
        scrolls[rows["number"][drawn]] = world.uv_offsets()[drawn]
        return scrolls

    def load_wanted(self, world: Drawable) -> None:
        """Load the meshes that culling asked for."""
        for index in np.flatnonzero(self.tables.meshes.used["wanted"]).tolist():
            self._load(world, index)

    def _load(self, world: Drawable, index: int) -> None:
        """One that cannot be used is reported, and draws nothing."""
        source, row = self._sources[index], _NOT_DRAWN
        try:
            row = self._row_of(source) if source else row
        except ContentError as error:
            self._tries_again |= isinstance(error, UnreadableNow)
            world.report_missing(self._meshes[index], str(error))
        self.tables.radii[index], self.tables.meshes[index] = row.radius, row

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
        loaded = self._loaded.get(ref(source))
        if loaded is None:
            held: Undo = []
            try:
                loaded = self._loaded[ref(source, self._gone.append)] = self._find_mesh(source, held), held
            except BaseException:
                undo(held)
                raise
        return loaded[0]

    def _take(self, table: Table[Any], count: int, held: Undo) -> int:
        runs = self._allocator.taken = []
        held.append(partial(self._allocator.release, runs))
        return self._allocator.take(table, count)[0]

    def _find_mesh(self, source: MeshSource, held: Undo) -> MeshRow:
        """One that a reload has left the same, down to its pixels, keeps its rows."""
        mesh, assets = source.definition, source.assets
        levels = [
            _Level(each.max_distance, each.facing, assets.mesh(each.mesh) if each.mesh else None)
            for each in mesh.levels
        ] or [_Level(0.0, mesh.facing, mesh)]
        plan = self._shared.get((mesh.sort_center, *levels), partial(self._plan, mesh, levels), held)
        regions = [self._region(assets, sheet, held) for sheet in plan.sheets]
        return self._shared.get((source.name, plan, *regions), partial(self._add_mesh, plan, regions), held)

    def _plan(self, mesh: Mesh, levels: Sequence[_Level], held: Undo) -> _Plan:
        shapes = [self._add_shape(level, held) for level in levels]
        plan = _Plan(_new_row(), [], [], [])
        plan.row.sort_center[:], plan.row.radius = mesh.sort_center, max(shape.radius for shape in shapes)
        for level, shape in zip(levels, shapes, strict=True):
            plan.levels.append((level.max_distance, 2 * len(shape.pieces)))
            plan.sheets += [piece.sheet for piece in shape.pieces]
            for piece, fading in product(shape.pieces, (False, True)):
                plan.looks.append(new_look(mesh, shape, piece, level.facing, blending(piece.surface, fading=fading)))
        self.tables.order_matters |= any(look.needs & ORDER_MATTERS for look in plan.looks)
        is_one_surface = len(levels) == len(plan.sheets) == 1 and not any(mesh.sort_center)
        if is_one_surface and bytes(plan.looks[0]) == bytes(plan.looks[1]):  # So it is blended.
            plan.row.needs = plan.looks[0].needs
        return plan

    def _add_mesh(self, plan: _Plan, regions: Sequence[Region], held: Undo) -> MeshRow:
        looks, levels, count = self.tables.looks, self.tables.levels, len(plan.looks)
        row = MeshRow.from_buffer_copy(plan.row)
        first = row.first_look = self._take(looks, count, held)
        if first + count > self._most_looks:
            raise ContentError(f"no room for more than {self._most_looks // 2} surfaces")
        self.unsent_looks = _spanning(self.unsent_looks, first, count)
        row.number = self._numbers.take(1) or 0
        held.append(partial(self._numbers.release, row.number, 1))
        for index, planned in enumerate(plan.looks):
            looks[first + index] = planned
            look = looks[first + index]
            look.mesh = row.number
            point_at(look, regions[index // 2])
        row.first_level = row.end_level = self._take(levels, len(plan.levels), held)
        for max_distance, its_looks in plan.levels:
            level = levels[row.end_level]
            level.max_distance, level.first_look, level.end_look = max_distance, first, first + its_looks
            row.end_level, first = row.end_level + 1, level.end_look
        return row

    def _add_shape(self, level: _Level, held: Undo) -> Shape:
        if level.mesh is None:
            return _NOTHING
        surfaces = _surfaces(level.mesh, level.facing)
        pieces = [Piece(each, sheet_for(level.mesh, each), *self._patches(each, held)) for each in surfaces]
        points = np.array([vertex for surface in surfaces for vertex in surface.vertices] or [(0.0, 0.0, 0.0)])
        radius = float(np.linalg.norm(points, axis=1).max())
        size = level.mesh.size if level.mesh.surfaces is None else None
        return Shape(
            pieces, radius, points[:, 2].min(), points[:, 2].max(), size, level.mesh.frame_count, level.mesh.frame_blend
        )

    def _patches(self, surface: Surface, held: Undo) -> tuple[int, int]:
        """The first, and how many. Surfaces of one shape share them."""

        def add(own: Undo) -> tuple[int, int]:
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

    def _region(self, assets: MeshAssets, sheet: Sheet, held: Undo) -> Region:
        """A texture is decoded once for its assets, and has one place whatever assets its pixels come from."""
        mesh, texture, is_dot, storage = sheet
        flipbook, repeat, premultiply = storage

        def place(pixels: Pixels, own: Undo) -> Region:
            region = self.atlas.add(pixels, flipbook, repeat=repeat, premultiply=premultiply)
            own.append(partial(self.atlas.remove, region))
            return region

        def decode(own: Undo) -> Region:
            if texture is None:
                pixels = soft_dot() if is_dot else np.full((1, 1, 4), 255, np.uint8)
            else:
                pixels = np.ascontiguousarray(sheet_of(mesh, assets.pixels(texture)))
            return self._shared.get((sha256(pixels.data).digest(), pixels.shape, storage), partial(place, pixels), own)

        return self._shared.get((ref(assets), texture, is_dot, mesh.region, storage), decode, held)


def _spanning(rows: range, first: int, count: int) -> range:
    added = range(first, first + count)
    return range(min(rows.start, first), max(rows.stop, added.stop)) if rows and added else rows or added


def _surfaces(mesh: Mesh, facing: Facing) -> tuple[Surface, ...]:
    if facing != "decal":
        return surfaces_of(mesh)
    try:
        check_decal(mesh)  # A level of detail may ask it of any mesh.
    except Fault as fault:
        raise ContentError(str(fault)) from None
    return tuple(map(decal_box, surfaces_of(mesh)))
