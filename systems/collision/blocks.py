"""A block of paths at once: which of them can meet nothing but one still, flat surface, and what that does to them."""

from math import inf

from acecs.components.tables.contacts import CollideParams, Hit
from acecs.components.tables.fields import Aiming, FieldRow, Path
from acecs.components.tables.state import State
from acecs.jit import (
    Double3,
    as_f32,
    as_i32,
    choose,
    dot,
    f32,
    float3,
    inline,
    least,
    length,
    narrowed,
    padded,
    pick,
    routine,
    vectorized,
)
from acecs.systems.collision.contacts import GRIP, SKIN, TOO_NEAR, TOUCHING, stays_down
from acecs.systems.collision.laws import CREEP, change_velocity, end_on_hit, is_felt, landed, rebound, rubbed
from acecs.systems.collision.motion import moves, up_of
from acecs.systems.core.roots import first_root

_FEW_MOVERS = 16  # With more, the box around them all is tested.
_WAKING_BITS = 8  # Every 256 ticks, sleepers are looked at, before they can creep through anything.


@inline
def version_of(state: State) -> int:
    """Never 0."""
    return (state.fields.version + (state.clock.tick >> _WAKING_BITS)) & 0x3FFFFFFF | 0x40000000


@inline
def _height(plane: FieldRow, up: Double3, path: Path) -> f32:
    return as_f32(dot(path.home - plane.seen.origin, up)) + dot(path.position, narrowed(up))


@vectorized
def _measure(aiming: Aiming) -> None:
    for i in padded(aiming.count):
        path, near = aiming.paths[i], aiming.nearby[i]
        travel = (length(path.launch + path.carried) + length(path.pull) * path.lasts) * path.lasts
        near.reach, near.is_crowded, near.is_asleep = travel + near.radius + SKIN, 0, 0
        near.normal, near.gap = float3(0.0, 0.0, 1.0), inf


@vectorized
def _find_floor(plane: FieldRow, up: Double3, aiming: Aiming) -> None:
    for i in padded(aiming.count):
        near, height = aiming.nearby[i], _height(plane, up, aiming.paths[i])
        near.normal, near.gap = narrowed(up), pick(height > 0.0, height - near.radius - SKIN, as_f32(inf))
        near.is_crowded |= (height < near.radius + TOO_NEAR) & (height >= -GRIP)


@vectorized
def _find_sleepers(aiming: Aiming, hits: Hit, version: int, friction: f32) -> None:
    """One that has come to rest stays so while friction can hold it, with no look at what it lies on."""
    for i in padded(aiming.count):
        path, near, hit = aiming.paths[i], aiming.nearby[i], hits[i]
        weight, speed = -dot(path.pull, hit.normal), dot(path.launch, hit.normal)
        is_held = (length(path.pull + hit.normal * weight) < weight * (friction + 1e-5)) & (abs(speed) < weight * 1e-3)
        is_same = (hit.sleeps_in == as_i32(version)) & (hit.radius == near.radius)
        sleeps = is_same & is_held & (length(path.launch - hit.normal * speed) < 2.0 * CREEP)
        near.normal, near.gap = choose(sleeps, hit.normal, near.normal), pick(sleeps, as_f32(0.0), near.gap)
        near.is_asleep, near.is_crowded = sleeps, near.is_crowded & (not sleeps)
        hit.sleeps_in = pick(sleeps | (path.is_due == 0), hit.sleeps_in, as_i32(0))


@vectorized
def _mark_near_plane(plane: FieldRow, up: Double3, aiming: Aiming, is_moving: bool) -> None:
    for i in padded(aiming.count):
        near = aiming.nearby[i]
        near.is_crowded |= is_moving | ((_height(plane, up, aiming.paths[i]) < near.reach) & (near.is_asleep == 0))


@vectorized
def _mark_near_box(low: Double3, high: Double3, aiming: Aiming, is_moving: bool) -> None:
    for i in padded(aiming.count):
        path, near = aiming.paths[i], aiming.nearby[i]
        gaps = least(path.position - narrowed(low - path.home), narrowed(high - path.home) - path.position)
        near.is_crowded |= (min(gaps.x, gaps.y, gaps.z) >= -near.reach) & (is_moving | (near.is_asleep == 0))


@inline
def _choose_floor(state: State, groups: int) -> int:
    """Of the planes that stand still, the most level; or 0."""
    fields, chosen, highest = state.fields, 0, -inf
    for place in range(fields.colliders.endless.count):
        plane = fields.rows[fields.colliders.endless[place]]
        if plane.group & groups and not moves(state, plane) and up_of(plane.seen).z > highest:
            chosen, highest = fields.colliders.endless[place], up_of(plane.seen).z
    return chosen


