"""The 27 hooks as they are stored, and their conversion to the fields of their definitions."""

from acecs.assets import limits
from acecs.assets.base import INT32_MAX, Fault, check_count
from acecs.assets.dat.cursor import Cursor, Fields, Layout
from acecs.assets.definitions.hooks import HOOK_TYPES

_NOTHING = Layout()
_SWITCH = Layout(on="I")
_LABEL = Layout(emitter_id="I")
_RAMP = Layout(start="f", end="f", time="f")
_PART_RAMP = Layout(part="i", start="f", end="f", time="f")
_CREATE = Layout(definition="I", part="i", offset="7f", emitter_id="I")
PAYLOADS = {
    "NoOp": _NOTHING,
    "Sound": Layout(wave="I"),
    "SoundTable": Layout(sound_type="I"),
    "Attack": Layout(part="i", left_x="f", left_y="f", right_x="f", right_y="f", radius="f", height="f"),
    "AnimationDone": _NOTHING,
    "ReplaceObject": Layout(part="B", gfxobj_id="H"),
    "Ethereal": _SWITCH,
    "TransparentPart": _PART_RAMP,
    "Luminous": _RAMP,
    "LuminousPart": _PART_RAMP,
    "Diffuse": _RAMP,
    "DiffusePart": _PART_RAMP,
    "Scale": Layout(end="f", time="f"),
    "CreateParticle": _CREATE,
    "DestroyParticle": _LABEL,
    "StopParticle": _LABEL,
    "NoDraw": _SWITCH,
    "DefaultScript": _NOTHING,
    "DefaultScriptPart": Layout(part="i"),
    "CallPES": Layout(script="I", pause="f"),
    "Transparent": _RAMP,
    "SoundTweaked": Layout(wave="I", probability="f", priority="f", volume="f"),
    "SetOmega": Layout(omega="3f"),
    "TextureVelocity": Layout(u_speed="f", v_speed="f"),
    "TextureVelocityPart": Layout(part="i", u_speed="f", v_speed="f"),
    "SetLight": _SWITCH,
    "CreateBlockingParticle": _CREATE,
}
RENAMED = {"time": "duration", "definition": "emitter", "emitter_id": "id", "gfxobj_id": "mesh"}
_FIRST_GFXOBJ = 0x01000000


def read_hook(cursor: Cursor) -> Fields:
    cursor.hooks_read += 1
    check_count(cursor.hooks_read, limits.MAX_HOOKS, "hooks")
    number, direction = cursor.unpack("Ii")
    if number >= len(HOOK_TYPES):
        raise Fault(f"unknown hook type {number} at byte {cursor.position - 8:,}")
    hook = {"type": number, "direction": direction, **cursor.fields(PAYLOADS[HOOK_TYPES[number].__name__])}
    if (offset := hook.get("gfxobj_id")) is not None:
        if offset & 0x8000:
            offset = (offset & 0x3FFF) << 16 | cursor.unpack("H")[0]
        hook["gfxobj_id"] = _FIRST_GFXOBJ + offset
    cursor.align()
    return hook


def hook_fields(stored: Fields, time: float = 0.0) -> Fields:
    hook = {RENAMED.get(name, name): value for name, value in stored.items()}
    hook["type"] = HOOK_TYPES[stored["type"]].__name__
    hook["time"] = time
    if "offset" in hook:
        hook["offset"] = hook["offset"][:3]  # Its rotation has no effect (rule E2).
    if "on" in hook:
        hook["on"] = bool(hook["on"])
    if "part" in hook:
        hook["part"] = part_index(hook["part"])
    for name in hook.keys() & {"duration", "pause"}:
        hook[name] = seconds(hook[name])
    return hook


def part_index(stored: int) -> int:
    """The game reads an index as unsigned, so one below -1 is past the last part (rule P5)."""
    return stored if stored >= -1 else INT32_MAX


def seconds(stored: float) -> float:
    """Hold a span in range where that changes nothing: below zero acts as zero, and decades as for ever."""
    return min(max(stored, 0.0), limits.MAX_SECONDS)
