"""Particles that change course. Each tick re-aims the parabola that one is on, and so does each bounce.

In between it is evaluated like any other, so it is the same at any frame rate. The features that need this one say how
it is aimed; `particles/steering/` does the aiming.
"""

from acecs.components.tables.evaluation import Block
from acecs.components.tables.fields import Landing
from acecs.components.tables.particles import Birth, Particle, Pool, Trajectory
from acecs.components.tables.state import State
from acecs.jit import Columnar, Float3, Vec, f32, i32, inline, padded, struct, u64
from acecs.systems.emitters.groups import to_world
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import style, trajectory


@struct
class Leg(Columnar):
    """The stretch of path that a particle's start, velocity and pull describe. Times are ages."""

    since: f32
    until: f32
    due: f32  # When something next happens to it.
    landing: i32
    end_velocity: Float3  # In world axes; see `Path.velocity`.
    size: f32  # Of the effect at its birth; negative until its first leg.


FEATURE = Feature("steering", lambda source: False, needs=[trajectory.FEATURE])
STEERED = FEATURE.bit
legs, drags = FEATURE.column(Leg), FEATURE.parameters(f32)
groups = FEATURE.parameters(int)  # A mask of the colliders and forces that it meets.


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    drags(state)[row] = source.emitter.drag
    groups(state)[row] = sum(1 << group for group in set(source.emitter.groups)) or -1
    style.leave_drag(state, row)


@FEATURE.stage(Stage.BIRTH)
def _begin(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    leg = legs(pool)[birth.index]
    leg.since = leg.until = leg.due = 0.0
    leg.landing, leg.size = Landing.TICK, -1.0 - state.emitters[birth.emitter].size
    state.scratch.steering.count |= birth.time < state.clock.now


@FEATURE.stage(Stage.TIMING)
def _time_legs(state: State, pool: Pool, block: Block) -> None:
    own, work = legs(pool)[block.first], block.work
    for i in padded(block.count):
        reach = max(min(work[i].age, own[i].until) - own[i].since, 0.0)
        work[i].reach, work[i].fall = reach, reach * reach


@inline
def stored_motion(particle: Particle, path: Trajectory, elapsed: f32) -> tuple[Vec, Vec]:
    """Its offset and velocity so long into its leg, in the frame that it is stored in."""
    offset = particle.start + (particle.velocity + path.pull * elapsed) * elapsed
    return offset, particle.velocity + path.pull * (elapsed + elapsed)


@inline
def motion_at(state: State, pool: Pool, index: int, age: f32) -> tuple[Vec, Vec]:
    """A particle's offset from its group's home, and its velocity, at an age on its present leg."""
    group, elapsed = state.groups[pool.groups[index]], age - legs(pool)[index].since
    offset, velocity = stored_motion(pool.particles[index], trajectory.trajectories(pool)[index], elapsed)
    return to_world(group, offset), to_world(group, velocity)
