"""Where a record's corners are on the screen. It mirrors shaders/patch.vert, for a view that is orthographic."""

import math

from acecs.jit import (
    Float3,
    Float4,
    Vec,
    cross,
    dot,
    f32,
    float3,
    float4,
    inline,
    length,
    rotate,
    routine,
)
from acecs.systems.core.frames import unit
from acecs.systems.particles.evaluation import output_reader
from acecs.systems.render.geometry import PATCH_VERTICES
from acecs.systems.render.looks import FACINGS
from acecs.systems.render.records import COLOR_STEPS, Kind, Record, first_extra, has_outputs, kind_of, scale_of
from acecs.systems.render.software.lanes import halves_of
from acecs.systems.render.software.tables import Band, Canvas, Corner, Placement
from acecs.systems.render.tables import Look

_SCREEN, _FIXED, _VIEWER, _KEEP_X, _KEEP_Y, _GROUND, _DECAL = map(
    FACINGS.index, ("screen", "fixed", "viewer", "keep_x", "keep_y", "ground", "decal")
)
_height = output_reader("height")
_WHOLE = 0.05  # Pixels. A side within this of a whole number is one.
_ROUNDING = 0.5 + 1 / 64  # Sprites often lie just half way, where noise must not decide.

type Axes = tuple[Vec, Vec, Vec]


@inline
def on_screen(canvas: Canvas, point: Float3) -> Vec:
    depth = dot(canvas.view.uniforms.forward.xyz, point)
    return float3(dot(canvas.to_x, point), dot(canvas.to_y, point), depth) + canvas.middle


@inline
def _offset_on_screen(canvas: Canvas, sight: Float3, offset: Float3) -> Vec:
    return float3(dot(canvas.to_x, offset), dot(canvas.to_y, offset), dot(sight, offset))


@inline
def _sight(canvas: Canvas) -> Vec:
    """Rule D2. It is reversed where meshes are mirrored back to front."""
    return canvas.view.uniforms.forward.xyz * (1.0 - 2.0 * canvas.view.uniforms.up.w)


@inline
def _tint(steps: Float4) -> Vec:
    return float4(steps.z, steps.y, steps.x, steps.w) * float4(
        1 / COLOR_STEPS, 1 / COLOR_STEPS, 1 / COLOR_STEPS, 1 / 0xFFFF
    )


@inline
def tint_of(record: Record) -> Vec:
    return _tint(halves_of(record.color))


@inline
def _direction(vector: Float3) -> Vec:
    """Of a vector however short."""
    size = max(abs(vector.x), abs(vector.y), abs(vector.z))
    return unit(vector / size) if size > 1e-36 else float3(0.0, 0.0, 0.0)


@inline
def _across(vector: Float3, axis: Float3) -> Vec:
    return unit(vector - axis * dot(vector, axis))


@inline
def _faced(canvas: Canvas, facing: int, x: Float3, y: Float3, z: Float3) -> Axes:
    """Rule D4."""
    sight = _sight(canvas)
    if facing == _SCREEN:
        return canvas.view.uniforms.right.xyz, sight, canvas.view.uniforms.up.xyz
    if facing == _GROUND:
        return float3(1.0, 0.0, 0.0), float3(0.0, 0.0, -1.0), float3(0.0, 1.0, 0.0)
    if facing == _VIEWER:
        level = unit(cross(sight, float3(0.0, 0.0, 1.0)))  # A 2D view never looks straight down.
        return level, sight, cross(level, sight)
    w = _across(sight, x if facing == _KEEP_X else y if facing == _KEEP_Y else z)
    if facing == _FIXED or dot(w, w) == 0:
        return x, y, z
    if facing == _KEEP_X:
        return x, cross(w, x), w
    if facing == _KEEP_Y:
        return w, y, cross(w, y)
    return cross(w, z), w, z


@inline
def _height_of(canvas: Canvas, record: Record) -> float:
    return _height(canvas.extras[first_extra(record) + kind_of(record)]) if has_outputs(record) else 1.0


@inline
def is_decal(record: Record, look: Look) -> bool:
    return look.page_and_facing >> 8 == _DECAL and kind_of(record) != Kind.STRIP.value


@routine
def _place_any(canvas: Canvas, record: Record, look: Look, placement: Placement) -> None:
    kind, scale, sight = kind_of(record), scale_of(record), _sight(canvas)
    x, y, z = float3(1.0, 0.0, 0.0), float3(0.0, 1.0, 0.0), float3(0.0, 0.0, 1.0)
    scales, stretch, roll, width = float3(scale, scale, scale), float3(0.0, 0.0, 0.0), 0.0, 1.0
    if kind == Kind.PLAIN.value:
        roll = record.place.w
    elif kind == Kind.STRETCHED.value:
        stretch, width = canvas.extras[first_extra(record)].xyz, canvas.extras[first_extra(record)].w
    else:
        rotation, more = canvas.extras[first_extra(record)], canvas.extras[first_extra(record) + 1]
        x, y, z = rotate(rotation, x), rotate(rotation, y), rotate(rotation, z)
        if kind == Kind.PART.value:
            scales = more.xyz
        else:
            roll, width = more.x, more.y
    along = _across(_direction(stretch), sight)
    if dot(along, along) == 0:
        x, y, z = _faced(canvas, look.page_and_facing >> 8, x, y, z)
        cosine, sine = math.cos(roll), math.sin(roll)
        x, z = x * cosine + z * sine, z * cosine - x * sine
    else:
        x, y, z = cross(sight, along), sight, along
    height = _height_of(canvas, record)
    growth, upward = dot(stretch, along) * look.per_height, _offset_on_screen(canvas, sight, z)
    placement.x = _offset_on_screen(canvas, sight, x) * (scales.x * width)
    placement.y, placement.z = _offset_on_screen(canvas, sight, y) * scales.y, upward * (scales.z * height + growth)
    placement.origin = on_screen(canvas, record.place.xyz) - upward * (growth * look.middle)
    placement.is_inside_out = (width < 0) != (height < 0)


