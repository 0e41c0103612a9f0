"""What ribbons, tails and beams have in common. They are drawn by `strips/`, in the folder above."""

from typing import Any

import numpy as np

from acecs.assets.definitions.meshes import surfaces_of
from acecs.components.tables.particles import BLOCK, Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Struct, f32, struct, u64
from acecs.systems.particles.feature import Definition, Feature, Stage
from acecs.systems.particles.features import style

_MIDDLE = 0.5  # Of a texture.


@struct
class StripParams(Struct):
    width: f32  # Metres, at a scale of 1.
    first_u: f32
    u_per_strip: f32
    u_per_metre: f32


FEATURE = Feature("strip", lambda source: False, needs=[style.FEATURE])
parameters, keys = FEATURE.parameters(StripParams), FEATURE.column(u64)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    work = state.scratch.strip_work
    tables: list[Any] = [*work.block.children(), *work.target.children()]
    for table in tables:
        table.extend(BLOCK - table.count)
    work.points.grow(BLOCK)
    params, surfaces = parameters(state)[row], surfaces_of(source.mesh)
    if not surfaces:
        return
    length, _, params.width = np.ptp(surfaces[0].vertices, axis=0)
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
    keys(pool)[birth.index] = key
