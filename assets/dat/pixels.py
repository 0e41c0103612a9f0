"""The 13 pixel formats of DAT images."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acecs.assets.base import Fault
from acecs.assets.dat.cursor import Fields
from acecs.assets.dat.records import PALETTE_FORMATS
from acecs.assets.images import Pixels, check_size, decode_image

_JPEG = 500
_CLIPPED_INDICES = 8
_DXT = {0x31545844: (1, 8), 0x33545844: (2, 16), 0x35545844: (3, 16)}  # Its BC number, and the bytes of a 4 x 4 block.


def _from_bytes(order: str, data: bytes) -> Pixels:
    """Channels of one byte each, in this order. Those that are absent are 255."""
    stored = np.frombuffer(data, np.uint8).reshape(-1, len(order))
    pixels = np.full((len(stored), 4), 255, np.uint8)
    pixels[:, ["RGBA".index(channel) for channel in order]] = stored
    return pixels


def _from_words(fields: Sequence[tuple[int, int]], data: bytes) -> Pixels:
    """Channels packed in 16 bits, as the (shift, width) of red, green, blue and perhaps alpha."""
    words = np.frombuffer(data, "<u2")
    pixels = np.full((len(words), 4), 255, np.uint8)
    for channel, (shift, width) in enumerate(fields):
        value = words >> shift & (1 << width) - 1
        pixels[:, channel] = value << 8 - width | value >> 2 * width - 8  # Repeating the top bits reaches 255.
    return pixels


_PLAIN: dict[int, tuple[int, Callable[[bytes], Pixels]]] = {  # The bytes of a pixel, and the decoder.
    20: (3, partial(_from_bytes, "BGR")),
    21: (4, partial(_from_bytes, "BGRA")),
    23: (2, partial(_from_words, [(11, 5), (5, 6), (0, 5)])),
    26: (2, partial(_from_words, [(8, 4), (4, 4), (0, 4), (12, 4)])),
    28: (1, partial(_from_bytes, "A")),
    243: (3, partial(_from_bytes, "RGB")),
    244: (1, partial(_from_bytes, "A")),
}


def decode_pixels(image: Fields, palette: Sequence[int] = (), *, clip: bool = False) -> Pixels:
    """A RenderSurface as RGBA, or raise `Fault`. `clip` makes the first palette entries transparent."""
    width, height, format, data = image["width"], image["height"], image["format"], image["data"]
    if format == _JPEG:
        return decode_image(data, ("JPEG",))
    check_size(width, height)
    if format in _DXT:
        from PIL import Image

        variant, block_bytes = _DXT[format]
        _check_length(data, -(-width // 4) * -(-height // 4) * block_bytes)
        return np.array(Image.frombytes("RGBA", (width, height), data, "bcn", variant))
    if format in PALETTE_FORMATS:
        index_type = np.dtype(PALETTE_FORMATS[format])
        _check_length(data, width * height * index_type.itemsize)
        return _look_up(np.frombuffer(data, index_type).reshape(height, width), palette, clip=clip)
    if format not in _PLAIN:
        raise Fault(f"unknown pixel format {format}")
    pixel_bytes, decode = _PLAIN[format]
    _check_length(data, width * height * pixel_bytes)
    return decode(data).reshape(height, width, 4)


def _check_length(data: bytes, needed: int) -> None:
    if len(data) != needed:
        raise Fault(f"an image of its size and format has {needed:,} bytes, not {len(data):,}")


def _look_up(indices: NDArray[np.unsignedinteger[Any]], palette: Sequence[int], *, clip: bool) -> Pixels:
    if (highest := int(indices.max())) >= len(palette):
        raise Fault(f"a pixel uses colour {highest} of a palette of {len(palette)}")
    colors = _from_bytes("BGRA", np.array(palette, "<u4").tobytes())
    if clip:
        colors[:_CLIPPED_INDICES] = 0
    return colors.take(indices, axis=0)
