"""`speed_over_life`: a particle keeps its path, and runs along it faster or slower.

Its time on the path is the integral of the curve, so its place is still a closed form.
"""

from acecs.assets import curve_keys
from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import padded, pick
from acecs.systems.particles.curves import CurveRows, progress, ramps, ramps_in_reach, sample_curve, write_curve
from acecs.systems.particles.feature import Definition, Feature, Stage

_CREEP = 1e-6  # A stretched sprite that has stopped still needs a heading.

FEATURE = Feature("speed", lambda source: source.emitter.speed_over_life != (1,))
# A feature of its own, since time is changed before the style's drag, and the stretch after the style is written.
STRETCH = Feature("speed_stretch", lambda source: FEATURE.wanted(source) and source.emitter.stretch)
curves = FEATURE.parameters(CurveRows)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    write_curve(state, curves(state)[row], curve_keys(source.emitter.speed_over_life))


@FEATURE.stage(Stage.TIMING)
def _retime(state: State, pool: Pool, block: Block) -> None:
    if pool.is_steered:
        return  # Steering puts the factor in the velocity.
    work, particles = block.work, pool.particles[block.first]
    first, last = ramps_in_reach(state, curves(state)[block.params], block)
    for row in range(first, last + 1):
        ramp = ramps(state)[row]
        for i in padded(block.count):
            fraction, before = work[i].fraction, work[i].sample
            area = ramp.area + (fraction - ramp.start) * (ramp.value.x + ramp.change.x * progress(ramp, fraction) * 0.5)
            work[i].sample = pick(fraction >= ramp.start, area, before)
    for i in padded(block.count):
        reach = max(work[i].sample, 0.0) / particles[i].per_life
        work[i].reach, work[i].fall = reach, reach * reach


@STRETCH.stage(Stage.FORM)
def _restretch(state: State, pool: Pool, block: Block) -> None:
    if not pool.is_steered:
        sample_curve(state, curves(state)[block.params], block)
        for i in padded(block.count):
            block.rows[i].stretch *= max(block.work[i].sample, _CREEP)
