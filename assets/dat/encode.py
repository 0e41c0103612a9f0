"""Turning emitters, scripts and script tables back into records (rule X2).

Each function takes the record that is being replaced, if there is one, and keeps what a definition does not carry.
"""

import struct
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import asdict, replace

from acecs.assets.base import IDENTITY, Fault
from acecs.assets.dat import convert
from acecs.assets.dat.cursor import Cursor, Fields
from acecs.assets.dat.hook_records import HOOK_NUMBERS, RENAMED, STORED_HOOKS, hook_fields
from acecs.assets.dat.records import EMITTER
from acecs.assets.definitions import hooks
from acecs.assets.definitions.emitters import MOTION_VECTORS, EmitterDef
from acecs.assets.definitions.objects import Script, ScriptTable

_MISREAD_BY_SERVERS = (hooks.NoOp, hooks.ReplaceObject)  # Neither does anything.
# Ways to know an edited hook again, surest first.
_LIKENESSES: tuple[Callable[[hooks.CreateParticle], object], ...] = (
    lambda hook: hook,
    lambda hook: replace(hook, time=0.0),
    lambda hook: (hook.emitter, hook.id, hook.part),
    lambda hook: hook.id or (hook.emitter,),
    lambda hook: hook.emitter,
)


def emitter(id: int, definition: EmitterDef, original: Fields | None) -> bytes:
    retail = definition.retail
    assert retail is not None
    if definition.mesh is None:
        raise Fault("the game has no default mesh; give the id of one in the portal file", "mesh")
    if retail.particle_type not in MOTION_VECTORS and retail.particle_type != (original or {}).get("particle_type"):
        raise Fault("the game's motion laws are 1 to 12", "retail", "particle_type")
    software_mesh = original["gfxobj_id"] if original else definition.mesh
    fields = {"reserved": 0, "gfxobj_id": software_mesh, "hw_gfxobj_id": definition.mesh, **asdict(retail)}
    return struct.pack("<I", id) + EMITTER.pack(_keeping_stored_values(fields, original) if original else fields)


def _keeping_stored_values(fields: Fields, original: Fields) -> Fields:
    """Reading holds some values in range and drops junk. Those that were not edited go back as they were."""
    with suppress(Fault):
        before = convert.emitter(original).retail
        assert before is not None
        kept = fields | {name: original[name] for name, value in asdict(before).items() if value == fields[name]}
        if _as_read(kept) == _as_read(fields):  # Not if an edit has brought junk into use.
            return kept
    return fields


def _as_read(fields: Fields) -> EmitterDef:
    return convert.emitter(Cursor(EMITTER.pack(fields)).fields(EMITTER))


def script(id: int, definition: Script, original: Fields | None) -> bytes:
    rotations = _rotations(definition, original["entries"] if original else [])
    written = [
        (hook, rotations.get(index, IDENTITY))
        for index, hook in enumerate(definition.hooks)
        if not isinstance(hook, _MISREAD_BY_SERVERS)
    ]
    written.sort(key=lambda each: each[0].time)
    length = max((hook.time for hook in definition.hooks), default=0.0)
    if length > (written[-1][0].time if written else 0.0):
        written.append((hooks.StopParticle(time=length, id=0), IDENTITY))  # It does nothing but keep the length.
    return struct.pack("<2I", id, len(written)) + b"".join(_hook(*each) for each in written)


def _rotations(definition: Script, entries: list[Fields]) -> dict[int, tuple[float, ...]]:
    """The stored rotation of each hook that starts an emitter, by the hook's place in the definition."""
    edited = {index: hook for index, hook in enumerate(definition.hooks) if isinstance(hook, hooks.CreateParticle)}
    stored = []
    for entry in entries:
        if "offset" in entry["hook"]:
            with suppress(Fault):
                hook = convert.checked({"hooks": [hook_fields(entry["hook"], entry["time"])]}, Script).hooks[0]
                assert isinstance(hook, hooks.CreateParticle)
                stored.append((hook, entry["hook"]["offset"][3:]))
    left, rotations = dict(enumerate(stored)), {}
    for likeness in _LIKENESSES:
        alike: dict[object, list[int]] = {}
        for number, (hook, _) in reversed(left.items()):
            alike.setdefault(likeness(hook), []).append(number)
        for index, hook in edited.items():
            if index not in rotations and (numbers := alike.get(likeness(hook))):
                rotations[index] = left.pop(numbers.pop())[1]
    unmatched = [index for index in edited if index not in rotations]
    if len(unmatched) == len(left):  # None was added or removed, so the rest were given other emitters.
        rotations |= {index: rotation for index, (_, rotation) in zip(unmatched, left.values(), strict=True)}
    return rotations


def _hook(hook: hooks.BaseHook, rotation: tuple[float, ...]) -> bytes:
    number = HOOK_NUMBERS.get(type(hook))
    if number is None:
        raise Fault(f"the game has no {type(hook).__name__} hook")
    _, layout = STORED_HOOKS[number]
    fields = {name: getattr(hook, RENAMED.get(name, name)) for name, _ in layout.places}
    if isinstance(fields.get("wave"), str):
        raise Fault(f"the game knows sounds by id, not by a name such as {fields['wave']!r}")
    if "offset" in fields:
        fields["offset"] = (*fields["offset"], *rotation)
    return struct.pack("<dIi", hook.time, number, hook.direction) + layout.pack(fields)


def script_table(id: int, definition: ScriptTable, original: Fields | None) -> bytes:
    pieces = [struct.pack("<2I", id, len(definition.types))]
    for key, rows in definition.types.items():
        pieces += [struct.pack("<2I", key, len(rows)), *(struct.pack("<fI", row.threshold, row.script) for row in rows)]
    return b"".join(pieces)
