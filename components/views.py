"""The esper components. Each holds plain values until it is on an entity, and is a view of its rows from then on."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from acecs.assets import AssetId, asset_id
from acecs.assets.base import IDENTITY, ONE, ZERO, Quat, Vec3
from acecs.assets.limits import MAX_PARTS
from acecs.components import checks
from acecs.components.checks import Rows, Tint, Vector


class Link(Protocol):
    """An entity's rows, in the host's axes and units."""

    def frame(self) -> tuple[Vec3, Quat, float]: ...
    def move(self, position: Vec3 | None, rotation: Quat | None, scale: float | None) -> None: ...
    def parts(self) -> tuple[Rows, Rows, Rows]: ...
    def set_parts(self, origins: Rows, rotations: Rows | None, scales: Rows | None) -> None: ...
    def set_refire(self, after: float | None) -> None: ...
    def emitters(self) -> Sequence[Any]: ...


class Component:
    __slots__ = ("__weakref__", "link")

    link: Link | None

    def __bool__(self) -> bool:
        """True even with no parts or emitters, so that `if world.get(...)` asks whether there is a component."""
        return True


class Transform(Component):
    """Where an entity is. Assigning to a field moves it, as `World.move` does."""

    __slots__ = ("values",)

    def __init__(self, position: Vector = ZERO, rotation: Vector = IDENTITY, scale: float = 1.0) -> None:
        self.link = None
        self.values = checks.point("position", position), checks.rotation(rotation), checks.number("scale", scale)

    def _read(self) -> tuple[Vec3, Quat, float]:
        return self.link.frame() if self.link else self.values

    def _write(self, position: Vec3 | None = None, rotation: Quat | None = None, scale: float | None = None) -> None:
        if self.link:
            self.link.move(position, rotation, scale)
        else:
            self.values = position or self.position, rotation or self.rotation, self.scale if scale is None else scale

    @property
    def position(self) -> Vec3:
        """In the world, even for an entity that was placed by cell."""
        return self._read()[0]

    @position.setter
    def position(self, value: Vector) -> None:
        self._write(position=checks.point("position", value))

    @property
    def rotation(self) -> Quat:
        """(w, x, y, z)."""
        return self._read()[1]

    @rotation.setter
    def rotation(self, value: Vector) -> None:
        self._write(rotation=checks.rotation(value))

    @property
    def scale(self) -> float:
        """It spreads and sizes the parts, and leaves particles as they are (rule E15)."""
        return self._read()[2]

    @scale.setter
    def scale(self, value: float) -> None:
        self._write(scale=checks.number("scale", value))

    def __repr__(self) -> str:
        return "Transform(position={}, rotation={}, scale={})".format(*self._read())


def checked_parts(
    origins: ArrayLike, rotations: ArrayLike | None, scales: ArrayLike | None
) -> tuple[Rows, Rows | None, Rows | None]:
    points = checks.points("origins", origins)
    count = checks.whole("the number of parts", len(points), high=MAX_PARTS)
    turns = None if rotations is None else checks.rotations(rotations, count)
    return points, turns, None if scales is None else checks.scales(scales, count)


class PartTransforms(Component):
    """The poses of an entity's parts, relative to the entity. The arrays are read-only: assign a whole one."""

    __slots__ = ("values",)

    def __init__(
        self, origins: ArrayLike = (), rotations: ArrayLike | None = None, scales: ArrayLike | None = None
    ) -> None:
        self.link = None
        self.values = checked_parts(origins, rotations, scales)

    def _read(self, field: int, neutral: Vector) -> Rows:
        array = (self.link.parts() if self.link else self.values)[field]
        array = np.tile(neutral, (len(self.values[0]), 1)) if array is None else array.view()
        array.flags.writeable = False
        return array

    def _write(self, origins: ArrayLike, rotations: ArrayLike | None, scales: ArrayLike | None) -> None:
        if self.link:
            self.link.set_parts(*checked_parts(origins, rotations, scales))
        else:
            _, old_rotations, old_scales = self.values
            rotations, scales = (
                old_rotations if rotations is None else rotations,
                old_scales if scales is None else scales,
            )
            self.values = checked_parts(origins, rotations, scales)

    @property
    def origins(self) -> Rows:
        return self._read(0, ZERO)

    @origins.setter
    def origins(self, value: ArrayLike) -> None:
        self._write(value, None, None)

    @property
    def rotations(self) -> Rows:
        return self._read(1, IDENTITY)

    @rotations.setter
    def rotations(self, value: ArrayLike) -> None:
        self._write(self.origins, value, None)

    @property
    def scales(self) -> Rows:
        """They size the parts' meshes, and never move an emitter (rule P4)."""
        return self._read(2, ONE)

    @scales.setter
    def scales(self, value: ArrayLike) -> None:
        self._write(self.origins, None, value)

    def __len__(self) -> int:
        return len(self.origins)

    def __repr__(self) -> str:
        return f"PartTransforms(origins={self.origins.tolist()})"


class DefaultScript(Component):
    """A script that plays when the component joins an entity. Removing the component stops it."""

    __slots__ = ("_refire_after", "_script")

    def __init__(self, script: AssetId, *, refire_after: float | None = None) -> None:
        self.link, self._script = None, asset_id(script)
        self._refire_after: float | None = None
        if refire_after is not None:
            self.refire_after = refire_after

    @property
    def script(self) -> AssetId:
        return self._script

    @property
    def refire_after(self) -> float | None:
        """Seconds from the end of the effect to its replay; None, as in retail, for never."""
        return self._refire_after

    @refire_after.setter
    def refire_after(self, seconds: float | None) -> None:
        self._refire_after = None if seconds is None else checks.number("refire_after", seconds)
        if self.link:
            self.link.set_refire(self._refire_after)

    def __repr__(self) -> str:
        return f"DefaultScript({self.script!r}, refire_after={self.refire_after})"


class Emitter(Component):
    """Emitters that start when the component joins an entity. Iterating it gives all the entity's live emitters.

    With `linger`, the entity's particles finish their lives after it is deleted.
    """

    __slots__ = ("linger", "values")

    def __init__(
        self,
        *emitters: AssetId,
        part: int = -1,
        offset: Vector = ZERO,
        linger: bool = False,
        tint: Tint | None = None,
        size: float = 1.0,
        rate: float = 1.0,
    ) -> None:
        self.link, self.linger = None, linger
        names = tuple(map(asset_id, emitters))
        self.values = names, checks.part(part), checks.point("offset", offset), checks.tuning(tint, size, rate)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.link.emitters() if self.link else ())

    def __len__(self) -> int:
        return len(self.link.emitters()) if self.link else 0

    def __repr__(self) -> str:
        return f"Emitter({', '.join(map(repr, self.values[0]))})"


COMPONENT_TYPES = (Transform, PartTransforms, DefaultScript, Emitter)  # In the order in which they take effect.
_NO_PARTS, _NO_EMITTERS = PartTransforms().values, Emitter().values


def views_of(link: Link, script: AssetId | None) -> dict[type, Component]:
    """Components for rows that already exist, made without the constructors' checks: a spawn has to be cheap."""
    new = object.__new__
    transform, parts, emitter = new(Transform), new(PartTransforms), new(Emitter)
    transform.link = parts.link = emitter.link = link
    parts.values, emitter.values, emitter.linger = _NO_PARTS, _NO_EMITTERS, False
    if not script:
        return {Transform: transform, PartTransforms: parts, Emitter: emitter}
    default = new(DefaultScript)
    default.link, default._script, default._refire_after = link, script, None
    return {Transform: transform, PartTransforms: parts, Emitter: emitter, DefaultScript: default}
