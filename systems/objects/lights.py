"""Adds the lights of Setups that are shining to the table that the host and the renderers read (rule I1)."""

from acecs.components.tables.objects import NOWHERE, ObjectRow
from acecs.components.tables.state import State
from acecs.jit import append, copy, inline, rotate, routine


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
