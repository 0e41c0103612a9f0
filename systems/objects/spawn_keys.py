"""The keys from which entities with no guid draw their random numbers (rule C8)."""

import math

from acecs.components.tables.objects import RecentSpawn
from acecs.components.tables.state import State
from acecs.jit import Double3, clear, copy, inline, reserve, routine, u64
from acecs.systems.core.rng import branch

_MEMORY_TICKS = 1800  # A minute. After that, nobody sees that two effects in one place are twins.
_FEWEST_SLOTS = 64


@inline
def _is_recent(state: State, spawn: RecentSpawn) -> bool:
    return spawn.count > 0 and state.clock.tick - spawn.tick < _MEMORY_TICKS


@inline
def _find(state: State, identity: u64) -> RecentSpawn:
    """The slot that has an identity, or else the empty one where it belongs."""
    spawns = state.recent_spawns
    slot = (int(identity) & 0x7FFFFFFF) % spawns.count
    while spawns[slot].count and spawns[slot].identity != identity:
        slot = (slot + 1) % spawns.count
    return spawns[slot]


@routine
def rehash(state: State) -> None:
    """Forget old spawns, and size the table for the rest."""
    spawns, kept = state.recent_spawns, 0
    for slot in range(spawns.count):
        if _is_recent(state, spawns[slot]):
            copy(spawns[kept], spawns[slot])
            kept += 1
    size = 3 * kept + _FEWEST_SLOTS
    reserve(spawns, size + kept)
    for index in range(kept):
        copy(spawns[size + index], spawns[index])
    for slot in range(size):
        clear(spawns[slot])
    spawns.count, state.counts.spawn_slots = size, kept
    for index in range(size, size + kept):
        copy(_find(state, spawns[index].identity), spawns[index])


@inline
def _at(key: u64, origin: Double3) -> u64:
    for coordinate in (origin.x, origin.y, origin.z):
        key = branch(key, math.floor(coordinate * 4096))
    return key


@inline
def spawn_key(state: State, asset: int, origin: Double3) -> u64:
    """A key for the asset, its place, and how many spawns of it there have lately been there."""
    if 3 * state.counts.spawn_slots >= 2 * state.recent_spawns.count:
        rehash(state)
    identity = _at(branch(asset, 0), origin)
    spawn = _find(state, identity)
    state.counts.spawn_slots += spawn.count == 0
    spawn.count = spawn.count % 0x7FFFFFFF + 1 if _is_recent(state, spawn) else 1
    spawn.identity, spawn.tick = identity, state.clock.tick
    return _at(branch(state.seed, asset << 31 | spawn.count), origin)
