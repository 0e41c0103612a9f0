"""`forces`: how `Force` components act on a particle."""

import math

from acecs.components.tables.fields import Aiming, FieldKind, FieldRow, Fields, Path
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.components.trees import count_leaves, next_leaf, start_walk
from acecs.jit import (
    Columnar,
    Double3,
    Float3,
    Vec,
    as_f32,
    cross,
    double3,
    f32,
    float3,
    inline,
    least,
    length,
    most,
    narrowed,
    padded,
    rotate,
    routine,
    struct,
    u64,
    vectorized,
)
from acecs.systems.collision.motion import up_of
from acecs.systems.collision.sampling import field_of_leaf
from acecs.systems.particles.drag import dragged
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import steering


@struct
class Push(Columnar):
    acceleration: Float3  # What the host's own functions gave at the latest tick.


FEATURE = Feature("forces", lambda source: source.emitter.forces, needs=[steering.FEATURE])
FORCED = FEATURE.bit
_TINY, _FEW, _MANY = 1e-20, 2, 32
strengths, pushes = FEATURE.parameters(f32), FEATURE.column(Push)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    strengths(state)[row] = source.emitter.forces


@FEATURE.stage(Stage.BIRTH)
def _begin(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    pushes(pool)[birth.index].acceleration = float3(0.0, 0.0, 0.0)


@inline
def _pull(origin: Double3, up: Float3, per_radius: f32, strength: f32, path: Path, is_vortex: bool) -> Vec:
    """Of an attractor or a vortex. It fades evenly to nothing at its radius."""
    inward = narrowed(origin - path.home) - path.middle
    heading = cross(inward, up) if is_vortex else inward
    left = max(1.0 - length(inward) * per_radius, 0.0)
    return heading * (strength * left / max(length(heading), _TINY))


@inline
def _blow(aiming: Aiming, wind: Float3, strength: f32) -> None:
    """A particle takes up the wind's velocity at a rate of `forces` a second, and never overshoots."""
    wind, rate = wind * math.copysign(1.0, strength), abs(strength)
    for i in padded(aiming.count):
        path = aiming.paths[i]
        path.acceleration += (wind - path.velocity) * (rate * dragged(rate, path.seconds)[0] / path.seconds)


@routine
def _bounds(aiming: Aiming) -> tuple[Vec, Vec]:
    low, high = double3(math.inf, math.inf, math.inf), double3(-math.inf, -math.inf, -math.inf)
    for i in range(aiming.count):
        middle = aiming.paths[i].home + aiming.paths[i].middle
        low, high = least(middle, low), most(middle, high)
    return low, high


@vectorized
def _pull_by(force: FieldRow, paths: Path, count: int, strength: f32) -> None:
    origin, up, is_vortex = force.seen.origin, narrowed(up_of(force.seen)), force.kind == FieldKind.VORTEX
    per_radius, strength = as_f32(1.0 / (force.extent.x * force.seen.scale)), strength * as_f32(force.strength)
    for i in range(count if is_vortex else 0):
        paths[i].acceleration += _pull(origin, up, per_radius, strength, paths[i], True)
    for i in range(0 if is_vortex else count):
        paths[i].acceleration += _pull(origin, up, per_radius, strength, paths[i], False)


@routine
def _pull_by_those_in(
    fields: Fields, low: Float3, high: Float3, paths: Path, count: int, strength: f32, groups: int
) -> None:
    for is_fixed in range(2):
        tree = fields.forces.fixed if is_fixed else fields.forces.loose
        leaf, walk = next_leaf(tree, low, high, start_walk(tree, low, high))
        while leaf >= 0:
            row = field_of_leaf(fields, tree.leaves[leaf].number, is_fixed != 0, groups)
            if row:
                _pull_by(fields.rows[row], paths, count, strength)
            leaf, walk = next_leaf(tree, low, high, walk)


@routine
def _pull_by_near(fields: Fields, aiming: Aiming, strength: f32, groups: int) -> None:
    """A few are quicker to apply to all than to rule out. Among many, each path looks up its own."""
    index, paths = fields.forces, aiming.paths
    low, high = least(index.fixed.low, index.loose.low), most(index.fixed.high, index.loose.high)
    if index.fixed.leaves.count + index.loose.leaves.count > _FEW:
        low, high = _bounds(aiming)
    if count_leaves(index.fixed, low, high, _MANY) + count_leaves(index.loose, low, high, _MANY) < _MANY:
        _pull_by_those_in(fields, low, high, paths[0], padded(aiming.count).stop, strength, groups)
        return
    for i in range(aiming.count):
        middle = paths[i].home + paths[i].middle
        _pull_by_those_in(fields, middle, middle, paths[i], 1, strength, groups)


@FEATURE.stage(Stage.FORCE)
def _push(state: State, pool: Pool, aiming: Aiming) -> None:
    fields, wind, is_windy, strength = state.fields, float3(0.0, 0.0, 0.0), False, strengths(state)[aiming.params]
    groups = steering.groups(state)[aiming.params]
    for place in range(fields.forces.endless.count):
        force = fields.rows[fields.forces.endless[place]]
        if force.group & groups:
            wind, is_windy = wind + narrowed(rotate(force.seen.rotation, force.extent)), True
    _pull_by_near(fields, aiming, strength, groups)
    given = pushes(pool)[aiming.first]
    for i in padded(aiming.count if fields.customs.count else 0):
        aiming.paths[i].acceleration += given[i].acceleration * strength
    if is_windy:
        _blow(aiming, wind, strength)
