"""`speed_over_life`: a particle keeps its path, and runs along it faster or slower.

Its time on the path is the integral of the curve, so its place is still a closed form.
"""

import numpy as np

from acecs.assets import curve_keys
from acecs.components.tables.particles import Block, Pool, Target
from acecs.components.tables.state import State
from acecs.jit import ZERO32, f32, i32, inline
from acecs.systems.particles.curves import key_at, write_keys
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features.steering import STEERED

_CREEP = 1e-6  # A stretched sprite that has stopped still needs a heading.

FEATURE = Feature("speed", lambda source: source.emitter.speed_over_life != (1,))
# A feature of its own, since time is changed before the style's drag, and the stretch after the style is written.
STRETCH = Feature("speed_stretch", lambda source: FEATURE.wanted(source) and source.emitter.stretch)
guides = FEATURE.parameters(i32)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    """A key's `look` is the speed, then the constant that joins its stretch of the integral to the one before."""
    first = state.content.keys.count
    guides(state)[row] = write_keys(state, [[], [], [], [], curve_keys(source.emitter.speed_over_life), []])
    keys = state.content.keys.used[first:]
    ends, bases, slopes = keys["until"].astype(float), keys["look"][:, 0], keys["look_slope"][:, 0]
    at_start, at_end = (at * (bases + slopes * at / 2) for at in (np.append(0.0, ends[:-1]), ends))
    keys["look"][:, 1] = np.cumsum(at_end - at_start) - at_end


@inline
def speed_factor(state: State, params: int, fraction: f32) -> f32:
    """How fast time runs along the path, for a definition that has this feature."""
    key = key_at(state, guides(state)[params], fraction)
    factor: f32 = key.look.x + key.look_slope.x * fraction
    return factor


@FEATURE.stage(Stage.TIMING)
def _retime(state: State, pool: Pool, block: Block, target: Target) -> None:
    for i in range(block.count):
        index, fraction = block.first + i, max(block.fractions[i], ZERO32)
        key = key_at(state, guides(state)[state.groups[pool.groups[index]].params], fraction)
        lives = key.look.y + fraction * (key.look.x + key.look_slope.x * fraction * 0.5)
        block.reaches[i] = block.leans[i] = max(lives, 0.0) / pool.particles[index].velocity.w


@STRETCH.stage(Stage.LOOK)
def _restretch(state: State, pool: Pool, block: Block, target: Target) -> None:
    for i in range(0 if pool.features & STEERED else block.count):  # Steering puts the factor in the velocity.
        factor = speed_factor(state, state.groups[pool.groups[block.first + i]].params, block.fractions[i])
        target.styles[block.row + i].stretch *= max(factor, _CREEP)
