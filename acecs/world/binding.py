"""What joins one esper entity to its rows, and what its components act through."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acecs.assets import AssetId
from acecs.assets.base import Quat, Vec3
from acecs.components.base import Component
from acecs.components.checks import Rows, Tuning
from acecs.components.tables.fields import FieldRow
from acecs.components.tables.objects import ObjectRow
from acecs.components.tables.state import State
from acecs.systems.collision.rows import add_field, drop_field
from acecs.systems.objects import control, movement
from acecs.systems.objects.activation import SAME_CELL, move
from acecs.systems.particles.pool_sets import RESIZED, allow_variant
from acecs.world.catalog import SetupName
from acecs.world.engine import Engine
from acecs.world.handles import EmitterHandle
from acecs.world.tuning import prepare

SAME_ROTATION = (0.0, 0.0, 0.0, 0.0)
UNCHANGED_ROWS = np.empty(0)


def set_parts(
    engine: Engine, rows: NDArray[np.int64], origins: Rows, rotations: Rows | None, scales: Rows | None, keep_rest: bool
) -> None:
    """Each of the objects has as many rows of the arrays, which are in the host's space."""
    space = engine.space
    turns = UNCHANGED_ROWS if rotations is None else space.rotations_in(rotations).ravel()
    sizes = UNCHANGED_ROWS if scales is None else space.scales(scales).ravel()
    control.set_parts(engine.state, rows, space.points_in(origins).ravel(), turns, sizes, keep_rest)


class Binding:
    __slots__ = ("adopted", "components", "engine", "entity", "guid", "row", "setup", "state")

    row: int
    entity: int
    setup: SetupName | None
    components: dict[type, Component]  # Those of ours that are in effect. It is replaced, never changed.

    def __init__(self, engine: Engine, guid: int, adopted: bool = False) -> None:
        """`adopted` is for an entity that the host made with esper's own calls."""
        self.engine, self.guid, self.adopted = engine, guid, adopted
        self.state: State = engine.state

    def enter[R](self, function: Callable[..., R], *arguments: Any) -> R:
        return self.engine.gate.call(function, *arguments)

    def frame(self, owner: Any) -> tuple[Vec3, Quat, float]:
        space = self.engine.space
        if owner.parent and not self.engine.gate.closed:
            self.engine.settle()  # It appends no objects, so `owner` stays where it is.
        origin, rotation = tuple(owner.origin[:]), tuple(owner.rotation[:])
        if space.is_effect_space:
            return origin, rotation, owner.scale
        return space.point_out(origin), space.rotation_out(rotation), owner.scale

    def move(self, position: Vec3 | None, rotation: Quat | None, scale: float | None) -> None:
        state, space = self.state, self.engine.space
        if scale is not None and scale != state.objects[self.row].scale:
            allow_variant(state, RESIZED)
            state.objects[self.row].scale = scale
        origin = space.point_in(position) if position else tuple(state.objects[self.row].origin)
        move(state, self.row, origin, space.rotation_in(rotation) if rotation else SAME_ROTATION, SAME_CELL, False)

    def parts(self, owner: ObjectRow) -> tuple[Rows, Rows, Rows]:
        placed = self.engine.catalog.placed_parts
        if owner.owns_parts or owner.frame:
            return self._copy_parts()
        parts = placed[owner.setup] = placed.get(owner.setup) or self._copy_parts()
        return parts

    def _copy_parts(self) -> tuple[Rows, Rows, Rows]:
        state, content, space = self.state, self.state.content, self.engine.space
        owner = state.objects[self.row]
        parts = (state.parts if owner.owns_parts else content.parts).array[owner.first_part :][: owner.part_count]
        origins, rotations, scales = parts["origin"].copy(), parts["rotation"].copy(), parts["scale"].copy()
        if owner.frame:
            frame = content.frames[owner.frame]
            poses = content.poses.array[frame.first_pose :][: min(frame.part_count, len(parts))]
            origins[: len(poses)], rotations[: len(poses)] = poses["origin"], poses["rotation"]
        return space.points_out(origins), space.rotations_out(rotations), space.scales(scales)

    def set_parts(self, origins: Rows, rotations: Rows | None, scales: Rows | None, keep_rest: bool = True) -> None:
        set_parts(self.engine, np.array((self.row,), np.int64), origins, rotations, scales, keep_rest)

    def play_default(self, script: AssetId) -> None:
        control.play_default(self.state, self.row, self.engine.catalog.script(script))

    def cancel_default(self) -> None:
        control.cancel_default(self.state, self.row)

    def set_refire(self, after: float | None) -> None:
        control.set_refire(self.state, self.row, -1.0 if after is None else after)

    def emitter_rows(self) -> list[int]:
        """Oldest first, and no children."""
        rows, row = [], self.state.objects[self.row].first_emitter
        while row:
            if self.state.emitters[row].generation == 0:
                rows.append(row)
            row = self.state.emitters[row].next
        return rows[::-1]

    def emitters(self) -> list[EmitterHandle]:
        return [EmitterHandle(self.engine, row) for row in self.emitter_rows()]

    def start_emitter(self, source: int, name: AssetId, part: int, offset: Vec3, tuning: Tuning) -> int:
        """Returns its row, or 0."""
        engine = self.engine
        if self.state.due.moved.count:
            engine.settle()  # An attached entity may not yet be where its parent has gone.
        params, at = engine.catalog.emitter(name), engine.space.point_in(offset)
        return control.start_emitter(self.state, self.row, source, params, part, at, prepare(engine, tuning))

    def end_emitters(self, source: int, fade: bool) -> None:
        for row in self.emitter_rows():
            if self.state.emitters[row].source == source:
                control.end_emitter(self.state, row, fade)

    def add_field(self, row: FieldRow, is_collider: bool) -> None:
        add_field(self.state, self.row, row, is_collider)

    def drop_field(self, is_collider: bool) -> None:
        drop_field(self.state, self.row, is_collider)

    def fly(self, linear: Vec3, acceleration: Vec3, angular: Vec3, face: bool, max_speed: float) -> None:
        space = self.engine.space
        vectors = space.point_in(linear), space.point_in(acceleration), space.rotation_in((0.0, *angular))[1:]
        movement.set_flight(self.state, self.row, *vectors, face, max_speed / space.units)

    def velocity(self, owner: Any) -> Vec3:
        x, y, z = self.state.movers[owner.mover].linear
        return self.engine.space.point_out((x, y, z))

    def to_metres(self, length: float) -> float:
        return length / self.engine.space.units

    def to_effect_space(self, vector: Vec3) -> Vec3:
        return self.engine.space.point_in(vector)
