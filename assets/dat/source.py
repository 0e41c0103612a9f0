"""A DAT file as a source of definitions."""

import logging
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from acecs.assets import limits
from acecs.assets.base import AssetId, ContentError, Definition, Fault, UnreadableNow, check_count
from acecs.assets.dat import convert, geometry
from acecs.assets.dat.container import CELL, DatFile, Entry, Unchanged
from acecs.assets.dat.cursor import Fields
from acecs.assets.dat.pixels import decode_pixels
from acecs.assets.dat.records import FIRST_ROOM, LANDBLOCK_INFO, PORTAL_TYPES, decode_record, read_record, record_type
from acecs.assets.definitions.meshes import Flag
from acecs.assets.definitions.objects import Scene
from acecs.assets.ids import FAMILIES, LAST_LANDBLOCK, Kind
from acecs.assets.images import Pixels

_SURFACE_TEXTURES = 0x05  # The ground uses these with no Surface.
_log = logging.getLogger("acecs")

_CONVERTERS: dict[Kind, Callable[[Fields], Definition]] = {
    "setup": convert.setup,
    "animation": convert.animation,
    "emitter": convert.emitter,
    "script": convert.script,
    "script_table": convert.script_table,
    "motion_table": convert.motion_table,
}


class Found(NamedTuple):
    file: DatFile
    entry: Entry


class PortalFiles:
    """The loaded portal files as one, since a record in a patch may refer to records of the file that it patches."""

    def __init__(self, files: Iterable[DatFile] = ()) -> None:
        self.files = list(files)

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

    def image_of(self, texture: int) -> Found:
        """The RenderSurface of a SurfaceTexture."""
        if not (levels := self.read("SurfaceTexture", texture)["levels"]):
            raise Fault(f"SurfaceTexture 0x{texture:08X} has no image")
        return self.require("RenderSurface", levels[-1])  # An earlier level is a larger image, kept in another file.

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
            with Unchanged([self.file]):
                return id <= LAST_LANDBLOCK and has_objects(self.file, id)
        if id >> 24 != FAMILIES[kind] and (kind, id >> 24) != ("texture", _SURFACE_TEXTURES):
            return False
        with Unchanged([self.file]):
            return self.file.find(id) is not None

    def ids(self, kind: Kind) -> Iterable[AssetId]:
        if (kind == "scene") != (self.file.kind == CELL):
            return ()
        with Unchanged([self.file]):
            if kind == "scene":
                entries = self.file.entries(on_damage=_log.warning)
                return dict.fromkeys(
                    each.id >> 16 for each in entries if FIRST_ROOM <= each.id & 0xFFFF <= LANDBLOCK_INFO
                )
            first = FAMILIES[kind] << 24
            return [entry.id for entry in self.file.entries(first, first | 0xFFFFFF, _log.warning)]

    def get(self, kind: Kind, id: AssetId) -> Definition | Pixels:
        assert isinstance(id, int)
        if kind == "scene":
            with Unchanged([self.file]):
                return self._scene(id)
        with Unchanged(self.portals.files):
            entry = self.file.find(id)
            if entry is None:
                raise UnreadableNow(f"{self.name}: the file changed while it was being read")
            record = read_record(self.file, entry)
            try:
                return self._texture(id, record) if kind == "texture" else self.convert(kind, record)
            except Fault as fault:
                raise self.file.error(id, fault) from None

    def convert(self, kind: Kind, record: Fields) -> Definition:
        """A decoded portal record as a definition, or raise `Fault`."""
        if kind != "mesh":
            return _CONVERTERS[kind](record)
        table = self.portals.find("GfxObjDegradeInfo", record["degrade"] or 0)
        degrade = read_record(*table) if table else None
        return geometry.mesh(record, lambda id: self.portals.read("Surface", id), degrade)

    def _texture(self, id: int, record: Fields) -> Pixels:
        clip = False
        if record["record"] == "Surface":
            if record["texture"] is None:
                raise Fault("this Surface is a solid colour, with no texture")
            id, clip = record["texture"], bool(record["flags"] & Flag.CLIP_MAP.value)
        file, entry = self.portals.image_of(id)
        try:
            return self.portals.pixels(read_record(file, entry), clip=clip)
        except Fault as fault:
            raise file.error(entry.id, fault) from None

    def _scene(self, landblock: int) -> Scene:
        statics, damage = read_objects(self.file, landblock, convert.statics)
        if damage and not statics:
            raise damage[0]
        self.skipped.pop(landblock, None)
        if damage:
            self.skipped[landblock] = tuple(damage)
        return Scene(statics=tuple(statics))


def _object_entries(file: DatFile, landblock: int, damage: list[ContentError]) -> Iterator[Entry]:
    # A landblock's own count of its rooms is sometimes wrong, so they are found by id.
    return file.entries(landblock << 16 | FIRST_ROOM, landblock << 16 | LANDBLOCK_INFO, damage.append)


def has_objects(file: DatFile, landblock: int) -> bool:
    """Whether a cell file has any room or list of outdoor objects for a landblock."""
    damage: list[ContentError] = []
    return any(_object_entries(file, landblock, damage)) or bool(damage)


def read_objects[T](
    file: DatFile, landblock: int, take: Callable[[int, Fields], Iterable[T]]
) -> tuple[list[T], list[ContentError]]:
    """What `take` finds in a landblock's outdoor record and then in each room's, and the errors of damaged ones."""
    damage: list[ContentError] = []
    entries = list(_object_entries(file, landblock, damage))
    entries.sort(key=lambda entry: entry.id & 0xFFFF != LANDBLOCK_INFO)
    found: list[T] = []
    size = 0
    for entry in entries:
        type = record_type(file, entry.id)
        assert type is not None
        try:
            data = file.read(entry)
            size += len(data)
            found += take(entry.id, decode_record(file, entry.id, type, data))
        except UnreadableNow:
            raise
        except ContentError as error:
            damage.append(ContentError(*error.args))  # Without its traceback, which holds the record's bytes.
        except Fault as fault:
            damage.append(file.error(entry.id, fault))
        try:
            check_count(size, limits.MAX_RECORD_BYTES, "bytes in one landblock")
            check_count(len(found), limits.MAX_STATICS, "statics in one landblock")
            check_count(len(damage), limits.MAX_DAMAGED_ROOMS, "damaged records in one landblock")
        except Fault as fault:
            raise file.error(entry.id, fault) from None
    return found, damage
