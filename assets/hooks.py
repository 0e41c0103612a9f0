"""The 27 hooks that scripts and animations share."""

from typing import TypeAlias, get_args

from acecs.assets.base import ZERO, AssetId, Definition, Vec3


class BaseHook(Definition, frozen=True, kw_only=True, tag=True, tag_field="type"):
    """What every hook has."""

    time: float = 0.0  # Seconds from the start of its script. Animations ignore it.
    direction: int = 0  # In an animation: 0 both ways, 1 forward only, -1 backward only. Scripts ignore it.


class Ramp(BaseHook, frozen=True, kw_only=True):
    """Drive a value from `start` to `end` (rule H1)."""

    start: float = 0.0
    end: float = 0.0
    duration: float = 0.0  # Seconds; 0 applies `end` at once.


class NoOp(BaseHook, frozen=True, kw_only=True):
    """Do nothing. It can give a script its length."""


class Sound(BaseHook, frozen=True, kw_only=True):
    """Ask the host to play a sound."""

    wave: AssetId  # Only the host gives it a meaning.


class SoundTable(BaseHook, frozen=True, kw_only=True):
    """Ask the host to play a sound from the object's sound table."""

    sound_type: int


class Attack(BaseHook, frozen=True, kw_only=True):
    """Tell the host that a blow lands now, within this wedge."""

    part: int = -1
    left_x: float = 0.0
    left_y: float = 0.0
    right_x: float = 0.0
    right_y: float = 0.0
    radius: float = 0.0
    height: float = 0.0


class AnimationDone(BaseHook, frozen=True, kw_only=True):
    """Ignored in content: the engine reports the end of a clip by itself."""


class ReplaceObject(BaseHook, frozen=True, kw_only=True):
    """Read and never acted on, as in retail."""

    part: int = 0
    mesh: AssetId = 0


class Ethereal(BaseHook, frozen=True, kw_only=True):
    """Set or clear the no-collision flag."""

    on: bool = True


class TransparentPart(Ramp, frozen=True, kw_only=True):
    """Ramp one part's translucency."""

    part: int


class Luminous(Ramp, frozen=True, kw_only=True):
    """Ramp every part's luminosity."""


class LuminousPart(Ramp, frozen=True, kw_only=True):
    """Ramp one part's luminosity."""

    part: int


class Diffuse(Ramp, frozen=True, kw_only=True):
    """Ramp every part's diffuse factor."""


class DiffusePart(Ramp, frozen=True, kw_only=True):
    """Ramp one part's diffuse factor."""

    part: int


class Scale(BaseHook, frozen=True, kw_only=True):
    """Ramp the object's scale from its present value."""

    end: float = 1.0
    duration: float = 0.0


class CreateParticle(BaseHook, frozen=True, kw_only=True):
    """Start an emitter on the entity, in place of any that has the same `id`."""

    emitter: AssetId
    part: int = -1  # -1 is the entity's own frame.
    offset: Vec3 = ZERO  # Metres, in the part's frame.
    id: int = 0  # A label for StopParticle and DestroyParticle; 0 is anonymous.


class DestroyParticle(BaseHook, frozen=True, kw_only=True):
    """Remove an emitter and its particles at once."""

    id: int


class StopParticle(BaseHook, frozen=True, kw_only=True):
    """End an emitter's births; its particles live on."""

    id: int


class NoDraw(BaseHook, frozen=True, kw_only=True):
    """Hide or show every part."""

    on: bool = True


class DefaultScript(BaseHook, frozen=True, kw_only=True):
    """Play the type and intensity that the server named as the object's default (rule S10)."""


class DefaultScriptPart(BaseHook, frozen=True, kw_only=True):
    """Have the first child attached at this part play its own default."""

    part: int


class CallPES(BaseHook, frozen=True, kw_only=True):
    """Queue another script (rules S5 and S6)."""

    script: AssetId
    pause: float = 0.0  # The call waits a random time of up to this many seconds.


class Transparent(Ramp, frozen=True, kw_only=True):
    """Ramp every part's translucency."""


class SoundTweaked(BaseHook, frozen=True, kw_only=True):
    """Ask the host to play a sound, with this probability."""

    wave: AssetId
    probability: float = 1.0
    priority: float = 0.0
    volume: float = 1.0


class SetOmega(BaseHook, frozen=True, kw_only=True):
    """Replace the object's angular velocity (rule A7)."""

    omega: Vec3 = ZERO  # Radians a second; for a static, radians a tick.


class TextureVelocity(BaseHook, frozen=True, kw_only=True):
    """Scroll the texture of every part's mesh (rule H5)."""

    u_speed: float = 0.0
    v_speed: float = 0.0


class TextureVelocityPart(BaseHook, frozen=True, kw_only=True):
    """Scroll the texture of one part's mesh."""

    part: int
    u_speed: float = 0.0
    v_speed: float = 0.0


class SetLight(BaseHook, frozen=True, kw_only=True):
    """Tell the host to turn the Setup's lights on or off."""

    on: bool = True


class CreateBlockingParticle(CreateParticle, frozen=True, kw_only=True):
    """Start an emitter, unless one with the same `id` is still there."""


# In the order of their numbers in DAT files.
Hook: TypeAlias = (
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
)
HOOK_TYPES: tuple[type[BaseHook], ...] = get_args(Hook)
