"""The running state of emitters and their particles."""

from enum import IntEnum

from acecs.components.tables.content import KINDS
from acecs.jit import Double3, Float2, Float3, Float4, PaddedFloat3, Struct, Table, f32, i32, struct, u16, u64

# Pools come in sets of KINDS; these are the first pool of each set.
VISIBLE = 0
HIDDEN = KINDS  # Out of range and still ageing.
FROZEN = 2 * KINDS  # Out of range and not ageing (rule E13).
PREWARMING = 3 * KINDS  # Stand-ins for VISIBLE and HIDDEN while one entity runs alone.
NO_POOL = -1  # Of a destroyed emitter.


class Ending(IntEnum):
    """Why an emitter finished."""

    ENDED = 0
    STOPPED = 1
    DESTROYED = 2
    DESPAWNED = 3


@struct
class EmitterRow(Struct):
    """A running emitter. All that a birth reads lies in its first two cache lines."""

    fills_cache_lines = True

    params: i32
    group: i32
    key: u64
    emitted: int
    flowed: int  # Births since `flow_start`.
    flow_start: float
    interval: float  # Seconds or metres between births.
    stop_at: float
    size: f32
    lagging: bool  # It has moved, so births may lie behind the anchor.
    stopped: bool
    in_range: bool
    frozen: bool
    rotation: Float4  # Of the parent frame.
    base: PaddedFloat3  # The parent's origin, measured from the group.
    arm: PaddedFloat3  # From the parent's origin to the anchor.
    last_birth: float
    max_particles: i32
    phantoms: i32

    total_particles: int
    object: i32
    endless: bool
    ending: i32
    tint: Float3
    last_anchor: Double3  # At `last_birth`.
    carry: float  # How far it has come towards its next birth, as a fraction.
    rate: float

    offset: Double3  # The hook's.
    origin: Double3  # Of the parent frame.
    anchor: Double3
    move_lag: Double3  # From the anchor to where it was before the host's move.
    move_step: int  # The step over which that lag runs out.
    pose_lag: Double3  # The same for animation, which runs out over one tick.
    pose_time: float

    frozen_at: float
    frozen_epoch: float
    time_shift: float  # What the next sweep adds to its particles.
    place_shift: Double3

    created: float
    serial: int  # Never reused, so that a stale handle is recognised; 0 once it has gone.
    id: int
    part: i32
    source: i32
    next: i32
    previous: i32


@struct
class Trajectory(Struct):
    """How particles bend, grow and fade. Unless it is drawn at random, they share their group's."""

    pull: PaddedFloat3  # Half the acceleration.
    look: Float2  # Scale and translucency at birth.
    change: Float2  # In them, over a life.


@struct
class ParticleGroup(Struct):
    """What the particles of like emitters in one neighbourhood have in common. Being few, groups stay in cache."""

    fills_cache_lines = True

    position: PaddedFloat3  # `home`, from the origin of the buffers.
    trajectory: Trajectory
    mesh: u16
    layer: u16
    params: i32
    users: i32
    next: i32
    carrier: Float4  # The parent's rotation if particles follow the parent, else zero.
    tint: PaddedFloat3
    size: f32
    home: Double3  # What its particles are stored relative to: a grid point, or the parent if they follow that.


@struct
class Tally(Struct):
    """What deaths and sweeps need of an emitter, in a table small enough to stay in cache."""

    live: i32
    pool: i32  # Where its particles belong.


@struct
class BirthBatch(Struct):
    """Births that an emitter has counted, evenly spaced in time, waiting to be made."""

    emitter: i32
    count: i32
    first_number: int
    first_time: float
    time_step: float


@struct
class Particle(Struct):
    """At age t it is at `start + t(velocity + t * pull)` from its group. Bytes are what limit speed, so this is all."""

    start: Float4  # The fourth lane is the time of birth, in seconds from the epoch.
    velocity: Float4  # The fourth lane is 1 / lifespan.


@struct
class Wave(Struct):
    """The oscillation of Swarm and Implode."""

    amplitude: PaddedFloat3
    frequency: Float4  # Turns a second. The fourth lane is the phase of y, in turns.


@struct
class Spin(Struct):
    start: Float4  # The parent's rotation at birth; zero if the particle follows the parent.
    axis: Float4  # The fourth lane is the frequency of the half-angle, in turns a second.


@struct
class SpriteState(Struct):
    """What a styled particle drew at birth."""

    roll: f32
    roll_rate: f32
    first_frame: f32


@struct
class Pool(Struct):
    """Particles of one kind, densely packed in no particular order."""

    count: int
    room: int  # The least capacity of its tables.
    kind: int
    unchecked: int  # How many of its first particles the next sweep must look at.
    particles: Table[Particle]
    groups: Table[i32]
    owners: Table[i32]  # Emitter rows.
    deaths: Table[i32]  # Ticks from the epoch.
    trajectories: Table[Trajectory]
    waves: Table[Wave]
    spins: Table[Spin]
    sprites: Table[SpriteState]


@struct
class Instance(Struct):
    position: Float3
    scale: f32
    translucency: f32
    mesh: u16
    layer: u16


@struct
class Rotation(Struct):
    quaternion: Float4


@struct
class Style(Struct):
    color: Float3
    frame: f32
    stretch: Float3
    roll: f32


@struct
class Job(Struct):
    """A run of one pool for one thread to integrate."""

    pool: int
    start: int
    stop: int
    shift: int  # From a particle's index to its instance's.


@struct
class Output(Struct):
    """Every visible particle at one instant."""

    group_weight: f32  # 1 measures positions from the origin of the buffers; 0, each from its own group.
    instances: Table[Instance]
    rotations: Table[Rotation]
    styles: Table[Style]
    jobs: Table[Job]
    progress: Table[int]  # Counters that threads share: the jobs not yet claimed, and those not yet done.
