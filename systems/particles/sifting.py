"""Picks out the particles that may be in view before they are evaluated, which pays when most are not."""

from acecs.components.tables.particles import BLOCK, Planes, Pool
from acecs.components.tables.state import State
from acecs.jit import Float3, Struct, Table, copy, f32, i32, inline, none_negative, routine, struct
from acecs.jit.vectors import magnitudes
from acecs.systems.particles.evaluation import time_from_epoch
from acecs.systems.particles.features import precedence, style, trajectory
from acecs.systems.particles.features.precedence import precedences
from acecs.systems.particles.features.style import STYLED, parameters, sprites
from acecs.systems.particles.features.trajectory import OWN_TRAJECTORY, trajectories, trajectory_of

ALL_LAYERS = -1
_KNOWN = style.FEATURE, trajectory.FEATURE, precedence.FEATURE  # Any other might move a particle, or make it larger.
_KNOWN_BITS, _NUMBERED = sum(feature.bit for feature in _KNOWN), precedence.FEATURE.bit


@struct
class Sieve(Struct):
    kept: Pool  # Copies, which can be evaluated as any pool can.
    passed: Table[i32]


def prepare_sieve(sieve: Sieve) -> None:
    kept = sieve.kept
    kept.has_styles = True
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


@routine
def sift(
    state: State,
    pool: Pool,
    first: int,
    count: int,
    sieve: Sieve,
    planes: Planes,
    shift: Float3,
    radii: Table[f32],
    layer: int,
) -> None:
    """Add to those kept the ones whose path so far may reach the view. `radii` are by mesh.

    Drag only shortens a path, so it lies in the box that its velocity and its pull would span without any.
    """
    now, passed = time_from_epoch(state, pool), 0
    offsets = planes.offset + planes.x * shift.x + planes.y * shift.y + planes.z * shift.z
    across_x, across_y, across_z = magnitudes(planes.x), magnitudes(planes.y), magnitudes(planes.z)
    for index in range(first, first + count):
        particle, group = pool.particles[index], state.groups[pool.groups[index]]
        path, age = trajectory_of(pool, index, group, pool.features), now - particle.start.w
        thrown, pulled = particle.velocity.xyz * age, path.pull * (age * age)
        middle = group.position + particle.start.xyz + (thrown + pulled) * 0.5
        scale = (magnitudes(path.look) + magnitudes(path.change)).x * parameters(state)[group.params].most_scale
        half = (magnitudes(thrown) + magnitudes(pulled)) * 0.5 + radii[group.mesh] * scale
        nearest = offsets + planes.x * middle.x + planes.y * middle.y + planes.z * middle.z
        is_near = none_negative(nearest + across_x * half.x + across_y * half.y + across_z * half.z)
        sieve.passed[passed] = index
        passed += is_near & ((layer == ALL_LAYERS) | (layer == group.layer))
    kept = sieve.kept
    for place in range(passed):
        _keep(kept, kept.count + place, pool, sieve.passed[place])
    kept.features, kept.residence = pool.features, pool.residence
    kept.count += passed
