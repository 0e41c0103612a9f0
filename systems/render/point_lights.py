"""Picks the few point lights that shine on lit meshes (rule D7)."""

import ctypes

from acecs.components.tables.evaluation import Block
from acecs.components.tables.state import State
from acecs.jit import Float4, Struct, Table, f32, float3, inline, joined, kernel, length, struct
from acecs.systems.core.bounds import in_view
from acecs.systems.particles.lights import gather_lights
from acecs.systems.render.viewpoint import Viewpoint

MOST_LIGHTS = 8


@struct
class NearestLights(Struct):
    block: Block
    texels: Table[Float4]  # Two for each: its place from the eye, with its radius; its colour, with its intensity.
    gaps: Table[f32]  # From the eye to the edge of each one's reach, least first.


@inline
def _insert(nearest: NearestLights, place: Float4, color: Float4) -> None:
    gaps, texels, gap = nearest.gaps, nearest.texels, length(place.xyz) - place.w
    at = gaps.count  # There is room for one too many.
    while at and gaps[at - 1] > gap:
        gaps[at], texels[2 * at], texels[2 * at + 1] = gaps[at - 1], texels[2 * at - 2], texels[2 * at - 1]
        at -= 1
    gaps[at], texels[2 * at], texels[2 * at + 1] = gap, place, color
    gaps.count = min(gaps.count + 1, MOST_LIGHTS)


@kernel
def _pick(state: State, nearest: NearestLights, view: Viewpoint) -> None:
    nearest.gaps.count = 0
    for row in range(state.scratch.lights.count):
        light = state.scratch.lights[row]
        offset = light.position - view.eye
        place = float3(offset.x, offset.y, offset.z)
        if light.radius > 0 and in_view(view.planes, place, light.radius):
            _insert(nearest, joined(place, light.radius), joined(light.color, light.intensity))


def find_nearest(state: State, _threads: int, nearest: NearestLights, view: Viewpoint) -> None:
    """Of those whose light reaches into the view."""
    nearest.gaps.grow(MOST_LIGHTS + 1)
    nearest.texels.grow(2 * MOST_LIGHTS + 2)
    gather_lights(state, nearest.block)
    _pick(state, nearest, view)


def as_uniform(nearest: NearestLights) -> ctypes._Pointer[ctypes.c_float]:
    return ctypes.cast(nearest.texels.data, ctypes.POINTER(ctypes.c_float))
