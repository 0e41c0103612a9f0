"""Draws the usual record quickly: a quad that is blended by its alpha, or added, four pixels at a time."""

from acecs.jit import Float3, Float4, Table, Vec, double3, f32, float4, inline, joined, least, most, u32
from acecs.jit.packing import bits_of
from acecs.systems.render.software.formats import fetch
from acecs.systems.render.software.lanes import (
    LANES,
    Lanes,
    Words,
    added,
    all_zero,
    alphas,
    at_least,
    below,
    bilinear,
    capped,
    four,
    gather,
    gather_pairs,
    pixel_of,
    read_words,
    scaled,
    steps,
    tinted,
    write_words,
)
from acecs.systems.render.software.sampling import last_level, mipmap
from acecs.systems.render.software.shading import has
from acecs.systems.render.software.tables import DEPTH_RANGE, DEPTH_SLACK, Band, Brush, Canvas, Sprite
from acecs.systems.render.software.triangles import first_from
from acecs.systems.render.tables import Trait

_FILTERED, _NEAREST, _ONE_TO_ONE = range(3)  # Ways to read texels.
_FILTERED_BITS, _NEAREST_BITS = 16, 20  # Of the fractions of texel coordinates.
_MOST_TEXELS = (1 << 32 - _NEAREST_BITS) - 2  # Along a side. With its border, a coordinate must fit a word.
_SOURCES = int(Trait.STORED_TIMES_ALPHA | Trait.PREMULTIPLIED)  # Its texels hold the source factor already.
_OTHERS = int(
    Trait.REPEAT | Trait.ALPHA_TEST | Trait.COVERS_ALL | Trait.COVERS_INVERSE | Trait.COVERS_COLOR | Trait.MULTIPLIES
)
_TIE = 1 / 512  # Pixels. A middle that is this near an edge is on it, as on a GPU.
_LARGEST = 1e5  # Pixels. Beyond it, float32 is too coarse.
_LARGE_AREA = 1600.0  # In smaller sprites, testing for clear texels costs more than it saves.


@inline
def is_sprite(band: Band, tint: Float4, corner: Float3, across: Float3, down: Float3) -> bool:
    """Whether a quad can be drawn here."""
    brush = band.brush
    is_plain = (
        has(brush, _SOURCES) & (not has(brush, _OTHERS)) & (not brush.has_finish) & (max(tint.x, tint.y, tint.z) <= 1)
    )
    size = abs(corner.x) + abs(corner.y) + abs(across.x) + abs(across.y) + abs(down.x) + abs(down.y)
    is_level = (brush.soft == 0) & (abs(across.z) + abs(down.z) < DEPTH_SLACK)
    fits = (size < _LARGEST) & (
        (max(brush.width, brush.height) <= _MOST_TEXELS) | (not has(brush, Trait.NEAREST.value))
    )
    return is_plain & fits & (is_level | (not band.has_depths))


@inline
def _texels(texels: Table[u32], first: int, last: int, pitch: int, is_nearest: bool, u: Words, v: Words) -> Lanes:
    """Offsets are capped, since lanes beyond the sprite's edge may be anywhere."""
    if is_nearest:
        return gather(texels, first, capped((v >> _NEAREST_BITS) * pitch + (u >> _NEAREST_BITS), last))
    offsets = capped((v >> _FILTERED_BITS) * pitch + (u >> _FILTERED_BITS), last)
    top_left, top_right = gather_pairs(texels, first, offsets)
    bottom_left, bottom_right = gather_pairs(texels, first + pitch, offsets)
    return bilinear(u, v, top_left, top_right, bottom_left, bottom_right)


@inline
def _blend(pixels: Table[u32], at: int, color: Words, covers: Words, adds: Words) -> None:
    write_words(pixels, at, added(scaled(read_words(pixels, at), (alphas(color) & covers) ^ -1), color & adds))


