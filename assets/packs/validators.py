"""Validators for the values in a pack. Each reads a value and gives its own JSON Schema, so the two stay alike."""

import numbers
import re
import reprlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from acecs.assets import limits
from acecs.assets.base import UINT32_MAX, Fault, check_count
from acecs.assets.colors import as_hex
from acecs.assets.definitions.curves import COLOR_PATTERN, parse_color
from acecs.assets.ids import NUMBER_PATTERN, asset_id, choose

type Schema = dict[str, Any]

_CONTROL_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Validator(ABC):
    @abstractmethod
    def read(self, value: Any) -> Any:
        """Return the value as a definition holds it, or raise `Fault`."""

    @abstractmethod
    def schema(self, shared: Schema) -> Schema:
        """Describe what `read` accepts. Named parts are put in `shared`."""

    def read_at(self, step: int | str, value: Any) -> Any:
        """Read the value found under this key or list position."""
        try:
            return self.read(value)
        except Fault as fault:
            raise fault.under(step) from None
        except ValueError as error:
            raise Fault(str(error), step) from None


def expected(what: str, value: object) -> Fault:
    shown = "a table" if is_table(value) else reprlib.repr(value)
    return Fault(f"expected {what}, not {shown}")


def is_list(value: object) -> bool:
    """Other libraries' vectors count too, but not their colours."""
    if as_hex(value) is not value:
        return False
    if isinstance(value, list | tuple):
        return True
    if isinstance(value, np.ndarray | np.generic):
        return value.ndim > 0
    return hasattr(value, "__len__") and hasattr(value, "__getitem__") and not isinstance(value, str | bytes | Mapping)


def is_table(value: object) -> bool:
    return isinstance(value, Mapping)


def is_number(value: object) -> bool:
    return type(value) is float or (isinstance(value, numbers.Real) and not isinstance(value, bool))


class FileName(Validator):
    def read(self, value: Any) -> str:
        if not isinstance(value, str) or not 0 < len(value) <= limits.MAX_NAME_LENGTH:
            raise expected("a file name", value)
        return value

    def schema(self, shared: Schema) -> Schema:
        return {"type": "string", "minLength": 1, "maxLength": limits.MAX_NAME_LENGTH}


@dataclass
class Number(Validator):
    low: float
    high: float
    whole: bool = False

    def read(self, value: Any) -> float:
        if not is_number(value):
            raise expected("a whole number" if self.whole else "a number", value)
        if not self.low <= value <= self.high:
            raise expected(f"a number from {self.low:,.10g} to {self.high:,.10g}", value)
        if self.whole and value != int(value):
            raise expected("a whole number", value)
        return int(value) if self.whole else float(value)

    def schema(self, shared: Schema) -> Schema:
        return {"type": "integer" if self.whole else "number", "minimum": self.low, "maximum": self.high}


class Anything(Validator):
    def read(self, value: Any) -> Any:
        return value

    def schema(self, shared: Schema) -> Schema:
        return {}


class Boolean(Validator):
    def read(self, value: Any) -> bool:
        if not isinstance(value, bool | np.bool_):
            raise expected("true or false", value)
        return bool(value)

    def schema(self, shared: Schema) -> Schema:
        return {"type": "boolean"}


class HexColor(Validator):
    def read(self, value: Any) -> str:
        if not isinstance(value := as_hex(value), str):
            raise expected('a colour such as "#ffa040"', value)
        parse_color(value)
        return value.lower()

    def schema(self, shared: Schema) -> Schema:
        return {"type": "string", "pattern": f"^{COLOR_PATTERN}$"}


@dataclass
class Choice(Validator):
    """One of some names, in any letter case."""

    options: Mapping[str, Any]
    what: str = "value"

    def read(self, value: Any) -> Any:
        if not isinstance(value, str):
            raise expected(f"a name such as {next(iter(self.options))!r}", value)
        return choose(value, self.options, self.what)

    def schema(self, shared: Schema) -> Schema:
        # Editors complete from the list. The pattern spells out both cases, since JSON Schema has no flag for it.
        pattern = re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", "|".join(self.options).lower())
        return {"anyOf": [{"enum": list(self.options)}, {"type": "string", "pattern": f"^(?:{pattern})$"}]}


@dataclass
class Code(Validator):
    """A whole number, which may be written as text (JSON has no hexadecimal, and keys are text) or by its name."""

    number: Number
    names: Choice | None = None

    def read(self, value: Any) -> Any:
        if isinstance(value, str):
            value = asset_id(value)
        return self.names.read(value) if self.names and isinstance(value, str) else self.number.read(value)

    def schema(self, shared: Schema) -> Schema:
        digits = {"type": "string", "pattern": f"^(?:{NUMBER_PATTERN})$"}
        return {"anyOf": [self.number.schema(shared), digits, *([self.names.schema(shared)] if self.names else [])]}


