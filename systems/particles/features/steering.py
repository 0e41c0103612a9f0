"""Particles that change course. Each tick re-aims the parabola that one is on, and so does each bounce.

In between it is evaluated like any other, so it is the same at any frame rate. The features that need this one say how
it is aimed; `particles/steering/` does the aiming.
"""

from acecs.components.tables.fields import Landing
from acecs.components.tables.particles import BLOCK, Birth, Block, Pool, Target
from acecs.components.tables.state import State
from acecs.jit import ZERO32, Float3, Struct, Vec, f32, i32, inline, prefetch, struct, u64
from acecs.systems.emitters.groups import to_world
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import style, trajectory


@struct
class Leg(Struct):
    """The stretch of path that a particle's start, velocity and pull describe. Times are ages."""

    since: f32
    until: f32
    due: f32  # When something next happens to it.
    landing: i32
    end_velocity: Float3  # In world axes; see `Flight.velocity`.
    size: f32  # Of the effect at its birth; negative until its first leg.


FEATURE = Feature("steering", lambda source: False, needs=[trajectory.FEATURE])
STEERED = FEATURE.bit
legs, drags = FEATURE.column(Leg), FEATURE.parameters(f32)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    drags(state)[row] = source.emitter.drag
    style.leave_drag(state, row)


@FEATURE.stage(Stage.BIRTH)
def _begin(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    leg = legs(pool)[birth.index]
    leg.since = leg.until = leg.due = 0.0
    leg.landing, leg.size = Landing.TICK, -1.0 - state.emitters[birth.emitter].size
    state.scratch.steering.count |= birth.time < state.clock.now


@FEATURE.stage(Stage.TIMING)
def _time_legs(state: State, pool: Pool, block: Block, target: Target) -> None:
    for i in range(block.count):
        prefetch(legs(pool), block.first + i + BLOCK, 0)
        leg = legs(pool)[block.first + i]
        block.reaches[i] = block.leans[i] = max(min(block.ages[i], leg.until) - leg.since, ZERO32)


@inline
def motion_at(state: State, pool: Pool, index: int, age: f32) -> tuple[Vec, Vec]:
    """A particle's offset from its group's home, and its velocity, at an age on its present leg."""
    particle, group = pool.particles[index], state.groups[pool.groups[index]]
    elapsed, pull = age - legs(pool)[index].since, trajectory.trajectories(pool)[index].pull
    offset = particle.start.xyz + (particle.velocity.xyz + pull * elapsed) * elapsed
    return to_world(group, offset), to_world(group, particle.velocity.xyz + pull * (elapsed + elapsed))
