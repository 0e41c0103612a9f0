"""What an emitter shows: its own multipliers, times those that the host has given its entity."""

from acecs.components.tables.objects import Controls
from acecs.components.tables.particles import EmitterRow
from acecs.components.tables.state import State
from acecs.jit import Vec, inline, joined


@inline
def controls_of(state: State, emitter: EmitterRow) -> Controls:
    """A retail emitter takes none from its entity."""
    owner = state.objects[emitter.object]
    is_controlled = owner.is_controlled and state.content.params[emitter.params].is_plain
    return owner.controls if is_controlled else state.content.no_controls


@inline
def shown_tint(state: State, emitter: EmitterRow) -> Vec:
    """With the opacity."""
    controls = controls_of(state, emitter)
    return joined(emitter.tint * controls.tint, emitter.opacity * controls.opacity)


@inline
def rate_factor(state: State, emitter: EmitterRow) -> float:
    """On a plain emitter's births. A child is left out, since more parents make more children already."""
    return state.load.quality * (controls_of(state, emitter).rate if emitter.generation == 0 else 1.0)
