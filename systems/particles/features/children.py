"""`on_death`, `on_hit` and `trail`: each particle starts another emitter, or carries one."""

import math

from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Columnar, f32, i32, struct, u64
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import steering


@struct
class Parent(Columnar):
    key: u64  # From which its children's follow.
    hits: i32
    trailed: i32  # Births so far; -1 before its trail's burst.
    trail_due: f32  # An age.
    progress: f32  # Towards the next birth of a trail that goes by distance.


def _has_children(source: Definition) -> bool:
    return any((source.emitter.on_death, source.emitter.on_hit, source.emitter.trail))


FEATURE = Feature("children", _has_children, needs=[steering.FEATURE])
PARENT = FEATURE.bit
parents = FEATURE.column(Parent)


@FEATURE.stage(Stage.BIRTH)
def _begin(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    parent = parents(pool)[birth.index]
    parent.key, parent.hits, parent.trailed, parent.progress = key, 0, -1, 0.0
    parent.trail_due = 0.0 if state.emitters[birth.emitter].child_rows.trail else math.inf
