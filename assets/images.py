"""Images as RGBA arrays. Pillow is imported only when one is decoded."""

import io
import os
import sys
import warnings
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from acecs.assets import limits
from acecs.assets.base import Fault, check_count
from acecs.assets.ids import suggestion
from acecs.assets.packs.validators import expected

if TYPE_CHECKING:
    import PIL.Image
    import pygame

type Pixels = NDArray[np.uint8]  # (height, width, 4): RGBA, top row first, not premultiplied.
type Picture = pygame.Surface | PIL.Image.Image | Pixels

FILE_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "DDS", "TIFF", "TGA")


def check_size(width: int, height: int) -> None:
    if not (0 < width <= limits.MAX_IMAGE_SIDE and 0 < height <= limits.MAX_IMAGE_SIDE):
        raise Fault(f"the image is {width} x {height}; each side must be from 1 to {limits.MAX_IMAGE_SIDE} pixels")


def decode_image(data: bytes, formats: tuple[str, ...]) -> Pixels:
    """Decode an image file of one of these formats, or raise `Fault`."""
    from PIL import Image, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=formats) as image:
            return pixels_of(image)
    except Fault:
        raise
    except UnidentifiedImageError:
        raise Fault(f"not an image in a known format ({', '.join(formats)})") from None
    except Exception as error:  # Pillow's decoders raise many types for damaged files.
        raise Fault(f"the image cannot be decoded: {error}") from None


def pixels_of(image: Any) -> Pixels:
    """Copy a Pillow image, a pygame Surface or an RGBA array, or raise `Fault`."""
    if isinstance(image, np.ndarray):
        if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 4:
            raise Fault(f"expected uint8 of shape (height, width, 4), not {image.dtype} of shape {image.shape}")
        check_size(image.shape[1], image.shape[0])
        return np.array(image, order="C")
    if (pygame := sys.modules.get("pygame")) and isinstance(image, pygame.Surface):
        return _surface_pixels(pygame, image)

    from PIL import Image, ImageOps

    if not isinstance(image, Image.Image):
        raise expected("a Pillow image, a pygame Surface or an RGBA array", image)
    check_size(*image.size)
    image = image.copy()
    with suppress(Exception):  # Damaged EXIF data raises many types, and does not spoil the picture.
        ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I;16"):  # Pillow would clip it to 255 instead of scaling it.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.array(image.convert("RGBA"))


def _surface_pixels(pygame: Any, surface: Any) -> Pixels:
    """As a blit would show it: with its colour key, and the alpha of the whole."""
    check_size(*surface.get_size())
    arrays, opacity = pygame.surfarray, surface.get_alpha()
    if surface.get_colorkey() is None and opacity in (None, 255):  # Many times faster.
        return np.frombuffer(pygame.image.tobytes(surface, "RGBA"), np.uint8).reshape(-1, surface.get_width(), 4)
    shown = (arrays.array_colorkey(surface) > 0) * (1.0 if opacity is None else opacity / 255)
    alpha = np.rint(arrays.array_alpha(surface) * shown).astype(np.uint8)
    return np.ascontiguousarray(np.dstack([arrays.array3d(surface), alpha]).swapaxes(0, 1))


def texture_file(folder: Path, name: str) -> Path:
    """The real path of a file that a pack names. Raises `Fault` unless it exists inside the pack's folder."""
    path = path_in_folder(folder, name)
    try:
        if not path.is_file():
            beside = _neighbours(Path(os.path.realpath(folder)), path)
            raise Fault(f"there is no file {name!r} in the pack's folder{suggestion(name, beside)}")
        check_count(path.stat().st_size, limits.MAX_IMAGE_BYTES, "bytes")
    except OSError as error:
        raise Fault(f"cannot read {name!r}: {error.strerror}") from None
    return path


def path_in_folder(folder: Path, name: str) -> Path:
    """The real path that a name stands for. Raises `Fault` if it leads outside the folder."""
    written = PureWindowsPath(name)  # It takes both kinds of slash.
    if written.anchor:
        raise Fault(f"{name!r} must be relative to the pack's folder")
    if "\0" in name:
        raise Fault(f"{name!r} is not a file name")
    root = Path(os.path.realpath(folder))
    path = Path(os.path.realpath(root.joinpath(*written.parts)))
    if not path.is_relative_to(root):
        raise Fault(f"{name!r} is outside the pack's folder")
    return path


def _neighbours(root: Path, path: Path) -> list[str]:
    nearest = next((parent for parent in path.parents if parent.is_relative_to(root) and parent.is_dir()), root)
    files = [*nearest.glob("*.*"), *(file for file in nearest.glob("*/*.*") if not file.parent.is_symlink())]
    return [file.relative_to(root).as_posix() for file in files]
