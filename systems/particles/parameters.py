"""Turns an emitter definition of either kind into the one row that the kernels run."""

import math

import numpy as np

from acecs.assets import EmitterDef, Mesh, Motion, Retail, curve_keys, parse_color
from acecs.assets.base import Vec3
from acecs.assets.definitions.emitters import MOTION_VECTORS, Curve
from acecs.components import limits
from acecs.components.tables.content import (
    GUIDE_STEPS,
    OWN_TRAJECTORY,
    SPIN,
    STYLE,
    WAVE,
    EmitterParams,
    Pacing,
    RandomVector,
    Shape,
)
from acecs.components.tables.state import TOLERANCE, State

_KINDS = {
    Motion.Swarm: WAVE,
    Motion.Implode: WAVE,
    Motion.ParabolicLVGAGR: SPIN,
    Motion.ParabolicLVLALR: SPIN,
    Motion.ParabolicGVGAGR: SPIN,
}
_SHAPES = {"point": Shape.SPHERE, "sphere": Shape.SPHERE, "box": Shape.BOX, "ring": Shape.RING}
_SHORTEST = 1e-9  # Stands in for an interval of 0 where a rate is needed.


def write_retail(params: EmitterParams, retail: Retail, tick_length: float) -> None:
    law = Motion(int(retail.particle_type)) if retail.particle_type in MOTION_VECTORS else Motion.Still
    params.law, params.kind = law, _KINDS.get(law, 0)
    params.follow = retail.is_parent_local
    params.endless = retail.total_particles == 0 and retail.total_seconds == 0
    params.interval = retail.birthrate
    if retail.emitter_type & 1:
        params.pacing = Pacing.TIMED
        params.rate = 1 / (((max(retail.birthrate, 0) + TOLERANCE) // tick_length + 1) * tick_length)
    elif retail.emitter_type & 2:
        params.pacing = Pacing.DISTANCE
        params.rate = 1 / max(retail.birthrate, _SHORTEST)
    for name in _SAME_IN_RETAIL:
        setattr(params, name, getattr(retail, name))
    params.min_scale, params.max_scale = 0.1, 10.0
    for name, use in zip("abc", MOTION_VECTORS[law], strict=True):
        if use != "-":
            bounds = getattr(retail, "min_" + name), getattr(retail, "max_" + name)
            _write_ranged(getattr(params, name), getattr(retail, name), *bounds, local=use == "L")
    if law != Motion.Swarm and MOTION_VECTORS[law][1] != "-":
        factor = 1.0 if law in (Motion.Explode, Motion.Implode) else 0.5
        _write_ranged(params.pull, retail.b, retail.min_b * factor, retail.max_b * factor, local=params.b.local)
    if retail.scale_rand or retail.trans_rand or (any(params.pull.vector) and (params.pull.span or params.pull.local)):
        params.kind |= OWN_TRAJECTORY
    # Explode's own draws come after the offset's, so it makes them even when they move nothing.
    params.shape = Shape.RETAIL if retail.min_offset or retail.max_offset or law == Motion.Explode else Shape.POINT
    params.axis[:] = retail.offset_dir


_SAME_IN_RETAIL = (
    *("max_particles", "initial_particles", "total_particles", "total_seconds", "lifespan", "lifespan_rand"),
    *("start_scale", "final_scale", "scale_rand", "start_trans", "final_trans", "trans_rand"),
    *("min_offset", "max_offset"),
)


def write_plain(params: EmitterParams, plain: EmitterDef, mesh: Mesh, state: State) -> None:
    params.law, params.follow = Motion.ParabolicLVGA, plain.follow
    params.pacing = Pacing.SPACING if plain.spacing else Pacing.RATE if plain.rate or not plain.burst else Pacing.BURST
    params.rate = min(1 / plain.spacing if plain.spacing else plain.rate, limits.BIRTH_RATE)
    params.interval = 1 / params.rate if params.rate else math.inf
    params.endless = params.pacing != Pacing.BURST and not plain.duration
    params.initial_particles, params.total_seconds = plain.burst, plain.duration
    params.lifespan, params.lifespan_rand = plain.lifespan, plain.lifespan_jitter
    _write_ranged(params.a, plain.velocity, 1 - plain.speed_jitter, 1 + plain.speed_jitter, local=True)
    _write_ranged(params.pull, plain.acceleration, 0.5, 0.5, local=False)
    params.kind = OWN_TRAJECTORY if plain.scale_jitter else 0
    if plain.spread and any(plain.velocity):
        params.cone_depth = 1 - math.cos(math.radians(min(plain.spread, 180.0)))
        params.cone_x[:], params.cone_y[:] = _square_to(plain.velocity, math.hypot(*plain.velocity))
    _write_shape(params, plain)
    _write_curves(params, plain, state)
    _write_sprite(params, plain, mesh.flipbook[0] * mesh.flipbook[1])


def _write_ranged(ranged: RandomVector, vector: Vec3, low: float, high: float, *, local: bool) -> None:
    ranged.vector[:] = vector
    ranged.low, ranged.span, ranged.local = low, high - low, local


def _square_to(axis: Vec3, length: float) -> tuple[Vec3, Vec3]:
    """Two vectors of this length, square to the axis and to each other."""
    norm = math.hypot(*axis)
    x, y, z = (each / norm for each in axis) if norm else (0.0, 0.0, 1.0)
    sign = math.copysign(1.0, z)
    k = -1 / (sign + z)
    first = (length * (1 + sign * x * x * k), length * sign * x * y * k, length * -sign * x)
    return first, (length * x * y * k, length * (sign + y * y * k), length * -y)


def _write_shape(params: EmitterParams, plain: EmitterDef) -> None:
    params.radial_speed = plain.radial_speed
    if plain.shape in ("sphere", "ring"):
        params.max_offset = plain.radius
        default_inner = plain.radius if plain.shape == "ring" else 0.0
        params.min_offset = default_inner if plain.inner_radius is None else plain.inner_radius
    if params.max_offset or plain.radial_speed or plain.shape == "box":
        params.shape = _SHAPES[plain.shape]
    params.axis[:] = [edge / 2 for edge in plain.box]
    params.ring_x[:], params.ring_y[:] = _square_to(plain.axis, 1.0)


def _ramp_or_keys(curve: Curve) -> tuple[tuple[float, float], list[tuple[float, float]]]:
    """A straight curve as a ramp, which is free; any other as keys, which multiply a ramp of ones."""
    keys = curve_keys(curve)
    if len(keys) == 1 or (len(keys) == 2 and (keys[0][0], keys[1][0]) == (0, 1)):
        return (keys[0][1], keys[-1][1]), []
    return (1.0, 1.0), keys


def _write_curves(params: EmitterParams, plain: EmitterDef, state: State) -> None:
    (params.start_scale, params.final_scale), scales = _ramp_or_keys(plain.scale_over_life)
    (start_opacity, final_opacity), opacities = _ramp_or_keys(plain.opacity_over_life)
    params.start_trans, params.final_trans = 1 - start_opacity, 1 - final_opacity
    params.scale_jitter, params.max_scale = plain.scale_jitter, math.inf
    colors = (
        [(at, parse_color(color)) for at, color in curve_keys(plain.color_over_life)] if plain.color_over_life else []
    )
    if scales or opacities or colors:
        params.kind |= STYLE
        channels = [[(at, rgba[channel]) for at, rgba in colors] for channel in range(4)]
        params.first_guide = write_keys(state, [*channels, scales, opacities])


def write_keys(state: State, curves: list[list[tuple[float, float]]]) -> int:
    """Merge the curves of red, green, blue, alpha, scale and opacity, an empty one being 1, into rows of keys.

    Returns where the guide to them begins.
    """
    # Keys closer than a millionth of a life become one step, or the slope between them could be infinite.
    curves = [[(round(at, 6), value) for at, value in curve] or [(0.0, 1.0)] for curve in curves]
    times = np.array(sorted({0.0, 1.0, *(at for curve in curves for at, _ in curve)}))
    # Each stretch is sampled just inside its ends, so that two keys at one time make a clean step.
    starts, ends = np.nextafter(times[:-1], 1), np.nextafter(times[1:], 0)
    before, after = (np.array([np.interp(at, *np.transpose(curve)) for curve in curves]) for at in (starts, ends))
    for values in (before, after):
        values[5] *= values[3]
    slopes = (after - before) / np.diff(times)
    bases = before - slopes * times[:-1]
    first, first_guide = state.keys.extend(len(starts)), state.key_guide.extend(GUIDE_STEPS + 1)
    rows = state.keys.used[first:]
    rows["until"] = times[1:]
    for name, lanes in (("color", slice(3)), ("look", slice(4, 6))):
        rows[name], rows[name + "_slope"] = bases[lanes].T, slopes[lanes].T
    state.key_guide.used[first_guide:] = first + np.searchsorted(rows["until"], np.linspace(0, 1, GUIDE_STEPS + 1))
    return first_guide


def _write_sprite(params: EmitterParams, plain: EmitterDef, frames: int) -> None:
    params.drag, params.stretch = plain.drag, plain.stretch
    angles = (plain.rotation, plain.rotation_jitter, plain.spin, plain.spin_jitter)
    params.roll, params.roll_rand, params.roll_rate, params.roll_rate_rand = map(math.radians, angles)
    if frames > 1:
        params.frames_per_second = plain.frame_rate
        params.first_frame_rand = frames if plain.random_frame else 0
        if not plain.frame_rate and not plain.random_frame:
            params.frames_per_life = frames * 0.99999  # The end of life stays on the last frame.
    if plain.drag or plain.stretch or any(angles) or frames > 1:
        params.kind |= STYLE
