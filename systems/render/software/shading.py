"""One pixel of any material. It mirrors shaders/patch.frag, for a view that has no fog."""

from acecs.jit import ONE32, ZERO32, Float4, Vec, f32, float4, inline, joined, least, most
from acecs.systems.particles.evaluation import output_reader
from acecs.systems.render.software.lanes import channels_of, pixel_of
from acecs.systems.render.software.materials import bent, finished, multiplied
from acecs.systems.render.software.sampling import filtered, nearest, within
from acecs.systems.render.software.tables import DEPTH_SLACK, Band, Brush, Canvas, Textures
from acecs.systems.render.tables import Trait

_LEAST_TESTED_ALPHA = 199.5 / 255
_EROSION_EDGE = 0.1  # In alpha.
_erosion = output_reader("erosion")


@inline
def has(brush: Brush, trait: int) -> bool:
    return brush.traits & trait != 0


@inline
def _sample(textures: Textures, brush: Brush, tile: int, level: float, u: float, v: float) -> Vec:
    if has(brush, Trait.NEAREST.value):
        return nearest(textures, brush, tile, u, v)
    texel = filtered(textures, brush, tile, int(level), u, v)
    if level > int(level):
        texel += (filtered(textures, brush, tile, int(level) + 1, u, v) - texel) * (level - int(level))
    return texel


@inline
def _texel(textures: Textures, band: Band, level: float, u: float, v: float) -> Vec:
    brush, finish = band.brush, band.finish
    u, v = within(u, has(brush, Trait.REPEAT.value)), within(v, has(brush, Trait.REPEAT.value))
    texel = _sample(textures, brush, brush.tile, level, u, v)
    if brush.has_finish and finish.frame_mix > 0:
        texel += (_sample(textures, brush, finish.next_tile, level, u, v) - texel) * finish.frame_mix
    if has(brush, Trait.STORED_TIMES_ALPHA.value):
        return texel / joined(most(float4(texel.w, texel.w, texel.w, texel.w), 1e-4).xyz, 255.0)
    return texel * (1 / 255)


@inline
def _source_factor(brush: Brush, alpha: f32, opacity: f32) -> float:
    if has(brush, Trait.SOURCE_ALPHA.value):
        return alpha
    if has(brush, Trait.PREMULTIPLIED.value):
        return opacity
    factor: float = ONE32 - alpha if has(brush, Trait.SOURCE_INVERSE.value) else ONE32
    return factor


@inline
def _covered(brush: Brush, alpha: f32) -> float:
    if has(brush, Trait.COVERS_ALPHA.value):
        return alpha
    if has(brush, Trait.COVERS_INVERSE.value):
        return float(ONE32 - alpha)
    covered: float = ONE32 if has(brush, Trait.COVERS_ALL.value) else ZERO32
    return covered


@inline
def _blended(brush: Brush, result: Float4, behind: Float4) -> Vec:
    """Rule D5. `result` is the colour times the source factor, with 1 minus the destination factor."""
    if has(brush, Trait.COVERS_COLOR.value):
        return joined(result.xyz, max(result.x, result.y, result.z)) * 255.0 + behind * (1.0 - result)
    kept: float = ONE32 - result.w
    return result * 255.0 + behind * kept


@inline
def shade(canvas: Canvas, band: Band, x: int, y: int, at: Float4, tint: Float4, outputs: Float4, level: float) -> None:
    """`at` is its u, v and depth; `y` counts from the top of the band."""
    brush, clearance = band.brush, 1.0
    if band.has_depths:
        gap = band.depths[y * band.room + x] - at.z
        if not gap >= -DEPTH_SLACK:
            return
        clearance = min(abs(gap) / brush.soft, 1.0) if brush.soft > 0 else 1.0
    texel, erosion = _texel(canvas.textures, band, level, at.x, at.y), _erosion(outputs)
    if erosion > 0:
        left = min((texel.w - erosion) / _EROSION_EDGE + 1.0 - erosion, 1.0)
        if not left > 0:
            return
        tint *= float4(1.0, 1.0, 1.0, left)
    if brush.has_finish:
        tint = finished(band.finish, x, y, tint, texel.w)
    color = most(texel * tint, 0.0)
    if has(brush, Trait.ALPHA_TEST.value) and color.w < _LEAST_TESTED_ALPHA:
        return
    if brush.writes_depth:
        band.depths[y * band.room + x] = at.z
    behind = band.pixels[y * band.pitch + x]
    if canvas.is_distorting:
        if not has(brush, Trait.DISTORTS.value):  # It is drawn again only for its depth.
            return
        mixed = bent(canvas, band, x, y, at.z, texel, color.w * clearance, channels_of(behind))
    elif has(brush, Trait.MULTIPLIES.value):
        mixed = multiplied(color, clearance, channels_of(behind))
    else:
        result = joined(color.xyz * _source_factor(brush, color.w, tint.w), _covered(brush, color.w)) * clearance
        mixed = _blended(brush, least(result, 1.0), channels_of(behind))
    pixel = pixel_of(least(most(mixed, 0.0), 255.0))
    band.pixels[y * band.pitch + x] = pixel if band.is_staged else pixel & 0xFFFFFF | behind & 0xFF000000
