"""A handle to one running emitter."""

from collections.abc import Callable
from typing import Any

from acecs.assets import AssetId
from acecs.assets.base import Vec3
from acecs.components import checks, limits
from acecs.components.checks import AimedAt, Tint
from acecs.components.tables.content import Pacing
from acecs.components.tables.particles import EmitterRow
from acecs.systems.objects.control import (
    change_aim,
    change_opacity,
    change_rate,
    change_size,
    change_speed,
    change_tint,
    end_emitter,
)
from acecs.systems.particles.pool_sets import RESIZED, TINTED, allow_variant
from acecs.world.engine import Engine
from acecs.world.tuning import prepare


class EmitterHandle:
    """One emitter. Once it has gone, calls do nothing, and `emitted`, `anchor` and `rate` stay as last read.

    It comes from `World.emit` or `World.emitters`. Assigning a bad value raises `ValueError` or `TypeError`.
    """

    __slots__ = ("_engine", "_has_rate", "_row", "_seen", "asset", "base_rate", "entity", "id", "part", "serial")

    def __init__(self, engine: Engine, row: int) -> None:
        self._engine, self._row = engine, row
        seen = self._seen = EmitterRow.from_buffer_copy(engine.state.emitters[row])
        self.asset: AssetId = engine.catalog.emitter_ids[seen.params]
        self.entity = engine.state.objects[seen.object].entity
        params = engine.state.content.params[seen.params]
        self.base_rate = params.rate  # For a throttle: `handle.rate = throttle * handle.base_rate`.
        # One that a reload has suspended makes nothing, but keeps its rate.
        self._has_rate = params.pacing not in (Pacing.NEVER, Pacing.BURST) or params.rate > 0
        self.part, self.id, self.serial = seen.part, seen.id, seen.serial

    def _read(self) -> EmitterRow:
        if not self._engine.gate.closed:
            self._engine.gate.posed(self._look)
        return self._seen

    def _look(self) -> None:
        if self._is_there():
            self._seen = EmitterRow.from_buffer_copy(self._engine.state.emitters[self._row])

    def _is_there(self) -> bool:
        emitters = self._engine.state.emitters
        return self._row < emitters.count and emitters[self._row].serial == self.serial

    def _change(self, kernel: Callable[..., None], *arguments: Any) -> None:
        self._engine.settle()
        self._look()
        if self._is_there():
            kernel(self._engine.state, self._row, *arguments)

    @property
    def alive(self) -> bool:
        """Whether it is still there: making particles, or waiting for its last to end."""
        return not self._engine.gate.closed and self._engine.gate.call(self._is_there)

    @property
    def anchor(self) -> Vec3:
        """Its world position."""
        return self._engine.space.point_out(self._read().anchor)  # type: ignore[arg-type]

    @property
    def live(self) -> int:
        """How many of its particles are alive, in range or not."""
        gate, populations = self._engine.gate, self._engine.state.populations
        return 0 if gate.closed else gate.call(lambda: populations[self._row].live if self._is_there() else 0)

    @property
    def emitted(self) -> int:
        """How many particles it has made."""
        return self._read().emitted

    @property
    def stopped(self) -> bool:
        """Whether its births have ended."""
        return self._read().stopped or not self.alive

    @property
    def endless(self) -> bool:
        """Whether it would run for ever if left alone."""
        return self._read().endless and not self.stopped

    @property
    def in_range(self) -> bool:
        """Whether it is near enough to the World's `viewer`, and in a cell that is in view."""
        return self._read().in_range and self.alive

    @property
    def rate(self) -> float:
        """Births a second; or a metre, for an emitter that follows distance. Set it to 0 to pause.

        Setting it raises `ValueError` for an emitter that has only a burst.
        """
        return self._read().rate

    @rate.setter
    def rate(self, rate: float) -> None:
        rate = checks.number("rate", rate, high=limits.BIRTH_RATE)
        if not self._has_rate:
            raise ValueError(f"emitter {self.asset!r} has only a burst, so it has no rate to change")
        self._set(self._change, change_rate, rate)

    @property
    def tint(self) -> Vec3:
        """It multiplies the colour of all its particles, the live ones too."""
        red, green, blue = self._read().tint
        return red, green, blue

    @tint.setter
    def tint(self, tint: Tint) -> None:
        self._set(self._retune, TINTED, change_tint, checks.color_tint(tint))

    @property
    def size(self) -> float:
        """Of the whole effect. Live particles keep theirs, unless they `follow`."""
        return self._read().given_size

    @size.setter
    def size(self, size: float) -> None:
        self._set(self._retune, RESIZED, change_size, checks.multiplier("size", size))

    @property
    def speed(self) -> float:
        """It multiplies the velocity of the particles that are born from now on."""
        return self._read().given_speed

    @speed.setter
    def speed(self, speed: float) -> None:
        self._set(self._change, change_speed, checks.multiplier("speed", speed))

    @property
    def opacity(self) -> float:
        """From 0 to 1. It multiplies that of all its particles, the live ones too."""
        return self._read().opacity

    @opacity.setter
    def opacity(self, opacity: float) -> None:
        self._set(self._retune, TINTED, change_opacity, checks.number("opacity", opacity, high=1.0))

    @property
    def target(self) -> int | Vec3 | None:
        """The entity or the position that it aims at."""
        aim = self._read().aim
        if not aim.is_set:
            return None
        return aim.entity if aim.row else self._engine.space.point_out(aim.position)  # type: ignore[arg-type]

    @target.setter
    def target(self, target: AimedAt | None) -> None:
        self._set(self._aim, checks.Tuning(target=checks.aimed_at(target)))

    def _set(self, change: Callable[..., None], *arguments: Any) -> None:
        if not self._engine.gate.closed:
            self._engine.gate.call(change, *arguments)

    def _retune(self, variant: str, kernel: Callable[..., None], value: object) -> None:
        allow_variant(self._engine.state, variant)
        self._change(kernel, value)

    def _aim(self, tuning: checks.Tuning) -> None:
        prepare(self._engine, tuning)
        self._change(change_aim)

    def stop(self) -> None:
        """End its births. It goes when its particles have lived out their lives."""
        self._end(fade=True)

    def destroy(self) -> None:
        """Remove it and its particles at once."""
        self._end(fade=False)

    def _end(self, *, fade: bool) -> None:
        if not self._engine.gate.closed:
            self._engine.gate.call_soon(self._change, end_emitter, fade)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EmitterHandle) and (self._engine, self.serial) == (other._engine, other.serial)

    def __hash__(self) -> int:
        return hash(self.serial)

    def __repr__(self) -> str:
        return f"<EmitterHandle {self.asset!r} on entity {self.entity}: {self.live} live, {self.emitted} emitted>"
