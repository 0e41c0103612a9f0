"""Evaluation: works out a block of particles at the exact time of the frame (rules E3 to E6 and E17).

Each step is a plain loop over the block's columns. All its particles have one definition, so parameters are constants.
"""

from collections.abc import Callable

from acecs.components.tables.evaluation import OUTPUTS, Block, Evaluated, Working
from acecs.components.tables.particles import GROUPS_SLOT, OWNERS_SLOT, Particle, Pool
from acecs.components.tables.state import State
from acecs.jit import (
    BLOCK,
    CACHE_LINE,
    Float4,
    Vec,
    f32,
    float2,
    float3,
    float4,
    inline,
    padded,
    prefetch_far,
    routine,
    table_at,
    vectorized,
)
from acecs.systems.emitters.pools import pool_time
from acecs.systems.emitters.trajectories import draw_ramps
from acecs.systems.particles.curves import note_fractions
from acecs.systems.particles.feature import DECLARED_OUTPUTS, Stage, block_stage, mask_of
from acecs.systems.particles.features import FEATURES, speed, trajectory
from acecs.systems.particles.features.style import STYLED
from acecs.systems.particles.features.trajectory import OWN_TRAJECTORY, trajectories_of
from acecs.systems.particles.staging import slots_of

_run_timing_stages, _run_form_stages = block_stage(FEATURES, Stage.TIMING), block_stage(FEATURES, Stage.FORM)
_run_color_stages = block_stage(FEATURES, Stage.COLOR)
_SAMPLES_CURVES = STYLED | speed.FEATURE.bit
_TIMED = mask_of(FEATURES, Stage.TIMING)
_READERS = [each for each in FEATURES if each.stages.keys() & {Stage.TIMING, Stage.FORM, Stage.COLOR}]
_EVALUATED_SLOTS = GROUPS_SLOT | OWNERS_SLOT | slots_of(*_READERS, trajectory.FEATURE)
_PARTS = 2  # In which a block is fetched. With more at once, the processor drops some.
OUTPUT_DEFAULTS = (*(float(each.default) for each in DECLARED_OUTPUTS), *[0.0] * OUTPUTS)[:OUTPUTS]


@inline
def open_block(block: Block, pool: Pool, number: int) -> None:
    """`forget_definition` must come between a change of pool, or of frame, and this."""
    header = pool.blocks[number]
    block.first, block.count, block.params, block.is_sized = (
        number * BLOCK,
        header.count,
        header.params,
        header.is_sized,
    )


@inline
def forget_definition(block: Block) -> None:
    block.shared_by = 0


