"""At the particle budget, every effect is thinned alike."""

import math

from acecs.components.tables.particles import BirthBatch
from acecs.components.tables.state import State
from acecs.jit import inline, routine
from acecs.systems.core.rng import branch, uniform
from acecs.systems.emitters.pools import drop_births

_STEADY_LOAD = 0.9  # Of the budget. The rest is for whatever starts next.
_MEMORY_SECONDS = 1.0
_ALMOST_ALL = 1 - 1e-9


@inline
def _keep(state: State, batch: BirthBatch, share: float, most: int) -> None:
    """A batch of one is kept or not by chance, so the share holds for slow emitters too."""
    key = state.scratch.steering.places[batch.place].key if batch.place else state.emitters[batch.emitter].key
    kept = min(math.floor(batch.count * share + uniform(branch(~key, batch.first_number), 0)), batch.count, most)
    if kept < batch.count:
        dropped = batch.count - kept
        drop_births(state, dropped)
        state.populations[batch.emitter].live -= dropped
        state.counts.particles -= dropped
        batch.count, batch.time_step = kept, batch.time_step * batch.count / max(kept, 1)


@routine
def thin_births(state: State) -> None:
    """Cut the queued births to the present share, and then, in proportion, to what fits."""
    batches, load, wanted = state.scratch.batches, state.load, 0
    for index in range(batches.count):
        batch = batches[index]
        load.asked += batch.count * state.content.params[state.emitters[batch.emitter].params].lifespan
        _keep(state, batch, load.share, batch.count)
        wanted += batch.count
    room = max(state.budget - (state.counts.particles - wanted), 0)
    if wanted > room:
        if load.share == 1:
            load.share, load.demand, load.asked = _ALMOST_ALL, state.budget, 0.0
        for index in range(batches.count):
            count = batches[index].count
            _keep(state, batches[index], room / max(wanted, 1), room)
            wanted, room = wanted - count, room - batches[index].count


@inline
def adjust_share(state: State) -> None:
    """Once a tick: give effects the share of their births that would keep the World just under its budget."""
    load = state.load
    if load.share < 1 and not state.prewarming:
        load.demand += (load.asked / state.tick_length - load.demand) * min(state.tick_length / _MEMORY_SECONDS, 1.0)
        load.share, load.asked = min(_STEADY_LOAD * state.budget / max(load.demand, 1e-9), 1.0), 0.0
