"""The order of a frame as data (rule T4), and the esper processors that run it."""

from collections import defaultdict
from collections.abc import Callable
from time import perf_counter
from typing import Any, NamedTuple, Protocol

import esper

from acecs.components.tables.particles import Output
from acecs.components.tables.state import TOLERANCE, DueLists, State
from acecs.systems.objects.animation import advance_animations, move_animated, scroll_textures
from acecs.systems.objects.dispatch import dispatch
from acecs.systems.objects.endings import check_endings
from acecs.systems.objects.pose import pose
from acecs.systems.objects.ramps import step_delays
from acecs.systems.objects.scripts import run_scripts
from acecs.systems.particles.birth import give_births
from acecs.systems.particles.emission import emit, flow
from acecs.systems.particles.evaluation import integrate, plan
from acecs.systems.particles.expiry import begin_tick
from acecs.systems.particles.migration import sweep
from acecs.systems.particles.ranges import update_ranges
from acecs.systems.shared.threads import helpers

PARTICLES_PER_THREAD = 40_000  # With fewer, waking a thread costs more than it saves.


class Work(Protocol):
    count: int


class Phase(NamedTuple):
    """One call of a kernel, which is skipped while `work` is empty."""

    system: str
    work: Work
    kernel: Callable[..., Any]
    arguments: tuple[Any, ...]


class Phases(NamedTuple):
    settle: list[Phase]  # What the host's calls have left to do.
    settle_particles: list[Phase]
    tick: list[Phase]
    frame: list[Phase]  # After a step's last tick.


def list_phases(state: State, due_lists: DueLists) -> Phases:
    def over(system: str, kernel: Callable[..., Any], due_list: Work) -> Phase:
        return Phase(system, due_list, kernel, (state, due_list))

    dynamic, static = due_lists.dynamic, due_lists.static
    births = Phase("birth", state.batches, give_births, (state,))
    script_hooks = Phase("dispatch", state.fired, dispatch, (state, False))
    all_hooks = Phase("dispatch", state.fired, dispatch, (state, True))
    posing = Phase("pose", due_lists.moved, pose, (state,))
    ranging = Phase("range", due_lists.range, update_ranges, (state,))
    sweeping = Phase("sweep", state.marked, sweep, (state,))
    flowing = over("emission", flow, due_lists.flow)
    tick = [
        Phase("expiry", state.pools, begin_tick, (state,)),
        flowing, births,
        over("animation", advance_animations, dynamic.animation),
        over("ramps", step_delays, dynamic.delays),
        all_hooks, births,
        over("animation", move_animated, dynamic.animation), posing, sweeping,
        over("emission", emit, dynamic.emission), births,
        over("scripts", run_scripts, dynamic.scripts), script_hooks, births,

        over("animation", advance_animations, static.animation),
        over("animation", move_animated, static.animation), posing, sweeping,
        over("scripts", run_scripts, static.scripts), script_hooks, births,
        over("emission", emit, static.emission),
        over("ramps", step_delays, static.delays),
        all_hooks, births,

        posing, ranging, sweeping,
        over("endings", check_endings, due_lists.endings),
    ]  # fmt: skip
    if due_lists is state.due:  # Scrolling belongs to meshes, so an entity that runs alone leaves it be.
        tick.append(over("animation", scroll_textures, state.scrolling))
    settle = [all_hooks, births, posing, ranging]
    return Phases(settle, [*settle, sweeping], tick, [flowing, births])


class System(esper.Processor):
    """A processor over kernels, which can time them."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.seconds: defaultdict[str, float] | None = None  # By system, while it is not None.


class Simulation(System):
    """Advances time: every tick that a step spans, and then plain emitters to the step's end."""

    def __init__(self, state: State, due_lists: DueLists) -> None:
        super().__init__(state)
        self.phases = list_phases(state, due_lists)

    def run(self, phases: list[Phase]) -> None:
        seconds = self.seconds
        for system, work, kernel, arguments in phases:
            if work.count:
                if seconds is None:
                    kernel(*arguments)
                else:
                    began = perf_counter()
                    kernel(*arguments)
                    seconds[system] += perf_counter() - began

    def process(self, end: float, last_tick: int | None = None) -> None:
        """Run up to a time; by default with all the ticks that lie at or before it."""
        state, phases = self.state, self.phases
        self.run(phases.settle_particles)
        start = state.step_start = state.now
        state.step_end = end
        if last_tick is None:
            last_tick = int((end + TOLERANCE) / state.tick_length)
        ticks = last_tick - state.tick
        if ticks > 8 and not any(phase.work.count for phase in phases.tick[1:]):
            state.tick, ticks = last_tick - 1, 1  # Nothing is running, so only the clock has to move.
        for _ in range(ticks):
            self.run(phases.tick)
        state.ticking = False
        state.now = end
        self.run(phases.frame)
        if end > start:
            state.step += 1
        state.stale = True


class Integration(System):
    """Fills an output with every visible particle, on several threads if there are many."""

    def __init__(self, state: State, threads: int) -> None:
        super().__init__(state)
        self.threads = threads

    def process(self, output: Output) -> None:
        state, began = self.state, 0.0 if self.seconds is None else perf_counter()
        count = plan(state, output)
        if count >= 2 * PARTICLES_PER_THREAD and self.threads > 1:
            compiled = integrate.compiled  # type: ignore[attr-defined]  # Here, so that no threads race to compile it.
            helpers.call(min(self.threads, count // PARTICLES_PER_THREAD) - 1, compiled, state, output, False)
        integrate(state, output, True)
        if self.seconds is not None:
            self.seconds["integration"] += perf_counter() - began
