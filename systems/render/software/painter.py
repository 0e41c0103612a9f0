"""Hands a draw list and a Surface to the kernels."""

from typing import TYPE_CHECKING

import numpy as np

from acecs.jit import Float4, Table, Vec
from acecs.systems.core.jobs import prepare_queue
from acecs.systems.core.threads import share
from acecs.systems.render.atlas import Atlas
from acecs.systems.render.drawlist import MOST_WORKERS, DrawList, Lent
from acecs.systems.render.geometry import PATCH_VERTICES
from acecs.systems.render.records import TEXEL_BYTES
from acecs.systems.render.software.bands import bin_records, draw_bands
from acecs.systems.render.software.tables import NOTHING_BEHIND, Band, Canvas, Target, Textures
from acecs.systems.render.tables import Need

if TYPE_CHECKING:
    from pygame import Rect, Surface

_PIXELS_PER_THREAD = 20_000  # With fewer, waking a thread costs more than it saves.
_SPARE_BYTES = 1 << 20
_ROW_PADDING = 16  # Texels. Without it, the rows of a tile would all compete for one set of the cache.
_NATIVE_MASKS = 0xFF, 0xFF00, 0xFF0000, 0xFF000000
_SRCALPHA = 0x00010000


class Painter:
    """The memory with which one renderer draws."""

    def __init__(self, todo: DrawList) -> None:
        self._todo, self._canvas = todo, Canvas()
        self._format: object = None
        self._extras: Table[Vec] = Table(Float4)
        self.rows = 0  # Of the clipping area.
        self._canvas.link("view", todo.view)
        self._canvas.link("looks", todo.library.tables.looks)
        self._canvas.link("vertices", todo.library.vertices)
        self._canvas.target.channels.extend(len(_NATIVE_MASKS))
        prepare_queue(self._canvas.queue, MOST_WORKERS)

    def lend(self, size: int, table: Lent) -> int:
        rows = self._canvas.records if table == "records" else self._extras
        if not size <= rows.capacity * rows.row_size <= 4 * size + _SPARE_BYTES:
            rows.resize(0)
            rows.grow((size + size // 4) // rows.row_size)
        return rows.data

    def height(self) -> int:
        return self.rows

    def take_textures(self) -> None:
        """Catch up with those that have been loaded."""
        if self._todo.library.atlas.unsent:
            _take_textures(self._canvas.textures, self._todo.library.atlas)

    def draw(self, surface: Surface, clip: Rect, pixels_per_meter: float, threads: int) -> None:
        """The list has been built for a view that is just the clipping area."""
        canvas = self._canvas
        self.take_textures()
        self._take_records()
        canvas.pixels_per_meter, canvas.is_distorting = pixels_per_meter, False
        canvas.depths.capacity, distorts = 0, self._todo.needs & Need.DISTORT.value
        if distorts:
            depths = np.full(clip[2] * clip[3], NOTHING_BEHIND, np.float32)
            canvas.depths.data, canvas.depths.capacity = depths.ctypes.data, depths.size
        self._draw_pass(surface, clip, threads)
        if distorts:
            from pygame.image import tobytes

            behind = np.frombuffer(tobytes(surface.subsurface(clip), "BGRA"), np.uint32)
            canvas.behind.data, canvas.behind.capacity, canvas.is_distorting = behind.ctypes.data, behind.size, True
            self._draw_pass(surface, clip, threads)

    def _draw_pass(self, surface: Surface, clip: Rect, threads: int) -> None:
        canvas = self._canvas
        surface.lock()
        try:
            self._aim(canvas.target, surface, clip)
            workers = max(min(int(bin_records(canvas)) // _PIXELS_PER_THREAD, threads, MOST_WORKERS), 1)
            while canvas.bands.count < workers:
                canvas.bands.add_all([_new_band()])
            share(workers, draw_bands, canvas)
        finally:
            surface.unlock()

    def _take_records(self) -> None:
        canvas, todo = self._canvas, self._todo
        for _, canvas.has_list, _, extras, _ in todo.batches():  # Just one, since no GPU limits its size.
            canvas.order.data, canvas.order.capacity, canvas.count = canvas.records.data, todo.count, todo.count
            canvas.extras.data, canvas.extras.capacity = extras.address, extras.size // TEXEL_BYTES
        canvas.scrolls.capacity = 0
        if todo.scrolls is not None:
            canvas.scrolls.data, canvas.scrolls.capacity = todo.scrolls.ctypes.data, todo.scrolls.size

    def _aim(self, target: Target, surface: Surface, clip: Rect) -> None:
        size, pitch = surface.get_bytesize(), surface.get_pitch()
        layout = surface.get_masks(), size, pitch, surface.get_flags() & _SRCALPHA
        if layout != self._format or size == 1:
            self._format = None
            _set_format(target, surface)
            self._format = layout
        left, top, target.width, target.height = clip
        target.start = surface._pixels_address + top * pitch + left * size


def _new_band() -> Band:
    band = Band()
    band.corners.extend(PATCH_VERTICES)
    return band


def _set_format(target: Target, surface: Surface) -> None:
    red, green, blue, alpha = (mask & 0xFFFFFFFF for mask in surface.get_masks())
    masks, size, pitch = (blue, green, red, alpha), surface.get_bytesize(), surface.get_pitch()
    if surface.get_bitsize() < 8:
        raise ValueError(f"a SurfaceRenderer needs a Surface of at least 8 bits a pixel, not {surface.get_bitsize()}")
    target.pixel_size, target.pitch = size, pitch
    target.is_transparent = bool(alpha and surface.get_flags() & _SRCALPHA)
    target.is_native = size == 4 and pitch % 4 == 0 and masks[:3] == _NATIVE_MASKS[:3]
    for number, mask in enumerate(masks):
        channel, shift = target.channels[number], max((mask & -mask).bit_length() - 1, 0)
        channel.shift, channel.most, channel.to_byte = shift, mask >> shift, 255 / max(mask >> shift, 1)
    palette = [] if any(masks) else [color.r << 16 | color.g << 8 | color.b for color in surface.get_palette()]
    target.palette.count = 0
    target.palette.extend(len(palette))
    target.palette.used[:] = palette


def _take_textures(textures: Textures, atlas: Atlas) -> None:
    """Pages only grow in size while there is one, so no row of the old moves down."""
    rows, pitch = atlas.pages * atlas.side, atlas.side + _ROW_PADDING
    if textures.texels.count != rows * pitch:
        old = textures.texels.used.reshape(-1, textures.pitch) if textures.texels.count else np.zeros((0, 0), np.uint32)
        grown = np.zeros((rows, pitch), np.uint32)
        grown[: old.shape[0], : old.shape[1]] = old
        textures.texels.publish(grown.ravel())
        textures.texels.count, textures.side, textures.pitch = grown.size, atlas.side, pitch
    pages = np.ndarray((atlas.pages, atlas.side, pitch, 4), np.uint8, textures.texels.array)
    while atlas.unsent:
        region, pixels = atlas.unsent[-1]
        pages[region.page, region.y :, region.x :][: len(pixels), : pixels.shape[1]] = pixels[..., (2, 1, 0, 3)]
        atlas.unsent.pop()
