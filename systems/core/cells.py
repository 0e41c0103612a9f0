"""Which objects are in a cell, and whether it is in view (rule E12)."""

from acecs.components.tables.objects import NOWHERE
from acecs.components.tables.state import State
from acecs.jit import inline, lengthen, routine

_BUCKET_BITS = 12
_FIRST_ROOM = 0x100  # Rule W1. A room always counts as in view.


@inline
def bucket_of(cell: int) -> int:
    return (cell * 0x9E3779B1 & 0xFFFFFFFF) >> (32 - _BUCKET_BITS)


@routine
def set_cell(state: State, row: int, cell: int) -> None:
    owner, buckets = state.objects[row], state.view.cell_buckets
    if owner.cell > NOWHERE:
        if owner.cell_previous:
            state.objects[owner.cell_previous].cell_next = owner.cell_next
        else:
            buckets[bucket_of(owner.cell)] = owner.cell_next
        state.objects[owner.cell_next].cell_previous = owner.cell_previous
    owner.cell = cell
    if cell > NOWHERE:
        lengthen(buckets, 1 << _BUCKET_BITS)
        owner.cell_previous, owner.cell_next = 0, buckets[bucket_of(cell)]
        state.objects[owner.cell_next].cell_previous = buckets[bucket_of(cell)] = row


@inline
def cell_is_visible(state: State, cell: int) -> bool:
    cells = state.view.cells
    if cell <= NOWHERE or cell & 0xFFFF >= _FIRST_ROOM or not state.view.has_cells:
        return cell != NOWHERE
    low, high = 0, cells.count
    while low < high:
        middle = (low + high) >> 1
        if cells[middle] < cell:
            low = middle + 1
        else:
            high = middle
    return low < cells.count and cells[low] == cell
