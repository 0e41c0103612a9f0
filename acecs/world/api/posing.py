"""The calls that move entities and their parts."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acecs.assets import AssetId, Location, asset_id
from acecs.assets.base import IDENTITY, ZERO
from acecs.components import checks, limits
from acecs.components.checks import Vector
from acecs.components.views import checked_parts
from acecs.systems.objects import activation, control
from acecs.world.api.base import WorldBase
from acecs.world.api.spawning import listed
from acecs.world.binding import SAME_ROTATION
from acecs.world.space import in_world

_NO_ROTATIONS = np.empty(0)


class Clip(NamedTuple):
    """A stretch of an animation (rule A1)."""

    animation: AssetId
    low: int = 0
    high: int = -1  # Negative for the last frame.
    rate: float = 30.0  # Frames a second; negative plays backwards.


def _checked_clip(clip: Clip | AssetId) -> Clip:
    animation, low, high, rate = clip if isinstance(clip, Clip) else Clip(clip)
    low, high = checks.whole("low", low, -(2**31)), checks.whole("high", high, -(2**31))
    return Clip(asset_id(animation), low, high, checks.number("rate", rate, -limits.MAGNITUDE))


class Posing(WorldBase):
    def move(
        self,
        entity: int | None,
        position: Vector,
        rotation: Vector | None = None,
        *,
        cell: int | None = None,
        teleport: bool = False,
    ) -> None:
        """Move an entity. Trails fill in its path over the next step, unless it teleports."""
        space = self._space
        at = space.point_in(checks.point("position", position))
        turn = SAME_ROTATION if rotation is None else space.rotation_in(checks.rotation(rotation))
        if cell is not None:
            cell = checks.whole("cell", cell)
            at = in_world(at, cell)
        if link := self._entities.find(entity):
            activation.move(
                self._state, link.row, at, turn, activation.SAME_CELL if cell is None else cell, bool(teleport)
            )
            if teleport:
                self._engine.settle()  # So that a further move in this frame leaves its trail.

    def move_many(
        self,
        entities: Iterable[int | None] | NDArray[Any],
        positions: ArrayLike,
        rotations: ArrayLike | None = None,
        *,
        teleport: bool = False,
    ) -> None:
        """`move` each entity to its row of (n, 3) or (n, 2) positions, and of (n, 4) rotations."""
        moved = listed(entities)
        points = self._space.points_in(checks.points("positions", positions, len(moved)))
        turns = (
            _NO_ROTATIONS if rotations is None else self._space.rotations_in(checks.rotations(rotations, len(moved)))
        )
        activation.move_many(self._state, self._entities.rows(moved), points.ravel(), turns.ravel(), bool(teleport))
        if teleport:
            self._engine.settle()

    def set_parts(
        self,
        entity: int | None,
        origins: ArrayLike,
        rotations: ArrayLike | None = None,
        scales: ArrayLike | None = None,
    ) -> None:
        """Pose the entity's first parts, relative to it, in place of any animation. Omitted values stay."""
        values = checked_parts(origins, rotations, scales)
        if link := self._entities.find(entity):
            link.set_parts(*values)

    def animate(self, entity: int | None, *clips: Clip | AssetId) -> None:
        """Play clips in turn, in place of any others; the last one loops. With none, hold the present pose."""
        if len(clips) > limits.CLIPS:
            raise ValueError(f"at most {limits.CLIPS} clips can be queued, not {len(clips)}")
        checked = [_checked_clip(clip) for clip in clips]
        link = self._entities.find(entity)
        if not link:
            return
        found = [(frames, clip) for clip in checked if (frames := self._catalog.animation(clip.animation)).frame_count]
        self._state.counts.missing += len(checked) - len(found)
        if found or not checked:
            control.stop_animating(self._state, link.row, not found)
        for index, (frames, clip) in reversed(list(enumerate(found))):
            control.add_clip(self._state, link.row, *frames, clip.low, clip.high, clip.rate, index == 0)

    def attach(
        self,
        child: int | None,
        parent: int | None,
        part: int | None = None,
        *,
        location: int | str | None = None,
        offset: Vector = ZERO,
        rotation: Vector = IDENTITY,
    ) -> bool:
        """Hang `child` on a part of `parent`, or on one of its Setup's holding locations. False if it has no such one.

        While it is attached, the child goes where its parent takes it, whatever `move` says.
        """
        if location is not None and (part is not None or offset is not ZERO or rotation is not IDENTITY):
            raise ValueError("a location has its own part, offset and rotation: give either it or them")
        location = None if location is None else checks.named("location", location, Location)
        part = checks.part(-1 if part is None else part)
        at = self._space.point_in(checks.point("offset", offset))
        turn = self._space.rotation_in(checks.rotation(rotation))
        held, holder = self._entities.existing(child), self._entities.existing(parent)
        if child is not None and child == parent:
            raise ValueError("an entity cannot be attached to itself")
        if holder:
            self._check_ancestry(held.row if held else -1, holder.row)
        if child is None or parent is None:
            return False
        held, holder = self._entities.find(child), self._entities.find(parent)
        assert held is not None and holder is not None
        if location is not None:
            holding = holder.setup.holding.get(location)
            if holding is None:
                self._state.counts.missing += 1
                self._catalog.report("holding location", str(location), "the parent's Setup has no such location")
                return False
            part, at, turn = holding.part, holding.origin, checks.rotation(holding.rotation)
        if part >= self._state.objects[holder.row].part_count:
            self._state.counts.misplaced += 1
            self._state.troubled = True
        activation.attach(self._state, held.row, holder.row, part, at, turn)
        self._finish()
        return True

    def _check_ancestry(self, child: int, ancestor: int) -> None:
        for _ in range(limits.ATTACHMENT_DEPTH + 1):
            if ancestor == child:
                raise ValueError("an entity cannot be attached to one of its own children")
            if not ancestor:
                return
            ancestor = self._state.objects[ancestor].parent
        raise ValueError(f"attachments can be at most {limits.ATTACHMENT_DEPTH} deep")

    def detach(self, child: int | None) -> None:
        """Let go of an attached entity, where it is."""
        if link := self._entities.existing(child):
            self._engine.settle()
            activation.attach(self._state, link.row, 0, -1, ZERO, IDENTITY)
