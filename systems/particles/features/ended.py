"""`events`: each particle reports its end. It is steered, since only those end at their exact times."""

from acecs.components.tables.fields import Landing
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import EventType, State
from acecs.jit import Columnar, f32, routine, struct, u64
from acecs.systems.core.event_queue import post
from acecs.systems.particles.feature import Feature, Stage
from acecs.systems.particles.features import collide, steering


@struct
class Identity(Columnar):
    number: int  # Among its emitter's births.


FEATURE = Feature("events", lambda source: source.emitter.events, needs=[steering.FEATURE])
REPORTS = FEATURE.bit
identities = FEATURE.column(Identity)


@FEATURE.stage(Stage.BIRTH)
def _number(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    identities(pool)[birth.index].number = birth.number


@routine
def report_end(state: State, pool: Pool, index: int, age: f32, landing: int) -> None:
    """`landing` is what has ended it: a hit, an arrival, or else its age."""
    emitter, (offset, velocity) = state.emitters[pool.owners[index]], steering.motion_at(state, pool, index, age)
    position = state.groups[pool.groups[index]].home + offset
    event = post(state, state.objects[emitter.object], EventType.PARTICLE_ENDED, emitter.params, position)
    event.time, event.velocity = state.clock.epoch + pool.particles[index].born + age, velocity
    event.ending, event.emitted = landing, identities(pool)[index].number
    if landing == Landing.HIT:
        event.serial = collide.hits(pool)[index].entity
