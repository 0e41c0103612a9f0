"""Tails: marks where particles are at ticks, and makes the marks knots."""

import numpy as np

from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import TOLERANCE, State
from acecs.components.tables.strips import Tracer
from acecs.jit import ONE32, ZERO32, Vec, f32, inline, kernel, narrowed, routine
from acecs.systems.emitters.blocks import block_count
from acecs.systems.emitters.groups import resting_home, to_stored, to_world
from acecs.systems.emitters.pools import ages_here
from acecs.systems.particles.evaluation import evaluate_forms, forget_definition, open_block
from acecs.systems.particles.features import strip
from acecs.systems.particles.features.tail import MARKS, add_mark, durations, histories, mark_at
from acecs.systems.particles.strips.knots import add_knot, begin_strip
from acecs.systems.particles.strips.splines import fit_spline


@inline
def _shift(state: State, pool: Pool, index: int) -> Vec:
    """What turns a mark's place into one measured from the particle's group."""
    return narrowed(histories(pool)[index].origin - resting_home(state, state.groups[pool.groups[index]]))


@inline
def _duration(state: State, pool: Pool, params: int, index: int) -> f32:
    return max(min(durations(state)[params], ONE32 / pool.particles[index].per_life), np.float32(TOLERANCE))  # type: ignore[return-value]


@inline
def _mark_block(state: State, pool: Pool, block: Block) -> None:
    """At every tick; or for a long tail, just seldom enough for the marks to cover it."""
    for i in range(block.count):
        index, age = block.first + i, block.work[i].age
        history, spacing = histories(pool)[index], _duration(state, pool, block.params, index) / (MARKS - 1)
        if history.count == 0 or age - mark_at(history, history.count - 1).age >= spacing:
            place = to_stored(state.groups[pool.groups[index]], block.rows[i].position)
            add_mark(history, place - _shift(state, pool, index), age)


@kernel
def mark_tails(state: State) -> None:
    block = state.scratch.strip_work.block
    for place in range(state.content.tail_pools.count):
        pool = state.pools[state.content.tail_pools[place]]
        forget_definition(block)
        for number in range(block_count(pool) if ages_here(state, pool) else 0):
            open_block(block, pool, number)
            evaluate_forms(state, pool, block)
            _mark_block(state, pool, block)


@routine
def load_tail(state: State, pool: Pool, tracer: Tracer, row: int) -> None:
    index, head = tracer.heads.first + row, tracer.heads.work[row]
    if not begin_strip(state, tracer, pool.owners[index], strip.keys(pool)[index].key, head.fraction):
        return
    history, group, shift = histories(pool)[index], state.groups[tracer.group], _shift(state, pool, index)
    born, per_life = pool.particles[index].born, pool.particles[index].per_life
    per_second = ONE32 / _duration(state, pool, tracer.params, index)
    add_knot(tracer, tracer.heads.rows[row].position, 0.0, index, born, per_life)
    beyond = 0  # Two marks past the end, so that it keeps its shape as they drop off.
    for number in range(history.count - 1, max(history.count - MARKS, 0) - 1, -1):
        mark = mark_at(history, number)
        along = max(head.age - mark.age, ZERO32) * per_second
        add_knot(tracer, to_world(group, mark.place + shift), along, index, born, per_life)
        beyond += along >= 1
        if beyond == 2:
            break
    fit_spline(tracer)
