"""The calls that say where the viewer is, and load the landblocks there."""

from collections.abc import Iterable
from typing import Any

from acecs.assets import AssetId, asset_id
from acecs.assets.base import Vec3
from acecs.assets.ids import LAST_LANDBLOCK
from acecs.components import checks, limits
from acecs.components.checks import Vector
from acecs.systems.particles import ranges
from acecs.world.api.base import WorldBase


def _scene_id(scene: AssetId) -> AssetId:
    scene = asset_id(scene)
    return scene >> 16 if isinstance(scene, int) and scene > LAST_LANDBLOCK else scene


class Viewing(WorldBase):
    @property
    def viewer(self) -> Vec3 | None:
        """The position from which range is measured (rule E12). With None, everything is in range."""
        at: Any = self._state.viewer
        return self._space.point_out(at) if self._state.has_viewer else None

    @viewer.setter
    def viewer(self, position: Vector | None) -> None:
        at = None if position is None else self._space.point_in(checks.point("viewer", position))
        self._entities.sync()
        if self._state.has_viewer != (at is not None):
            self._state.has_viewer = at is not None
            ranges.recheck_all(self._state)
        if at is not None:
            ranges.move_viewer(self._state, at)
        if self._stream_radius is not None:
            self._statics.stream(at, self._stream_radius)

    @property
    def visible_cells(self) -> frozenset[int] | None:
        """The cells in view; None for all. Entities that were given no cell are always in view."""
        return frozenset(self._state.cells.used.tolist()) if self._state.has_cells else None

    @visible_cells.setter
    def visible_cells(self, cells: Iterable[int] | None) -> None:
        wanted = None if cells is None else frozenset(checks.whole("cell", cell) for cell in cells)
        self._entities.sync()
        if wanted != self.visible_cells:
            table = self._state.cells
            self._state.has_cells, table.count = wanted is not None, 0
            table.extend(len(wanted or ()))
            table.used[:] = sorted(wanted or ())
            ranges.recheck_cells(self._state)

    def load_landblock(self, landblock: AssetId, *, layer: int = 0) -> list[int]:
        """Create the statics of a landblock, such as 0xA9B4, or of a pack's scene, unless they are there already."""
        scene, layer = _scene_id(landblock), checks.layer(layer)
        self._entities.sync()
        self._statics.streamed.discard(scene)
        loaded = self._statics.load(scene, layer)
        self._finish()
        return loaded

    def unload_landblock(self, landblock: AssetId) -> None:
        """Remove the statics of a landblock or scene, with their effects. It need not be loaded."""
        scene = _scene_id(landblock)
        self._entities.sync()
        self._statics.unload(scene)

    @property
    def landblocks(self) -> list[AssetId]:
        """The landblocks and scenes that are loaded."""
        self._entities.sync()
        return list(self._statics.loaded)

    def stream(self, radius: int | None = 1) -> None:
        """From now on keep the landblocks within `radius` of the viewer's loaded; None unloads those and stops."""
        radius = None if radius is None else checks.whole("radius", radius, high=limits.STREAM_RADIUS)
        self._entities.sync()
        self._stream_radius = radius
        at: Any = tuple(self._state.viewer) if self._state.has_viewer else None
        self._statics.stream(at, radius)
