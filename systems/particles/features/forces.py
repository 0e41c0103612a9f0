"""`forces`: how `Force` components act on a particle."""

import math

from acecs.components.tables.fields import Aiming, FieldKind, FieldRow
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import (
    Columnar,
    Float3,
    as_f32,
    cross,
    f32,
    float3,
    inline,
    length,
    narrowed,
    padded,
    rotate,
    struct,
    u64,
)
from acecs.systems.particles.drag import dragged
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import steering


@struct
class Push(Columnar):
    acceleration: Float3  # What the host's own functions gave at the latest tick.


FEATURE = Feature("forces", lambda source: source.emitter.forces, needs=[steering.FEATURE])
FORCED = FEATURE.bit
_TINY = 1e-20
strengths, pushes = FEATURE.parameters(f32), FEATURE.column(Push)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    strengths(state)[row] = source.emitter.forces


@FEATURE.stage(Stage.BIRTH)
def _begin(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    pushes(pool)[birth.index].acceleration = float3(0.0, 0.0, 0.0)


@inline
def _pull(force: FieldRow, aiming: Aiming, strength: f32, is_vortex: bool) -> None:
    """Of an attractor or a vortex. It fades evenly to nothing at its radius."""
    per_radius, up = as_f32(1.0 / (force.extent.x * force.scale)), narrowed(force.up)
    strength *= as_f32(force.strength)
    for i in padded(aiming.count):
        path = aiming.paths[i]
        inward = narrowed(force.origin - path.home) - path.middle
        heading = cross(inward, up) if is_vortex else inward
        left = max(1.0 - length(inward) * per_radius, 0.0)
        path.acceleration += heading * (strength * left / max(length(heading), _TINY))


@inline
def _blow(aiming: Aiming, wind: Float3, strength: f32) -> None:
    """A particle takes up the wind's velocity at a rate of `forces` a second, and never overshoots."""
    wind, rate = wind * math.copysign(1.0, strength), abs(strength)
    for i in padded(aiming.count):
        path = aiming.paths[i]
        path.acceleration += (wind - path.velocity) * (rate * dragged(rate, path.seconds)[0] / path.seconds)


@FEATURE.stage(Stage.FORCE)
def _push(state: State, pool: Pool, aiming: Aiming) -> None:
    fields, wind, is_windy, strength = state.fields, float3(0.0, 0.0, 0.0), False, strengths(state)[aiming.params]
    for place in range(fields.forces.count):
        force = fields.rows[fields.forces[place]]
        if force.kind == FieldKind.WIND:
            wind, is_windy = wind + narrowed(rotate(force.rotation, force.extent)), True
        elif force.kind == FieldKind.VORTEX:
            _pull(force, aiming, strength, True)
        else:
            _pull(force, aiming, strength, False)
    given = pushes(pool)[aiming.first]
    for i in padded(aiming.count if fields.customs.count else 0):
        aiming.paths[i].acceleration += given[i].acceleration * strength
    if is_windy:
        _blow(aiming, wind, strength)
