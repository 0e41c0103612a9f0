"""Draws any record, a triangle and a pixel at a time."""

import math

from acecs.jit import Float3, Float4, Vec, float4, inline, joined, least, most, routine
from acecs.systems.particles.evaluation import OUTPUT_DEFAULTS, output_reader
from acecs.systems.render.geometry import PATCH_VERTICES
from acecs.systems.render.records import Kind, Record, first_extra, frame_of, has_outputs, kind_of
from acecs.systems.render.software.formats import fetch
from acecs.systems.render.software.materials import normal_on_screen
from acecs.systems.render.software.placing import place_strip, placed, tint_of
from acecs.systems.render.software.sampling import last_level, tile_of
from acecs.systems.render.software.shading import has, shade
from acecs.systems.render.software.tables import DEPTH_RANGE, Band, Brush, Canvas, Corner, Finish
from acecs.systems.render.tables import PATCHES_SHIFT, Look, Option, Trait

_SUBPIXELS = 256.0  # Corners are rounded as a GPU rounds them, so that noise does not decide who has a pixel.
_FARTHEST = 1e12
_frame_mix, _scroll_time = output_reader("frame_mix"), output_reader("scroll_time")


@inline
def first_from(edge: float, limit: int) -> int:
    """The first pixel whose middle is at or past an edge, from 0 to the limit."""
    return math.ceil(edge - 0.5 if edge < limit else float(limit)) if edge > 0 else 0


@inline
def _point(place: Float3, top: int) -> tuple[float, float]:
    x, y = math.floor(place.x * _SUBPIXELS + 0.5), math.floor(place.y * _SUBPIXELS + 0.5)
    return x / _SUBPIXELS, y / _SUBPIXELS - top


@inline
def _crossing(upper: tuple[float, float], lower: tuple[float, float], y: float) -> float:
    """Both of the triangles that share an edge get the same number, so they leave no gap and no overlap."""
    return upper[0] + (lower[0] - upper[0]) * (y - upper[1]) / (lower[1] - upper[1])


@inline
def _level(brush: Brush, across: Vec, down: Vec) -> float:
    size = float4(brush.width, brush.height, 0.0, 0.0)
    across, down = across * size, down * size
    squared = max(across.x * across.x + across.y * across.y, down.x * down.x + down.y * down.y)
    return min(0.5 * math.log2(squared), last_level(brush)) if squared > 1 else 0.0


@inline
def _values(corner: Corner) -> Vec:
    return float4(corner.u, corner.v, corner.place.z, 0.0)


@inline
def _is_near(corner: Corner) -> bool:
    return abs(corner.place.x) + abs(corner.place.y) < _FARTHEST


@inline
def _aim_finish(finish: Finish, a: Corner, b: Corner, c: Corner, sides: Float4, x: float, y: float) -> None:
    """`sides` run from `a` to the others, over the area. The band's first pixel is `x` and `y` from `a`."""
    to_b, to_c = b.normal - a.normal, c.normal - a.normal
    finish.normal_across, finish.normal_down = to_b * sides.w - to_c * sides.y, to_c * sides.x - to_b * sides.z
    finish.normal = a.normal + finish.normal_across * x + finish.normal_down * y
    uv_b, uv_c, to_b, to_c = _values(b) - _values(a), _values(c) - _values(a), b.place - a.place, c.place - a.place
    area = uv_b.x * uv_c.y - uv_c.x * uv_b.y
    per_u, per_v = to_b * uv_c.y - to_c * uv_b.y, to_c * uv_b.x - to_b * uv_c.x
    finish.to_pixels = float4(per_u.x, per_u.y, per_v.x, per_v.y) * (1.0 / area if area else 0.0)


