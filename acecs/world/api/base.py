"""What all of a World's calls share: its parts, its clock and its lifetime."""

import os
import sys
import weakref
from collections.abc import Callable
from functools import cache
from math import inf
from typing import Any, Literal, Self

import esper
import numba

from acecs.assets import Assets, load
from acecs.components import checks, limits
from acecs.components.tables.state import TICK, new_state
from acecs.world.context import Context, HostContext
from acecs.world.engine import Engine
from acecs.world.entities import Entities
from acecs.world.events import Trace
from acecs.world.messages import HeldMessages
from acecs.world.readback import Readback
from acecs.world.space import Space
from acecs.world.statics import Statics


class StepWorld(esper.Processor):
    """Steps a World that has joined the host's esper context."""

    def __init__(self, world: "WorldBase") -> None:
        self.world = world

    def process(self, dt: float, *_: Any, **__: Any) -> None:
        self.world.step(dt)


@cache
def _builtin_assets() -> Assets:
    return load()


def _with_dump(trace: Callable[[Trace], None] | None) -> Callable[[Trace], None]:
    def dump(line: Trace) -> None:
        print("[acecs]", line, file=sys.stderr)
        if trace:
            trace(line)

    return dump


class WorldBase:
    def __init__(
        self,
        assets: Assets | None = None,
        *,
        seed: int = 0,
        max_particles: int = limits.PARTICLES,
        threads: int | None = None,
        up: Literal["z", "y"] = "z",
        units_per_meter: float = 1.0,
        esper_world: str | None = None,
        priority: int = -(2**31),
        tick: float = TICK,
        trace: Callable[[Trace], None] | None = None,
    ) -> None:
        """Make an empty world at time 0.

        `assets` comes from `acecs.load`; by default it is the built-in pack. `threads` is the most that a large world
        uses, by default one a core. With `esper_world`, the World joins that esper context, and `esper.process(dt)`
        steps it at `priority`. `trace` is called with each play and each fired hook.
        """
        if assets is not None and not isinstance(assets, Assets):
            raise TypeError(f"assets must come from acecs.load(), not be a {type(assets).__name__}")
        self._space = Space(up, units_per_meter)
        self._state = new_state(
            checks.whole("seed", seed, -(2**63), 2**64 - 1) % 2**64,
            checks.number("tick", tick, 1e-3, 10.0),
            checks.whole("max_particles", max_particles, high=2**31 - 1),
        )
        cores = numba.config.NUMBA_DEFAULT_NUM_THREADS  # Unlike os.cpu_count, only those that this process may use.
        threads = checks.whole("threads", cores if threads is None else threads, 1, 4096)
        priority = checks.whole("priority", priority, -(2**63), 2**63)
        if os.environ.get("ACECS_DUMP_PLAYSCRIPT", "0") not in ("", "0"):
            trace = _with_dump(trace)
        self._engine = Engine(self._state, _builtin_assets() if assets is None else assets, self._space, threads, trace)
        self._catalog = self._engine.catalog
        self._context = Context() if esper_world is None else HostContext(esper_world)
        self._entities = Entities(self._engine, self._context)
        self._statics = Statics(self._entities)
        self._readback = Readback(self._engine)
        self._held = HeldMessages()
        self._stream_radius: int | None = None
        self._finalize = weakref.finalize(self, self._entities.close)
        self._finalize.atexit = False
        if esper_world is not None:
            with self._context:
                esper.add_processor(StepWorld(self), priority)

    @property
    def assets(self) -> Assets:
        return self._catalog.assets

    @property
    def time(self) -> float:
        """Seconds simulated so far."""
        return self._state.now

    def step(self, dt: float) -> None:
        """Advance by `dt` seconds. Of a longer step, only 60 s are simulated; `stats` counts the rest."""
        if type(dt) is not float or not 0.0 <= dt < inf:
            dt = checks.number("dt", dt, high=sys.float_info.max)
        entities = self._entities
        if entities.host or entities.closed:
            entities.sync()
        self._engine.advance(dt)
        self._finish()

    def _finish(self) -> None:
        """Do the little that kernels leave to Python."""
        state = self._state
        if state.retired.count:
            self._entities.remove_retired()
        if state.troubled or state.tracing:
            self._engine.report()

    def close(self) -> None:
        """Delete the World's entities and leave esper. Closing twice is harmless; other calls then raise."""
        if self._entities.host and not self._entities.closed:
            with self._context:
                esper.remove_processor(StepWorld)
        self._finalize()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
