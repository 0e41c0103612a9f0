"""The 27 hooks as they are stored, and their conversion to the fields of their definitions."""

from acecs.assets import limits
from acecs.assets.base import INT32_MAX, Fault, check_count
from acecs.assets.dat.cursor import Cursor, Fields, Layout
from acecs.assets.definitions import hooks

_NOTHING = Layout()
_SWITCH = Layout(on="I")
_LABEL = Layout(emitter_id="I")
_RAMP = Layout(start="f", end="f", time="f")
_PART_RAMP = Layout(part="i", start="f", end="f", time="f")
_CREATE = Layout(definition="I", part="i", offset="7f", emitter_id="I")
# By their numbers in DAT files. A hook that is not here is ours alone.
STORED_HOOKS: dict[int, tuple[type[hooks.BaseHook], Layout]] = {
    0: (hooks.NoOp, _NOTHING),
    1: (hooks.Sound, Layout(wave="I")),
    2: (hooks.SoundTable, Layout(sound_type="I")),
    3: (hooks.Attack, Layout(part="i", left_x="f", left_y="f", right_x="f", right_y="f", radius="f", height="f")),
    4: (hooks.AnimationDone, _NOTHING),
    5: (hooks.ReplaceObject, Layout(part="B", gfxobj_id="H")),
    6: (hooks.Ethereal, _SWITCH),
    7: (hooks.TransparentPart, _PART_RAMP),
    8: (hooks.Luminous, _RAMP),
    9: (hooks.LuminousPart, _PART_RAMP),
    10: (hooks.Diffuse, _RAMP),
    11: (hooks.DiffusePart, _PART_RAMP),
    12: (hooks.Scale, Layout(end="f", time="f")),
    13: (hooks.CreateParticle, _CREATE),
    14: (hooks.DestroyParticle, _LABEL),
    15: (hooks.StopParticle, _LABEL),
    16: (hooks.NoDraw, _SWITCH),
    17: (hooks.DefaultScript, _NOTHING),
    18: (hooks.DefaultScriptPart, Layout(part="i")),
    19: (hooks.CallPES, Layout(script="I", pause="f")),
    20: (hooks.Transparent, _RAMP),
    21: (hooks.SoundTweaked, Layout(wave="I", probability="f", priority="f", volume="f")),
    22: (hooks.SetOmega, Layout(omega="3f")),
    23: (hooks.TextureVelocity, Layout(u_speed="f", v_speed="f")),
    24: (hooks.TextureVelocityPart, Layout(part="i", u_speed="f", v_speed="f")),
    25: (hooks.SetLight, _SWITCH),
    26: (hooks.CreateBlockingParticle, _CREATE),
}
HOOK_NUMBERS = {hook_type: number for number, (hook_type, _) in STORED_HOOKS.items()}
RENAMED = {"time": "duration", "definition": "emitter", "emitter_id": "id", "gfxobj_id": "mesh"}
_FIRST_GFXOBJ = 0x01000000


def read_hook(cursor: Cursor) -> Fields:
    cursor.hooks_read += 1
    check_count(cursor.hooks_read, limits.MAX_HOOKS, "hooks")
    number, direction = cursor.unpack("Ii")
    if number not in STORED_HOOKS:
        raise Fault(f"unknown hook type {number} at byte {cursor.position - 8:,}")
    hook = {"type": number, "direction": direction, **cursor.fields(STORED_HOOKS[number][1])}
    if (offset := hook.get("gfxobj_id")) is not None:
        if offset & 0x8000:
            offset = (offset & 0x3FFF) << 16 | cursor.unpack("H")[0]
        hook["gfxobj_id"] = _FIRST_GFXOBJ + offset
    cursor.align()
    return hook


def hook_fields(stored: Fields, time: float = 0.0) -> Fields:
    hook = {RENAMED.get(name, name): value for name, value in stored.items()}
    hook["type"] = STORED_HOOKS[stored["type"]][0].__name__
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