class Id(Validator):
    """A DAT id or a name."""

    _NUMBER = Number(0, UINT32_MAX, whole=True)

    def read(self, value: Any) -> Any:
        if is_number(value):
            return self._NUMBER.read(value)
        if not isinstance(value, str) or not 0 < len(value) <= limits.MAX_NAME_LENGTH:
            raise expected(f"an id, or a name of 1 to {limits.MAX_NAME_LENGTH} characters", value)
        if _CONTROL_CHARACTER.search(value):
            raise Fault(f"{value!r} holds a control character; in double quotes, write a backslash twice")
        return asset_id(value)

    def schema(self, shared: Schema) -> Schema:
        name = {"type": "string", "minLength": 1, "maxLength": limits.MAX_NAME_LENGTH}
        return {"anyOf": [name, self._NUMBER.schema(shared)]}


@dataclass
class Nullable(Validator):
    inner: Validator

    def read(self, value: Any) -> Any:
        return None if value is None else self.inner.read(value)

    def schema(self, shared: Schema) -> Schema:
        return {"anyOf": [self.inner.schema(shared), {"type": "null"}]}


@dataclass
class Either(Validator):
    """One validator for values that pass the test, and another for the rest."""

    test: Callable[[Any], bool]
    passing: Validator
    other: Validator

    def read(self, value: Any) -> Any:
        return (self.passing if self.test(value) else self.other).read(value)

    def schema(self, shared: Schema) -> Schema:
        return {"anyOf": [self.passing.schema(shared), self.other.schema(shared)]}


@dataclass
class Converted(Validator):
    """A validator whose value goes through a function."""

    inner: Validator
    function: Callable[[Any], Any]

    def read(self, value: Any) -> Any:
        return self.function(self.inner.read(value))

    def schema(self, shared: Schema) -> Schema:
        return self.inner.schema(shared)


@dataclass
class FixedList(Validator):
    """A list of fixed length, such as a vector."""

    items: tuple[Validator, ...]

    def read(self, value: Any) -> tuple[Any, ...]:
        if not is_list(value) or len(value) != len(self.items):
            raise expected(f"a list of {len(self.items)} values", value)
        return tuple([validator.read_at(index, value[index]) for index, validator in enumerate(self.items)])

    def schema(self, shared: Schema) -> Schema:
        items = [validator.schema(shared) for validator in self.items]
        alike = all(item == items[0] for item in items)
        return {"type": "array", "items": items[0] if alike else items, "minItems": len(items), "maxItems": len(items)}


@dataclass
class List(Validator):
    """A list of any length within limits."""

    item: Validator
    least: int = 0
    most: int | None = None

    def read(self, value: Any) -> tuple[Any, ...]:
        if not is_list(value):
            raise expected("a list", value)
        if len(value) < self.least:
            raise Fault("the list cannot be empty")
        check_count(len(value), self.most, "items")
        return tuple([self.item.read_at(index, item) for index, item in enumerate(value)])

    def schema(self, shared: Schema) -> Schema:
        bounds = {key: bound for key, bound in (("minItems", self.least), ("maxItems", self.most)) if bound}
        return {"type": "array", "items": self.item.schema(shared), **bounds}


@dataclass
class Bulk(Validator):
    """A list of plain numbers or vectors, which msgspec checks many times faster than `inner` does.

    What msgspec refuses goes to `inner`, which takes more spellings and words its errors better.
    """

    inner: Validator
    annotation: Any

    def read(self, value: Any) -> Any:
        if is_list(value):
            with suppress(msgspec.ValidationError):
                return msgspec.convert(value.tolist() if isinstance(value, np.ndarray) else value, self.annotation)
        return self.inner.read(value)

    def schema(self, shared: Schema) -> Schema:
        return self.inner.schema(shared)


@dataclass
class Dictionary(Validator):
    """A table whose keys the author chooses."""

    key: Validator
    item: Validator
    most: int | None = None

    def read(self, value: Any) -> dict[Any, Any]:
        if not is_table(value):
            raise expected("a table", value)
        check_count(len(value), self.most, "keys")
        items = {}
        for written, item in value.items():
            key = self.key.read_at(str(written), written)
            if key in items:
                raise Fault("this is another spelling of an earlier key", str(written))
            items[key] = self.item.read_at(str(written), item)
        return items

    def schema(self, shared: Schema) -> Schema:
        keys, items = self.key.schema(shared), self.item.schema(shared)
        return {"type": "object", "propertyNames": keys, "additionalProperties": items}
