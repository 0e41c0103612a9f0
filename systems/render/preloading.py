"""Finding the meshes that effects may show, and loading them before they are seen."""

from collections.abc import Sequence
from contextlib import suppress

from acecs.assets import AssetId, Assets, ContentError
from acecs.assets.dat.source import DatSource
from acecs.assets.definitions.references import references, serving_kinds
from acecs.assets.ids import Kind

_SHOWING: tuple[Kind, ...] = ("script", "emitter", "setup", "scene", "script_table", "mesh")


def meshes_of(assets: Assets, names: Sequence[AssetId]) -> list[AssetId | None]:
    """Those that the named assets lead to; with no name, all that packs have. None is the default mesh."""
    if not names:
        packs = [source for source in assets.sources if not isinstance(source, DatSource)]
        return [None, *dict.fromkeys(id for pack in packs for id in pack.ids("mesh"))]
    reached: list[tuple[Kind, AssetId]] = []
    for name in names:
        _, id = assets.find(name, _SHOWING)
        reached += [(kind, id) for kind in _SHOWING if assets.has(kind, id)]
    seen = set(reached)
    for kind, id in reached:  # It grows as it is read.
        with suppress(ContentError):  # The world reports it, if it is ever played.
            for reference in references(assets.definition(kind, id)):
                found = {(each, reference.id) for each in serving_kinds(reference.kind) if each != "texture"}
                reached += sorted(each for each in found - seen if assets.has(*each))
                seen |= found
    return [None, *(id for kind, id in reached if kind == "mesh")]
