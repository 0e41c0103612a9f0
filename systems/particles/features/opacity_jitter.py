"""`opacity_jitter`: each particle's opacity is multiplied by a factor of its own."""

from enum import IntEnum

from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import ONE32, f32, padded, u64
from acecs.systems.core.rng import signed
from acecs.systems.particles.feature import Definition, Feature, Stage


class Draws(IntEnum):
    FACTOR = 0


FEATURE = Feature("opacity_jitter", lambda source: source.emitter.opacity_jitter, draws=Draws)
jitters, factors = FEATURE.parameters(f32), FEATURE.column(f32)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    jitters(state)[row] = source.emitter.opacity_jitter


@FEATURE.stage(Stage.BIRTH)
def _draw(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    factors(pool)[birth.index] = ONE32 + signed(key, Draws.FACTOR) * jitters(state)[birth.params]


@FEATURE.stage(Stage.COLOR)
def _fade(state: State, pool: Pool, block: Block) -> None:
    for i in padded(block.count):
        block.rows[i].opacity = min(block.rows[i].opacity * factors(pool)[block.first + i], 1.0)
