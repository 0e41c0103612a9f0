"""Which parts of a landblock to show (rule L18)."""

from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from acecs.assets import AssetId, Assets, ContentError
from acecs.assets.base import ZERO, Vec3
from acecs.assets.land.landblock import Landblock
from acecs.world.space import in_world


class Place(NamedTuple):
    """A scene, or as much of a landblock as is to be loaded."""

    scene: AssetId
    room: int | None = None  # The one to look at.
    rooms: frozenset[int] | None = None  # None is all of them.
    outdoors: bool = True
    surroundings: bool = False

    @property
    def corner(self) -> Vec3:
        """The world position from which the scene's own positions are measured."""
        return in_world(ZERO, self.scene << 16) if isinstance(self.scene, int) else ZERO

    def alone(self) -> Place:
        """Just what is to be looked at: the room, or the outdoors."""
        if self.rooms is None:
            return self
        return self._replace(rooms=frozenset([self.room] if self.room else []), outdoors=not self.room)


def in_view(assets: Assets, scene: AssetId, room: int | None) -> Place:
    """What the game would draw from a room, or from outdoors. A dungeon is seen from its liveliest room."""
    if isinstance(scene, str):
        return Place(scene)
    block = assets.landblock(scene)
    if not block.rooms:
        return Place(scene, surroundings=bool(block.surroundings))
    rooms, outdoors = block.rooms_in_view(room), block.outdoors_in_view(room)
    return Place(scene, room or (_liveliest_room(assets, block) if block.is_dungeon else None), rooms, outdoors, True)


def within_walk(assets: Assets, place: Place) -> Place:
    """With everything else that one could walk to."""
    if place.rooms is None:
        return place
    block = assets.landblock(place.scene)
    pending: list[int | None] = [*place.rooms, *[None] * place.outdoors]  # None is the outdoors.
    met = set(pending)
    for room in pending:
        if room is None or room in block.rooms:
            found = {*block.rooms_in_view(room), *[None] * block.outdoors_in_view(room)} - met
            met |= found
            pending += found
    return place._replace(rooms=frozenset(filter(None, met)), outdoors=None in met)


def for_tracing(place: Place, asked: AssetId | None) -> Place:
    """Surroundings play nothing. A landblock that was asked for by its own id has all its rooms."""
    return Place(place.scene) if asked == place.scene else place._replace(surroundings=False)


def lowest_static(assets: Assets, place: Place) -> float:
    """The height of the room's lowest object, or of the scene's."""
    heights = (static.position[2] for static in assets.scene(place.scene).statics if place.room in (None, static.cell))
    return min(heights, default=0.0)


def _liveliest_room(assets: Assets, block: Landblock) -> int:
    scripts: Counter[int | None] = Counter()
    for static in assets.scene(block.id).statics:
        with suppress(ContentError):
            scripts[static.cell] += bool(assets.setup(static.setup).default_script)
    return max(block.rooms, key=scripts.__getitem__)
