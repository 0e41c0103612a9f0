"""The settings in a .plist or .pex file, under one set of names."""

import plistlib
from collections.abc import Iterable, Iterator
from typing import NoReturn
from xml.etree import ElementTree

from acecs.assets import limits
from acecs.assets.base import Fault
from acecs.assets.packs.validators import Number, expected

_PEX_NAMES = {"texturename": "textureFileName", "texturedata": "textureImageData"}


class Settings:
    """Values by their .plist keys, in any letter case. Each method raises `Fault`, which names the key."""

    def __init__(self, pairs: Iterable[tuple[object, object]], *, y_is_down: bool) -> None:
        self.y_is_down = y_is_down
        self._values = {str(key).lower(): value for key, value in pairs}

    def __contains__(self, key: str) -> bool:
        return key.lower() in self._values

    def number(self, key: str, default: float = 0.0, *, low: float = -limits.MAX_NUMBER) -> float:
        value = self._values.get(key.lower(), default)
        try:
            value = float(value) if isinstance(value, str) else value
        except ValueError:
            raise expected("a number, with a point for decimals", value).under(key) from None
        return float(Number(low, limits.MAX_NUMBER).read_at(key, value))

    def text(self, key: str) -> str:
        value = self._values.get(key.lower(), "")
        if not isinstance(value, str):
            raise expected("text", value).under(key)
        return value.strip()


def read_plist(data: bytes) -> Settings:
    form = plistlib.FMT_BINARY if data.startswith(b"bplist") else plistlib.FMT_XML
    try:
        document = plistlib.loads(data.lstrip(), fmt=form)
    except Exception as error:  # plistlib raises many types for damaged files.
        raise Fault(f"not a valid property list: {error}") from None
    if not isinstance(document, dict):
        raise expected("a dictionary of particle settings", document)
    return Settings(document.items(), y_is_down=False)


def read_pex(data: bytes) -> Settings:
    try:
        root = ElementTree.fromstring(data.lstrip(), ElementTree.XMLParser(target=_WithoutEntities()))
    except (ElementTree.ParseError, LookupError, ValueError) as error:  # The last two are for unknown encodings.
        raise Fault(f"not valid XML: {error}") from None
    return Settings(_pex_pairs(root), y_is_down=True)


class _WithoutEntities(ElementTree.TreeBuilder):
    def doctype(self, *declaration: object) -> NoReturn:
        raise Fault("a .pex file cannot have a DOCTYPE, whose entities could expand without bound")


def _pex_pairs(root: ElementTree.Element) -> Iterator[tuple[str, str]]:
    """`<speed value="1"/>` is the key `speed`, and `<gravity x="1"/>` is `gravityx`."""
    for element in root:
        for attribute, value in element.attrib.items():
            key = element.tag.rpartition("}")[2].lower() + attribute.lower().removeprefix("value")
            yield _PEX_NAMES.get(key, key), value
