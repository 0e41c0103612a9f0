"""One World as kernels see it: its content, its running state and its scratch memory."""

import ctypes
from enum import IntEnum
from typing import Any

from acecs.components import limits
from acecs.components.tables.content import Content, Flag
from acecs.components.tables.evaluation import Output
from acecs.components.tables.fields import ChildFlow, Fields, SteeringScratch
from acecs.components.tables.objects import (
    ClipRow,
    Delay,
    Entry,
    Fired,
    Lane,
    LightRow,
    MoverRow,
    ObjectRow,
    PartRow,
    PlayContext,
    RecentSpawn,
    TextureScroll,
)
from acecs.components.tables.particles import Birth, BirthBatch, EmitterRow, Move, ParticleGroup, Pool, Population
from acecs.components.tables.strips import StripSegment, StripWork
from acecs.jit import Double3, Float3, Struct, StructTable, Table, f64, i32, i64, struct, u64
from acecs.jit.images import tree

TICK = 0.033334  # Rule T3.
TOLERANCE = 1e-7  # Seconds. A sum of steps drifts, so times this close are the same time.
RECENT_GROUPS = 4096
SCRATCH_HOOK = 1  # The hook row that a host's `fire` overwrites.


class EventType(IntEnum):
    HOOK = 0
    ANIMATION_DONE = 1
    EMITTER_FINISHED = 2
    PLAY = 3
    PARTICLE_HIT = 4
    PARTICLE_ENDED = 5


@struct
class EventRow(Struct):
    """An event, or a line of a trace, waiting for Python to read it."""

    type: i32
    item: i32  # A hook row, an emitter's parameters or an animation's first frame.
    script: i32
    ending: i32
    time: float
    entity: int
    guid: int
    serial: int  # Of an emitter, or of a hook that the host fired; or the entity that was hit.
    emitted: int  # Or a particle's number.
    position: Double3
    normal: Float3
    velocity: Float3


@struct
class DueList(Struct):
    """The rows that a system has to visit, and when. An idle row is on no list and costs nothing."""

    count: int
    soonest: float  # Nothing is due before this.
    rows: Table[i32]
    dues: Table[f64]
    places: Table[i32]  # By row: one more than its index here, or 0.

    def children(self) -> list[Struct]:
        self.rows.count = self.dues.count = self.count
        return Struct.children(self)


@struct
class TickGroup(Struct):
    """The due lists of dynamic objects, or of statics (rule T4)."""

    animation: DueList
    scripts: DueList
    delays: DueList
    emission: DueList


@struct
class DueLists(Struct):
    dynamic: TickGroup
    static: TickGroup
    moved: DueList
    endings: DueList
    flow: DueList
    range: DueList  # Emitters that may have come into range, or left it.
    trails: DueList  # Those in range only by a trail that they have left.
    child_flows: DueList
    aiming: DueList  # At an entity.
    capped: DueList  # Plain ones with `max_particles`.


@struct
class Clock(Struct):
    now: float
    tick: int  # The latest that has run.
    epoch_tick: int  # Particles measure time from a recent tick, which keeps float32 precise.
    epoch: float
    step: int  # Counts the steps that took time.
    step_start: float
    step_end: float
    last_tick: int  # Of the step.
    last_span: float  # Of the latest step that took time.
    time_owed: float  # What rounding has left out of `step_end`.
    stepping: bool
    ticking: bool


@struct
class Counts(Struct):
    is_shared = True

    particles: int  # In all pools.
    emitters: int
    scripts: int
    dropped: int
    missing: int
    misplaced: int
    missing_raised: int  # How many of those a strict World has raised for.
    misplaced_raised: int
    cut: int
    events: int  # Posted since the host last read them.
    events_lost: int  # Before then.
    serial: int  # Of the latest emitter.
    host_hooks: int
    spawn_slots: int  # In use in `State.recent_spawns`.
    skipped_seconds: float


@struct
class Load(Struct):
    """How many particles are asked for, and how many can be had."""

    is_shared = True

    quality: float
    share: float  # Of births that are made. It is below 1 only while effects ask for more than the budget.
    asked: float  # Births times their lives, since the latest tick.
    demand: float  # The particles that recent births would keep alive.


@struct
class View(Struct):
    """Where the world is seen from."""

    origin: Double3  # Of the buffers.
    has_focus: bool  # A renderer chooses that origin.
    has_viewer: bool
    viewer: Double3
    odometer: float  # How far the viewer has travelled.
    margins: DueList  # A heap of emitters, by the odometer's reading at which their range could change.
    has_cells: bool
    cells: Table[i64]  # The visible ones, sorted.
    cell_buckets: Table[i32]  # By hash of a cell: the first of its objects.


@struct
class Played(Struct):
    """What the host has just played, until its first hooks have fired."""

    count: int  # 0 or 1.
    object: int
    script: int


