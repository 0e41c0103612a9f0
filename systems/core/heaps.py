"""A due list kept as a binary heap, for when few of its many rows fall due at a time."""

from acecs.components.tables.state import DueList
from acecs.jit import inline, routine
from acecs.systems.core.due_lists import is_listed, set_due, unlist


@inline
def _put(heap: DueList, place: int, row: int, due: float) -> None:
    heap.rows[place], heap.dues[place], heap.places[row] = row, due, place + 1


@routine
def _sift(heap: DueList, place: int) -> None:
    row, due = heap.rows[place], heap.dues[place]
    while place and heap.dues[(place - 1) >> 1] > due:
        parent = (place - 1) >> 1
        _put(heap, place, heap.rows[parent], heap.dues[parent])
        place = parent
    while 2 * place + 1 < heap.count:
        child = 2 * place + 1
        child += child + 1 < heap.count and heap.dues[child + 1] < heap.dues[child]
        if heap.dues[child] >= due:
            break
        _put(heap, place, heap.rows[child], heap.dues[child])
        place = child
    _put(heap, place, row, due)


@inline
def push(heap: DueList, row: int, due: float) -> None:
    """Add a row, or change when it is due."""
    set_due(heap, row, due)
    _sift(heap, heap.places[row] - 1)


@routine
def pull(heap: DueList, row: int) -> None:
    if is_listed(heap, row):
        place = heap.places[row] - 1
        unlist(heap, row)
        if place < heap.count:
            _sift(heap, place)
