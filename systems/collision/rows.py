"""Removing a collider or a force."""

from acecs.components.tables.fields import FieldKind
from acecs.components.tables.state import State
from acecs.jit import inline, release


@inline
def remove_field(state: State, row: int) -> None:
    """The lists that name it are made again before any particle is steered."""
    if row:
        state.fields.rows[row].kind = FieldKind.NONE
        release(state.fields.rows, row)
        state.fields.count -= 1
        state.scratch.fields_changed.count = 1
