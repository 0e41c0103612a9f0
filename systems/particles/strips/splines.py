"""A smooth curve through the knots of a ribbon or a tail. Knots that lie on a circle give that circle."""

import math
from typing import Any

import numpy as np

from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.components.tables.strips import Knot
from acecs.jit import ONE32, Float3, Table, Vec, append, cross, dot, inline, length, routine
from acecs.systems.particles.strips.points import add_point

_SAME_PLACE = 5e-4  # Metres. Nearer than this, rounding would decide the direction.
_TINY: Any = np.float32(1e-30)
_BEND = 0.14  # Radians: about the most that a segment turns.
_STRETCH = 0.126  # The most of a strip that one segment covers, so that the emitter's curves show.
_CORNER = 0.7  # The cosine between a chord and a tangent, below which the curve is drawn ever tighter.


@inline
def add_knot(knots: Table[Knot], index: int, place: Float3, along: float) -> None:
    """They go from the head, where `along` is 0. The strip is cut off where that reaches 1."""
    if knots.count and length(place - knots[knots.count - 1].place) < _SAME_PLACE:
        knots[knots.count - 1].leaving = along  # The emitter rested here.
        return
    row = append(knots)
    knot = knots[row]
    knot.index, knot.place, knot.along, knot.leaving = index, place, along, along


@inline
def _direction(vector: Float3) -> Vec:
    scale: float = ONE32 / max(length(vector), _TINY)
    return vector * scale


@inline
def _mirrored(tangent: Float3, chord: Float3) -> Vec:
    """The tangent at the other end of an arc."""
    return chord * (2.0 * dot(tangent, chord)) - tangent


@inline
def _find_tangents(knots: Table[Knot]) -> None:
    last = knots.count - 1
    first_chord = _direction(knots[1].place - knots[0].place)
    last_chord = _direction(knots[last].place - knots[last - 1].place)
    knots[0].tangent = knots[1].tangent = first_chord
    for row in range(1, last):
        before, after = knots[row].place - knots[row - 1].place, knots[row + 1].place - knots[row].place
        knots[row].tangent = _direction(_direction(before) * length(after) + _direction(after) * length(before))
    knots[0].tangent = _mirrored(knots[1].tangent, first_chord)
    knots[last].tangent = _mirrored(knots[last - 1].tangent, last_chord)


@inline
def _spread_to_end(knots: Table[Knot]) -> None:
    """A strip that is still short runs through all of its curves, or it would begin with a blunt end."""
    head = end = knots[0].leaving
    for row in range(1, knots.count):
        end = max(end, knots[row].along)
    for row in range(knots.count if head < end < 1 else 0):
        knot, factor = knots[row], (1.0 - head) / (end - head)
        knot.along = min(head + (knot.along - head) * factor, 1.0)
        knot.leaving = min(head + (knot.leaving - head) * factor, 1.0)


@inline
def _handle(tangent: Float3, chord: Float3) -> Vec:
    """As long as makes a cubic follow an arc; but a sharp corner stays one, and the curve never overshoots it."""
    cosine = max(dot(tangent, _direction(chord)), 0.0)
    return tangent * (length(chord) * 2.0 / (1.0 + cosine) * min(cosine / _CORNER, 1.0) ** 4)


@inline
def _trace_span(state: State, pool: Pool, near: Knot, far: Knot, head_fraction: float, is_first: bool) -> None:
    chord, span = far.place - near.place, far.along - near.leaving
    leaving, arriving = _handle(near.tangent, chord), _handle(far.tangent, chord)
    square, cube = chord * 3.0 - leaving * 2.0 - arriving, leaving + arriving - chord * 2.0
    bend = (length(cross(leaving, chord)) + length(cross(arriving, chord))) / dot(chord, chord)
    pieces = max(math.ceil(max(bend / _BEND, min(span, 1.0) / _STRETCH)), 1)
    shown = (1.0 - near.leaving) / span if far.along > 1 else 1.0
    for piece in range(0 if is_first or near.leaving != near.along else 1, pieces + 1):
        t = piece / pieces * shown
        place, along = near.place + (leaving + (square + cube * t) * t) * t, near.leaving + span * t
        tangent = leaving + (square * 2.0 + cube * (3.0 * t)) * t
        fraction = head_fraction + along * (1.0 - head_fraction)
        index = near.index if t < 0.5 else far.index
        add_point(state, pool, index, place, tangent, along, fraction, piece == 0).is_head = is_first and piece == 0


@routine
def trace_spline(state: State, pool: Pool, head_fraction: float) -> None:
    """Use up the knots. The looks run from a fraction of life at the head to the end of life at the far end."""
    knots = state.scratch.strip_work.knots
    if knots.count > 1:
        _find_tangents(knots)
        _spread_to_end(knots)
    for row in range(knots.count - 1):
        near = knots[row]
        if near.leaving >= 1 and knots[row + 1].along > 1:
            break
        _trace_span(state, pool, near, knots[row + 1], head_fraction, row == 0)
    knots.count = 0
