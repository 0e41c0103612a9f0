"""Beams: straight pieces from a particle to its emitter's target."""

import math

import numpy as np

from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import Float3, Vec, cross, float3, inline, joined, length, u64
from acecs.systems.core.frames import circle
from acecs.systems.core.rng import branch, uniform
from acecs.systems.emitters.targets import target_of
from acecs.systems.particles.curves import key_at
from acecs.systems.particles.features import beam, strip
from acecs.systems.particles.strips.points import add_point, fraction_of, size_of

_BENDS, _BEND_SHARE = 4, 0.65  # Lightning has a few wide bends, and smaller kinks along them.


@inline
def _in_disc(key: u64, number: int, last: int) -> Vec:
    """A random point for each number but the first and the last."""
    drawn = branch(key, np.uint64(number))  # type: ignore[arg-type]
    return circle(uniform(drawn, 1)) * (math.sqrt(uniform(drawn, 2)) if 0 < number < last else 0.0)


@inline
def _stray(key: u64, joint: int, segments: int) -> Vec:
    """How far a joint leaves the line, within the unit disc."""
    bend, rest = divmod(joint * _BENDS, segments)
    before, after = _in_disc(~key, bend, _BENDS), _in_disc(~key, bend + 1, _BENDS)
    wide = before + (after - before) * (rest / segments)
    return wide * _BEND_SHARE + _in_disc(key, joint, segments) * (1 - _BEND_SHARE)


@inline
def _sideways(line: Float3, flat: bool) -> tuple[Vec, Vec]:
    """Two unit vectors square to the line. The first is in the XZ plane, and with `flat` the second is zero."""
    side = cross(line, float3(0.0, 1.0, 0.0))
    side = side / length(side) if length(side) > 1e-4 * length(line) else float3(1.0, 0.0, 0.0)
    return side, cross(side, line) * (0.0 if flat else 1.0 / length(line))


@inline
def trace_beam(state: State, pool: Pool, index: int) -> None:
    group, start = state.groups[pool.groups[index]], state.scratch.strip_work.places[index].position
    found, target = target_of(state, state.emitters[pool.owners[index]])
    far = target - group.home - start
    line, params, key = float3(far.x, far.y, far.z), beam.parameters(state)[group.params], strip.keys(pool)[index]
    if not found or length(line) < 1e-6:
        return
    x, y = _sideways(line, params.flat)
    fraction, before, place = min(fraction_of(state, pool, index), 1.0), start, start
    for joint in range(params.segments + 1):
        following, along = min(joint + 1, params.segments), joint / params.segments
        stray = _stray(key, following, params.segments) * (params.jitter * size_of(state, pool, index))
        after = start + line * (following / params.segments) + x * stray.x + y * stray.y
        point = add_point(state, pool, index, place, after - before, along, fraction, joint == 0)
        point.is_head = joint == 0
        curves = key_at(state, params.first_guide, point.along)
        look = curves.look + curves.look_slope * along
        point.color, point.width = joined(curves.color + curves.color_slope * along, look.y), look.x
        before, place = place, after
