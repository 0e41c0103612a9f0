"""Colliders and forces, as steered particles meet them, and the scratch rows with which those are steered."""

from enum import IntEnum

from acecs.components.tables.contacts import Nearby, Query
from acecs.components.tables.evaluation import Block
from acecs.components.tables.jobs import Job, JobQueue
from acecs.components.tables.particles import Move, Pool
from acecs.components.trees import Tree
from acecs.jit import Columnar, Double3, Double4, Float3, Float4, Struct, StructTable, Table, f32, i32, struct, u64


class FieldKind(IntEnum):
    """Of a collider or a force."""

    NONE = 0
    PLANE = 1
    SPHERE = 2
    BOX = 3
    HEIGHTS = 4
    TILES = 5
    MESH = 6
    WIND = 7
    ATTRACTOR = 8
    VORTEX = 9
    CUSTOM = 10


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
class TileMap(Struct):
    first: int  # Of its rows of `Fields.tiles`.
    rows: int
    columns: int
    width: float  # Of a tile.
    height: float


@struct
class Pose(Struct):
    origin: Double3
    rotation: Double4
    scale: float


@struct
class FieldRow(Struct):
    """A collider or a force. Lengths are in its own frame."""

    kind: i32
    object: i32
    next: i32
    group: int  # As a mask.
    serial: int  # Never reused.
    is_loose: bool  # It is new or has moved, so the tree of fixed ones does not count it.
    is_moving: bool  # In this tick.
    is_turning: bool  # Or growing.
    has_jumped: bool

    # From the latest tick to the next. It sets off from where it was expected, so that its path has no breaks.
    start: Pose
    end: Pose
    turn: float  # The radians between those, with as much for its growth.
    bend: Double3  # Of its origin's arc, by which the pieces of a turning body stay together.
    low: Double3  # With `high`, all that it can reach.
    high: Double3

    middle: Double3  # With `extent`, its box.
    extent: Double3  # Half edges; a radius is the first. For a wind, its velocity.
    axes: Double4  # With `unit`, its own frame in its entity's.
    unit: float
    strength: float
    terrain: HeightField
    tiles: TileMap
    mesh: int  # The address of a TriangleTree, which its component keeps alive.

    seen: Pose  # At the latest tick. Its motion then, which is what it gives to particles:
    velocity: Double3
    acceleration: Double3
    spin: Double3  # Radians a second.
    growth: float  # As a fraction, a second.

    scaled_step: int  # The step over which its entity's scale runs from one of these to the other.
    scale_before: float
    scale_after: float


@struct
class FieldIndex(Struct):
    """Finds the colliders, or the forces, that are near a place."""

    endless: Table[i32]  # Planes, or winds.
    fixed: Tree
    loose: Tree  # Built again whenever one of them moves.


@struct
class Fields(Struct):
    count: int  # Rows in use.
    serial: int  # Of the latest row.
    version: int  # It changes when a particle at rest may have lost its support, or been covered.
    sampled_at: float
    is_stale: bool  # The indexes are.
    churn: int  # How many idle loose rows have been visited since the fixed trees were built.
    rows: Table[FieldRow]
    loose: Table[i32]  # It may name rows that have gone.
    listed: Table[i32]  # By row: 1 if it is on that list.
    colliders: FieldIndex
    forces: FieldIndex
    customs: Table[i32]  # The host's own functions.
    tiles: Table[bool]  # Of all tile maps.


class Landing(IntEnum):
    """What ends a stretch of a steered particle's path."""

    TICK = 0
    HIT = 1
    ARRIVAL = 2
    DEATH = 3  # It has happened, and the particle waits to be removed.
    SPENT = 4  # It has happened, and the particle lies unseen until its strip has run out.


@struct
class Path(Columnar):
    """A steered particle's way to the next tick: in world axes, from its group's home, in metres and seconds."""

    time: float  # At which it sets off.
    home: Double3
    carried: Float3  # The velocity of that, if it follows its entity.
    is_due: i32  # If not, the rest is thrown away.
    is_stuck: i32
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
    # What features gather in one loop and use in another:
    swirl: Float3
    swirl_time: f32
    centre: Float3
    axis: Float3
    way: Float3
    target_velocity: Float3
    reach: f32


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
    nearby: Nearby
    query: Query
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
    groups: int  # A mask.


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
