"""The part of its texture that a quad shows: a region, cut into cells."""

import numpy as np
from msgspec.structs import replace

from acecs.assets.base import ContentError
from acecs.assets.definitions.meshes import Mesh
from acecs.assets.images import Pixels


def _region(mesh: Mesh, texture: Pixels) -> Pixels:
    if mesh.region is None:
        return texture
    x, y, width, height = mesh.region
    if x + width > texture.shape[1] or y + height > texture.shape[0]:
        size = f"{texture.shape[1]} x {texture.shape[0]}"
        raise ContentError(f"the region {list(mesh.region)} reaches outside the {size} texels of {mesh.texture!r}")
    return texture[y : y + height, x : x + width]


def _whole_cells(texels: int, cells: int) -> np.ndarray:
    """The rows or columns to keep. Those that two cells would share are left out."""
    return (np.arange(cells)[:, None] * texels // cells + np.arange(max(texels // cells, 1))).ravel()


def sheet_of(mesh: Mesh, texture: Pixels) -> Pixels:
    """The mesh's cells, edge to edge and all of one size. Raises ContentError if its region is not in the texture."""
    sheet = _region(mesh, texture)
    (height, width, _), (columns, rows) = sheet.shape, mesh.flipbook
    if width % columns or height % rows:
        return sheet.take(_whole_cells(height, rows), axis=0).take(_whole_cells(width, columns), axis=1)
    return sheet


def sized(mesh: Mesh, texture: Pixels) -> Mesh:
    """A mesh that has `pixels_per_meter`, with the `size` that follows from it."""
    assert mesh.pixels_per_meter
    (height, width, _), (columns, rows) = sheet_of(mesh, texture).shape, mesh.flipbook
    return replace(mesh, size=(width // columns / mesh.pixels_per_meter, height // rows / mesh.pixels_per_meter))


def with_aspect_of(mesh: Mesh, texture: Pixels) -> Mesh:
    """A mesh of the same height, in the proportions of one cell."""
    (height, width, _), (columns, rows) = sheet_of(mesh, texture).shape, mesh.flipbook
    return replace(mesh, size=(mesh.size[1] * (width // columns) / (height // rows), mesh.size[1]))


def why_grid_misfits(mesh: Mesh, texture: Pixels) -> str | None:
    """None if its flipbook divides its sheet. Raises ContentError if its region is not in the texture."""
    (height, width, _), (columns, rows) = _region(mesh, texture).shape, mesh.flipbook
    if width % columns or height % rows:
        return f"a flipbook of {columns} x {rows} does not divide its sheet of {width} x {height} texels"
    return None
