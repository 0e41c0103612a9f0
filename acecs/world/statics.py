"""Statics: scenes and landblocks, loaded by hand or kept loaded around the viewer (rules W1 to W6)."""

import math

from acecs.assets import AssetId, Scene
from acecs.assets.base import LANDBLOCK_METRES, Vec3
from acecs.components import checks
from acecs.components.tables.objects import ANYWHERE
from acecs.world.context import collector_paused
from acecs.world.entities import Entities
from acecs.world.space import in_world, outdoor_cell


class Statics:
    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        self.loaded = entities.scenes
        self.streamed: set[int] = set()  # The others were loaded by hand, and stay.
        self._wanted: set[int] = set()
        self._window: tuple[int, int, int] | None = None

    def load(self, scene_id: AssetId, layer: int = 0) -> list[int]:
        if scene_id not in self.loaded:
            engine = self._entities.engine
            scene = engine.catalog.read("scene", engine.catalog.assets.scene, scene_id)
            if scene is None:
                engine.state.counts.missing += 1
                return []
            for error in engine.catalog.assets.skipped_records(scene_id):
                engine.state.counts.missing += 1
                engine.catalog.report("record", str(error), "it is damaged")
            self.loaded[scene_id] = self._place(scene, scene_id if isinstance(scene_id, int) else None, layer)
        return [entity for entity in self.loaded[scene_id] if entity in self._entities.links]

    def _place(self, scene: Scene, landblock: int | None, layer: int) -> list[int]:
        entities, made = self._entities, []
        with entities.context, collector_paused():
            for static in scene.statics:
                at, cell = static.position, static.cell or ANYWHERE
                if landblock is not None:
                    at, cell = in_world(at, landblock << 16), static.cell or outdoor_cell(landblock, at)
                entry, rotation = entities.engine.catalog.setup(static.setup), checks.rotation(static.rotation)
                link = entities.spawn(static.setup, entry, at, rotation, static.scale, 0, cell, True, layer)
                made.append(link.entity)
        return made

    def unload(self, scene_id: AssetId) -> None:
        with self._entities.context:
            for entity in self.loaded.pop(scene_id, ()):
                self._entities.despawn(entity, False)

    def stream(self, viewer: Vec3 | None, radius: int | None) -> None:
        """With no radius, unload what was streamed. With no viewer, leave things as they are."""
        window = None
        if radius is not None:
            if viewer is None:
                return
            window = math.floor(viewer[0] / LANDBLOCK_METRES), math.floor(viewer[1] / LANDBLOCK_METRES), radius
        if window == self._window and self._wanted <= self.loaded.keys():
            return
        self._window, wanted = window, set()
        if window:
            columns, rows = (range(max(at - window[2], 0), min(at + window[2], 255) + 1) for at in window[:2])
            wanted = {column << 8 | row for column in columns for row in rows}
        self._wanted = wanted
        for landblock in sorted(self.streamed - wanted):
            self.unload(landblock)
            self.streamed.remove(landblock)
        for landblock in sorted(wanted - self.loaded.keys()):
            self.load(landblock)
            self.streamed.add(landblock)
