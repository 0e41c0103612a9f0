"""What ribbons, tails and beams have in common. They are drawn by `strips/`, in the folder above."""

import math

import numpy as np

from acecs.assets.definitions.curves import curve_keys
from acecs.assets.definitions.emitters import EmitterDef
from acecs.assets.definitions.meshes import Mesh, surfaces_of
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Columnar, Struct, f32, struct, u64
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import style


@struct
class StripParams(Struct):
    length: f32  # Of its mesh, in metres, as is
    width: f32
    widening: f32  # The most that its curves and jitters multiply the width by.
    repeats: bool
    is_tail: bool
    is_textured: bool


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


def measure(mesh: Mesh) -> tuple[float, float]:
    """The length and width that a mesh gives a strip."""
    surfaces = surfaces_of(mesh)
    length, _, width = np.ptp(surfaces[0].vertices, axis=0) if surfaces else (0.0, 0.0, 0.0)
    return float(length), float(width)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    params, surfaces = parameters(state)[row], surfaces_of(source.mesh)
    params.length, params.width = measure(source.mesh)
    params.widening, params.is_tail = _most_widening(source.emitter), bool(source.emitter.tail)
    if surfaces:
        params.repeats, params.is_textured = surfaces[0].repeat, bool(surfaces[0].texture)


@FEATURE.stage(Stage.BIRTH)
def _keep_key(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    keys(pool)[birth.index].key = key
