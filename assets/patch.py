"""Writing what packs have changed into a copy of a portal file."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from acecs.assets.base import AssetId, ContentError, Definition, Fault, UnreadableNow
from acecs.assets.dat import encode
from acecs.assets.dat.call_cycles import runaway_cycles
from acecs.assets.dat.container import CELL, PORTAL, DatFile, Unchanged
from acecs.assets.dat.cursor import Fields
from acecs.assets.dat.source import DatSource
from acecs.assets.dat.writer import write_copy
from acecs.assets.definitions.emitters import EmitterDef
from acecs.assets.definitions.hooks import Sound, SoundTweaked
from acecs.assets.definitions.objects import Scene, Script, Setup
from acecs.assets.definitions.references import could_be_in_dat, references
from acecs.assets.files import check_outputs, replace_file
from acecs.assets.ids import FAMILIES, KINDS, Kind, describe, format_id
from acecs.assets.library import Assets
from acecs.assets.packs.export import as_written
from acecs.assets.packs.pack import SECTIONS, Pack

_ENCODERS: dict[Kind, Callable[[int, Any, Fields | None], bytes]] = {
    "emitter": encode.emitter,
    "script": encode.script,
    "script_table": encode.script_table,
}
_WAVES = 0x0A  # The top byte of their ids.
_REFUSALS_SHOWN = 20


@dataclass
class Patched:
    """What became of each asset of the packs."""

    replaced: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # Landblocks, when there is no cell file to compare them with.


def patch_portal(assets: Assets, path: Path, *, overwrite: bool = False) -> Patched:
    """Write the sources' one portal file to `path`, with their packs' emitters, scripts and script tables in it.

    Raises `ContentError`, and writes nothing, if a pack holds anything else that differs from the game's files,
    or that would break the game. Raises `ValueError` if `path` is a source, and `FileExistsError` if it is another file
    and `overwrite` is not given.
    """
    game = Assets([source for source in assets.sources if isinstance(source, DatSource)])
    files = [source.file for source in game.sources if isinstance(source, DatSource)]
    portal = _only_portal(assets, files)
    check_outputs([path], assets.inputs)
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} exists already")
    with replace_file(path) as draft, Unchanged(files):
        plan = _Plan(assets, game, portal, has_cells=any(file.kind == CELL for file in files))
        write_copy(portal, plan.records, draft)
    return plan.report


def _only_portal(assets: Assets, files: list[DatFile]) -> DatFile:
    portals = [file for file in files if file.kind == PORTAL]
    if len(portals) != 1:
        raise ValueError(f"patching takes one portal file, such as client_portal.dat; the sources have {len(portals)}")
    places = {source.file: place for place, source in enumerate(assets.sources) if isinstance(source, DatSource)}
    packs = [place for place, source in enumerate(assets.sources) if not isinstance(source, DatSource)]
    if not packs or packs[0] < places[portals[0]]:
        raise ValueError("give the portal file, and after it the packs whose changes are to be written")
    return portals[0]


class _Plan:
    def __init__(self, assets: Assets, game: Assets, portal: DatFile, *, has_cells: bool) -> None:
        self._assets, self._game, self._portal, self._has_cells = assets, game, portal, has_cells
        self.records: dict[int, bytes] = {}
        self.report = Patched()
        packs = [source for source in assets.sources if not isinstance(source, DatSource)]
        refusals = []
        winners = {(kind, id): pack for pack in packs for kind in KINDS for id in pack.ids(kind)}
        for (kind, id), pack in winners.items():
            try:
                self._consider(kind, id, pack.get(kind, id)).append(describe(kind, id))
            except Fault as fault:
                refusals.append(f"{pack.name}: {describe(kind, id)}: {fault}.")
        refusals += [f"{cycle}." for cycle in runaway_cycles(self._scripts_reached())]
        if len(refusals) > _REFUSALS_SHOWN:
            refusals[_REFUSALS_SHOWN:] = [f"And {len(refusals) - _REFUSALS_SHOWN:,} more."]
        if refusals:
            raise ContentError("\n".join(["nothing was written.", *refusals]))

    def _consider(self, kind: Kind, id: AssetId, asset: Any) -> list[str]:
        """Note the asset's record if it needs one, and return the list that it is reported in."""
        if kind == "scene" and isinstance(id, int) and not self._has_cells:
            return self.report.left_out
        original = self._original(kind, id)
        if original is not None and _is_unedited(kind, id, asset, original):
            return self.report.unchanged
        if kind not in _ENCODERS:
            raise Fault(
                "only emitters, scripts and script tables can be written, and the game's files do not have this as "
                "the pack does; take it out of the pack"
            )
        if isinstance(asset, EmitterDef) and asset.retail is None:
            raise Fault("the game has only retail emitters; write it with a `retail` table")
        first = FAMILIES[kind] << 24
        if not (isinstance(id, int) and first <= id <= first | 0xFFFF):
            raise Fault(f"the game needs it to have an id from {format_id(first)} to {format_id(first | 0xFFFF)}")
        self._check_references(asset, original)
        stored = None
        with suppress(ContentError):  # A damaged record can be replaced too.
            stored = self._game.record(id)
        self.records[id] = _ENCODERS[kind](id, asset, stored)
        return self.report.replaced if self._game.has(kind, id) else self.report.added

    def _original(self, kind: Kind, id: AssetId) -> Any:
        try:
            if not self._game.has(kind, id):
                return None
            if kind == "texture":
                return self._game.pixels(id)
            return self._game.whole_scene(id) if kind == "scene" else self._game.read(kind, id)
        except UnreadableNow:
            raise
        except ContentError:
            return None

    def _check_references(self, definition: Definition, original: Definition | None) -> None:
        """The game's own records dangle, so only a reference that is new must lead somewhere."""
        known = {(kind, id) for kind, id, _ in references(original)} if original else set()
        for kind, id, place in references(definition):
            if isinstance(id, str):
                raise Fault(f"the game knows {describe(kind, id)} by no name; give it an id", *place)
            if (kind, id) not in known and not self._assets.has(kind, id):
                raise Fault(f"there is no {describe(kind, id)} in the portal file or the packs", *place)
            if (kind, id) not in known and self._as_patched(kind, id) is None:
                raise Fault(f"the portal file's {describe(kind, id)} is damaged", *place)
        known_waves = {wave for _, wave in _waves(original)}
        for index, wave in _waves(definition):
            if wave not in known_waves and not (wave >> 24 == _WAVES and self._portal.find(wave)):
                raise Fault(f"there is no {describe('sound', wave)} in the portal file", "hooks", index, "wave")

    def _as_patched(self, kind: Kind, id: AssetId) -> Definition | None:
        """None if it is missing or damaged."""
        try:
            return self._assets.definition(kind, id) if self._assets.has(kind, id) else None
        except UnreadableNow:
            raise
        except ContentError:
            return None

    def _scripts_reached(self) -> dict[AssetId, Script]:
        """Those that are written, and all that they and the written tables lead to."""
        kinds: tuple[Kind, ...] = ("script", "script_table")
        queue: list[tuple[Kind, AssetId]] = [(k, id) for id in self.records for k in kinds if FAMILIES[k] == id >> 24]
        seen, scripts = set(queue), {}
        for kind, id in queue:
            definition = self._as_patched(kind, id)
            if isinstance(definition, Script):
                scripts[id] = definition
            for target_kind, target, _ in references(definition) if definition else ():
                if target_kind == "script" and (target_kind, target) not in seen:
                    seen.add((target_kind, target))
                    queue.append((target_kind, target))
        return scripts


def _waves(definition: Definition | None) -> Iterator[tuple[int, int]]:
    """The place and the id of each numbered sound of a script, but 0."""
    for index, hook in enumerate(definition.hooks if isinstance(definition, Script) else ()):
        if isinstance(hook, Sound | SoundTweaked) and isinstance(hook.wave, int) and hook.wave:
            yield index, hook.wave


def _is_unedited(kind: Kind, id: AssetId, asset: Any, original: Any) -> bool:
    if kind == "texture":
        return np.array_equal(asset, original)
    # A pack that leaves these out says nothing about them.
    if isinstance(asset, Setup) and asset.motion_table is None:
        original = replace(original, motion_table=None)
    if isinstance(asset, Scene) and asset.scenery is None:
        original = replace(original, scenery=None)
    if asset == original:
        return True
    # Exporting turns a reference that no file could answer into 0.
    cleared: dict[tuple[Kind, AssetId], AssetId] = {
        (each, target): 0 for each, target, _ in references(original) if not could_be_in_dat(each, target)
    }
    sections: dict[str, Any] = {SECTIONS[kind]: {id: as_written(original, cleared)}}
    return bool(cleared) and bool(asset == Pack(**sections).get(kind, id))
