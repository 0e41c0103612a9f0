"""The running state of emitters and their particles."""

from enum import IntEnum
from typing import Any

from acecs.components.tables.content import Children
from acecs.components.tables.objects import Aim
from acecs.jit import (
    Columns,
    Double3,
    Float2,
    Float3,
    Float4,
    PaddedFloat3,
    Struct,
    StructTable,
    Table,
    f32,
    i32,
    struct,
    u16,
    u64,
)

NO_CHILD = -1  # In place of one that would be too many generations down.
NO_POOL = -1  # Of a destroyed emitter.
BLOCK = 256  # Particles that are evaluated together, few enough to stay in the first-level cache.


class Residence(IntEnum):
    """Each mix of features has a set of pools, one for each of these."""

    VISIBLE = 0
    HIDDEN = 1  # Out of range and still ageing.
    FROZEN = 2  # Not ageing (rule E13).
    PREWARMING = 3  # Of an entity that is running ahead alone.
    PAUSED = 4  # Not ageing, and still drawn: the host has frozen their entity.


class Ending(IntEnum):
    """Why an emitter finished."""

    ENDED = 0
    STOPPED = 1
    DESTROYED = 2
    DESPAWNED = 3


@struct
class Displacement(Struct):
    """The way back from an anchor's present frame to its previous one. Births in between are spread along it."""

    back: Double3
    turn: Float3  # A rotation vector, in turns.
    lever: Float3  # From what it turned about to the anchor.


@struct
class RibbonHead(Struct):
    """The latest birth of an emitter that draws a ribbon."""

    births: int
    strand: i32  # A teleport begins a new one.
    is_joined: bool  # The next birth will be on the same strand.
    place: Double3
    time: float  # From the emitter's creation.
    end: Double3  # Where the emitter stopped,
    ended: float  # and when.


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
    rotation: Float4  # Of the parent frame; none if its particles are stored in that frame.
    base: PaddedFloat3  # The parent's origin, measured from the group.
    arm: PaddedFloat3  # From the parent's origin to the anchor.
    last_birth: float
    max_particles: i32
    phantoms: i32

    total_particles: int
    object: i32
    endless: bool
    paused: bool  # It is frozen because its object is, or because that is in no cell.
    awaited: bool  # The host has stopped it, and may be waiting for it to end.
    ending: i32
    tint: Float3
    last_anchor: Double3  # At `last_birth`.
    carry: float  # How far it has come towards its next birth, as a fraction.
    rate: float
    multiplier: float  # Of its burst.
    given_size: f32  # That of its play, before its owner's scale.
    group_size: f32  # The size that it began with, and that its group shows.
    room: i32  # How many more a plain one with `max_particles` may make before the next tick.
    mirrored: bool
    owns_group: bool
    restarts: bool  # The next migration discards its particles, and then it begins again.
    catches_up: bool  # After the next migration, it makes the births that it missed.
    borrows_aim: bool  # From its object.
    aim: Aim
    child_rows: Children
    generation: i32  # Above 0 it is a child, which the host does not see and which goes when the first does.
    next_kin: i32  # From the first, this list has all its descendants.
    first_flow: i32

    travel: f32  # Of its anchor, in the span of one life that ends at `travel_until`,
    earlier_travel: f32  # and in the span before.
    travel_until: float

    offset: Double3  # The hook's.
    origin: Double3  # Of the parent frame.
    anchor: Double3
    move_displacement: Displacement  # Since the host's move.
    move_step: int  # The step over which that runs out.
    pose_displacement: Displacement  # The same for animation, which runs out over one tick.
    pose_time: float

    frozen_at: float
    frozen_epoch: float
    time_shift: float  # What the next migration adds to its particles.
    place_shift: Double3

    ribbon: RibbonHead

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
    zoom: f32  # The size of an effect that is stored in its parent's frame.
    mirrored: bool
    is_local: bool
    home: Double3  # What its particles are stored relative to: a grid point, or the parent if they follow that.


