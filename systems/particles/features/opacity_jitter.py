"""`opacity_jitter`: each particle's opacity is multiplied by a factor of its own."""

from enum import IntEnum

from acecs.components.tables.particles import Birth, Block, Pool, Target
from acecs.components.tables.state import State
from acecs.jit import ONE32, ZERO32, f32, u64
from acecs.systems.core.rng import signed
from acecs.systems.particles.feature import Definition, Feature, Stage


class Draws(IntEnum):
    FACTOR = 0


FEATURE = Feature("opacity_jitter", lambda source: source.emitter.opacity_jitter, draws=Draws, only_tints=True)
jitters, factors = FEATURE.parameters(f32), FEATURE.column(f32)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    jitters(state)[row] = source.emitter.opacity_jitter


@FEATURE.stage(Stage.BIRTH)
def _draw(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    factors(pool)[birth.index] = ONE32 + signed(key, Draws.FACTOR) * jitters(state)[birth.params]


@FEATURE.stage(Stage.LOOK)
def _fade(state: State, pool: Pool, block: Block, target: Target) -> None:
    for i in range(block.count):
        instance = target.instances[block.row + i]
        instance.translucency = max(ONE32 - (ONE32 - instance.translucency) * factors(pool)[block.first + i], ZERO32)
