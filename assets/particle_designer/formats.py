"""Reading .plist and .pex files, as leniently as the engines that they are written for."""

import base64
import json
import plistlib
import re
from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from acecs.assets.base import Fault
from acecs.assets.packs.validators import expected
from acecs.assets.particle_designer.settings import Settings

_PEX_NAMES = {"texturename": "textureFileName", "texturedata": "textureImageData"}
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)")


def read_plist(data: bytes) -> Settings:
    return Settings(_binary_pairs(data) if data.startswith(b"bplist") else _plist_pairs(_root(data)), is_pex=False)


def read_pex(data: bytes) -> Settings:
    return Settings(_pex_pairs(_root(data)), is_pex=True)


def _binary_pairs(data: bytes) -> Iterator[tuple[object, object]]:
    try:
        document = plistlib.loads(data, fmt=plistlib.FMT_BINARY)
    except Exception as error:  # plistlib raises many types for damaged files.
        raise Fault(f"not a valid property list: {error}") from None
    if not isinstance(document, dict):
        raise expected("a dictionary of particle settings", document)
    for key, value in document.items():
        yield key, base64.b64encode(value).decode() if isinstance(value, bytes) else value


def _plist_pairs(root: Element) -> Iterator[tuple[object, object]]:
    """Values stay text: plistlib would refuse the whole file for one `<real>` that is no number."""
    dictionary = root if root.tag == "dict" else root.find("dict")
    if dictionary is None:
        raise Fault("expected a property list that is a dictionary of particle settings")
    for key, value in pairwise(dictionary):
        if key.tag == "key" and value.tag != "key":
            is_text = value.tag in ("real", "integer", "string", "data")
            yield key.text, (value.text or "") if is_text else {"true": True, "false": False}.get(value.tag, [])


def _pex_pairs(root: Element) -> Iterator[tuple[str, str]]:
    """`<speed value="1"/>` is the key `speed`, and `<gravity x="1"/>` is `gravityx`."""
    for element in root:
        for attribute, value in element.attrib.items():
            key = element.tag.rpartition("}")[2].lower() + attribute.lower().removeprefix("value")
            yield _PEX_NAMES.get(key, key), value


def _root(data: bytes) -> Element:
    if b"<!ENTITY" in data.replace(b"\0", b""):
        raise Fault("an effect cannot declare entities, which could expand without bound")
    try:
        return _first_element(data)
    except Fault:
        # Editors paste in a texture's path as it is: unescaped, and in their system's encoding.
        text = data.decode(json.detect_encoding(data), "replace")
        return _first_element(_BARE_AMPERSAND.sub("&amp;", text.lstrip()))


def _first_element(document: bytes | str) -> Element:
    """What follows it is ignored: some editors write over a longer file without cutting it."""
    parser: XMLPullParser[Element] = XMLPullParser(["start", "end"])
    depth = 0
    try:
        parser.feed(document)
        for event in parser.read_events():
            depth += 1 if event[0] == "start" else -1
            if not depth and isinstance(root := event[-1], Element):
                return root
    except (ParseError, LookupError, ValueError) as error:  # The last two are for unknown encodings.
        raise Fault(f"not valid XML: {error}") from None
    raise Fault("not valid XML: the file is cut short")
