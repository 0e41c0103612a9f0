"""An object and all that hangs on it."""

from acecs.components.tables.state import State
from acecs.jit import append, routine


@routine
def list_family(state: State, row: int) -> int:
    """Put their rows in `scratch.ready`, a generation at a time, and return how many generations follow the first."""
    family = state.scratch.ready
    family.count = 0
    index = append(family)
    family[index], generations, generation_end = row, 0, 1
    while index < family.count:
        if index == generation_end:
            generations, generation_end = generations + 1, family.count
        child = state.objects[family[index]].first_child
        while child:
            added = append(family)
            family[added], child = child, state.objects[child].sibling
        index += 1
    return generations
