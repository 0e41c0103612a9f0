"""Packs in TOML and JSON files."""

import json
import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from acecs.assets import limits
from acecs.assets.base import ContentError, Fault, check_count
from acecs.assets.packs import validators
from acecs.assets.packs.pack import DEFINITION_TYPES, SECTIONS, Pack
from acecs.assets.packs.schema import check_keys, validator_for

FORMAT = 1
SUFFIXES = (".toml", ".json")

_KEYS = dict.fromkeys(["format", "$schema", *SECTIONS.values()])
_FORMAT_LINE = re.compile(rb"""\bformat["']?\s*[=:]\s*\d""")
# tomllib's time and memory grow with the square of a dotted key's length.
_LONG_KEY = re.compile(
    r"""(?:^|[{,])[ \t\[]*+(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){32}""", re.M
)
_PEEK_BYTES = 1 << 16


def read_pack(path: Path, *, in_folder: bool = False) -> Pack | None:
    """Read a pack file, or raise `ContentError`. With `in_folder`, some other program's file gives None."""
    try:
        try:
            document = _parse(path)
        except Fault:
            if in_folder and not _declares_format(path):
                return None
            raise
        return None if in_folder and not _looks_like_pack(document) else _pack(path, document)
    except Fault as fault:
        raise ContentError(f"{path}: {fault}") from None


def pack_schema() -> validators.Schema:
    """A JSON Schema (draft 7) of pack files, for editors."""
    shared: validators.Schema = {}
    properties = {
        "format": {"const": FORMAT, "description": "The version of the pack format."},
        "$schema": {"type": "string", "description": "Where an editor finds this schema."},
        "textures": {
            "type": ["object", "null"],
            "description": "Image files in the pack's folder, by name or DAT Surface id.",
            "additionalProperties": {"type": "string"},
        },
    }
    for kind, cls in DEFINITION_TYPES.items():
        section = validators.Nullable(validators.Dictionary(validators.Id(), validator_for(cls))).schema(shared)
        properties[SECTIONS[kind]] = {"description": f"Each {kind.replace('_', ' ')}, by name or DAT id.", **section}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "acecs pack",
        "type": "object",
        "properties": properties,
        "required": ["format"],
        "additionalProperties": False,
        "definitions": shared,
    }


def _parse(path: Path) -> Any:
    check_count(path.stat().st_size, limits.MAX_PACK_BYTES, "bytes")
    is_json = path.suffix.lower() == ".json"
    try:
        text = path.read_text(encoding="utf-8-sig")
        if not is_json and _LONG_KEY.search(text):
            raise Fault("a dotted key is nested too deeply")
        return json.loads(text, object_pairs_hook=_unique_keys) if is_json else tomllib.loads(text)
    except UnicodeDecodeError:
        raise Fault("the file is not UTF-8 text; save it again as UTF-8") from None
    except RecursionError:
        raise Fault("lists or tables are nested too deeply") from None
    except ValueError as error:
        raise Fault(f"not valid {'JSON' if is_json else 'TOML'}: {error}") from None


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = {}
    for key, value in pairs:
        if key in table:
            raise Fault(f"the key {key!r} is given twice in one table")
        table[key] = value
    return table


def _declares_format(path: Path) -> bool:
    """Whether a file that cannot be parsed was meant as a pack, so that its mistake must be reported."""
    with path.open("rb") as file:
        return bool(_FORMAT_LINE.search(file.read(_PEEK_BYTES).replace(b"\0", b"")))


def _looks_like_pack(document: object) -> bool:
    if not isinstance(document, dict):
        return False
    sections = [document[name] for name in SECTIONS.values() if isinstance(document.get(name), dict)]
    only_our_keys = all(get_close_matches(key.lower(), _KEYS, cutoff=0.8) for key in document)  # Misspelt or not.
    if type(document.get("format")) in (int, float):
        return bool(sections) or only_our_keys
    # With no format it is still a pack if it holds definitions and nothing else.
    holds_tables = any(isinstance(item, dict) for section in sections for item in section.values())
    return holds_tables and only_our_keys


def _pack(path: Path, document: Any) -> Pack:
    if not isinstance(document, dict):
        raise validators.expected("a pack, which is a table", document)
    if "format" not in document:
        raise Fault(f"`format` is missing; a pack begins with `format = {FORMAT}`")
    version = validators.Number(1, limits.MAX_NUMBER, whole=True).read_at("format", document["format"])
    if version > FORMAT:
        raise Fault(f"the pack has format {version}, and this acecs reads format {FORMAT}; upgrade acecs")
    check_keys(document, _KEYS)
    sections = {name: document.get(name) for name in SECTIONS.values()}
    return Pack(**sections, folder=path.parent, name=str(path))
