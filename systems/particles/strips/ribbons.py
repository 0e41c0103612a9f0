"""Ribbons: puts each emitter's particles in order of birth, and makes them knots."""

from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.components.tables.strips import RibbonSlots
from acecs.jit import float3, inline, reserve, try_reserve
from acecs.systems.particles.features.ribbon import from_anchor, links
from acecs.systems.particles.strips.points import fraction_of
from acecs.systems.particles.strips.splines import add_knot, trace_spline
from acecs.systems.shared.groups import to_world

_NONE = -1


@inline
def _sort(state: State, pool: Pool) -> bool:
    """Give each emitter a slot for every birth since its oldest particle's, newest first. False without memory."""
    work, total = state.scratch.strip_work, 0
    reserve(work.ribbons, state.emitters.count)
    for index in range(pool.count):
        work.ribbons[pool.owners[index]].first, work.ribbons[pool.owners[index]].count = _NONE, 0
    for index in range(pool.count):
        slots = work.ribbons[pool.owners[index]]
        more = max(_births_since(state, pool, index) + 1 - slots.count, 0)
        slots.count, total = slots.count + more, total + more
    if not try_reserve(work.slots, total):
        return False
    for slot in range(total):
        work.slots[slot] = _NONE
    for index in range(pool.count):
        slots = work.ribbons[pool.owners[index]]
        if slots.first == _NONE:
            total = slots.first = total - slots.count
        work.slots[slots.first + _births_since(state, pool, index)] = index
    return True


@inline
def _births_since(state: State, pool: Pool, index: int) -> int:
    return state.emitters[pool.owners[index]].ribbon.births - 1 - links(pool)[index].number


@inline
def _add_head(state: State, pool: Pool, index: int) -> None:
    """Between births, the ribbon reaches on from its newest particle to the emitter."""
    emitter = state.emitters[pool.owners[index]]
    is_growing = not emitter.stopped and emitter.rate > 0 and links(pool)[index].strand == emitter.ribbon.strand
    if is_growing and from_anchor(state)[emitter.params]:
        place = emitter.anchor - state.groups[emitter.group].home
        add_knot(state.scratch.strip_work.knots, index, float3(place.x, place.y, place.z), 0.0)


@inline
def _finish_strand(state: State, pool: Pool, oldest: int) -> None:
    """It reaches back towards the particle that died last, so that it shortens steadily."""
    work, link = state.scratch.strip_work, links(pool)[oldest]
    if link.gap > 0:
        along = fraction_of(state, pool, oldest) + link.gap * pool.particles[oldest].velocity.w
        back = to_world(state.groups[pool.groups[oldest]], link.back)
        add_knot(work.knots, oldest, work.places[oldest].position + back, along)
    trace_spline(state, pool, 0.0)


@inline
def _trace_ribbon(state: State, pool: Pool, slots: RibbonSlots) -> None:
    work, newer = state.scratch.strip_work, _NONE
    for slot in range(slots.first, slots.first + slots.count):
        index = work.slots[slot]
        if index == _NONE or fraction_of(state, pool, index) >= 1:
            continue
        if newer == _NONE:
            _add_head(state, pool, index)
        elif links(pool)[index].strand != links(pool)[newer].strand:
            _finish_strand(state, pool, newer)
        add_knot(work.knots, index, work.places[index].position, fraction_of(state, pool, index))
        newer = index
    if newer != _NONE:
        _finish_strand(state, pool, newer)


@inline
def trace_ribbons(state: State, pool: Pool) -> None:
    work = state.scratch.strip_work
    work.is_full |= not _sort(state, pool)
    for index in range(pool.count):
        slots = work.ribbons[pool.owners[index]]
        if slots.count and not work.is_full:
            _trace_ribbon(state, pool, slots)
            slots.count = 0
