"""The places that one strip runs through, thinned to what its size on the screen can show."""

from math import inf

import numpy as np

from acecs.components.tables.state import State
from acecs.components.tables.strips import Knot, Tracer
from acecs.jit import ONE32, Float3, as_f32, dot, f32, float3, inline, joined, least, length, most, u64
from acecs.systems.core.bounds import in_view
from acecs.systems.particles.features import strip

PIXELS_A_SEGMENT = 3.0  # A shorter one would not be seen.
_SAME_PLACE = 5e-4  # Metres. Nearer than this, rounding would decide the direction.


@inline
def begin_strip(state: State, tracer: Tracer, owner: int, key: u64, head_fraction: f32) -> bool:
    """False if it is on another layer."""
    emitter = state.emitters[owner]
    group = state.groups[emitter.group]
    tracer.group, tracer.home, tracer.tie = emitter.group, group.home - tracer.origin, np.uint32(key)  # type: ignore[assignment]
    tracer.size, tracer.head_fraction = emitter.given_size * state.objects[emitter.object].scale, head_fraction
    tracer.widest = tracer.width * strip.parameters(state)[tracer.params].widening * emitter.largest_size
    tracer.low, tracer.high = float3(inf, inf, inf), float3(-inf, -inf, -inf)
    return not tracer.detail.has_layer or group.layer == tracer.detail.layer


@inline
def pixel_at(tracer: Tracer, place: Float3) -> f32:
    return abs(dot(tracer.detail.pixel, joined(place, ONE32)))


@inline
def put_knot(tracer: Tracer, row: int, place: Float3, along: f32, index: int, born: f32, per_life: f32) -> Knot:
    knot = tracer.knots[row]
    knot.place, knot.along, knot.leaving = place, along, along
    knot.index, knot.born, knot.per_life, tracer.knots.count = index, born, per_life, row + 1
    return knot


@inline
def _is_within(place: Float3, other: Float3, distance: f32) -> bool:
    return dot(place - other, place - other) < distance * distance


@inline
def add_knot(tracer: Tracer, offset: Float3, along: f32, index: int, born: f32, per_life: f32) -> None:
    """At an offset from its group. They go from the head, where `along` is 0, and the strip is cut off at 1."""
    knots, place, row = tracer.knots, tracer.home + offset, tracer.knots.count
    if row:
        last = knots[row - 1]
        if _is_within(place, last.place, _SAME_PLACE):
            last.leaving = along  # The emitter rested here.
            return
        if row > 1 and _is_within(last.place, knots[row - 2].place, last.pixel * as_f32(PIXELS_A_SEGMENT)):
            row -= 1 if not _is_within(place, knots[row - 2].place, _SAME_PLACE) else 0
    put_knot(tracer, row, place, along, index, born, per_life).pixel = pixel_at(tracer, place)
    tracer.low, tracer.high = least(tracer.low, place), most(tracer.high, place)


@inline
def can_be_seen(tracer: Tracer, low: Float3, high: Float3) -> bool:
    """Of a strip whose knots lie in a box. A curve may bulge out of it, by less than the radius allows."""
    return in_view(tracer.detail.planes, (low + high) * 0.5, length(high - low) + tracer.widest)