@routine
def survey(state: State, aiming: Aiming, hits: Hit, groups: int, friction: f32, may_be_flat: bool) -> int:
    """Fill in `aiming.nearby`, which has their radii. Returns the row of the plane that it names, or 0."""
    fields, index = state.fields, state.fields.colliders
    floor = _choose_floor(state, groups) if may_be_flat else 0
    _measure(aiming)
    if floor:
        _find_floor(fields.rows[floor], up_of(fields.rows[floor].seen), aiming)
    if may_be_flat and index.endless.count + index.fixed.leaves.count + index.loose.leaves.count > (floor != 0):
        _find_sleepers(aiming, hits, version_of(state), friction)
    for place in range(index.endless.count):
        plane = fields.rows[index.endless[place]]
        if index.endless[place] != floor and plane.group & groups:
            _mark_near_plane(plane, up_of(plane.seen), aiming, moves(state, plane))
    if index.fixed.leaves.count:
        _mark_near_box(index.fixed.low, index.fixed.high, aiming, False)
    if index.loose.leaves.count:
        _mark_near_box(index.loose.low, index.loose.high, aiming, fields.moving.count > _FEW_MOVERS)
    for place in range(fields.moving.count if fields.moving.count <= _FEW_MOVERS else 0):
        mover = fields.rows[fields.moving[place]]
        _mark_near_box(mover.low, mover.high, aiming, True)
    return floor


@inline
def _find_meetings(aiming: Aiming, tick: f32, dies: bool) -> tuple[bool, bool]:
    """Returns whether any hits, and whether any slides."""
    any_hits, any_slides = as_i32(0), as_i32(0)
    for i in padded(aiming.count):
        path, near = aiming.paths[i], aiming.nearby[i]
        speed, pull, gap = dot(path.launch, near.normal), dot(path.pull, near.normal), min(near.gap, 1e9)
        time = first_root(max(gap, 0.0), speed, pull)
        at_once = (gap < TOUCHING - SKIN) & stays_down(speed, pull, tick)
        dips = gap + (speed + pull * path.lasts) * path.lasts < SKIN * -0.25
        meets = (dips | ((time < path.lasts) & ((not at_once) | (speed < -CREEP)))) & (near.is_crowded == 0)
        meets &= (path.is_due != 0) & (path.is_stuck == 0) & (near.gap < inf)
        slides = meets & at_once & (not (dies | is_felt(path.launch, path.pull, near.normal, tick)))
        near.time = pick(at_once | (not meets), as_f32(0.0), min(time, path.lasts))
        near.hits, near.slides = meets & (not slides), slides
        any_hits, any_slides = as_i32(any_hits | near.hits), as_i32(any_slides | near.slides)
    return any_hits != 0, any_slides != 0


@vectorized
def meet_flats(aiming: Aiming, hits: Hit, params: CollideParams, tick: f32, entity: int) -> None:
    """Bounce or slide the paths that are not crowded."""
    dies, bounce, friction = params.dies, params.bounce, params.friction
    any_hits, any_slides = _find_meetings(aiming, tick, dies)
    for i in padded(aiming.count if any_hits else 0):
        path, near = aiming.paths[i], aiming.nearby[i]
        velocity = path.launch + path.pull * (near.time + near.time)
        felt = dies | is_felt(velocity, path.pull, near.normal, tick)
        kick = rebound(velocity, near.normal, felt, bounce, friction)
        end_on_hit(path, hits[i], near.hits != 0, near.time, near.normal, kick, felt)
    for i in padded(aiming.count if any_hits else 0):
        hits[i].entity = pick(aiming.nearby[i].hits != 0, entity, hits[i].entity)
    for i in padded(aiming.count if any_slides else 0):
        path, normal, slides = aiming.paths[i], aiming.nearby[i].normal, aiming.nearby[i].slides != 0
        launch, gain = landed(path.launch, path.pull, normal), path.pull * (path.seconds + path.seconds)
        support = normal * max(-dot(launch + gain, normal), 0.0)
        end = rubbed(launch + gain + support, support, friction)
        launch, end = choose(slides, launch, path.launch), choose(slides, end, path.launch + gain)
        change_velocity(path, launch - path.launch, end - (path.launch + gain))
        path.launch, path.pull = launch, choose(slides, (end - launch) * (0.5 / path.seconds), path.pull)