@routine
def _fetch_ahead(pool: Pool, block: Block, part: int) -> None:
    """Start to load a part of the next block's lesser tables. Columns are too short for the processor to foresee."""
    for slot in range(pool.columns.count if block.first + BLOCK < pool.blocks.count * BLOCK else 0):
        if _EVALUATED_SLOTS >> slot & 1 and pool.columns[slot]:
            table = table_at(pool.columns[slot])
            size = table.row_size * (BLOCK // _PARTS)
            start = (block.first + BLOCK) * table.row_size + part * size
            for offset in range(start, start + size, CACHE_LINE):
                prefetch_far(table, 0, offset)


@inline
def _find_age(particle: Particle, work: Working, now: f32) -> f32:
    age = max(now - particle.born, 0.0)  # Rounding may put a birth just ahead of now.
    work.age, work.fraction = age, min(age * particle.per_life, 1.0)
    return age


@vectorized
def _find_ages(pool: Pool, block: Block, now: f32) -> None:
    particles, work = pool.particles[block.first], block.work
    for i in padded(block.count):
        age = _find_age(particles[i], work[i], now)
        work[i].reach, work[i].fall = age, age * age
    if pool.features & _SAMPLES_CURVES:
        note_fractions(block)


@vectorized
def _share_trajectory(state: State, pool: Pool, block: Block) -> None:
    """Give the rows that of their definition, at their effects' sizes."""
    params, shared = state.content.params[block.params], block.shared
    pull = params.pull.vector * float3(-1.0 if pool.is_mirrored else 1.0, 1.0, 1.0) * params.pull.low
    look, change = draw_ramps(params, 0)  # No draw can change them.
    for i in range(BLOCK):
        shared[i].pull, shared[i].look, shared[i].change = pull, look, change
    for i in range(block.count if block.is_sized else 0):
        size = state.groups[pool.groups[block.first + i]].size
        shared[i].pull, shared[i].look, shared[i].change = (
            pull * size,
            look * float2(size, 1.0),
            change * float2(size, 1.0),
        )
    block.shared_by = 0 if block.is_sized else block.params


@inline
def _place_rows(pool: Pool, block: Block, now: f32, is_timed: bool, is_shared: bool) -> None:
    """It is given constants, so that each of its copies reads no more than it must."""
    particles, paths = pool.particles[block.first], trajectories_of(pool, block)
    pull, look, change = paths.pull, paths.look, paths.change
    for i in padded(block.count):
        particle, row, work = particles[i], block.rows[i], block.work[i]
        if not is_shared:
            pull, look, change = paths[i].pull, paths[i].look, paths[i].change
        reach = work.reach if is_timed else _find_age(particle, work, now)
        row.position = particle.start + particle.velocity * reach + pull * (work.fall if is_timed else reach * reach)
        row.scale, row.opacity = look.x + change.x * work.fraction, look.y + change.y * work.fraction


@vectorized
def _place(pool: Pool, block: Block, now: f32) -> None:
    """The parabola and the two ramps, which every particle has. With no TIMING stage, this also finds the ages."""
    is_shared = not (pool.features & OWN_TRAJECTORY or block.is_sized)
    if pool.features & _TIMED and is_shared:
        _place_rows(pool, block, now, True, True)
    elif pool.features & _TIMED:
        _place_rows(pool, block, now, True, False)
    elif is_shared:
        _place_rows(pool, block, now, False, True)
    else:
        _place_rows(pool, block, now, False, False)


@vectorized
def _blank(pool: Pool, block: Block) -> None:
    """Put the defaults wherever an earlier block has written."""
    rows = block.rows
    for i in range(0 if block.has_blank_styles or pool.features & STYLED else BLOCK):
        rows[i].color, rows[i].frame, rows[i].roll = float3(1.0, 1.0, 1.0), 0.0, 0.0
    for i in range(0 if block.has_blank_shapes else BLOCK):
        rows[i].stretch, rows[i].width, rows[i].rotation = float3(0.0, 0.0, 0.0), 1.0, float4(1.0, 0.0, 0.0, 0.0)
    for i in range(0 if block.has_blank_outputs else BLOCK):
        row = rows[i]
        row.output_0.value, row.output_1.value, row.output_2.value, row.output_3.value = OUTPUT_DEFAULTS
    block.has_blank_styles, block.has_blank_shapes = not pool.has_styles, not pool.is_shaped
    block.has_blank_outputs = pool.outputs == 0


@routine
def evaluate_forms(state: State, pool: Pool, block: Block) -> None:
    """Fill the rows of the open block, but for what `evaluate_colors` adds."""
    now = pool_time(state, pool)
    if pool.features & _TIMED:
        _find_ages(pool, block, now)
    _fetch_ahead(pool, block, 0)
    if not pool.features & OWN_TRAJECTORY and (block.is_sized or block.shared_by != block.params):
        _share_trajectory(state, pool, block)
    _run_timing_stages(state, pool, block)
    _place(pool, block, now)
    _blank(pool, block)
    _run_form_stages(state, pool, block)
    _fetch_ahead(pool, block, 1)


@routine
def evaluate_colors(state: State, pool: Pool, block: Block) -> None:
    _run_color_stages(state, pool, block)


@inline
def outputs_of(row: Evaluated) -> Vec:
    return float4(row.output_0.value, row.output_1.value, row.output_2.value, row.output_3.value)


def output_reader(name: str) -> Callable[[Vec], float]:
    """A compiled function that picks one of a particle's outputs."""
    lane = [each.name for each in DECLARED_OUTPUTS].index(name)

    @inline
    def read(outputs: Float4) -> float:
        return (outputs.x, outputs.y, outputs.z, outputs.w)[lane]

    return read