@inline
def _draw_rows(canvas: Canvas, band: Band, is_nearest: bool, is_plain: bool) -> None:
    """It is given constants, so that each of its copies tests no more than it must.

    LLVM would read a field afresh in each row, so they are all read first.
    """
    sprite, texels, pitch, pixels = band.sprite, canvas.textures.texels, canvas.textures.pitch, band.pixels
    first, last, last_x, row_pitch = sprite.first, sprite.last, band.room - LANES, band.pitch
    tint, covers, adds = four(sprite.tint), four(sprite.covers), four(sprite.adds)
    u_across, v_across, u_down, v_down = four(sprite.u_across), four(sprite.v_across), sprite.u_down, sprite.v_down
    row_u, row_v = four(sprite.u + u_down * sprite.top), four(sprite.v + v_down * sprite.top)
    lowest, highest = float4(0.0, 0.0, -band.width, -band.width), float4(band.width, band.width, 0.0, 0.0)
    first_edges, slopes = sprite.edges, sprite.slopes
    for y in range(sprite.top, sprite.bottom):
        edges = first_edges + slopes * y
        edges = least(most(most(edges, edges.yxwz), lowest), highest)
        start, stop = int(edges.x), -int(edges.z)
        while start < stop:  # Twice at the end of a row, where the last register steps back so as not to pass it.
            x, end = min(start, last_x), min(stop, last_x + 1)
            columns = steps(1) + x
            u, v, places, count = columns * u_across + row_u, columns * v_across + row_v, columns + -start, stop - start
            while True:
                found = _texels(texels, first, last, pitch, is_nearest, u, v)
                if is_plain or not all_zero(found):
                    shown = below(places, four(count))
                    if not is_plain and band.has_depths:
                        shown = shown & at_least(read_words(band.depths, y * band.room + x), sprite.depth)  # type: ignore[arg-type]
                    _blend(pixels, y * row_pitch + x, tinted(found, tint) & shown, covers, adds)
                x, places, u, v = x + LANES, places + LANES, u + u_across * LANES, v + v_across * LANES
                if x >= end:
                    break
            start = x
        row_u, row_v = row_u + u_down, row_v + v_down


@inline
def _copy_columns(canvas: Canvas, band: Band, start: int, stop: int) -> None:
    """An upright sprite with a texel for each pixel. Going down its columns leaves nothing to work out for a row."""
    sprite, texels, pitch, pixels = band.sprite, canvas.textures.texels, canvas.textures.pitch, band.pixels
    first, last, row_pitch, rows = sprite.first, sprite.last, band.pitch, sprite.bottom - sprite.top
    tint, covers, adds, is_white = four(sprite.tint), four(sprite.covers), four(sprite.adds), sprite.tint == 0xFFFFFFFF
    top_row = sprite.v + sprite.v_down * sprite.top + sprite.v_across * start >> _NEAREST_BITS
    left_column = sprite.u + sprite.u_down * sprite.top + sprite.u_across * start >> _NEAREST_BITS
    for left in range(start, stop, LANES):
        x = min(left, band.room - LANES)
        shown = below(steps(1) + (x - left), four(stop - left))
        offset, at = top_row * pitch + left_column + x - start, sprite.top * row_pitch + x
        for _ in range(rows if 0 <= offset <= last + LANES - (rows - 1) * pitch else 0):
            found = read_words(texels, first + offset) & shown
            _blend(pixels, at, found if is_white else tinted(found, tint), covers, adds)
            offset, at = offset + pitch, at + row_pitch


@inline
def _edges(at: float, across: float, down: float) -> Vec:
    """Of a coordinate that runs from 0 to 1: its left and right in the first row, and how far they move in a row."""
    if abs(across) < 1e-4 * abs(down):  # The edges are level, so the sprite's top and bottom stand for them.
        return float4(-_LARGEST, 2 * _LARGEST, 0.0, 0.0)
    per = 1 / across
    left = min(-at * per, (1 - at) * per) + (1 - _TIE)
    return float4(left, left + abs(per), -down * per, 0.0)


