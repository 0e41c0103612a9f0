"""Beams: straight pieces from a particle to its emitter's target."""

import math

import numpy as np

from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.components.tables.strips import Tracer
from acecs.jit import (
    ONE32,
    Float3,
    Vec,
    as_f32,
    cross,
    float3,
    floored,
    inline,
    least,
    length,
    magnitudes,
    most,
    narrowed,
    routine,
    u64,
)
from acecs.systems.core.frames import circle
from acecs.systems.core.rng import branch, uniform
from acecs.systems.emitters.targets import target_of
from acecs.systems.particles.features import beam, strip
from acecs.systems.particles.features.beam import BeamParams
from acecs.systems.particles.strips.knots import PIXELS_A_SEGMENT, begin_strip, can_be_seen, pixel_at, put_knot
from acecs.systems.particles.strips.points import MOST_POINTS, add_point

_BENDS, _BEND_SHARE = 4, 0.65  # Lightning has a few wide bends, and smaller kinks along them.


@inline
def _in_disc(key: u64, number: int) -> Vec:
    drawn = branch(key, np.uint64(number))  # type: ignore[arg-type]
    return circle(uniform(drawn, 1)) * math.sqrt(uniform(drawn, 2))


@inline
def _sideways(line: Float3, flat: bool) -> tuple[Vec, Vec]:
    """Two unit vectors square to the line. The first is in the XZ plane, and with `flat` the second is zero."""
    side = cross(line, float3(0.0, 1.0, 0.0))
    side = side / length(side) if length(side) > 1e-4 * length(line) else float3(1.0, 0.0, 0.0)
    return side, cross(side, line) * (0.0 if flat else 1.0 / length(line))


@inline
def _place_joints(tracer: Tracer, params: BeamParams, key: u64, line: Float3, pieces: int) -> None:
    """Move the knots off the line, each as its joint of the whole beam would be. Short loops overlap their steps."""
    (x, y), reach, knots = _sideways(line, params.flat), params.jitter * tracer.size, tracer.knots
    first, second, third = _in_disc(~key, 1), _in_disc(~key, 2), _in_disc(~key, 3)
    for row in range(1, pieces):
        knots[row].tangent = _in_disc(key, int(knots[row].along * as_f32(params.segments) + as_f32(0.5)))
    for row in range(1, pieces):
        knot = knots[row]
        shares = most(1.0 - magnitudes(float3(1.0, 2.0, 3.0) - knot.along * as_f32(_BENDS)), 0.0) * _BEND_SHARE
        stray = first * shares.x + second * shares.y + third * shares.z + knot.tangent * (1 - _BEND_SHARE)
        knot.place += x * (stray.x * reach) + y * (stray.y * reach)


@routine
def load_beam(state: State, pool: Pool, tracer: Tracer, row: int) -> None:
    index, params, heads = tracer.heads.first + row, beam.parameters(state)[tracer.params], tracer.heads
    (found, target), key = target_of(state, state.emitters[pool.owners[index]]), strip.keys(pool)[index].key
    if not (found and begin_strip(state, tracer, pool.owners[index], key, heads.work[row].fraction)):
        return
    start = tracer.home + heads.rows[row].position
    line, reach = narrowed(target - tracer.origin - start), params.jitter * tracer.size
    end = start + line
    if length(line) < 1e-6 or not can_be_seen(tracer, least(start, end) - reach, most(start, end) + reach):
        return
    pixel = min(pixel_at(tracer, start), pixel_at(tracer, end), pixel_at(tracer, start + line * 0.5))
    needed = (length(line) + reach * _BENDS) / (pixel * PIXELS_A_SEGMENT)
    pieces, particle = int(needed) + 1 if needed < params.segments else params.segments, pool.particles[index]
    joints_a_piece, per_joint = as_f32(params.segments / pieces), as_f32(1 / params.segments)
    for piece in range(pieces + 1):
        along = floored(as_f32(piece) * joints_a_piece + as_f32(0.5)) * per_joint if piece < pieces else ONE32
        put_knot(tracer, piece, start + line * along, along, index, particle.born, particle.per_life)
    if reach > 0 and pieces > 1:
        _place_joints(tracer, params, key, line, pieces)


@inline
def _add_joint(tracer: Tracer, row: int) -> None:
    knots = tracer.knots
    knot, tangent = knots[row], knots[min(row + 1, knots.count - 1)].place - knots[max(row - 1, 0)].place
    add_point(tracer, knot, knot.place, tangent, knot.along, tracer.head_fraction, row == 0)


@routine
def trace_pieces(tracer: Tracer) -> None:
    """As many as there is room for."""
    last = min(tracer.knots.count - 1, tracer.span + MOST_POINTS - tracer.count - 1)
    for row in range(tracer.span + (tracer.span > 0), last + 1):
        _add_joint(tracer, row)
    tracer.span = last