@struct
class Population(Struct):
    """What deaths and migrations need of an emitter, in a table small enough to stay in cache."""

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
    place: i32  # A BirthPlace; 0 for the anchor.


@struct
class Particle(Struct):
    """At age t it is at `start + t(velocity + t * pull)` from its group. Bytes are what limit speed, so this is all."""

    start: Float4  # The fourth lane is the time of birth, in seconds from the epoch.
    velocity: Float4  # The fourth lane is 1 / lifespan.


@struct
class Birth(Struct):
    """A particle in the making, as features see it."""

    emitter: int
    params: int
    index: int  # In its pool.
    place: int
    number: int  # Among its emitter's births.
    key: u64
    time: float
    lifespan: float
    # In the parent's frame, and before the effect's size:
    offset: PaddedFloat3  # From the anchor.
    outward: PaddedFloat3  # The direction of `radial_speed`; zero for a point.
    heading: PaddedFloat3  # The velocity, before `radial_speed` and jitter.
    # In world axes:
    start: PaddedFloat3  # From the parent's origin.
    velocity: PaddedFloat3  # Before the effect's size.


@struct
class Pool(Struct):
    """Particles with one mix of features, densely packed in no particular order."""

    count: int
    room: int  # The least capacity of its tables.
    unchecked: int  # How many of its first particles the next migration must look at.
    features: int  # A mask.
    residence: int
    first: int  # Of its set of pools.
    # In the first pool of a set: the first of the sets that also have the feature for these.
    tinted: int
    resized: int
    mirrored: int
    advanced: int  # How many of its first particles steering has brought up to now.
    is_steered: bool
    has_rotations: bool
    has_styles: bool
    particles: Table[Particle]
    groups: Table[i32]
    owners: Table[i32]  # Emitter rows.
    deaths: Table[i32]  # Ticks from the epoch.
    columns: Columns[int]  # Those of its features.

    def children(self) -> list[Struct]:
        tables: list[Table[Any]] = [self.particles, self.groups, self.owners, self.deaths]
        for table in (*tables, *self.columns.members.values()):
            table.count = self.count
        return Struct.children(self)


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
    """A run of one pool for one thread to evaluate."""

    pool: int
    start: int
    stop: int
    shift: int  # From a particle's index to its instance's.


@struct
class Block(Struct):
    """Up to BLOCK particles of one pool as they are evaluated. Particle `first + i` is row `i` of these tables."""

    first: int
    count: int
    row: int  # That of the first particle in the target.
    ages: Table[f32]
    fractions: Table[f32]  # Of life.
    reaches: Table[f32]  # It has moved by `reach * (velocity + lean * pull)`. At first both are its age.
    leans: Table[f32]
    drags: Table[f32]  # These two are the style's.
    keys: Table[i32]
    cosines: Table[f32]  # These two are the spin's.
    sines: Table[f32]


@struct
class Target(Struct):
    """Where evaluation writes. A pool's `has_rotations` and `has_styles` say which tables it needs."""

    group_weight: f32  # 1 measures positions from the origin of the buffers; 0, each from its own group.
    skips_defaults: bool  # Rotations, stretches and widths are written only for pools that may change them.
    instances: Table[Instance]
    rotations: Table[Rotation]
    styles: Table[Style]
    widths: Table[f32]  # A row for each style: a factor along the mesh's X.


@struct
class Planes(Struct):
    """The four sides of a view, one in each lane, with unit normals that point inward."""

    x: Float4
    y: Float4
    z: Float4
    offset: Float4


@struct
class JobQueue(Struct):
    """What the threads that do a kernel's jobs have in common."""

    jobs: int  # How many are on offer.
    counters: Table[int]


@struct
class Output(Struct):
    """Every visible particle at one instant."""

    has_all: bool  # Even those that are not drawn as sprites.
    target: Target
    jobs: Table[Job]
    blocks: StructTable[Block]  # One for each thread.
    queue: JobQueue
