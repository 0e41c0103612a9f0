"""A smooth curve through the knots of a ribbon or a tail. Knots that lie on a circle give that circle."""

import math

from acecs.components.tables.strips import Knot, Tracer
from acecs.jit import ONE32, ZERO32, Float3, Table, Vec, as_f32, cross, dot, f32, inline, length
from acecs.systems.particles.strips.knots import PIXELS_A_SEGMENT, can_be_seen
from acecs.systems.particles.strips.points import add_point

MOST_PIECES = 32  # Of one span.
_TINY = as_f32(1e-30)
_BEND = 0.14  # Radians: about the most that a segment turns.
_STRETCH = 0.126  # The most of a strip that one segment covers, so that the emitter's curves show.
_STRAY = 0.25  # Pixels by which a segment may leave its curve.
_CORNER = 0.7  # The cosine between a chord and a tangent, below which the curve is drawn ever tighter.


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
def _handle(tangent: Float3, chord: Float3, size: f32) -> Vec:
    """As long as makes a cubic follow an arc; but a sharp corner stays one, and the curve never overshoots it."""
    cosine: float = max(dot(tangent, chord) / size, ZERO32)
    tight: float = min(cosine * as_f32(1 / _CORNER), ONE32)
    reach: float = (size + size) / (ONE32 + cosine) * (tight * tight) * (tight * tight)
    return tangent * reach


@inline
def fit_spline(tracer: Tracer) -> None:
    """Make the knots ready for `trace_span`, or drop them if the strip cannot be seen."""
    knots = tracer.knots
    if knots.count < 2 or not can_be_seen(tracer, tracer.low, tracer.high):
        knots.count = 0
        return
    _find_tangents(knots)
    _spread_to_end(knots)
    for row in range(knots.count - 1):
        if knots[row].leaving >= 1 and knots[row + 1].along > 1:
            knots.count = row + 1
            break


@inline
def _count_pieces(tracer: Tracer, size: f32, bend: f32, span: f32, pixel: f32) -> int:
    """Enough for its bend and for the emitter's curves, but no more than its outer edge has pixels for."""
    for_bend, wanted = bend * as_f32(1 / _BEND), min(span, ONE32) * as_f32(1 / _STRETCH)
    if pixel > 0:
        pixels = (size + tracer.widest * bend * as_f32(0.5)) / pixel
        for_bend = min(for_bend, math.sqrt(pixels * bend * as_f32(1 / (8 * _STRAY))))
        wanted = min(wanted, pixels * as_f32(1 / PIXELS_A_SEGMENT))
    wanted = max(for_bend, wanted)
    return max(math.ceil(min(wanted, MOST_PIECES)), 1) if wanted > 1 else 1  # A NaN gives 1.


@inline
def trace_span(tracer: Tracer) -> None:
    near, far, is_first = tracer.knots[tracer.span], tracer.knots[tracer.span + 1], tracer.span == 0
    chord, span = far.place - near.place, far.along - near.leaving
    size = max(length(chord), _TINY)
    leaving, arriving = _handle(near.tangent, chord, size), _handle(far.tangent, chord, size)
    square, cube = chord * 3.0 - leaving * 2.0 - arriving, leaving + arriving - chord * 2.0
    bend = (length(cross(leaving, chord)) + length(cross(arriving, chord))) / (size * size)
    pieces = _count_pieces(tracer, size, bend, span, min(near.pixel, far.pixel))
    step = ((ONE32 - near.leaving) / span if far.along > 1 else ONE32) / as_f32(pieces)
    for piece in range(0 if is_first or near.leaving != near.along else 1, pieces + 1):
        t = as_f32(piece) * step
        place, along = near.place + (leaving + (square + cube * t) * t) * t, near.leaving + span * t
        tangent = leaving + (square * 2.0 + cube * t * 3.0) * t
        fraction = tracer.head_fraction + along * (ONE32 - tracer.head_fraction)
        add_point(tracer, near if t < 0.5 else far, place, tangent, along, fraction, piece == 0)
