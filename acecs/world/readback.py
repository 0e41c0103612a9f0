"""Reading a World's particles, parts and counts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acecs.assets.base import Vec3
from acecs.components.buffers import Buffers, Parts, Strips
from acecs.components.tables.evaluation import Outputs, Style
from acecs.components.tables.state import DueList
from acecs.components.tables.strips import StripSegment
from acecs.jit.images import shrink
from acecs.systems.core.jobs import prepare_queue
from acecs.systems.particles.feature import DECLARED_OUTPUTS
from acecs.systems.particles.lights import gather_lights
from acecs.systems.particles.origin import set_focus
from acecs.systems.particles.strips.segments import build_segments
from acecs.systems.readback import Copies, copy_particles, copy_parts
from acecs.world.entities import Entities
from acecs.world.event_reader import EventReader
from acecs.world.handles import EmitterHandle


@dataclass(frozen=True, slots=True)
class Particles:
    """Copies of the particles that are in range, one row each, in no particular order."""

    position: NDArray[np.float64]  # (n, 3)
    rotation: NDArray[np.float32]  # (n, 4) as w, x, y, z.
    scale: NDArray[np.float32]
    width: NDArray[np.float32]  # A further factor along the mesh's X.
    translucency: NDArray[np.float32]  # 0 is solid and 1 is invisible.
    color: NDArray[np.float32]  # (n, 3); it multiplies the mesh's colour.
    age: NDArray[np.float64]
    mesh: NDArray[np.uint16]  # An index into `World.meshes`.
    layer: NDArray[np.uint16]
    entity: NDArray[np.int64]
    outputs: NDArray[np.void]  # An f4 by name, such as `erosion`.

    def __len__(self) -> int:
        return len(self.age)


@dataclass(frozen=True, slots=True)
class Lights:
    """Copies of the point lights that are shining, one row each, in no particular order."""

    position: NDArray[np.float64]  # (n, 3)
    color: NDArray[np.float32]  # (n, 3), from 0 to 1.
    intensity: NDArray[np.float32]
    radius: NDArray[np.float32]  # Beyond it, it lights nothing.
    entity: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.entity)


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


_COUNTED = "scripts", "emitters", "dropped", "missing", "misplaced", "cut", "skipped_seconds"


def _read_only(rows: NDArray[Any]) -> NDArray[Any]:
    rows.setflags(write=False)
    return rows


def _named(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The same layout, with names for the outputs wherever they are."""
    if not dtype.fields:
        return dtype
    formats = [_OUTPUTS if name == "outputs" else _named(field[0]) for name, field in dtype.fields.items()]
    offsets = [field[1] for field in dtype.fields.values()]
    return np.dtype({"names": list(dtype.fields), "formats": formats, "offsets": offsets, "itemsize": dtype.itemsize})


_NAMES = [each.name for each in DECLARED_OUTPUTS]
_OUTPUTS = np.dtype({"names": _NAMES, "formats": ["f4"] * len(_NAMES), "itemsize": np.dtype(Outputs).itemsize})
_SEGMENT = _named(np.dtype(StripSegment))
_NO_ROTATIONS, _NO_STYLES = _read_only(np.empty((0, 4), np.float32)), _read_only(np.empty(0, np.dtype(Style)))
_NO_WIDTHS, _NO_OUTPUTS = _read_only(np.empty(0, np.float32)), _read_only(np.empty(0, _OUTPUTS))


def _sorted_rows(due_list: DueList) -> NDArray[np.int32]:
    return np.sort(due_list.rows.array[: due_list.count])


