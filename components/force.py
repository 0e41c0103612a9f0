"""Something that pushes particles."""

from collections.abc import Callable
from typing import Self

from acecs.assets.base import Vec3
from acecs.components import checks, limits
from acecs.components.base import Binding
from acecs.components.checks import Rows, Vector, Vectors
from acecs.components.fields import FieldComponent
from acecs.components.tables.fields import FieldKind, FieldRow

type ForceFunction = Callable[[Rows, Rows, Rows], Vectors]


class Force(FieldComponent):
    """It acts on emitters that have `forces`. Its entity's `Transform` places and turns it, and scales its radius.

    Each may have a `group`, from 0 to 31, by which an emitter's `groups` choose it.
    """

    __slots__ = ("_velocity", "_strength", "_radius", "_function")  # noqa: RUF023  # As they are shown.

    _is_collider = False
    _velocity: Vec3 | None
    _strength: float | None
    _radius: float | None
    _function: ForceFunction | None

    @classmethod
    def wind(cls, velocity: Vector, *, group: int = 0) -> Self:
        """It blows everywhere. Particles take up its velocity at a rate of their `forces` a second.

        An emitter's `groups` choose it by its `group`, from 0 to 31. Raises `ValueError` or `TypeError` for a bad
        value.
        """
        return cls._make(FieldKind.WIND, group, velocity=checks.point("velocity", velocity))

    @classmethod
    def attractor(cls, strength: float, radius: float, *, group: int = 0) -> Self:
        """An acceleration towards the entity, which fades evenly to nothing at the radius. Negative repels.

        An emitter's `groups` choose it by its `group`, from 0 to 31. Raises `ValueError` or `TypeError` for a bad
        value.
        """
        return cls._make(FieldKind.ATTRACTOR, group, **_checked(strength, radius))

    @classmethod
    def vortex(cls, strength: float, radius: float, *, group: int = 0) -> Self:
        """An acceleration anticlockwise about the entity's up, which fades evenly to nothing at the radius.

        An emitter's `groups` choose it by its `group`, from 0 to 31. Raises `ValueError` or `TypeError` for a bad
        value.
        """
        return cls._make(FieldKind.VORTEX, group, **_checked(strength, radius))

    @classmethod
    def custom(cls, function: ForceFunction, *, group: int = 0) -> Self:
        """Called once a tick with (n, 3) positions, (n, 3) velocities and n ages. It returns their accelerations.

        An emitter's `groups` choose it by its `group`, from 0 to 31. Raises `TypeError` if `function` cannot be called.
        What it raises comes out of `World.step`.
        """
        if not callable(function):
            raise TypeError(f"a custom force is a function, not {function!r}")
        return cls._make(FieldKind.CUSTOM, group, function=function)

    @property
    def velocity(self) -> Vec3 | None:
        return self._velocity

    @property
    def strength(self) -> float | None:
        return self._strength

    @property
    def radius(self) -> float | None:
        return self._radius

    @property
    def function(self) -> ForceFunction | None:
        return self._function

    def _fill(self, row: FieldRow, binding: Binding) -> None:
        row.strength = binding.to_metres(self._strength or 0.0)
        radius = binding.to_metres(self._radius or 0.0)
        row.extent[:] = binding.to_effect_space(self._velocity) if self._velocity else (radius, radius, radius)


def _checked(strength: float, radius: float) -> dict[str, float]:
    return {
        "strength": checks.number("strength", strength, -limits.MAGNITUDE),
        "radius": checks.number("radius", radius),
    }
