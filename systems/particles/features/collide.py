"""`collide`: a particle bounces off `Collider` components, slides along them, sticks to them, or dies on them."""

from math import inf

from acecs.components.tables.contacts import CollideParams, Hit
from acecs.components.tables.evaluation import Block
from acecs.components.tables.fields import Aiming
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import as_i32, f32, float3, inline, padded, pick, routine, u64
from acecs.systems.collision.blocks import meet_flats
from acecs.systems.collision.motion import time_in_tick
from acecs.systems.collision.nearby import is_bare, survey, version_of
from acecs.systems.collision.response import Outcome, respond
from acecs.systems.core.selection import list_chosen
from acecs.systems.particles.curves import note_fractions, sample_curve
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import appearance, steering, stick, style
from acecs.systems.particles.features.children import PARENT
from acecs.systems.particles.features.follow import FOLLOWS
from acecs.systems.particles.features.trajectory import trajectories

FEATURE = Feature("collide", lambda source: source.emitter.collide, needs=[steering.FEATURE], keeps_shape=True)
COLLIDES, _HAS_APPEARANCE = FEATURE.bit, appearance.FEATURE.bit
parameters, hits = FEATURE.parameters(CollideParams), FEATURE.column(Hit)
HITS_SLOT = 1 << max(FEATURE.columns)
settled = FEATURE.column(f32)  # The age at which it first lay on something, and so stopped turning.


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    params, collide = parameters(state)[row], source.emitter.collide
    assert collide is not None
    params.radius, params.bounce, params.friction = collide.radius, collide.bounce, collide.friction
    params.dies, params.sticks, params.posts = collide.die, collide.stick, collide.events


@FEATURE.stage(Stage.BIRTH)
def _begin(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    hit = hits(pool)[birth.index]
    settled(pool)[birth.index], hit.normal, hit.sleeps_in, hit.is_buried = inf, float3(0.0, 0.0, 1.0), 0, 0
    hit.field = 0


@FEATURE.stage(Stage.FORM)
def _stop_spinning(state: State, pool: Pool, block: Block) -> None:
    if pool.features & style.STYLED:
        sprites, rows = style.sprites(pool)[block.first], block.rows
        for i in padded(block.count):
            rows[i].roll -= sprites[i].roll_rate * max(block.work[i].age - settled(pool)[block.first + i], 0.0)


@inline
def _scale_radii(state: State, pool: Pool, aiming: Aiming) -> None:
    """By each one's scale as its leg begins."""
    first, nearby, work = aiming.first, aiming.nearby, aiming.block.work
    ramps, particles, curve = (
        trajectories(pool)[first],
        pool.particles[first],
        style.parameters(state)[aiming.params].scale,
    )
    for i in padded(aiming.count):
        work[i].fraction = min(max(aiming.paths[i].since * particles[i].per_life, 0.0), 1.0)
        nearby[i].radius *= abs(ramps[i].look.x + ramps[i].change.x * work[i].fraction)
    for i in padded(aiming.count if pool.features & FOLLOWS else 0):
        nearby[i].radius *= work[i].zoom
    if pool.features & _HAS_APPEARANCE:
        runs = appearance.runs(pool)[first]
        for i in padded(aiming.count):
            nearby[i].radius *= max(runs[i].shape.x + runs[i].shape_change.x * work[i].fraction, 0.0)
    if curve.count:
        note_fractions(aiming.block)
        sample_curve(state, curve, aiming.block)
        for i in padded(aiming.count):
            nearby[i].radius *= max(work[i].sample, 0.0)


@inline
def uses_hits(state: State, pool: Pool, params: int) -> bool:
    """If not, that column may hold anything, and need not be copied."""
    own = parameters(state)[params]
    return own.posts or own.dies or pool.features & PARENT != 0 or not is_bare(state.fields)


@routine
def _note_flat_hits(state: State, aiming: Aiming, own: Hit) -> None:
    for i in range(aiming.count):
        near, hit = aiming.nearby[i], own[i]
        if near.hits:
            hit.normal, hit.is_felt, hit.field = near.normal, near.is_felt, near.field
            hit.entity = state.objects[state.fields.rows[near.field].object].entity


@routine
def _collide_one(state: State, pool: Pool, aiming: Aiming, lane: int) -> None:
    index, path, query, params = aiming.first + lane, aiming.paths[lane], aiming.query, parameters(state)[aiming.params]
    hit, radius = hits(pool)[index], aiming.nearby[lane].radius
    query.time, query.radius = time_in_tick(state, path.time), radius
    query.groups = steering.groups(state)[aiming.params]
    query.is_newborn = steering.legs(pool)[index].size < 0
    hit.is_buried &= uses_hits(state, pool, aiming.params)
    path.launch += path.carried
    outcome = respond(state, query, path, hit, params)
    path.launch -= path.carried
    if outcome == Outcome.HITS and params.sticks:
        stick.attach(state, stick.anchors(pool)[index], query.first)
        settled(pool)[index] = min(settled(pool)[index], path.since + path.lasts)
    elif outcome >= Outcome.LIES.value:
        settled(pool)[index] = min(settled(pool)[index], path.since)
        hit.sleeps_in, hit.radius = version_of(state) if outcome == Outcome.SLEEPS else 0, radius


@FEATURE.stage(Stage.PATH)
def _collide(state: State, pool: Pool, aiming: Aiming) -> None:
    if not state.fields.count:
        return
    paths, nearby, params, own = aiming.paths, aiming.nearby, parameters(state)[aiming.params], hits(pool)[aiming.first]
    radius, may_be_flat, crowded = params.radius, not (params.sticks or pool.features & FOLLOWS), as_i32(0)
    for i in padded(aiming.count):
        nearby[i].radius = radius
    if radius > 0.0:
        _scale_radii(state, pool, aiming)
    survey(state, aiming, own, steering.groups(state)[aiming.params], params.friction, may_be_flat)
    any_hits, any_slides = meet_flats(aiming, params, state.tick_length)
    if any_hits and uses_hits(state, pool, aiming.params):
        _note_flat_hits(state, aiming, own)
    ages = settled(pool)
    for i in padded(aiming.count if any_slides else 0):
        age = ages[aiming.first + i]
        ages[aiming.first + i] = pick(nearby[i].slides != 0, min(age, paths[i].since), age)
    for i in padded(aiming.count):
        aiming.near[i].target = nearby[i].is_crowded & paths[i].is_due & ~paths[i].is_stuck
        crowded = as_i32(crowded | aiming.near[i].target)
    for i in range(list_chosen(aiming.near, aiming.count) if crowded else 0):
        _collide_one(state, pool, aiming, aiming.near[i].source)
