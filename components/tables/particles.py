"""The running state of emitters and their particles."""

import ctypes
from enum import IntEnum
from typing import Any

from acecs.components.tables.content import Children
from acecs.components.tables.objects import Aim
from acecs.jit import (
    BLOCK,
    Columnar,
    Columns,
    Double3,
    Float2,
    Float3,
    Float4,
    PaddedFloat3,
    Struct,
    Table,
    f32,
    i32,
    struct,
    u16,
    u64,
)

NO_CHILD = -1  # In place of one that would be too many generations down.
NO_POOL = -1  # Of a destroyed emitter.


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
    tint: Float3  # These three are its own, before its entity's controls.
    opacity: f32
    given_speed: f32
    sprite: i32
    mesh: i32  # Its definition's, or one that shows its sprite.
    strip_length: f32  # Of one that shows its sprite, if it draws strips.
    strip_width: f32
    last_anchor: Double3  # At `last_birth`.
    carry: float  # How far it has come towards its next birth, as a fraction.
    rate: float
    multiplier: float  # Of its burst.
    given_size: f32  # That of its play, before its owner's scale.
    group_size: f32  # The size that it began with, and that its group shows.
    speed: f32  # What the velocity of a birth is multiplied by.
    kind: i32  # Emitters of one kind share blocks: those of one definition, unless they have sprites.
    largest_size: f32  # That any of its live particles may have been born with.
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
class Trajectory(Columnar):
    """How a particle bends, grows and fades. Unless it is drawn at random, that follows from its definition."""

    pull: Float3  # Half the acceleration.
    look: Float2  # Scale and opacity at birth.
    change: Float2  # In them, over a life.


@struct
class ParticleGroup(Struct):
    """What the particles of like emitters in one neighbourhood have in common. Being few, groups stay in cache."""

    fills_cache_lines = True

    position: PaddedFloat3  # `home`, from the origin of the buffers.
    mesh: u16
    layer: u16
    params: i32
    users: i32
    next: i32
    carrier: Float4  # The parent's rotation if particles follow the parent, else zero.
    tint: Float4  # With the opacity.
    size: f32
    zoom: f32  # The size of an effect that is stored in its parent's frame.
    mirrored: bool
    is_local: bool
    is_owned: bool  # By one emitter, which may change it.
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
class Particle(Columnar):
    """At age t it is at `start + t(velocity + t * pull)` from its group."""

    start: Float3
    born: f32  # Seconds from the epoch.
    velocity: Float3
    per_life: f32  # 1 / lifespan.


PARTICLE_BYTES = ctypes.sizeof(Particle)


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
class BlockHeader(Struct):
    """BLOCK rows of a pool. The first so many hold particles of one definition and one mesh, in no particular order."""

    params: i32
    kind: i32  # That of their emitters.
    count: i32
    next_open: i32  # One more than the next block of this kind that has room, or 0.
    unchecked: i32  # How many of its first particles the migration under way must look at.
    is_sized: bool  # Some may belong to an effect whose size is not 1.
    has_newborn: bool  # That steering has not yet seen.
    has_dead: bool  # That steering has marked.


@struct
class Pool(Struct):
    """Particles with one mix of features. Block `n` has the rows from `n * BLOCK` on."""

    count: int
    has_migrants: bool
    features: int  # A mask.
    residence: int
    first: int  # Of its set of pools.
    # In the first pool of a set: the first of the sets that also have the feature for these.
    tinted: int
    resized: int
    mirrored: int
    is_steered: bool
    is_mirrored: bool
    has_rotations: bool
    has_styles: bool
    is_shaped: bool  # Its particles may have rotations, stretches or widths.
    outputs: int  # A mask of those that its features write.
    blocks: Table[BlockHeader]  # These two mean nothing while it is empty.
    open_blocks: Table[i32]  # By kind: one more than the first block that has room, or 0.
    particles: Table[Particle]
    groups: Table[i32]
    owners: Table[i32]  # Emitter rows.
    deaths: Table[i32]  # Ticks from the epoch.
    columns: Columns[int]  # The four tables above, and then those of its features.

    def __init__(self) -> None:
        Struct.__init__(self)
        tables: list[Table[Any]] = [self.particles, self.groups, self.owners, self.deaths]
        for slot, table in enumerate(tables):
            self.columns.put(slot, table)

    def children(self) -> list[Struct]:
        if not self.count:
            self.blocks.count = self.open_blocks.count = 0
        for table in self.columns.members.values():
            table.count = self.blocks.count * BLOCK
        return [self.blocks, self.open_blocks, self.columns]


PARTICLES_SLOT, GROUPS_SLOT, OWNERS_SLOT = 1, 2, 4  # In a mask of `Pool.columns`.
FIRST_FEATURE_SLOT = 4


@struct
class Move(Columnar):
    """From a row of one block to a row of another, or of the same."""

    source: i32
    target: i32
