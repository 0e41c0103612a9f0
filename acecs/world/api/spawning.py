"""The calls that make and remove entities, and reach their components."""

from collections.abc import Iterable
from operator import itemgetter
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acecs.assets import AssetId, Look, Placement, asset_id
from acecs.assets.base import IDENTITY, ZERO
from acecs.assets.images import Picture
from acecs.components import checks
from acecs.components.base import Component
from acecs.components.checks import AimedAt, Tint, Turn, Vector, Vectors
from acecs.components.tables.objects import ANYWHERE
from acecs.world.api.base import WorldBase
from acecs.world.api.playing import PlayType, checked_default_play, checked_look, checked_table
from acecs.world.catalog import RESTING
from acecs.world.entities import COMPONENT_TYPES
from acecs.world.player import UNCHANGED, ObjectState, Unchanged
from acecs.world.space import in_world


def listed(entities: Iterable[int | None] | NDArray[Any]) -> list[int | None]:
    return entities.tolist() if isinstance(entities, np.ndarray) else list(entities)


def _check_components(components: Iterable[object]) -> None:
    kinds = set()
    for component in components:
        kind = type(component)
        if kind is type:
            raise TypeError(f"a component is an instance, not the class {component!r}")
        if kind in kinds:
            raise ValueError(f"an entity holds one {kind.__name__}, and two were given")
        kinds.add(kind)
        if isinstance(component, Component):
            if kind not in COMPONENT_TYPES:
                raise TypeError(f"esper knows a component by its exact type, so a {kind.__name__} would do nothing")
            if component.binding:
                raise ValueError(f"this {kind.__name__} is already on an entity")


