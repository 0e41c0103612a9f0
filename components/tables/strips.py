"""Ribbons, tails and beams as they are drawn: straight segments that turn to face the viewer."""

from acecs.jit import Float3, Float4, Struct, f32, i32, struct, u16, u32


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
