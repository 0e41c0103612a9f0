"""Draws the usual record quickly: a quad that is blended by its alpha, or added, four pixels at a time."""

from acecs.jit import Float3, Float4, Table, Vec, double3, f32, float4, inline, joined, least, most, read_four, u32
from acecs.jit.packing import bits_of
from acecs.systems.render.software.formats import fetch
from acecs.systems.render.software.lanes import (
    LANES,
    Lanes,
    Words,
    added,
    all_zero,
    alphas,
    below,
    bilinear,
    capped,
    four,
    gather,
    gather_pairs,
    not_negative,
    pixel_of,
    read_words,
    scaled,
    steps,
    write_words,
)
from acecs.systems.render.software.sampling import last_level, mipmap
from acecs.systems.render.software.shading import has
from acecs.systems.render.software.tables import DEPTH_RANGE, DEPTH_SLACK, Band, Brush, Canvas, Sprite
from acecs.systems.render.software.triangles import first_from
from acecs.systems.render.tables import Trait

_FILTERED, _NEAREST, _ONE_TO_ONE = range(3)  # Ways to read texels.
_FILTERED_BITS, _NEAREST_BITS = 16, 20  # Of the fractions of texel coordinates.
_SOURCES = int(Trait.STORED_TIMES_ALPHA | Trait.PREMULTIPLIED)  # Its texels hold the source factor already.
_OTHERS = int(Trait.REPEAT | Trait.ALPHA_TEST | Trait.COVERS_ALL | Trait.COVERS_INVERSE | Trait.COVERS_COLOR)
_TIE = 1 / 512  # Pixels. A middle that is this near an edge is on it, as on a GPU.
_LARGEST = 1e5  # Pixels. Beyond it, float32 is too coarse.
_LARGE_AREA = 1600.0  # In smaller sprites, testing for clear texels costs more than it saves.


@inline
def is_sprite(band: Band, tint: Float4, corner: Float3, across: Float3, down: Float3) -> bool:
    """Whether a quad can be drawn here."""
    brush = band.brush
    is_plain = has(brush, _SOURCES) & (not has(brush, _OTHERS)) & (max(tint.x, tint.y, tint.z) <= 1)
    size = abs(corner.x) + abs(corner.y) + abs(across.x) + abs(across.y) + abs(down.x) + abs(down.y)
    is_level = (brush.soft == 0) & (abs(across.z) + abs(down.z) < DEPTH_SLACK)
    return is_plain & (size < _LARGEST) & (is_level | (not band.has_depths))


@inline
def _texels(texels: Table[u32], pitch: int, sprite: Sprite, way: int, u: Words, v: Words) -> Lanes:
    """Offsets are capped, since lanes beyond the sprite's edge may be anywhere."""
    if way == _NEAREST:
        return gather(texels, sprite.first, capped((v >> _NEAREST_BITS) * pitch + (u >> _NEAREST_BITS), sprite.last))
    offsets = capped((v >> _FILTERED_BITS) * pitch + (u >> _FILTERED_BITS), sprite.last)
    top_left, top_right = gather_pairs(texels, sprite.first, offsets)
    bottom_left, bottom_right = gather_pairs(texels, sprite.first + pitch, offsets)
    return bilinear(u, v, top_left, top_right, bottom_left, bottom_right)


@inline
def _draw_run(canvas: Canvas, band: Band, way: int, is_plain: bool, y: int, start: int, stop: int) -> int:
    """From `start` towards `stop`; returns how far it got. No register reaches past the end of the row."""
    sprite, texels, pitch = band.sprite, canvas.textures.texels, canvas.textures.pitch
    x, end = min(start, band.room - LANES), min(stop, band.room - LANES + 1)
    first_u, first_v = (
        sprite.u + sprite.u_across * x + sprite.u_down * y,
        sprite.v + sprite.v_across * x + sprite.v_down * y,
    )
    u, v = steps(sprite.u_across) + first_u, steps(sprite.v_across) + first_v
    offset = (first_v >> _NEAREST_BITS) * pitch + (first_u >> _NEAREST_BITS) - x
    places, count = steps(1) + (x - start), four(stop - start)
    while True:
        if way == _ONE_TO_ONE:
            found = read_words(texels, sprite.first + max(min(offset + x, sprite.last), 0))
        else:
            found = _texels(texels, pitch, sprite, way, u, v)
        if is_plain or not all_zero(found):
            tint = below(places, count) & sprite.tint
            if not is_plain and band.has_depths:
                tint = tint & not_negative(read_four(band.depths, y * band.room + x) - sprite.depth)
            color = scaled(found, tint)
            behind = scaled(read_words(band.pixels, y * band.pitch + x), (alphas(color) & sprite.covers) ^ -1)
            write_words(band.pixels, y * band.pitch + x, added(behind, color & sprite.adds))
        x, places = x + LANES, places + LANES
        u, v = u + LANES * sprite.u_across, v + LANES * sprite.v_across
        if x >= end:
            return x


