"""`inherit`: a particle takes some of its looks from its parent particle, or from what `World.burst` gives it."""

from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Struct, float2, joined, struct, u64
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import colors, style, trajectory


@struct
class Inherited(Struct):
    scale: bool
    rotation: bool
    frame: bool


# Two features, so that a colour alone needs no trajectory.
COLOR = Feature("inherit_color", lambda source: "color" in source.emitter.inherit, needs=[colors.FEATURE])
FEATURE = Feature(
    "inherit_looks", lambda source: set(source.emitter.inherit) - {"color"}, needs=[style.FEATURE, trajectory.FEATURE]
)
INHERITS = COLOR.bit | FEATURE.bit
parameters = FEATURE.parameters(Inherited)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    params, names = parameters(state)[row], source.emitter.inherit
    params.scale, params.rotation, params.frame = "scale" in names, "rotation" in names, "frame" in names
    if params.frame:
        style.parameters(state)[row].frames_per_life = 0.0


@COLOR.stage(Stage.BIRTH)
def _take_color(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    if birth.place:
        colors.tints(pool)[birth.index].rgba *= joined(state.scratch.steering.places[birth.place].looks.color, 1.0)


@FEATURE.stage(Stage.BIRTH)
def _take_looks(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    if not birth.place:
        return
    params, looks = parameters(state)[birth.params], state.scratch.steering.places[birth.place].looks
    ramps, sprite = trajectory.trajectories(pool)[birth.index], style.sprites(pool)[birth.index]
    if params.scale:
        ramps.look, ramps.change = ramps.look * float2(looks.scale, 1.0), ramps.change * float2(looks.scale, 1.0)
    if params.rotation:
        sprite.roll += looks.roll
    if params.frame:
        sprite.first_frame = looks.frame
