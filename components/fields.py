"""What `Collider` and `Force` share: one row, placed by their entity's `Transform`."""

from typing import Any, ClassVar, Self

from acecs.assets.base import IDENTITY
from acecs.assets.definitions.emitters import GROUPS
from acecs.components import checks
from acecs.components.base import Binding, Component
from acecs.components.tables.fields import FieldKind, FieldRow


class FieldComponent(Component):
    """It is made by one of its class's functions, and keeps its shape: to change that, add another in its place."""

    __slots__ = ("_group", "_kind")

    _is_collider: ClassVar[bool]
    _group: int
    _kind: FieldKind

    def __init__(self) -> None:
        makers = [name for name, each in vars(type(self)).items() if isinstance(each, classmethod)]
        raise TypeError(f"a {type(self).__name__} is made by one of its functions: {', '.join(makers)}")

    @classmethod
    def _make(cls, kind: FieldKind, group: int, **values: Any) -> Self:
        component = object.__new__(cls)
        component.binding, component._kind = None, kind
        component._group = checks.whole("group", group, high=GROUPS - 1)
        for name in cls.__slots__:
            setattr(component, name, values.get(name[1:]))
        return component

    @property
    def kind(self) -> str:
        """The name of the function that made it."""
        return self._kind.name.lower()

    @property
    def group(self) -> int:
        """An emitter that has `groups` meets only those."""
        return self._group

    def _fill(self, row: FieldRow, binding: Binding) -> None:
        raise NotImplementedError

    def _start(self, binding: Binding) -> None:
        row = FieldRow()
        row.kind, row.group, row.axes[:], row.unit = self._kind, 1 << self._group, IDENTITY, 1.0
        self._fill(row, binding)
        binding.add_field(row, self._is_collider)

    def _stop(self, binding: Binding) -> None:
        binding.drop_field(self._is_collider)

    def __repr__(self) -> str:
        given = [getattr(self, name) for name in type(self).__slots__]
        shown = [
            f"<array {each.shape}>" if hasattr(each, "shape") else repr(each) for each in given if each is not None
        ]
        shown += [f"group={self._group}"] if self._group else []
        return f"{type(self).__name__}.{self.kind}({', '.join(shown)})"
