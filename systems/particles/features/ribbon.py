"""`ribbon`: each particle notes its turn among its emitter's, and the way back to the one before."""

from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Columnar, Float3, f32, float3, i32, struct, u64
from acecs.systems.emitters.groups import resting_home
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import strip


@struct
class Link(Columnar):
    parent: u64  # A child emitter draws a ribbon for each particle that starts it. This is its key, or 0.
    number: int  # Among that ribbon's births.
    strand: i32
    gap: f32  # Seconds since the birth before it on its strand, or 0.
    back: Float3  # To that particle, so that the ribbon can still reach towards it once it has died.


FEATURE = Feature("ribbon", lambda source: source.emitter.ribbon, needs=[strip.FEATURE], hides_sprites=True)
from_anchor, links = FEATURE.parameters(i32), FEATURE.column(Link)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    plain, params = source.emitter, state.content.params[row]
    from_anchor(state)[row] = plain.shape in ("point", "sphere") and not (plain.radius or plain.spiral)
    if params.flows:  # It begins where its emitter does, not an interval later.
        params.initial_particles = max(params.initial_particles, 1)


@FEATURE.stage(Stage.BIRTH)
def _number(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    link = links(pool)[birth.index]
    link.parent, link.number, link.strand, link.gap, link.back = 0, 0, 0, 0.0, float3(0.0, 0.0, 0.0)
    if birth.place:
        link.parent, link.number = state.scratch.steering.places[birth.place].key, birth.number


@FEATURE.stage(Stage.BORN)
def _link(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    emitter, particle, link = state.emitters[birth.emitter], pool.particles[birth.index], links(pool)[birth.index]
    if link.parent:
        return
    latest, place = emitter.ribbon, resting_home(state, state.groups[emitter.group]) + particle.start
    time = (emitter.frozen_epoch if emitter.frozen else state.clock.epoch) + particle.born - emitter.created
    link.number, link.strand = latest.births, latest.strand
    link.gap = max(time - latest.time, 0.0) if latest.is_joined else 0.0
    link.back = latest.place - place + particle.velocity * link.gap
    latest.births, latest.is_joined, latest.place, latest.time = latest.births + 1, True, place, time
