"""The calls that start and stop effects on an entity."""

import numpy as np
from numpy.typing import ArrayLike

from acecs.assets import AssetId, Hook, Look, Placement, asset_id, check_hook, play_script
from acecs.assets.base import ZERO
from acecs.assets.definitions.commands import STANCE
from acecs.assets.images import Picture
from acecs.assets.motions import command_name, motion_command
from acecs.components import checks, limits
from acecs.components.checks import AimedAt, Tint, Vector, Vectors
from acecs.world.api.base import WorldBase
from acecs.world.handles import EmitterHandle
from acecs.world.messages import Deletion, decode
from acecs.world.player import UNCHANGED, BurstRows, ObjectState, Unchanged

PlayType = int | str  # A PlayScript, by number or name.


def checked_table(table: AssetId | Unchanged | None) -> AssetId | Unchanged | None:
    return table if table is UNCHANGED or table is None else asset_id(table)


def checked_default_play(default_play: tuple[PlayType, float] | None) -> tuple[int, float] | None:
    if default_play is None:
        return None
    kind, intensity = default_play
    return play_script(kind), checks.number("intensity", intensity, -limits.MAGNITUDE)


def checked_look(look: Look | None) -> Look | None:
    if look is not None and not isinstance(look, Look):
        raise TypeError(f"look must be an acecs.Look or None, not a {type(look).__name__}")
    return look


