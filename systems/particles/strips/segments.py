"""Every strip in range as segments, in full detail, for `World.strips`."""

from acecs.components import limits
from acecs.components.tables.state import State
from acecs.components.tables.strips import StripEnd, Tracer
from acecs.jit import Vec, inline, kernel, try_reserve
from acecs.systems.core.event_queue import note_cut
from acecs.systems.emitters.groups import snapped
from acecs.systems.particles.evaluation import outputs_of
from acecs.systems.particles.origin import any_home
from acecs.systems.particles.strips import begin_job, fit_tracer, next_points, plan_strips


@inline
def _write_end(end: StripEnd, tracer: Tracer, i: int) -> None:
    point = tracer.points[i]
    end.position, end.u, end.tangent, end.width = point.position, point.u, point.tangent, point.width
    end.color, end.outputs = point.color, outputs_of(tracer.looks.rows[i])


@inline
def _add_segments(state: State, tracer: Tracer) -> bool:
    """False if some find no room."""
    segments, params = state.scratch.strips, state.content.params[tracer.params]
    if not try_reserve(segments, segments.count + tracer.count):
        return False
    for i in range(1, tracer.count):
        point = tracer.points[i]
        if not point.begins:
            if segments.count == limits.STRIP_SEGMENTS:
                return False
            segment = segments[segments.count]
            segments.count += 1
            _write_end(segment.start, tracer, i - 1)
            _write_end(segment.end, tracer, i)
            group = state.groups[point.group]
            segment.mesh, segment.layer, segment.order = group.mesh, group.layer, params.order
            segment.birth, segment.frame, segment.tie = point.born, tracer.looks.rows[i].frame, point.tie
    return True


@kernel
def _trace_all(state: State, tracer: Tracer) -> None:
    view, jobs = state.view, state.scratch.strip_work.jobs
    tracer.origin = view.origin
    if not view.has_focus:
        tracer.origin = snapped(view.viewer if view.has_viewer else any_home(state, state.content.strip_pools))
    for number in range(jobs.count):
        begin_job(state, tracer, jobs[number])
        while next_points(state, tracer):
            if not _add_segments(state, tracer):
                note_cut(state)
                return


def build_segments(state: State) -> Vec:
    """Fill `scratch.strips`, and return their origin. The State must be settled."""
    state.scratch.strips.count, tracers = 0, state.scratch.strip_work.tracers
    if not (state.content.strip_pools.count and plan_strips(state)):
        return state.view.origin
    tracer = tracers[0] if tracers.count else tracers.add()
    fit_tracer(tracer, state)
    _trace_all(state, tracer)
    return tracer.origin
