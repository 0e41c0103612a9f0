"""Every texture in one array of pages, so that a change of texture is not a change of GL state.

Each flipbook cell is a tile of its own: the full-size image with its mipmaps stacked to the right, every one inside
a one-texel border that repeats or wraps its edge. Filtering so never meets a neighbour, at any size.
`sample_level` in shaders/patch.frag reads this layout.
"""

from typing import NamedTuple

import numpy as np

from acecs.assets.base import ContentError
from acecs.assets.images import Pixels
from acecs.components.tables.runs import FreeList
from acecs.systems.render.mipmaps import tile_size, tiles_of

FIRST_PAGE_SIDE = 256
MAX_PAGE_SIDE = 4096
MAX_PAGES = 32


class Region(NamedTuple):
    """Where a texture's tiles lie, in texels."""

    x: int
    y: int
    page: int
    width: int  # Of one cell at full size.
    height: int
    stride_x: int  # From one tile to the next.
    stride_y: int
    columns: int
    rows: int


class Upload(NamedTuple):
    region: Region
    pixels: Pixels


class _Shelf(NamedTuple):
    height: int
    columns: FreeList


class Atlas:
    """Packs textures onto shelves. Pages double in size up to a limit, then in number; nothing ever moves."""

    def __init__(self, max_side: int = MAX_PAGE_SIDE) -> None:
        self.unsent: list[Upload] = []  # The GPU has the rest.
        self.side = FIRST_PAGE_SIDE
        self.pages = 1
        self._max_side = min(max_side, MAX_PAGE_SIDE)
        self._shelves: dict[tuple[int, int], _Shelf] = {}  # By page and top.
        self._rows = [FreeList() for _ in range(MAX_PAGES)]

    def add(self, pixels: Pixels, flipbook: tuple[int, int], *, repeat: bool, premultiply: bool) -> Region:
        """Add a texture, halved as often as it takes to fit a page. Raises ContentError if there is no room."""
        columns, rows = flipbook
        width, height = pixels.shape[1] // columns or 1, pixels.shape[0] // rows or 1
        while max((stride := tile_size(width, height))[0] * columns, stride[1] * rows) > self._max_side:
            if width == height == 1:
                raise ContentError(f"a flipbook of {columns} x {rows} frames is too large to draw")
            width, height = max(width // 2, 1), max(height // 2, 1)
        block = tiles_of(pixels, (width, height), flipbook, repeat=repeat, premultiply=premultiply)
        region = Region(*self._place_for(block.shape[1], block.shape[0]), width, height, *stride, columns, rows)
        self.unsent.append(Upload(region, block))
        return region

    def remove(self, region: Region) -> None:
        """Let other textures have its place. A shelf that is left empty can become one of another height."""
        self.unsent[:] = [upload for upload in self.unsent if upload.region != region]
        shelf = self._shelves[region.page, region.y]
        shelf.columns.release(region.x, region.stride_x * region.columns)
        if not shelf.columns.end:
            del self._shelves[region.page, region.y]
            self._rows[region.page].release(region.y, shelf.height)

    def _place_for(self, width: int, height: int) -> tuple[int, int, int]:
        """Its x, y and page."""
        while True:
            for (page, y), shelf in self._shelves.items():
                if height <= shelf.height < 2 * height and (x := shelf.columns.take(width, self.side)) is not None:
                    return x, y, page
            for page in range(self.pages if width <= self.side else 0):
                if (top := self._rows[page].take(height, self.side)) is not None:
                    self._shelves[page, top] = _Shelf(height, FreeList(width))
                    return 0, top, page
            if self.side < self._max_side:
                self.side *= 2
            elif self.pages < MAX_PAGES:
                self.pages += 1
            else:
                raise ContentError(f"no room for another texture in {MAX_PAGES} pages of {self.side} x {self.side}")


def soft_dot(side: int = 64) -> Pixels:
    """White, with an alpha that falls smoothly from 1 in the middle to 0 at the rim."""
    offsets = np.linspace(-1.0, 1.0, side)
    pixels = np.full((side, side, 4), 255, np.uint8)
    pixels[..., 3] = np.rint(255 * np.clip(1 - offsets**2 - offsets[:, None] ** 2, 0, 1) ** 2)
    return pixels
