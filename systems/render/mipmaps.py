"""The texels of a texture's tiles, in the layout that `atlas.py` describes."""

import numpy as np

from acecs.assets.images import Pixels
from acecs.jit import U32, inline, kernel, routine


def tile_size(width: int, height: int) -> tuple[int, int]:
    """For a cell of this size."""
    return width + (width // 2 or 1) + 4, height + 3 * (width | height).bit_length()


def tiles_of(
    sheet: Pixels, cell: tuple[int, int], flipbook: tuple[int, int], *, repeat: bool, premultiply: bool
) -> Pixels:
    """A tile for each cell of a contiguous sheet, scaled to the size of `cell`."""
    (columns, rows), (stride_x, stride_y) = flipbook, tile_size(*cell)
    tiles = np.zeros((rows * stride_y, columns * stride_x, 4), np.uint8)
    sheet_texels, tile_texels = np.frombuffer(sheet.data, np.uint32), np.frombuffer(tiles.data, np.uint32)
    _fill(sheet_texels, sheet.shape[1], tile_texels, tiles.shape[1], *flipbook, *cell, repeat, premultiply)
    return tiles


type _Area = tuple[int, int, int, int]  # The index of its first texel, the step between rows, its width and height.


@inline
def _mean(texels: U32, area: _Area, premultiply: bool) -> int:
    first, pitch, width, height = area
    red = green = blue = alpha = 0
    for y in range(height):
        for x in range(width):
            texel = int(texels[first + y * pitch + x])
            weight = texel >> 24 if premultiply else 255
            red += (texel & 255) * weight
            green += (texel >> 8 & 255) * weight
            blue += (texel >> 16 & 255) * weight
            alpha += (texel >> 24) * 255
    share = 1 / (255 * width * height)
    low = int(red * share + 0.5) | int(green * share + 0.5) << 8
    return low | int(blue * share + 0.5) << 16 | int(alpha * share + 0.5) << 24


@routine
def _shrink(source: U32, large: _Area, target: U32, small: _Area, premultiply: bool) -> None:
    """Each texel is the mean of those whose centres it covers."""
    first, pitch, width, height = small
    step_x, step_y = large[2] / width, large[3] / height
    for y in range(height):
        top, bottom = int(y * step_y + 0.5), int((y + 1) * step_y + 0.5)
        for x in range(width):
            left, right = int(x * step_x + 0.5), int((x + 1) * step_x + 0.5)
            box = large[0] + top * large[1] + left, large[1], right - left, bottom - top
            target[first + y * pitch + x] = _mean(source, box, premultiply)


@routine
def _border(texels: U32, area: _Area, repeat: bool) -> None:
    first, pitch, width, height = area
    across, down = (width, height * pitch) if repeat else (1, pitch)
    for left in range(first - 1, first - 1 + height * pitch, pitch):
        right = left + width + 1
        texels[left], texels[right] = texels[left + across], texels[right - across]
    for top in range(first - pitch - 1, first - pitch + width + 1):
        bottom = top + (height + 1) * pitch
        texels[top], texels[bottom] = texels[top + down], texels[bottom - down]


@inline
def _add_mipmaps(tiles: U32, area: _Area, repeat: bool) -> None:
    first, pitch, width, height = area
    _border(tiles, area, repeat)
    level = 0
    while area[2] > 1 or area[3] > 1:
        top = height - (height >> level) + 3 * level
        half = first + top * pitch + width + 2, pitch, max(area[2] >> 1, 1), max(area[3] >> 1, 1)
        _shrink(tiles, area, tiles, half, False)
        _border(tiles, half, repeat)
        area, level = half, level + 1


@kernel
def _fill(
    sheet: U32,
    sheet_pitch: int,
    tiles: U32,
    pitch: int,
    columns: int,
    rows: int,
    width: int,
    height: int,
    repeat: bool,
    premultiply: bool,
) -> None:
    sheet_height = sheet.size // sheet_pitch
    cell_width, cell_height = max(sheet_pitch // columns, 1), max(sheet_height // rows, 1)
    for row in range(rows):
        for column in range(columns):
            cell = row * sheet_height // rows * sheet_pitch + column * sheet_pitch // columns
            tile = row * tiles.size // rows + column * pitch // columns + pitch + 1, pitch, width, height
            _shrink(sheet, (cell, sheet_pitch, cell_width, cell_height), tiles, tile, premultiply)
            _add_mipmaps(tiles, tile, repeat)
