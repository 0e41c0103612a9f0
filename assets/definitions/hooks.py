"""The hooks that scripts and animations share: the game's 27, in its order, and then our own."""

# mypy: disable-error-code="assignment"

from typing import Annotated, get_args

from msgspec import Meta

from acecs.assets import limits
from acecs.assets.base import INT32_MAX, ZERO, AssetId, Definition, PartIndex, Real, Seconds, Unsigned
from acecs.assets.definitions.names import Direction
from acecs.assets.definitions.spellings import AnyList, Vector

Label = Annotated[Unsigned, "The `id` that the emitter was created with."]
Wave = Annotated[AssetId, "The sound. Only the host gives it a meaning."]
Scroll = Annotated[Real, "Widths or heights of the texture a second."]
WedgeEdge = Annotated[Real, "A component of the direction of one edge of the wedge."]
Switch = Annotated[bool, "True sets it and false clears it."]


class BaseHook(Definition, frozen=True, kw_only=True, tag=True, tag_field="type"):
    """What every hook has."""

    time: Annotated[Seconds, "Seconds from the start of its script. Animations ignore it."] = 0.0
    direction: Annotated[
        int,
        Meta(ge=-INT32_MAX - 1, le=INT32_MAX),
        Direction,
        "In an animation: 0 both ways, 1 forward only, -1 backward only. Scripts ignore it.",
    ] = 0


class Ramp(BaseHook, frozen=True, kw_only=True):
    """Drive a value from `start` to `end`."""

    start: Annotated[Real, "The value when the hook fires."] = 0.0
    end: Annotated[Real, "The value that is reached, and stays."] = 0.0
    duration: Annotated[Seconds, "Seconds; 0 applies `end` at once."] = 0.0


class NoOp(BaseHook, frozen=True, kw_only=True):
    """Do nothing. It can give a script its length."""


class Sound(BaseHook, frozen=True, kw_only=True):
    """Ask the host to play a sound."""

    wave: Wave


class SoundTable(BaseHook, frozen=True, kw_only=True):
    """Ask the host to play a sound from the object's sound table."""

    sound_type: Annotated[Unsigned, "A key of the object's sound table."]


class Attack(BaseHook, frozen=True, kw_only=True):
    """Tell the host that a blow lands now, within this wedge."""

    part: PartIndex = -1
    left_x: WedgeEdge = 0.0
    left_y: WedgeEdge = 0.0
    right_x: WedgeEdge = 0.0
    right_y: WedgeEdge = 0.0
    radius: Annotated[Real, "The reach of the blow."] = 0.0
    height: Annotated[Real, "The height of the blow."] = 0.0


class AnimationDone(BaseHook, frozen=True, kw_only=True):
    """Ignored in content: the engine reports the end of a clip by itself."""


class ReplaceObject(BaseHook, frozen=True, kw_only=True):
    """Read and never acted on, as in retail."""

    part: PartIndex = 0
    mesh: Annotated[AssetId, "The mesh that the part would take."] = 0


class Ethereal(BaseHook, frozen=True, kw_only=True):
    """Set or clear the no-collision flag."""

    on: Switch = True


class TransparentPart(Ramp, frozen=True, kw_only=True):
    """Ramp one part's translucency."""

    part: PartIndex


class Luminous(Ramp, frozen=True, kw_only=True):
    """Ramp every part's luminosity."""


class LuminousPart(Ramp, frozen=True, kw_only=True):
    """Ramp one part's luminosity."""

    part: PartIndex


class Diffuse(Ramp, frozen=True, kw_only=True):
    """Ramp every part's diffuse factor."""


class DiffusePart(Ramp, frozen=True, kw_only=True):
    """Ramp one part's diffuse factor."""

    part: PartIndex


class Scale(BaseHook, frozen=True, kw_only=True):
    """Ramp the object's scale from its present value."""

    end: Annotated[Real, "The value that is reached, and stays."] = 1.0
    duration: Annotated[Seconds, "Seconds; 0 applies `end` at once."] = 0.0


