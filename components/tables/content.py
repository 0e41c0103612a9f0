"""Definitions as kernels read them. The catalog writes these rows once; row 0 of each table means none."""

from enum import IntEnum

from acecs.jit import Double3, Double4, Float2, PaddedFloat3, Struct, f32, i32, struct


class Pacing(IntEnum):
    """What makes an emitter give birth after its initial burst."""

    NEVER = 0  # A retail emitter with neither trigger.
    TIMED = 1  # Retail, rule E7.
    DISTANCE = 2
    BURST = 3  # This and the later ones belong to plain emitters, rule E16.
    RATE = 4
    SPACING = 5


class Shape(IntEnum):
    """How the place of birth is drawn."""

    POINT = 0
    RETAIL = 1
    SPHERE = 2
    BOX = 3
    RING = 4


class Action(IntEnum):
    """What a hook does."""

    NOTHING = 0
    EVENT = 1
    CREATE = 2
    CREATE_BLOCKING = 3
    DESTROY = 4
    STOP = 5
    NO_DRAW = 6
    OMEGA = 7
    SCROLL = 8
    TRANSLUCENCY = 9  # From here to SCALE, ramps.
    LUMINOSITY = 10
    DIFFUSE = 11
    SCALE = 12
    CHILD_DEFAULT = 13
    CALL = 14  # From here on, those that queue a script on the same object.
    OWN_DEFAULT = 15


# What a particle needs besides a start, a velocity and a life. Each mix has pools of its own, so others do not pay.
OWN_TRAJECTORY, WAVE, SPIN, STYLE = 1, 2, 4, 8
KINDS = 16
GUIDE_STEPS = 64  # A life is cut into so many, and `State.key_guide` has the key in which each begins.


@struct
class RandomVector(Struct):
    """A vector, and the range of the one number that multiplies it."""

    vector: PaddedFloat3
    low: f32
    span: f32
    local: bool  # It is in the parent's frame, not in world axes.


@struct
class EmitterParams(Struct):
    """An emitter definition of either kind."""

    pacing: i32
    law: i32  # A Motion.
    shape: i32
    kind: i32
    mesh: i32
    follow: bool
    endless: bool
    range: float

    rate: float  # Births a second, or a metre.
    interval: float
    max_particles: int
    initial_particles: int
    total_particles: int
    total_seconds: float

    lifespan: float
    lifespan_rand: float
    a: RandomVector
    pull: RandomVector  # `b`, scaled to multiply the square of the age.
    b: RandomVector
    c: RandomVector
    start_scale: f32
    final_scale: f32
    scale_rand: f32
    min_scale: f32
    max_scale: f32
    scale_jitter: f32
    start_trans: f32
    final_trans: f32
    trans_rand: f32

    axis: PaddedFloat3  # Retail's offset_dir, or a box's half edges.
    ring_x: PaddedFloat3  # With `ring_y`, the plane of a ring.
    ring_y: PaddedFloat3
    min_offset: f32
    max_offset: f32
    radial_speed: f32
    cone_depth: f32  # 1 - cos(half-angle).
    cone_x: PaddedFloat3  # With `cone_y`, square to `a` and as long.
    cone_y: PaddedFloat3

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


@struct
class Key(Struct):
    """A straight stretch of a params's curves: a value is `base + slope * fraction of life`."""

    until: f32  # The last key of a params reaches 1.
    color: PaddedFloat3
    color_slope: PaddedFloat3
    look: Float2  # Factors for scale and opacity.
    look_slope: Float2


@struct
class HookRow(Struct):
    time: float
    action: i32
    direction: i32
    part: i32  # -1 is the object itself, or all of its parts.
    target: i32  # A params or a script.
    id: int  # Of an emitter.
    on: bool
    start: float
    end: float
    duration: float  # Of a ramp, or the most that a call waits.
    vector: Double3  # An offset, an angular velocity or a texture velocity.


@struct
class ScriptRow(Struct):
    first_hook: i32
    hook_count: i32
    length: float


@struct
class PoseRow(Struct):
    """One part in one frame of an animation."""

    origin: Double3
    rotation: Double4


@struct
class FrameRow(Struct):
    """One frame of an animation."""

    first_pose: i32
    part_count: i32
    first_hook: i32
    hook_count: i32


@struct
class TextureScroll(Struct):
    """A mesh's texture scrolling, which all its users share (rule H5)."""

    u: float
    v: float
    u_speed: float
    v_speed: float


@struct
class SetupRow(Struct):
    """A Setup in one placement."""

    first_part: i32
    part_count: i32
    default_script: i32
    first_frame: i32  # Of its default animation.
    frame_count: i32
