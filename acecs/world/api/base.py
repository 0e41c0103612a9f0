"""What all of a World's calls share: its parts, its clock and its lifetime."""

import os
import sys
from collections.abc import Callable
from functools import cache, partial
from math import inf
from typing import Any, NoReturn, Self

import esper

from acecs.assets import Assets, load
from acecs.components import checks, limits
from acecs.components.tables.state import TICK, new_state
from acecs.systems.objects.control import set_quality
from acecs.world.context import Context, HostContext
from acecs.world.custom_forces import call_forces
from acecs.world.engine import Engine
from acecs.world.entities import COMPONENT_TYPES, Entities
from acecs.world.event_reader import EventReader
from acecs.world.events import Trace
from acecs.world.gate import Gate
from acecs.world.player import Player
from acecs.world.poser import Poser
from acecs.world.readback import Readback
from acecs.world.reloading import Reloader
from acecs.world.snapshots import Snapshot, Snapshots
from acecs.world.space import Handedness, Space, Up
from acecs.world.statics import Statics
from acecs.world.upkeep import Upkeep
from acecs.world.viewer import Viewer


class StepWorld(esper.Processor):
    """Steps a World that has joined the host's esper context."""

    def __init__(self, world: WorldBase) -> None:
        self.world = world

    def process(self, dt: float, *_: Any, **__: Any) -> None:
        self.world.step(dt)


@cache
def _builtin_assets() -> Assets:
    return load()


def _checked_assets(assets: Assets) -> Assets:
    if not isinstance(assets, Assets):
        raise TypeError(f"assets must come from acecs.load(), not be a {type(assets).__name__}")
    return assets


def _with_dump(trace: Callable[[Trace], None] | None) -> Callable[[Trace], None]:
    def dump(line: Trace) -> None:
        print("[acecs]", line, file=sys.stderr)
        if trace:
            trace(line)

    return dump


class WorldBase:
    __slots__ = (
        "__weakref__", "_engine", "_entities", "_events", "_gate", "_player", "_poser", "_readback", "_reloader",
        "_snapshots", "_space", "_state", "_statics", "_viewer",
    )  # fmt: skip

    def __init__(
        self,
        assets: Assets | None = None,
        *,
        seed: int = 0,
        max_particles: int = limits.PARTICLES,
        threads: int | None = None,
        up: Up = "z",
        handedness: Handedness = "right",
        units_per_meter: float = 1.0,
        esper_world: str | None = None,
        priority: int = -(2**31),
        tick: float = TICK,
        trace: Callable[[Trace], None] | None = None,
        strict: bool = False,
    ) -> None:
        """Make an empty world at time 0.

        `assets` comes from `acecs.load`; by default it is the built-in pack. `up`, `handedness` and `units_per_meter`
        describe the host's axes. The same `seed` and calls give the same particles. Births past `max_particles` are
        dropped. `threads` is the most that a large world uses, by default one a core. `tick` is the seconds between
        updates of scripts and steering.

        With `esper_world`, the World joins that esper context, and `esper.process(dt)` steps it at `priority`. `trace`
        is called with each play and each fired hook. With `strict`, a call raises `ContentError` where it would only
        have counted something as missing or misplaced.

        Raises `ValueError` or `TypeError` for a bad value.
        """
        assets = _builtin_assets() if assets is None else _checked_assets(assets)
        self._space = Space(up, units_per_meter, handedness)
        self._state = new_state(
            checks.whole("seed", seed, -(2**63), 2**64 - 1) % 2**64,
            checks.number("tick", tick, 1e-3, 10.0),
            checks.whole("max_particles", max_particles, high=2**31 - 1),
        )
        cores = os.process_cpu_count() or 1
        threads = checks.whole("threads", cores if threads is None else threads, 1, 4096)
        priority = checks.whole("priority", priority, -(2**63), 2**63)
        if os.environ.get("ACECS_DUMP_PLAYSCRIPT", "0") not in ("", "0"):
            trace = _with_dump(trace)
        gate = Gate(self._state.scratch, esper_world is not None)
        engine = self._engine = Engine(self._state, assets, self._space, gate, threads)
        context = (
            Context() if esper_world is None else HostContext(esper_world, COMPONENT_TYPES, StepWorld(self), priority)
        )
        entities, events = self._entities, self._events = Entities(engine, context), EventReader(engine, trace)
        self._player, self._poser, self._statics = Player(entities, events), Poser(entities), Statics(entities)
        self._viewer, self._readback = Viewer(self._state, self._statics), Readback(entities, events)
        self._snapshots = Snapshots(entities, engine.catalog.store, events, self._player, self._statics)
        self._reloader = Reloader(entities)
        engine.call_forces = partial(call_forces, entities)
        engine.rest_arrivals = self._player.motions.rest_arrivals
        recoverable = self._snapshots, engine, entities, self._statics, self._reloader
        gate.upkeep = Upkeep(engine, entities, events, bool(strict), *recoverable)
        self._gate = gate

    @property
    def assets(self) -> Assets:
        """Those that it was made with, or last reloaded."""
        return self._engine.catalog.assets

    @property
    def time(self) -> float:
        """Seconds simulated so far."""
        if self._gate.interrupted and not self._gate.closed:
            self._gate.call(bool)  # That finishes a step that was cut short.
        return self._state.clock.now

    def step(self, dt: float) -> None:
        """Advance by `dt` seconds. Of a longer step, only 60 s are simulated; `stats` counts the rest.

        Raises `ValueError` if `dt` is negative or not finite, and whatever a `Force.custom` function raises.
        """
        if type(dt) is not float or not 0.0 <= dt < inf:
            dt = checks.number("dt", dt, high=sys.float_info.max)
        self._gate.settled(self._engine.step, dt)

    @property
    def quality(self) -> float:
        """From 0 to 1: it multiplies the births of every plain emitter, bursts too."""
        return self._state.load.quality

    @quality.setter
    def quality(self, quality: float) -> None:
        self._gate.call(set_quality, self._state, checks.number("quality", quality, high=1.0))

    def reload(self, assets: Assets) -> None:
        """Take new definitions. Lasting effects whose definitions differ start again, and all else goes on as it was.

        One whose definition has gone shows nothing until a later reload brings that back. Raises `TypeError` unless
        `assets` came from `acecs.load`.
        """
        self._gate.settled(self._reloader.reload, _checked_assets(assets))

    def snapshot(self) -> Snapshot:
        """A copy of all running state, for `restore`. It holds the host's components, but not copies of them."""
        return self._gate.settled(self._snapshots.take)

    def restore(self, snapshot: Snapshot) -> None:
        """Return to a snapshot of this World, and to its assets. The same calls then give the same results.

        Raises `ValueError` for another World's snapshot, and `TypeError` for anything else.
        """
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"restore takes what World.snapshot() gave, not a {type(snapshot).__name__}")
        self._gate.settled(self._snapshots.restore, snapshot)

    def close(self) -> None:
        """Delete the World's entities, leave esper and free the memory.

        Twice is harmless; other calls then raise `RuntimeError`.
        """
        self._gate.close(partial(_close, self._entities, self._readback))

    def __del__(self) -> None:
        if hasattr(self, "_gate") and not sys.is_finalizing():
            self.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a World cannot be pickled or copied. Within a process, use snapshot() and restore(); in another, make a "
            "World with the same assets and seed, and make the same calls"
        )


def _close(entities: Entities, readback: Readback) -> None:
    entities.close()
    readback.close()
    entities.engine.free()
