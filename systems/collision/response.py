"""What one path does among any colliders: it ends on a hit, or slides along all that it touches (rules F3 and F4)."""

from enum import IntEnum
from math import inf

from acecs.components.tables.contacts import CollideParams, Hit, Query
from acecs.components.tables.fields import FieldKind, Landing, Path
from acecs.components.tables.state import State
from acecs.jit import Float3, Vec, as_f32, dot, inline, length, narrowed, routine
from acecs.systems.collision.constraints import MOST_CONSTRAINTS, project, row_for
from acecs.systems.collision.contacts import SKIN, point_at
from acecs.systems.collision.crushing import crusher, firmest, wedge
from acecs.systems.collision.laws import CREEP, change_velocity, end_on_hit, is_felt, landed, rebound, rubbed
from acecs.systems.collision.motion import moves, surface_motion, world_point
from acecs.systems.collision.overlaps import make_room, probe, world_normal
from acecs.systems.collision.sweeping import sweep

_EDGE_STEPS = 6


class Outcome(IntEnum):
    FLIES = 0
    HITS = 1  # What `query.first` says.
    LIES = 2  # Its weight is on something.
    SLEEPS = 3  # It lies at rest, on what stands still, and `hit.normal` is the way of its support.


@inline
def _sweep_path(state: State, query: Query, path: Path) -> None:
    query.path.launch, query.path.pull, query.lasts = path.launch, path.pull, path.lasts
    sweep(state, query)


@inline
def _shorten(path: Path, seconds: float) -> None:
    path.until = path.since + seconds
    path.end_velocity = path.velocity + (path.end_velocity - path.velocity) * (seconds / path.seconds)
    path.seconds = path.lasts = max(path.until - path.since, 1e-5)
    path.landing = Landing.TICK


@inline
def _set_off(state: State, query: Query, path: Path, hit: Hit) -> bool:
    """Find a clear start, and what the path meets from there. False if it is buried, and so meets nothing."""
    query.path.start, query.may_shorten = path.home + path.position, True
    query.ignored = query.also_ignored = query.constraint_count = 0
    _sweep_path(state, query, path)
    query.may_shorten = False
    if query.longest < inf:
        _shorten(path, query.longest)
        _sweep_path(state, query, path)
    hit.is_buried &= query.inside.field != 0
    if (query.inside.field or query.overlap.field) and not hit.is_buried:
        kind = state.fields.rows[query.inside.field].kind
        hit.is_buried = not make_room(state, query) and query.is_newborn and kind != FieldKind.PLANE
        path.position, query.is_newborn = query.path.start - path.home, False
        _sweep_path(state, query, path)
    query.is_newborn = False
    return not hit.is_buried


@inline
def _back_off(query: Query, velocity: Float3, normal: Float3) -> float:
    """How much earlier than its contact it was a whole SKIN away."""
    return min(SKIN / 2 / max(-dot(velocity, normal), 1e-9), query.first.time / 2)


@inline
def _hit(
    state: State, query: Query, path: Path, hit: Hit, velocity: Float3, normal: Float3, params: CollideParams
) -> None:
    """The velocity is measured from the surface."""
    contact, field = query.first, state.fields.rows[query.first.field]
    felt = params.dies or params.sticks or is_felt(velocity, path.pull, normal, state.tick_length)
    kick = rebound(velocity, normal, felt, params.bounce, params.friction)
    end_on_hit(path, True, contact.time - _back_off(query, velocity, normal), kick)
    hit.normal, hit.is_felt = normal, felt
    hit.entity, hit.field = state.objects[field.object].entity, contact.field
    if field.is_turning:
        exact = world_point(state, field, query.time + contact.time, contact.point)
        path.position += narrowed(exact - point_at(query.path, contact.time))


@inline
def _constrain(
    query: Query, path: Path, normal: Float3, velocity: Float3, acceleration: Float3, is_moving: bool
) -> None:
    contact, row = query.first, row_for(query, query.first.field, normal)
    row.velocity, row.acceleration, row.least_launch, row.least_mean = velocity, acceleration, 0.0, 0.0
    if is_moving:
        row.least_launch = dot(path.launch, normal) - contact.launch_speed
        row.least_mean = dot(path.launch + path.pull * path.lasts, normal) - contact.mean_speed


@routine
def _held_up(query: Query, wanted: Float3, time: float) -> Vec:
    for i in range(query.constraint_count):
        row = query.constraints[i]
        row.least = dot(row.velocity + row.acceleration * time, row.normal)
    return project(query, wanted)