@inline
def place_mesh(canvas: Canvas, record: Record, look: Look, placement: Placement) -> None:
    if kind_of(record) != Kind.PLAIN.value or look.page_and_facing >> 8 != _SCREEN:
        _place_any(canvas, record, look, placement)
        return
    scale, roll = scale_of(record), record.place.w
    size = scale * canvas.pixels_per_meter
    cosine, sine = (1.0, 0.0) if roll == 0 else (float(math.cos(roll)), float(math.sin(roll)))
    placement.x, placement.z = float3(cosine, -sine, 0.0) * size, float3(-sine, -cosine, 0.0) * size
    placement.y, placement.origin = float3(0.0, 0.0, scale), on_screen(canvas, record.place.xyz)
    placement.is_inside_out = False


@inline
def placed(placement: Placement, point: Float3) -> Vec:
    return placement.origin + placement.x * point.x + placement.y * point.y + placement.z * point.z


@inline
def quad_of(canvas: Canvas, look: Look, placement: Placement) -> Axes:
    """The corner that has its texture's top left, and the sides along the texture's width and height."""
    corner = placed(placement, canvas.vertices[PATCH_VERTICES * look.first_patch + 3].position)
    return corner, placement.x * look.size.x, placement.z * -look.size.y


@inline
def _is_whole(pixels: f32) -> bool:
    return abs(pixels) < 1e6 and abs(pixels - math.floor(pixels + 0.5)) < _WHOLE


@inline
def snap(canvas: Canvas, look: Look, placement: Placement) -> None:
    """Rule D10."""
    corner, across, down = quad_of(canvas, look, placement)
    is_square = min(abs(across.y) + abs(down.x), abs(across.x) + abs(down.y)) < _WHOLE
    size, middle = across + down, corner + (across + down) * 0.5
    left, top = middle.x - abs(size.x) / 2, middle.y - abs(size.y) / 2
    if is_square and _is_whole(size.x) and _is_whole(size.y) and abs(left) + abs(top) < 1e7:
        placement.origin += float3(math.floor(left + _ROUNDING) - left, math.floor(top + _ROUNDING) - top, 0.0)


@inline
def reach_of(canvas: Canvas, record: Record, look: Look) -> tuple[float, float]:
    """A row, and how many pixels above and below that a record may reach."""
    kind, y = kind_of(record), dot(canvas.to_y, record.place.xyz) + canvas.middle.y
    radius = float(look.radius * abs(scale_of(record)))
    if kind == Kind.PLAIN.value:
        return y, radius * canvas.pixels_per_meter
    first, radius = canvas.extras[first_extra(record)], radius * max(abs(_height_of(canvas, record)), 1.0)
    if kind == Kind.STRETCHED.value:
        return y, (radius * max(abs(first.w), 1.0) + length(first.xyz)) * canvas.pixels_per_meter
    second = canvas.extras[first_extra(record) + 1]
    if kind == Kind.TURNED.value:
        return y, radius * max(abs(second.y), 1.0) * canvas.pixels_per_meter
    if kind == Kind.PART.value:
        return y, look.radius * max(abs(second.x), abs(second.y), abs(second.z)) * canvas.pixels_per_meter
    half = (on_screen(canvas, canvas.extras[first_extra(record) + 2].xyz).y - y) / 2
    return y + half, abs(half) + max(length(first.xyz), length(second.xyz)) * canvas.pixels_per_meter


@inline
def _sides(canvas: Canvas, first: Float3, second: Float3) -> tuple[Vec, Vec]:
    """From the middle to the edge, at each end of a strip's segment."""
    sight = _sight(canvas)
    near, far = unit(cross(_direction(first), sight)), unit(cross(_direction(second), sight))
    if dot(near, near) == 0:
        near = far if dot(far, far) > 0 else canvas.view.uniforms.up.xyz
    if dot(far, far) == 0:
        far = near
    far = far * (-1.0 if dot(near, far) < 0 else 1.0)
    return _offset_on_screen(canvas, sight, near * length(first)), _offset_on_screen(
        canvas, sight, far * length(second)
    )


@inline
def _set_edge(corner: Corner, middle: Float3, side: Float3, share: float, u: f32, tint: Float4) -> None:
    corner.place, corner.u, corner.v, corner.tint = middle + side * share, u, 0.5 - 0.5 * share, tint


@inline
def place_strip(canvas: Canvas, record: Record, band: Band) -> None:
    """On the inside of a sharp turn, its ends stop where they would cross."""
    extras, row, corners = canvas.extras, first_extra(record), band.corners
    start, end = on_screen(canvas, record.place.xyz), on_screen(canvas, extras[row + 2].xyz)
    near, far = _sides(canvas, extras[row].xyz, extras[row + 1].xyz)
    turn = cross(near, far).z
    at_near, at_far = cross(end - start, far).z / turn, cross(end - start, near).z / turn
    crosses = abs(turn) > 1e-4 * length(near) * length(far) and at_near * at_far >= 0
    for edge in range(2):
        sign = 2.0 * edge - 1.0
        is_inner = crosses and (at_near + at_far) * sign > 0
        share, far_share = (min(abs(at_near), 1.0), min(abs(at_far), 1.0)) if is_inner else (1.0, 1.0)
        _set_edge(corners[3 * edge], start, near, sign * share, extras[row].w, tint_of(record))
        _set_edge(corners[1 + edge], end, far, sign * far_share, extras[row + 1].w, _tint(extras[row + 3]))