class Readback:
    def __init__(self, entities: Entities, events: EventReader) -> None:
        self._entities, self._events, self._engine, self._copies = entities, events, entities.engine, Copies()
        self._buffers: Buffers | None = None
        prepare_queue(self._copies.output.queue, self._engine.threads)
        self._copies.output.has_all = True

    def close(self) -> None:
        self._copies, self._buffers = Copies(), None

    def buffers(self, focus: Vec3 | None) -> Buffers:
        engine, state = self._engine, self._engine.state
        if focus is not None:
            set_focus(state, focus)
        if state.scratch.stale or self._buffers is None:
            self._buffers = None  # A table that nothing views can grow in place.
            engine.evaluate(state.scratch.output)
            state.scratch.stale = False
            target, origin = state.scratch.output.target, tuple(state.view.origin[:])  # type: ignore[index]
            rotations = _read_only(target.rotations.used["quaternion"]) if target.rotations.count else _NO_ROTATIONS
            styles = _read_only(target.styles.used) if target.styles.count else _NO_STYLES
            widths = _read_only(target.widths.used) if target.widths.count else _NO_WIDTHS
            outputs = _read_only(target.outputs.used.view(_OUTPUTS)) if target.outputs.count else _NO_OUTPUTS
            instances = _read_only(target.instances.used)
            self._buffers = Buffers(instances, rotations, styles, origin, engine.space.basis, widths, outputs)
        return self._buffers

    def strips(self, focus: Vec3 | None) -> Strips:
        state = self._engine.state
        if focus is not None:
            set_focus(state, focus)
        x, y, z = build_segments(state)
        segments = state.scratch.strips.used
        return Strips(segments.view(np.uint8).copy().view(_SEGMENT), (x, y, z), self._engine.space.basis)

    def particles(self) -> Particles:
        target, facts = self._copies.output.target, self._copies.particles
        try:
            return self._fill_particles(self._copies)
        finally:  # The arrays are the host's now.
            for table in facts, target.instances, target.rotations, target.styles, target.widths, target.outputs:
                table.count = 0
                if table.capacity:
                    table.resize(0)

    def _fill_particles(self, copies: Copies) -> Particles:
        engine, target = self._engine, copies.output.target
        engine.evaluate(copies.output)
        copies.particles.extend(target.instances.count)
        copy_particles(engine.state, copies)
        facts, instances = copies.particles.used, target.instances.used
        rotation, color = np.zeros((len(facts), 4), np.float32), np.ones((len(facts), 3), np.float32)
        turned, styled = target.rotations.used["quaternion"], target.styles.used["color"]
        rotation[len(turned) :, 0] = 1
        rotation[: len(turned)] = engine.space.rotations_out(turned)
        color[: len(styled)] = styled
        width = np.ones(len(facts), np.float32)
        width[: len(styled)] = target.widths.used
        outputs = np.array([tuple(default for _, default in DECLARED_OUTPUTS)], _OUTPUTS).repeat(len(facts))
        outputs[: target.outputs.count] = target.outputs.used.view(_OUTPUTS)
        return Particles(
            outputs=outputs,
            position=engine.space.points_out(facts["position"]),
            rotation=rotation,
            color=color,
            width=width,
            **{name: facts[name] for name in ("age", "entity")},
            **{name: instances[name] for name in ("scale", "translucency", "mesh", "layer")},
        )

    def all_parts(self, effect_space: bool) -> Parts:
        self._entities.apply_deletions()
        return self._parts(_sorted_rows(self._engine.state.with_parts), effect_space)

    def parts_of(self, entity: int | None, effect_space: bool) -> Parts:
        binding = self._entities.existing(entity)
        return self._parts(np.array([binding.row] if binding else [], np.int32), effect_space)

    def _parts(self, rows: NDArray[np.int32], effect_space: bool) -> Parts:
        space = self._engine.space
        if not copy_parts(self._engine.state, self._copies, rows):
            raise MemoryError("there is no memory for copies of the parts")
        facts = self._copies.parts.used
        facts = facts.view(np.uint8).copy().view(facts.dtype)  # Far quicker than a copy field by field.
        shrink([self._copies.parts])
        columns = {name: facts[name] for name in facts.dtype.names or ()}
        columns["uv_offset"] = np.column_stack([columns.pop("u"), columns.pop("v")])
        if not effect_space:
            columns["position"], columns["scale"] = space.points_out(facts["position"]), space.scales(facts["scale"])
            columns["rotation"] = space.rotations_out(facts["rotation"])
        return Parts(**columns)

    def lights(self) -> Lights:
        state, space = self._engine.state, self._engine.space
        gather_lights(state, self._copies.block)
        rows = state.scratch.lights.used.copy()
        return Lights(
            position=space.points_out(rows["position"]),
            radius=rows["radius"] * space.units,
            **{name: rows[name] for name in ("color", "intensity", "entity")},
        )

    def all_emitters(self) -> list[EmitterHandle]:
        self._entities.apply_deletions()
        state = self._engine.state
        rows = _sorted_rows(state.live_emitters)
        rows = rows[state.emitters.array["generation"][rows] == 0]
        return [
            EmitterHandle(self._engine, row) for row in rows[state.emitters.array["serial"][rows].argsort()].tolist()
        ]

    def emitters_of(self, entity: int | None) -> list[EmitterHandle]:
        binding = self._entities.existing(entity)
        return binding.emitters() if binding else []

    def uv_offsets(self) -> NDArray[np.float32]:
        scrolls = self._engine.state.scrolls.used
        return np.column_stack([scrolls["u"], scrolls["v"]]).astype(np.float32)

    def report_missing(self, asset: Any, cause: str) -> None:
        self._engine.state.counts.missing += 1
        self._engine.catalog.report("drawing of mesh", asset, cause)

    def stats(self) -> Stats:
        state, counts = self._engine.state, self._engine.state.counts
        visible = sum(state.pools[row].count for row in state.content.pools_in_range.used.tolist())
        return Stats(
            entities=len(self._entities.bindings),
            particles=visible,
            out_of_range=counts.particles - visible,
            events_lost=self._events.lost,
            seconds=dict(self._engine.simulation.seconds or {}),
            **{name: getattr(counts, name) for name in _COUNTED},
        )
