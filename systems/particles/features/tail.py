"""`tail`: each particle keeps the places that it has passed, since a steered one cannot be run backwards."""

from acecs.components.tables.evaluation import Block
from acecs.components.tables.fields import Landing
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Columnar, Double3, Float3, f32, i32, inline, nth, padded, pick, struct, u64
from acecs.systems.emitters.groups import resting_home
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import spiral, strip
from acecs.systems.particles.features.steering import STEERED, legs

MARKS = 32


@struct
class Mark(Columnar):
    place: Float3  # From the history's origin.
    age: f32


@struct
class Marks(Columnar):
    __annotations__ = {f"mark_{number}": Mark for number in range(MARKS)}


@struct
class History(Columnar):
    origin: Double3  # Unlike the particle's group, it never changes.
    count: i32  # Of all the marks that it has made. The latest MARKS are kept, in a ring.
    marks: Marks


FEATURE = Feature("tail", lambda source: source.emitter.tail, needs=[strip.FEATURE], keeps_shape=True)
durations, histories = FEATURE.parameters(f32), FEATURE.column(History)
_SPIRAL = spiral.FEATURE.bit


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    durations(state)[row] = source.emitter.tail


@inline
def mark_at(history: History, number: int) -> Mark:
    first: Mark = history.marks.mark_0
    mark: Mark = nth(first, number & MARKS - 1)
    return mark


@inline
def add_mark(history: History, place: Float3, age: float) -> None:
    mark = mark_at(history, history.count)
    mark.place, mark.age = place, age
    history.count += 1


@FEATURE.stage(Stage.BORN)
def _begin(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    history = histories(pool)[birth.index]
    history.origin, history.count = resting_home(state, state.groups[pool.groups[birth.index]]), 0
    if not pool.features & _SPIRAL:  # A spiral's start is on its axis, where the particle never is.
        add_mark(history, pool.particles[birth.index].start, 0.0)


@FEATURE.stage(Stage.FORM)
def _hide_spent(state: State, pool: Pool, block: Block) -> None:
    if pool.features & STEERED:
        own, rows = legs(pool)[block.first], block.rows
        for i in padded(block.count):
            shown = pick(own[i].landing == Landing.SPENT.value, 0.0, 1.0)
            rows[i].scale, rows[i].opacity = rows[i].scale * shown, rows[i].opacity * shown
