"""`inherit_velocity`: a particle is born with a share of its owner's velocity, or its parent particle's."""

from acecs.components.tables.particles import Birth, EmitterRow, Pool
from acecs.components.tables.state import State
from acecs.jit import Vec, f32, inline, rotate, u64
from acecs.systems.core.frames import inverse
from acecs.systems.core.interpolation import lag_at, velocity_of
from acecs.systems.particles.feature import Definition, Feature, Stage

_MOMENT = 1e-4  # Seconds.

FEATURE = Feature("inherit_velocity", lambda source: source.emitter.inherit_velocity and not source.emitter.follow)
shares = FEATURE.parameters(f32)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    shares(state)[row] = source.emitter.inherit_velocity


@inline
def _anchor_velocity(state: State, emitter: EmitterRow, time: float) -> Vec:
    """A burst has only its owner to go by. A flow knows how its anchor swings too."""
    if time <= emitter.created or not emitter.lagging:
        return velocity_of(state, state.objects[emitter.object])
    earlier = max(time - _MOMENT, state.clock.step_start)
    return (lag_at(state, emitter, earlier + _MOMENT) - lag_at(state, emitter, earlier)) / _MOMENT


@FEATURE.stage(Stage.BIRTH)
def _inherit(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    emitter = state.emitters[birth.emitter]
    share = shares(state)[birth.params] / emitter.size if emitter.size > 0 else 0.0
    if birth.place:  # Its velocity is still to be turned into the frame of its place.
        place = state.scratch.steering.places[birth.place]
        birth.velocity += rotate(emitter.rotation, rotate(inverse(place.rotation), place.carried)) * share
    else:
        birth.velocity += _anchor_velocity(state, emitter, birth.time) * share
