"""Writing definitions out as a pack."""

import hashlib
import io
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from acecs.assets import limits
from acecs.assets.base import AssetId, ContentError, Definition
from acecs.assets.definitions.emitters import Motion
from acecs.assets.definitions.meshes import Mesh
from acecs.assets.definitions.names import Location, Placement, PlayScript
from acecs.assets.definitions.objects import ScriptTable
from acecs.assets.definitions.references import REFERENCE_FIELDS, could_be_in_dat, references, serving_kinds
from acecs.assets.files import check_outputs, replace_file
from acecs.assets.ids import Kind, format_id
from acecs.assets.library import Assets
from acecs.assets.motions import command_name
from acecs.assets.packs.pack import SECTIONS
from acecs.assets.packs.pack_file import FORMAT, SUFFIXES

_KEY_NAMES: dict[str, type[IntEnum]] = {"placements": Placement, "holding": Location, "types": PlayScript}
_NUMBERS_ON_LINES = re.compile(r"\[\n((?: +[-+.\de]+,?\n)+) *\]")

Key = tuple[Kind, AssetId]


@dataclass
class Exported:
    """An effect and all that it refers to."""

    definitions: dict[Key, Definition] = field(default_factory=dict)
    images: dict[AssetId, bytes] = field(default_factory=dict)  # As PNG files.
    left_out: dict[Key, str] = field(default_factory=dict)  # DAT ids that are missing or damaged, and why.
    files: list[Path] = field(default_factory=list)


def export_pack(assets: Assets, kind: Kind, id: AssetId, path: Path, *, overwrite: bool = False) -> Exported:
    """Write an asset and all that it reaches as a pack. Textures go in a folder beside it, named after the pack.

    Raises `FileExistsError` unless `overwrite` lets it replace a file, and `ValueError` if that file is a source.
    """
    if path.suffix.lower() not in SUFFIXES:
        raise ValueError(f"{path}: a pack's name ends in .toml or .json")
    exported = _gather(assets, kind, id)
    # A file is named for its content: no id chooses a path, and no earlier export's texture is replaced by another.
    names = {
        id: f"{path.stem}-textures/{hashlib.sha256(png).hexdigest()[:12]}.png" for id, png in exported.images.items()
    }
    text = pack_text(_document(exported, names), as_json=path.suffix.lower() == ".json").encode()
    if len(text) > limits.MAX_PACK_BYTES:
        raise ContentError(f"{path}: it would be {len(text):,} bytes, over a pack's limit of {limits.MAX_PACK_BYTES:,}")
    contents = {path.parent / name: exported.images[id] for id, name in names.items()} | {path: text}
    changed = {file: data for file, data in contents.items() if not (file.is_file() and file.read_bytes() == data)}
    check_outputs([path, *changed], assets.inputs)
    for file in changed:
        if not overwrite and file.exists():
            raise FileExistsError(f"{file} exists already")
    for file, content in changed.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        with replace_file(file) as draft:
            draft.write_bytes(content)
    exported.files = list(contents)
    return exported


def pack_text(document: Mapping[str, Any], *, as_json: bool = False) -> str:
    """TOML or JSON, with each vector on one line."""
    text = (
        json.dumps(document, indent=2, ensure_ascii=False) + "\n" if as_json else msgspec.toml.encode(document).decode()
    )
    return _NUMBERS_ON_LINES.sub(lambda match: f"[{' '.join(match[1].split()).rstrip(',')}]", text)


def as_written(definition: Definition, renamed: Mapping[Key, AssetId] | None = None) -> dict[str, Any]:
    """A definition as a pack writes it: no defaults, ids in hexadecimal, and names for numbers that have them."""
    if isinstance(definition, Mesh) and definition.pixels_per_meter:  # Its size follows from that.
        definition = msgspec.structs.replace(definition, size=Mesh().size)
    tag = definition.__struct_config__.tag
    table: dict[str, Any] = {"type": tag} if tag else {}
    for name, default in _defaults(type(definition)).items():
        if (value := getattr(definition, name)) != default:
            table[name] = _field_as_written(name, value, renamed or {})
    return table.get("types", {}) if isinstance(definition, ScriptTable) else table


def _field_as_written(name: str, value: Any, renamed: Mapping[Key, AssetId]) -> Any:
    if isinstance(value, Definition):
        return as_written(value, renamed)
    if isinstance(value, tuple):
        return [_field_as_written("script" if name == "scripts" else "", item, renamed) for item in value]
    if name == "rests":
        return {command_name(stance): command_name(state) for stance, state in value.items()}
    if name in ("stance", "state", "to"):
        return command_name(value) if value else 0
    if isinstance(value, dict):
        return {str(_named(_KEY_NAMES[name], key)): _field_as_written("", item, renamed) for key, item in value.items()}
    if name in REFERENCE_FIELDS:
        id = renamed.get((REFERENCE_FIELDS[name], value), value)
        return format_id(id) if id else 0
    if name in ("wave", "cell", "flags"):
        return format_id(value)
    return _named(Motion, value) if name == "particle_type" else value


def _named(names: type[IntEnum], number: int) -> str | int:
    with suppress(ValueError):
        return names(number).name
    return number


@cache
def _defaults(cls: type[Definition]) -> dict[str, object]:
    return {
        item.name: item.default if item.default_factory is msgspec.NODEFAULT else item.default_factory()
        for item in msgspec.structs.fields(cls)
    }


def _gather(assets: Assets, kind: Kind, id: AssetId) -> Exported:
    exported = Exported()
    root = (kind, id)
    queue, seen = [root], {root}
    for key in queue:
        kind, id = key
        try:
            kind = next((serving for serving in serving_kinds(kind) if assets.has(serving, id)), kind)
            if kind == "texture":
                exported.images[id] = _png(assets, id)
                continue
            definition = assets.whole_scene(id) if kind == "scene" else assets.definition(kind, id)
            exported.definitions[kind, id] = definition
        except ContentError as error:
            if key == root or isinstance(id, str):
                raise
            exported.left_out[key] = str(error)
            continue
        if kind == "scene" and (skipped := assets.skipped_records(id)):
            exported.left_out[key] = "; ".join(map(str, skipped))
        for target_kind, target, _ in references(definition):
            if (target_kind, target) not in seen:
                seen.add((target_kind, target))
                queue.append((target_kind, target))
    return exported


def _png(assets: Assets, texture: AssetId) -> bytes:
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(assets.pixels(texture)).save(file, "PNG")
    return file.getvalue()


def _document(exported: Exported, texture_files: Mapping[AssetId, str]) -> dict[str, Any]:
    # A reference that no file could ever answer would make the pack an error. Id 0 plays the same.
    renamed: dict[Key, AssetId] = {key: 0 for key in exported.left_out if not could_be_in_dat(*key)}
    sections: dict[Kind, dict[str, Any]] = {kind: {} for kind in reversed(SECTIONS)}
    for id, file in texture_files.items():
        if isinstance(id, str) and Path(id).is_absolute():  # A file of some pack, which has no name but its path.
            renamed["texture", id] = file
        else:
            sections["texture"][format_id(id)] = file
    for (kind, id), definition in exported.definitions.items():
        sections[kind][format_id(id)] = as_written(definition, renamed)
    return {"format": FORMAT, **{SECTIONS[kind]: section for kind, section in sections.items() if section}}
