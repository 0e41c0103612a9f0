"""`light`: its particles have pools of their own, where `lights.py`, in the folder above, finds them."""

from acecs.assets import parse_color
from acecs.components.tables.state import State
from acecs.jit import Float3, Struct, f32, struct
from acecs.systems.particles.feature import Definition, Feature


@struct
class LightParams(Struct):
    color: Float3  # The mesh's.
    intensity: f32
    radius: f32


FEATURE = Feature("light", lambda source: source.emitter.light, has_own_pools=True)
parameters = FEATURE.parameters(LightParams)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    params, light = parameters(state)[row], source.emitter.light
    assert light is not None
    params.color[:] = parse_color(source.mesh.color)[:3]
    params.intensity, params.radius = light.intensity, light.radius
