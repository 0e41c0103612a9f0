"""Particle groups: what particles are stored relative to, shared among emitters that are alike and near each other."""

import math

from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import PARTICLE_BYTES, EmitterRow, ParticleGroup, Pool
from acecs.components.tables.state import RECENT_GROUPS, State
from acecs.jit import (
    BLOCK,
    Double3,
    Float3,
    Float4,
    Vec,
    dot,
    double3,
    inline,
    prefetch_four,
    release,
    rotate,
    routine,
    take,
    vectorized,
)
from acecs.jit.transposing import spread_four
from acecs.systems.core.frames import inverse
from acecs.systems.emitters.controls import shown_tint
from acecs.systems.emitters.pools import destination, mark_for_migration

_GRID = 32.0  # Homes, and the origin of the buffers, lie on it, so that float32 holds their differences exactly.


@inline
def snapped(point: Double3) -> Vec:
    cells = point / _GRID + 0.5
    return double3(math.floor(cells.x), math.floor(cells.y), math.floor(cells.z)) * _GRID


@inline
def resting_home(state: State, group: ParticleGroup) -> Vec:
    """What to measure a place from that must outlast the group: its home, or zero if that moves with a parent."""
    return group.home * (0.0 if state.content.params[group.params].follow else 1.0)


@inline
def _suits(group: ParticleGroup, emitter: EmitterRow, home: Double3, layer: int, tint: Float4) -> bool:
    is_alike = group.params == emitter.params and group.layer == layer and group.size == emitter.group_size
    is_alike &= group.mirrored == emitter.mirrored and not group.is_owned
    differences = dot(group.home - home, group.home - home) + dot(group.tint - tint, group.tint - tint)
    return group.users > 0 and is_alike and differences == 0


@routine
def join_group(state: State, emitter: EmitterRow, home: Double3) -> None:
    """Give an emitter a group at `home`. One that changes its group, by moving it or tinting it, has one to itself."""
    params, layer = state.content.params[emitter.params], state.objects[emitter.object].layer
    slot = (
        math.floor(dot(home, double3(1.0, 61.0, 1031.0)) / _GRID) + 397 * emitter.params + 1543 * layer
    ) % RECENT_GROUPS
    row, tint = state.recent_groups[slot], shown_tint(state, emitter)
    if emitter.owns_group or not _suits(state.groups[row], emitter, home, layer, tint):
        row = take(state.groups)
        group = state.groups[row]
        group.home, group.position, group.mesh, group.layer = home, home - state.view.origin, emitter.mesh, layer
        group.params, group.tint, group.size = emitter.params, tint, emitter.group_size
        group.mirrored, group.is_local, group.is_owned = emitter.mirrored, params.is_local, emitter.owns_group
        if not emitter.owns_group:
            state.recent_groups[slot] = row
    state.groups[row].users += 1
    emitter.group = row


@inline
def leave_group(state: State, emitter: EmitterRow) -> None:
    """Its particles still name the group, but nothing reads that before a migration has seen to them."""
    state.groups[emitter.group].users -= 1
    if state.groups[emitter.group].users == 0:
        release(state.groups, emitter.group)


@routine
def change_group(state: State, row: int, home: Double3) -> None:
    emitter = state.emitters[row]
    old = state.groups[emitter.group]
    carrier, zoom = old.carrier, old.zoom
    leave_group(state, emitter)
    join_group(state, emitter, home)
    if emitter.owns_group:
        new = state.groups[emitter.group]
        new.carrier, new.zoom = carrier, zoom
    mark_for_migration(state, row, destination(state, row))


@inline
def frame_rotation(state: State, emitter: EmitterRow) -> Vec:
    """That of its parent frame."""
    group = state.groups[emitter.group]
    return group.carrier if group.is_local else emitter.rotation


@inline
def to_world(group: ParticleGroup, vector: Float3) -> Vec:
    """From the frame in which a group's particles are stored."""
    return rotate(group.carrier, vector) * group.zoom if group.is_local else vector


@inline
def to_stored(group: ParticleGroup, vector: Float3) -> Vec:
    if not group.is_local:
        return vector
    return rotate(inverse(group.carrier), vector) * (1.0 / group.zoom if group.zoom > 0 else 0.0)


@inline
def _home(state: State, pool: Pool, index: int) -> Vec:
    return state.groups[pool.groups[index]].position


@routine
def gather_homes(state: State, pool: Pool, block: Block) -> None:
    first, count = block.first, block.count
    for i in range(first, first + count - 3, 4):
        a, b, c, d = (
            _home(state, pool, i),
            _home(state, pool, i + 1),
            _home(state, pool, i + 2),
            _home(state, pool, i + 3),
        )
        prefetch_four(pool.particles, first + BLOCK, i - first, PARTICLE_BYTES)
        spread_four(block.homes[i - first], a, b, c, d)
    for i in range(count & -4, count):
        block.homes[i].position = _home(state, pool, first + i)


@vectorized
def gather_frames(state: State, pool: Pool, block: Block) -> None:
    """Those of the parents that a block's particles follow."""
    for i in range(block.count):
        group = state.groups[pool.groups[block.first + i]]
        block.work[i].carrier, block.work[i].zoom = group.carrier, group.zoom
