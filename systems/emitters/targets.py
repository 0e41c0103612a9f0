"""What an emitter aims at."""

from acecs.components.tables.objects import Aim
from acecs.components.tables.particles import EmitterRow
from acecs.components.tables.state import State
from acecs.jit import Vec, inline, rotate
from acecs.systems.core.frames import inverse
from acecs.systems.core.interpolation import origin_at


@inline
def aims_at_entity(state: State, aim: Aim) -> bool:
    """Whether it is at one that is still there."""
    return (
        0 < aim.row < state.objects.count
        and state.objects[aim.row].entity == aim.entity
        and not state.objects[aim.row].ghost
    )


@inline
def target_of(state: State, emitter: EmitterRow) -> tuple[bool, Vec]:
    """Whether it has a target, and where in the world that is now. One that has gone stays where it was last seen."""
    aim = emitter.aim
    return aim.is_set, state.objects[aim.row].origin if aims_at_entity(state, aim) else aim.position


@inline
def target_at(state: State, emitter: EmitterRow, time: float) -> Vec:
    """The same at a time within the step."""
    aim = emitter.aim
    return origin_at(state, state.objects[aim.row], time) if aims_at_entity(state, aim) else aim.position


@inline
def offset_to_target(state: State, emitter: EmitterRow) -> Vec:
    """The `Birth.offset` of a birth at the target; zero if there is none."""
    found, target = target_of(state, emitter)
    group, is_local = state.groups[emitter.group], state.content.params[emitter.params].is_local
    rotation, size = (group.carrier, group.zoom) if is_local else (emitter.rotation, emitter.size)
    return rotate(inverse(rotation), target - emitter.anchor) * (1.0 / size if found and size > 0 else 0.0)