class Playing(WorldBase):
    __slots__ = ()

    def play(
        self,
        entity: int | None,
        script: AssetId,
        queue: bool = False,
        *,
        tint: Tint | None = None,
        size: float = 1.0,
        rate: float = 1.0,
        speed: float = 1.0,
        opacity: float = 1.0,
        sprite: Picture | None = None,
        mirror: bool = False,
        target: AimedAt | None = None,
    ) -> bool:
        """Play a script, or an emitter, in place of an earlier `play` of it on this entity. False if it cannot be.

        With `queue` it waits for the entity's other queued scripts instead. `tint`, `size`, `rate`, `speed` and
        `opacity` multiply its colour, the size of the whole effect, the number of its particles, their velocity at
        birth and their opacity. `sprite` is a pygame Surface, a Pillow image or an RGBA array, of which a copy is shown
        in place of its textures. `mirror` flips it in X, and `target` is an entity or a position to aim at.

        Raises `EntityError` for an entity that has gone, and `ValueError` or `TypeError` for a bad value.
        """
        return self._gate.call(
            self._player.play,
            entity,
            asset_id(script),
            bool(queue),
            checks.tuning(tint, size, rate, mirror, target, speed, opacity, sprite),
        )

    def emit(
        self,
        entity: int | None,
        emitter: AssetId,
        *,
        part: int = -1,
        offset: Vector = ZERO,
        tint: Tint | None = None,
        size: float = 1.0,
        rate: float = 1.0,
        speed: float = 1.0,
        opacity: float = 1.0,
        sprite: Picture | None = None,
        mirror: bool = False,
        target: AimedAt | None = None,
    ) -> EmitterHandle | None:
        """Start one more emitter on the entity, at once, and return its handle. None if it cannot be made.

        It stands at `offset` from the entity, or from its `part` unless that is -1. `tint`, `size`, `rate`, `speed`,
        `opacity`, `sprite`, `mirror` and `target` are as for `play`.

        Raises `EntityError` for an entity that has gone, and `ValueError` or `TypeError` for a bad value.
        """
        placing = (
            asset_id(emitter),
            checks.part(part),
            checks.point("offset", offset),
            checks.tuning(tint, size, rate, mirror, target, speed, opacity, sprite),
        )
        return self._gate.call(self._player.emit, entity, *placing)

    def burst(
        self,
        emitter: AssetId,
        positions: Vectors,
        velocities: Vectors | None = None,
        colors: Vectors | None = None,
        *,
        scales: ArrayLike | None = None,
        rotations: ArrayLike | None = None,
        frames: ArrayLike | None = None,
        tint: Tint | None = None,
        size: float = 1.0,
        speed: float = 1.0,
        opacity: float = 1.0,
        sprite: Picture | None = None,
        target: AimedAt | None = None,
        layer: int = 0,
    ) -> int:
        """Make one of an emitter's particles at each of (n, 3) or (n, 2) positions, on an entity as `play_at` would.

        `velocities` add to the emitter's own. `colors` multiply its colour: red, green and blue from 0 to 1, or bytes.
        `scales` multiply its scale, `rotations` add degrees anticlockwise to its sprite's, and `frames` choose the cell
        of its flipbook. Each is one value for all, or one each. `tint`, `size`, `speed`, `opacity`, `sprite`, `target`
        and `layer` are as for `play_at`.

        Raises `ValueError` or `TypeError` for a bad value or shape.
        """
        emitter, points = asset_id(emitter), self._space.points_in(checks.points("positions", positions))
        checks.whole("the number of positions", len(points), high=limits.LIVE_PER_EMITTER)
        count, none = len(points), points[:0]
        rows = BurstRows(
            points,
            none if velocities is None else self._space.points_in(checks.points("velocities", velocities, count)),
            none if colors is None else checks.colors(colors, count),
            none if scales is None else checks.amounts("scales", scales, count),
            none if rotations is None else np.radians(checks.numbers("rotations", rotations, count)),
            none if frames is None else checks.amounts("frames", frames, count),
        )
        tuning = checks.tuning(tint, size, 1.0, False, target, speed, opacity, sprite)
        return self._gate.call(self._player.burst, emitter, rows, checks.layer(layer), tuning)

    def play_type(self, entity: int | None, type: PlayType, intensity: float = 1.0) -> bool:
        """Queue the script that the entity's table gives for a `PlayScript` type and `intensity`. False if none.

        Raises `EntityError` for an entity that has gone, and `ValueError` or `TypeError` for a bad value.
        """
        kind, intensity = play_script(type), checks.number("intensity", intensity, -limits.MAGNITUDE)
        return self._gate.call(self._player.play_type, entity, kind, intensity)

    def feed(self, data: bytes | bytearray | memoryview) -> bool:
        """Take a server's 0xF754, 0xF755 or 0xF747 message; False for any other. A play waits for its object.

        Raises `ValueError` for one of those with the wrong length, and `TypeError` unless it is bytes.
        """
        message = decode(data)
        if isinstance(message, Deletion):
            self._gate.call_soon(self._player.forget, message.guid, True)
        elif message:
            self._gate.call(self._player.feed, message)
        return message is not None

    def forget(self, guid: int) -> None:
        """Drop the messages that are waiting for an object. Raises `ValueError` or `TypeError` for a bad guid."""
        self._gate.call_soon(self._player.forget, checks.whole("guid", guid), False)

    def play_motion(
        self, entity: int | None, command: int | str, stance: int | str | None = None, speed: float = 1.0
    ) -> bool:
        """Play a command through the entity's motion table at `speed`, after entering `stance` if one is given.

        Both are a `MotionCommand`, by name or number. If the table refuses either, this only gives False. A turn or a
        sidestep goes on until it is played again at a `speed` of 0.

        Raises `EntityError` for an entity that has gone, and `ValueError` or `TypeError` for a bad value.
        """
        stance = None if stance is None else motion_command(stance)
        if stance is not None and not stance & STANCE:
            raise ValueError(f"{command_name(stance)} is not a stance, as NonCombat and Magic are")
        speed = checks.number("speed", speed, -limits.MULTIPLIER, limits.MULTIPLIER)
        return self._gate.call(self._player.motions.play, entity, motion_command(command), stance, speed)

    def approach(self, entity: int | None, target: AimedAt | None, *, within: float = 0.0) -> None:
        """Keep the entity facing an entity or a position, and bring it to rest once it is `within` that distance.

        Its root motion, which this turns on, takes it there: play a walk or a run as well. None cancels it.

        Raises `EntityError` for an entity that has gone, and `ValueError` or `TypeError` for a bad value.
        """
        aim, within = checks.aimed_at(target), checks.number("within", within) / self._space.units
        self._gate.call(self._player.motions.approach, entity, aim, within)

    def play_sound(self, entity: int | None, type: int, *, volume: float = 1.0) -> None:
        """Give a `SoundTableEvent` of this type and `volume` at the entity.

        Raises `EntityError` for an entity that has gone, and `ValueError` or `TypeError` for a bad value.
        """
        self._gate.posed(self._player.play_sound, entity, checks.whole("type", type), checks.number("volume", volume))

    def fire(self, entity: int | None, hook: Hook) -> None:
        """Run one hook now, as if the entity's animation had fired it.

        Raises `EntityError` for an entity that has gone, and `ContentError` for a hook that a pack could not hold.
        """
        self._gate.posed(self._player.fire, entity, check_hook(hook))

    def stop(self, entity: int | None, fade: bool = True) -> None:
        """End the entity's scripts, timers and emitters. With `fade`, live particles finish.

        Raises `EntityError` for an entity that has gone.
        """
        self._gate.call_soon(self._player.stop, entity, bool(fade))

    def prewarm(self, entity: int | None, seconds: float) -> None:
        """Make the entity as it would be had it stood there so much longer, in whole ticks and with no events.

        Raises `EntityError` for an entity that has gone, and `ValueError` or `TypeError` for a bad value.
        """
        seconds = checks.number("seconds", seconds, high=limits.PREWARM_SECONDS)
        self._gate.posed(self._player.prewarm, entity, seconds)

    def set_state(
        self,
        entity: int | None,
        *,
        hidden: bool | None = None,
        no_draw: bool | None = None,
        cloaked: bool | None = None,
        frozen: bool | None = None,
        always_in_range: bool | None = None,
        translucency: float | None = None,
        layer: int | None = None,
        tint: Tint | None = None,
        size: float | None = None,
        rate: float | None = None,
        speed: float | None = None,
        opacity: float | None = None,
        script_table: AssetId | Unchanged | None = UNCHANGED,
        motion_table: AssetId | Unchanged | None = UNCHANGED,
        default_play: tuple[PlayType, float] | Unchanged | None = UNCHANGED,
        target: AimedAt | Unchanged | None = UNCHANGED,
        placement: int | str | None = None,
        look: Look | Unchanged | None = UNCHANGED,
        root_motion: bool | None = None,
        light: bool | None = None,
    ) -> None:
        """Change only what is given of an entity's state.

        `tint`, `size`, `rate`, `speed` and `opacity` multiply all its plain emitters, now and later. `target` is what
        they aim at if their play named nothing. `frozen` pauses its animation, scripts, emitters and particles. With
        `always_in_range` its emitters run wherever the viewer is. With `root_motion` its animations and motions move
        it. `light` switches its Setup's lights. A `cloaked` entity ignores translucency.

        `layer`, `placement`, `look`, `script_table`, `motion_table`, `default_play`, `translucency`, `hidden` and
        `no_draw` are as for `spawn`.

        Raises `EntityError` for an entity that has gone, and `ValueError` or `TypeError` for a bad value.
        """
        changes = ObjectState(
            hidden=_flag(hidden),
            no_draw=_flag(no_draw),
            cloaked=_flag(cloaked),
            frozen=_flag(frozen),
            always_in_range=_flag(always_in_range),
            translucency=None if translucency is None else checks.number("translucency", translucency, high=1.0),
            layer=None if layer is None else checks.layer(layer),
            controls=checks.controls(tint, size, rate, speed, opacity),
            script_table=checked_table(script_table),
            motion_table=checked_table(motion_table),
            default_play=default_play if default_play is UNCHANGED else checked_default_play(default_play),
            target=target if target is UNCHANGED else checks.aimed_at(target),
            placement=None if placement is None else checks.named("placement", placement, Placement),
            look=look if look is UNCHANGED else checked_look(look),
            root_motion=_flag(root_motion),
            light=_flag(light),
        )
        self._gate.call(self._player.set_state, entity, changes)


def _flag(value: bool | None) -> bool | None:
    return None if value is None else bool(value)
