"""Aiming: gives a steered particle its next leg, from the forces on it and what lies in its way."""

from acecs.components.tables.fields import Aiming, Landing, Path
from acecs.components.tables.particles import GROUPS_SLOT, OWNERS_SLOT, PARTICLES_SLOT, Pool
from acecs.components.tables.state import State
from acecs.jit import (
    BLOCK,
    ONE32,
    choose,
    compose,
    f32,
    float3,
    floored,
    inline,
    padded,
    pick,
    rotate,
    routine,
    vectorized,
)
from acecs.systems.core.frames import inverse
from acecs.systems.core.interpolation import carrier_lag
from acecs.systems.emitters.blocks import move_particles
from acecs.systems.particles.curves import note_fractions, sample_curve
from acecs.systems.particles.drag import dragged
from acecs.systems.particles.feature import Stage, block_stage
from acecs.systems.particles.features import FEATURES, appearance, children, collide, speed, steering, trajectory
from acecs.systems.particles.features.children import PARENT, parents
from acecs.systems.particles.features.follow import FOLLOWS
from acecs.systems.particles.features.steering import Leg, drags, legs, stored_motion
from acecs.systems.particles.features.trajectory import trajectories
from acecs.systems.particles.staging import prepare_stand_in, slots_of, stand_in_for

_run_force_stages, _run_path_stages = block_stage(FEATURES, Stage.FORCE), block_stage(FEATURES, Stage.PATH)
_RETIMED, _HITS_SLOT = speed.FEATURE.bit, collide.HITS_SLOT
_OWN = (steering.FEATURE, trajectory.FEATURE, children.FEATURE)
_STEERING = (feature for feature in FEATURES if feature.stages.keys() & {Stage.FORCE, Stage.PATH})
_WRITTEN_SLOTS = PARTICLES_SLOT | slots_of(*_OWN, *_STEERING)
_READ_SLOTS = _WRITTEN_SLOTS | GROUPS_SLOT | OWNERS_SLOT | slots_of(appearance.FEATURE)
SHORTEST = 1e-5  # Seconds.


@inline
def horizon_at(state: State, ticks_ahead: int) -> float:
    """The time of the tick at which legs are to end."""
    return (state.clock.tick + ticks_ahead) * state.tick_length


@inline
def slack_at(age: f32) -> float:
    """Ages are float32, so those this close are the same."""
    return SHORTEST + 4e-7 * age


@inline
def birth_time(state: State, pool: Pool, index: int) -> float:
    return state.clock.epoch + pool.particles[index].born


@inline
def life_of(pool: Pool, index: int) -> f32:
    life: f32 = ONE32 / pool.particles[index].per_life
    return life


@inline
def needs_leg(leg: Leg, age: f32) -> bool:
    """Whether it has come to the end of one, with nothing on it left to carry out."""
    return (leg.landing == Landing.TICK.value) & (leg.due >= leg.until) & (leg.until <= age + slack_at(age))


@inline
def update_due(pool: Pool, index: int) -> None:
    leg = legs(pool)[index]
    leg.due = min(leg.until, life_of(pool, index))
    if pool.features & PARENT:
        leg.due = min(leg.due, parents(pool)[index].trail_due)


@vectorized
def _time_paths(state: State, pool: Pool, aiming: Aiming, horizon: float) -> None:
    """Each begins where the particle's last leg ends. One that is catching up keeps to the ticks that it missed."""
    own, particles, epoch, now = (
        legs(pool)[aiming.first],
        pool.particles[aiming.first],
        state.clock.epoch,
        state.clock.now,
    )
    for i in padded(aiming.count):
        path, born, since = aiming.paths[i], epoch + particles[i].born, own[i].until
        spare = horizon - born - since - slack_at(since)
        path.is_due = needs_leg(own[i], now - born) & (spare >= 0.0)
        seconds = spare - floored(spare * state.ticks_per_second) * state.tick_length + slack_at(since)
        path.time, path.since, path.until = born + since, since, since + seconds
        path.seconds = path.lasts = max(path.until - since, SHORTEST)
        path.landing, path.pace = Landing.TICK.value, 1.0
        path.carried, path.is_stuck = float3(0.0, 0.0, 0.0), 0


