"""The beginning and end of a step."""

from acecs.components import limits
from acecs.components.tables.state import TOLERANCE, State
from acecs.jit import inline, kernel


@inline
def open_step(state: State, end: float, last_tick: int) -> None:
    clock = state.clock
    clock.step_start, clock.step_end, clock.last_tick, clock.stepping = clock.now, end, last_tick, True


@kernel
def begin_step(state: State, dt: float) -> int:
    """Returns how many ticks it spans."""
    clock, end = state.clock, state.clock.now
    if dt > 0:
        state.counts.skipped_seconds += max(dt - limits.STEP_SECONDS, 0.0)
        # Compensated summation: after days of steps the clock is still their exact sum.
        dt = min(dt, limits.STEP_SECONDS) + clock.time_owed
        end = max(clock.now + dt, clock.now)
        clock.time_owed = dt - (end - clock.now)
    open_step(state, end, int((end + TOLERANCE) / state.tick_length))
    return clock.last_tick - clock.tick


@kernel
def reach_step_end(state: State) -> None:
    state.clock.now, state.clock.ticking = state.clock.step_end, False


@kernel
def end_step(state: State) -> None:
    clock = state.clock
    if clock.step_end > clock.step_start:
        clock.step, clock.last_span = clock.step + 1, clock.step_end - clock.step_start
    clock.stepping, state.scratch.stale = False, True
