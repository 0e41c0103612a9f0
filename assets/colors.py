"""The `Color` of pygame and that of arcade, whose channels run to 255."""

from typing import Any

import numpy as np


def _is_color(value: object) -> bool:
    return type(getattr(value, "a", None)) is int and all(hasattr(value, name) for name in "rgb")


def as_hex(color: Any) -> Any:
    """A Color as "#rrggbb" or "#rrggbbaa". Anything else is left as it is."""
    if not _is_color(color):
        return color
    return f"#{color.r:02x}{color.g:02x}{color.b:02x}" + ("" if color.a == 255 else f"{color.a:02x}")


def as_bytes(colors: Any) -> Any:
    """A Color, or a list of them, as a uint8 array. Anything else is left as it is."""
    if _is_color(colors):
        return np.array(tuple(colors), np.uint8)
    if isinstance(colors, list | tuple) and colors and all(map(_is_color, colors)):
        return np.array([tuple(color) for color in colors], np.uint8)
    return colors
