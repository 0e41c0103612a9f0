"""The points of strips, and the looks that their particles give them."""

from acecs.components.tables.fields import Landing
from acecs.components.tables.particles import Pool, Residence
from acecs.components.tables.state import State
from acecs.components.tables.strips import Knot, Tracer
from acecs.jit import (
    BLOCK,
    Float3,
    as_f32,
    as_i32,
    f32,
    float4,
    inline,
    joined,
    length,
    padded,
    table_at,
    vectorized,
    word_at,
)
from acecs.systems.particles.curves import note_fractions, sample_colors, sample_curve
from acecs.systems.particles.evaluation import evaluate_colors, evaluate_forms
from acecs.systems.particles.features import FEATURES, beam, children, precedence, ribbon, strip, tail
from acecs.systems.particles.features.steering import STEERED, legs
from acecs.systems.particles.staging import slots_of, stand_in_for

MOST_POINTS = BLOCK - 8  # Loops over segments read the point after, and are padded.
_UNSEEN = slots_of(strip.FEATURE, ribbon.FEATURE, tail.FEATURE, precedence.FEATURE, children.FEATURE)
LOOK_SLOTS = slots_of(*FEATURES) & ~_UNSEEN
_BEAM = beam.FEATURE.bit


@inline
def add_point(
    tracer: Tracer, knot: Knot, place: Float3, tangent: Float3, along: f32, fraction: f32, begins: bool
) -> None:
    """It looks as the knot's particle does at a fraction of its life."""
    point = tracer.points[tracer.count]
    point.u = tracer.first_u + tracer.u_per_strip * along
    if tracer.u_per_metre != 0 and not (begins and tracer.span == 0):
        before = tracer.points[tracer.count - 1]
        point.u = before.u + tracer.u_per_metre * length(place - before.position) / max(tracer.size, as_f32(1e-9))
    point.index, point.group, point.born, point.per_life = knot.index, tracer.group, knot.born, knot.per_life
    point.position, point.tangent, point.along, point.fraction = place, tangent, along, fraction
    point.begins, point.tie = begins, tracer.tie + as_i32(along * as_f32(65536.0))
    tracer.count += 1


@inline
def carry_over(tracer: Tracer) -> None:
    """Begin the next block with the last point of this one."""
    point, last = tracer.points[0], tracer.points[tracer.count - 1]
    point.index, point.group, point.born, point.per_life = last.index, last.group, last.born, last.per_life
    point.position, point.tangent, point.along, point.fraction = last.position, last.tangent, last.along, last.fraction
    point.u, point.tie, point.begins, tracer.count = last.u, last.tie, True, 1


@vectorized
def _copy_particles(state: State, pool: Pool, tracer: Tracer) -> None:
    """With the ages wanted, so that every feature applies to strips."""
    copies, points, slots = tracer.copies, tracer.points, stand_in_for(tracer.copies, pool) & LOOK_SLOTS
    copies.residence, particles, is_sized = Residence.PAUSED, copies.particles[0], False  # Its time is then 0.
    for i in padded(tracer.count):
        particles[i].born, particles[i].per_life = -points[i].fraction / points[i].per_life, points[i].per_life
    for i in range(tracer.count):
        copies.groups[i] = points[i].group
        is_sized |= state.groups[points[i].group].size != 1.0
    for slot in range(pool.columns.count):
        if slots >> slot & 1:
            source, target = table_at(pool.columns[slot]), table_at(copies.columns[slot])
            for word in range(source.row_size >> 2):
                words = word_at(target, 0, word)
                for i in range(tracer.count):
                    words[i].bits = word_at(source, points[i].index, word).bits
    for i in padded(tracer.count if pool.features & STEERED else 0):
        legs(copies)[i].landing = Landing.TICK.value  # The strip of one that is spent is still seen.
    block = tracer.looks
    block.first, block.count, block.params, block.is_sized = 0, tracer.count, tracer.params, is_sized


@vectorized
def _run_along_beam(state: State, tracer: Tracer) -> None:
    params, block, points = beam.parameters(state)[tracer.params], tracer.looks, tracer.points
    for i in padded(tracer.count):
        block.work[i].fraction = points[i].along
    note_fractions(block)
    if params.colors.count:
        sample_colors(state, params.colors, block)
        for i in padded(tracer.count):
            points[i].color *= joined(block.rows[i].color, 1.0)
    if params.alpha.count:
        sample_curve(state, params.alpha, block)
        for i in padded(tracer.count):
            points[i].color *= float4(1.0, 1.0, 1.0, block.work[i].sample)
    if params.width.count:
        sample_curve(state, params.width, block)
        for i in padded(tracer.count):
            points[i].width *= abs(block.work[i].sample)


@vectorized
def evaluate_points(state: State, pool: Pool, tracer: Tracer) -> None:
    _copy_particles(state, pool, tracer)
    evaluate_forms(state, tracer.copies, tracer.looks)
    evaluate_colors(state, tracer.copies, tracer.looks)
    width, points, rows = tracer.width, tracer.points, tracer.looks.rows
    for i in padded(tracer.count):
        points[i].width = abs(width * rows[i].scale * rows[i].width)
        points[i].color = joined(rows[i].color, rows[i].opacity)
    if pool.features & _BEAM:
        _run_along_beam(state, tracer)
