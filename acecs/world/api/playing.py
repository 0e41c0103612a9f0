"""The calls that start and stop effects on an entity."""

from enum import Enum
from typing import Final

from acecs.assets import AssetId, Hook, PlayScript, asset_id, check_hook, play_script
from acecs.assets.base import ZERO
from acecs.components import checks, limits
from acecs.components.checks import Tint, Vector
from acecs.components.tables.objects import EMITTED, NOWHERE
from acecs.systems.objects import activation, control
from acecs.systems.objects.dispatch import fire_one
from acecs.world.api.base import WorldBase
from acecs.world.binding import NEUTRAL, Binding
from acecs.world.handles import EmitterHandle
from acecs.world.messages import Message, decode

PlayType = int | str  # A PlayScript, by number or name.


class Unchanged(Enum):
    UNCHANGED = "unchanged"


UNCHANGED: Final = Unchanged.UNCHANGED


def checked_table(table: AssetId | Unchanged | None) -> AssetId | Unchanged | None:
    return table if table is UNCHANGED or table is None else asset_id(table)


def checked_default_play(default_play: tuple[PlayType, float] | None) -> tuple[int, float] | None:
    if default_play is None:
        return None
    kind, intensity = default_play
    return play_script(kind), checks.number("intensity", intensity, -limits.MAGNITUDE)


class Playing(WorldBase):
    def play(
        self,
        entity: int | None,
        script: AssetId,
        queue: bool = False,
        *,
        tint: Tint | None = None,
        size: float = 1.0,
        rate: float = 1.0,
    ) -> bool:
        """Play a script, or an emitter, in place of an earlier `play` of it on this entity. False if it cannot be.

        With `queue` it joins the retail queue instead (rule S2). `tint`, `size` and `rate` multiply its colour, the
        size of the whole effect, and the number of its particles.
        """
        script, tuning = asset_id(script), checks.tuning(tint, size, rate)
        link = self._entities.find(entity)
        if not link or not script:
            return False
        played = control.play(self._state, link.row, self._catalog.script(script), bool(queue), *tuning)
        self._finish()
        return played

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
    ) -> EmitterHandle | None:
        """Start one more emitter on the entity, at once, and return its handle. None if it cannot be made."""
        placing = asset_id(emitter), checks.part(part), checks.point("offset", offset), checks.tuning(tint, size, rate)
        link = self._entities.find(entity)
        row = link.start_emitter(EMITTED, *placing) if link else 0
        handle = EmitterHandle(self._engine, row) if row else None
        self._finish()
        return handle

    def play_type(self, entity: int | None, type: PlayType, intensity: float = 1.0) -> bool:
        """Queue the script that the entity's table gives for a PlayScript type (rule S9). False if there is none."""
        kind, intensity = play_script(type), checks.number("intensity", intensity, -limits.MAGNITUDE)
        link = self._entities.find(entity)
        played = link is not None and self._deliver(link, Message(link.guid, kind, intensity))
        self._finish()
        return played

    def feed(self, data: bytes | bytearray | memoryview) -> bool:
        """Take a server's 0xF754 or 0xF755 message; False for any other. One for an unknown object waits for it."""
        message = decode(data)
        if message:
            if link := self._entities.with_guid(message.guid):
                self._deliver(link, message)
                self._finish()
            elif message.guid:
                self._held.hold(message, self.time)
        return message is not None

    def _deliver(self, link: Binding, message: Message) -> bool:
        self._engine.settle()  # A child that has just been attached takes its parent's cell.
        if self._state.objects[link.row].cell == NOWHERE:
            return False  # Rule S11.
        if message.intensity is not None:
            return self._queue(
                link, self._catalog.play_type(link.script_table, message.script_or_type, message.intensity)
            )
        return self._queue(link, self._catalog.script(message.script_or_type) if message.script_or_type else None)

    def _queue(self, link: Binding, script: int | None) -> bool:
        return script is not None and control.play(self._state, link.row, script, True, *NEUTRAL)

    def fire(self, entity: int | None, hook: Hook) -> None:
        """Run one hook now, as if the entity's animation had fired it."""
        hook = check_hook(hook)
        if link := self._entities.find(entity):
            self._engine.settle()
            fire_one(self._state, link.row, self._catalog.host_hook(hook))
            self._engine.settle()
            self._finish()

    def stop(self, entity: int | None, fade: bool = True) -> None:
        """End the entity's scripts, timers and emitters. With `fade`, live particles finish."""
        if link := self._entities.existing(entity):
            activation.stop(self._state, link.row, bool(fade))

    def prewarm(self, entity: int | None, seconds: float) -> None:
        """Make the entity as it would be had it stood there so much longer, in whole ticks and with no events."""
        seconds = checks.number("seconds", seconds, high=limits.PREWARM_SECONDS)
        if link := self._entities.existing(entity):
            self._engine.prewarm(link.row, seconds)
            self._finish()

    def set_state(
        self,
        entity: int | None,
        *,
        hidden: bool | None = None,
        no_draw: bool | None = None,
        cloaked: bool | None = None,
        translucency: float | None = None,
        layer: int | None = None,
        script_table: AssetId | Unchanged | None = UNCHANGED,
        default_play: tuple[PlayType, float] | Unchanged | None = UNCHANGED,
    ) -> None:
        """Change what a server says of an object (rules S10, S12, S13 and H3), or its layer. The rest stays."""
        translucency = None if translucency is None else checks.number("translucency", translucency, high=1.0)
        layer = None if layer is None else checks.layer(layer)
        table = checked_table(script_table)
        default = default_play if default_play is UNCHANGED else checked_default_play(default_play)
        link = self._entities.find(entity)
        if not link:
            return
        if table is not UNCHANGED or default is not UNCHANGED:
            self._set_defaults(
                link,
                link.script_table if table is UNCHANGED else table,
                link.default_play if default is UNCHANGED else default,
            )
        if layer is not None:
            control.set_layer(self._state, link.row, layer)
        owner = self._state.objects[link.row]
        owner.no_draw = owner.no_draw if no_draw is None else bool(no_draw)
        owner.cloaked = owner.cloaked if cloaked is None else bool(cloaked)
        if translucency is not None:
            control.set_translucency(self._state, link.row, translucency)
        if hidden is not None:
            self._set_hidden(link, bool(hidden))
        self._finish()

    def _set_defaults(self, link: Binding, table: AssetId | None, default_play: tuple[int, float] | None) -> None:
        link.script_table, link.default_play = table, default_play
        script = self._catalog.play_type(table, *default_play) if default_play else None
        self._state.objects[link.row].default_play = script or 0
        self._state.counts.missing += script == 0

    def _set_hidden(self, link: Binding, hidden: bool) -> None:
        owner = self._state.objects[link.row]
        if owner.hidden != hidden:
            owner.hidden = hidden
            kind = PlayScript.Hidden if hidden else PlayScript.UnHide
            self._queue(link, self._catalog.play_type(link.script_table, kind, 1.0))
