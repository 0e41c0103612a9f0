"""`Assets`: everything that was loaded, looked up by id."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, Self, cast

import numpy as np
from msgspec.structs import replace

from acecs.assets.base import AssetId, ContentError, Definition, MissingAsset
from acecs.assets.builtin_pack import builtin_names
from acecs.assets.dat.container import CELL, PORTAL, Unchanged
from acecs.assets.dat.cursor import Fields
from acecs.assets.dat.records import read_record, record_type
from acecs.assets.dat.sounds import Sound, sounds_of, wave_file
from acecs.assets.dat.source import DatSource
from acecs.assets.definitions.emitters import EmitterDef
from acecs.assets.definitions.hooks import CreateParticle
from acecs.assets.definitions.meshes import Mesh
from acecs.assets.definitions.motion_tables import MotionTable
from acecs.assets.definitions.objects import Animation, Part, Scene, Script, ScriptTable, Setup
from acecs.assets.definitions.references import serving_kinds
from acecs.assets.ids import KINDS, LAST_LANDBLOCK, Kind, NameIndex, asset_id, describe, format_id, suggestion
from acecs.assets.images import Pixels
from acecs.assets.land.land import Land, is_ground, is_landblock
from acecs.assets.land.landblock import Landblock
from acecs.assets.looks import Colors, Wardrobe, is_dressed
from acecs.assets.sheets import sized


class Source(Protocol):
    """A pack or a DAT file."""

    name: str

    def has(self, kind: Kind, id: AssetId) -> bool: ...
    def ids(self, kind: Kind) -> Iterable[AssetId]: ...
    def get(self, kind: Kind, id: AssetId) -> Definition | Pixels: ...


class Assets:
    """The content that `load` found. Where sources share an id, the later one wins.

    Lookups are cached and give shared objects, which must not be changed. They raise `MissingAsset` for an id that no
    source has, and `ContentError` for a damaged record.
    """

    def __init__(
        self, sources: Sequence[Source], files: Iterable[Path] = (), *, texture_places: Iterable[Path] = ()
    ) -> None:
        """For `acecs.load` to call. `files` and `texture_places` are the paths that `sources` read, or might."""
        self.sources = tuple(sources)
        self.files = tuple(dict.fromkeys(files))  # Every pack and texture file, for watching.
        self._dat_files = [source.file for source in sources if isinstance(source, DatSource)]
        # What must never be written: these, the DAT files, and where a new file would become an effect's texture.
        others = (*(file.path for file in self._dat_files), *texture_places)
        self.inputs = (*self.files, *(path.absolute() for path in others))
        self._packs = [source for source in sources if not isinstance(source, DatSource)]
        self._names = {
            kind: NameIndex(id for pack in self._packs for id in pack.ids(kind) if isinstance(id, str))
            for kind in KINDS
        }
        self._cache: dict[tuple[Kind, AssetId], Definition] = {}
        self._palettes: dict[Colors, list[int]] = {}
        self._land = Land(self._dat_files)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the DAT files. Records that have not been read yet can no longer be."""
        for file in self._dat_files:
            file.close()

    def setup(self, id: AssetId) -> Setup:
        """A Setup. A bare mesh serves as a Setup of one part.

        Raises `MissingAsset` if no source has it, and `ContentError` if it is damaged.
        """
        return cast(Setup, self.definition("setup", id))

    def script(self, id: AssetId) -> Script:
        """A script. An emitter serves as a script that starts it.

        Raises `MissingAsset` if no source has it, and `ContentError` if it is damaged.
        """
        return cast(Script, self.definition("script", id))

    def emitter(self, id: AssetId) -> EmitterDef:
        """An emitter. Raises `MissingAsset` if no source has it, and `ContentError` if it is damaged."""
        return cast(EmitterDef, self.definition("emitter", id))

    def animation(self, id: AssetId) -> Animation:
        """An animation. Raises `MissingAsset` if no source has it, and `ContentError` if it is damaged."""
        return cast(Animation, self.definition("animation", id))

    def script_table(self, id: AssetId) -> ScriptTable:
        """A script table. Raises `MissingAsset` if no source has it, and `ContentError` if it is damaged."""
        return cast(ScriptTable, self.definition("script_table", id))

    def motion_table(self, id: AssetId) -> MotionTable:
        """A motion table. Raises `MissingAsset` if no source has it, and `ContentError` if it is damaged."""
        return cast(MotionTable, self.definition("motion_table", id))

    def mesh(self, id: AssetId) -> Mesh:
        """A mesh. Raises `MissingAsset` if no source has it, and `ContentError` if it is damaged."""
        return cast(Mesh, self.definition("mesh", id))

    def scene(self, id: AssetId) -> Scene:
        """A named scene, or a landblock's statics: none if no source has any. See also `skipped_records`.

        Raises `MissingAsset` for a name that no source has.
        """
        return cast(Scene, self.definition("scene", id))

    def whole_scene(self, id: AssetId) -> Scene:
        """As `scene`, with the scenery that a landblock's terrain calls for unless a pack gives its own.

        Raises `MissingAsset` for a name that no source has.
        """
        scene, id = self.scene(id), asset_id(id)
        generated = self.landblock(id).scenery if scene.scenery is None and is_landblock(id) else ()
        return replace(scene, scenery=generated) if generated else scene

    def landblock(self, id: AssetId) -> Landblock:
        """A landblock's terrain, scenery, buildings and rooms, as the cell files have them.

        Raises `ValueError` unless the id is a number from 0 to 0xFFFF.
        """
        return self._current_land().landblock(asset_id(id))

    def skipped_records(self, landblock: AssetId) -> tuple[ContentError, ...]:
        """The damaged records left out of what has been read of a landblock, so that the rest could play."""
        landblock = asset_id(landblock)
        source = self.source_of("scene", landblock)
        errors = source.skipped.get(landblock, ()) if isinstance(source, DatSource) else ()
        others = self.landblock(landblock).skipped if self._dat_files and is_landblock(landblock) else ()
        return tuple(map(ContentError, dict.fromkeys([*map(str, errors), *others])))

    def pixels(self, texture: AssetId) -> Pixels:
        """A `Material.texture` as a new (height, width, 4) RGBA array, top row first. It is decoded at each call.

        Raises `MissingAsset` if no source has it, and `ContentError` if it is damaged.
        """
        texture = asset_id(texture)
        if is_dressed(texture):
            return self._wardrobe().pixels(texture)
        source = self.source_of("texture", texture)
        if source is None:
            raise self._missing(["texture"], texture)
        return np.array(source.get("texture", texture))

    def sound(self, table: AssetId, type: int) -> tuple[Sound, ...]:
        """The sounds of one type in a DAT sound table, of which the game plays one at random; none if it has none.

        Raises `MissingAsset` if no source has the table, and `ContentError` if it is damaged.
        """
        return sounds_of(self._required_record("SoundTable", table), type)

    def wave(self, id: AssetId) -> bytes:
        """A DAT wave as the bytes of a WAV file, or of an MP3 file if it is stored as one.

        Raises `MissingAsset` if no source has it, and `ContentError` if it is damaged.
        """
        return wave_file(self._required_record("Wave", id))

    def _required_record(self, type_name: str, id: AssetId) -> Fields:
        record = self.record(id)
        if record is None or record["record"] != type_name:
            raise MissingAsset(f"no {describe(type_name, asset_id(id))} in the sources")
        return record

    def _wardrobe(self) -> Wardrobe:
        return Wardrobe(self, self._current_land().records.portals, self._palettes)

    def definition(self, kind: Kind, id: AssetId) -> Definition:
        """The definition of any kind but a texture.

        Raises `MissingAsset` if no source has it, and `ContentError` if it is damaged.
        """
        key = (kind, asset_id(id))
        if self._dat_files:
            self._current_land()
        cache = self._cache
        if key not in cache:
            definition = self.read(*key)
            if (
                isinstance(definition, Mesh)
                and definition.pixels_per_meter
                and definition.texture
                and not is_dressed(key[1])
            ):
                definition = sized(definition, self.pixels(definition.texture))
            if definition is _NO_STATICS or is_ground(key[1]) or is_dressed(key[1]):
                return definition
            cache[key] = definition
        return cache[key]

    def _current_land(self) -> Land:
        """Forget all that was read, if a DAT file has been overwritten. While it cannot be read, keep it."""
        with suppress(ContentError):
            if [file.refresh() for file in self._dat_files] != self._land.records.versions:
                self._cache, self._palettes, self._land = {}, {}, Land(self._dat_files)
        return self._land

    def read(self, kind: Kind, id: AssetId) -> Definition:
        """As `definition`, for a normalised id and with no caching: for going through a whole file.

        Raises `MissingAsset` if no source has it, and `ContentError` if it is damaged.
        """
        if source := self.source_of(kind, id):
            return cast(Definition, source.get(kind, id))
        if kind == "mesh" and is_dressed(id):
            return self._wardrobe().mesh(id)
        if kind == "setup" and self.has("mesh", id):
            return Setup(parts=(Part(mesh=id),))
        if kind == "script" and self.has("emitter", id):
            return Script(hooks=(CreateParticle(emitter=id),))
        if kind == "scene" and is_landblock(id):
            return _NO_STATICS
        if surrounding := self._current_land().surrounding(self, kind, id):
            return surrounding
        raise self._missing(serving_kinds(kind), id)

    def has(self, kind: Kind, id: AssetId) -> bool:
        """Whether a source has an asset of exactly this kind and id, damaged or not.

        Raises `ValueError` for an unknown kind.
        """
        id = asset_id(id)
        return self.source_of(kind, id) is not None or (kind == "scene" and self._current_land().has_terrain(id))

    def ids(self, kind: Kind) -> list[AssetId]:
        """Every id of a kind: names in alphabetical order, then numbers in ascending order.

        Raises `ValueError` for an unknown kind.
        """
        _check_kind(kind)
        ids: set[Any] = {id for source in self.sources for id in source.ids(kind)}
        ids.update(self._current_land().ids() if kind == "scene" else ())
        return sorted(ids, key=lambda id: (isinstance(id, int), id))

    def find(self, id: AssetId, kinds: Sequence[Kind] = KINDS) -> tuple[Kind, AssetId]:
        """What a user means by an id of no stated kind: a Setup, else a scene, a script, an emitter, and so on.

        It tries `kinds` in turn, and raises `MissingAsset` if none has the id.
        """
        normalised = asset_id(id)
        for kind in kinds:
            if self.has(kind, normalised):
                return kind, normalised
        raise self._missing(kinds, normalised, str(id))

    def record(self, id: AssetId) -> Fields | None:
        """A DAT record's fields as they are stored, or None if no file has a record of a known type with this id.

        Raises `ContentError` if it is damaged.
        """
        id = asset_id(id)
        for file in reversed(self._dat_files):
            with Unchanged([file]):
                if isinstance(id, int) and record_type(file, id) and (entry := file.find(id)):
                    return read_record(file, entry)
        return None

    def source_of(self, kind: Kind, id: AssetId) -> Source | None:
        """The source whose asset is used for a normalised id."""
        _check_kind(kind)
        return next((source for source in reversed(self.sources) if source.has(kind, id)), None)

    def missing_message(self, kinds: Sequence[Kind], id: AssetId, written: str = "") -> str:
        """Say that no source has the id as any of these kinds, with a likely reason. `written` is what a user typed."""
        return (
            f"no {describe('asset' if kinds == KINDS else kinds[0], id)} in the sources{self._hint(kinds, id, written)}"
        )

    def _hint(self, kinds: Sequence[Kind], id: AssetId, written: str) -> str:
        if others := [describe(kind, id) for kind in KINDS if any(pack.has(kind, id) for pack in self._packs)]:
            return f"; there is only the {' and the '.join(others)}"
        if isinstance(id, str) and id.lower().endswith((".toml", ".json", ".dat", ".plist", ".pex")):
            return "; a file is a source, given with -s"
        if re.fullmatch("[0-9a-fA-F]{4,8}", written) and any(self.has(kind, int(written, 16)) for kind in kinds):
            return f"; did you mean {format_id(int(written, 16))}?"
        if isinstance(id, str):
            if any((kind, id) in builtin_names() for kind in kinds):
                return "; the built-in pack has it: add `acecs.BUILTIN` to the sources, or `-s builtin`"
            return suggestion(id, (name for kind in kinds for name in self._names[kind].near(id)))
        needed, name = (CELL, "client_cell_1.dat") if id <= LAST_LANDBLOCK else (PORTAL, "client_portal.dat")
        return f"; {name} is not among them" if written and all(file.kind != needed for file in self._dat_files) else ""

    def _missing(self, kinds: Sequence[Kind], id: AssetId, written: str = "") -> MissingAsset:
        return MissingAsset(self.missing_message(kinds, id, written))


_NO_STATICS = Scene()


def _check_kind(kind: str) -> None:
    if kind not in KINDS:
        raise ValueError(f"unknown kind {kind!r}{suggestion(kind, KINDS)}")
