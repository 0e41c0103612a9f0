"""The running state of emitters and their particles."""

from enum import IntEnum

from acecs.components.content import KINDS
from acecs.components.jit import Struct, Table, Vec3, Vec3f, Vec4f, f32, i32, struct, u16, u64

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
    """A running emitter. What a birth reads comes first, to share cache lines."""

    recipe: i32
    size: f32
    key: u64
    emitted: int
    flowed: int  # Births since `flow_start`.
    flow_start: float
    interval: float  # Seconds or metres between births.
    stop_at: float
    rotation: Vec4f  # Of the parent frame.
    base: Vec3f  # The parent's origin, measured from the emitter's site.
    offset: Vec3f  # The hook's.
    tint: Vec3f
    object: i32
    lagging: bool  # It has moved, so births may lie behind the anchor.

    last_birth: float
    max_particles: int
    phantoms: int
    stopped: bool
    endless: bool
    in_range: bool
    frozen: bool
    ending: i32
    last_anchor: Vec3  # At `last_birth`.
    carry: float  # How far it has come towards its next birth, as a fraction.
    rate: float

    exact_offset: Vec3
    origin: Vec3  # Of the parent frame.
    anchor: Vec3
    home: Vec3  # A grid point nearby. Particles are stored relative to it, which keeps float32 precise.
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
class Site(Struct):
    """What integration needs of an emitter, in the emitter's row of a table that stays in cache."""

    position: Vec3f  # Its home, or the parent if particles follow that, from the origin of the buffers.
    mesh: u16
    layer: u16


@struct
class Tally(Struct):
    """Likewise, what deaths and sweeps need."""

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
    """One cache line. Position is `start + t(velocity + t * pull)`; the fourth lanes ramp the scale."""

    start: Vec4f
    velocity: Vec4f
    pull: Vec4f  # Half the acceleration.
    born: f32  # Seconds from the epoch.
    per_life: f32  # 1 / lifespan.
    translucency: f32
    fade: f32


@struct
class Wave(Struct):
    """The oscillation of Swarm and Implode."""

    amplitude: Vec3f
    frequency: Vec3f  # Turns a second.
    phase: Vec3f


@struct
class Spin(Struct):
    start: Vec4f  # The parent's rotation at birth; zero if the particle follows the parent.
    axis: Vec3f
    frequency: f32  # Of the half-angle, in turns a second.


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
    owners: Table[i32]  # Emitter rows.
    deaths: Table[i32]  # Ticks from the epoch.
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
    jobs_claimed: Table[int]  # One counter, which threads share.
