"""The calls that move entities and their parts."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike, NDArray

from acecs.assets import AssetId, Location, asset_id
from acecs.assets.base import IDENTITY, ZERO
from acecs.components import checks, limits
from acecs.components.checks import Turn, Vector, Vectors
from acecs.components.part_transforms import checked_parts, checked_parts_of_many
from acecs.systems.objects.activation import SAME_CELL
from acecs.world.api.base import WorldBase
from acecs.world.api.spawning import listed
from acecs.world.binding import SAME_ROTATION, UNCHANGED_ROWS
from acecs.world.poser import Clip
from acecs.world.space import in_world


def _checked_clip(clip: Clip | AssetId) -> Clip:
    animation, low, high, rate = clip if isinstance(clip, Clip) else Clip(clip)
    low, high = checks.whole("low", low, -(2**31)), checks.whole("high", high, -(2**31))
    return Clip(asset_id(animation), low, high, checks.number("rate", rate, -limits.MAGNITUDE))


class Posing(WorldBase):
    __slots__ = ()

    def move(
        self,
        entity: int | None,
        position: Vector,
        rotation: Turn | None = None,
        *,
        cell: int | None = None,
        teleport: bool = False,
    ) -> None:
        """Move an entity. Trails fill in its path over the next step, unless it is a `teleport`.

        `rotation` is a quaternion (w, x, y, z) or degrees about +Z; None keeps it. With `cell`, the position is local
        to that cell's landblock.

        Raises `EntityError` for an entity that has gone, and `ValueError` or `TypeError` for a bad value.
        """
        space = self._space
        at = space.point_in(checks.point("position", position))
        turn = SAME_ROTATION if rotation is None else space.rotation_in(checks.rotation(rotation))
        if cell is None:
            cell = SAME_CELL
        else:
            at = in_world(at, cell := checks.whole("cell", cell))
        self._gate.call(self._poser.move, entity, at, turn, cell, bool(teleport))

    def move_many(
        self,
        entities: Iterable[int | None] | NDArray[Any],
        positions: Vectors,
        rotations: Vectors | None = None,
        *,
        teleport: bool = False,
    ) -> None:
        """`move` each entity to its row of (n, 3) or (n, 2) positions, with `teleport` as there.

        `rotations` are (n, 4) quaternions or (n, 1) degrees, or one for all. Raises `EntityError` for an entity that
        has gone, and `ValueError` for a bad value or shape, such as four numbers that could be one quaternion or four
        angles.
        """
        moved = listed(entities)
        points = self._space.points_in(checks.points("positions", positions, len(moved)))
        turns = (
            UNCHANGED_ROWS if rotations is None else self._space.rotations_in(checks.rotations(rotations, len(moved)))
        )
        self._gate.call(self._poser.move_many, moved, points, turns, bool(teleport))

    def set_parts(
        self,
        entity: int | None,
        origins: Vectors,
        rotations: Vectors | None = None,
        scales: Vectors | None = None,
    ) -> None:
        """Pose the entity's first parts, relative to it, in place of any animation.

        Each array has a row for each part. Without `rotations` or `scales`, those stay.

        Raises `EntityError` for an entity that has gone, and `ValueError` or `TypeError` for a bad value.
        """
        self._gate.call(self._poser.set_parts, entity, *checked_parts(origins, rotations, scales))

    def set_parts_many(
        self,
        entities: Iterable[int | None] | NDArray[Any],
        origins: ArrayLike,
        rotations: ArrayLike | None = None,
        scales: ArrayLike | None = None,
    ) -> None:
        """`set_parts` for each entity, from (n, parts, 3) origins and `scales`, and (n, parts, 4) `rotations`.

        Raises `EntityError` for an entity that has gone, and `ValueError` or `TypeError` for a bad value.
        """
        posed = listed(entities)
        parts = checked_parts_of_many(len(posed), origins, rotations, scales)
        self._gate.call(self._poser.set_parts_many, posed, *parts)

    def animate(self, entity: int | None, *clips: Clip | AssetId) -> None:
        """Play `clips` in turn, in place of any others; the last one loops. With none, hold the present pose.

        Raises `EntityError` for an entity that has gone, and `ValueError` or `TypeError` for a bad value.
        """
        if len(clips) > limits.CLIPS:
            raise ValueError(f"at most {limits.CLIPS} clips can be queued, not {len(clips)}")
        self._gate.call(self._poser.animate, entity, [_checked_clip(clip) for clip in clips])

    def attach(
        self,
        child: int | None,
        parent: int | None,
        part: int | None = None,
        *,
        location: int | str | None = None,
        offset: Vector = ZERO,
        rotation: Turn = IDENTITY,
    ) -> bool:
        """Hang `child` on `parent`, or on its `part`, with an `offset` and a `rotation`. False if it has no such place.

        A `location` is one of the parent's holding locations, in place of those three. While it is attached, the child
        goes where its parent takes it, whatever `move` says.

        Raises `EntityError` for an entity that has gone, and `ValueError` for a bad value, a loop or too long a chain.
        """
        if location is not None and (part is not None or offset is not ZERO or rotation is not IDENTITY):
            raise ValueError("a location has its own part, offset and rotation: give either it or them")
        location = None if location is None else checks.named("location", location, Location)
        part = checks.part(-1 if part is None else part)
        at = self._space.point_in(checks.point("offset", offset))
        turn = self._space.rotation_in(checks.rotation(rotation))
        return self._gate.call(self._poser.attach, child, parent, location, part, at, turn)

    def detach(self, child: int | None) -> None:
        """Let go of an attached entity, where it is. Raises `EntityError` for an entity that has gone."""
        self._gate.call_soon(self._poser.detach, child)
