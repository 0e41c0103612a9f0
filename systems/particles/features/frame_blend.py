"""`frame_blend`: how far each particle has faded into the next frame of its flipbook."""

from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import as_f32, as_i32, f32, padded
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import style

_MOST_FRAMES = float(1 << 24)  # Beyond it, a float32 has no fraction.


def _blends(source: Definition) -> bool:
    plain = source.emitter
    plays = plain.frame_rate > 0 or not plain.random_frame
    return source.mesh.frame_blend and source.mesh.frame_count > 1 and plays and not plain.retail


FEATURE = Feature("frame_blend", _blends, needs=[style.FEATURE])
last_frames, mixes = FEATURE.parameters(f32), FEATURE.output("frame_mix", default=0.0)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    """One that plays once does not fade back into its first frame."""
    last_frames(state)[row] = _MOST_FRAMES if source.emitter.frame_rate else source.mesh.frame_count - 1


@FEATURE.stage(Stage.COLOR)
def _mix(state: State, pool: Pool, block: Block) -> None:
    last = last_frames(state)[block.params]
    for i in padded(block.count):
        frame = min(block.rows[i].frame, last)
        mixes(block)[i].value = frame - as_f32(as_i32(frame))
