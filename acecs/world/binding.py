"""What joins one esper entity to its rows: it starts and stops components, and is what they read through."""

from typing import Any

from acecs.assets import AssetId, Setup
from acecs.assets.base import Quat, Vec3
from acecs.components.checks import Rows
from acecs.components.tables.objects import COMPONENT
from acecs.components.views import Component, DefaultScript, Emitter, PartTransforms, Transform
from acecs.systems.objects import control
from acecs.systems.objects.activation import SAME_CELL, move
from acecs.world.engine import Engine
from acecs.world.handles import EmitterHandle

SAME_ROTATION = (0.0, 0.0, 0.0, 0.0)
NEUTRAL = ((1.0, 1.0, 1.0), 1.0, 1.0)  # Tint, size and rate.


class Binding:
    __slots__ = (
        "adopted",
        "components",
        "default_play",
        "engine",
        "entity",
        "guid",
        "row",
        "script_table",
        "setup",
    )

    row: int
    entity: int
    components: dict[type, Component]  # Those of ours that are in effect.

    def __init__(self, engine: Engine, guid: int, setup: Setup) -> None:
        self.engine, self.guid, self.setup = engine, guid, setup
        self.script_table: AssetId | None = setup.script_table
        self.default_play: tuple[int, float] | None = None
        self.adopted = False  # The host made the entity with esper's own calls.

    def frame(self) -> tuple[Vec3, Quat, float]:
        engine, space = self.engine, self.engine.space
        owner: Any = engine.state.objects[self.row]
        if owner.parent:
            engine.settle()  # It appends no objects, so `owner` stays where it is.
        origin, rotation = tuple(owner.origin[:]), tuple(owner.rotation[:])
        if space.is_effect_space:
            return origin, rotation, owner.scale
        return space.point_out(origin), space.rotation_out(rotation), owner.scale

    def move(self, position: Vec3 | None, rotation: Quat | None, scale: float | None) -> None:
        state, space = self.engine.state, self.engine.space
        if scale is not None:
            state.objects[self.row].scale = scale
        origin = space.point_in(position) if position else tuple(state.objects[self.row].origin)
        move(state, self.row, origin, space.rotation_in(rotation) if rotation else SAME_ROTATION, SAME_CELL, False)

    def parts(self) -> tuple[Rows, Rows, Rows]:
        state, space = self.engine.state, self.engine.space
        owner = state.objects[self.row]
        parts = state.parts.array[owner.first_part : owner.first_part + owner.part_count].copy()
        frame = state.frames[owner.frame]
        poses = state.poses.array[frame.first_pose : frame.first_pose + min(frame.part_count, owner.part_count)]
        parts["origin"][: len(poses)], parts["rotation"][: len(poses)] = poses["origin"], poses["rotation"]
        return space.points_out(parts["origin"]), space.rotations_out(parts["rotation"]), space.scales(parts["scale"])

    def set_parts(self, origins: Rows, rotations: Rows | None, scales: Rows | None, keep_rest: bool = True) -> None:
        state, space = self.engine.state, self.engine.space
        first = control.open_parts(state, self.row, len(origins), keep_rest)
        parts = state.parts.array[first : first + len(origins)]
        parts["origin"] = space.points_in(origins)
        if rotations is not None:
            parts["rotation"] = space.rotations_in(rotations)
        if scales is not None:
            parts["scale"] = space.scales(scales)

    def set_refire(self, after: float | None) -> None:
        control.set_refire(self.engine.state, self.row, -1.0 if after is None else after)

    def emitter_rows(self) -> list[int]:
        """Oldest first."""
        state, rows = self.engine.state, []
        row = state.objects[self.row].first_emitter
        while row:
            rows.append(row)
            row = state.emitters[row].next
        return rows[::-1]

    def emitters(self) -> list[EmitterHandle]:
        self.engine.settle()
        return [EmitterHandle(self.engine, row) for row in self.emitter_rows()]

    def start_emitter(
        self, source: int, name: AssetId, part: int, offset: Vec3, tuning: tuple[Vec3, float, float]
    ) -> int:
        """Returns its row, or 0."""
        engine = self.engine
        engine.settle()
        params, at = engine.catalog.params(name), engine.space.point_in(offset)
        row = control.start_emitter(engine.state, self.row, source, params, part, at, *tuning)
        engine.settle()
        return row

    def bind(self, kind: type, component: Component) -> None:
        """Put a component into effect."""
        engine, state = self.engine, self.engine.state
        if isinstance(component, Transform):
            self.move(*component.values)
        elif isinstance(component, PartTransforms):
            values = component.origins, component.rotations, component.scales
            self.set_parts(*values, keep_rest=False)
        elif isinstance(component, DefaultScript):
            if component.script:
                control.play_default(state, self.row, engine.catalog.script(component.script))
            self.set_refire(component.refire_after)
        elif isinstance(component, Emitter) and component.values[0]:
            names, part, offset, tuning = component.values
            for name in names:
                self.start_emitter(COMPONENT, name, part, offset, tuning)
        component.link = self
        self.components[kind] = component

    def unbind(self, kind: type) -> None:
        """Take a component out of effect, leaving it with the values that it showed."""
        state, component = self.engine.state, self.components.pop(kind)
        if isinstance(component, Transform):
            component.values = self.frame()
        elif isinstance(component, PartTransforms):
            component.values = self.parts()
        elif isinstance(component, DefaultScript):
            control.cancel_default(state, self.row)
        elif isinstance(component, Emitter):
            for row in self.emitter_rows():
                if state.emitters[row].source == COMPONENT:
                    control.end_emitter(state, row, bool(component.linger))
        component.link = None

    def let_go(self) -> bool:
        """Free the components of an entity that is going. Returns whether its particles are to linger."""
        components: Any = self.components
        components[Transform].values = self.frame()
        for component in components.values():
            component.link = None
        self.components = {}
        return Emitter in components and bool(components[Emitter].linger)
