"""What the drawing kernels work on. A point on the screen is pixels right, pixels down, and metres deep."""

from typing import Annotated

from numba import types

from acecs.components.tables.jobs import JobQueue
from acecs.jit import Float4, PaddedFloat3, Struct, StructTable, Table, f32, i32, struct, u32
from acecs.systems.render.geometry import Vertex
from acecs.systems.render.records import Record
from acecs.systems.render.tables import Look
from acecs.systems.render.viewpoint import Viewpoint

u8 = Annotated[int, types.uint8]

BAND_ROWS = 32  # Whatever the number of threads, so that the picture does not depend on it.
TILE_WIDTH = 32
DEPTH_RANGE = 100.0  # Metres each side of the screen, within which solid meshes hide each other.
DEPTH_SLACK = 2e-5  # Depths that differ by less count as equal.
NOTHING_BEHIND = 1e30


@struct
class Channel(Struct):
    """Where a pixel keeps one."""

    shift: int
    most: int  # 0 if it has none.
    to_byte: float


@struct
class Target(Struct):
    """The clipping area of a Surface."""

    start: int  # The address of its first pixel.
    width: int
    height: int
    pitch: int  # In bytes.
    pixel_size: int
    is_native: bool  # Its pixels are laid out as those of lanes.py.
    is_transparent: bool
    channels: Table[Channel]  # Blue, green, red and alpha.
    palette: Table[u32]  # Empty for most.


@struct
class Textures(Struct):
    """An `Atlas`, with its pages one below another."""

    texels: Table[u32]
    side: int
    pitch: int


@struct
class Placement(Struct):
    """Where a mesh's origin and axes are on the screen."""

    origin: PaddedFloat3
    x: PaddedFloat3
    y: PaddedFloat3
    z: PaddedFloat3
    is_inside_out: bool


@struct
class Corner(Struct):
    place: PaddedFloat3
    tint: Float4  # Blue, green, red and alpha, with 1 for unchanged.
    outputs: Float4
    normal: PaddedFloat3  # Only for a rim.
    u: f32
    v: f32


@struct
class Brush(Struct):
    """What all the pixels of a record have in common."""

    traits: int
    tile: int  # The first texel of its flipbook cell.
    width: int  # Of that, at full size.
    height: int
    soft: f32
    writes_depth: bool
    has_finish: bool  # If not, `Band.finish` means nothing.


@struct
class Finish(Struct):
    """What the rarer fields of a material make of a record, and of the triangle that is being drawn."""

    intensity: f32
    rim: f32
    next_tile: int
    frame_mix: f32
    normal: PaddedFloat3  # At the band's first pixel, and its change.
    normal_across: PaddedFloat3
    normal_down: PaddedFloat3
    to_pixels: Float4  # The step on the screen for one in u, and for one in v.


@struct
class Sprite(Struct):
    """A quad, as the quick path draws it. Rows count from the top of the band."""

    top: int
    bottom: int
    edges: Float4  # In row 0: its two left edges, and its two right edges negated.
    slopes: Float4  # Their change in a row.
    first: int  # The first texel of its mipmap's border,
    last: int  # and how far past that it may read.
    u: int  # In texels from `first`, in fixed point: those of the band's first pixel, and their change.
    u_across: int
    u_down: int
    v: int
    v_across: int
    v_down: int
    tint: int  # A pixel, multiplied by its alpha.
    covers: int  # Masks of the channels that it hides, and that it adds to.
    adds: int
    depth: f32


@struct
class Band(Struct):
    """The rows that one thread is drawing."""

    fills_cache_lines = True

    top: int
    rows: int
    width: int
    room: int  # Its width, but at least a register's.
    pitch: int  # Of `pixels`, `stage` and `before`. That of `depths` is `room`.
    is_staged: bool  # It is drawn in `stage`, and not in the target itself.
    has_depths: bool
    placement: Placement
    brush: Brush
    finish: Finish
    sprite: Sprite
    corners: Table[Corner]  # The four of a patch.
    pixels: Table[u32]  # It borrows its memory, as do the next two, which are the band's part of the target.
    target_words: Table[u32]
    target_bytes: Table[u8]
    stage: Table[u32]  # Multiplied by alpha.
    before: Table[u32]  # The same, as it was fetched.
    fetched: Table[u8]  # For each tile.
    depths: Table[f32]


@struct
class Span(Struct):
    """The bands that a record may touch."""

    first: i32
    stop: i32


@struct
class Canvas(Struct):
    """One draw."""

    view: Viewpoint
    target: Target
    textures: Textures
    looks: Table[Look]
    vertices: Table[Vertex]
    count: int
    has_list: bool
    records: Table[Record]
    order: Table[i32]  # These three borrow their memory.
    extras: Table[Float4]
    scrolls: Table[f32]  # Two for each mesh, or none at all.
    is_distorting: bool  # This is the second pass, for what distorts alone.
    behind: Table[u32]  # The target as the first pass left it. It borrows its memory, as does the next.
    depths: Table[f32]  # Of the whole target, as that pass left them; none unless something distorts.
    pixels_per_meter: f32
    to_x: PaddedFloat3  # From effect space to the screen.
    to_y: PaddedFloat3
    middle: PaddedFloat3
    spans: Table[Span]
    ends: Table[int]  # For each band, where its rows end in `binned`.
    binned: Table[i32]  # Rows of `records`.
    bands: StructTable[Band]  # One for each worker.
    queue: JobQueue
