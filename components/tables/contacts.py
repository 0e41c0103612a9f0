"""The rows with which a path is tested against colliders, and what it keeps of the result."""

from acecs.jit import Columnar, Double3, Float3, Struct, f32, i32, struct


@struct
class CollideParams(Struct):
    radius: f32
    bounce: f32
    friction: f32
    dies: bool
    sticks: bool
    posts: bool


@struct
class Hit(Columnar):
    """What a particle keeps of its latest contact."""

    normal: Float3
    is_felt: i32  # It is more than a resting particle's weight.
    entity: int
    field: i32
    sleeps_in: i32  # The version of the colliders among which it has come to rest, or 0.
    radius: f32  # Its own, then.
    is_buried: i32  # It was born deep in a solid, and has not yet come out.


@struct
class Parabola(Struct):
    """It is at `start + t(launch + t * pull)`."""

    start: Double3
    launch: Double3
    pull: Double3


@struct
class Contact(Struct):
    """Where a path meets a collider, in that one's frame."""

    field: int  # 0 for none.
    tile: int  # Its row of `Fields.tiles`, from the map's first.
    time: float
    distance: float  # In metres, from the particle's middle as it sets off. It is negative inside.
    point: Double3
    normal: Double3
    launch_speed: float  # Along the normal as it sets off,
    mean_speed: float  # and over the whole path.


@struct
class Constraint(Columnar):
    """A surface that a particle touches, in world axes."""

    field: i32
    normal: Float3
    velocity: Float3  # That it gives to particles,
    acceleration: Float3  # and how that changes.
    least_launch: f32  # The speeds along the normal that keep a path out of it.
    least_mean: f32
    least: f32  # Whichever speed is being solved for.


@struct
class Query(Struct):
    """One thread's test of a path."""

    path: Parabola
    lasts: float
    time: float  # At which it sets off, from the latest tick.
    radius: float
    groups: int  # A mask.
    is_newborn: bool
    is_probe: bool  # It moves in no time, and only looks for what is in its way.
    may_shorten: bool
    ignored: int  # The collider that is crushing it,
    also_ignored: int  # and another.

    # The collider at hand, and the path in its frame.
    field: int
    tile: int
    scale: float
    local: Parabola

    first: Contact
    overlap: Contact  # The nearest surface, if that is too near at the start.
    inside: Contact  # A solid that it starts in.
    longest: float  # If less than `lasts`, only so much of the path can be tested.

    constraints: Constraint
    constraint_count: int


@struct
class Nearby(Columnar):
    """What lies about a path."""

    radius: f32
    reach: f32  # It stays within this of its start, however it slides.
    is_asleep: i32
    is_crowded: i32  # It may meet more than the flat surface below.
    field: i32  # Of a still, flat surface,
    normal: Float3
    gap: f32  # and how far it is above where it would rest on that.
    time: f32  # When it meets it.
    hits: i32
    is_felt: i32
    slides: i32
