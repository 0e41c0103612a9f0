"""Kinds of asset, and how ids and names are read, shown and suggested."""

import operator
import re
import unicodedata
from bisect import bisect
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Literal, SupportsIndex, get_args

from acecs.assets.base import UINT32_MAX, AssetId
from acecs.assets.definitions.names import PlayScript

# In the order in which an id given by a user is tried.
Kind = Literal["setup", "scene", "script", "emitter", "mesh", "animation", "script_table", "motion_table", "texture"]
KINDS: tuple[Kind, ...] = get_args(Kind)

# The top byte of each kind's ids in a portal file.
FAMILIES: dict[Kind, int] = {
    "mesh": 0x01,
    "setup": 0x02,
    "animation": 0x03,
    "texture": 0x08,
    "motion_table": 0x09,
    "emitter": 0x32,
    "script": 0x33,
    "script_table": 0x34,
}
# What serves when there is no asset of the kind asked for.
STAND_INS: dict[Kind, Kind] = {"setup": "mesh", "script": "emitter"}

LAST_LANDBLOCK = 0xFFFF
NUMBER_PATTERN = "0[xX][0-9a-fA-F]+|[0-9]+"
_NUMBER = re.compile(NUMBER_PATTERN)


def asset_id(value: str | SupportsIndex) -> AssetId:
    """Normalise an id: hexadecimal and decimal text and numpy integers become `int`, and other text is a name.

    Raises `TypeError` for any other type, and `ValueError` for a number outside 32 bits.
    """
    if isinstance(value, str):
        if value.isidentifier() and value.isascii():
            return value  # Most names, and quickly.
        if not _NUMBER.fullmatch(value):
            return unicodedata.normalize("NFC", value)
        number = int(value, 16 if value[:2] in ("0x", "0X") else 10)
    elif isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"an id is a whole number or a name, not {type(value).__name__}")
    else:
        number = operator.index(value)
    if not 0 <= number <= UINT32_MAX:
        raise ValueError(f"an id must be from 0 to 0xFFFFFFFF, not {hex(number)[:40]}")
    return number


def format_id(id: AssetId) -> str:
    """A name as it is, a landblock as `0xA9B4`, and any other number as `0x020001B3`."""
    if isinstance(id, str):
        return id
    return f"0x{id:04X}" if id <= LAST_LANDBLOCK else f"0x{id:08X}"


def describe(kind: str, id: AssetId) -> str:
    """An asset as messages name it: `script table 0x34000004`, `emitter 'smoke'`."""
    return f"{kind.replace('_', ' ')} {repr(id) if isinstance(id, str) else format_id(id)}"


def suggestion(wrong: str, names: Iterable[str]) -> str:
    """The end of an error message that offers the nearest name; empty if none is near."""
    by_folded = {name.casefold()[:100]: name for name in names}
    nearest = get_close_matches(wrong.casefold()[:100], by_folded, n=1, cutoff=0.5)
    return f"; did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


class NameIndex:
    """Names, sorted so that a suggestion takes the same short time however many there are.

    A slip leaves the beginning or the end of a name alone, so only the names that sort beside it either way are tried.
    """

    _NEIGHBOURS = 12  # On each side.

    def __init__(self, names: Iterable[str]) -> None:
        self._names = {name.casefold(): name for name in names}
        self._forwards = sorted(self._names)
        self._backwards = sorted(name[::-1] for name in self._names)

    def near(self, wrong: str) -> list[str]:
        folded = wrong.casefold()
        by_end = (name[::-1] for name in self._beside(self._backwards, folded[::-1]))
        return [self._names[name] for name in (*self._beside(self._forwards, folded), *by_end)]

    def _beside(self, names: list[str], name: str) -> list[str]:
        start = max(min(bisect(names, name) - self._NEIGHBOURS, len(names) - 2 * self._NEIGHBOURS), 0)
        return names[start : start + 2 * self._NEIGHBOURS]


def choose[T](name: str, options: Mapping[str, T], what: str) -> T:
    """Look a name up in any letter case. Raises `ValueError` with the nearest name."""
    if name in options:
        return options[name]
    for option, value in options.items():
        if option.lower() == name.lower():
            return value
    hint = suggestion(name, options) or (f"; choose from {', '.join(options)}" if len(options) < 30 else "")
    raise ValueError(f"unknown {what} {name[:100]!r}{hint}")


def play_script(name_or_number: str | SupportsIndex) -> int:
    """The number of a PlayScript type, from its name in any case. Raises `ValueError` with the nearest name."""
    key = asset_id(name_or_number)
    return key if isinstance(key, int) else int(choose(key, PlayScript.__members__, "PlayScript type"))
