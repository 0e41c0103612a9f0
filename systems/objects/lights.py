"""Lights: gathers those that are shining into one table, for the host and the renderers (rule I1)."""

from acecs.components.tables.objects import NOWHERE, ObjectRow
from acecs.components.tables.state import State
from acecs.jit import append, copy, inline, kernel, rotate, routine


@inline
def _shines(state: State, owner: ObjectRow) -> bool:
    return not (owner.unlit or owner.hidden or owner.cell == NOWHERE or state.objects[owner.parent].hidden)


@routine
def add_setup_lights(state: State) -> None:
    for place in range(state.with_lights.count):
        owner = state.objects[state.with_lights.rows[place]]
        setup = state.content.setups[owner.setup]
        for index in range(setup.light_count if _shines(state, owner) else 0):
            row = append(state.scratch.lights)
            light = state.scratch.lights[row]
            copy(light, state.content.lights[setup.first_light + index])
            light.position = owner.origin + rotate(owner.rotation, light.position * owner.scale)
            light.entity = owner.entity


@kernel
def gather_lights(state: State) -> None:
    """Fill `scratch.lights`."""
    state.scratch.lights.count = 0
    add_setup_lights(state)
