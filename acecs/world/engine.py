"""The tables of one World, and the systems that run them."""

import math
from collections.abc import Callable
from time import perf_counter

from acecs.assets import Assets
from acecs.components.tables.evaluation import Output
from acecs.components.tables.state import TOLERANCE, DueList, State, fork, linked_tables
from acecs.jit import Table
from acecs.jit.heap import give_back
from acecs.jit.images import drop_released, tree
from acecs.systems.collision.sampling import sample_fields
from acecs.systems.core.jobs import prepare_queue
from acecs.systems.objects.activation import forget_old_spawns
from acecs.systems.objects.prewarm import begin_prewarm, end_prewarm
from acecs.systems.particles.buffers import evaluate_all
from acecs.systems.schedule import Simulation
from acecs.world.catalog import Catalog
from acecs.world.gate import Gate
from acecs.world.space import Space
from acecs.world.sprites import Sprites


class Engine:
    row_of: Callable[[int], int]  # An entity's; 0 if it has gone.
    call_forces: Callable[[State], None]  # The host's own.
    rest_arrivals: Callable[[], None]

    def __init__(self, state: State, assets: Assets, space: Space, gate: Gate, threads: int) -> None:
        self.state, self.space, self.gate, self.threads = state, space, gate, threads
        self.catalog = Catalog(state, assets, gate.after.append)
        self.sprites = Sprites(self.catalog)
        self.simulation = self._simulation_of(state)
        self.wants_collection = False
        self._ahead: Simulation | None = None
        state.scratch.output.target.group_weight = 1.0
        for queue in state.scratch.output.queue, state.scratch.steering.queue, state.scratch.steering.prewarm_queue:
            prepare_queue(queue, threads)

    def _simulation_of(self, state: State) -> Simulation:
        return Simulation(state, self.threads, lambda state: self.call_forces(state), lambda _: self.rest_arrivals())

    def settle(self) -> None:
        """Have emitters and attached entities follow the host's moves, and make the births that it has asked for."""
        self.simulation.run(self.simulation.programs.settle)

    def step(self, dt: float) -> None:
        self.simulation.step(dt)
        if self.catalog.store.is_due:
            self.collect_soon()

    def collect_soon(self) -> None:
        """Let go of unused content as this call ends. Only steps and reloads do, so mesh indices hold between those."""
        self.wants_collection = self.state.scratch.needs_python = True

    def evaluate(self, output: Output) -> None:
        seconds = self.simulation.seconds
        began = 0.0 if seconds is None else perf_counter()
        evaluate_all(self.state, output, self.threads)
        if seconds is not None:
            seconds["evaluation"] += perf_counter() - began

    def prewarm(self, row: int, seconds: float) -> None:
        """Run an object and its attached children ahead by whole ticks, alone, and then set them back in time."""
        state = self.state
        self._ahead = self._ahead or self._simulation_of(fork(state))
        if state.scratch.fields_changed.count:
            sample_fields(state)
        begin_prewarm(state, self._ahead.state, row, math.floor((seconds + TOLERANCE) / state.tick_length))
        self._finish_prewarm()

    def _finish_prewarm(self) -> None:
        if self._ahead and self.state.scratch.prewarmed:
            self._ahead.resume()
            end_prewarm(self.state, self._ahead.state)

    def recover(self) -> None:
        self.catalog.forget_unfinished()
        self.catalog.store.recover()
        self._finish_prewarm()
        self.simulation.resume()
        self.state.scratch.stale = True

    def trim(self) -> None:
        """Give back the memory that a spike has left."""
        state, target = self.state, self.state.scratch.output.target
        for table in linked_tables(state):
            drop_released(table)
        if state.parts.released == state.parts.count - 1:
            state.parts.count, state.parts.released, state.spare_parts.count = 1, 0, 0
        if state.recent_spawns.count > 1024:
            forget_old_spawns(state)
        state.populations.count = min(state.emitters.count, state.populations.capacity)
        for each in target.children():
            if isinstance(each, Table):
                each.count = min(each.count, state.counts.particles)
        members, most_rows = tree([state]), max(state.objects.count, state.emitters.count, state.scrolls.count)
        for each in members:
            if isinstance(each, DueList):
                each.places.count = min(each.places.count, most_rows)
        give_back(members)
        state.trimmed_at, state.scratch.stale = state.clock.epoch_tick, True

    def free(self) -> None:
        """Give back every large table. Nothing may be run after this."""
        members = tree([self.state, *([self._ahead.state] if self._ahead else [])])
        for each in members:
            if type(each) is Table:
                each.count = 0
        give_back(members)
        self.catalog.store.close()
