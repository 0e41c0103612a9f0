"""Finding the assets that a definition refers to."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from acecs.assets.base import AssetId, Definition
from acecs.assets.definitions.emitters import CHILD_FIELDS
from acecs.assets.definitions.hooks import CallOne
from acecs.assets.definitions.meshes import Mesh
from acecs.assets.definitions.objects import Pose, ScriptTable
from acecs.assets.ids import FAMILIES, STAND_INS, Kind

# A field of one of these names refers to the same kind in every definition.
REFERENCE_FIELDS: dict[str, Kind] = {
    "mesh": "mesh",
    "shape_mesh": "mesh",
    "emitter": "emitter",
    **dict.fromkeys(CHILD_FIELDS, "emitter"),
    "script": "script",
    "setup": "setup",
    "texture": "texture",
    "default_script": "script",
    "default_animation": "animation",
    "script_table": "script_table",
    "motion_table": "motion_table",
    "animation": "animation",
}
_NESTING_FIELDS = ("hooks", "frames", "parts", "surfaces", "levels", "statics", "scenery", "cycles", "links", "clips")


class Reference(NamedTuple):
    kind: Kind
    id: AssetId
    place: tuple[int | str, ...]


def references(definition: Definition, place: tuple[int | str, ...] = ()) -> Iterator[Reference]:
    """Each id in the definition but 0, with the path to it from `place`."""
    if isinstance(definition, ScriptTable):
        for number, rows in definition.types.items():
            for index, row in enumerate(rows):
                yield from references(row, (*place, str(number), index))
    if isinstance(definition, CallOne):
        yield from (Reference("script", id, (*place, "scripts", n)) for n, id in enumerate(definition.scripts) if id)
    referring, nesting = _fields(type(definition))
    for name in referring:
        if id := getattr(definition, name):
            yield Reference(REFERENCE_FIELDS[name], id, (*place, name))
    for name in nesting:
        for index, item in enumerate(getattr(definition, name) or ()):
            yield from references(item, (*place, name, index))


def serving_kinds(kind: Kind) -> tuple[Kind, ...]:
    """The kinds of asset that can answer a reference to this kind, best first."""
    return (kind, STAND_INS[kind]) if kind in STAND_INS else (kind,)


def could_be_in_dat(kind: Kind, id: AssetId) -> bool:
    """Whether some portal file could answer the reference."""
    return isinstance(id, int) and any(FAMILIES.get(serving) == id >> 24 for serving in serving_kinds(kind))


@cache
def _fields(cls: type[Definition]) -> tuple[list[str], list[str]]:
    # A pose's parts are bare frames, and an animation has very many.
    names = ("hooks",) if cls is Pose else cls.__struct_fields__
    names = tuple(name for name in names if (cls, name) != (Mesh, "frames"))  # That is a count.
    return [name for name in names if name in REFERENCE_FIELDS], [name for name in names if name in _NESTING_FIELDS]
