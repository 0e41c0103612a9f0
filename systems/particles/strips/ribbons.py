"""Ribbons: puts the particles of each in order of birth, and makes them knots."""

from acecs.components import limits
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.components.tables.strips import RibbonSlots, StripWork
from acecs.jit import Table, append, float3, inline, try_reserve, u64
from acecs.systems.core.rng import branch
from acecs.systems.emitters.groups import resting_home, to_world
from acecs.systems.particles.features.ribbon import from_anchor, links
from acecs.systems.particles.strips.points import age_of, fraction_of
from acecs.systems.particles.strips.splines import add_knot, trace_spline

_NONE = -1


@inline
def _blank(slots: Table[int], count: int) -> bool:
    if not try_reserve(slots, count):
        return False
    slots.count = count
    for slot in range(count):
        slots[slot] = _NONE
    return True


@inline
def _ribbon_of(work: StripWork, owner: int, parent: u64, number: int) -> int:
    """Find or add it. For now `slots` is a hash table of the ribbons, whose size is a power of two."""
    mask = work.slots.count - 1
    slot = int(branch(parent, owner) & mask)
    while work.slots[slot] != _NONE:
        ribbon = work.ribbons[work.slots[slot]]
        if ribbon.owner == owner and ribbon.parent == parent:
            return work.slots[slot]
        slot = (slot + 1) & mask
    row = work.slots[slot] = append(work.ribbons)
    ribbon = work.ribbons[row]
    ribbon.owner, ribbon.parent, ribbon.oldest, ribbon.newest = owner, parent, number, number
    return row


@inline
def _find_ribbons(work: StripWork, pool: Pool) -> bool:
    size, work.ribbons.count = 2, 0
    while size < 2 * pool.count:
        size *= 2
    if not _blank(work.slots, size):
        return False
    for index in range(pool.count):
        link = links(pool)[index]
        row = work.places[index].ribbon = _ribbon_of(work, pool.owners[index], link.parent, link.number)
        ribbon = work.ribbons[row]
        ribbon.oldest, ribbon.newest = min(ribbon.oldest, link.number), max(ribbon.newest, link.number)
    return True


@inline
def _sort(work: StripWork, pool: Pool) -> bool:
    """Give each ribbon a slot for every birth from its newest particle's to its oldest's. False if they do not fit."""
    total = 0
    for row in range(work.ribbons.count):
        work.ribbons[row].first = total
        total += work.ribbons[row].newest - work.ribbons[row].oldest + 1
    if total > limits.PARTICLES or not _blank(work.slots, total):
        return False
    for index in range(pool.count):
        ribbon = work.ribbons[work.places[index].ribbon]
        work.slots[ribbon.first + ribbon.newest - links(pool)[index].number] = index
    return True


@inline
def _add_head(state: State, pool: Pool, index: int) -> None:
    """The ribbon reaches on from its newest particle to the emitter, or to where that stopped."""
    emitter, link, particle = state.emitters[pool.owners[index]], links(pool)[index], pool.particles[index]
    group, latest = state.groups[emitter.group], emitter.ribbon
    if link.parent or link.strand != latest.strand or emitter.rate == 0 or not from_anchor(state)[emitter.params]:
        return
    place, age = emitter.anchor - group.home, 0.0
    if emitter.stopped:
        if link.number != latest.births - 1 or not state.content.params[emitter.params].flows:
            return
        age = max(age_of(state, pool, index) - (latest.ended - latest.time), 0.0)
        place = place if group.is_local else latest.end - group.home
        # It has drifted as the newest particle has, from the place of that one's birth.
        born = latest.place - resting_home(state, group)
        drift = state.scratch.strip_work.places[index].position - to_world(group, float3(born.x, born.y, born.z))
        place += drift * (age / max(age_of(state, pool, index), 1e-9))
    add_knot(state.scratch.strip_work.knots, index, float3(place.x, place.y, place.z), age * particle.velocity.w)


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
def _trace_ribbon(state: State, pool: Pool, ribbon: RibbonSlots) -> None:
    work, newer = state.scratch.strip_work, _NONE
    for slot in range(ribbon.first, ribbon.first + ribbon.newest - ribbon.oldest + 1):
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
    work.is_full |= not (_find_ribbons(work, pool) and _sort(work, pool))
    for row in range(work.ribbons.count):
        if not work.is_full:
            _trace_ribbon(state, pool, work.ribbons[row])
