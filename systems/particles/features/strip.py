"""What ribbons, tails and beams have in common. They are drawn by `strips/`, in the folder above."""

import math

import numpy as np

from acecs.assets.definitions.curves import curve_keys
from acecs.assets.definitions.emitters import EmitterDef
from acecs.assets.definitions.meshes import surfaces_of
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Columnar, Struct, f32, struct, u64
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import style

_MIDDLE = 0.5  # Of a texture.


@struct
class StripParams(Struct):
    width: f32  # Metres, at a scale of 1.
    first_u: f32
    u_per_strip: f32
    u_per_metre: f32
    widest: f32  # Metres, at an effect's size of 1.


@struct
class StripKey(Columnar):
    key: u64


FEATURE = Feature("strip", lambda source: False, needs=[style.FEATURE])
parameters, keys = FEATURE.parameters(StripParams), FEATURE.column(StripKey)


def _most_widening(plain: EmitterDef) -> float:
    curves = (
        max(abs(value) for _, value in curve_keys(each)) for each in (plain.scale_over_life, plain.width_over_life)
    )
    drawn = max(1.0, *(max(each.scale or (1,)) for each in (plain.at_birth, plain.at_death) if each), 0.0)
    return math.prod(curves) * drawn * (1 + abs(plain.scale_jitter))


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    params, surfaces = parameters(state)[row], surfaces_of(source.mesh)
    if not surfaces:
        return
    length, _, params.width = np.ptp(surfaces[0].vertices, axis=0)
    params.widest = params.width * _most_widening(source.emitter)
    if surfaces[0].repeat and length:
        params.u_per_metre = 1 / length
    elif source.emitter.tail:  # It comes out of the middle of its sprite.
        params.first_u = params.u_per_strip = _MIDDLE
    elif surfaces[0].texture:
        params.u_per_strip = 1.0
    else:  # A cut through the soft dot makes a soft line.
        params.first_u = _MIDDLE


@FEATURE.stage(Stage.BIRTH)
def _keep_key(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    keys(pool)[birth.index].key = key
