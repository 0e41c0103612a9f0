"""What an emitter aims at."""

from acecs.components.tables.objects import Aim
from acecs.components.tables.particles import EmitterRow
from acecs.components.tables.state import State
from acecs.jit import Vec, compose, inline, rotate
from acecs.systems.core.frames import inverse
from acecs.systems.core.interpolation import carrier_lag, lag_at, origin_at, turn_at
from acecs.systems.emitters.groups import frame_rotation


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
def offset_to_target(state: State, emitter: EmitterRow, time: float) -> Vec:
    """The `Birth.offset` of a birth at the target, as both were at a time; zero if there is none."""
    (found, target), group = target_of(state, emitter), state.groups[emitter.group]
    lag, turn, _ = carrier_lag(state, emitter, time)
    if emitter.lagging and not group.is_local:
        lag, turn = lag_at(state, emitter, time), turn_at(state, emitter, time)
    way = (target_at(state, emitter, time) if state.clock.stepping else target) - emitter.anchor - lag
    rotation, size = compose(turn, frame_rotation(state, emitter)), group.zoom if group.is_local else emitter.size
    return rotate(inverse(rotation), way) * (1.0 / size if found and size > 0 else 0.0)
