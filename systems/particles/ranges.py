"""Range: hides or freezes the emitters that the viewer has left, and wakes those it has reached (E12 and E13)."""

from acecs.components.tables.content import KINDS, Pacing
from acecs.components.tables.particles import EmitterRow
from acecs.components.tables.state import State
from acecs.jit import Double3, inline, kernel, length
from acecs.systems.shared.due_lists import AT_ONCE, collect, set_due
from acecs.systems.shared.emitters import ageing_clock, cell_is_visible, check_range, pool_for, schedule
from acecs.systems.shared.pools import destination, mark_for_migration


@inline
def _thaw(state: State, emitter: EmitterRow) -> None:
    """Resume ages where they were. Births that were missed are not made up."""
    slept = ageing_clock(state, emitter) - emitter.frozen_at
    emitter.time_shift += emitter.frozen_epoch + slept - state.epoch
    emitter.flow_start += slept
    if state.params[emitter.params].pacing == Pacing.SPACING:
        emitter.last_anchor, emitter.last_birth, emitter.move_step = emitter.anchor, state.now, -1
        emitter.pose_lag *= 0.0


@inline
def _update(state: State, row: int) -> None:
    emitter = state.emitters[row]
    in_range = check_range(state, row)
    frozen = emitter.endless and not in_range
    if in_range == emitter.in_range and frozen == emitter.frozen:
        return
    if frozen and not emitter.frozen:
        emitter.frozen_at, emitter.frozen_epoch = ageing_clock(state, emitter), state.epoch
    elif emitter.frozen and not frozen:
        _thaw(state, emitter)
    emitter.in_range, emitter.frozen = in_range, frozen
    mark_for_migration(state, row, pool_for(state, emitter, destination(state, row) % KINDS))
    schedule(state, row)


@kernel
def update_ranges(state: State) -> None:
    due_list = state.due.range
    for index in range(collect(due_list, state.odometer)):
        _update(state, due_list.ready[index])


@kernel
def recheck_all(state: State) -> None:
    for row in range(1, state.emitters.count):
        if state.emitters[row].serial:
            set_due(state.due.range, row, AT_ONCE)


@kernel
def recheck_cells(state: State) -> None:
    """Recheck the emitters whose cell's visibility disagrees with their state."""
    for row in range(1, state.emitters.count):
        emitter = state.emitters[row]
        if emitter.serial and cell_is_visible(state, state.objects[emitter.object].cell) != emitter.in_range:
            set_due(state.due.range, row, AT_ONCE)


@kernel
def move_viewer(state: State, position: Double3) -> None:
    state.odometer += length(position - state.viewer)
    state.viewer = position
