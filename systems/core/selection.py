"""Picking rows out of a block."""

from acecs.components.tables.particles import Move
from acecs.jit import inline


@inline
def list_chosen(moves: Move, count: int) -> int:
    """Given a target of 1 for the rows wanted and 0 for the others, make those rows the sources, and count them."""
    chosen = 0
    for i in range(count):
        moves[chosen].source = i
        chosen += moves[i].target
    return chosen