@struct
class Scratch(Struct):
    """What means nothing once a call has ended."""

    needs_python: bool  # The call has left something to settle, remove or report.
    stale: bool  # The output no longer shows the particles as they are.
    context: PlayContext  # Of the play at hand. Unlike a table's row, it cannot move.
    birth: Birth
    played: Played
    play: PlayContext  # What the host's call asks for.
    prewarmed: int  # The object that is running ahead.
    held_hooks: int  # Fired by animations and not yet due for dispatch.
    fired: Table[Fired]
    batches: Table[BirthBatch]
    ready: Table[i32]  # The rows that `collect` found.
    dead: Table[i32]
    moves: Move
    retired: Table[i32]  # Objects that have played out, for Python to remove.
    arrived: Table[i32]  # Objects that have reached their goals, for Python to bring to rest.
    lights: Table[LightRow]  # As they were last gathered.
    traces: Table[EventRow]
    output: Output
    steering: SteeringScratch
    fields_changed: Flag
    strips: Table[StripSegment]  # Of the frame that is being drawn.
    strip_work: StripWork


@struct
class State(Struct):
    """The running state, and the way to the rest. A prewarm runs on a `fork` of it."""

    content: Content
    scratch: Scratch

    seed: u64
    budget: int
    tick_length: float
    ticks_per_second: float
    tracing: bool
    prewarming: bool

    clock: Clock
    trimmed_at: int  # The epoch in which spare memory was last given back.
    due: DueLists

    counts: Counts
    load: Load
    view: View
    events: Table[EventRow]  # A ring from row 1; row 0 swallows those of a prewarm.

    objects: Table[ObjectRow]
    with_parts: DueList
    with_lights: DueList
    ghosts: DueList
    recent_spawns: Table[RecentSpawn]  # A hash table.
    parts: Table[PartRow]
    spare_parts: Table[i32]  # By part count, the first released run of that length.
    clips: Table[ClipRow]
    movers: Table[MoverRow]
    lanes: Table[Lane]
    entries: Table[Entry]
    delays: Table[Delay]
    scrolls: Table[TextureScroll]  # By mesh.
    scrolling: DueList

    emitters: Table[EmitterRow]
    populations: Table[Population]
    live_emitters: DueList
    marked: DueList  # Emitters whose particles wait for a migration.
    new_sprites: DueList  # Emitters that wait for Python to give them a mesh.
    groups: Table[ParticleGroup]
    recent_groups: Table[i32]  # By hash. A collision only loses a chance to share.
    pools: StructTable[Pool]
    child_flows: Table[ChildFlow]
    fields: Fields


def linked_tables(state: State) -> list[Table[Any]]:
    """Those whose rows are taken and released, and in which row 0 means none."""
    return [
        state.objects,
        state.clips,
        state.movers,
        state.lanes,
        state.entries,
        state.delays,
        state.emitters,
        state.groups,
        state.child_flows,
        state.fields.rows,
    ]


def running(state: State) -> list[Struct]:
    """All the structs and tables of the running state. Of a pool's own fields, only the count belongs to it."""
    state.populations.count = min(state.emitters.count, state.populations.capacity)
    others = [each for each in state.children() if not isinstance(each, Content | Scratch | StructTable)]
    return [
        state,
        *tree([*others, *(table for pool in state.pools.members if pool.count for table in pool.children())]),
    ]


def new_state(seed: int = 0, tick_length: float = TICK, budget: int = limits.PARTICLES) -> State:
    """An empty world, just before its first tick."""
    state = State()
    content = state.content
    state.seed, state.tick_length, state.budget = seed, tick_length, budget
    state.clock.tick, state.clock.last_tick, state.ticks_per_second = -1, -1, 1 / tick_length
    state.load.quality = state.load.share = 1.0
    for neutral in content.neutral, content.no_controls:
        neutral.tint[:] = (1.0, 1.0, 1.0)
        neutral.size = neutral.rate = neutral.speed = neutral.opacity = 1.0
    for table in (*linked_tables(state), state.parts, content.params, content.scripts, content.frames, content.setups):
        table.extend()
    state.recent_groups.extend(RECENT_GROUPS)
    content.hooks.extend(SCRATCH_HOOK + 1)
    blank = content.parts[content.parts.extend()]  # What an added part starts as.
    blank.rotation[:], blank.scale[:], blank.mesh, blank.diffuse = (1.0, 0.0, 0.0, 0.0), (1.0, 1.0, 1.0), -1, 1.0
    return state


def fork(state: State) -> State:
    """A State with a clock and due lists of its own, which shares every other table with this one."""
    forked = State.from_buffer_copy(state)
    forked.address = ctypes.addressof(forked)
    for name in State.links:
        forked.link(name, DueLists() if name == "due" else getattr(state, name))
    forked.prewarming = True
    return forked
