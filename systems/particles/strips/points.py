"""Gives traced points the looks of their particles, and joins them into segments."""

import numpy as np

from acecs.components import limits
from acecs.components.tables.particles import BLOCK, Pool, Residence
from acecs.components.tables.state import State
from acecs.components.tables.strips import StripPoint, StripWork
from acecs.jit import ONE32, Float3, copy, copy_row, float4, inline, joined, length, routine, table_at, try_reserve
from acecs.systems.emitters.pools import pool_time
from acecs.systems.particles.evaluation import evaluate_block
from acecs.systems.particles.features import ribbon, strip, tail

# A mask of the slots that have no bearing on looks.
_OWN_COLUMNS = sum(1 << slot for each in (strip, ribbon, tail) for slot in each.FEATURE.columns)


@inline
def age_of(state: State, pool: Pool, index: int) -> float:
    return max(pool_time(state, pool) - pool.particles[index].start.w, 0.0)


@inline
def fraction_of(state: State, pool: Pool, index: int) -> float:
    """Of its life. It is past 1 from its death until the next tick."""
    return age_of(state, pool, index) * pool.particles[index].velocity.w


@inline
def size_of(state: State, pool: Pool, index: int) -> float:
    """That of its whole effect."""
    emitter = state.emitters[pool.owners[index]]
    return emitter.given_size * state.objects[emitter.object].scale


@inline
def add_point(
    state: State, pool: Pool, index: int, place: Float3, tangent: Float3, along: float, fraction: float, begins: bool
) -> StripPoint:
    """A point of a strip, which looks as a particle does at a fraction of its life."""
    points = state.scratch.strip_work.points
    if points.count == BLOCK:
        join_points(state, pool)
    point = points[points.count]
    points.count += 1
    point.index, point.place, point.tangent, point.along = index, place, tangent, along
    point.fraction, point.begins, point.width, point.color = fraction, begins, 1.0, float4(1.0, 1.0, 1.0, 1.0)
    point.is_head = False
    return point


@inline
def _evaluate_looks(state: State, pool: Pool, work: StripWork) -> None:
    """Evaluate copies that have been given the ages wanted, so that every feature applies to strips."""
    copies = state.pools[pool.first + Residence.PREWARMING]  # It is empty whenever the host can read.
    now = pool_time(state, copies)
    for i in range(work.points.count):
        index = work.points[i].index
        particle = pool.particles[index]
        copies.particles[i].start = joined(particle.start.xyz, now - work.points[i].fraction / particle.velocity.w)
        copies.particles[i].velocity = particle.velocity
        copies.groups[i], copies.owners[i] = pool.groups[index], pool.owners[index]
    for slot in range(pool.columns.count):
        for i in range(work.points.count if pool.columns[slot] and not _OWN_COLUMNS >> slot & 1 else 0):
            copy_row(table_at(copies.columns[slot]), i, table_at(pool.columns[slot]), work.points[i].index)
    work.block.first, work.block.count = 0, work.points.count
    evaluate_block(state, copies, work.block, work.target)


@inline
def _move_end(state: State, pool: Pool, work: StripWork, i: int) -> None:
    """Make `end` that of point `i`."""
    point, end, group = work.points[i], work.end, state.groups[pool.groups[work.points[i].index]]
    params = strip.parameters(state)[group.params]
    instance, position = work.target.instances[i], group.home - work.origin + point.place
    if params.u_per_metre == 0:
        end.u = params.first_u + params.u_per_strip * point.along
    elif point.is_head:
        end.u = 0.0
    else:
        end.u += params.u_per_metre * length(position - end.position) / max(size_of(state, pool, point.index), 1e-9)
    end.position, end.tangent = position, point.tangent
    end.width = abs(params.width * point.width * instance.scale * work.target.widths[i])
    end.color = point.color * joined(work.target.styles[i].color, ONE32 - instance.translucency)


@inline
def _add_segment(state: State, pool: Pool, work: StripWork, i: int) -> None:
    index, segment = work.points[i].index, state.scratch.strips[state.scratch.strips.count]
    group = state.groups[pool.groups[index]]
    state.scratch.strips.count += 1
    copy(segment.start, work.end)
    _move_end(state, pool, work, i)
    copy(segment.end, work.end)
    segment.mesh, segment.layer, segment.order = group.mesh, group.layer, state.content.params[group.params].order
    segment.birth, segment.frame = pool.particles[index].start.w, work.target.styles[i].frame
    segment.tie = np.uint32(strip.keys(pool)[index]) + np.uint32(work.points[i].along * 65536.0)  # type: ignore[assignment]


@routine
def join_points(state: State, pool: Pool) -> None:
    """Turn the waiting points, which all come from this pool, into segments."""
    work = state.scratch.strip_work
    work.is_full |= not try_reserve(state.scratch.strips, state.scratch.strips.count + work.points.count)
    _evaluate_looks(state, pool, work)
    for i in range(work.points.count):
        if work.points[i].begins:
            _move_end(state, pool, work, i)
        elif work.is_full or state.scratch.strips.count == limits.STRIP_SEGMENTS:
            work.is_full = True
        else:
            _add_segment(state, pool, work, i)
    work.points.count = 0
