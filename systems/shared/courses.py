"""Drawing a course: the acceleration and the two ramps (rules E1, E3 and E6)."""

from acecs.components.content import Ranged, Recipe
from acecs.components.jit import ONE32, ZERO32, Vec, Vec3f, inline, rotate, u64, vec2f
from acecs.components.particles import Course, EmitterRow
from acecs.components.state import State
from acecs.systems.shared.dice import Draw, signed, uniform


@inline
def draw_vector(state: State, ranged: Ranged, emitter: EmitterRow, dice: u64, draw: int, vector: Vec3f) -> Vec:
    """`vector` times a factor from the range, in world axes."""
    drawn = vector * (ranged.low + uniform(state, dice, draw) * ranged.span)
    return rotate(emitter.rotation, drawn) if ranged.local else drawn


@inline
def _draw_scales(state: State, recipe: Recipe, dice: u64) -> tuple[float, float]:
    jitter = signed(state, dice, Draw.START_SCALE)
    factor = ONE32 + jitter * recipe.scale_jitter
    start = (recipe.start_scale + jitter * recipe.scale_rand) * factor
    final = (recipe.final_scale + signed(state, dice, Draw.FINAL_SCALE) * recipe.scale_rand) * factor
    return min(max(start, recipe.min_scale), recipe.max_scale), min(max(final, recipe.min_scale), recipe.max_scale)


@inline
def _draw_translucencies(state: State, recipe: Recipe, dice: u64) -> tuple[float, float]:
    start = recipe.start_trans + signed(state, dice, Draw.START_TRANS) * recipe.trans_rand
    final = recipe.final_trans + signed(state, dice, Draw.FINAL_TRANS) * recipe.trans_rand
    return min(max(start, ZERO32), ONE32), min(max(final, ZERO32), ONE32)


@inline
def draw_course(state: State, emitter: EmitterRow, dice: u64, course: Course) -> None:
    recipe = state.recipes[emitter.recipe]
    course.pull = draw_vector(state, recipe.pull, emitter, dice, Draw.B, recipe.pull.vector) * emitter.size
    start_scale, final_scale = _draw_scales(state, recipe, dice)
    start_trans, final_trans = _draw_translucencies(state, recipe, dice)
    course.look = vec2f(start_scale * emitter.size, start_trans)
    course.change = vec2f(final_scale * emitter.size, final_trans) - course.look
