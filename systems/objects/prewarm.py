"""Prewarming: a family of objects runs ahead alone, on a fork of the State, and is then set back in time."""

from acecs.components.tables.particles import EmitterRow
from acecs.components.tables.state import State
from acecs.jit import copy, inline, kernel, routine
from acecs.systems.core.clock import open_step
from acecs.systems.core.due_lists import AT_ONCE, is_listed, set_due, tick_group, unlist
from acecs.systems.emitters.life_cycle import unlist_emitter
from acecs.systems.emitters.pacing import schedule
from acecs.systems.emitters.placement import rehouse
from acecs.systems.objects.families import list_family
from acecs.systems.objects.script_queue import shift_delays, shift_scripts


@inline
def _shift_emitter(emitter: EmitterRow, seconds: float) -> None:
    emitter.created += seconds
    emitter.stop_at += seconds
    emitter.flow_start += seconds
    emitter.last_birth += seconds
    emitter.pose_time += seconds
    emitter.frozen_at += seconds
    emitter.frozen_epoch += seconds
    emitter.travel_until += seconds
    emitter.move_step = -1


@inline
def _transfer_emitter(source: State, target: State, row: int, seconds: float) -> None:
    emitter = source.emitters[row]
    for old, new in (
        (source.due.aiming, target.due.aiming),
        (source.due.capped, target.due.capped),
        (source.due.child_flows, target.due.child_flows),
    ):
        if is_listed(old, row):
            set_due(new, row, AT_ONCE)
    unlist_emitter(source, row)
    _shift_emitter(emitter, seconds)
    if not emitter.frozen:
        emitter.time_shift += source.clock.epoch + seconds - target.clock.epoch
        rehouse(target, row)
    schedule(target, row)
    set_due(target.due.range, row, AT_ONCE)


@routine
def _transfer(source: State, target: State, root: int) -> None:
    """Move a family to the due lists, pools and clock of another fork."""
    seconds = (target.clock.tick - source.clock.tick) * source.tick_length
    list_family(source, root)
    for index in range(source.scratch.ready.count):
        row = source.scratch.ready[index]
        owner = source.objects[row]
        owner.refire_at += seconds
        shift_scripts(source, owner, seconds)
        shift_delays(source, owner, seconds)
        owner.moved_step = -2
        old, new = tick_group(source, owner), tick_group(target, owner)
        for due_list in (old.animation, old.scripts, old.delays, source.due.endings):
            unlist(due_list, row)
        for due_list in (new.animation, new.scripts, new.delays, target.due.endings):
            set_due(due_list, row, AT_ONCE)  # Each drops it again if it has nothing to do there.
        emitter = owner.first_emitter
        while emitter:
            _transfer_emitter(source, target, emitter, seconds)
            emitter = source.emitters[emitter].next


@kernel
def begin_prewarm(state: State, fork: State, row: int, ticks: int) -> None:
    copy(fork.clock, state.clock)
    _transfer(state, fork, row)
    open_step(fork, state.clock.now + ticks * state.tick_length, state.clock.tick + ticks)
    state.scratch.prewarmed = row


@kernel
def end_prewarm(state: State, fork: State) -> None:
    _transfer(fork, state, state.scratch.prewarmed)
    state.scratch.prewarmed = 0
