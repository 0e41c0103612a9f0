"""Where an emitter is, whether that is in range, and which pool its particles belong in (rules E2 and E12)."""

from math import inf

import numpy as np

from acecs.components.tables.objects import NOWHERE, Aim
from acecs.components.tables.particles import EmitterRow, Pool, Residence
from acecs.components.tables.state import TOLERANCE, State
from acecs.jit import Double3, Double4, copy, inline, length, rotate, routine
from acecs.systems.core.cells import cell_is_visible
from acecs.systems.core.due_lists import AT_ONCE, set_due
from acecs.systems.core.heaps import pull, push
from acecs.systems.emitters.controls import controls_of, shown_tint
from acecs.systems.emitters.groups import change_group
from acecs.systems.emitters.pools import destination, mark_for_migration
from acecs.systems.emitters.targets import aims_at_entity


@routine
def place_emitter(state: State, row: int, origin: Double3, rotation: Double4) -> None:
    """Put an emitter in its parent frame. A plain one takes its owner's scale too."""
    emitter = state.emitters[row]
    params, group = state.content.params[emitter.params], state.groups[emitter.group]
    scale = state.objects[emitter.object].scale if params.is_plain else 1.0
    arm, size = rotate(rotation, emitter.offset * scale), emitter.given_size * scale * controls_of(state, emitter).size
    emitter.origin, emitter.anchor, emitter.largest_size = origin, origin + arm, max(emitter.largest_size, size)
    if params.follow:
        group.home, group.carrier, state.scratch.stale = emitter.anchor if params.is_local else origin, rotation, True
        group.position = group.home - state.view.origin
    if params.is_local:
        group.zoom = size
        return
    emitter.rotation, emitter.arm, emitter.base = rotation, arm, origin - group.home
    if np.float32(size) != emitter.size:
        emitter.size = size
        _add_variant(state, row, _first_pool(state, row).resized)  # Live particles keep their size.


@inline
def _first_pool(state: State, row: int) -> Pool:
    return state.pools[state.pools[destination(state, row)].first]


@inline
def _add_variant(state: State, row: int, first: int) -> None:
    if first != state.pools[destination(state, row)].first:
        mark_for_migration(state, row, pool_for(state, state.emitters[row], first))


@routine
def show_tint(state: State, row: int) -> None:
    """After a change of tint or opacity, which reaches live particles too."""
    emitter = state.emitters[row]
    if not emitter.owns_group:
        emitter.owns_group = True
        change_group(state, row, state.groups[emitter.group].home)
    state.groups[emitter.group].tint = shown_tint(state, emitter)
    state.scratch.stale = True
    _add_variant(state, row, _first_pool(state, row).tinted)


@routine
def set_aim(state: State, row: int, aim: Aim) -> None:
    copy(state.emitters[row].aim, aim)
    if aims_at_entity(state, aim):
        state.emitters[row].aim.position = state.objects[aim.row].origin
        set_due(state.due.aiming, row, AT_ONCE)


@routine
def check_range(state: State, row: int) -> bool:
    """Whether an emitter is in range. The answer cannot change until the viewer has travelled its margin."""
    emitter = state.emitters[row]
    owner, margin = state.objects[emitter.object], inf
    if state.view.has_viewer and not owner.always_in_range:
        params = state.content.params[emitter.params]
        margin = params.range - length(emitter.anchor - state.view.viewer)
        if margin < 0 and state.clock.now < emitter.travel_until + params.longest_life:
            margin += emitter.travel + emitter.earlier_travel  # Its trail lies within that of it.
            set_due(state.due.trails, row, emitter.travel_until + params.longest_life + TOLERANCE)
        push(state.view.margins, row, state.view.odometer + max(abs(margin), 1e-6))
    else:
        pull(state.view.margins, row)
    return owner.cell != NOWHERE if owner.always_in_range else margin >= 0 and cell_is_visible(state, owner.cell)


@inline
def is_paused(state: State, emitter: EmitterRow) -> bool:
    """Whether its object holds it still, in range or not (rule S11)."""
    owner = state.objects[emitter.object]
    return owner.frozen or (owner.cell == NOWHERE and not emitter.awaited)


@inline
def pool_for(state: State, emitter: EmitterRow, first: int) -> int:
    """Where an emitter's particles belong, in the set of pools that begins at `first`."""
    if emitter.frozen:
        return first + (Residence.PAUSED if emitter.in_range else Residence.FROZEN)
    if state.prewarming:
        return first + Residence.PREWARMING
    return first + (Residence.VISIBLE if emitter.in_range else Residence.HIDDEN)


@inline
def rehouse(state: State, row: int) -> None:
    """Have the next migration take an emitter's particles to the pool for its present state."""
    mark_for_migration(state, row, pool_for(state, state.emitters[row], state.pools[destination(state, row)].first))
