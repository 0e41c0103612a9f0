"""The rarer fields and blends of a material. It mirrors what the shaders have under NEEDS_MATERIAL."""

from acecs.jit import Float3, Float4, Vec, cross, f32, float3, float4, inline, joined, length, most
from acecs.systems.render.software.lanes import channels_of
from acecs.systems.render.software.tables import Band, Canvas, Finish, Placement

_BEND = 0.1  # Of the texture's side, for a full red or green.
_BENT_COVER = 8.0


@inline
def normal_on_screen(canvas: Canvas, placement: Placement, normal: Float3) -> Vec:
    """Of any length, and either way round."""
    meters = float3(1.0 / canvas.pixels_per_meter, 1.0 / canvas.pixels_per_meter, 1.0)
    x, y, z = placement.x * meters, placement.y * meters, placement.z * meters
    return cross(y, z) * normal.x + cross(z, x) * normal.y + cross(x, y) * normal.z


@inline
def finished(finish: Finish, x: int, y: int, tint: Float4, texel_alpha: f32) -> Vec:
    """A tint, with the intensity and the rim."""
    rim = 1.0
    if finish.rim > 0:
        normal = finish.normal + finish.normal_across * x + finish.normal_down * y
        edge = 1.0 - abs(normal.z) / max(length(normal), 1e-30)
        rim += finish.rim * edge * edge
    return joined(tint.xyz * (finish.intensity * rim), min(tint.w * rim, 1.0 / max(texel_alpha, 1e-6)))


@inline
def multiplied(color: Float4, shown: float, behind: Float4) -> Vec:
    covered = most(1.0 - color, 0.0) * (color.w * shown)
    alpha = max(covered.x, covered.y, covered.z)
    return behind * (1.0 - joined(covered.xyz, alpha)) + float4(0.0, 0.0, 0.0, alpha * 255.0)


@inline
def _held(place: float, side: int) -> float:
    return min(place, side - 1.0) if place > 0 else 0.0


@inline
def _behind(canvas: Canvas, x: float, y: float) -> Vec:
    width, height, pixels = canvas.target.width, canvas.target.height, canvas.behind
    at, right, below = int(y) * width + int(x), int(x < width - 1), width * int(y < height - 1)
    top, bottom = channels_of(pixels[at]), channels_of(pixels[at + below])
    top += (channels_of(pixels[at + right]) - top) * (x - int(x))
    bottom += (channels_of(pixels[at + below + right]) - bottom) * (x - int(x))
    return top + (bottom - top) * (y - int(y))


@inline
def bent(canvas: Canvas, band: Band, x: int, y: int, depth: f32, texel: Float4, alpha: float, behind: Float4) -> Vec:
    shift, steps = (texel * 255.0 - 128.0) * (_BEND / 127 * alpha * band.finish.intensity), band.finish.to_pixels
    across, down = steps.x * shift.z - steps.z * shift.y, steps.y * shift.z - steps.w * shift.y
    column, row = _held(x + across, canvas.target.width), _held(band.top + y + down, canvas.target.height)
    if canvas.depths[int(row + 0.5) * band.width + int(column + 0.5)] < depth:  # What is in front does not leak in.
        return behind
    found = _behind(canvas, column, row)
    if canvas.target.is_transparent:
        found = joined(found.xyz * (found.w / 255), found.w)
    else:
        found = joined(found.xyz, behind.w)
    return behind + (found - behind) * min(alpha * _BENT_COVER, 1.0)
