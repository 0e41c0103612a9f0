"""`Landblock`: what the DAT files put in one 192 m square, beside its statics."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from acecs.assets.base import ContentError, Fault, UnreadableNow, Vec3
from acecs.assets.dat import convert
from acecs.assets.dat.cursor import Fields
from acecs.assets.dat.records import LANDBLOCK_INFO, read_record
from acecs.assets.dat.source import read_objects
from acecs.assets.definitions.objects import Static
from acecs.assets.ids import format_id
from acecs.assets.land import scenery, shells
from acecs.assets.land.records import LandRecords
from acecs.assets.land.terrain import Terrain

_SEEN_FROM_OUTSIDE = 1


class Room(NamedTuple):
    """One indoor cell."""

    id: int
    shell: Static  # Its walls, floor and ceiling.
    visible_rooms: frozenset[int]
    sees_outdoors: bool


class _Buildings(NamedTuple):
    shells: tuple[Static, ...] = ()
    visible_rooms: frozenset[int] = frozenset()


class Landblock:
    """A landblock's terrain, scenery, buildings and rooms, each read when it is first asked for.

    Positions are from the landblock's corner, and a room's id is whole, as 0xA9B40102. What is damaged is left out and
    listed in `skipped`.
    """

    def __init__(self, id: int, records: LandRecords) -> None:
        self.id = id
        self.skipped: dict[str, None] = {}  # The errors' messages, in order.
        self._records = records

    @cached_property
    def terrain(self) -> Terrain | None:
        return self._skipping(None, self._records.terrain, self.id)

    @cached_property
    def scenery(self) -> tuple[Static, ...]:
        """The trees, rocks and bushes that the terrain calls for."""
        if self.terrain is None:
            return ()
        records = self._records
        with records.unchanged():
            return scenery.generate(
                self.terrain,
                records.region,
                [building.position for building in self.buildings],
                cache(lambda id: self._skipping_inside(scenery.NO_ITEMS, records.scene_items, id)),
                lambda id: self._skipping_inside(None, records.footprint, id),
            )

    @property
    def buildings(self) -> tuple[Static, ...]:
        """Their outsides. The insides are rooms."""
        return self._buildings.shells

    @cached_property
    def rooms(self) -> dict[int, Room]:
        return self._skipping({}, self._read_rooms)

    @property
    def is_dungeon(self) -> bool:
        """Whether it is rooms alone, with no outdoors worth drawing (rule L18)."""
        return not self.buildings and (self.terrain is None or self.terrain.is_unshaped) and bool(self.rooms)

    @cached_property
    def ground(self) -> Static | None:
        """The terrain, as something to draw."""
        return None if self.terrain is None or self.is_dungeon else Static(setup=shells.TERRAIN + format_id(self.id))

    @property
    def surroundings(self) -> tuple[Static, ...]:
        """The ground, the buildings and the shell of every room."""
        return *filter(None, [self.ground]), *self.buildings, *(room.shell for room in self.rooms.values())

    def rooms_in_view(self, room: int | None = None) -> frozenset[int]:
        """The rooms that the game loads for a viewer in a room, or outdoors (rule L18). For a dungeon, that is all."""
        if room is not None:
            return self.rooms[room].visible_rooms | {room}
        return frozenset(self.rooms) if self.is_dungeon else self._buildings.visible_rooms

    def outdoors_in_view(self, room: int | None = None) -> bool:
        return not self.is_dungeon if room is None else self.rooms[room].sees_outdoors

    def room_bounds(self, room: int) -> tuple[Vec3, Vec3]:
        """The lowest and highest corners of a box round a room. One with no shell to draw is only its origin."""
        shell = self.rooms[room].shell
        shape = shells.RoomShape.named(str(shell.setup))
        assert shape is not None
        mesh = self._skipping(None, self._records.room_mesh, shape)
        vertices = [vertex for surface in (mesh and mesh.surfaces) or () for vertex in surface.vertices]
        points = np.add([scenery.rotated(shell.rotation, vertex) for vertex in vertices or [(0, 0, 0)]], shell.position)
        return tuple(points.min(axis=0).tolist()), tuple(points.max(axis=0).tolist())

    @cached_property
    def _buildings(self) -> _Buildings:
        return self._skipping(_Buildings(), self._read_buildings)

    def _read_buildings(self) -> _Buildings:
        file = self._records.file_of_objects(self.id)
        entry = file.find(self.id << 16 | LANDBLOCK_INFO) if file else None
        if file is None or entry is None:
            return _Buildings()
        buildings = [building for building in read_record(file, entry)["buildings"] if building["id"]]
        try:
            placed = convert.placed([(shells.building_name(each["id"]), each["frame"]) for each in buildings], None)
        except Fault as fault:
            raise file.error(entry.id, fault) from None
        doorways = (doorway for building in buildings for doorway in building["portals"])
        return _Buildings(placed, frozenset().union(*map(self._visible_rooms, doorways)))

    def _read_rooms(self) -> dict[int, Room]:
        file = self._records.file_of_objects(self.id)
        if file is None:
            return {}
        rooms, damage = read_objects(file, self.id, self._room)
        self.skipped |= dict.fromkeys(map(str, damage))
        return {room.id: room for room in rooms}

    def _room(self, id: int, record: Fields) -> list[Room]:
        if id & 0xFFFF == LANDBLOCK_INFO:
            return []
        (shell,) = convert.placed([(shells.room_name(record), record["frame"])], id)
        return [Room(id, shell, self._visible_rooms(record), bool(record["flags"] & _SEEN_FROM_OUTSIDE))]

    def _visible_rooms(self, record: Fields) -> frozenset[int]:
        return frozenset(self.id << 16 | number for number in record["visible_cells"])

    def _skipping[**P, T](self, instead: T, read: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        with self._records.unchanged():
            return self._skipping_inside(instead, read, *args, **kwargs)

    def _skipping_inside[**P, T](self, instead: T, read: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return read(*args, **kwargs)
        except UnreadableNow:
            raise
        except ContentError as error:
            self.skipped[str(error)] = None
        except Fault as fault:
            self.skipped[f"landblock {format_id(self.id)}: {fault}"] = None
        return instead
