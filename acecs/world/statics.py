"""Statics: scenes and landblocks, loaded by hand or kept loaded around the viewer (rules W1 to W6)."""

import math
from dataclasses import dataclass, field, replace

from acecs.assets import AssetId, Scene
from acecs.assets.base import LANDBLOCK_METRES, Vec3
from acecs.components import checks
from acecs.components.tables.objects import ANYWHERE
from acecs.world.context import collector_paused
from acecs.world.entities import Entities, Placing
from acecs.world.space import in_world, outdoor_cell


@dataclass
class Loaded:
    scenes: dict[AssetId, list[int]] = field(default_factory=dict)  # The statics of each.
    streamed: frozenset[int] = frozenset()  # The others were loaded by hand, and stay.
    radius: int | None = None
    window: tuple[int, int, int] | None = None  # The column, row and radius that `wanted` is for.
    wanted: frozenset[int] = frozenset()


class Statics:
    def __init__(self, entities: Entities) -> None:
        self._entities, self._loaded, self._resets = entities, Loaded(), entities.resets
        self._unfinished: list[int] = []  # Statics that are being made or removed.

    @property
    def scenes(self) -> dict[AssetId, list[int]]:
        if self._resets != self._entities.resets:
            self._loaded.scenes, self._resets = {}, self._entities.resets
        return self._loaded.scenes

    def save(self) -> Loaded:
        return replace(self._loaded, scenes=self.scenes.copy())

    def load(self, saved: Loaded) -> None:
        self._loaded, self._resets = replace(saved, scenes=saved.scenes.copy()), self._entities.resets

    def recover(self) -> None:
        self._entities.despawn_many(self._unfinished, False)
        self._unfinished, self._loaded.window = [], None

    def load_by_hand(self, scene_id: AssetId, layer: int) -> list[int]:
        self._loaded.streamed -= {scene_id}
        self._load_scene(scene_id, layer)
        return [entity for entity in self.scenes.get(scene_id, ()) if entity in self._entities.bindings]

    def _load_scene(self, scene_id: AssetId, layer: int = 0) -> None:
        if scene_id in self.scenes:
            return
        engine = self._entities.engine
        scene = engine.catalog.read("scene", engine.catalog.assets.scene, scene_id)
        if scene is None:
            engine.state.counts.missing += 1
            return
        for error in engine.catalog.assets.skipped_records(scene_id):
            engine.state.counts.missing += 1
            engine.catalog.report("record", str(error), "it is damaged")
        self._place(scene, scene_id if isinstance(scene_id, int) else None, layer)
        self.scenes[scene_id], self._unfinished = self._unfinished, []

    def _place(self, scene: Scene, landblock: int | None, layer: int) -> None:
        entities = self._entities
        with collector_paused():
            for static in scene.statics:
                at, cell = static.position, static.cell or ANYWHERE
                if landblock is not None:
                    at, cell = in_world(at, landblock << 16), static.cell or outdoor_cell(landblock, at)
                placing = Placing(static.setup, entities.engine.catalog.setup(static.setup), cell, True, layer)
                binding = entities.spawn(placing, at, checks.rotation(static.rotation), static.scale, 0)
                self._unfinished.append(binding.entity)

    def unload(self, scene_id: AssetId) -> None:
        if scene_id in (scenes := self.scenes):
            self._unfinished = scenes[scene_id]
            del scenes[scene_id]
            self._entities.despawn_many(self._unfinished, False)
            self._unfinished = []

    def stream(self, radius: int | None, viewer: Vec3 | None) -> None:
        self._loaded.radius = radius
        if radius is None:
            self._keep(frozenset(), None)
        self.follow(viewer)

    def follow(self, viewer: Vec3 | None) -> None:
        """With no viewer, things stay as they are."""
        loaded = self._loaded
        if viewer is None or (radius := loaded.radius) is None:
            return
        window = math.floor(viewer[0] / LANDBLOCK_METRES), math.floor(viewer[1] / LANDBLOCK_METRES), radius
        if window != loaded.window or not loaded.wanted <= self.scenes.keys():
            columns, rows = (range(max(at - radius, 0), min(at + radius, 255) + 1) for at in window[:2])
            self._keep(frozenset(column << 8 | row for column in columns for row in rows), window)

    def _keep(self, wanted: frozenset[int], window: tuple[int, int, int] | None) -> None:
        loaded = self._loaded
        loaded.wanted, loaded.window = wanted, window
        for landblock in sorted(loaded.streamed - wanted):
            self.unload(landblock)
        loaded.streamed = (loaded.streamed & wanted) | (wanted - self.scenes.keys())
        for landblock in sorted(wanted - self.scenes.keys()):
            self._load_scene(landblock)
