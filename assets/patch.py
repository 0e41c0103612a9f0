"""Writing what packs have changed into a copy of a portal file."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from acecs.assets.base import AssetId, ContentError, Definition, Fault, UnreadableNow
from acecs.assets.dat import encode
from acecs.assets.dat.container import CELL, PORTAL, DatFile, Unchanged
from acecs.assets.dat.cursor import Fields
from acecs.assets.dat.source import DatSource
from acecs.assets.dat.writer import write_copy
from acecs.assets.definitions.emitters import EmitterDef
from acecs.assets.definitions.objects import Scene, Setup
from acecs.assets.definitions.references import could_be_in_dat, references
from acecs.assets.files import replace_file
from acecs.assets.ids import FAMILIES, KINDS, Kind, describe, format_id
from acecs.assets.library import Assets
from acecs.assets.packs.export import as_written
from acecs.assets.packs.pack import SECTIONS, Pack

_ENCODERS: dict[Kind, Callable[[int, Any, Fields | None], bytes]] = {
    "emitter": encode.emitter,
    "script": encode.script,
    "script_table": encode.script_table,
}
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

    Raises `ContentError`, and writes nothing, if a pack holds anything else that differs from the game's files.
    """
    game = Assets([source for source in assets.sources if isinstance(source, DatSource)])
    files = [source.file for source in game.sources if isinstance(source, DatSource)]
    portal = _only_portal(assets, files)
    if path.exists():
        if any(path.samefile(source) for source in (*assets.files, *(file.path for file in files))):
            raise ValueError(f"{path} is one of the sources, which are never changed; write to another file")
        if not overwrite:
            raise FileExistsError(f"{path} exists already")
    with replace_file(path) as draft, Unchanged(files):
        plan = _Plan(assets, game, has_cells=any(file.kind == CELL for file in files))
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
    def __init__(self, assets: Assets, game: Assets, *, has_cells: bool) -> None:
        self._assets, self._game, self._has_cells = assets, game, has_cells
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
