"""The emitters that an entity carries."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from acecs.assets import AssetId, asset_id
from acecs.assets.base import ZERO, Vec3
from acecs.assets.images import Picture, Pixels
from acecs.components import checks
from acecs.components.base import Binding, Component
from acecs.components.checks import NEUTRAL, AimedAt, Tint, Tuning, Vector
from acecs.components.tables.objects import COMPONENT, ObjectRow

if TYPE_CHECKING:
    from acecs import EmitterHandle


class _Settings(NamedTuple):
    emitters: tuple[AssetId, ...] = ()
    part: int = -1
    offset: Vec3 = ZERO
    tuning: Tuning = NEUTRAL


_NO_EMITTERS = _Settings()


def name_bit(index: int) -> int:
    """That of a component's emitter in `ObjectRow.unstarted`. From the 63rd on, they share one."""
    return 1 << min(index, 62)


class Emitter(Component):
    """`emitters` that start when the component joins an entity. Iterating it gives all the entity's live emitters.

    With `linger`, the entity's particles finish their lives after it is deleted. `part`, `offset`, `tint`, `size`,
    `rate`, `speed`, `opacity`, `sprite`, `mirror` and `target` are as for `World.emit`. They are read-only here: change
    them on a handle, or with `World.set_state`.

    Raises `ValueError` or `TypeError` for a bad value.
    """

    __slots__ = ("_linger", "_settings")

    def __init__(
        self,
        *emitters: AssetId,
        part: int = -1,
        offset: Vector = ZERO,
        linger: bool = False,
        tint: Tint | None = None,
        size: float = 1.0,
        rate: float = 1.0,
        speed: float = 1.0,
        opacity: float = 1.0,
        sprite: Picture | None = None,
        mirror: bool = False,
        target: AimedAt | None = None,
    ) -> None:
        self.binding, self._linger = None, bool(linger)
        offset = ZERO if offset is ZERO else checks.point("offset", offset)
        self._settings = _Settings(
            tuple(map(asset_id, emitters)),
            checks.part(part),
            offset,
            checks.tuning(tint, size, rate, mirror, target, speed, opacity, sprite),
        )

    @classmethod
    def empty(cls, binding: Binding) -> Emitter:
        """One with no emitters of its own, made without the constructor's checks: a spawn has to be cheap."""
        component = object.__new__(cls)
        component.binding, component._settings = binding, _NO_EMITTERS
        return component

    @property
    def emitters(self) -> tuple[AssetId, ...]:
        """Those that it starts."""
        return self._settings.emitters

    @property
    def part(self) -> int:
        return self._settings.part

    @property
    def offset(self) -> Vec3:
        return self._settings.offset

    @property
    def tint(self) -> Vec3:
        return self._settings.tuning.tint

    @property
    def size(self) -> float:
        return self._settings.tuning.size

    @property
    def rate(self) -> float:
        return self._settings.tuning.rate

    @property
    def speed(self) -> float:
        return self._settings.tuning.speed

    @property
    def opacity(self) -> float:
        return self._settings.tuning.opacity

    @property
    def sprite(self) -> Pixels | None:
        return sprite.pixels if (sprite := self._settings.tuning.sprite) else None

    @property
    def mirror(self) -> bool:
        return self._settings.tuning.mirror

    @property
    def target(self) -> int | Vec3 | None:
        return self._settings.tuning.target

    @property
    def linger(self) -> bool:
        return self._read()._linger

    @linger.setter
    def linger(self, on: bool) -> None:
        self._write(self._set_linger, bool(on))

    def _set_linger(self, binding: Binding | None, on: bool) -> None:
        self._linger = on
        if binding:
            binding.state.objects[binding.row].lingers = on

    def _start(self, binding: Binding) -> None:
        self._set_linger(binding, self._linger)
        self._start_some(binding, -1)

    def _start_some(self, binding: Binding, mask: int) -> None:
        names, part, offset, tuning = self._settings
        unstarted = 0
        for index, name in enumerate(names):
            if mask & name_bit(index) and not binding.start_emitter(COMPONENT, name, part, offset, tuning):
                unstarted |= name_bit(index)
        binding.state.objects[binding.row].unstarted = unstarted

    def _stop(self, binding: Binding) -> None:
        binding.state.objects[binding.row].lingers = False
        binding.end_emitters(COMPONENT, self._linger)

    def _refresh(self, binding: Binding, owner: ObjectRow) -> None:
        self._linger = owner.lingers

    def _handles(self) -> Sequence[EmitterHandle]:
        return (self.binding and self.binding.enter(self._if_bound, lambda binding: binding.emitters())) or ()

    def __iter__(self) -> Iterator[EmitterHandle]:
        return iter(self._handles())

    def __len__(self) -> int:
        return len(self._handles())

    def __repr__(self) -> str:
        return f"Emitter({', '.join(map(repr, self.emitters))})"
