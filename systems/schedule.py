"""The order of a frame as data (rule T4), and what runs it."""

from collections import defaultdict
from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple, Protocol

from acecs.components.tables.state import State
from acecs.systems.collision.sampling import sample_fields
from acecs.systems.core.clock import begin_step, end_step, reach_step_end
from acecs.systems.core.threads import share
from acecs.systems.objects.animation import advance_animations, move_animated, scroll_textures
from acecs.systems.objects.dispatch import dispatch
from acecs.systems.objects.endings import check_endings
from acecs.systems.objects.pose import pose
from acecs.systems.objects.ramps import step_delays
from acecs.systems.objects.scripts import run_scripts, start_play
from acecs.systems.particles.birth import give_births
from acecs.systems.particles.emission import count_room, emit, flow, watch_targets
from acecs.systems.particles.expiry import begin_tick
from acecs.systems.particles.migration import migrate
from acecs.systems.particles.ranges import forget_trails, update_ranges
from acecs.systems.particles.steering import AIM, plan_steering, steer
from acecs.systems.particles.steering.aiming import new_aiming
from acecs.systems.particles.strips.tails import mark_tails

type Callback = Callable[[State], None]  # Work in a tick that only the World can do.

_STEERED_PER_THREAD = 4_000  # With fewer, waking a thread costs more than it saves.


class Work(Protocol):
    count: int


class Always:
    count = 1


class Phase(NamedTuple):
    """One call of a kernel, which is skipped while `work` is empty."""

    system: str
    work: Work
    kernel: Any
    arguments: tuple[Any, ...]


# Phases in order, each with those that follow it, from which an interrupted run goes on.
Program = list[tuple[str, Work, Any, tuple[Any, ...], "Program"]]
_NOTHING: Program = []


def _program(*phases: Phase) -> Program:
    program: Program = []
    for phase in reversed(phases):
        program = [(phase.system, phase.work, phase.kernel, phase.arguments, program), *program]
    return program


class Programs(NamedTuple):
    settle: Program  # What the host's calls have left to do.
    settle_particles: Program
    tick: Program
    frame: Program  # After a step's last tick.


class InPython(NamedTuple):
    """Stands in for a kernel, in a phase that takes more than one."""

    compiled: Callable[..., None]