@inline
def _slide(query: Query, launch: Float3, pull: Float3, seconds: float, friction: float) -> tuple[Vec, Vec, Vec]:
    """Its velocities at the start and the end, and how much of the latter it has from the surfaces."""
    floor = query.constraints[0]
    launch = _held_up(query, floor.velocity + landed(launch - floor.velocity, pull, floor.normal), 0.0)
    free, carried = launch + pull * (2 * seconds), floor.velocity + floor.acceleration * seconds
    end = _held_up(query, free, seconds)
    return launch, carried + rubbed(end - carried, end - free, friction), end - free


@inline
def _keep_clear(query: Query, path: Path, launch: Float3, pull: Float3) -> bool:
    """Give a path the nearest parabola that stays out of the surfaces as they really move. False if none does."""
    rows, lasts = query.constraints, max(path.lasts, 1e-9)
    for i in range(query.constraint_count):
        rows[i].least = rows[i].least_mean
    mean = project(query, launch + pull * lasts)
    for i in range(query.constraint_count):
        rows[i].least = rows[i].least_launch
    launch = project(query, launch)
    path.launch, path.pull = launch, (mean - launch) / lasts
    return length(launch) + length(mean) < inf


@inline
def _end_at_edge(state: State, query: Query, path: Path, down: Float3) -> None:
    """End a slide where nothing is left just below it. Otherwise all would drop off a ledge at ticks, in rows."""
    start, began, query.is_probe = query.path.start, query.time, True
    held, lost, time = 0.0, float(path.lasts), float(path.lasts)
    for _ in range(_EDGE_STEPS):
        query.time = began + time
        is_held = probe(state, query, start + (path.launch + path.pull * time) * time, down, query.radius) < 1
        held, lost = (time, lost) if is_held else (held, time)
        time = (held + lost) / 2
        if lost - held < state.tick_length / 16:
            break
    query.is_probe = False
    if lost < path.lasts:
        _shorten(path, lost)


@inline
def _is_among_movers(state: State, query: Query) -> bool:
    found = False
    for i in range(query.constraint_count):
        found |= moves(state, state.fields.rows[query.constraints[i].field])
    return found


@routine
def respond(state: State, query: Query, path: Path, hit: Hit, params: CollideParams) -> int:
    """The caller has set the query's time, radius, groups and `is_newborn`. Returns an Outcome."""
    hit.sleeps_in = 0
    if not _set_off(state, query, path, hit) or not query.first.field:
        return Outcome.FLIES.value
    given_launch, given_pull, seconds, contact = path.launch, path.pull, path.seconds, query.first
    given_end = given_launch + given_pull * (2 * seconds)
    launch, end, support, outcome = given_launch, given_end, given_end * 0.0, Outcome.FLIES.value
    for tries in range(MOST_CONSTRAINTS):
        field, normal = state.fields.rows[contact.field], narrowed(world_normal(state, query, contact))
        surface, change = surface_motion(state, field, query.time + contact.time, point_at(query.path, contact.time))
        velocity = launch + (end - launch) * (contact.time / seconds) - narrowed(surface)
        if contact.time > 0 or params.dies or params.sticks or is_felt(velocity, given_pull, normal, state.tick_length):
            _hit(state, query, path, hit, velocity, normal, params)
            outcome = Outcome.HITS.value
            break
        _constrain(query, path, normal, surface, change, moves(state, field))
        launch, end, support = _slide(query, given_launch, given_pull, seconds, params.friction)
        is_clear = _keep_clear(query, path, launch, (end - launch) / (2 * seconds))
        giving_way = 0 if is_clear else crusher(state, query)
        if tries == MOST_CONSTRAINTS - 1 or not (is_clear or giving_way):
            launch = end = narrowed(wedge(state, query, firmest(state, query), seconds))
            path.launch, path.pull, support = query.path.launch, query.path.pull, launch * 0.0
            break
        if giving_way:
            query.ignored, query.also_ignored, query.constraint_count = giving_way, query.ignored, 0
            launch, end, support = given_launch, given_end, given_end * 0.0
            path.launch, path.pull = launch, given_pull
        _sweep_path(state, query, path)
        if not contact.field:
            break
    change_velocity(path, launch - given_launch, end - given_end)
    if outcome == Outcome.HITS or not dot(support, given_pull) < 0:
        return outcome
    if length(end) * seconds > 10 * SKIN:
        _end_at_edge(state, query, path, narrowed(support * (-3 * SKIN / length(support))))
    if length(launch) + length(end) > as_f32(4) * CREEP or query.ignored or _is_among_movers(state, query):
        return Outcome.LIES.value
    hit.normal, hit.field = support / length(support), query.constraints[0].field
    return Outcome.SLEEPS.value
