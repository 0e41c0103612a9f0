"""A DAT file as a source of definitions."""

import logging
from collections.abc import Callable, Iterator
from typing import NamedTuple

from acecs.assets import limits
from acecs.assets.base import AssetId, ContentError, Definition, Fault
from acecs.assets.dat import convert, geometry
from acecs.assets.dat.container import CELL, DatFile, Entry
from acecs.assets.dat.cursor import Fields
from acecs.assets.dat.pixels import decode_pixels
from acecs.assets.dat.records import FIRST_ROOM, LANDBLOCK_INFO, PORTAL_TYPES, decode_record, read_record, record_type
from acecs.assets.definitions.meshes import Flag
from acecs.assets.definitions.objects import Scene, Static
from acecs.assets.ids import FAMILIES, LAST_LANDBLOCK, Kind
from acecs.assets.images import Pixels
from acecs.assets.packs.validators import check_count

_log = logging.getLogger("acecs")

_CONVERTERS: dict[Kind, Callable[[Fields], Definition]] = {
    "setup": convert.setup,
    "animation": convert.animation,
    "emitter": convert.emitter,
    "script": convert.script,
    "script_table": convert.script_table,
}


class Found(NamedTuple):
    file: DatFile
    entry: Entry


class PortalFiles:
    """The loaded portal files as one, since a record in a patch may refer to records of the file that it patches."""

    def __init__(self) -> None:
        self.files: list[DatFile] = []

    def find(self, type_name: str, id: int) -> Found | None:
        type = PORTAL_TYPES.get(id >> 24)
        if type is not None and type.name == type_name:
            for file in reversed(self.files):
                if entry := file.find(id):
                    return Found(file, entry)
        return None

    def require(self, type_name: str, id: int) -> Found:
        found = self.find(type_name, id)
        if found is None:
            raise Fault(f"it needs {type_name} 0x{id:08X}, which is missing")
        return found

    def read(self, type_name: str, id: int) -> Fields:
        return read_record(*self.require(type_name, id))

    def pixels(self, image: Fields, *, clip: bool = False) -> Pixels:
        palette = () if image["palette"] is None else self.read("Palette", image["palette"])["colors"]
        return decode_pixels(image, palette, clip=clip)


class DatSource:
    def __init__(self, file: DatFile, portals: PortalFiles) -> None:
        self.name = str(file.path)
        self.file = file
        self.portals = portals
        self.skipped: dict[AssetId, tuple[ContentError, ...]] = {}  # Damaged records, by landblock.

    def has(self, kind: Kind, id: AssetId) -> bool:
        if isinstance(id, str) or (kind == "scene") != (self.file.kind == CELL):
            return False
        if kind == "scene":
            return id <= LAST_LANDBLOCK and self._has_landblock(id)
        return id >> 24 == FAMILIES[kind] and self.file.find(id) is not None

    def ids(self, kind: Kind) -> Iterator[AssetId]:
        if kind == "scene" and self.file.kind == CELL:
            entries = self.file.entries(on_damage=_log.warning)
            yield from dict.fromkeys(entry.id >> 16 for entry in entries if record_type(self.file, entry.id))
        elif kind != "scene" and self.file.kind != CELL:
            first = FAMILIES[kind] << 24
            yield from (entry.id for entry in self.file.entries(first, first | 0xFFFFFF, _log.warning))

    def get(self, kind: Kind, id: AssetId) -> Definition | Pixels:
        assert isinstance(id, int)
        if kind == "scene":
            return self._scene(id)
        entry = self.file.find(id)
        assert entry is not None
        record = read_record(self.file, entry)
        try:
            return self._texture(record) if kind == "texture" else self.convert(kind, record)
        except Fault as fault:
            raise self.file.error(id, fault) from None

    def convert(self, kind: Kind, record: Fields) -> Definition:
        """A decoded portal record as a definition, or raise `Fault`."""
        if kind != "mesh":
            return _CONVERTERS[kind](record)
        table = self.portals.find("GfxObjDegradeInfo", record["degrade"] or 0)
        degrade = read_record(*table) if table else None
        return geometry.mesh(record, lambda id: self.portals.read("Surface", id), degrade)

    def _texture(self, surface: Fields) -> Pixels:
        if surface["texture"] is None:
            raise Fault("this Surface is a solid colour, with no texture")
        levels = self.portals.read("SurfaceTexture", surface["texture"])["levels"]
        if not levels:
            raise Fault(f"its SurfaceTexture 0x{surface['texture']:08X} has no image")
        # An earlier level is a larger image that is kept in another file.
        file, entry = self.portals.require("RenderSurface", levels[-1])
        try:
            return self.portals.pixels(read_record(file, entry), clip=bool(surface["flags"] & Flag.CLIP_MAP.value))
        except Fault as fault:
            raise file.error(entry.id, fault) from None

    def _landblock_entries(self, landblock: int, damage: list[ContentError]) -> Iterator[Entry]:
        # A landblock's own count of its rooms is sometimes wrong, so they are found by id.
        return self.file.entries(landblock << 16 | FIRST_ROOM, landblock << 16 | LANDBLOCK_INFO, damage.append)

    def _has_landblock(self, landblock: int) -> bool:
        damage: list[ContentError] = []
        return any(self._landblock_entries(landblock, damage)) or bool(damage)

    def _scene(self, landblock: int) -> Scene:
        damage: list[ContentError] = []
        entries = list(self._landblock_entries(landblock, damage))
        entries.sort(key=lambda entry: entry.id & 0xFFFF != LANDBLOCK_INFO)
        statics: list[Static] = []
        size = 0
        for entry in entries:
            type = record_type(self.file, entry.id)
            assert type is not None
            try:
                data = self.file.read(entry)
                size += len(data)
                statics += convert.statics(entry.id, decode_record(self.file, entry.id, type, data))
            except ContentError as error:
                damage.append(ContentError(*error.args))  # Without its traceback, which holds the record's bytes.
            except Fault as fault:
                damage.append(self.file.error(entry.id, fault))
            try:
                check_count(size, limits.MAX_RECORD_BYTES, "bytes in one landblock")
                check_count(len(statics), limits.MAX_STATICS, "statics in one landblock")
                check_count(len(damage), limits.MAX_DAMAGED_ROOMS, "damaged records in one landblock")
            except Fault as fault:
                raise self.file.error(entry.id, fault) from None
        if damage:
            if not statics:
                raise damage[0]
            self.skipped[landblock] = tuple(damage)
        return Scene(statics=tuple(statics))
