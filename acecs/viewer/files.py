"""Laying pictures out, and reading and writing them."""

import itertools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from acecs.assets import limits
from acecs.assets.base import Fault
from acecs.assets.files import replace_file
from acecs.assets.images import FILE_FORMATS, decode_image

STILL_SUFFIXES = (".png", ".webp")
ANIMATED_SUFFIXES = (".gif", ".webp")
_CAPTION_HEIGHT = 20
_CAPTION_PAPER, _CAPTION_INK = (12, 13, 17, 255), (215, 218, 226, 255)


def sheet(pictures: Sequence[Image.Image], columns: int | None = None) -> Image.Image:
    """Pictures of one size, edge to edge from the top left, as a flipbook is read."""
    columns = min(columns or math.ceil(math.sqrt(len(pictures))), len(pictures))
    width, height = pictures[0].size
    whole = Image.new(pictures[0].mode, (columns * width, math.ceil(len(pictures) / columns) * height))
    for index, picture in enumerate(pictures):
        whole.paste(picture, (index % columns * width, index // columns * height))
    return whole


def captioned(picture: Image.Image, caption: str) -> Image.Image:
    """The picture in a thin frame, above its caption, which shrinks to fit."""
    card = Image.new(picture.mode, (picture.width + 2, picture.height + _CAPTION_HEIGHT), _CAPTION_PAPER)
    card.paste(picture, (1, 1))
    caption = " ".join(caption.split())
    for size in range(13, 7, -1):
        font = ImageFont.load_default(size)
        if font.getlength(caption) <= picture.width - 4:
            break
    ImageDraw.Draw(card).text((3, picture.height + 3), caption, _CAPTION_INK, font)
    return card


def open_background(path: Path) -> Image.Image:
    """An image file as RGB, over black. Raises ValueError or OSError with the cause."""
    if not path.is_file():
        raise FileNotFoundError(f"--background is a colour or an image file, and there is no file {path}")
    if path.stat().st_size > limits.MAX_IMAGE_BYTES:
        raise ValueError(f"cannot use {path} as a background: it is over {limits.MAX_IMAGE_BYTES:,} bytes")
    try:
        picture = Image.fromarray(decode_image(path.read_bytes(), FILE_FORMATS))
    except Fault as fault:
        raise ValueError(f"cannot use {path} as a background: {fault}") from None
    return Image.alpha_composite(Image.new("RGBA", picture.size, "black"), picture).convert("RGB")


def unused_path(stem: str) -> Path:
    """A name for a PNG in the working folder that no file has yet."""
    paths = (Path(f"{stem}-{number}.png" if number > 1 else f"{stem}.png") for number in itertools.count(1))
    return next(path for path in paths if not path.exists())


def save_still(picture: Image.Image, path: Path) -> None:
    _save(picture, path, lossless=True, exact=True)


def save_animation(frames: Sequence[Image.Image], path: Path, fps: float) -> None:
    """Write a looping GIF or WebP."""
    options: dict[str, Any] = {"quality": 90}
    tick = 1  # Milliseconds that the format can count.
    if path.suffix.lower() == ".gif":
        tick, options = 10, {"disposal": 2 if frames[0].mode == "RGBA" else 1, "optimize": False}
        frames = _share_palette(frames)
    elif frames[0].mode == "RGBA":
        # libwebp crops each frame to what shows, and marks the file as opaque if all that is left is opaque.
        frames = [frame.point([*range(256)] * 3 + [*range(255), 254]) for frame in frames]
    ends = [round(1000 * index / fps / tick) * tick for index in range(len(frames) + 1)]
    durations = [end - start for start, end in itertools.pairwise(ends)]
    first, *rest = frames
    _save(
        first, path, save_all=True, append_images=rest, duration=durations if rest else durations[0], loop=0, **options
    )


def _share_palette(frames: Sequence[Image.Image]) -> list[Image.Image]:
    """One palette keeps the background from flickering. Its last entry is for what is less than half opaque."""
    sample = sheet([frame.convert("RGB") for frame in frames[:: len(frames) // 9 + 1]])
    sample.thumbnail((768, 768), Image.Resampling.NEAREST)
    palette = sample.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
    colors = (palette.getpalette() or [])[: 3 * 255]
    indexed = []
    for frame in frames:
        image = frame.convert("RGB").quantize(palette=palette, dither=Image.Dither.NONE)
        if frame.mode == "RGBA":
            image.putpalette(colors + [0] * (768 - len(colors)))
            image.paste(255, mask=frame.getchannel("A").point([255] * 128 + [0] * 128))
            image.info["transparency"] = 255
        indexed.append(image)
    return indexed


def _save(picture: Image.Image, path: Path, **options: Any) -> None:
    with replace_file(path) as file:
        picture.save(file, format=path.suffix[1:].upper(), **options)
