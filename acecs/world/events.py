"""What a World tells its host."""

from typing import Literal

import msgspec

from acecs.assets import AssetId, format_id
from acecs.assets.base import Vec2, Vec3
from acecs.assets.definitions.hooks import BaseHook


class Event(msgspec.Struct, frozen=True, gc=False):
    """What every event has."""

    time: float
    entity: int  # It may have been despawned since.
    guid: int  # 0 for none.
    position: Vec3  # Of the entity; for an emitter, of its anchor.


class SoundEvent(Event, frozen=True):
    """Play a sound, with this probability."""

    wave: AssetId
    probability: float = 1.0
    priority: float = 0.0
    volume: float = 1.0


class SoundTableEvent(Event, frozen=True):
    """Play a sound from the entity's sound table."""

    sound_type: int
    volume: float = 1.0


class AttackEvent(Event, frozen=True):
    """A blow lands, within this wedge. The numbers are as authored."""

    part: int
    left: Vec2
    right: Vec2
    radius: float
    height: float


class LightEvent(Event, frozen=True):
    """Turn the entity's lights on or off."""

    on: bool


class EtherealEvent(Event, frozen=True):
    """The entity has stopped or resumed colliding."""

    on: bool


class AnimationDone(Event, frozen=True):
    """A clip that does not loop has ended."""

    animation: AssetId


class EmitterFinished(Event, frozen=True):
    """An emitter has gone, and so has its last particle. Each emitter gives exactly one."""

    asset: AssetId
    serial: int  # That of its handle.
    emitted: int
    reason: Literal["ended", "stopped", "destroyed", "despawned"]


class ParticleHit(Event, frozen=True):
    """A particle whose emitter asks for `events` has hit a collider, at `position`."""

    asset: AssetId  # Its emitter's.
    collider: int  # The entity that it hit.
    normal: Vec3
    velocity: Vec3  # Just before.


class ParticleEnded(Event, frozen=True):
    """A particle whose emitter has `events` has ended, at `position`. One that is destroyed gives none."""

    asset: AssetId  # Its emitter's.
    reason: Literal["expired", "hit", "arrived"]
    number: int  # Among its emitter's births, from 0; so for `World.burst`, the row of its position.
    velocity: Vec3
    collider: int | None  # The entity that it hit.


class Trace(msgspec.Struct, frozen=True):
    """A script was played, or a hook fired."""

    time: float
    entity: int
    guid: int
    script: AssetId | None  # None for a hook of an animation or of the host.
    hook: BaseHook | None  # None for a play.
    anchor: Vec3

    def __str__(self) -> str:
        script = (
            "-"
            if self.script is None
            else ascii(self.script)
            if isinstance(self.script, str)
            else format_id(self.script)
        )
        what = "play" if self.hook is None else f"hook {type(self.hook).__name__}"
        where = ", ".join(f"{each:.3f}" for each in self.anchor)
        return f"{self.time:.3f} s {what} entity={self.entity} guid=0x{self.guid:08X} script={script} at ({where})"