def _steer(state: State, threads: int, ticks_ahead: int, newborn_only: bool = False) -> None:
    count, aiming = plan_steering(state, ticks_ahead, newborn_only), state.scratch.steering.aiming
    workers = max(min(threads, count // _STEERED_PER_THREAD), 1)
    if workers > aiming.count:
        aiming.add_all([new_aiming() for _ in range(aiming.count, workers)])
    share(workers, steer, state)


def _advance_all(state: State, threads: int, ticks_ahead: int) -> None:
    """Each generation of children that is born on the way is brought up to now in its turn."""
    _steer(state, threads, ticks_ahead)
    while state.scratch.batches.count:
        give_births(state)
        _steer(state, threads, ticks_ahead, True)


def list_phases(state: State, threads: int, call_forces: Callback, rest_arrivals: Callback) -> Programs:
    def over(system: str, kernel: Callable[..., Any], due_list: Work) -> Phase:
        return Phase(system, due_list, kernel, (state, due_list))

    def of(system: str, kernel: Any, work: Work = Always, *more: Any) -> Phase:
        return Phase(system, work, kernel, (state, *more))

    due, scratch = state.due, state.scratch
    dynamic, static = due.dynamic, due.static
    births = of("birth", give_births, scratch.batches)
    script_hooks = of("dispatch", dispatch, scratch.fired, False), births
    all_hooks = of("dispatch", dispatch, scratch.fired, True), births
    posing, ranging = of("pose", pose, due.moved), of("range", update_ranges, due.range)
    migrating = of("migration", migrate, state.marked), births
    starting = of("scripts", start_play, scratch.played)
    flowing = over("emission", flow, due.flow), births

    def advancing(work: Work, ticks_ahead: int) -> tuple[Phase, ...]:
        return of("steering", InPython(_advance_all), work, threads, ticks_ahead), births

    steered = state.content.steered
    # A prewarm finds colliders and forces as they are, and leaves them so.
    resampling = () if state.prewarming else (of("steering", sample_fields, scratch.fields_changed),)
    sampling = () if state.prewarming else (of("steering", sample_fields, state.fields),)
    steering = (
        *sampling,
        of("forces", InPython(call_forces), state.fields.customs),
        of("steering", InPython(_steer), steered, threads, AIM),
    )
    age_particles = of("expiry", begin_tick), *flowing, *advancing(steered, 0), over("emission", count_room, due.capped)
    run_dynamic_objects = (
        over("animation", advance_animations, dynamic.animation),
        over("ramps", step_delays, dynamic.delays), *all_hooks,
        over("animation", move_animated, dynamic.animation), posing, *migrating,
        over("emission", emit, dynamic.emission), births,
        over("scripts", run_scripts, dynamic.scripts), *script_hooks,
    )  # fmt: skip
    run_statics = (
        over("animation", advance_animations, static.animation),
        over("animation", move_animated, static.animation), posing, *migrating,
        over("scripts", run_scripts, static.scripts), *script_hooks,
        over("emission", emit, static.emission),
        over("ramps", step_delays, static.delays), *all_hooks,
    )  # fmt: skip
    tidy_up = (
        of("animation", InPython(rest_arrivals), scratch.arrived),
        over("emission", watch_targets, due.aiming),
        over("range", forget_trails, due.trails),
        posing,
        ranging,
        *migrating,
        over("endings", check_endings, due.endings),
        *steering,
        of("strips", mark_tails, state.content.tail_pools),
    )
    # Scrolling belongs to meshes, so an entity that runs alone leaves it be.
    scroll = () if state.prewarming else (over("animation", scroll_textures, state.scrolling),)
    return Programs(
        settle=_program(starting, *all_hooks, posing, ranging),
        settle_particles=_program(
            starting, *all_hooks, posing, ranging, *migrating, *resampling, *advancing(scratch.steering, 1)
        ),
        tick=_program(*age_particles, *run_dynamic_objects, *run_statics, *tidy_up, *scroll),
        frame=_program(of("emission", reach_step_end), *flowing, *advancing(steered, 1), of("emission", end_step)),
    )


class Simulation:
    """Advances time. A kernel cannot be interrupted, and whatever is interrupted between two can be resumed."""

    def __init__(self, state: State, threads: int, call_forces: Callback, rest_arrivals: Callback) -> None:
        self.state, self.clock = state, state.clock
        self.programs = list_phases(state, threads, call_forces, rest_arrivals)
        self.seconds: defaultdict[str, float] | None = None  # By system, while it is not None.
        self._rest: Program = []

    def run(self, program: Program) -> None:
        seconds, self._rest = self.seconds, program
        began = 0.0 if seconds is None else perf_counter()
        for system, work, kernel, arguments, rest in program:
            if work.count:
                compiled = kernel.compiled
                # Python looks for signals only as a call begins or ends, so none comes between these.
                self._rest = rest
                compiled(*arguments)
                if seconds is not None:
                    ended = perf_counter()
                    seconds[system] += ended - began
                    began = ended
        self._rest = _NOTHING

    def step(self, dt: float) -> None:
        """Run every tick that the step spans, and then plain emitters to its end. All must be settled."""
        ticks = begin_step(self.state, dt)
        if ticks > 8 and not any(work.count for _, work, *_ in self.programs.tick if work is not Always):
            self.clock.tick, ticks = self.clock.last_tick - 1, 1  # Nothing is running, so only the clock has to move.
        self._finish_step(ticks)

    def resume(self) -> None:
        """Finish whatever has been begun."""
        self.run(self._rest)
        self.run(self.programs.settle_particles)
        if self.clock.stepping:
            self._finish_step(self.clock.last_tick - self.clock.tick)

    def _finish_step(self, ticks: int) -> None:
        for _ in range(ticks):
            self.run(self.programs.tick)
        self.run(self.programs.frame)
