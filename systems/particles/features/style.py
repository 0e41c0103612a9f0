"""Drag, colour, bent curves, and a sprite's frame and roll: what fills `Buffers.styles`."""

import math

from acecs.assets import EmitterDef
from acecs.components.tables.content import Key
from acecs.components.tables.particles import BLOCK, Birth, Block, ParticleGroup, Pool, Style, Target
from acecs.components.tables.state import State
from acecs.jit import (
    Float2,
    Struct,
    Vec,
    f32,
    float2,
    i32,
    inline,
    least,
    most,
    prefetch,
    read_four,
    struct,
    u64,
    write_four,
)
from acecs.systems.core.rng import Draw, signed, uniform
from acecs.systems.particles.curves import color_curves, guided_row, is_crowded, ramp_or_keys, row_from, write_keys
from acecs.systems.particles.drag import dragged_with, exp_tail
from acecs.systems.particles.feature import Definition, Feature, Stage

_DRAGGED, _CROWDED = 1, 2


@struct
class StyleParams(Struct):
    fills_cache_lines = True

    drag: f32
    stretch: f32
    roll: f32  # Radians.
    roll_rand: f32
    roll_rate: f32
    roll_rate_rand: f32
    first_frame_rand: f32
    frames_per_second: f32
    frames_per_life: f32
    first_guide: i32
    needs: i32  # The passes that not all particles need.
    most_scale: f32  # Of its curve.


@struct
class SpriteState(Struct):
    """What a styled particle drew at birth."""

    roll: f32
    roll_rate: f32
    first_frame: f32
    params: i32  # Its group has this too, but one fetch further off.


def _curves(plain: EmitterDef) -> list[list[tuple[float, float]]]:
    """Red, green, blue, alpha, scale and opacity; empty where a straight ramp serves."""
    channels = [[]] * 4 if plain.beam else color_curves(plain)  # A beam's colours run along it.
    return [*channels, ramp_or_keys(plain.scale_over_life)[1], ramp_or_keys(plain.opacity_over_life)[1]]


def _angles(plain: EmitterDef) -> tuple[float, ...]:
    return plain.rotation, plain.rotation_jitter, plain.spin, plain.spin_jitter


def _is_styled(source: Definition) -> bool:
    plain, frames = source.emitter, math.prod(source.mesh.flipbook)
    return not plain.retail and any((plain.drag, plain.stretch, frames > 1, *_angles(plain), *_curves(plain)))


FEATURE = Feature("style", _is_styled, writes_styles=True)
STYLED = FEATURE.bit
parameters, sprites = FEATURE.parameters(StyleParams), FEATURE.column(SpriteState)


@FEATURE.compiler
def _compile(state: State, row: int, source: Definition) -> None:
    params, plain, frames = parameters(state)[row], source.emitter, math.prod(source.mesh.flipbook)
    params.drag, params.stretch = plain.drag, plain.stretch
    params.roll, params.roll_rand, params.roll_rate, params.roll_rate_rand = map(math.radians, _angles(plain))
    if any(curves := _curves(plain)):
        params.first_guide = write_keys(state, curves)
    params.needs = _DRAGGED * bool(plain.drag) | _CROWDED * is_crowded(state, params.first_guide)
    params.most_scale = max((abs(value) for _, value in curves[4]), default=1.0)
    if frames > 1:
        params.frames_per_second = plain.frame_rate
        params.first_frame_rand = frames if plain.random_frame else 0
        if not plain.frame_rate and not plain.random_frame:
            params.frames_per_life = frames * 0.99999  # The end of life stays on the last frame.


def leave_drag(state: State, row: int) -> None:
    """To a feature that applies it in its own way."""
    parameters(state)[row].drag = 0.0
    parameters(state)[row].needs &= ~_DRAGGED


@FEATURE.stage(Stage.BIRTH)
def _draw(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    params, sprite = parameters(state)[birth.params], sprites(pool)[birth.index]
    sprite.roll = params.roll + signed(key, Draw.ROLL) * params.roll_rand
    sprite.roll_rate = params.roll_rate + signed(key, Draw.ROLL_RATE) * params.roll_rate_rand
    sprite.first_frame = uniform(key, Draw.FIRST_FRAME) * params.first_frame_rand
    sprite.params = birth.params


@FEATURE.stage(Stage.TIMING)
def _look_up(state: State, pool: Pool, block: Block, target: Target) -> None:
    """All that needs the parameters. The loops are kept short, so that a processor has several particles under way."""
    needs = 0
    for i in range(block.count):
        prefetch(sprites(pool), block.first + i + BLOCK, 0)
        sprite, age, fraction = sprites(pool)[block.first + i], block.ages[i], block.fractions[i]
        params = parameters(state)[sprite.params]
        block.drags[i], block.keys[i] = params.drag, guided_row(state, params.first_guide, fraction)
        needs |= params.needs
        style = target.styles[block.row + i]
        style.frame = sprite.first_frame + params.frames_per_second * age + params.frames_per_life * fraction
        style.roll = sprite.roll + sprite.roll_rate * age
    for i in range(block.count if needs & _CROWDED else 0):
        block.keys[i] = row_from(state, block.keys[i], block.fractions[i])
    if needs & _DRAGGED:
        _apply_drag(block)


@inline
def _apply_drag(block: Block) -> None:
    for i in range(0, block.count, 4):
        write_four(block.leans, i, exp_tail(read_four(block.drags, i) * read_four(block.reaches, i)))
    for i in range(0, block.count, 4):
        reaches, leans = dragged_with(read_four(block.leans, i), read_four(block.drags, i), read_four(block.reaches, i))
        write_four(block.reaches, i, reaches)
        write_four(block.leans, i, leans)


@inline
def apply_curves(key: Key, group: ParticleGroup, style: Style, fraction: f32, look: Float2) -> Vec:
    """Colour a style, and return the scale and translucency. Most effects are styled, so this is no stage."""
    style.color = (key.color + key.color_slope * fraction) * group.tint
    factors = key.look + key.look_slope * fraction
    clear = float2(0.0, 1.0)  # Translucency is scaled about 1.
    return least(most((look - clear) * factors, float2(-math.inf, -1.0)) + clear, float2(math.inf, 1.0))
