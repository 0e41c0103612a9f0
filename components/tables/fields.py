"""Colliders and forces, as steered particles meet them, and the scratch rows with which those are steered."""

from enum import IntEnum

from acecs.components.tables.particles import Block, Job, JobQueue, Move, Pool
from acecs.jit import Columnar, Double3, Double4, Float3, Float4, Struct, StructTable, Table, f32, i32, struct, u64


class FieldKind(IntEnum):
    """Of a collider or a force."""

    NONE = 0
    PLANE = 1
    SPHERE = 2
    BOX = 3
    HEIGHTS = 4
    WIND = 5
    ATTRACTOR = 6
    VORTEX = 7
    CUSTOM = 8


@struct
class HeightField(Struct):
    heights: int  # The address of float32 rows, which its component keeps alive,
    splits: int  # and that of as many that are 1 where a cell is cut from its first corner to its last.
    rows: int  # Cells along X,
    columns: int  # and along Y.
    step_x: float  # Metres a cell.
    step_y: float
    first_y: float
    unit: float  # Metres a unit of height.


@struct
class FieldRow(Struct):
    """A collider or a force. Lengths are before its entity's scale."""

    kind: i32
    object: i32
    next: i32
    middle: Double3  # With `extent`, its box in its entity's frame.
    extent: Double3  # Half edges; a radius is the first. For a wind, its velocity.
    strength: float
    terrain: HeightField

    # As it was at the latest tick, from which it is taken to go straight on:
    origin: Double3
    rotation: Double4
    up: Double3
    velocity: Double3
    scale: float
    low: Double3  # With `high`, all that it can reach before the next.
    high: Double3


@struct
class Fields(Struct):
    count: int  # Rows in use.
    sampled_at: float
    rows: Table[FieldRow]
    colliders: Table[i32]
    forces: Table[i32]  # All but the host's own functions.
    customs: Table[i32]

    # A hashed grid of the colliders, but for those that would fill too many cells.
    large: Table[i32]
    cell_starts: Table[i32]  # Into `members`, with one more at the end.
    members: Table[i32]
    per_metre: float
    low: Double3
    high: Double3


class Landing(IntEnum):
    """What ends a stretch of a steered particle's path."""

    TICK = 0
    HIT = 1
    ARRIVAL = 2
    DEATH = 3  # It has happened, and the particle waits to be removed.


@struct
class Path(Columnar):
    """A steered particle's way to the next tick: in world axes, from its group's home, in metres and seconds."""

    time: float  # At which it sets off.
    home: Double3
    is_due: i32  # If not, the rest is thrown away.
    landing: i32
    size: f32  # Of the effect.
    since: f32  # Its ages at the start and the end.
    until: f32
    seconds: f32
    pace: f32  # How fast its own time runs.
    position: Float3
    middle: Float3  # Where it would be half way. Forces are taken there, which keeps orbits from drifting.
    velocity: Float3  # Before any orbit, and in its own time.
    acceleration: Float3
    # From the PATH stage on: it is at `position + t(launch + t * pull)` for `lasts` seconds.
    launch: Float3
    pull: Float3
    end_velocity: Float3  # What `velocity` will be after `seconds`.
    lasts: f32
    # What features gather in one stage and use in both:
    centre: Float3
    axis: Float3
    way: Float3
    target_velocity: Float3
    reach: f32


@struct
class Contact(Struct):
    """Where a path first meets a collider."""

    time: float  # From the start of the path.
    depth: float  # How far the particle must then move along the normal to lie on the surface.
    normal: Double3
    velocity: Double3  # Of the collider.
    entity: int


@struct
class Advance(Columnar):
    """A steered particle that is being brought up to now."""

    age: f32
    quick_hits: i32  # In a row.


@struct
class Aiming(Struct):
    """One thread's scratch memory. Particle `first + i` has path `i`."""

    paths: Path
    advances: Advance
    pending: Move  # From the rows that wait for a leg to those of `copies`.
    returning: Move
    near: Move  # The sources are the paths that may meet a collider.
    first: int
    count: int
    params: int
    contact: Contact
    block: Block
    copies: Pool


@struct
class Looks(Struct):
    """What a birth may inherit."""

    color: Float3
    scale: f32
    roll: f32
    frame: f32


@struct
class BirthPlace(Struct):
    """Where a batch is born that is not born at its emitter's anchor."""

    position: Double3
    rotation: Float4  # That takes the place of its parent frame's.
    carried: Float3  # The velocity of its parent particle.
    added: Float3  # A velocity that the host gives it.
    looks: Looks
    key: u64  # In place of its emitter's.
    began: float  # The flow that it is part of.


@struct
class ChildFlow(Struct):
    """A child emitter that is still flowing at the place of a death or a hit."""

    place: BirthPlace
    start: float  # From its emitter's `flow_start`.
    flowed: int
    next: i32


@struct
class Sample(Struct):
    """A particle as the host's own force sees it."""

    position: Double3
    velocity: Double3
    acceleration: Double3
    age: float


@struct
class SteeringScratch(Struct):
    """Scratch memory."""

    count: int  # 1 while some particles are behind the clock.
    ticks_ahead: int  # With `newborn_only`, what the jobs are for.
    newborn_only: bool
    jobs: Table[Job]
    aiming: StructTable[Aiming]  # One for each thread.
    queue: JobQueue
    prewarm_queue: JobQueue  # Apart, or a thread that woke late might bring the wrong clock.
    looks: Looks  # Of the next place that is added.
    places: Table[BirthPlace]  # Row 0 means none.
    samples: Table[Sample]
