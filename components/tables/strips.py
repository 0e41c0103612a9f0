"""Ribbons, tails and beams as they are drawn: straight segments that turn to face the viewer."""

from acecs.components.tables.evaluation import Block, Planes
from acecs.components.tables.jobs import Job
from acecs.components.tables.particles import Pool
from acecs.jit import (
    Columnar,
    Double3,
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
    u32,
    u64,
)


@struct
class StripEnd(Struct):
    """One end of a segment. Neighbours that give the same position, tangent and width share an edge."""

    position: Float3  # From the origin of the buffers.
    u: f32  # Along the texture, from its left. The texture's height lies across the strip.
    tangent: Float3  # Along the strip, of any length. With zero, the segment's own direction is used.
    width: f32  # Metres.
    color: Float4  # Red, green, blue and opacity, which multiply the material's.
    outputs: Float4


@struct
class StripSegment(Struct):
    start: StripEnd
    end: StripEnd
    mesh: u16  # Only the material of its first surface is used.
    layer: u16
    order: i32  # The emitter's.
    birth: f32  # Seconds from the epoch. At equal depths the oldest is drawn first.
    tie: u32  # Decides between equal births. It must stay the same from frame to frame.
    frame: f32  # Of a flipbook.


@struct
class Knot(Struct):
    """A place that a strip runs through."""

    place: PaddedFloat3  # From the tracer's origin.
    tangent: PaddedFloat3
    index: i32  # The particle whose looks it has.
    born: f32
    per_life: f32
    along: f32  # From 0 at the strip's head to 1 at its end.
    leaving: f32  # The same, on leaving it. It is more where the emitter rested.
    pixel: f32  # Metres that one covers there.


@struct
class StripPoint(Columnar):
    """Where two segments meet."""

    index: i32
    group: i32
    born: f32
    per_life: f32
    fraction: f32  # Of that particle's life.
    position: Float3
    tangent: Float3
    along: f32
    u: f32
    tie: u32
    begins: i32  # No segment joins it to the point before.
    width: f32  # These two come from evaluating its particle.
    color: Float4


@struct
class RibbonSlot(Struct):
    """A ribbon's particle."""

    position: Float3  # From its group.
    index: i32  # -1 for one that has gone.
    strand: i32
    born: f32
    per_life: f32


@struct
class Ribbon(Struct):
    """One ribbon's run of `StripWork.slots`."""

    owner: int
    parent: u64
    oldest: int  # The numbers of births.
    newest: int
    first: int


@struct
class Detail(Struct):
    """Which strips are wanted, and how finely. When all zero, it asks for all of them in full."""

    planes: Planes  # From the tracer's origin, as is the next.
    pixel: Float4  # Its dot product with a point is the metres that a pixel covers there.
    has_layer: bool
    layer: int


@struct
class Tracer(Struct):
    """One thread's scratch memory for turning a job into points, a block at a time."""

    points: StripPoint
    count: int
    origin: Double3
    detail: Detail
    # The job:
    pool: int
    params: int
    mesh: int
    width: f32  # Metres, at a scale of 1.
    first_u: f32
    u_per_strip: f32
    u_per_metre: f32
    next: int  # A ribbon, or a row of `heads`.
    stop: int
    slot: int  # Within the ribbon before the next, as is
    last_slot: int
    # The strip:
    group: int
    home: PaddedFloat3  # Its group's, from the origin.
    low: PaddedFloat3  # With `high`, the bounds of its knots.
    high: PaddedFloat3
    size: f32  # Of its effect.
    widest: f32
    head_fraction: f32  # Its looks run from this fraction of life to the end.
    tie: u32
    span: int  # The next to be traced starts at this knot.
    knots: Table[Knot]
    heads: Block  # The particles of tails or beams.
    looks: Block  # A row for each point.
    copies: Pool


@struct
class StripWork(Struct):
    """How a frame's strips are divided into jobs."""

    longest: int  # The most knots that one may have.
    block: Block
    jobs: Table[Job]  # Some ribbons, or a block of tails or beams.
    ribbons: Table[Ribbon]
    slots: Table[RibbonSlot]  # Each ribbon's particles, from the newest.
    members: Table[i32]  # The ribbon of each particle of one pool.
    lookup: Table[i32]  # A hash table of that pool's ribbons.
    tracers: StructTable[Tracer]  # One, once the host has asked for segments.
