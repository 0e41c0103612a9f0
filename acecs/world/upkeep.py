"""What the gate has done before and after a World's calls."""

import logging
from functools import partial
from typing import Protocol

from acecs.assets import ContentError
from acecs.world.engine import Engine
from acecs.world.entities import Entities
from acecs.world.event_reader import EventReader

log = logging.getLogger("acecs")

_TROUBLES = {
    "dropped": "the particle budget or the memory is full, so births are being dropped",
    "misplaced": "an emitter or child was put on a part that its entity lacks, and is on the entity itself",
    "cut": "a script, animation or strip has no end or has passed a limit, and was cut short",
}


class Recoverable(Protocol):
    def recover(self) -> None: ...


class Upkeep:
    def __init__(
        self, engine: Engine, entities: Entities, events: EventReader, strict: bool, *recoverable: Recoverable
    ) -> None:
        """`recoverable` are mended in their order."""
        self._engine, self._entities, self._events, self._recoverable = engine, entities, events, recoverable
        self._troubles = dict(_TROUBLES)
        self._strict = engine.state.scratch.needs_python = strict
        self.catch_up = entities.catch_up

    def recover(self) -> None:
        for each in self._recoverable:
            each.recover()
        self._engine.rest_arrivals()
        self.finish()

    def settle(self, everything: bool) -> None:
        simulation = self._engine.simulation
        if everything and self._entities.context.doomed:
            self._entities.apply_deletions()
        simulation.run(simulation.programs.settle_particles if everything else simulation.programs.settle)

    def finish(self) -> None:
        engine, state = self._engine, self._engine.state
        engine.settle()
        if state.new_sprites.count:
            engine.sprites.give_meshes()
        if state.scratch.retired.count:
            self._entities.remove_retired()
        if state.scratch.traces.count:
            self._events.pass_on_traces()
        is_new_epoch = state.trimmed_at != state.clock.epoch_tick
        if engine.wants_collection or is_new_epoch:
            engine.catalog.store.collect()
            engine.wants_collection = False
        if is_new_epoch:
            engine.trim()
        counts = state.counts
        if counts.dropped or counts.misplaced or counts.cut:
            for name in [name for name in self._troubles if getattr(counts, name)]:
                engine.gate.after.append(partial(log.warning, "%s; see stats.%s", self._troubles.pop(name), name))
        if self._strict:
            self._raise_for_faults()
        state.scratch.needs_python = self._strict

    def _raise_for_faults(self) -> None:
        """Once the call has ended, so that the World goes on if the error is caught."""
        counts, error = self._engine.state.counts, None
        if counts.missing > counts.missing_raised:
            error = ContentError(f"an effect was skipped: {self._engine.catalog.last_problem or 'it has no frames'}")
        elif counts.misplaced > counts.misplaced_raised:
            error = ContentError(_TROUBLES["misplaced"])
        counts.missing_raised, counts.misplaced_raised = counts.missing, counts.misplaced
        if error:
            self._engine.gate.raise_later(error)
