"""Retail's Explode: a random direction, weighted by `c` (rules E1 and E3)."""

from acecs.assets import Motion
from acecs.components.tables.content import RandomVector
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import dot, float3, u64
from acecs.systems.core.frames import circle, unit
from acecs.systems.core.rng import Draw, signed
from acecs.systems.emitters.trajectories import draw_vector
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.retail import law_of, write_vector

FEATURE = Feature("explode", lambda source: law_of(source.emitter) == Motion.Explode)
weights = FEATURE.parameters(RandomVector)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    write_vector(weights(state)[row], source.emitter, "c")


@FEATURE.stage(Stage.BIRTH)
def _scatter(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    a, weight = birth.velocity, weights(state)[birth.params]
    c = draw_vector(weight, state.emitters[birth.emitter], key, Draw.C, weight.vector)
    first = Draw.HEADING - (dot(birth.outward, birth.outward) == 0)  # With no offset, its length was not drawn.
    bearing, elevation = circle(signed(key, first) / 2), circle(signed(key, first + 1) / 2)
    birth.velocity = unit(c * (bearing * elevation.x + float3(0.0, 0.0, elevation.y))) * a.x + float3(0.0, 0.0, a.z)
