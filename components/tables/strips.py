"""Ribbons, tails and beams as they are drawn: straight segments that turn to face the viewer."""

from acecs.components.tables.particles import Block, Target
from acecs.jit import Double3, Float3, Float4, Struct, Table, f32, i32, struct, u16, u32, u64


@struct
class StripEnd(Struct):
    """One end of a segment. Neighbours that give the same position, tangent and width share an edge."""

    position: Float3  # From the origin of the buffers.
    u: f32  # Along the texture, from its left. The texture's height lies across the strip.
    tangent: Float3  # Along the strip, of any length. With zero, the segment's own direction is used.
    width: f32  # Metres.
    color: Float4  # Red, green, blue and opacity, which multiply the material's.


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
class Place(Struct):
    position: Float3  # From the particle's group, as are the places below.
    ribbon: i32


@struct
class Knot(Struct):
    """A place that a ribbon or a tail runs through."""

    index: i32  # The particle whose looks it has.
    place: Float3
    tangent: Float3
    along: f32  # From 0 at the strip's head to 1 at its end.
    leaving: f32  # The same, on leaving it. It is more where the emitter rested.


@struct
class StripPoint(Struct):
    """Where two segments will meet."""

    index: i32
    fraction: f32  # Of that particle's life.
    place: Float3
    tangent: Float3
    along: f32
    width: f32  # This and the colour multiply the particle's.
    color: Float4
    begins: bool  # No segment joins it to the point before.
    is_head: bool  # It is the first of its strip.


@struct
class RibbonSlots(Struct):
    """One ribbon's run of `StripWork.slots`."""

    owner: int
    parent: u64
    oldest: int  # The numbers of births.
    newest: int
    first: int


@struct
class StripWork(Struct):
    """What strips are built with."""

    origin: Double3  # Of the segments.
    is_full: bool  # Some segments have been left out.
    end: StripEnd  # The latest.
    block: Block
    target: Target
    places: Table[Place]  # Of one pool's particles.
    ribbons: Table[RibbonSlots]
    slots: Table[i32]  # Particles in order of birth.
    knots: Table[Knot]
    points: Table[StripPoint]  # Up to BLOCK of them.