class CreateParticle(BaseHook, frozen=True, kw_only=True):
    """Start an emitter on the entity, in place of any that has the same `id`."""

    emitter: Annotated[AssetId, "The emitter to start."]
    part: PartIndex = -1
    offset: Annotated[Vector, "Metres, in the part's frame."] = ZERO
    id: Annotated[Unsigned, "A label for StopParticle and DestroyParticle; 0 is anonymous."] = 0


class DestroyParticle(BaseHook, frozen=True, kw_only=True):
    """Remove an emitter and its particles at once."""

    id: Label


class StopParticle(BaseHook, frozen=True, kw_only=True):
    """End an emitter's births; its particles live on."""

    id: Label


class NoDraw(BaseHook, frozen=True, kw_only=True):
    """Hide or show every part."""

    on: Switch = True


class DefaultScript(BaseHook, frozen=True, kw_only=True):
    """Play the type and intensity that the server named as the object's default."""


class DefaultScriptPart(BaseHook, frozen=True, kw_only=True):
    """Have the first child attached at this part play its own default."""

    part: PartIndex


class CallPES(BaseHook, frozen=True, kw_only=True):
    """Queue another script."""

    script: Annotated[AssetId, "The script to queue."]
    pause: Annotated[Seconds, "The call waits a random time of up to this many seconds."] = 0.0


class Transparent(Ramp, frozen=True, kw_only=True):
    """Ramp every part's translucency."""


class SoundTweaked(BaseHook, frozen=True, kw_only=True):
    """Ask the host to play a sound, with this probability."""

    wave: Wave
    probability: Annotated[Real, "The chance that it plays, from 0 to 1."] = 1.0
    priority: Annotated[Real, "Its rank among competing sounds."] = 0.0
    volume: Annotated[Real, "1 is full volume."] = 1.0


class SetOmega(BaseHook, frozen=True, kw_only=True):
    """Replace the object's angular velocity."""

    omega: Annotated[Vector, "Radians a second; for a static, radians a tick."] = ZERO


class TextureVelocity(BaseHook, frozen=True, kw_only=True):
    """Scroll the texture of every part's mesh."""

    u_speed: Scroll = 0.0
    v_speed: Scroll = 0.0


class TextureVelocityPart(BaseHook, frozen=True, kw_only=True):
    """Scroll the texture of one part's mesh."""

    part: PartIndex
    u_speed: Scroll = 0.0
    v_speed: Scroll = 0.0


class SetLight(BaseHook, frozen=True, kw_only=True):
    """Tell the host to turn the Setup's lights on or off."""

    on: Switch = True


class CreateBlockingParticle(CreateParticle, frozen=True, kw_only=True):
    """Start an emitter, unless one with the same `id` is still there."""


class CallOne(BaseHook, frozen=True, kw_only=True):
    """Queue one of some scripts, chosen at random."""

    scripts: Annotated[
        AnyList[tuple[AssetId, ...]],
        Meta(min_length=1, max_length=limits.MAX_CHOICES),
        "Each is as likely, so repeat one to favour it. 0 is none.",
    ]

    @property
    def calls(self) -> list[CallPES]:
        """What it chooses between."""
        return [CallPES(script=script) for script in self.scripts]


Hook = (
    NoOp
    | Sound
    | SoundTable
    | Attack
    | AnimationDone
    | ReplaceObject
    | Ethereal
    | TransparentPart
    | Luminous
    | LuminousPart
    | Diffuse
    | DiffusePart
    | Scale
    | CreateParticle
    | DestroyParticle
    | StopParticle
    | NoDraw
    | DefaultScript
    | DefaultScriptPart
    | CallPES
    | Transparent
    | SoundTweaked
    | SetOmega
    | TextureVelocity
    | TextureVelocityPart
    | SetLight
    | CreateBlockingParticle
    | CallOne
)
Hooks = Annotated[tuple[Hook, ...], Meta(max_length=limits.MAX_HOOKS)]
HOOK_TYPES: tuple[type[BaseHook], ...] = get_args(Hook)
