"""The texture and the blend of a Particle Designer file."""

import base64
import os
import zlib
from pathlib import Path, PureWindowsPath

from acecs.assets import limits
from acecs.assets.base import Fault
from acecs.assets.definitions.meshes import Blend
from acecs.assets.images import FILE_FORMATS, Pixels, decode_image, path_in_folder, texture_file
from acecs.assets.particle_designer.settings import Settings

# OpenGL's blend factors.
_ZERO, _ONE = 0, 1
_SRC_COLOR, _ONE_MINUS_SRC_COLOR, _SRC_ALPHA, _ONE_MINUS_SRC_ALPHA = range(768, 772)
_DST_ALPHA, _ONE_MINUS_DST_ALPHA, _DST_COLOR, _ONE_MINUS_DST_COLOR, _SRC_ALPHA_SATURATE = range(772, 777)
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


def blend(settings: Settings) -> Blend:
    """The nearest of our blends. The editor's engines premultiply their images, so a source of one means its alpha."""
    source = _factor(settings, "blendFuncSource", _ONE)
    destination = _factor(settings, "blendFuncDestination", _ONE_MINUS_SRC_ALPHA)
    if destination == _ONE_MINUS_SRC_COLOR or (source, destination) == (_ONE_MINUS_DST_COLOR, _ONE):
        return "screen"
    if destination in (_ONE, _DST_ALPHA):  # A game's screen has an alpha of 1.
        return "additive"
    if (source, destination) == (_ONE_MINUS_SRC_ALPHA, _SRC_ALPHA):
        return "inverse_alpha"
    return "opaque" if (source, destination) == (_ONE, _ZERO) else "alpha"


def _factor(settings: Settings, key: str, default: int) -> float:
    factor = settings.number(key, default)
    if factor not in (_ZERO, _ONE, *range(_SRC_COLOR, _SRC_ALPHA_SATURATE + 1)):
        raise Fault(f"{factor:g} is not one of OpenGL's blend factors", key)
    return factor


def texture(settings: Settings, folder: Path) -> str | Pixels | None:
    """The name of a file in the folder, or else the embedded image, or None if the settings have neither."""
    name, data = settings.text("textureFileName"), settings.text("textureImageData")
    try:
        # Games often keep the image beside the effect, whatever folder the editor wrote.
        for candidate in (name, PureWindowsPath(name).name):
            if os.path.isfile(path_in_folder(folder, candidate)):  # noqa: PTH113 (it never raises)
                name, data = candidate, ""
                break
        if name and not data:
            texture_file(folder, name)
            return name
    except Fault as fault:
        raise fault.under("textureFileName") from None
    try:
        return decode_image(_unpacked(data), FILE_FORMATS) if data else None
    except Fault as fault:
        raise fault.under("textureImageData") from None


def _unpacked(data: str) -> bytes:
    stream = zlib.decompressobj(_GZIP_OR_ZLIB)
    try:
        image = stream.decompress(base64.b64decode(data), limits.MAX_IMAGE_BYTES)
    except (ValueError, zlib.error) as error:
        raise Fault(f"not a gzipped image in base64: {error}") from None
    if not stream.eof:
        raise Fault(f"the image is cut short, or is over the limit of {limits.MAX_IMAGE_BYTES:,} bytes")
    return image
