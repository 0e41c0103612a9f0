"""What the GPU is sent for each surface in view, and the tables in which threads collect it."""

import ctypes
from enum import IntEnum

from acecs.components.tables.particles import Block, Job, JobQueue, Target
from acecs.components.tables.state import State
from acecs.jit import (
    Float3,
    Float4,
    Struct,
    StructTable,
    Table,
    atomic_add,
    f32,
    i32,
    inline,
    least,
    most,
    struct,
    u32,
)
from acecs.jit.packing import bits_of, from_bits, low_halves
from acecs.systems.particles.sifting import Sieve
from acecs.systems.render.tables import MeshTables
from acecs.systems.render.viewpoint import Viewpoint

CHUNK = 4096  # Threads claim slots for records, and texels for extras, this many at a time.
COLOR_STEPS = 4096  # From black to white. A tint may be brighter.
MOST_EXTRAS = 4  # Texels, for one record.
LOOK_BITS, _FRAME_BITS, _KIND_BITS = 20, 16, 3  # Of `Record.code`, from the lowest. The scale has the rest.
RECORD_CHUNKS, EXTRA_CHUNKS = 0, 8  # Rows of `Collection.claimed`, a cache line apart.
_KIND_SHIFT = LOOK_BITS + _FRAME_BITS
_SCALE_MASK = -1 << (_KIND_SHIFT + _KIND_BITS)
ROUNDER = float(1 << 23)  # Added to a float32, it leaves the nearest whole number in the low bits.


class Kind(IntEnum):
    """What a record's extra texels hold."""

    PLAIN = 0  # It has none.
    STRETCHED = 1  # The stretch, with the width.
    TURNED = 2  # The rotation; the roll and the width.
    PART = 3  # The rotation; the scales, with the luminosity. The record's scale is the diffuse.
    STRIP = 4  # For each end, the tangent times half the width, with u; then the second end's position and colour.


@struct
class Record(Struct):
    """One surface of one particle or part, or one segment of a strip."""

    place: Float4  # From the eye. The fourth lane is a plain record's roll, or the bits of its first extra's index.
    color: int  # Red, green, blue and alpha in 16 bits each, with the material's.
    code: int  # Look, frame, kind and scale.


@struct
class Run(Struct):
    """Records that are drawn by one call."""

    first: int
    count: int
    patches: int
    needs: int
    solid: bool
    source: int  # Where they are taken from: a place in the sorted order, or else a slot.


RECORD_BYTES, TEXEL_BYTES = ctypes.sizeof(Record), 16


@struct
class PartView(Struct):
    """A part, as it is to be drawn."""

    position: Float3  # From the eye.
    translucency: f32
    rotation: Float4
    scale: Float3
    luminosity: f32
    diffuse: f32
    mesh: i32
    tie: u32


@struct
class Collector(Struct):
    """One thread's share of a collection."""

    fills_cache_lines = True

    slot: int  # The next that is free, of the chunk that it is filling.
    slot_limit: int
    extra: int
    extra_limit: int
    needs: int  # Of all that it has collected, with ORDER_MATTERS.
    is_blank: bool  # The target's styles and widths are the defaults.
    sifts: bool  # Most particles of its last job were out of view.
    part: PartView
    sieve: Sieve
    block: Block
    target: Target  # A block of particles, for each of which the tables below have a row.
    margins: Table[f32]  # Negative for those out of view.
    depths: Table[f32]
    precedences: Table[int]
    ties: Table[u32]


@struct
class Collection(Struct):
    """All that is in view, in chunks of slots, in no particular order."""

    state: State  # It is no argument of a kernel, or a thread that woke late might bring that of another world.
    view: Viewpoint
    tables: MeshTables
    layer: int
    shift: Float4  # From the eye to the origin of the particles.
    birth_shift: f32  # Added to a time of birth for `precedence`.
    scrolls: bool  # Some texture has scrolled.
    incomplete: bool  # A mesh must be loaded, or a table grown, and then all collected again.
    records: Table[Record]  # These four have a row for each slot. The last chunk takes what finds no room.
    needs: Table[u32]  # As a look's.
    keys: Table[int]
    ties: Table[u32]
    extras: Table[Float4]
    chunk_counts: Table[int]
    claimed: Table[int]
    collectors: StructTable[Collector]
    jobs: Table[Job]
    queue: JobQueue


@inline
def _claim_chunk(collection: Collection, counter: int, rows: int) -> int:
    start = atomic_add(collection.claimed, counter, 1) * CHUNK
    if start + 2 * CHUNK > rows:
        collection.incomplete = True
    return min(start, rows - CHUNK)


@inline
def note_count(collection: Collection, collector: Collector) -> None:
    """Tell the other threads how full its chunk is."""
    if collector.slot_limit:
        collection.chunk_counts[collector.slot_limit // CHUNK - 1] = collector.slot - collector.slot_limit + CHUNK


@inline
def make_room(collection: Collection, collector: Collector, slots: int, extras: int) -> None:
    if collector.slot + slots > collector.slot_limit:
        note_count(collection, collector)
        collector.slot = _claim_chunk(collection, RECORD_CHUNKS, collection.records.count)
        collector.slot_limit = collector.slot + CHUNK
    if collector.extra + extras > collector.extra_limit:
        collector.extra = _claim_chunk(collection, EXTRA_CHUNKS, collection.extras.count)
        collector.extra_limit = collector.extra + CHUNK


@inline
def add_extra(collection: Collection, collector: Collector, texel: Float4) -> float:
    """Returns its index, as a record holds it."""
    collection.extras[collector.extra] = texel
    collector.extra += 1
    return from_bits(collector.extra - 1)


@inline
def write_record(record: Record, place: Float4, color: Float4, scale: f32, frame: f32, kind: int, look: int) -> None:
    """The colour is in steps, with ROUNDER added."""
    record.place, record.color = place, low_halves(least(most(color, ROUNDER), ROUNDER + 0xFFFF))
    cell = int(frame) & (1 << _FRAME_BITS) - 1
    record.code = bits_of(scale) << 32 & _SCALE_MASK | kind << _KIND_SHIFT | cell << LOOK_BITS | look


@inline
def look_of(record: Record) -> int:
    return record.code & (1 << LOOK_BITS) - 1


@inline
def kind_of(record: Record) -> int:
    return record.code >> _KIND_SHIFT & (1 << _KIND_BITS) - 1


@inline
def scale_of(record: Record) -> float:
    return from_bits((record.code & _SCALE_MASK) >> 32)


@inline
def first_extra(record: Record) -> int:
    return bits_of(record.place.w)
