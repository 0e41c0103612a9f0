"""All the running state of one World."""

from enum import IntEnum

from acecs.components import limits
from acecs.components.tables.content import (
    KINDS,
    EmitterParams,
    FrameRow,
    HookRow,
    Key,
    PoseRow,
    ScriptRow,
    SetupRow,
    TextureScroll,
)
from acecs.components.tables.objects import ClipRow, Delay, Entry, Fired, Lane, ObjectRow, PartRow, PlayContext
from acecs.components.tables.particles import PREWARMING, BirthBatch, EmitterRow, Output, ParticleGroup, Pool, Tally
from acecs.jit import Double3, Struct, StructTable, Table, f64, i32, i64, struct, u64

TICK = 0.033334  # Rule T3.
TOLERANCE = 1e-7  # Seconds. A sum of steps drifts, so times this close are the same time.
RECENT_GROUPS = 4096
SCRATCH_HOOK = 1  # The hook row that a host's `fire` overwrites.


class EventType(IntEnum):
    HOOK = 0
    ANIMATION_DONE = 1
    EMITTER_FINISHED = 2
    PLAY = 3


@struct
class EventRow(Struct):
    """An event, or a line of a trace, waiting for Python to read it."""

    type: i32
    item: i32  # A hook row, a params or an animation's first frame.
    script: i32
    ending: i32
    time: float
    entity: int
    guid: int
    serial: int
    emitted: int
    position: Double3


@struct
class DueList(Struct):
    """The rows that a system has to visit, and when. An idle row is on no due_list and costs nothing."""

    count: int
    soonest: float  # Nothing is due before this.
    rows: Table[i32]
    dues: Table[f64]
    places: Table[i32]  # By row: one more than its index here, or 0.
    ready: Table[i32]


@struct
class TickGroup(Struct):
    """The due_lists of dynamic objects, or of statics (rule T4)."""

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
    range: DueList  # Due by the viewer's odometer, not by time.


@struct
class Counts(Struct):
    particles: int  # In all pools.
    emitters: int
    scripts: int
    dropped: int
    missing: int
    misplaced: int
    cut: int
    events: int  # Posted since the host last read them.


@struct
class State(Struct):
    now: float
    tick: int  # The latest that has run.
    tick_length: float
    ticks_per_second: float
    epoch_tick: int  # Particles measure time from a recent tick, which keeps float32 precise.
    epoch: float
    step: int  # Counts the steps that took time.
    step_start: float
    step_end: float
    ticking: bool

    seed: u64
    budget: int
    serial: int
    counts: Counts
    troubled: bool  # Something was dropped, misplaced or cut since Python last looked.
    stale: bool  # The output no longer shows the particles as they are.
    tracing: bool
    muted: bool
    neutral: PlayContext
    context: PlayContext  # Of the play at hand. Unlike a table's row, it cannot move.
    held_hooks: int  # Fired by animations and not yet due for dispatch.
    first_pool: int  # VISIBLE, or PREWARMING.

    origin: Double3  # Of the buffers.
    has_focus: bool  # A renderer chooses that origin.
    has_viewer: bool
    viewer: Double3
    odometer: float  # How far the viewer has travelled.
    has_cells: bool
    cells: Table[i64]  # The visible ones, sorted.

    params: Table[EmitterParams]
    keys: Table[Key]
    key_guide: Table[i32]
    hooks: Table[HookRow]
    scripts: Table[ScriptRow]
    poses: Table[PoseRow]
    frames: Table[FrameRow]
    meshes: Table[TextureScroll]
    setups: Table[SetupRow]

    objects: Table[ObjectRow]
    parts: Table[PartRow]
    spare_parts: Table[i32]  # By part count, the first released run of that length.
    clips: Table[ClipRow]
    lanes: Table[Lane]
    entries: Table[Entry]
    delays: Table[Delay]
    fired: Table[Fired]

    emitters: Table[EmitterRow]
    groups: Table[ParticleGroup]
    recent_groups: Table[i32]  # By hash. A collision only loses a chance to share.
    tallies: Table[Tally]
    batches: Table[BirthBatch]
    pools: StructTable[Pool]
    dead: Table[i32]  # Scratch for one pool's deaths.
    output: Output

    due: DueLists
    marked: DueList  # Emitters whose particles wait for a sweep.
    scrolling: DueList  # Meshes.

    events: Table[EventRow]  # A ring from row 1; row 0 swallows what is muted.
    traces: Table[EventRow]
    retired: Table[i32]  # Objects that have played out, for Python to remove.
    loaded_draws: Table[f64]  # If it has rows, they replace a birth's random draws, to replay worked examples.


def new_state(seed: int = 0, tick_length: float = TICK, budget: int = limits.PARTICLES) -> State:
    """An empty world, just before its first tick."""
    state = State()
    state.seed, state.tick_length, state.budget = seed, tick_length, budget
    state.tick, state.ticks_per_second = -1, 1 / tick_length
    state.neutral.tint[:] = (1.0, 1.0, 1.0)
    state.neutral.size = state.neutral.rate = 1.0
    state.output.group_weight = 1.0
    linked = (state.objects, state.parts, state.clips, state.lanes, state.entries, state.delays, state.emitters)
    for table in (*linked, state.groups, state.params, state.scripts, state.frames, state.setups):
        table.extend()
    state.recent_groups.extend(RECENT_GROUPS)
    state.hooks.extend(SCRATCH_HOOK + 1)
    blank = state.parts[0]  # What an added part starts as.
    blank.rotation[:], blank.scale[:], blank.mesh, blank.diffuse = (1.0, 0.0, 0.0, 0.0), (1.0, 1.0, 1.0), -1, 1.0
    add_pools(state, PREWARMING)
    return state


def add_pools(state: State, total: int) -> None:
    for index in range(state.pools.count, total):
        state.pools.add().kind = index % KINDS
