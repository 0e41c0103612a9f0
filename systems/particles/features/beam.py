"""`beam`: each particle is a strip to the target, along which the curves of colour and width run."""

from acecs.assets import curve_keys
from acecs.components.tables.state import State
from acecs.jit import Struct, f32, i32, struct
from acecs.systems.particles.curves import CurveRows, color_curves, write_curve
from acecs.systems.particles.feature import Definition, Feature
from acecs.systems.particles.features import strip


@struct
class BeamParams(Struct):
    jitter: f32
    segments: i32
    colors: CurveRows  # These three run along it.
    alpha: CurveRows
    width: CurveRows
    flat: bool


FEATURE = Feature("beam", lambda source: source.emitter.beam, needs=[strip.FEATURE], hides_sprites=True)
parameters = FEATURE.parameters(BeamParams)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    params, plain = parameters(state)[row], source.emitter
    assert plain.beam is not None
    params.jitter, params.segments, params.flat = plain.beam.jitter, plain.beam.segments, plain.flat
    *rgb, alpha = color_curves(plain)
    write_curve(state, params.colors, *rgb)
    write_curve(state, params.alpha, alpha)
    write_curve(state, params.width, curve_keys(plain.width_over_life) if plain.width_over_life != (1,) else [])