@routine
def _find_frames(state: State, pool: Pool, aiming: Aiming) -> None:
    """Those that they follow, as they were when each path sets off."""
    for i in range(aiming.count):
        path, work, group = aiming.paths[i], aiming.block.work[i], state.groups[pool.groups[aiming.first + i]]
        lag, turn, velocity = carrier_lag(state, state.emitters[pool.owners[aiming.first + i]], path.time)
        path.home, path.carried = group.home + lag, velocity
        work.carrier, work.zoom = compose(turn, group.carrier), group.zoom


@vectorized
def _take_off(state: State, pool: Pool, aiming: Aiming) -> None:
    first, paths, work = aiming.first, aiming.paths, aiming.block.work
    own, particles, curves = legs(pool)[first], pool.particles[first], trajectories(pool)[first]
    for i in range(aiming.count):
        paths[i].home = state.groups[pool.groups[first + i]].home
    for i in padded(aiming.count):
        paths[i].position, velocity = stored_motion(particles[i], curves[i], own[i].until - own[i].since)
        paths[i].velocity = choose(own[i].size < 0.0, velocity, own[i].end_velocity)
        paths[i].size = max(own[i].size, -1.0 - own[i].size)
    if pool.features & FOLLOWS:
        _find_frames(state, pool, aiming)
        for i in padded(aiming.count):
            path, carrier, zoom = paths[i], work[i].carrier, work[i].zoom
            path.position, path.size = rotate(carrier, path.position) * zoom, zoom
            path.velocity = choose(own[i].size < 0.0, rotate(carrier, path.velocity) * zoom, path.velocity)


@vectorized
def _set_paces(state: State, pool: Pool, aiming: Aiming) -> None:
    paths, work, particles = aiming.paths, aiming.block.work, pool.particles[aiming.first]
    for i in padded(aiming.count):
        work[i].fraction = min(max((paths[i].since + paths[i].seconds * 0.5) * particles[i].per_life, 0.0), 1.0)
    note_fractions(aiming.block)
    sample_curve(state, speed.curves(state)[aiming.params], aiming.block)
    for i in padded(aiming.count):
        paths[i].pace = work[i].sample


@vectorized
def _apply_gravity(state: State, pool: Pool, aiming: Aiming) -> None:
    gravity = state.content.params[aiming.params].pull.vector * float3(-1.0 if pool.is_mirrored else 1.0, 1.0, 1.0)
    for i in padded(aiming.count):
        path = aiming.paths[i]
        path.middle = path.position + path.velocity * (path.seconds * path.pace * 0.5)
        path.acceleration = gravity * path.size


@vectorized
def _draw_paths(state: State, aiming: Aiming) -> None:
    """The parabola that ends where steady acceleration and drag would take each."""
    drag = drags(state)[aiming.params]
    for i in padded(0 if drag > 0 else aiming.count):
        path = aiming.paths[i]
        path.launch, path.pull = path.velocity * path.pace, path.acceleration * (path.pace * path.pace * 0.5)
        path.end_velocity = path.velocity + path.acceleration * (path.seconds * path.pace)
    for i in padded(aiming.count if drag > 0 else 0):
        path = aiming.paths[i]
        velocity, pace, per_second = path.velocity, max(path.pace, 0.0), 1.0 / path.seconds
        span, slowing = path.seconds * pace, path.acceleration - velocity * drag
        reach, fall = dragged(drag, span)
        bend = slowing * (fall * 0.5 * per_second * per_second)
        # If it stops within the tick, a parabola that set off so fast would overshoot.
        mean, stops = velocity * pace + bend * path.seconds, drag * span > 2.0
        path.launch, path.pull = choose(stops, mean + mean, velocity * pace), choose(stops, mean * -per_second, bend)
        path.end_velocity = velocity + slowing * reach