@inline
def _draw_rows(canvas: Canvas, band: Band, way: int, is_plain: bool) -> None:
    """It is given constants, so that each of its copies tests no more than it must."""
    sprite = band.sprite
    lowest, highest = float4(0.0, 0.0, -band.width, -band.width), float4(band.width, band.width, 0.0, 0.0)
    for y in range(sprite.top, sprite.bottom):
        edges = sprite.edges + sprite.slopes * y
        edges = least(most(most(edges, edges.yxwz), lowest), highest)
        start, stop = int(edges.x), -int(edges.z)
        while start < stop:
            start = _draw_run(canvas, band, way, is_plain, y, start, stop)


@inline
def _edges(at: float, across: float, down: float) -> Vec:
    """Of a coordinate that runs from 0 to 1: its left and right in the first row, and how far they move in a row."""
    if abs(across) < 1e-4 * abs(down):  # The edges are level, so the sprite's top and bottom stand for them.
        return float4(-_LARGEST, 2 * _LARGEST, 0.0, 0.0)
    per = 1 / across
    left = min(-at * per, (1 - at) * per) + (1 - _TIE)
    return float4(left, left + abs(per), -down * per, 0.0)


@inline
def _set_texels(canvas: Canvas, brush: Brush, sprite: Sprite, u: Vec, v: Vec) -> int:
    """`u` and `v` are those of the band's first pixel, and their change across and down. Returns the way to read."""
    level, is_nearest = 0, has(brush, Trait.NEAREST.value)
    if not is_nearest:
        squares = u * u * (brush.width * brush.width) + v * v * (brush.height * brush.height)
        doubled = (bits_of(max(squares.y, squares.z)) >> 23) - 127  # The exponent is twice the level.
        level = max(min(doubled + 1 >> 1, last_level(brush)), 0)
    sprite.first, width, height = mipmap(canvas.textures, brush, level)
    sprite.last = (height + is_nearest) * canvas.textures.pitch + width + is_nearest
    one, border = (
        (1 << _NEAREST_BITS, 1 << _NEAREST_BITS) if is_nearest else (1 << _FILTERED_BITS, 1 << _FILTERED_BITS - 1)
    )
    u, v = u * (width * one), v * (height * one)
    sprite.u, sprite.u_across, sprite.u_down = int(u.x) + border, int(u.y), int(u.z)
    sprite.v, sprite.v_across, sprite.v_down = int(v.x) + border, int(v.y), int(v.z)
    if not is_nearest:
        return _FILTERED
    return _ONE_TO_ONE if abs(u.y - one) * width < one / 16 and abs(v.y) * width < one / 16 else _NEAREST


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
    of_u, of_v = _edges(u.x, u.y, u.z), _edges(v.x, v.y, v.z)
    sprite.edges, sprite.slopes = float4(of_u.x, of_v.x, -of_u.y, -of_v.y), float4(of_u.z, of_v.z, -of_u.z, -of_v.z)
    way = _set_texels(canvas, band.brush, sprite, u, v)
    _set_blend(band, sprite, tint, corner.z)
    if band.is_staged:
        fetch(canvas.target, band, first_from(low.x - 1, band.width), first_from(high.x + 1, band.width))
    if band.has_depths or (abs(area) > _LARGE_AREA and way != _ONE_TO_ONE):
        _draw_rows(canvas, band, min(way, _NEAREST), False)
    elif way == _FILTERED:
        _draw_rows(canvas, band, _FILTERED, True)
    elif way == _NEAREST:
        _draw_rows(canvas, band, _NEAREST, True)
    else:
        _draw_rows(canvas, band, _ONE_TO_ONE, True)
