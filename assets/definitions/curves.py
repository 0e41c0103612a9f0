"""Colours, and values that change over a particle's life."""

import re
from collections.abc import Sequence

COLOR_PATTERN = "#(?:[0-9a-fA-F]{2}){3,4}"


def parse_color(text: str) -> tuple[float, float, float, float]:
    """Red, green, blue and alpha from 0 to 1. Raises `ValueError` unless the text is "#rrggbb" or "#rrggbbaa"."""
    if not re.fullmatch(COLOR_PATTERN, text):
        raise ValueError(f'a colour is "#rrggbb" or "#rrggbbaa", not {text[:100]!r}')
    red, green, blue, alpha = bytes.fromhex(text[1:].ljust(8, "f"))
    return red / 255, green / 255, blue / 255, alpha / 255


def curve_keys[Value: (float, str)](curve: Sequence[Value | tuple[float, Value]]) -> list[tuple[float, Value]]:
    """A curve as (fraction of life, value) keys. Before the first key and after the last, their values hold."""
    last = max(len(curve) - 1, 1)
    return [key if isinstance(key, tuple) else (index / last, key) for index, key in enumerate(curve)]
