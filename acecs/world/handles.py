"""A handle to one running emitter."""

from acecs.assets import AssetId
from acecs.assets.base import Vec3
from acecs.components import checks, limits
from acecs.components.tables.content import Pacing
from acecs.components.tables.particles import EmitterRow
from acecs.systems.objects.control import change_rate, end_emitter
from acecs.world.engine import Engine


class EmitterHandle:
    """One emitter. Once it has gone, calls do nothing, and `emitted`, `anchor` and `rate` stay as last read."""

    __slots__ = ("_engine", "_row", "_seen", "asset", "entity", "id", "part", "serial")

    def __init__(self, engine: Engine, row: int) -> None:
        self._engine, self._row = engine, row
        seen = self._seen = EmitterRow.from_buffer_copy(engine.state.emitters[row])
        self.asset: AssetId = engine.catalog.params_ids[seen.params]
        self.entity = engine.state.objects[seen.object].entity
        self.part, self.id, self.serial = seen.part, seen.id, seen.serial

    def _read(self) -> EmitterRow:
        self._engine.settle()
        if self.alive:
            self._seen = EmitterRow.from_buffer_copy(self._engine.state.emitters[self._row])
        return self._seen

    @property
    def alive(self) -> bool:
        return self._engine.state.emitters[self._row].serial == self.serial

    @property
    def anchor(self) -> Vec3:
        """Its world position (rule E2)."""
        return self._engine.space.point_out(self._read().anchor)  # type: ignore[arg-type]

    @property
    def live(self) -> int:
        """How many of its particles are alive, in range or not."""
        return self._engine.state.tallies[self._row].live if self.alive else 0

    @property
    def emitted(self) -> int:
        return self._read().emitted

    @property
    def stopped(self) -> bool:
        return self._read().stopped or not self.alive

    @property
    def endless(self) -> bool:
        """Whether it would run for ever if left alone."""
        return self._read().endless and not self.stopped

    @property
    def in_range(self) -> bool:
        return self._read().in_range and self.alive

    @property
    def base_rate(self) -> float:
        """The `rate` of its definition, for a throttle: `handle.rate = throttle * handle.base_rate`."""
        return self._engine.state.params[self._seen.params].rate

    @property
    def rate(self) -> float:
        """Births a second; or a metre, for an emitter that follows distance. Set it to 0 to pause."""
        return self._read().rate

    @rate.setter
    def rate(self, rate: float) -> None:
        rate = checks.number("rate", rate, high=limits.BIRTH_RATE)
        if self._engine.state.params[self._read().params].pacing in (Pacing.NEVER, Pacing.BURST):
            raise ValueError(f"emitter {self.asset!r} has only a burst, so it has no rate to change")
        if self.alive:
            change_rate(self._engine.state, self._row, rate)

    def stop(self) -> None:
        """End its births. It goes when its particles have lived out their lives."""
        self._end(fade=True)

    def destroy(self) -> None:
        """Remove it and its particles at once."""
        self._end(fade=False)

    def _end(self, *, fade: bool) -> None:
        self._read()
        if self.alive:
            end_emitter(self._engine.state, self._row, fade)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EmitterHandle) and (self._engine, self.serial) == (other._engine, other.serial)

    def __hash__(self) -> int:
        return hash(self.serial)

    def __repr__(self) -> str:
        return f"<EmitterHandle {self.asset!r} on entity {self.entity}: {self.live} live, {self.emitted} emitted>"
