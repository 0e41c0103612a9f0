"""Compiles an emitter definition of either kind into the rows that the kernels run."""

import ctypes
import math

from acecs.assets import EmitterDef, Motion, Retail
from acecs.assets.base import Vec3
from acecs.components import limits
from acecs.components.tables.content import EmitterParams, Pacing, RandomVector, Shape
from acecs.components.tables.state import TOLERANCE, State
from acecs.systems.emitters.uneven import write_unevenness
from acecs.systems.particles.curves import ramp_or_keys
from acecs.systems.particles.feature import Definition
from acecs.systems.particles.features import FEATURES
from acecs.systems.particles.pool_sets import pool_set
from acecs.systems.particles.retail import law_of, write_vector

_SHAPES = {"point": Shape.SPHERE, "sphere": Shape.SPHERE, "box": Shape.BOX, "ring": Shape.RING}
_SHORTEST = 1e-9  # Stands in for an interval of 0 where a rate is needed.


def prepare(state: State) -> None:
    """Give a new State what every definition relies on."""
    for feature in FEATURES:
        for slot, row in (feature.parameter_tables | feature.other_tables).items():
            state.content.feature_params.add(slot, row)


def add_emitter(state: State, source: Definition, mesh: int) -> int:
    """Returns its row of parameters."""
    content, emitter = state.content, source.emitter
    row, _ = content.allocator.take(content.params)
    params = content.params[row]
    params.mesh, params.range = mesh, source.mesh.emitter_range
    if emitter.retail:
        _write_retail(params, emitter, emitter.retail, state.tick_length)
    else:
        _write_plain(params, emitter)
        write_unevenness(state, params, emitter)
    params.longest_life = params.lifespan + abs(params.lifespan_rand)
    for feature in FEATURES:
        params.features |= feature.mask if feature.wanted(source) else 0
        for slot in feature.parameter_tables:
            table = content.feature_params.members[slot]
            table.grow(content.params.count)
            table.count = content.params.count
            ctypes.memset(table.data + row * table.row_size, 0, table.row_size)  # Another may have had the row.
    for feature in FEATURES:
        if params.features & feature.bit:
            feature.compile(state, row, source)
    params.pools = pool_set(state, params.features)
    return row


def _write_retail(params: EmitterParams, emitter: EmitterDef, retail: Retail, tick_length: float) -> None:
    law = law_of(emitter)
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
    write_vector(params.a, emitter, "a")
    if law != Motion.Swarm:
        write_vector(params.pull, emitter, "b", 1.0 if law in (Motion.Explode, Motion.Implode) else 0.5)
    # Explode's own draws come after the offset's, so it makes them even when they move nothing.
    params.shape = Shape.RETAIL if retail.min_offset or retail.max_offset or law == Motion.Explode else Shape.POINT
    params.axis[:] = retail.offset_dir


_SAME_IN_RETAIL = (
    *("max_particles", "initial_particles", "total_particles", "total_seconds", "lifespan", "lifespan_rand"),
    *("start_scale", "final_scale", "scale_rand", "start_trans", "final_trans", "trans_rand"),
    *("min_offset", "max_offset"),
)


def _write_plain(params: EmitterParams, plain: EmitterDef) -> None:
    params.is_plain, params.follow, params.order = True, plain.follow, plain.order
    params.pacing = Pacing.SPACING if plain.spacing else Pacing.RATE if plain.rate or not plain.burst else Pacing.BURST
    params.rate = min(1 / plain.spacing if plain.spacing else plain.rate, limits.BIRTH_RATE)
    params.interval = 1 / params.rate if params.rate else math.inf
    params.is_local, params.max_particles = plain.follow, plain.max_particles
    params.reaches_target = plain.shape == "line" and not plain.length
    params.flows = params.pacing != Pacing.BURST
    params.endless = params.flows and not plain.duration
    params.initial_particles, params.total_seconds = plain.burst, plain.duration
    params.lifespan, params.lifespan_rand = plain.lifespan, plain.lifespan_jitter
    _write_ranged(params.a, plain.velocity, 1 - plain.speed_jitter, 1 + plain.speed_jitter, local=True)
    _write_ranged(params.pull, plain.acceleration, 0.5, 0.5, local=False)
    if plain.spread and any(plain.velocity):
        params.cone_depth = 1 - math.cos(math.radians(min(plain.spread, 180.0)))
        params.cone_x[:], params.cone_y[:] = _square_to(plain.velocity, math.hypot(*plain.velocity))
    _write_shape(params, plain)
    _write_ramps(params, plain)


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
        params.shape = _SHAPES.get(plain.shape, Shape.POINT)
    params.axis[:] = [edge / 2 for edge in plain.box]
    params.ring_x[:], params.ring_y[:] = _square_to(plain.axis, 1.0)


def _write_ramps(params: EmitterParams, plain: EmitterDef) -> None:
    params.start_scale, params.final_scale = ramp_or_keys(plain.scale_over_life)[0]
    params.start_trans, params.final_trans = (1 - opacity for opacity in ramp_or_keys(plain.opacity_over_life)[0])
    params.scale_jitter, params.max_scale = plain.scale_jitter, math.inf
