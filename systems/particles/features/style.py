"""Drag, colour, bent curves, and a sprite's frame and roll: what fills `Buffers.styles`."""

import math

from acecs.assets import EmitterDef
from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Columnar, Struct, f32, float3, padded, struct, u64
from acecs.systems.core.rng import Draw, signed, uniform
from acecs.systems.particles.curves import (
    CurveRows,
    color_curves,
    product,
    ramp_or_keys,
    sample_colors,
    sample_curve,
    write_curve,
)
from acecs.systems.particles.drag import LIGHT, dragged, lightly_dragged
from acecs.systems.particles.feature import Definition, Feature, Stage


@struct
class StyleParams(Struct):
    drag: f32
    stretch: f32
    roll: f32  # Radians.
    roll_rand: f32
    roll_rate: f32
    roll_rate_rand: f32
    first_frame_rand: f32
    frames_per_second: f32
    frames_per_life: f32
    colors: CurveRows
    scale: CurveRows
    opacity: CurveRows


@struct
class SpriteState(Columnar):
    """What a styled particle drew at birth."""

    roll: f32
    roll_rate: f32
    first_frame: f32


def _curves(plain: EmitterDef) -> list[list[tuple[float, float]]]:
    """Red, green, blue, alpha, scale and opacity; empty where a straight ramp serves."""
    channels = [[]] * 4 if plain.beam else color_curves(plain)  # A beam's colours run along it.
    return [*channels, ramp_or_keys(plain.scale_over_life)[1], ramp_or_keys(plain.opacity_over_life)[1]]


def _angles(plain: EmitterDef) -> tuple[float, ...]:
    return plain.rotation, plain.rotation_jitter, plain.spin, plain.spin_jitter


def _is_styled(source: Definition) -> bool:
    plain, frames = source.emitter, source.mesh.frame_count
    return not plain.retail and any((plain.drag, plain.stretch, frames > 1, *_angles(plain), *_curves(plain)))


FEATURE = Feature("style", _is_styled, writes_styles=True, keeps_shape=True)
STYLED = FEATURE.bit
parameters, sprites = FEATURE.parameters(StyleParams), FEATURE.column(SpriteState)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    params, plain, frames = parameters(state)[row], source.emitter, source.mesh.frame_count
    params.drag, params.stretch = plain.drag, plain.stretch
    params.roll, params.roll_rand, params.roll_rate, params.roll_rate_rand = map(math.radians, _angles(plain))
    *rgb, alpha, scale, opacity = _curves(plain)
    write_curve(state, params.colors, *rgb)
    write_curve(state, params.scale, scale)
    write_curve(state, params.opacity, product(alpha, opacity))
    if frames > 1:
        params.frames_per_second = plain.frame_rate
        params.first_frame_rand = frames if plain.random_frame else 0
        if not plain.frame_rate and not plain.random_frame:
            params.frames_per_life = frames * 0.99999  # The end of life stays on the last frame.


def leave_drag(state: State, row: int) -> None:
    """To a feature that applies it in its own way."""
    parameters(state)[row].drag = 0.0


@FEATURE.stage(Stage.BIRTH)
def _draw(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    params, sprite = parameters(state)[birth.params], sprites(pool)[birth.index]
    sprite.roll = params.roll + signed(key, Draw.ROLL) * params.roll_rand
    sprite.roll_rate = params.roll_rate + signed(key, Draw.ROLL_RATE) * params.roll_rate_rand
    sprite.first_frame = uniform(key, Draw.FIRST_FRAME) * params.first_frame_rand


@FEATURE.stage(Stage.TIMING)
def _apply_drag(state: State, pool: Pool, block: Block) -> None:
    drag, work = parameters(state)[block.params].drag, block.work
    if drag * (state.content.params[block.params].longest_life + state.tick_length) > LIGHT:
        for i in padded(block.count):
            work[i].reach, work[i].fall = dragged(drag, work[i].reach)
    elif drag > 0:
        for i in padded(block.count):
            work[i].reach, work[i].fall = lightly_dragged(drag, work[i].reach)


@FEATURE.stage(Stage.FORM)
def _scale_and_roll(state: State, pool: Pool, block: Block) -> None:
    curve, own, rows, work = parameters(state)[block.params].scale, sprites(pool)[block.first], block.rows, block.work
    for i in padded(block.count):
        rows[i].roll = own[i].roll + own[i].roll_rate * work[i].age
    if curve.count:
        sample_curve(state, curve, block)
        for i in padded(block.count):
            rows[i].scale *= work[i].sample


@FEATURE.stage(Stage.COLOR)
def _color_and_frame(state: State, pool: Pool, block: Block) -> None:
    params, own, rows, work = parameters(state)[block.params], sprites(pool)[block.first], block.rows, block.work
    for i in padded(block.count):
        rows[i].frame = (
            own[i].first_frame + params.frames_per_second * work[i].age + params.frames_per_life * work[i].fraction
        )
    if params.colors.count:
        sample_colors(state, params.colors, block)
    for i in padded(0 if params.colors.count else block.count):
        rows[i].color = float3(1.0, 1.0, 1.0)
    if params.opacity.count:
        sample_curve(state, params.opacity, block)
        for i in padded(block.count):
            rows[i].opacity = min(max(rows[i].opacity * work[i].sample, 0.0), 1.0)
