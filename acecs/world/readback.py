"""Reading a World's particles, parts and counts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acecs.assets.base import IDENTITY, Vec3
from acecs.components.buffers import Buffers, Parts
from acecs.components.tables.particles import HIDDEN, VISIBLE, Style
from acecs.systems.particles.evaluation import set_focus
from acecs.systems.readback import Survey, survey_particles, survey_parts
from acecs.world.engine import Engine


@dataclass(frozen=True, slots=True)
class Particles:
    """Copies of the particles that are in range, one row each, in no particular order."""

    position: NDArray[np.float64]  # (n, 3)
    rotation: NDArray[np.float32]  # (n, 4) as w, x, y, z.
    scale: NDArray[np.float32]
    translucency: NDArray[np.float32]  # 0 is solid and 1 is invisible.
    color: NDArray[np.float32]  # (n, 3); it multiplies the mesh's colour.
    age: NDArray[np.float64]
    mesh: NDArray[np.uint16]  # An index into `World.meshes`.
    layer: NDArray[np.uint16]
    entity: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.age)


@dataclass(frozen=True, slots=True)
class Stats:
    """How much a World holds now, and what has gone wrong since it was made."""

    entities: int
    scripts: int  # Queued or playing.
    emitters: int
    particles: int  # In range.
    out_of_range: int  # The other particles; they too count against the budget.
    dropped: int  # Births refused by a budget.
    missing: int  # Effects skipped for missing or damaged content.
    misplaced: int  # Emitters and children put on a part that the entity lacks.
    cut: int  # Scripts, hooks, emitters, ramps and laps refused by a limit.
    events_lost: int
    skipped_seconds: float  # Of steps that were too long to simulate whole.
    seconds: dict[str, float]  # Spent in each system while `World.profiling` was on.


def _read_only(rows: NDArray[Any]) -> NDArray[Any]:
    rows.setflags(write=False)
    return rows


_NO_ROTATIONS, _NO_STYLES = _read_only(np.empty((0, 4), np.float32)), _read_only(np.empty(0, np.dtype(Style)))


class Readback:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._survey = engine, Survey()
        self._buffers: Buffers | None = None

    def buffers(self, focus: Vec3 | None) -> Buffers:
        engine, state = self._engine, self._engine.state
        engine.settle(particles=True)
        if focus is not None:
            set_focus(state, focus)
        if state.stale or self._buffers is None:
            self._buffers = None  # A table that nothing views can grow in place.
            engine.integration.process(state.output)
            state.stale = False
            output, origin = state.output, tuple(state.origin[:])  # type: ignore[index]
            rotations = _read_only(output.rotations.used["quaternion"]) if output.rotations.count else _NO_ROTATIONS
            styles = _read_only(output.styles.used) if output.styles.count else _NO_STYLES
            self._buffers = Buffers(_read_only(output.instances.used), rotations, styles, origin, engine.space.basis)
        return self._buffers

    def particles(self) -> Particles:
        engine, survey = self._engine, Survey()
        engine.settle(particles=True)
        engine.integration.process(survey.output)
        survey_particles(engine.state, survey)
        facts, instances = survey.particles.used, survey.output.instances.used
        rotation, color = np.empty((len(facts), 4), np.float32), np.ones((len(facts), 3), np.float32)
        turned, styled = survey.output.rotations.used["quaternion"], survey.output.styles.used["color"]
        rotation[len(turned) :] = IDENTITY
        rotation[: len(turned)] = engine.space.rotations_out(turned)
        color[: len(styled)] = styled
        return Particles(
            position=engine.space.points_out(facts["position"]),
            rotation=rotation,
            color=color,
            **{name: facts[name] for name in ("age", "entity")},
            **{name: instances[name] for name in ("scale", "translucency", "mesh", "layer")},
        )

    def parts(self, rows: range, effect_space: bool) -> Parts:
        engine, space = self._engine, self._engine.space
        engine.settle()
        survey_parts(engine.state, self._survey, rows.start, rows.stop)
        facts = self._survey.parts.used
        facts = facts.view(np.uint8).copy().view(facts.dtype)  # Far quicker than a copy field by field.
        columns = {name: facts[name] for name in facts.dtype.names or ()}
        columns["uv_offset"] = np.column_stack([columns.pop("u"), columns.pop("v")])
        if not effect_space:
            columns["position"], columns["scale"] = space.points_out(facts["position"]), space.scales(facts["scale"])
            columns["rotation"] = space.rotations_out(facts["rotation"])
        return Parts(**columns)

    def uv_offsets(self) -> NDArray[np.float32]:
        meshes = self._engine.state.meshes.used
        return np.column_stack([meshes["u"], meshes["v"]]).astype(np.float32)

    def stats(self, entities: int) -> Stats:
        engine, counts = self._engine, self._engine.state.counts
        engine.settle(particles=True)
        visible = sum(pool.count for pool in engine.state.pools.members[VISIBLE:HIDDEN])
        return Stats(
            entities=entities,
            particles=visible,
            out_of_range=counts.particles - visible,
            events_lost=engine.events_lost,
            skipped_seconds=engine.skipped_seconds,
            seconds=dict(engine.simulation.seconds or {}),
            **{
                name: getattr(counts, name)
                for name in ("scripts", "emitters", "dropped", "missing", "misplaced", "cut")
            },
        )