class Spawning(WorldBase):
    __slots__ = ()

    def spawn(
        self,
        setup: AssetId,
        position: Vector = ZERO,
        rotation: Turn = IDENTITY,
        *,
        scale: float = 1.0,
        guid: int | None = 0,
        cell: int | None = None,
        static: bool = False,
        layer: int = 0,
        placement: int | str | None = None,
        look: Look | None = None,
        script_table: AssetId | Unchanged | None = UNCHANGED,
        motion_table: AssetId | Unchanged | None = UNCHANGED,
        default_play: tuple[PlayType, float] | None = None,
        translucency: float = 0.0,
        hidden: bool = False,
        no_draw: bool = False,
    ) -> int:
        """Make an entity from a Setup, and queue its DefaultScript. A missing Setup gives an entity with no parts.

        `position`, `rotation` and `scale` are as for a `Transform`. With `cell`, the position is local to its
        landblock. An entity that has this `guid` already is replaced. Each `layer` can be drawn apart. A `static` ticks
        with the scenery. `placement` names one of the Setup's poses, and a `look` changes its parts, textures and
        colours.

        A `script_table` or `motion_table`, even None, takes the place of the Setup's. `default_play` is the type and
        intensity that its DefaultScript hooks play. `translucency` is the least that it has, from 0 to 1. `no_draw`
        hides its parts but not its particles. `hidden` plays its table's Hidden script, hides its children and pauses
        its animation.

        Raises `ValueError` or `TypeError` for a bad value.
        """
        space = self._space
        setup, at = asset_id(setup), space.point_in(checks.point("position", position))
        turn = IDENTITY if rotation is IDENTITY else space.rotation_in(checks.rotation(rotation))
        scale, layer = checks.number("scale", scale), checks.layer(layer) if layer else 0
        guid = checks.whole("guid", guid) if guid else 0
        if cell is None:
            cell = ANYWHERE
        else:
            at = in_world(at, cell := checks.whole("cell", cell))
        placement = RESTING if placement is None else checks.named("placement", placement, Placement)
        changes, look = None, None if look is None else checked_look(look)
        if translucency or hidden or no_draw or default_play or not script_table is motion_table is UNCHANGED:
            changes = ObjectState(
                hidden=bool(hidden),
                no_draw=bool(no_draw),
                translucency=checks.number("translucency", translucency, high=1.0) if translucency else None,
                script_table=checked_table(script_table),
                motion_table=checked_table(motion_table),
                default_play=checked_default_play(default_play) if default_play else UNCHANGED,
            )
        return self._gate.call(
            self._player.spawn,
            setup,
            placement,
            look,
            cell,
            bool(static),
            layer,
            at,
            turn,
            scale,
            guid,
            changes,
        )

    def spawn_many(
        self,
        setup: AssetId,
        positions: Vectors,
        rotations: Vectors = IDENTITY,
        *,
        scale: ArrayLike = 1.0,
        guids: Iterable[int] | None = None,
        cell: int | None = None,
        static: bool = False,
        layer: int = 0,
    ) -> NDArray[np.int64]:
        """`spawn` at each of (n, 3) or (n, 2) positions. `rotations` and `scale` are one for all, or one each.

        `guids` has one for each. `cell`, `static` and `layer` are as for `spawn`. Raises `ValueError` or `TypeError`
        for a bad value or shape.
        """
        setup, points = asset_id(setup), self._space.points_in(checks.points("positions", positions))
        count, layer = len(points), checks.layer(layer)
        turns = self._space.rotations_in(checks.rotations(rotations, count))
        scales = checks.amounts("scale", scale, count).tolist()
        numbers = [0] * count if guids is None else [checks.whole("guid", guid) for guid in guids]
        if len(numbers) != count:
            raise ValueError(f"there are {count} positions and {len(numbers)} guids")
        cell = ANYWHERE if cell is None else checks.whole("cell", cell)
        points += in_world(ZERO, max(cell, 0))
        each = zip(map(tuple, points.tolist()), map(tuple, turns.tolist()), scales, numbers, strict=True)
        return np.array(self._gate.call(self._player.spawn_many, setup, cell, bool(static), layer, each), np.int64)

    def create(self, *components: object, guid: int | None = 0, layer: int = 0) -> int:
        """Make an entity from `components`, ours or the host's. Effects start at once.

        `guid` and `layer` are as for `spawn`. Raises `ValueError` or `TypeError` for a bad value, two components of one
        type, or one that is already on an entity.
        """
        guid, layer = checks.whole("guid", guid or 0), checks.layer(layer)
        self._check_components(components)
        return self._gate.call(self._player.create, components, guid, layer)

    def play_at(
        self,
        script: AssetId,
        position: Vector,
        rotation: Turn = IDENTITY,
        *,
        tint: Tint | None = None,
        size: float = 1.0,
        rate: float = 1.0,
        speed: float = 1.0,
        opacity: float = 1.0,
        sprite: Picture | None = None,
        mirror: bool = False,
        target: AimedAt | None = None,
        layer: int = 0,
    ) -> int:
        """Play a script or an emitter on a new entity, which removes itself when the effect has ended.

        `rotation` is a quaternion (w, x, y, z) or degrees about +Z. Each `layer` can be drawn apart. `tint`, `size`,
        `rate`, `speed`, `opacity`, `sprite`, `mirror` and `target` are as for `play`.

        Raises `ValueError` or `TypeError` for a bad value.
        """
        script, tuning, layer = (
            asset_id(script),
            checks.tuning(tint, size, rate, mirror, target, speed, opacity, sprite),
            checks.layer(layer),
        )
        at = self._space.point_in(checks.point("position", position))
        turn = IDENTITY if rotation is IDENTITY else self._space.rotation_in(checks.rotation(rotation))
        return self._gate.call(self._player.play_at, script, at, turn, layer, tuning)

    def despawn(self, entity: int | None, fade: bool | None = None) -> None:
        """Remove an entity with its effects; twice is harmless. Live particles finish with `fade`, or if it lingers.

        Raises `EntityError` for an entity that never existed.
        """
        self._gate.call_soon(self._entities.despawn_many, (entity,), None if fade is None else bool(fade))

    def despawn_many(self, entities: Iterable[int | None] | NDArray[Any], fade: bool | None = None) -> None:
        """`despawn` each, with the same `fade`. Raises `EntityError` for one that never existed."""
        self._gate.call_soon(self._entities.despawn_many, listed(entities), None if fade is None else bool(fade))

    def clear(self) -> None:
        """Remove at once every entity that has effects, every particle, and the events and messages that wait."""
        self._gate.call_soon(self._player.clear)

    def entity(self, guid: int) -> int | None:
        """The entity with a server's guid, or None."""
        binding = self._gate.call(self._entities.with_guid, guid)
        return binding.entity if binding else None

    def __contains__(self, entity: int | None) -> bool:
        """Whether an entity is alive."""
        return bool(self._gate.read(self._entities.context.esper.entity_exists, entity))

    def get[C](self, entity: int | None, kind: type[C]) -> C | None:
        """The entity's component of a type, or None if it has none.

        Raises `EntityError` for an entity that has gone.
        """
        return self._gate.read(self._entities.get, entity, kind)

    def add(self, entity: int | None, *components: object) -> None:
        """Put `components` on an entity, in place of any of the same types.

        Raises `EntityError` for an entity that has gone, and `ValueError` or `TypeError` as `create` does.
        """
        self._check_components(components)
        if entity is not None:
            self._gate.call(self._entities.add, entity, components)

    def remove[C](self, entity: int | None, kind: type[C]) -> C | None:
        """Take a component off an entity and return it, or None. Without its Transform an entity has no effects.

        Raises `EntityError` for an entity that has gone.
        """
        removed = self.get(entity, kind)
        if removed is not None:
            self._gate.call_soon(self._entities.remove, entity, kind)
        return removed

    @overload
    def query[A](self, a: type[A], /) -> list[tuple[int, tuple[A]]]: ...
    @overload
    def query[A, B](self, a: type[A], b: type[B], /) -> list[tuple[int, tuple[A, B]]]: ...
    @overload
    def query[A, B, C](self, a: type[A], b: type[B], c: type[C], /) -> list[tuple[int, tuple[A, B, C]]]: ...
    @overload
    def query[A, B, C, D](
        self, a: type[A], b: type[B], c: type[C], d: type[D], /
    ) -> list[tuple[int, tuple[A, B, C, D]]]: ...
    @overload
    def query(self, *kinds: type) -> list[tuple[int, tuple[Any, ...]]]: ...
    def query(self, *kinds: type) -> list[tuple[int, Any]]:
        """(entity, components) for each entity that has all these `kinds`, oldest first."""
        return sorted(self._gate.call(self._entities.context.query, kinds), key=itemgetter(0))

    def _check_components(self, components: Iterable[object]) -> None:
        if self._gate.joined or self._gate.closed:
            self._gate.call(bool)  # The host may have taken one off its entity through esper.
        _check_components(components)