@inline
def _set_edges(sprite: Sprite, u: Vec, v: Vec) -> None:
    of_u, of_v = _edges(u.x, u.y, u.z), _edges(v.x, v.y, v.z)
    sprite.edges, sprite.slopes = float4(of_u.x, of_v.x, -of_u.y, -of_v.y), float4(of_u.z, of_v.z, -of_u.z, -of_v.z)


@inline
def _set_texels(canvas: Canvas, brush: Brush, sprite: Sprite, u: Vec, v: Vec) -> int:
    """`u` and `v` are those of the band's first pixel, and their change across and down. Returns the way to read."""
    level, is_nearest = 0, has(brush, Trait.NEAREST.value)
    if not is_nearest:
        squares = u * u * (brush.width * brush.width) + v * v * (brush.height * brush.height)
        doubled = (bits_of(max(squares.y, squares.z)) >> 23) - 127  # The exponent is twice the level.
        level = max(min(doubled + 1 >> 1, last_level(brush)), 0)
    sprite.first, width, height = mipmap(canvas.textures, brush, brush.tile, level)
    sprite.last = (height + is_nearest) * canvas.textures.pitch + width + is_nearest
    one, border = (
        (1 << _NEAREST_BITS, 1 << _NEAREST_BITS) if is_nearest else (1 << _FILTERED_BITS, 1 << _FILTERED_BITS - 1)
    )
    u, v = u * (width * one), v * (height * one)
    sprite.u, sprite.u_across, sprite.u_down = int(u.x) + border, int(u.y), int(u.z)
    sprite.v, sprite.v_across, sprite.v_down = int(v.x) + border, int(v.y), int(v.z)
    if not is_nearest:
        return _FILTERED
    drift = (abs(u.y - one) + abs(v.y)) * width + (abs(u.z) + abs(v.z - one)) * height
    return _ONE_TO_ONE if drift < one / 16 else _NEAREST


@inline
def _set_blend(band: Band, sprite: Sprite, tint: Float4, depth: f32) -> None:
    channels = -1 if band.is_staged else 0xFFFFFF  # An opaque target's fourth byte is not ours.
    sprite.covers = channels if has(band.brush, Trait.COVERS_ALPHA.value) else 0
    sprite.adds = sprite.covers | 0xFFFFFF
    sprite.tint = pixel_of(joined(tint.xyz, 1.0) * (tint.w * 255.0))
    sprite.depth = min(max(depth, -DEPTH_RANGE), DEPTH_RANGE) - DEPTH_SLACK


@inline
def draw_sprite(canvas: Canvas, band: Band, tint: Float4, corner: Float3, across: Float3, down: Float3) -> None:
    sprite, area = band.sprite, float(across.x) * down.y - float(across.y) * down.x
    low, high = corner + least(across, 0.0) + least(down, 0.0), corner + most(across, 0.0) + most(down, 0.0)
    sprite.top = first_from(low.y - band.top - _TIE, band.rows)
    sprite.bottom = first_from(high.y - band.top - _TIE, band.rows)
    if sprite.top >= sprite.bottom or abs(area) < 1e-3:
        return
    x, y, per = 0.5 - corner.x, band.top + 0.5 - corner.y, 1 / area
    u = double3(x * down.y - y * down.x, down.y, -down.x) * per
    v = double3(y * across.x - x * across.y, -across.y, across.x) * per
    way = _set_texels(canvas, band.brush, sprite, u, v)
    _set_blend(band, sprite, tint, corner.z)
    if band.is_staged:
        fetch(canvas.target, band, first_from(low.x - 1, band.width), first_from(high.x + 1, band.width))
    if way == _ONE_TO_ONE and not band.has_depths:
        _copy_columns(canvas, band, first_from(low.x - _TIE, band.width), first_from(high.x - _TIE, band.width))
        return
    _set_edges(sprite, u, v)
    if band.has_depths or abs(area) > _LARGE_AREA:
        _draw_rows(canvas, band, way != _FILTERED, False)
    elif way == _FILTERED:
        _draw_rows(canvas, band, False, True)
    else:
        _draw_rows(canvas, band, True, True)
