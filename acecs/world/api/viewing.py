"""The calls that say where the viewer is, and load the landblocks there."""

from collections.abc import Iterable

from acecs.assets import AssetId, asset_id
from acecs.assets.base import Vec3
from acecs.assets.ids import LAST_LANDBLOCK
from acecs.components import checks, limits
from acecs.components.checks import Vector
from acecs.world.api.base import WorldBase
from acecs.world.statics import Selection


def _scene_id(scene: AssetId) -> AssetId:
    scene = asset_id(scene)
    return scene >> 16 if isinstance(scene, int) and scene > LAST_LANDBLOCK else scene


class Viewing(WorldBase):
    __slots__ = ()

    @property
    def viewer(self) -> Vec3 | None:
        """The position from which emitters' range is measured. With None, everything is in range."""
        return (at := self._viewer.position) and self._space.point_out(at)

    @viewer.setter
    def viewer(self, position: Vector | None) -> None:
        at = None if position is None else self._space.point_in(checks.point("viewer", position))
        self._gate.call(self._viewer.move, at)

    @property
    def visible_cells(self) -> frozenset[int] | None:
        """The outdoor cells in view; None for all. Rooms, and entities that were given no cell, are always in view."""
        return self._gate.call(lambda: self._viewer.cells)

    @visible_cells.setter
    def visible_cells(self, cells: Iterable[int] | None) -> None:
        wanted = None if cells is None else frozenset(checks.whole("cell", cell) for cell in cells)
        self._gate.call(self._viewer.see, wanted)

    def load_landblock(
        self,
        landblock: AssetId,
        scenery: bool = True,
        surroundings: bool = False,
        *,
        rooms: Iterable[int] | None = None,
        outdoors: bool = True,
        layer: int = 0,
    ) -> list[int]:
        """Create the statics of a landblock, such as 0xA9B4, or of a pack's scene, that are not there already.

        `scenery` is what the terrain grows. `surroundings` are the ground, buildings and room shells. `rooms` and
        `outdoors` say where to load; by default, everywhere. It returns the new entities, which are on `layer`.

        Raises `ValueError` or `TypeError` for a bad value.
        """
        rooms = None if rooms is None else frozenset(checks.whole("room", room) for room in rooms)
        selection = Selection(bool(scenery), bool(surroundings), rooms, bool(outdoors))
        return self._gate.call(self._statics.load_by_hand, _scene_id(landblock), selection, checks.layer(layer))

    def unload_landblock(self, landblock: AssetId) -> None:
        """Remove the statics of a landblock or scene, with their effects. It need not be loaded.

        Raises `ValueError` or `TypeError` for a bad id.
        """
        self._gate.call_soon(self._statics.unload, _scene_id(landblock))

    @property
    def landblocks(self) -> list[AssetId]:
        """The landblocks and scenes that are loaded."""
        return self._gate.call(lambda: list(self._statics.scenes))

    def stream(self, radius: int | None = 1, scenery: bool = True, surroundings: bool = False) -> None:
        """From now on keep the landblocks within `radius` of the viewer's loaded; None unloads those and stops.

        `scenery` and `surroundings` are as for `load_landblock`. Raises `ValueError` or `TypeError` for a bad value.
        """
        radius = None if radius is None else checks.whole("radius", radius, high=limits.STREAM_RADIUS)
        selection = Selection(bool(scenery), bool(surroundings))
        self._gate.call(lambda: self._statics.stream(radius, selection, self._viewer.position))
