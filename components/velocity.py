"""`Velocity`: entities that move by themselves."""

from math import inf

from acecs.assets.base import ZERO, Vec3
from acecs.components import checks
from acecs.components.base import Binding, Component
from acecs.components.checks import Vector
from acecs.components.tables.objects import ObjectRow


class Velocity(Component):
    """Moves its entity at each tick, in world axes. Nothing stops it but assigning to `linear`, or removing it.

    `linear` is in the host's units a second, and `acceleration` changes it, up to `max_speed`. `angular` is radians a
    second about each axis. With `face`, the entity's front, which is +Y when +Z is up, follows its path. Raises
    `ValueError` or `TypeError` for a bad value.
    """

    __slots__ = ("_acceleration", "_angular", "_face", "_linear", "_max_speed")

    def __init__(
        self,
        linear: Vector = ZERO,
        *,
        acceleration: Vector = ZERO,
        angular: Vector = ZERO,
        face: bool = False,
        max_speed: float = inf,
    ) -> None:
        self.binding, self._linear, self._face = None, checks.point("linear", linear), bool(face)
        self._acceleration, self._angular = checks.point("acceleration", acceleration), checks.point("angular", angular)
        self._max_speed = checks.number("max_speed", max_speed, high=inf)

    @property
    def linear(self) -> Vec3:
        """As it is now."""
        return self._read()._linear

    @linear.setter
    def linear(self, value: Vector) -> None:
        self._write(self._set_linear, checks.point("linear", value))

    @property
    def acceleration(self) -> Vec3:
        """In the host's units a second, each second."""
        return self._acceleration

    @property
    def angular(self) -> Vec3:
        """Radians a second about each axis."""
        return self._angular

    @property
    def face(self) -> bool:
        """Whether the entity's front follows its path."""
        return self._face

    def _set_linear(self, binding: Binding | None, linear: Vec3) -> None:
        self._linear = linear
        if binding:
            self._start(binding)

    def _start(self, binding: Binding) -> None:
        binding.fly(self._linear, self._acceleration, self._angular, self._face, self._max_speed)

    def _stop(self, binding: Binding) -> None:
        binding.fly(ZERO, ZERO, ZERO, False, inf)

    def _refresh(self, binding: Binding, owner: ObjectRow) -> None:
        self._linear = binding.velocity(owner)

    def __repr__(self) -> str:
        return f"Velocity({self.linear}, acceleration={self._acceleration}, angular={self._angular}, face={self._face})"
