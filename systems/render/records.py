"""What the GPU is sent for each surface in view, and the tables in which threads collect it."""

import ctypes
from enum import IntEnum

from acecs.components.tables.evaluation import Block
from acecs.components.tables.jobs import Job, JobQueue
from acecs.components.tables.particles import Move
from acecs.components.tables.state import State
from acecs.components.tables.strips import Tracer
from acecs.jit import (
    BLOCK,
    Columnar,
    Float3,
    Float4,
    Struct,
    StructTable,
    Table,
    as_i32,
    atomic_add,
    f32,
    i32,
    inline,
    least,
    routine,
    struct,
    u32,
)
from acecs.jit.packing import bits_of, copy_rows, from_bits, from_halves
from acecs.systems.render.keys import in_stage
from acecs.systems.render.tables import MeshTables, Need
from acecs.systems.render.viewpoint import Viewpoint

CHUNK = 4096  # Threads claim texels for extras this many at a time.
COLOR_STEPS = 4096  # From black to white. A tint may be brighter.
MOST_EXTRAS = 6  # Texels, for one record.
_FRAME_BITS, LOOK_BITS, _KIND_BITS = 16, 20, 3  # Of `Record.code`, from the lowest. Then a flag and the scale.
RECORD_SLOTS, EXTRA_CHUNKS = 0, 8  # Rows of `Collection.claimed`, a cache line apart.
KIND_SHIFT = LOOK_BITS + _FRAME_BITS
HAS_OUTPUTS = 1 << _KIND_BITS  # Added to a kind: its extras go on with the features' outputs, for each end of a strip.
_SCALE_MASK = -1 << (KIND_SHIFT + _KIND_BITS + 1)
ROUNDER = float(1 << 23)  # Added to a float32, it leaves the nearest whole number in the low bits.
_MOST_STEPS, _LAST_FRAME = 65535.0, 2e9


class Kind(IntEnum):
    """What a record's extra texels hold. But for a part, its value is their number."""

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
    code: int  # Frame, look, kind and scale.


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
class RecordColumns(Columnar):
    """The words of a `Record`."""

    position: Float3
    last: f32
    color: int
    code: int


@struct
class KeyColumns(Columnar):
    value: int


@struct
class TieColumn(Columnar):
    value: u32


@struct
class SegmentExtras(Columnar):
    start_edge: Float4  # With u.
    end_edge: Float4
    end: Float4
    end_color: Float4


@struct
class Packed(Columnar):
    """A particle or a segment on its way to a record."""

    record: RecordColumns
    key: KeyColumns
    tie: TieColumn
    birth: f32  # As `precedence` takes it.
    look: i32  # These two are a segment's. The look is -1 if it is not drawn.
    extras: SegmentExtras


@struct
class Slots(Struct):
    """Records, and what sorting and drawing need to know of each."""

    records: Table[Record]
    needs: Table[u32]  # As a look's.
    keys: Table[int]
    ties: Table[u32]


@struct
class Collector(Struct):
    """One thread's share of a collection."""

    packed: Packed
    shown: Move  # The targets are 1 for the rows in view, until the sources list those.
    extra: int  # The next that is free, of the chunk that it is filling.
    extra_limit: int
    slot: int  # The same for slots.
    slot_limit: int
    slot_look: int  # These two are those of a sprite that it has put in one.
    slot_key: int
    needs: int  # Of all that it has collected, with ORDER_MATTERS.
    waiting: int  # How many rows of `pending` are in use.
    part: PartView
    pending: Slots  # Records that are made one by one wait here, until there is a block of them.
    block: Block
    tracers: StructTable[Tracer]  # One, once there have been strips.


@struct
class Collection(Struct):
    """All that is in view, in no particular order."""

    state: State  # It is no argument of a kernel, or a thread that woke late might bring that of another world.
    view: Viewpoint
    tables: MeshTables
    layer: int
    pixels: int  # The height of the picture; 0 asks for strips in full detail.
    shift: Float3  # From the eye to the origin of the particles.
    birth_shift: f32  # Added to a time of birth for `precedence`.
    scrolls: bool  # Some texture has scrolled.
    incomplete: bool  # A mesh must be loaded, or a table grown, and then all collected again.
    slots: Slots  # Its records may lie in the renderer's memory, which can be slow to read.
    extras: Table[Float4]
    claimed: Table[int]
    slots_a_claim: int  # The fewest that a thread takes for sprites.
    collectors: StructTable[Collector]
    jobs: Table[Job]
    queue: JobQueue


