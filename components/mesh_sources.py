"""What each mesh index stands for. It may come from any assets that a World has had."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Protocol
from weakref import WeakValueDictionary

from acecs.assets import AssetId, Mesh
from acecs.assets.images import Pixels


class MeshAssets(Protocol):
    """What a mesh needs of `Assets`: its levels of detail and its textures."""

    def mesh(self, id: AssetId, /) -> Mesh: ...
    def pixels(self, texture: AssetId, /) -> Pixels: ...


class MeshSource:
    """One mesh, and the `assets` that have its textures and levels. What it gives never changes.

    So a renderer can keep what it makes of one in a `WeakKeyDictionary`, which lets that go at the right time.
    """

    __slots__ = ("__weakref__", "_definition", "assets", "name")

    def __init__(self, name: AssetId | None, assets: MeshAssets, definition: Mesh | None = None) -> None:
        self.name, self.assets, self._definition = name, assets, definition

    @classmethod
    def shared(cls, name: AssetId | None, assets: MeshAssets, definition: Mesh | None = None) -> MeshSource:
        """The same object for all Worlds of these assets, so that a renderer loads it once."""
        source = _shared.get((id(assets), name))
        if source is None or (definition and source._definition not in (None, definition)):  # A DAT was overwritten.
            source = _shared[id(assets), name] = cls(name, assets)
        source._definition = source._definition or definition
        return source

    @property
    def definition(self) -> Mesh:
        """Raises `ContentError` if it is missing or damaged."""
        return self._definition or (Mesh() if self.name is None else self.assets.mesh(self.name))


_shared: WeakValueDictionary[tuple[int, AssetId | None], MeshSource] = WeakValueDictionary()


class MeshSources:
    """The source of each mesh index; None for an index that is not in use."""

    def __init__(self) -> None:
        self.version = 0
        self._sources: dict[int, tuple[int, MeshSource | None]] = {}  # With the version that set each, oldest first.

    def __getitem__(self, index: int) -> MeshSource | None:
        return self._sources.get(index, (0, None))[1]

    def __setitem__(self, index: int, source: MeshSource | None) -> None:
        self.version += 1
        self._sources.pop(index, None)
        self._sources[index] = self.version, source

    __iter__ = None  # Any index has an answer, so Python's own way would never end.

    def changed_since(self, version: int) -> Iterator[int]:
        return takewhile(lambda index: self._sources[index][0] > version, reversed(self._sources))

    def copy(self) -> MeshSources:
        twin = MeshSources()
        twin.version, twin._sources = self.version, self._sources.copy()
        return twin
