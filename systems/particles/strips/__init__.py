"""Ribbons, tails and beams. Each kind gives knots, which become points, which take the looks of particles."""

from acecs.assets.limits import MAX_BEAM_SEGMENTS
from acecs.components.tables.jobs import Job
from acecs.components.tables.particles import EmitterRow, Pool
from acecs.components.tables.state import State
from acecs.components.tables.strips import Tracer
from acecs.jit import inline, kernel, routine
from acecs.systems.core.event_queue import note_cut
from acecs.systems.core.jobs import add_job
from acecs.systems.emitters.blocks import block_count
from acecs.systems.particles.evaluation import evaluate_forms, forget_definition, open_block
from acecs.systems.particles.features import beam, ribbon, strip
from acecs.systems.particles.features.tail import MARKS
from acecs.systems.particles.staging import prepare_stand_in
from acecs.systems.particles.strips.beams import load_beam, trace_pieces
from acecs.systems.particles.strips.points import LOOK_SLOTS, MOST_POINTS, carry_over, evaluate_points
from acecs.systems.particles.strips.ribbon_order import plan_ribbons
from acecs.systems.particles.strips.ribbons import load_strand
from acecs.systems.particles.strips.splines import MOST_PIECES, trace_span
from acecs.systems.particles.strips.tails import load_tail

_RIBBON, _BEAM = ribbon.FEATURE.bit, beam.FEATURE.bit
_FEWEST_KNOTS = max(MAX_BEAM_SEGMENTS, MARKS) + 2
_POINTS_A_STRIP = 8  # A guess, for a tail or a beam.
_MIDDLE = 0.5  # Of a texture.


@kernel
def plan_strips(state: State) -> int:
    """Cut the strips in range into jobs, and guess how many segments they have. The State must be settled."""
    work, total = state.scratch.strip_work, 0
    work.jobs.count = work.ribbons.count = work.slots.count = 0
    work.longest = _FEWEST_KNOTS
    for place in range(state.content.strip_pools.count):
        number = state.content.strip_pools[place]
        pool = state.pools[number]
        if pool.features & _RIBBON:
            total += pool.count
            if pool.count and not plan_ribbons(state, number):
                note_cut(state)
        else:
            total += pool.count * _POINTS_A_STRIP
            for block in range(block_count(pool)):
                add_job(work.jobs, number, block, block + 1, 0)
    return total


def fit_tracer(tracer: Tracer, state: State) -> None:
    """Give it room for what has been planned, since a thread cannot make any."""
    if not tracer.copies.count:
        prepare_stand_in(tracer.copies, LOOK_SLOTS)
    tracer.knots.grow(state.scratch.strip_work.longest)


@inline
def _take_mesh(state: State, tracer: Tracer, emitter: EmitterRow) -> None:
    """The width of a job's strips, and how their texture lies. Any one of its emitters will do."""
    params, has_sprite = (
        strip.parameters(state)[emitter.params],
        emitter.mesh != state.content.params[emitter.params].mesh,
    )
    tracer.params, tracer.mesh = emitter.params, emitter.mesh
    length, tracer.width = (emitter.strip_length, emitter.strip_width) if has_sprite else (params.length, params.width)
    tracer.first_u = tracer.u_per_strip = tracer.u_per_metre = 0.0
    if params.repeats and length > 0:
        tracer.u_per_metre = 1 / length
    elif params.is_tail:  # It comes out of the middle of its sprite.
        tracer.first_u = tracer.u_per_strip = _MIDDLE
    elif params.is_textured or has_sprite:
        tracer.u_per_strip = 1.0
    else:  # A cut through the soft dot makes a soft line.
        tracer.first_u = _MIDDLE


@routine
def begin_job(state: State, tracer: Tracer, job: Job) -> None:
    pool = state.pools[job.pool]
    tracer.pool, tracer.count, tracer.span, tracer.knots.count = job.pool, 0, 0, 0
    if pool.features & _RIBBON:
        tracer.next, tracer.stop, tracer.slot, tracer.last_slot = job.start, job.stop, 0, -1
        owner = state.scratch.strip_work.ribbons[job.start].owner
    else:
        forget_definition(tracer.heads)
        open_block(tracer.heads, pool, job.start)
        evaluate_forms(state, pool, tracer.heads)
        tracer.next, tracer.stop, owner = 0, tracer.heads.count, pool.owners[tracer.heads.first]
    _take_mesh(state, tracer, state.emitters[owner])
    forget_definition(tracer.looks)


@inline
def _load_strip(state: State, pool: Pool, tracer: Tracer) -> bool:
    """Fill the knots, which stay empty for a strip that is not wanted. False if the job has no more."""
    tracer.span = tracer.knots.count = 0
    if pool.features & _RIBBON:
        return load_strand(state, pool, tracer)
    if tracer.next == tracer.stop:
        return False
    if pool.features & _BEAM:
        load_beam(state, pool, tracer, tracer.next)
    else:
        load_tail(state, pool, tracer, tracer.next)
    tracer.next += 1
    return True


@routine
def next_points(state: State, tracer: Tracer) -> bool:
    """Trace the job's next block of points. False once there are none."""
    pool = state.pools[tracer.pool]
    if tracer.span + 1 < tracer.knots.count and tracer.span:
        carry_over(tracer)
    else:
        tracer.count = 0
    while tracer.count + MOST_PIECES < MOST_POINTS:
        if tracer.span + 1 < tracer.knots.count:
            if pool.features & _BEAM:
                trace_pieces(tracer)
            else:
                trace_span(tracer)
                tracer.span += 1
        elif not _load_strip(state, pool, tracer):
            break
    if tracer.count:
        evaluate_points(state, pool, tracer)
    return tracer.count > 0
