"""`seek`: a particle homes in on the target, and dies there."""

from acecs.components.tables.fields import Aiming, Landing
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import ZERO32, as_f32, choose, dot, f32, float3, length, padded, routine
from acecs.systems.core.roots import first_root
from acecs.systems.emitters.targets import aims_at_entity
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import steering

_REACH = 0.25  # Metres by which it may miss.

FEATURE = Feature("seek", lambda source: source.emitter.seek, needs=[steering.FEATURE])
accelerations = FEATURE.parameters(f32)
homings = FEATURE.parameters(f32)  # Sideways speed falls this many times faster than the time left.


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    accelerations(state)[row], homings(state)[row] = source.emitter.seek, source.emitter.homing


@routine
def _find_targets(state: State, pool: Pool, aiming: Aiming) -> None:
    """Give each path the way to its target, and that one's velocity. With no target, its reach is negative."""
    for i in range(aiming.count):
        path, aim = aiming.paths[i], state.emitters[pool.owners[aiming.first + i]].aim
        velocity = aim.velocity * (1.0 if aims_at_entity(state, aim) else 0.0)
        since = min(max(path.time - state.clock.tick * state.tick_length, 0.0), state.tick_length)
        path.way, path.target_velocity = aim.position - path.home - path.position + velocity * since, velocity
        path.reach = _REACH * path.size if aim.is_set else -1.0


@FEATURE.stage(Stage.FORCE)
def _home_in(state: State, pool: Pool, aiming: Aiming) -> None:
    _find_targets(state, pool, aiming)
    strength, homing = accelerations(state)[aiming.params], homings(state)[aiming.params]
    least_time = as_f32(max(homing, 1.0) * state.tick_length)
    for i in padded(aiming.count):
        path = aiming.paths[i]
        distance, acceleration = length(path.way), strength * path.size
        heading, velocity = path.way * (1.0 / distance), path.velocity - path.target_velocity
        closing = dot(velocity, heading)
        time_left = max(as_f32(first_root(distance, -closing, acceleration * -0.5)), least_time)
        push = heading * acceleration - (velocity - heading * closing) * (homing / time_left)
        path.acceleration += choose((path.reach >= 0.0) & (distance > 0.0), push, float3(0.0, 0.0, 0.0))


@FEATURE.stage(Stage.PATH)
def _arrive(state: State, pool: Pool, aiming: Aiming) -> None:
    for i in padded(aiming.count):
        path = aiming.paths[i]
        way, launch, pull, square = path.way, path.launch - path.target_velocity, path.pull, dot(path.way, path.way)
        time = as_f32(first_root(square, -dot(launch, way), -dot(pull, way))) if square > 0.0 else ZERO32
        arrives = (time <= path.lasts) & (length(way - (launch + pull * time) * time) <= path.reach)
        lasts, landing = path.lasts, path.landing
        path.lasts, path.landing = time if arrives else lasts, Landing.ARRIVAL.value if arrives else landing
