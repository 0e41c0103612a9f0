"""Ribbons: makes knots of the particles of each unbroken strand."""

from acecs.components.tables.fields import Landing
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.components.tables.strips import Ribbon, RibbonSlot, StripWork, Tracer
from acecs.jit import ZERO32, as_f32, f32, inline, narrowed, routine
from acecs.systems.core.rng import branch
from acecs.systems.emitters.groups import resting_home, to_world
from acecs.systems.emitters.pools import pool_time
from acecs.systems.particles.features.ribbon import from_anchor, links
from acecs.systems.particles.features.steering import STEERED, legs
from acecs.systems.particles.strips.knots import add_knot, begin_strip
from acecs.systems.particles.strips.splines import fit_spline


@inline
def _add_head(state: State, pool: Pool, tracer: Tracer, ribbon: Ribbon, newest: RibbonSlot, now: f32) -> None:
    """The ribbon reaches on from its newest particle to the emitter, or to where that stopped."""
    emitter, group = state.emitters[ribbon.owner], state.groups[tracer.group]
    latest = emitter.ribbon
    if ribbon.parent or newest.strand != latest.strand or emitter.rate == 0 or not from_anchor(state)[emitter.params]:
        return
    place, age, newest_age = emitter.anchor - group.home, 0.0, max(now - newest.born, 0.0)
    if emitter.stopped:
        if links(pool)[newest.index].number != latest.births - 1 or not state.content.params[emitter.params].flows:
            return
        age = max(newest_age - (latest.ended - latest.time), 0.0)
        place = place if group.is_local else latest.end - group.home
        # It has drifted as the newest particle has, from the place of that one's birth.
        drift = newest.position - to_world(group, narrowed(latest.place - resting_home(state, group)))
        place += drift * (age / max(newest_age, 1e-9))
    add_knot(tracer, narrowed(place), age * newest.per_life, newest.index, newest.born, newest.per_life)


@inline
def _add_end(state: State, pool: Pool, tracer: Tracer, oldest: RibbonSlot, now: f32) -> None:
    """It reaches back towards the particle that died last, so that it shortens steadily."""
    link = links(pool)[oldest.index]
    if link.gap > 0 and not (pool.features & STEERED and legs(pool)[oldest.index].landing == Landing.SPENT):
        along, back = (
            (max(now - oldest.born, ZERO32) + link.gap) * oldest.per_life,
            to_world(state.groups[tracer.group], link.back),
        )
        add_knot(tracer, oldest.position + back, along, oldest.index, oldest.born, oldest.per_life)


@inline
def _skip_gaps(work: StripWork, tracer: Tracer) -> bool:
    while tracer.slot <= tracer.last_slot and work.slots[tracer.slot].index < 0:
        tracer.slot += 1
    return tracer.slot <= tracer.last_slot


@routine
def load_strand(state: State, pool: Pool, tracer: Tracer) -> bool:
    """False if the job has no more."""
    work, now, is_newest = state.scratch.strip_work, as_f32(pool_time(state, pool)), False
    while not _skip_gaps(work, tracer):
        if tracer.next == tracer.stop:
            return False
        following = work.ribbons[tracer.next]
        tracer.slot, tracer.last_slot = following.first, following.first + following.newest - following.oldest
        tracer.next, is_newest = tracer.next + 1, True
    ribbon, slot = work.ribbons[tracer.next - 1], work.slots[tracer.slot]
    if not begin_strip(state, tracer, ribbon.owner, branch(ribbon.parent, ribbon.owner), 0.0):
        tracer.slot = tracer.last_slot + 1
        return True
    if is_newest:
        _add_head(state, pool, tracer, ribbon, slot, now)
    while _skip_gaps(work, tracer) and work.slots[tracer.slot].strand == slot.strand:
        slot = work.slots[tracer.slot]
        add_knot(
            tracer, slot.position, max(now - slot.born, ZERO32) * slot.per_life, slot.index, slot.born, slot.per_life
        )
        tracer.slot += 1
    _add_end(state, pool, tracer, slot, now)
    fit_spline(tracer)
    return True
