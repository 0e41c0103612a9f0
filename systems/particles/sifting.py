"""Picks out the particles that may be in view before they are evaluated, which pays when most are not."""

from acecs.components.tables.particles import BLOCK, ParticleGroup, Planes, Pool, Trajectory
from acecs.components.tables.state import State
from acecs.jit import (
    Float3,
    Float4,
    Struct,
    Table,
    Vec,
    copy,
    f32,
    i32,
    inline,
    most,
    none_negative,
    prefetch,
    routine,
    struct,
)
from acecs.systems.particles.evaluation import time_from_epoch
from acecs.systems.particles.features import precedence, style, trajectory
from acecs.systems.particles.features.precedence import precedences
from acecs.systems.particles.features.style import STYLED, parameters, sprites
from acecs.systems.particles.features.trajectory import OWN_TRAJECTORY, trajectories, trajectory_of

ALL_LAYERS = -1
_KNOWN = style.FEATURE, trajectory.FEATURE, precedence.FEATURE  # Any other might move a particle, or make it larger.
_KNOWN_BITS, _NUMBERED = sum(feature.bit for feature in _KNOWN), precedence.FEATURE.bit
_REMEMBERED = 256  # Groups.
_OUT_OF_REACH = -1e30


@struct
class Reach(Struct):
    """How far into each side of the view a group's particles are at birth, and how much their pull can add."""

    at_home: Float4  # With their size.
    pulled: Float4  # Times the square of their age.
    group: int


@struct
class Sieve(Struct):
    planes: Planes  # From the origin of the buffers.
    layer: int
    radii: Table[f32]  # By mesh.
    kept: Pool  # Copies, which can be evaluated as any pool can.
    passed: Table[i32]
    reaches: Table[Reach]  # By a group's low bits.


def prepare_sieve(sieve: Sieve) -> None:
    kept = sieve.kept
    kept.has_styles = True
    sieve.reaches.grow(_REMEMBERED)
    for feature in _KNOWN:
        for slot, row in feature.columns.items():
            kept.columns.add(slot, row)
    for table in (kept.particles, kept.groups, kept.owners, sieve.passed, *kept.columns.members.values()):
        table.grow(BLOCK + 1)  # type: ignore[attr-defined]


@inline
def can_sift(pool: Pool) -> bool:
    """Unstyled particles are evaluated as quickly as they could be sifted."""
    return pool.features & ~_KNOWN_BITS == 0 and pool.features & STYLED != 0


@inline
def _keep(kept: Pool, to: int, pool: Pool, index: int) -> None:
    copy(kept.particles[to], pool.particles[index])
    copy(sprites(kept)[to], sprites(pool)[index])
    kept.groups[to], kept.owners[to] = pool.groups[index], pool.owners[index]
    if pool.features & OWN_TRAJECTORY:
        copy(trajectories(kept)[to], trajectories(pool)[index])
    if pool.features & _NUMBERED:
        copy(precedences(kept)[to], precedences(pool)[index])


@inline
def aim_sieve(sieve: Sieve, planes: Planes, shift: Float3, layer: int) -> None:
    copy(sieve.planes, planes)
    sieve.planes.offset, sieve.layer = planes.offset + _along(planes, shift), layer
    for row in range(_REMEMBERED):
        sieve.reaches[row].group = -1


@inline
def _along(planes: Planes, vector: Float3) -> Vec:
    return planes.x * vector.x + planes.y * vector.y + planes.z * vector.z


@inline
def _measure(state: State, sieve: Sieve, group: ParticleGroup, path: Trajectory, reach: Reach) -> None:
    scale = (abs(path.look.x) + abs(path.change.x)) * parameters(state)[group.params].most_scale
    is_wanted = sieve.layer == ALL_LAYERS or sieve.layer == group.layer
    radius = sieve.radii[group.mesh] * scale if is_wanted else _OUT_OF_REACH
    reach.at_home = sieve.planes.offset + radius + _along(sieve.planes, group.position)
    reach.pulled = most(_along(sieve.planes, path.pull), 0.0)


@inline
def _pass(state: State, pool: Pool, first: int, count: int, sieve: Sieve, features: int) -> int:
    """Drag only shortens what velocity and pull each add, so the sums leave it out."""
    now, passed, planes = time_from_epoch(state, pool), 0, sieve.planes
    for index in range(first, first + count):
        prefetch(pool.particles, index + BLOCK, 0)
        row, particle = pool.groups[index], pool.particles[index]
        reach = sieve.reaches[row & _REMEMBERED - 1]
        if features & OWN_TRAJECTORY or reach.group != row:
            _measure(state, sieve, state.groups[row], trajectory_of(pool, index, state.groups[row], features), reach)
            reach.group = -1 if features & OWN_TRAJECTORY else row
        age, start = now - particle.start.w, particle.start
        at_birth = reach.at_home + planes.x * start.x + planes.y * start.y + planes.z * start.z
        thrown = most(_along(planes, particle.velocity.xyz), 0.0)
        sieve.passed[passed] = index
        passed += none_negative(at_birth + (thrown + reach.pulled * age) * age)
    return passed


@routine
def sift(state: State, pool: Pool, first: int, count: int, sieve: Sieve) -> None:
    """Add to those kept the ones whose path so far may have reached the view."""
    if pool.features & OWN_TRAJECTORY:
        passed = _pass(state, pool, first, count, sieve, OWN_TRAJECTORY)
    else:
        passed = _pass(state, pool, first, count, sieve, 0)
    kept = sieve.kept
    for place in range(passed):
        _keep(kept, kept.count + place, pool, sieve.passed[place])
    kept.features, kept.residence = pool.features, pool.residence
    kept.count += passed