@inline
def _draw_triangle(canvas: Canvas, band: Band, a: Corner, b: Corner, c: Corner) -> None:
    if not (_is_near(a) and _is_near(b) and _is_near(c)):
        return
    top, middle, bottom = _point(a.place, band.top), _point(b.place, band.top), _point(c.place, band.top)
    x0, y0 = top
    x1, y1, x2, y2 = middle[0] - x0, middle[1] - y0, bottom[0] - x0, bottom[1] - y0
    area, brush = x1 * y2 - x2 * y1, band.brush
    is_front = (area < 0) != canvas.view.mirrored
    if area == 0 or (is_front == has(brush, Trait.INSIDE_OUT.value) and not has(brush, Trait.TWO_SIDED.value)):
        return
    top, middle = (middle, top) if middle[1] < top[1] else (top, middle)
    middle, bottom = (bottom, middle) if bottom[1] < middle[1] else (middle, bottom)
    top, middle = (middle, top) if middle[1] < top[1] else (top, middle)
    first, stop = first_from(top[1], band.rows), first_from(bottom[1], band.rows)
    if first >= stop:
        return
    x1, y1, x2, y2 = x1 / area, y1 / area, x2 / area, y2 / area
    to_b, to_c, tint_b, tint_c = _values(b) - _values(a), _values(c) - _values(a), b.tint - a.tint, c.tint - a.tint
    across, down = to_b * y2 - to_c * y1, to_c * x1 - to_b * x2
    tint_across, tint_down = tint_b * y2 - tint_c * y1, tint_c * x1 - tint_b * x2
    outputs_b, outputs_c = b.outputs - a.outputs, c.outputs - a.outputs
    outputs_across, outputs_down = outputs_b * y2 - outputs_c * y1, outputs_c * x1 - outputs_b * x2
    if brush.has_finish:
        _aim_finish(band.finish, a, b, c, float4(x1, y1, x2, y2), 0.5 - x0, 0.5 - y0)
    level, limits = _level(brush, across, down), float4(math.inf, math.inf, DEPTH_RANGE, 0.0)
    for y in range(first, stop):
        long = _crossing(top, bottom, y + 0.5)
        short = _crossing(top, middle, y + 0.5) if y + 0.5 < middle[1] else _crossing(middle, bottom, y + 0.5)
        left, right = first_from(min(long, short), band.width), first_from(max(long, short), band.width)
        fetch(canvas.target, band, left, right)
        at, tint = _values(a) + down * (y + 0.5 - y0), a.tint + tint_down * (y + 0.5 - y0)
        for x in range(left, right):
            values = most(least(at + across * (x + 0.5 - x0), limits), limits * -1.0)
            outputs = a.outputs + outputs_down * (y + 0.5 - y0) + outputs_across * (x + 0.5 - x0)
            shade(canvas, band, x, y, joined(values.xyz, 0.0), tint + tint_across * (x + 0.5 - x0), outputs, level)


@inline
def _place_patch(canvas: Canvas, band: Band, record: Record, patch: int) -> None:
    for number in range(PATCH_VERTICES):
        corner, vertex = band.corners[number], canvas.vertices[PATCH_VERTICES * patch + number]
        corner.place, corner.tint = placed(band.placement, vertex.position), tint_of(record)
        corner.u, corner.v = vertex.u, vertex.v


@inline
def _set_outputs(canvas: Canvas, band: Band, record: Record) -> None:
    for number in range(PATCH_VERTICES):
        band.corners[number].outputs = float4(
            OUTPUT_DEFAULTS[0], OUTPUT_DEFAULTS[1], OUTPUT_DEFAULTS[2], OUTPUT_DEFAULTS[3]
        )
        if has_outputs(record):
            at_end = kind_of(record) == Kind.STRIP.value and 1 <= number <= 2
            band.corners[number].outputs = canvas.extras[first_extra(record) + kind_of(record) + at_end]


@inline
def _load_finish(canvas: Canvas, band: Band, record: Record, look: Look) -> None:
    finish = band.finish
    finish.intensity, finish.rim = look.intensity, 0.0 if kind_of(record) == Kind.STRIP.value else look.rim
    finish.frame_mix = _frame_mix(band.corners[1].outputs) if look.options & Option.BLENDS_FRAMES.value else 0.0
    finish.next_tile = tile_of(canvas.textures, look, frame_of(record) + 1)


@inline
def _finish_patch(canvas: Canvas, band: Band, record: Record, look: Look, patch: int) -> None:
    for number in range(PATCH_VERTICES):
        corner, is_part = band.corners[number], kind_of(record) == Kind.PART.value
        time = canvas.view.uniforms.scene.y if is_part else _scroll_time(corner.outputs)
        corner.u, corner.v = corner.u + look.uv_scroll.x * time, corner.v + look.uv_scroll.y * time
        if kind_of(record) != Kind.STRIP.value:
            vertex = canvas.vertices[PATCH_VERTICES * patch + number]
            corner.tint *= float4(vertex.color.z, vertex.color.y, vertex.color.x, vertex.color.w)
            corner.normal = normal_on_screen(canvas, band.placement, vertex.normal)


@routine
def draw_patches(canvas: Canvas, band: Band, record: Record, look: Look) -> None:
    """The band has its brush and, unless it is a strip, its placement."""
    is_strip, corners = kind_of(record) == Kind.STRIP.value, band.corners
    if is_strip:
        band.brush.traits |= Trait.TWO_SIDED.value
    elif band.placement.is_inside_out:
        band.brush.traits |= Trait.INSIDE_OUT.value
    _set_outputs(canvas, band, record)
    if band.brush.has_finish:
        _load_finish(canvas, band, record, look)
    for patch in range(1 if is_strip else look.needs >> PATCHES_SHIFT):
        if is_strip:
            place_strip(canvas, record, band)
        else:
            _place_patch(canvas, band, record, look.first_patch + patch)
        if band.brush.has_finish:
            _finish_patch(canvas, band, record, look, look.first_patch + patch)
        for number in range(PATCH_VERTICES if canvas.scrolls.capacity else 0):
            corners[number].u += canvas.scrolls[2 * look.mesh]
            corners[number].v += canvas.scrolls[2 * look.mesh + 1]
        for second in range(1, 3):
            _draw_triangle(canvas, band, corners[0], corners[second], corners[second + 1])
