"""The running state of objects. Lists are linked by row number, and row 0 means none."""

from acecs.jit import Double3, Double4, Float3, Float4, Struct, f32, i32, struct, u32, u64

RETAIL_QUEUE = 0  # The source of whatever a DefaultScript, a message or an animation starts.
COMPONENT = -1  # The source of an Emitter component's own emitters.
EMITTED = -2  # Of those from `World.emit`. A host's play is known by its script's row.
ANYWHERE = -1  # The cell of an object that was given none.
NOWHERE = 0  # The cell of an object that is out of the world (rule S11).
NO_TYPE = -1


@struct
class Aim(Struct):
    """What a play aims at."""

    is_set: bool
    row: i32  # Of an entity; 0 for a fixed place.
    entity: int  # That row is another's once this has gone.
    position: Double3  # Where it was last seen,
    velocity: Float3  # and how it was going.


@struct
class Controls(Struct):
    """What the host multiplies all of an object's plain emitters by."""

    tint: Float3
    opacity: f32
    size: f32
    speed: f32
    rate: float


@struct
class PlayContext(Struct):
    """The play that a script, timer or emitter stems from, and its multipliers."""

    source: i32
    tint: Float3
    size: f32
    rate: float
    speed: f32
    opacity: f32
    sprite: i32  # Its number, or 0.
    mirrored: bool
    aim: Aim


@struct
class ObjectRow(Struct):
    """An entity that has one of our components."""

    origin: Double3
    rotation: Double4
    scale: float
    cell: int
    entity: int
    guid: int
    next: i32
    layer: i32
    cell_next: i32  # Among the objects whose cells share a bucket.
    cell_previous: i32
    setup: i32
    static: bool
    hidden: bool
    no_draw: bool
    cloaked: bool
    frozen: bool  # The host has paused it.
    always_in_range: bool
    teleported: bool  # Since its emitters last followed it.
    changed_cell: bool
    halted: bool  # The host has stopped it, so its default script does not refire.
    transient: bool  # It goes when nothing is left to play.
    retired: bool  # It has played out, and waits for Python to remove it.
    lingers: bool  # Its particles finish their lives when it is despawned.
    ghost: bool  # Its entity has gone. The row is free, or its particles are finishing.
    posed_by_host: bool
    owns_parts: bool  # If not, it shares the rows of its Setup.
    is_controlled: bool  # If not, `controls` means nothing.
    unlit: bool  # Its Setup's lights are off.
    min_translucency: f32

    collider: i32  # Rows of `State.fields`.
    force: i32
    aim: Aim  # For whatever is played on it with no target of its own.

    born_step: int  # Until that step has run, a move places it rather than moves it,
    placed: bool  # unless it has teleported.
    moved_step: int  # The step over which it travels from its previous frame.
    previous_origin: Double3
    previous_rotation: Float4
    velocity: Float3  # Over the step before `moved_step`.
    pivot: i32  # The object, this or an ancestor, that has turned since its emitters last followed it.

    first_part: i32
    part_count: i32
    frame: i32  # The animation frame that it shows.
    first_clip: i32
    cursor: float
    omega: Double3
    motion_table: i32  # A number from the catalog.
    follows_motions: bool  # Its clips are that table's or its Setup's, not the host's.
    stance: u32
    motion_state: u32
    motion_speed: float  # 0 while it is as its table starts (rule M1).
    mover: i32

    first_emitter: i32
    emitter_count: i32
    unstarted: int  # A mask of the names of its Emitter component that were missing. A reload tries them again.
    first_lane: i32
    queued_count: i32
    first_delay: i32
    delay_count: i32
    default_script: i32
    script_table: i32  # A number from the catalog.
    default_type: int  # With `default_intensity`, what its server named (rule S10); NO_TYPE for none.
    default_intensity: float
    default_play: i32  # The script that those select.
    refire_after: float  # Negative for never.
    refire_at: float  # Infinite until the effect has ended.

    parent: i32
    parent_part: i32
    first_child: i32
    sibling: i32  # The next younger child.
    elder: i32  # The next older one; for the first child, the last.
    holding_origin: Double3
    holding_rotation: Double4

    key: u64  # The root of its random streams.
    emitters_made: int
    timers_made: int  # With its other random choices of script.
    controls: Controls


@struct
class PartRow(Struct):
    origin: Double3
    rotation: Double4
    scale: Double3
    mesh: i32
    next: i32
    translucency: f32
    luminosity: f32
    diffuse: f32
    no_draw: bool


@struct
class ClipRow(Struct):
    first_frame: i32
    low: i32
    high: i32
    next: i32
    rate: float
    command: u32  # The motion command that queued it (rule Q1).
    later_stance: u32  # One that was asked for after this link, and that queued no clips.


@struct
class MoverRow(Struct):
    """How an object moves by itself. Only one that does has a row."""

    next: i32
    linear: Double3  # These five are its `Velocity`.
    acceleration: Double3
    angular: Double3
    max_speed: float
    face: bool

    walks: bool  # It has root motion.
    has_arrived: bool  # So it stays where it is until its next command.
    turn_command: u32  # Its two modifiers, or 0.
    turn_speed: float
    step_command: u32
    step_speed: float
    velocity: Double3  # With `omega`, of its cycle and its modifiers together, in its own axes.
    omega: Double3
    shift: Double3  # What the frames that it has left in this tick add up to.
    goal: Aim
    within: float


@struct
class LightRow(Struct):
    """A point light: of a Setup, in its frame; or gathered, in the world."""

    position: Double3
    color: Float3
    intensity: f32
    radius: f32
    entity: int


@struct
class Lane(Struct):
    """One first-in, first-out queue of scripts (rule S2)."""

    source: i32
    head: i32
    tail: i32
    next: i32


@struct
class Entry(Struct):
    """A script in a lane."""

    script: i32
    hook: i32  # The next to fire.
    caller: i32  # The entry that called it, if that started at the same instant (rule S7).
    next: i32
    start: float
    context: PlayContext


@struct
class Delay(Struct):
    """A ramp (rule H1) or the timer of a call (rule S6)."""

    action: i32
    part: i32
    script: i32
    next: i32
    armed: float
    duration: float
    start: float
    end: float
    context: PlayContext


@struct
class Fired(Struct):
    """A hook that waits for dispatch."""

    object: i32
    hook: i32
    script: i32  # 0 if an animation or the host fired it.
    context: PlayContext


@struct
class TextureScroll(Struct):
    """A mesh's texture scrolling, which all its users share (rule H5)."""

    u: float
    v: float
    u_speed: float
    v_speed: float


@struct
class RecentSpawn(Struct):
    """How many spawns of one asset there have lately been at one place (rule C8)."""

    identity: u64  # A hash of both.
    count: i32  # 0 in an empty slot.
    tick: int  # Of the last.