@vectorized
def _store(pool: Pool, aiming: Aiming) -> None:
    first, paths, work = aiming.first, aiming.paths, aiming.block.work
    own, particles, curves = legs(pool)[first], pool.particles[first], trajectories(pool)[first]
    for i in padded(aiming.count if pool.features & FOLLOWS else 0):
        path, back, shrink = paths[i], inverse(work[i].carrier), 1.0 / work[i].zoom if work[i].zoom > 0.0 else 0.0
        path.position, path.launch = rotate(back, path.position) * shrink, rotate(back, path.launch) * shrink
        path.pull = rotate(back, path.pull) * shrink
    for i in padded(aiming.count):
        path, particle, is_due = paths[i], particles[i], paths[i].is_due != 0
        particle.start = choose(is_due, path.position, particle.start)
        particle.velocity = choose(is_due, path.launch, particle.velocity)
        curves[i].pull = choose(is_due, path.pull, curves[i].pull)
    for i in padded(aiming.count):
        _store_leg(own[i], paths[i], 1.0 / particles[i].per_life)
    if pool.features & PARENT:
        trails = parents(pool)[first]
        for i in padded(aiming.count):
            own[i].due = pick(paths[i].is_due != 0, min(own[i].due, trails[i].trail_due), own[i].due)


@inline
def _store_leg(leg: Leg, path: Path, life: f32) -> None:
    is_due, is_whole = path.is_due != 0, path.landing == Landing.TICK.value
    until = pick(is_whole, path.until, path.since + path.lasts)
    early = path.velocity + (path.end_velocity - path.velocity) * (path.lasts / path.seconds)
    leg.end_velocity = choose(is_due, choose(is_whole, path.end_velocity, early), leg.end_velocity)
    leg.since, leg.until = pick(is_due, path.since, leg.since), pick(is_due, until, leg.until)
    leg.due, leg.landing = pick(is_due, min(until, life), leg.due), pick(is_due, path.landing, leg.landing)
    leg.size = pick(is_due, max(leg.size, -1.0 - leg.size), leg.size)


@routine
def _aim_rows(state: State, pool: Pool, aiming: Aiming, first: int, count: int, params: int, horizon: float) -> None:
    aiming.first, aiming.count, aiming.params = first, count, params
    aiming.block.first, aiming.block.count = first, count
    _time_paths(state, pool, aiming, horizon)
    _take_off(state, pool, aiming)
    if pool.features & _RETIMED:
        _set_paces(state, pool, aiming)
    _apply_gravity(state, pool, aiming)
    _run_force_stages(state, pool, aiming)
    _draw_paths(state, aiming)
    _run_path_stages(state, pool, aiming)
    _store(pool, aiming)


@inline
def aim_block(state: State, pool: Pool, number: int, horizon: float, aiming: Aiming) -> None:
    """Give a new leg to those of a block that have come to the end of one."""
    header = pool.blocks[number]
    _aim_rows(state, pool, aiming, number * BLOCK, header.count, header.params, horizon)


@routine
def aim_pending(state: State, pool: Pool, number: int, count: int, horizon: float, aiming: Aiming) -> int:
    """The same for the sources of so many pending moves. Those that get a leg stay pending, and are counted."""
    header, pending, returning, copies = pool.blocks[number], aiming.pending, aiming.returning, aiming.copies
    is_most, aimed = 2 * count > header.count, 0
    for i in range(count):
        pending[i].target = pending[i].source if is_most else i
        returning[i].source, returning[i].target = i, pending[i].source
    if is_most:
        aim_block(state, pool, number, horizon, aiming)
    else:
        slots = stand_in_for(copies, pool) & ~(0 if collide.uses_hits(state, pool, header.params) else _HITS_SLOT)
        move_particles(copies, 0, pool, number * BLOCK, pending, count, slots & _READ_SLOTS)
        _aim_rows(state, copies, aiming, 0, count, header.params, horizon)
        move_particles(pool, number * BLOCK, copies, 0, returning, count, slots & _WRITTEN_SLOTS)
    for i in range(count):
        pending[aimed].source = pending[i].source
        aimed += aiming.paths[pending[i].target].is_due
    return aimed


def new_aiming() -> Aiming:
    aiming = Aiming()
    prepare_stand_in(aiming.copies, _READ_SLOTS)
    return aiming
