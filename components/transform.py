"""Where an entity is."""

from acecs.assets.base import IDENTITY, ZERO, Quat, Vec3
from acecs.components import checks
from acecs.components.base import Binding, Component
from acecs.components.checks import Turn, Vector
from acecs.components.tables.objects import ObjectRow


class Transform(Component):
    """Where an entity is. Assigning to a field moves it, as `World.move` does.

    `position` is 2 or 3 numbers, `rotation` a quaternion (w, x, y, z) or degrees about +Z, and `scale` one number.
    Raises `ValueError` or `TypeError` for a bad value.
    """

    __slots__ = ("_position", "_rotation", "_scale")

    def __init__(self, position: Vector = ZERO, rotation: Turn = IDENTITY, scale: float = 1.0) -> None:
        self.binding, self._position = None, checks.point("position", position)
        self._rotation = IDENTITY if rotation is IDENTITY else checks.rotation(rotation)
        self._scale = checks.number("scale", scale)

    @property
    def position(self) -> Vec3:
        """In the world, even for an entity that was placed by cell."""
        return self._read()._position

    @position.setter
    def position(self, value: Vector) -> None:
        self._write(self._move, checks.point("position", value), None, None)

    @property
    def rotation(self) -> Quat:
        """(w, x, y, z)."""
        return self._read()._rotation

    @rotation.setter
    def rotation(self, value: Turn) -> None:
        self._write(self._move, None, checks.rotation(value), None)

    @property
    def scale(self) -> float:
        """It spreads and sizes the parts, and sizes the effects of plain emitters."""
        return self._read()._scale

    @scale.setter
    def scale(self, value: float) -> None:
        self._write(self._move, None, None, checks.number("scale", value))

    def _move(self, binding: Binding | None, position: Vec3 | None, rotation: Quat | None, scale: float | None) -> None:
        if binding:
            binding.move(position, rotation, scale)
        else:
            self._position, self._rotation = position or self._position, rotation or self._rotation
            self._scale = self._scale if scale is None else scale

    def _start(self, binding: Binding) -> None:
        binding.move(self._position, self._rotation, self._scale)

    def _stop(self, binding: Binding) -> None:
        """Another is taking its place: an entity with none has no rows."""

    def _refresh(self, binding: Binding, owner: ObjectRow) -> None:
        self._position, self._rotation, self._scale = binding.frame(owner)

    def __repr__(self) -> str:
        return f"Transform(position={self.position}, rotation={self._rotation}, scale={self._scale})"
