"""What a parent particle looks like as it starts a child that has `inherit`."""

from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import f32, inline, routine
from acecs.systems.emitters.pools import pool_time
from acecs.systems.particles.evaluation import evaluate_colors, evaluate_forms
from acecs.systems.particles.features import follow, mirror, tint
from acecs.systems.particles.features.inherit_looks import INHERITS
from acecs.systems.particles.features.steering import legs

_OF_THE_PLAY = tint.FEATURE.bit | mirror.FEATURE.bit | follow.FOLLOWS  # The child has its play's already.
_LANES = 8  # A padded loop that begins at a multiple of this stays within its block.


@routine
def _evaluate(state: State, pool: Pool, index: int, age: f32) -> None:
    """No other thread may be at work, since the pool is changed for a moment."""
    block, particle, lane = state.scratch.steering.aiming[0].block, pool.particles[index], index % _LANES
    block.first, block.count, block.params = index - lane, lane + 1, state.groups[pool.groups[index]].params
    features, born = pool.features, particle.born
    pool.features, particle.born = features & ~_OF_THE_PLAY, pool_time(state, pool) - age
    evaluate_forms(state, pool, block)
    evaluate_colors(state, pool, block)
    pool.features, particle.born = features, born
    looks, row, size = state.scratch.steering.looks, block.rows[lane], legs(pool)[index].size
    size = max(size, -1.0 - size)
    looks.color, looks.roll, looks.frame = row.color, row.roll, row.frame
    looks.scale = row.scale / size if size > 0 else 0.0


@inline
def note_looks(state: State, pool: Pool, index: int, age: f32, child: int) -> None:
    """For the next place that is added."""
    if child > 0 and state.content.params[state.emitters[child].params].features & INHERITS:
        _evaluate(state, pool, index, age)
