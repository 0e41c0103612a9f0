"""The running state of emitters and their particles."""

from enum import IntEnum

from acecs.components.content import KINDS
from acecs.components.jit import Struct, Table, Vec2f, Vec3, Vec3f, Vec3w, Vec4f, f32, i32, struct, u16, u64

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

    recipe: i32
    site: i32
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
    rotation: Vec4f  # Of the parent frame.
    base: Vec3w  # The parent's origin, measured from the site.
    arm: Vec3w  # From the parent's origin to the anchor.
    last_birth: float
    max_particles: i32
    phantoms: i32

    total_particles: int
    object: i32
    endless: bool
    ending: i32
    tint: Vec3f
    last_anchor: Vec3  # At `last_birth`.
    carry: float  # How far it has come towards its next birth, as a fraction.
    rate: float

    offset: Vec3  # The hook's.
    origin: Vec3  # Of the parent frame.
    anchor: Vec3
    move_lag: Vec3  # From the anchor to where it was before the host's move.
    move_step: int  # The step over which that lag runs out.
    pose_lag: Vec3  # The same for animation, which runs out over one tick.
    pose_time: float

    frozen_at: float
    frozen_epoch: float
    time_shift: float  # What the next sweep adds to its particles.
    place_shift: Vec3

    created: float
    serial: int  # Never reused, so that a stale handle is recognised; 0 once it has gone.
    id: int
    part: i32
    source: i32
    next: i32
    previous: i32


@struct
class Course(Struct):
    """How particles bend, grow and fade. Unless it is drawn at random, they share their site's."""

    pull: Vec3w  # Half the acceleration.
    look: Vec2f  # Scale and translucency at birth.
    change: Vec2f  # In them, over a life.


@struct
class Site(Struct):
    """What the particles of like emitters in one neighbourhood have in common. Being few, sites stay in cache."""

    fills_cache_lines = True

    position: Vec3w  # `home`, from the origin of the buffers.
    course: Course
    mesh: u16
    layer: u16
    recipe: i32
    users: i32
    next: i32
    carrier: Vec4f  # The parent's rotation if particles follow the parent, else zero.
    tint: Vec3w
    size: f32
    home: Vec3  # What its particles are stored relative to: a grid point, or the parent if they follow that.


@struct
class Tally(Struct):
    """What deaths and sweeps need of an emitter, in a table small enough to stay in cache."""

    live: i32
    pool: i32  # Where its particles belong.


@struct
class Order(Struct):
    """Births that an emitter has counted, evenly spaced in time, waiting to be made."""

    emitter: i32
    count: i32
    first_number: int
    first_time: float
    time_step: float


@struct
class Particle(Struct):
    """At age t it is at `start + t(velocity + t * pull)` from its site. Bytes are what limit speed, so this is all."""

    start: Vec4f  # The fourth lane is the time of birth, in seconds from the epoch.
    velocity: Vec4f  # The fourth lane is 1 / lifespan.


@struct
class Wave(Struct):
    """The oscillation of Swarm and Implode."""

    amplitude: Vec3w
    frequency: Vec4f  # Turns a second. The fourth lane is the phase of y, in turns.


@struct
class Spin(Struct):
    start: Vec4f  # The parent's rotation at birth; zero if the particle follows the parent.
    axis: Vec4f  # The fourth lane is the frequency of the half-angle, in turns a second.


@struct
class Flair(Struct):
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
    unswept: int  # How many of its first particles the next sweep must look at.
    particles: Table[Particle]
    sites: Table[i32]
    owners: Table[i32]  # Emitter rows.
    deaths: Table[i32]  # Ticks from the epoch.
    courses: Table[Course]
    waves: Table[Wave]
    spins: Table[Spin]
    flairs: Table[Flair]


@struct
class Instance(Struct):
    position: Vec3f
    scale: f32
    translucency: f32
    mesh: u16
    layer: u16


@struct
class Rotation(Struct):
    quaternion: Vec4f


@struct
class Style(Struct):
    color: Vec3f
    frame: f32
    stretch: Vec3f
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

    site_weight: f32  # 1 measures positions from the origin of the buffers; 0, each from its own site.
    instances: Table[Instance]
    rotations: Table[Rotation]
    styles: Table[Style]
    jobs: Table[Job]
    progress: Table[int]  # Counters that threads share: the jobs not yet claimed, and those not yet done.
