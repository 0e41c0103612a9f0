"""What our components share. Each holds plain values until it is on an entity, and then is a view of its rows."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, Self

from acecs.assets import AssetId
from acecs.assets.base import Quat, Vec3
from acecs.components.checks import Rows, Tuning
from acecs.components.tables.fields import FieldRow
from acecs.components.tables.objects import ObjectRow
from acecs.components.tables.state import State


class Binding(Protocol):
    """An entity's rows, in the host's axes and units. All but `enter` are for use inside one of the World's calls."""

    row: int

    @property
    def state(self) -> State: ...
    def enter[R](self, function: Callable[..., R], *arguments: Any) -> R: ...
    def frame(self, owner: ObjectRow) -> tuple[Vec3, Quat, float]: ...
    def move(self, position: Vec3 | None, rotation: Quat | None, scale: float | None) -> None: ...
    def parts(self, owner: ObjectRow) -> tuple[Rows, Rows, Rows]: ...
    def set_parts(self, origins: Rows, rotations: Rows | None, scales: Rows | None, keep_rest: bool = True) -> None: ...
    def play_default(self, script: AssetId) -> None: ...
    def cancel_default(self) -> None: ...
    def set_refire(self, after: float | None) -> None: ...
    def start_emitter(self, source: int, name: AssetId, part: int, offset: Vec3, tuning: Tuning) -> int: ...
    def end_emitters(self, source: int, fade: bool) -> None: ...
    def add_field(self, row: FieldRow, is_collider: bool) -> None: ...
    def drop_field(self, is_collider: bool) -> None: ...
    def fly(self, linear: Vec3, acceleration: Vec3, angular: Vec3, face: bool, max_speed: float) -> None: ...
    def velocity(self, owner: ObjectRow) -> Vec3: ...
    def to_metres(self, length: float) -> float: ...
    def to_effect_space(self, vector: Vec3) -> Vec3: ...
    def emitters(self) -> Sequence[Any]: ...


class Component:
    """A subclass says how it starts and stops, and which of its values live in rows."""

    __slots__ = ("__weakref__", "binding")

    binding: Binding | None

    def bind(self, binding: Binding) -> None:
        """For the World: take effect on an entity. A host calls `World.add`."""
        self.binding = binding
        self._start(binding)

    def unbind(self) -> None:
        """For the World: end its effect on an entity that stays. A host calls `World.remove`."""
        if binding := self.binding:
            self.release()
            self._stop(binding)

    def release(self, owner: ObjectRow | None = None) -> None:
        """For the World: become plain values, those that it last showed. `owner` is its entity's row, if at hand."""
        if binding := self.binding:
            self._refresh(binding, binding.state.objects[binding.row] if owner is None else owner)
            self.binding = None

    def _start(self, binding: Binding) -> None:
        raise NotImplementedError

    def _stop(self, binding: Binding) -> None:
        raise NotImplementedError

    def _refresh(self, binding: Binding, owner: ObjectRow) -> None:
        """Copy into its fields whatever the rows hold."""

    def _refresh_if_bound(self) -> None:
        self._if_bound(lambda binding: self._refresh(binding, binding.state.objects[binding.row]))

    def _read(self) -> Self:
        """Itself, with its fields up to date."""
        if self.binding:
            self.binding.enter(self._refresh_if_bound)
        return self

    def _write(self, change: Callable[..., None], *values: Any) -> None:
        """Call `change` with its binding, or None, and the values."""
        if self.binding:
            self.binding.enter(lambda: change(self.binding, *values))
        else:
            change(None, *values)

    def _if_bound[R](self, function: Callable[[Binding], R]) -> R | None:
        """Entering the World may reveal that the host has deleted the entity."""
        return function(self.binding) if self.binding else None

    def plain_copy(self) -> Self:
        """A copy that is on no entity. It must be inside one of the World's calls, if it is on one itself."""
        self._refresh_if_bound()
        twin = object.__new__(type(self))
        for name, value in self._fields().items():
            setattr(twin, name, value)
        return twin

    def _fields(self) -> dict[str, Any]:
        names = (name for kind in type(self).__mro__[:-2] for name in vars(kind).get("__slots__", ()))
        return {"binding": None, **{name: getattr(self, name) for name in names}}

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        """Copies and pickles are plain values, which can reach no entity."""
        return None, self._read()._fields()

    def __bool__(self) -> bool:
        """True even with no parts or emitters, so that `if world.get(...)` asks whether there is a component."""
        return True
