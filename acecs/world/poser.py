"""The rules for moving entities, posing their parts and joining them together."""

from typing import NamedTuple

from acecs.assets import AssetId
from acecs.assets.base import IDENTITY, ZERO, Quat, Vec3
from acecs.components import checks, limits
from acecs.components.checks import Rows
from acecs.components.part_transforms import PartTransforms
from acecs.systems.objects import activation, control
from acecs.world.binding import Binding, set_parts
from acecs.world.entities import Entities
from acecs.world.gate import RefusedCall


class Clip(NamedTuple):
    """A stretch of an animation, from frame `low` to frame `high`, at `rate` frames a second.

    A negative `high` is the last frame, and a negative `rate` plays backwards.
    """

    animation: AssetId
    low: int = 0
    high: int = -1  # Negative for the last frame.
    rate: float = 30.0  # Frames a second; negative plays backwards.


class Poser:
    def __init__(self, entities: Entities) -> None:
        self._entities, self._state, self._catalog = entities, entities.engine.state, entities.engine.catalog

    def move(self, entity: int | None, at: Vec3, turn: Quat, cell: int, teleport: bool) -> None:
        if binding := self._entities.find(entity):
            activation.move(self._state, binding.row, at, turn, cell, teleport)

    def move_many(self, entities: list[int | None], points: Rows, turns: Rows, teleport: bool) -> None:
        activation.move_many(self._state, self._entities.rows(entities), points.ravel(), turns.ravel(), teleport)

    def set_parts(self, entity: int | None, origins: Rows, rotations: Rows | None, scales: Rows | None) -> None:
        if binding := self._entities.find(entity):
            self._show_parts(binding)
            binding.set_parts(origins, rotations, scales)

    def set_parts_many(
        self, entities: list[int | None], origins: Rows, rotations: Rows | None, scales: Rows | None
    ) -> None:
        rows = self._entities.rows(entities)
        for entity in entities:
            if entity is not None:
                self._show_parts(self._entities.bindings[entity])
        set_parts(self._entities.engine, rows, origins, rotations, scales, True)

    def _show_parts(self, binding: Binding) -> None:
        if PartTransforms not in binding.components:
            self._entities.show(binding, PartTransforms())

    def animate(self, entity: int | None, clips: list[Clip]) -> None:
        if not (binding := self._entities.find(entity)):
            return
        found = [(frames, clip) for clip in clips if (frames := self._catalog.animation(clip.animation)).frame_count]
        self._state.counts.missing += len(clips) - len(found)
        if found or not clips:
            control.stop_animating(self._state, binding.row, not found)
        for index, (frames, clip) in reversed(list(enumerate(found))):
            control.add_clip(self._state, binding.row, *frames, clip.low, clip.high, clip.rate, index == 0)

    def attach(
        self, child: int | None, parent: int | None, location: int | None, part: int, at: Vec3, turn: Quat
    ) -> bool:
        self._check_ancestry(child, parent)
        if child is None or parent is None:
            return False
        held, holder = self._entities.find(child), self._entities.find(parent)
        assert held is not None and holder is not None
        if location is not None:
            holding = self._catalog.setups[self._state.objects[holder.row].setup].definition.holding.get(location)
            if holding is None:
                self._state.counts.missing += 1
                self._catalog.report("holding location", str(location), "the parent's Setup has no such location")
                return False
            part, at, turn = holding.part, holding.origin, checks.rotation(holding.rotation)
        activation.attach(self._state, held.row, holder.row, part, at, turn)
        return True

    def _check_ancestry(self, child: int | None, parent: int | None) -> None:
        held, holder = self._entities.existing(child), self._entities.existing(parent)
        if child is not None and child == parent:
            raise RefusedCall("an entity cannot be attached to itself")
        depth = activation.attached_depth(self._state, held.row if held else 0, holder.row if holder else 0)
        if depth < 0:
            raise RefusedCall("an entity cannot be attached to one of its own children")
        if depth + (holder is None) > limits.ATTACHMENT_DEPTH:
            raise RefusedCall(f"attachments can be at most {limits.ATTACHMENT_DEPTH} deep")

    def detach(self, child: int | None) -> None:
        if binding := self._entities.existing(child):
            self._entities.engine.settle()
            activation.attach(self._state, binding.row, 0, -1, ZERO, IDENTITY)
