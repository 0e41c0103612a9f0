"""Drawing a trajectory: the acceleration and the two ramps (rules E1, E3 and E6)."""

from acecs.components.tables.content import EmitterParams, RandomVector
from acecs.components.tables.particles import EmitterRow, Trajectory
from acecs.components.tables.state import State
from acecs.jit import ONE32, ZERO32, Float3, Vec, dot, f32, float2, float3, inline, rotate, u64
from acecs.systems.core.rng import Draw, signed, uniform


@inline
def draw_vector(ranged: RandomVector, emitter: EmitterRow, key: u64, draw: int, vector: Float3) -> Vec:
    """`vector` times a factor from the range, in world axes."""
    drawn = vector * (ranged.low + uniform(key, draw) * ranged.span)
    return rotate(emitter.rotation, drawn) if ranged.local else drawn


@inline
def mirror_image(emitter: EmitterRow, vector: Float3) -> Vec:
    """Across the parent's X."""
    normal = rotate(emitter.rotation, float3(1.0, 0.0, 0.0))
    return vector - normal * (2 * dot(vector, normal))


@inline
def _draw_scales(params: EmitterParams, key: u64) -> tuple[float, float]:
    jitter = signed(key, Draw.START_SCALE)
    factor = ONE32 + jitter * params.scale_jitter
    start = (params.start_scale + jitter * params.scale_rand) * factor
    final = (params.final_scale + signed(key, Draw.FINAL_SCALE) * params.scale_rand) * factor
    return min(max(start, params.min_scale), params.max_scale), min(max(final, params.min_scale), params.max_scale)


@inline
def _draw_translucencies(params: EmitterParams, key: u64) -> tuple[float, float]:
    start = params.start_trans + signed(key, Draw.START_TRANS) * params.trans_rand
    final = params.final_trans + signed(key, Draw.FINAL_TRANS) * params.trans_rand
    return min(max(start, ZERO32), ONE32), min(max(final, ZERO32), ONE32)


@inline
def draw_ramps(params: EmitterParams, key: u64) -> tuple[Vec, Vec]:
    """Scale and opacity at birth, and their change over a life, before the effect's size."""
    start_scale, final_scale = _draw_scales(params, key)
    start_trans, final_trans = _draw_translucencies(params, key)
    look = float2(start_scale, ONE32 - start_trans)
    return look, float2(final_scale, ONE32 - final_trans) - look


@inline
def draw_trajectory(state: State, emitter: EmitterRow, key: u64, size: f32, trajectory: Trajectory) -> None:
    params = state.content.params[emitter.params]
    pull = draw_vector(params.pull, emitter, key, Draw.B, params.pull.vector) * size
    if emitter.mirrored:
        pull = mirror_image(emitter, pull) if params.pull.local else pull * float3(-1.0, 1.0, 1.0)
    look, change = draw_ramps(params, key)
    trajectory.pull, trajectory.look, trajectory.change = pull, look * float2(size, 1.0), change * float2(size, 1.0)
