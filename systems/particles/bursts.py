"""One particle at each of the host's points."""

import math

from acecs.components.tables.state import State
from acecs.jit import F64, Vec, double3, float3, inline, kernel
from acecs.systems.emitters.children import add_place, queue_at


@inline
def _triple(values: F64, index: int) -> Vec:
    return double3(values[3 * index], values[3 * index + 1], values[3 * index + 2])


@kernel
def burst(
    state: State,
    row: int,
    first_number: int,
    points: F64,
    velocities: F64,
    colors: F64,
    scales: F64,
    rolls: F64,
    frames: F64,
) -> None:
    """The arrays are flat, and all but the first may be empty."""
    emitter, quality = state.emitters[row], state.load.quality
    for index in range(points.size // 3):
        number = first_number + index
        if math.ceil((number + 1) * quality) > math.ceil(number * quality):
            added = add_place(state, _triple(points, index), emitter.rotation, float3(0.0, 0.0, 0.0), emitter.key)
            place = state.scratch.steering.places[added]
            if velocities.size:
                place.added = _triple(velocities, index)
            if colors.size:
                place.looks.color = _triple(colors, index)
            if scales.size:
                place.looks.scale = scales[index]
            if rolls.size:
                place.looks.roll = rolls[index]
            if frames.size:
                place.looks.frame = frames[index]
            queue_at(state, row, added, number, 1, state.clock.now, 0.0)
