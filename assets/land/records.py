"""The records that landblocks share, each decoded once: the region, Scenes, footprints and room shapes."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from acecs.assets.base import Fault
from acecs.assets.dat.container import CELL, DatFile, Unchanged
from acecs.assets.dat.cursor import Fields
from acecs.assets.dat.gfxobj_record import read_physics_sphere
from acecs.assets.dat.land_records import REGION_ID
from acecs.assets.dat.records import LANDBLOCK, read_record, read_start
from acecs.assets.dat.source import Found, PortalFiles, has_objects
from acecs.assets.definitions.meshes import Mesh
from acecs.assets.land.scenery import NO_ITEMS, Circle, Footprint, Items, scene_items
from acecs.assets.land.shells import RoomShape, room_mesh
from acecs.assets.land.terrain import Floats, Terrain, region_heights

_KEPT_ENVIRONMENTS = 64


class LandRecords:
    """It serves one version of the files: read inside `with records.unchanged()`."""

    def __init__(self, files: Sequence[DatFile]) -> None:
        self._files = files
        self.versions = [file.known_version for file in files]
        self.portals = PortalFiles(file for file in files if file.kind != CELL)
        self._cells = [file for file in reversed(files) if file.kind == CELL]
        self._scenes: dict[int, Items] = {}
        self._footprints: dict[int, Footprint | None] = {}
        self._environments: dict[int, Fields] = {}

    def unchanged(self) -> Unchanged:
        return Unchanged(self._files, self.versions)

    @cached_property
    def region(self) -> Fields:
        return self.portals.read("Region", REGION_ID)

    @cached_property
    def _height_table(self) -> Floats:
        return _converted(self.portals.require("Region", REGION_ID), lambda: region_heights(self.region))

    @cached_property
    def _terrain_files(self) -> list[DatFile]:
        """Without a region, heights and types of ground have no meaning."""
        return self._cells if self._cells and self.portals.find("Region", REGION_ID) else []

    def find_terrain(self, landblock: int) -> Found | None:
        entries = ((file, file.find(landblock << 16 | LANDBLOCK)) for file in self._terrain_files)
        return next((Found(file, entry) for file, entry in entries if entry), None)

    def landblocks_with_terrain(self) -> Iterator[int]:
        for file in self._terrain_files:
            entries = file.entries(on_damage=lambda error: None)  # Listing the file's scenes reports it.
            yield from (entry.id >> 16 for entry in entries if entry.id & 0xFFFF == LANDBLOCK)

    def terrain(self, landblock: int) -> Terrain | None:
        found = self.find_terrain(landblock)
        return Terrain(landblock, read_record(*found), self._height_table) if found else None

    def file_of_objects(self, landblock: int) -> DatFile | None:
        return next((file for file in self._cells if has_objects(file, landblock)), None)

    def scene_items(self, id: int) -> Items:
        if id not in self._scenes:
            found = self.portals.find("Scene", id)
            self._scenes[id] = _converted(found, lambda: scene_items(read_record(*found))) if found else NO_ITEMS
        return self._scenes[id]

    def footprint(self, id: int) -> Footprint | None:
        """None for an object that is missing."""
        if id not in self._footprints:
            circles = self._circles(id)
            self._footprints[id] = None if circles is None else Footprint.of(circles)
        return self._footprints[id]

    def room_mesh(self, shape: RoomShape) -> Mesh:
        """Raises `Fault` or `ContentError`."""
        if (environment := self._environments.get(shape.environment)) is None:
            if len(self._environments) >= _KEPT_ENVIRONMENTS:
                self._environments.clear()
            environment = self._environments[shape.environment] = self.portals.read("Environment", shape.environment)
        return room_mesh(shape, environment, lambda id: self.portals.read("Surface", id))

    def _circles(self, id: int) -> list[Circle] | None:
        """Rule L12."""
        if found := self.portals.find("GfxObj", id):
            sphere = read_start(*found, read_physics_sphere)
            return [sphere] if sphere else []
        if not (found := self.portals.find("Setup", id)):
            return None
        setup = read_record(*found)
        parts = (self.portals.find("GfxObj", part) for part in dict.fromkeys(setup["parts"]))
        if any(read_start(*part, read_physics_sphere) for part in parts if part):
            return [setup["sorting_sphere"]]
        if setup["cylinders"]:
            return [cylinder[:4] for cylinder in setup["cylinders"]]
        return [setup["sorting_sphere"]] if setup["spheres"] else []


def _converted[T](found: Found, convert: Callable[[], T]) -> T:
    try:
        return convert()
    except Fault as fault:
        raise found.file.error(found.entry.id, fault) from None
