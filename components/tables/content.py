"""Definitions as kernels read them. The catalog writes these rows once; row 0 of each table means none."""

from enum import IntEnum

from acecs.components.tables.objects import Controls, LightRow, PartRow, PlayContext
from acecs.components.tables.runs import Allocator
from acecs.jit import Columns, Double3, Double4, PaddedFloat3, Struct, Table, f32, i32, struct


class Pacing(IntEnum):
    """What makes an emitter give birth after its initial burst."""

    NEVER = 0  # A retail emitter with neither trigger.
    TIMED = 1  # Retail, rule E7.
    DISTANCE = 2
    BURST = 3  # A plain emitter (rule E16) that makes no more.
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
    TRANSLUCENCY = 9
    LUMINOSITY = 10
    DIFFUSE = 11
    SCALE = 12
    CHILD_DEFAULT = 13
    CALL = 14
    OWN_DEFAULT = 15


@struct
class Flag(Struct):
    """A phase of the schedule runs while its count is not 0."""

    count: int


@struct
class Children(Struct):
    """What an emitter's particles start: rows of parameters, or of running emitters. 0 for none."""

    on_death: i32
    on_hit: i32
    trail: i32


@struct
class RandomVector(Struct):
    """A vector, and the range of the one number that multiplies it."""

    vector: PaddedFloat3
    low: f32
    span: f32
    local: bool  # It is in the parent's frame, not in world axes.


@struct
class RateRamp(Struct):
    """A straight stretch of `rate_over_time`."""

    start: float
    seconds: float
    factor: float  # At its start.
    change: float
    area: float  # Under the curve, before its start.


@struct
class EmitterParams(Struct):
    """What every emitter definition has. Each particle feature keeps its own parameters beside these."""

    pacing: i32
    shape: i32
    features: int  # A mask of all that it uses.
    pools: i32  # The first of its set of pools.
    mesh: i32
    order: i32
    is_plain: bool
    flows: bool  # It is plain, and has a rate or a spacing.
    follow: bool
    is_local: bool  # It is plain and follows, so its particles are stored in its parent's frame.
    endless: bool
    reaches_target: bool  # Its shape is a line to the target.
    is_uneven: bool  # It has `rate_jitter` or `rate_over_time`.
    range: float

    rate: float  # Births a second, or a metre.
    interval: float
    max_particles: int
    initial_particles: int
    total_particles: int
    total_seconds: float

    lifespan: float
    lifespan_rand: float
    longest_life: float
    child_rows: Children
    a: RandomVector
    pull: RandomVector  # `b`, scaled to multiply the square of the age.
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

    rate_jitter: float
    first_rate_ramp: i32
    rate_ramp_count: i32


@struct
class HookRow(Struct):
    time: float
    action: i32
    direction: i32
    part: i32  # -1 is the object itself, or all of its parts.
    target: i32  # An emitter's parameters, or a script.
    first_choice: i32  # Of the calls, themselves hooks, from which it takes one at random.
    choice_count: i32
    id: int  # Of an emitter; or for an event that the host fired, its number.
    on: bool
    on_emitter: bool  # It creates, stops or destroys one.
    is_ramp: bool
    switches_light: bool
    queues_here: bool  # It queues a script on the same object.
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
    has_root: bool  # Then its root frame is the pose after those of its parts.


@struct
class SetupRow(Struct):
    """A Setup in one placement."""

    first_part: i32
    part_count: i32
    default_script: i32
    first_clip: i32  # Of those that it starts with.
    clip_count: i32
    script_table: i32
    motion_table: i32
    first_light: i32
    light_count: i32


@struct
class SetupClip(Struct):
    first_frame: i32  # Of its animation.
    frame_count: i32
    low: i32
    high: i32
    rate: float


@struct
class Content(Struct):
    """All that has been compiled from definitions. Rows stay as they are while a snapshot may name them."""

    allocator: Allocator  # A definition takes all its rows from this, so that they can be given back.
    params: Table[EmitterParams]
    feature_params: Columns[int]  # Each has a row for each of `params`.
    rate_ramps: Table[RateRamp]
    hooks: Table[HookRow]
    scripts: Table[ScriptRow]
    poses: Table[PoseRow]
    frames: Table[FrameRow]
    setups: Table[SetupRow]
    setup_clips: Table[SetupClip]
    parts: Table[PartRow]  # Those of Setups.
    lights: Table[LightRow]
    visible_pools: Table[i32]  # Those that are drawn as sprites, in the order of the buffers.
    pools_in_range: Table[i32]  # The same, with those of ribbons and beams among them.
    strip_pools: Table[i32]  # Those in range that are drawn as strips.
    tail_pools: Table[i32]  # In range or not.
    steered: Flag  # Some definition is.
    variants: int  # A mask of the features that plays have added to definitions.
    neutral: PlayContext  # Of whatever the host did not play.
    no_controls: Controls
