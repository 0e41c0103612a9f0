"""Finding the texture of a Particle Designer file."""

import base64
import os
import unicodedata
import zlib
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from acecs.assets import limits
from acecs.assets.base import Fault
from acecs.assets.images import FILE_FORMATS, Pixels, decode_image, path_in_folder, texture_file
from acecs.assets.particle_designer.settings import Settings

_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_COMPRESSED = (b"\x1f\x8b", b"\x78")


class Texture(NamedTuple):
    pixels: Pixels
    file: str | None  # Its name in the effect's folder, unless it is embedded.


def texture_names(settings: Settings, folder: Path) -> list[str]:
    """The names in the folder under which the texture is looked for, best first."""
    written = settings.text("textureFileName")
    last = PureWindowsPath(written).name  # The rest is often a folder on the artist's machine.
    if not last:
        return []
    names = [last]
    with suppress(Fault):
        path_in_folder(folder, written)
        names.insert(0, written)
    with suppress(OSError):  # Letter case did not matter where the effect was made.
        names += sorted(file.name for file in folder.iterdir() if _folded(file.name) == _folded(last))
    return list(dict.fromkeys(names))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def find_texture(settings: Settings, folder: Path) -> Texture | None:
    """A file, or else the embedded image. None if the effect has neither; `Fault` if neither can be read."""
    names = texture_names(settings, folder)
    present = [name for name in names if os.path.isfile(folder.joinpath(*PureWindowsPath(name).parts))]  # noqa: PTH113 (it never raises)
    has_image = "textureImageData" in settings
    if names and not (present or has_image):
        raise Fault(f"there is no file {names[-1]!r} beside the effect", "textureFileName")
    for name in present[:1]:
        try:
            return Texture(decode_image(texture_file(folder, name).read_bytes(), FILE_FORMATS), name)
        except (Fault, OSError) as error:
            if not has_image:
                raise Fault(str(error), "textureFileName") from None
    if not has_image:
        return None
    data = settings.text("textureImageData")
    try:
        return Texture(decode_image(_unpacked(data), FILE_FORMATS), None)
    except Fault as fault:
        raise fault.under("textureImageData") from None


def _unpacked(text: str) -> bytes:
    stream = zlib.decompressobj(_GZIP_OR_ZLIB)
    try:
        data = base64.b64decode(text + "==")  # Padding may be missing, and too much does no harm.
        if not data.startswith(_COMPRESSED):
            return data
        image = stream.decompress(data, limits.MAX_IMAGE_BYTES)
    except (ValueError, zlib.error) as error:
        raise Fault(f"not an image in base64: {error}") from None
    if not stream.eof:
        raise Fault(f"the image is cut short, or is over the limit of {limits.MAX_IMAGE_BYTES:,} bytes")
    return image
