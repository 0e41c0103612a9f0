"""What `Collider` and `Force` share: one row, placed by their entity's `Transform`."""

from typing import Any, ClassVar, Self

from acecs.components.base import Binding, Component
from acecs.components.tables.fields import FieldKind, FieldRow


class FieldComponent(Component):
    """It is made by one of its class's functions, and never changes: to change one, add another in its place."""

    __slots__ = ("_kind",)

    _is_collider: ClassVar[bool]
    _kind: FieldKind

    def __init__(self) -> None:
        makers = [name for name, each in vars(type(self)).items() if isinstance(each, classmethod)]
        raise TypeError(f"a {type(self).__name__} is made by one of its functions: {', '.join(makers)}")

    @classmethod
    def _make(cls, kind: FieldKind, **values: Any) -> Self:
        component = object.__new__(cls)
        component.binding, component._kind = None, kind
        for name in cls.__slots__:
            setattr(component, name, values.get(name[1:]))
        return component

    @property
    def kind(self) -> str:
        """The name of the function that made it."""
        return self._kind.name.lower()

    def _fill(self, row: FieldRow, binding: Binding) -> None:
        raise NotImplementedError

    def _start(self, binding: Binding) -> None:
        row = FieldRow()
        row.kind = self._kind
        self._fill(row, binding)
        binding.add_field(row, self._is_collider)

    def _stop(self, binding: Binding) -> None:
        binding.drop_field(self._is_collider)

    def __repr__(self) -> str:
        given = [getattr(self, name) for name in type(self).__slots__]
        shown = [
            f"<array {each.shape}>" if hasattr(each, "shape") else repr(each) for each in given if each is not None
        ]
        return f"{type(self).__name__}.{self.kind}({', '.join(shown)})"