@inline
def claim_slots(collection: Collection, count: int) -> int:
    """The first of so many, or -1 if there is no room."""
    first = atomic_add(collection.claimed, RECORD_SLOTS, count)
    if first + count > collection.slots.records.capacity:
        collection.incomplete = True
        return -1
    return first


@routine
def flush(collection: Collection, collector: Collector) -> None:
    """Move the pending records into the collection."""
    count, pending, slots = collector.waiting, collector.pending, collection.slots
    first, collector.waiting = claim_slots(collection, count) if count else -1, 0
    if first >= 0:
        copy_rows(slots.records, first, pending.records, 0, count)
        copy_rows(slots.needs, first, pending.needs, 0, count)
        copy_rows(slots.keys, first, pending.keys, 0, count)
        copy_rows(slots.ties, first, pending.ties, 0, count)


@inline
def reserve_extras(collection: Collection, collector: Collector, count: int) -> None:
    """The last chunk takes what finds no room."""
    if collector.extra + count > collector.extra_limit:
        start, rows = atomic_add(collection.claimed, EXTRA_CHUNKS, 1) * CHUNK, collection.extras.count
        if start + 2 * CHUNK > rows:
            collection.incomplete = True
        collector.extra = min(start, rows - CHUNK)
        collector.extra_limit = collector.extra + CHUNK


@inline
def add_extra(collection: Collection, collector: Collector, texel: Float4) -> float:
    """Returns its index, as a record holds it."""
    collection.extras[collector.extra] = texel
    collector.extra += 1
    return from_bits(collector.extra - 1)


@inline
def color_word(color: Float4) -> int:
    """Of a colour in steps, which is not negative."""
    rounded = least(color + ROUNDER, ROUNDER + _MOST_STEPS)
    low = bits_of(rounded.x) & 0xFFFF | bits_of(rounded.y) << 16
    return from_halves(bits_of(rounded.z) & 0xFFFF | bits_of(rounded.w) << 16, low)


@inline
def code_word(scale: f32, frame: f32, kind: int, look: int) -> int:
    cell, middle = as_i32(min(frame, _LAST_FRAME)) & (1 << _FRAME_BITS) - 1, (kind << LOOK_BITS | look) << _FRAME_BITS
    return from_halves(bits_of(scale) & _SCALE_MASK >> 32 | as_i32(middle >> 32), cell | as_i32(middle))


@inline
def _look_in(code: int) -> int:
    return code >> _FRAME_BITS & (1 << LOOK_BITS) - 1


@inline
def needs_of_kind(kind: int) -> int:
    return min(kind, Need.GENERAL.value) | (Need.OUTPUTS.value if kind & HAS_OUTPUTS else 0)


@inline
def add_record(
    collection: Collection, collector: Collector, place: Float4, color: Float4, code: int, key: int, tie: int
) -> None:
    """One with any look, whose colour is still to be applied."""
    pending, row, look = collector.pending, collector.waiting, collection.tables.looks[_look_in(code)]
    record, needs = pending.records[row], look.needs | needs_of_kind(code >> KIND_SHIFT & 2 * HAS_OUTPUTS - 1)
    record.place, record.color, record.code = place, color_word(color * look.color), code
    pending.keys[row], pending.ties[row], pending.needs[row] = in_stage(key, look.stage), tie, needs
    collector.needs |= needs
    collector.waiting = row + 1
    if row + 1 == BLOCK:
        flush(collection, collector)


@inline
def look_of(record: Record) -> int:
    return _look_in(record.code)


@inline
def frame_of(record: Record) -> int:
    return record.code & (1 << _FRAME_BITS) - 1


@inline
def kind_of(record: Record) -> int:
    return record.code >> KIND_SHIFT & (1 << _KIND_BITS) - 1


@inline
def has_outputs(record: Record) -> bool:
    return record.code >> KIND_SHIFT & HAS_OUTPUTS != 0


@inline
def scale_of(record: Record) -> float:
    return from_bits((record.code & _SCALE_MASK) >> 32)


@inline
def first_extra(record: Record) -> int:
    return bits_of(record.place.w)
