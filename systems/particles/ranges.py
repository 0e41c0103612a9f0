"""Range: hides or freezes the emitters that the viewer has left, and wakes those it has reached (E12 and E13)."""

import math

from acecs.components.tables.content import Pacing
from acecs.components.tables.particles import EmitterRow
from acecs.components.tables.state import DueList, State
from acecs.jit import I64, Double3, clear, inline, kernel, length, reserve, routine
from acecs.systems.core.cells import bucket_of
from acecs.systems.core.due_lists import AT_ONCE, collect, set_due, unlist
from acecs.systems.core.heaps import pull
from acecs.systems.emitters.pacing import ageing_clock, schedule
from acecs.systems.emitters.placement import check_range, is_paused, rehouse
from acecs.systems.emitters.uneven import flow_clock


@inline
def _skip_dead_births(state: State, emitter: EmitterRow) -> None:
    params = state.content.params[emitter.params]
    since = flow_clock(state, params, emitter.created, state.clock.now - params.longest_life - state.tick_length)
    skipped = max(math.floor((since - emitter.flow_start) / emitter.interval) - emitter.flowed, 0)
    emitter.flowed += skipped
    emitter.emitted += skipped


@inline
def _thaw(state: State, emitter: EmitterRow) -> None:
    """A retail or paused emitter resumes its ages where they were. Any other is as if it had never stopped."""
    params = state.content.params[emitter.params]
    emitter.catches_up = params.is_plain and not emitter.paused
    slept = 0.0 if emitter.catches_up else ageing_clock(state, emitter) - emitter.frozen_at
    emitter.time_shift += emitter.frozen_epoch + slept - state.clock.epoch
    emitter.flow_start += slept
    if emitter.paused:
        emitter.created += slept
        emitter.stop_at += slept
        emitter.last_birth += slept
    if params.pacing == Pacing.RATE:
        _skip_dead_births(state, emitter)
    elif params.pacing == Pacing.SPACING:
        emitter.last_anchor, emitter.last_birth, emitter.move_step = emitter.anchor, state.clock.now, -1
        clear(emitter.pose_displacement)


@inline
def _stop_clock(state: State, emitter: EmitterRow) -> None:
    """Count its particles' times from the moment at which they stopped, so that they can be drawn as they were."""
    stopped = emitter.frozen_at if emitter.frozen else state.clock.now
    emitter.time_shift += emitter.frozen_epoch - stopped
    emitter.frozen_epoch = stopped


@inline
def _update(state: State, row: int) -> None:
    emitter = state.emitters[row]
    in_range, paused = check_range(state, row), is_paused(state, emitter)
    frozen = paused or (emitter.endless and not in_range)
    if in_range == emitter.in_range and frozen == emitter.frozen and paused == emitter.paused:
        return
    if emitter.frozen and (not frozen or (emitter.paused and not paused)):
        _thaw(state, emitter)
        emitter.frozen = False
    if frozen and not emitter.frozen:
        emitter.frozen_at, emitter.frozen_epoch = ageing_clock(state, emitter), state.clock.epoch
    if paused and not emitter.paused:
        _stop_clock(state, emitter)
    emitter.in_range, emitter.frozen, emitter.paused = in_range, frozen, paused
    rehouse(state, row)
    schedule(state, row)


@kernel
def update_ranges(state: State) -> None:
    for index in range(collect(state, state.due.range, 0.0)):
        row = state.scratch.ready[index]
        unlist(state.due.range, row)
        _update(state, row)


@kernel
def forget_trails(state: State, due_list: DueList) -> None:
    for index in range(collect(state, due_list, state.clock.now)):
        unlist(due_list, state.scratch.ready[index])
        set_due(state.due.range, state.scratch.ready[index], AT_ONCE)


@routine
def _recheck_all(state: State) -> None:
    for place in range(state.live_emitters.count):
        set_due(state.due.range, state.live_emitters.rows[place], AT_ONCE)


@kernel
def switch_viewer(state: State, has_viewer: bool) -> None:
    state.view.has_viewer = has_viewer
    _recheck_all(state)


@kernel
def see_cells(state: State, has_cells: bool, cells: I64, changed: I64) -> None:
    """`cells` are sorted. `changed` are those that have come into view or left it."""
    view = state.view
    reserve(view.cells, cells.size)
    for index in range(cells.size):
        view.cells[index] = cells[index]
    if has_cells != view.has_cells:
        _recheck_all(state)
    view.has_cells, view.cells.count = has_cells, cells.size
    _recheck_cells(state, changed)


@inline
def _recheck_cells(state: State, cells: I64) -> None:
    buckets = state.view.cell_buckets
    for index in range(cells.size if buckets.count else 0):
        row = buckets[bucket_of(cells[index])]
        while row:
            emitter = state.objects[row].first_emitter if state.objects[row].cell == cells[index] else 0
            while emitter:
                set_due(state.due.range, emitter, AT_ONCE)
                emitter = state.emitters[emitter].next
            row = state.objects[row].cell_next


@kernel
def move_viewer(state: State, position: Double3) -> None:
    view, margins = state.view, state.view.margins
    view.odometer += length(position - view.viewer)
    view.viewer = position
    while margins.count and margins.dues[0] <= view.odometer:
        set_due(state.due.range, margins.rows[0], AT_ONCE)
        pull(margins, margins.rows[0])
