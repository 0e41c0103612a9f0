"""Transparent Surfaces, and those of unusual formats, are drawn on a stage: tiles are fetched as they are touched."""

from acecs.jit import inline, joined, routine
from acecs.systems.render.software.lanes import (
    LANES,
    all_zero,
    alphas,
    channels_of,
    pixel_of,
    read_words,
    scaled,
    write_words,
)
from acecs.systems.render.software.tables import TILE_WIDTH, Band, Target

_OPAQUE = 0xFF000000


@inline
def _read(target: Target, band: Band, x: int, y: int) -> int:
    raw = 0
    for byte in range(target.pixel_size):
        raw |= band.target_bytes[y * target.pitch + x * target.pixel_size + byte] << 8 * byte
    return raw


@inline
def _decoded(target: Target, raw: int) -> int:
    if target.palette.count:
        return target.palette[min(raw, target.palette.count - 1)] | _OPAQUE
    pixel = 0 if target.is_transparent else _OPAQUE
    for number in range(3 + target.is_transparent):
        channel = target.channels[number]
        pixel |= int((raw >> channel.shift & channel.most) * channel.to_byte + 0.5) << 8 * number
    return pixel


@inline
def _nearest_in_palette(target: Target, pixel: int) -> int:
    best, least_error = 0, 1e9
    for index in range(target.palette.count):
        off = channels_of(target.palette[index]) - channels_of(pixel)
        error = off.x * off.x + off.y * off.y + off.z * off.z
        best, least_error = (index, float(error)) if error < least_error else (best, least_error)
    return best


@routine
def _write(target: Target, band: Band, x: int, y: int, pixel: int) -> None:
    """Bits that belong to no channel are kept."""
    raw = _nearest_in_palette(target, pixel) if target.palette.count else _read(target, band, x, y)
    for number in range(0 if target.palette.count else 3 + target.is_transparent):
        channel = target.channels[number]
        value = ((pixel >> 8 * number & 0xFF) * channel.most + 127) // 255
        raw = raw & ~(channel.most << channel.shift) | value << channel.shift
    for byte in range(target.pixel_size):
        band.target_bytes[y * target.pitch + x * target.pixel_size + byte] = raw >> 8 * byte


@routine
def _fetch_tile(target: Target, band: Band, tile: int) -> None:
    band.fetched[tile], left = 1, tile * TILE_WIDTH
    is_direct = target.is_native and target.is_transparent and left + TILE_WIDTH <= band.width
    for y in range(band.rows):
        row = y * band.pitch
        for x in range(left, left if is_direct else min(left + TILE_WIDTH, band.width)):
            band.stage[row + x] = _decoded(target, _read(target, band, x, y))
        source, start = (band.target_words, y * (target.pitch >> 2)) if is_direct else (band.stage, row)
        for x in range(left, left + TILE_WIDTH, LANES):
            pixels = read_words(source, start + x)
            pixels = scaled(pixels, alphas(pixels) | _OPAQUE)
            write_words(band.stage, row + x, pixels)
            write_words(band.before, row + x, pixels)


@inline
def fetch(target: Target, band: Band, left: int, right: int) -> None:
    """Make these columns ready to be drawn on."""
    if band.is_staged and left < right:
        for tile in range(left // TILE_WIDTH, (right - 1) // TILE_WIDTH + 1):
            if not band.fetched[tile]:
                _fetch_tile(target, band, tile)


@inline
def _straight(pixel: int) -> int:
    """Added light covers nothing, so it gets the least alpha that can carry its colour."""
    channels = channels_of(pixel)
    alpha = max(channels.x, channels.y, channels.z, channels.w)
    return pixel_of(joined(channels.xyz * (255.0 / max(alpha, 1.0)), alpha))


@inline
def _put_back_row(target: Target, band: Band, left: int, y: int) -> None:
    row, right = y * band.pitch, min(left + TILE_WIDTH, band.width)
    for first in range(left, right, LANES):
        if all_zero(read_words(band.stage, row + first) ^ read_words(band.before, row + first)):
            continue
        for x in range(first, min(first + LANES, right)):
            pixel = band.stage[row + x]
            if pixel == band.before[row + x]:
                continue
            if target.is_native and target.is_transparent:
                band.target_words[y * (target.pitch >> 2) + x] = _straight(pixel)
            else:
                _write(target, band, x, y, _straight(pixel) if target.is_transparent else pixel)


@routine
def put_back(target: Target, band: Band) -> None:
    """Only the pixels that have changed, since the trip loses precision."""
    for tile in range(band.pitch // TILE_WIDTH):
        for y in range(band.rows if band.fetched[tile] else 0):
            _put_back_row(target, band, tile * TILE_WIDTH, y)
