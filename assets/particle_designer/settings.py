"""The settings of a .plist or .pex file, under one set of names."""

import re
from collections.abc import Iterable

from acecs.assets import limits
from acecs.assets.base import Fault
from acecs.assets.packs.validators import Number, expected

_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


class Settings:
    """Values by their .plist keys, in any letter case. An empty one is absent.

    A value is checked only when it is asked for, since editors leave junk in the keys that an effect does not use.
    Each method raises `Fault`, which names the key.
    """

    def __init__(self, pairs: Iterable[tuple[object, object]], *, is_pex: bool) -> None:
        self.is_pex = is_pex  # Then it is for Starling, and otherwise for cocos2d.
        stripped = ((key, value.strip() if isinstance(value, str) else value) for key, value in pairs)
        self._values = {str(key).strip().lower(): value for key, value in stripped if value != ""}

    def __contains__(self, key: str) -> bool:
        return key.lower() in self._values

    def number(
        self, key: str, default: float = 0.0, *, low: float = -limits.MAX_NUMBER, cap: float | None = None
    ) -> float:
        """Any number above `cap`, even an infinite one, gives `cap`."""
        value = self._values.get(key.lower(), default)
        try:
            value = self._parsed(value) if isinstance(value, str) else value
        except Fault as fault:
            raise fault.under(key) from None
        if cap is not None and isinstance(value, int | float) and value > cap:
            return cap
        return float(Number(low, max(limits.MAX_NUMBER, cap or 0)).read_at(key, value))

    def range(self, key: str, variance_key: str = "") -> tuple[float, float]:
        """The lowest and the highest that a particle can draw."""
        mean, variance = self.number(key), abs(self.number(variance_key or f"{key}Variance"))
        return mean - variance, mean + variance

    def switch(self, key: str) -> bool:
        value = str(self._values.get(key.lower(), False)).lower()
        return value in ("true", "yes") if value in ("true", "yes", "false", "no") else self.number(key) != 0

    def text(self, key: str) -> str:
        value = self._values.get(key.lower(), "")
        if not isinstance(value, str):
            raise expected("text", value).under(key)
        return value

    def _parsed(self, text: str) -> float:
        """Some editors write numbers as their user's language does."""
        is_decimal, is_grouped = _DECIMAL_COMMA.fullmatch(text), _THOUSANDS.fullmatch(text)
        if is_decimal and is_grouped and not self._has_decimal_commas():
            raise Fault(f"{text!r} could be {text.replace(',', '.')} or {text.replace(',', '')}; write one of those")
        try:
            return float(text.replace(",", "." if is_decimal else "") if is_decimal or is_grouped else text)
        except ValueError:
            raise expected("a number", text) from None

    def _has_decimal_commas(self) -> bool:
        texts = (value for value in self._values.values() if isinstance(value, str))
        return any(_DECIMAL_COMMA.fullmatch(text) and not _THOUSANDS.fullmatch(text) for text in texts)
