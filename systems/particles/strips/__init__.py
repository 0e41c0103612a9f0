"""Ribbons, tails and beams as segments to draw. Each kind traces its points, which `points.py` styles and joins."""

from acecs.components.tables.particles import BLOCK, Pool, Residence
from acecs.components.tables.state import State
from acecs.jit import inline, kernel, try_reserve
from acecs.systems.core.event_queue import note_cut
from acecs.systems.emitters.groups import snapped
from acecs.systems.emitters.pools import ages_here, make_room
from acecs.systems.particles.evaluation import evaluate_block
from acecs.systems.particles.features import beam, ribbon
from acecs.systems.particles.strips.beams import trace_beam
from acecs.systems.particles.strips.points import join_points
from acecs.systems.particles.strips.ribbons import trace_ribbons
from acecs.systems.particles.strips.tails import mark_place, trace_tail

_RIBBON, _BEAM = ribbon.FEATURE.bit, beam.FEATURE.bit


def build_strips(state: State) -> None:
    """Fill `scratch.strips` with the strips that are in range. The State must be settled."""
    if state.content.strip_pools.count:
        run_strips(state, False)


@inline
def _locate(state: State, pool: Pool) -> bool:
    """Fill `places`. False if memory has run out."""
    work = state.scratch.strip_work
    if not try_reserve(work.places, pool.count):
        return False
    for first in range(0, pool.count, BLOCK):
        work.block.first, work.block.count = first, min(BLOCK, pool.count - first)
        evaluate_block(state, pool, work.block, work.target)
        for i in range(work.block.count):
            work.places[first + i].position = work.target.instances[i].position
    return True


@inline
def _mark_tails(state: State) -> None:
    for place in range(state.content.tail_pools.count):
        pool = state.pools[state.content.tail_pools[place]]
        if ages_here(state, pool) and _locate(state, pool):
            for index in range(pool.count):
                mark_place(state, pool, index)


@inline
def _trace_pool(state: State, pool: Pool) -> None:
    if pool.features & _RIBBON:
        trace_ribbons(state, pool)
    else:
        for index in range(pool.count):
            if state.scratch.strip_work.is_full:
                break
            if pool.features & _BEAM:
                trace_beam(state, pool, index)
            else:
                trace_tail(state, pool, index)
    join_points(state, pool)


@inline
def _trace_all(state: State) -> None:
    work, view = state.scratch.strip_work, state.view
    work.origin, state.scratch.strips.count, work.is_full = view.origin, 0, False
    for place in range(state.content.strip_pools.count):
        pool = state.pools[state.content.strip_pools[place]]
        if pool.count and _locate(state, pool) and make_room(state.pools[pool.first + Residence.PREWARMING], BLOCK):
            if not view.has_focus and state.scratch.strips.count == 0:
                work.origin = snapped(view.viewer if view.has_viewer else state.groups[pool.groups[0]].home)
            _trace_pool(state, pool)
    if work.is_full:
        note_cut(state)


@kernel
def run_strips(state: State, at_tick: bool) -> None:
    """At a tick, have tails mark their places; else trace every strip. As one kernel, they compile evaluation once."""
    if at_tick:
        _mark_tails(state)
    else:
        _trace_all(state)
