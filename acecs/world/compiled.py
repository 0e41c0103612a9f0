"""Compiled definitions: what each was made from, and which of them other assets would make the same."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from enum import IntEnum
from functools import partial
from typing import Any

import numpy as np

from acecs.assets import AssetId, Assets, ContentError, ScriptTable
from acecs.assets.motions import Motions
from acecs.components.mesh_sources import MeshSource, MeshSources
from acecs.components.tables.runs import Run

MISSING = 0  # The row of content that cannot be used.
SILENT = -1  # The row of an emitter with no mesh, which is normal content and does nothing (rule E10).


class Kind(IntEnum):
    """In the order of the tables of `Usage`."""

    EMITTER = 0
    SCRIPT = 1
    ANIMATION = 2
    SETUP = 3
    MESH = 4
    SPRITE = 5


class Compiled:
    """One definition's rows. They never change, so one that differs in new assets is compiled afresh."""

    __slots__ = ("definition", "inputs", "key", "kind", "labels", "name", "row", "runs", "uses", "value")

    def __init__(self, kind: Kind, name: Any, key: Hashable) -> None:
        self.kind, self.name, self.key, self.row = kind, name, key, MISSING
        self.definition: Any = None
        self.value: Any = MISSING  # What a lookup gives.
        self.inputs: dict[tuple[Any, ...], Any] = {}  # By method of `Assets` and its arguments; None if it failed.
        self.uses: set[Compiled] = set()  # Those that are missing too, since they may appear.
        self.runs: list[Run] = []
        self.labels: list[tuple[dict[Any, Any], Any]] = []  # Its entries in dictionaries, most of them by row.

    def label(self, by_row: dict[Any, Any], row: Hashable, value: object) -> None:
        self.labels.append((by_row, row))
        by_row[row] = value

    def is_same_in(self, assets: Assets) -> bool:
        """Leaving aside those that it uses."""
        for (method, *arguments), old in self.inputs.items():
            try:
                new = getattr(assets, method)(*arguments)
            except ContentError:
                new = None
            if not (new is old or (np.array_equal(new, old) if method == "pixels" else new == old)):
                return False
        return True


class RecordingAssets:
    """Stands in for `Assets`, and notes each answer among the inputs of what is being compiled."""

    def __init__(self, assets: Assets, compiled: Compiled) -> None:
        self._assets, self._inputs = assets, compiled.inputs

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(self._ask, method)

    def _ask(self, method: str, *arguments: Any) -> Any:
        self._inputs[method, *arguments] = None
        answer = self._inputs[method, *arguments] = getattr(self._assets, method)(*arguments)
        return answer


def reach(roots: Iterable[Compiled], links: Callable[[Compiled], set[Compiled]] = lambda it: it.uses) -> set[Compiled]:
    """These, and all that they lead to."""
    found = set(roots)
    waiting = list(found)
    while waiting:
        if new := links(waiting.pop()) - found:
            found |= new
            waiting += new
    return found


class Edition:
    """One `Assets` as a World sees it, from one reload to the next. A snapshot keeps its own."""

    def __init__(self, assets: Assets) -> None:
        self.assets = assets
        self.found: list[dict[Hashable, Compiled]] = [{} for _ in Kind]
        # What the host has asked for by name stays while this lasts, since effects come and go all the time.
        self.kept: list[dict[Hashable, Compiled]] = [{} for _ in Kind]
        self.mesh_sources = MeshSources()
        self.script_tables: dict[AssetId, ScriptTable] = {}
        self.motions: dict[AssetId, Motions] = {}
        self.logged: dict[tuple[str, object], str] = {}  # The cause, if it would fail again.

    def has(self, compiled: Compiled) -> bool:
        return self.found[compiled.kind].get(compiled.key) is compiled

    def forget(self, compiled: Compiled) -> None:
        if self.has(compiled):
            self.kept[compiled.kind].pop(compiled.key, None)
            del self.found[compiled.kind][compiled.key]

    def all_kept(self) -> list[Compiled]:
        return [compiled for lookup in self.kept for compiled in lookup.values()]

    def successor(self, assets: Assets) -> Edition:
        """It shares whatever the new assets would compile to the same rows, and its meshes take their textures."""
        everything = reach(compiled for lookup in self.found for compiled in lookup.values())
        users: defaultdict[Compiled, set[Compiled]] = defaultdict(set)
        for compiled in everything:
            for used in compiled.uses:
                users[used].add(compiled)
        changed = reach((each for each in everything if not each.is_same_in(assets)), users.__getitem__)
        new = Edition(assets)
        new.found, new.kept = (
            [{key: each for key, each in lookup.items() if each not in changed} for lookup in lookups]
            for lookups in (self.found, self.kept)
        )
        new.mesh_sources = self.mesh_sources.copy()
        for mesh in new.found[Kind.MESH].values():
            new.mesh_sources[mesh.row] = MeshSource.shared(mesh.name, assets, mesh.definition)
        return new
