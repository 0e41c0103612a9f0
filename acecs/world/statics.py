"""Statics: scenes and landblocks, loaded by hand or kept loaded around the viewer (rules W1 to W6)."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from acecs.assets import AssetId, Assets, ContentError, Static
from acecs.assets.base import LANDBLOCK_METRES, Vec3
from acecs.assets.dat.records import FIRST_ROOM
from acecs.components import checks
from acecs.components.collider import Collider
from acecs.components.tables.objects import ANYWHERE
from acecs.jit.collector import collector_paused
from acecs.world.catalog import SetupEntry
from acecs.world.entities import Entities, Placing
from acecs.world.space import in_world, outdoor_cell

# What is loaded as one: a kind of static, and the room that they are in, or None for outdoors.
type Group = tuple[str, int | None]


class Reading(NamedTuple):
    statics: list[tuple[Group, Static]]
    colliders: dict[AssetId, Collider]  # By the Setup of the static that is to carry each.
    errors: tuple[ContentError, ...]


class Selection(NamedTuple):
    """Which of a landblock's statics are wanted."""

    scenery: bool = True
    surroundings: bool = False
    rooms: frozenset[int] | None = None  # None is all.
    outdoors: bool = True

    def read(self, assets: Assets, scene_id: AssetId) -> Reading:
        scene = assets.whole_scene(scene_id) if self.scenery else assets.scene(scene_id)
        kinds, colliders = {"statics": scene.statics, "scenery": scene.scenery if self.scenery else ()}, {}
        if self.surroundings and isinstance(scene_id, int):
            landblock = assets.landblock(scene_id)
            kinds["surroundings"] = landblock.surroundings
            if landblock.ground and landblock.terrain:
                colliders[landblock.ground.setup] = Collider.terrain(landblock.terrain)
        found = [((kind, _room_of(static)), static) for kind, statics in kinds.items() for static in statics or ()]
        return Reading(
            [each for each in found if self._covers(each[0][1])], colliders, assets.skipped_records(scene_id)
        )

    def _covers(self, room: int | None) -> bool:
        return self.outdoors if room is None else self.rooms is None or room in self.rooms


class LoadedScene(NamedTuple):
    entities: tuple[int, ...] = ()
    groups: frozenset[Group] = frozenset()
    selection: Selection | None = None  # The last that was loaded.


def _room_of(static: Static) -> int | None:
    return static.cell if static.cell and static.cell & 0xFFFF >= FIRST_ROOM else None


@dataclass
class Loaded:
    scenes: dict[AssetId, LoadedScene] = field(default_factory=dict)
    streamed: frozenset[int] = frozenset()  # The others were loaded by hand, and stay.
    radius: int | None = None
    selection: Selection = field(default_factory=Selection)  # For streaming.
    window: tuple[int, int, int] | None = None  # The column, row and radius that `wanted` is for.
    wanted: frozenset[int] = frozenset()


class Statics:
    def __init__(self, entities: Entities) -> None:
        self._entities, self._loaded, self._resets = entities, Loaded(), entities.resets
        self._unfinished: list[int] = []  # Statics that are being made or removed.

    @property
    def scenes(self) -> dict[AssetId, LoadedScene]:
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

    def load_by_hand(self, scene_id: AssetId, selection: Selection, layer: int) -> list[int]:
        self._loaded.streamed -= {scene_id}
        self._load_scene(scene_id, selection, layer)
        return [each for each in self.scenes.get(scene_id, LoadedScene()).entities if each in self._entities.bindings]

    def _load_scene(self, scene_id: AssetId, selection: Selection, layer: int) -> None:
        """Add the groups that are wanted and not there yet."""
        before, engine = self.scenes.get(scene_id, LoadedScene()), self._entities.engine
        if before.selection == selection:
            return
        found = engine.catalog.read("scene", partial(selection.read, engine.catalog.assets), scene_id)
        if found is None:
            engine.state.counts.missing += 1
            return
        for error in found.errors:
            engine.state.counts.missing += 1
            engine.catalog.report("record", str(error), "it is damaged")
        added = [static for group, static in found.statics if group not in before.groups]
        self._place(added, scene_id if isinstance(scene_id, int) else None, layer)
        for static, entity in zip(added, self._unfinished, strict=True) if found.colliders else ():
            if collider := found.colliders.pop(static.setup, None):
                self._entities.add(entity, [collider])
        groups = before.groups.union(group for group, _ in found.statics)
        after = LoadedScene((*before.entities, *self._unfinished), groups, selection)
        self.scenes[scene_id], self._unfinished = after, []

    def _place(self, statics: Iterable[Static], landblock: int | None, layer: int) -> None:
        entities = self._entities
        setups: dict[AssetId, SetupEntry] = {}
        with collector_paused():
            for static in statics:
                at, cell = static.position, static.cell or ANYWHERE
                if landblock is not None:
                    at, cell = in_world(at, landblock << 16), static.cell or outdoor_cell(landblock, at)
                if static.setup not in setups:
                    setups[static.setup] = entities.engine.catalog.setup(static.setup, keep=False)
                placing = Placing(static.setup, setups[static.setup], cell, True, layer)
                binding = entities.spawn(placing, at, checks.rotation(static.rotation), static.scale, 0)
                self._unfinished.append(binding.entity)

    def unload(self, scene_id: AssetId) -> None:
        if scene_id in (scenes := self.scenes):
            self._unfinished = list(scenes[scene_id].entities)
            del scenes[scene_id]
            self._entities.despawn_many(self._unfinished, False)
            self._unfinished, self._entities.engine.catalog.store.is_due = [], True

    def stream(self, radius: int | None, selection: Selection, viewer: Vec3 | None) -> None:
        if radius is None or selection != self._loaded.selection:
            self._keep(frozenset(), None)
        self._loaded.radius, self._loaded.selection = radius, selection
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
            self._load_scene(landblock, loaded.selection, 0)
