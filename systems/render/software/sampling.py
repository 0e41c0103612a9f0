"""Reading the atlas, whose layout is that of atlas.py."""

import math

from acecs.jit import Vec, inline
from acecs.jit.packing import bit_length
from acecs.systems.render.software.lanes import channels_of
from acecs.systems.render.software.tables import Brush, Textures
from acecs.systems.render.tables import Look


@inline
def tile_of(textures: Textures, look: Look, frame: int) -> int:
    x, y = look.x, look.y + (look.page_and_facing & 0xFF) * textures.side
    if frame:
        cell = frame % (look.last_frame + 1)
        x, y = x + cell % look.columns * look.stride_x, y + cell // look.columns * look.stride_y
    return y * textures.pitch + x


@inline
def last_level(brush: Brush) -> int:
    return bit_length(max(brush.width, brush.height)) - 1


@inline
def mipmap(textures: Textures, brush: Brush, tile: int, level: int) -> tuple[int, int, int]:
    """The first texel of its border, and its width and height within that."""
    if level == 0:
        return tile, brush.width, brush.height
    top = brush.height - (brush.height >> level - 1) + 3 * (level - 1)
    first = tile + top * textures.pitch + brush.width + 2
    return first, max(brush.width >> level, 1), max(brush.height >> level, 1)


@inline
def within(coordinate: float, repeats: bool) -> float:
    """From 0 to 1, whatever it is given."""
    if repeats and abs(coordinate) < 1e9:
        return coordinate - math.floor(coordinate)
    return (coordinate if coordinate < 1 else 1.0) if coordinate > 0 else 0.0


@inline
def nearest(textures: Textures, brush: Brush, tile: int, u: float, v: float) -> Vec:
    x, y = min(int(u * brush.width), brush.width - 1), min(int(v * brush.height), brush.height - 1)
    return channels_of(textures.texels[tile + (y + 1) * textures.pitch + x + 1])


@inline
def filtered(textures: Textures, brush: Brush, tile: int, level: int, u: float, v: float) -> Vec:
    first, width, height = mipmap(textures, brush, tile, level)
    x, y, texels = u * width + 0.5, v * height + 0.5, textures.texels
    at, right = first + int(y) * textures.pitch + int(x), x - int(x)
    top, bottom = channels_of(texels[at]), channels_of(texels[at + textures.pitch])
    top += (channels_of(texels[at + 1]) - top) * right
    bottom += (channels_of(texels[at + textures.pitch + 1]) - bottom) * right
    return top + (bottom - top) * (y - int(y))
