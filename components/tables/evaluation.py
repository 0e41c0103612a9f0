"""The scratch memory in which particles are evaluated, and the rows that come of it."""

from acecs.components.tables.jobs import Job, JobQueue
from acecs.components.tables.particles import Trajectory
from acecs.jit import Columnar, Float3, Float4, Struct, StructTable, Table, f32, struct, u16

OUTPUTS = 4  # Numbers for each particle that features may declare, and that reach the shaders.


@struct
class Instance(Struct):
    position: Float3
    scale: f32
    translucency: f32
    mesh: u16
    layer: u16


@struct
class Rotation(Struct):
    quaternion: Float4


@struct
class Style(Struct):
    color: Float3
    frame: f32
    stretch: Float3
    roll: f32


@struct
class OutputValue(Columnar):
    value: f32


@struct
class Evaluated(Columnar):
    """A particle at one instant. Its words are in the order of an `Instance`'s and a `Style`'s."""

    position: Float3  # From its group.
    scale: f32
    opacity: f32
    color: Float3
    frame: f32
    stretch: Float3
    roll: f32
    width: f32
    rotation: Float4
    output_0: OutputValue  # There are OUTPUTS of these.
    output_1: OutputValue
    output_2: OutputValue
    output_3: OutputValue


@struct
class Working(Columnar):
    """What evaluation finds on the way."""

    age: f32
    fraction: f32  # Of life.
    reach: f32  # It has moved by `velocity * reach + pull * fall`. At first these are its age,
    fall: f32  # and the square of that.
    sample: f32  # Of the latest curve.
    home: Float3  # A feature's own.
    carrier: Float4  # These two are its group's, once something has gathered them.
    zoom: f32


@struct
class Home(Columnar):
    position: Float3  # That of a particle's group.


@struct
class Block(Struct):
    """One thread's scratch memory for evaluating a block. Particle `first + i` is row `i` here."""

    is_shared = True

    rows: Evaluated
    work: Working
    homes: Home
    shared: Trajectory  # For particles that have none of their own.
    first: int
    count: int
    params: int
    is_sized: bool
    youngest: f32  # The least fraction of life,
    oldest: f32  # and the greatest.
    shared_by: int  # The definition that `shared` already suits, or 0.
    has_blank_styles: bool  # The rows hold the defaults of these.
    has_blank_shapes: bool
    has_blank_outputs: bool


@struct
class Outputs(Struct):
    values: Float4


@struct
class Target(Struct):
    """Where evaluation writes. A pool's `has_rotations` and `has_styles` say which tables it needs."""

    group_weight: f32  # 1 measures positions from the origin of the buffers; 0, each from its own group.
    instances: Table[Instance]
    rotations: Table[Rotation]
    styles: Table[Style]
    widths: Table[f32]  # A row for each style: a factor along the mesh's X.
    outputs: Table[Outputs]  # A row for each style, if any pool writes some.


@struct
class Planes(Struct):
    """The four sides of a view, one in each lane, with unit normals that point inward."""

    x: Float4
    y: Float4
    z: Float4
    offset: Float4


@struct
class Output(Struct):
    """Every visible particle at one instant."""

    has_all: bool  # Even those that are not drawn as sprites.
    target: Target
    jobs: Table[Job]
    blocks: StructTable[Block]  # One for each thread.
    queue: JobQueue
