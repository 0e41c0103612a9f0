"""Emitter definitions: in plain words, or in the retail client's own terms."""

# mypy: disable-error-code="assignment"

from enum import IntEnum
from typing import Annotated, Literal

from msgspec import Meta

from acecs.assets import limits
from acecs.assets.base import (
    ZERO,
    Amount,
    AssetId,
    Color,
    Count,
    Definition,
    Fraction,
    Real,
    Seconds,
    Spelling,
    Vec3,
    Within,
)
from acecs.assets.definitions.spellings import AnyList, OrNumber, OrSwitch, OrTable, Vector

_KEYS = Meta(min_length=1, max_length=limits.MAX_CURVE_KEYS)
_Size = Annotated[float, Within(0, limits.MAX_NUMBER)]
_Width = Annotated[float, Within(-limits.MAX_NUMBER, limits.MAX_NUMBER)]
_Opacity = Annotated[float, Within(0, 1)]

# Values spread evenly over a particle's life, or [fraction of life, value] keys in ascending order.
Curve = Annotated[tuple[_Size | tuple[Fraction, _Size], ...], _KEYS, Spelling.ONE_OR_MANY]
SignedCurve = Annotated[tuple[_Width | tuple[Fraction, _Width], ...], _KEYS, Spelling.ONE_OR_MANY]
OpacityCurve = Annotated[tuple[_Opacity | tuple[Fraction, _Opacity], ...], _KEYS, Spelling.ONE_OR_MANY]
ColorCurve = Annotated[
    tuple[Color | tuple[Fraction, Color], ...], Meta(max_length=limits.MAX_CURVE_KEYS), Spelling.ONE_OR_MANY
]

Shape = Literal["point", "sphere", "box", "ring", "line", "mesh"]
# The lowest and the highest value, between which each particle draws its own.
Range = Annotated[tuple[Real, Real], Spelling.ONE_OR_MANY]
Inherited = Literal["color", "scale", "rotation", "frame"]
Particles = Annotated[int, Meta(ge=0, le=limits.MAX_PARTICLES)]
Multiplier = Annotated[Real, "One end of the range of the random factor on its vector."]

_UP: Vec3 = (0.0, 0.0, 1.0)
GROUPS = 32  # Of colliders and forces.
CHILD_FIELDS = ("on_death", "on_hit", "trail")
FLAT_NORMAL: Vec3 = (0.0, -1.0, 0.0)  # Out of a 2D game's screen, so that a turn about it is anticlockwise.


class Motion(IntEnum):
    """The laws by which a retail emitter's particles move."""

    Still = 1
    LocalVelocity = 2
    ParabolicLVGA = 3
    ParabolicLVGAGR = 4
    Swarm = 5
    Explode = 6
    Implode = 7
    ParabolicLVLA = 8
    ParabolicLVLALR = 9
    ParabolicGVGA = 10
    ParabolicGVGAGR = 11
    GlobalVelocity = 12


# Rule E3, by motion law: how each of a, b and c is used. L is the parent's frame, G is world axes, - is unused.
MOTION_VECTORS = {
    Motion.Still: "---",
    Motion.LocalVelocity: "L--",
    Motion.ParabolicLVGA: "LG-",
    Motion.ParabolicLVGAGR: "LGG",
    Motion.Swarm: "LGG",
    Motion.Explode: "GGG",
    Motion.Implode: "GGG",
    Motion.ParabolicLVLA: "LL-",
    Motion.ParabolicLVLALR: "LLL",
    Motion.ParabolicGVGA: "GG-",
    Motion.ParabolicGVGAGR: "GGG",
    Motion.GlobalVelocity: "G--",
}


class Retail(Definition, frozen=True, kw_only=True):
    """An emitter as the retail client defines and paces it."""

    emitter_type: Annotated[Count, "Bit 1: births are timed. Bit 2: they follow distance."] = 1
    particle_type: Annotated[
        int | str, Motion, "A motion law, by number or name. Loading turns a name into its number."
    ] = 1
    birthrate: Annotated[Seconds, "Seconds, or metres, between births."] = 0.0
    max_particles: Annotated[Particles, "The most that are alive at once."] = 1
    initial_particles: Annotated[Particles, "Born at creation."] = 0
    total_particles: Annotated[Count, "Births before it stops; 0 is no limit."] = 0
    total_seconds: Annotated[Seconds, "Seconds before it stops; 0 is no limit."] = 0.0
    lifespan: Annotated[Seconds, "Seconds that a particle lives."] = 1.0
    lifespan_rand: Annotated[float, Meta(ge=-limits.MAX_SECONDS, le=limits.MAX_SECONDS), "Seconds, plus or minus."] = (
        0.0
    )
    offset_dir: Annotated[Vector, "Normal of the plane of birth offsets; zero gives every direction."] = ZERO
    min_offset: Annotated[Real, "The shortest birth offset."] = 0.0
    max_offset: Annotated[Real, "The longest birth offset."] = 0.0
    a: Annotated[Vector, "The first motion vector: for most laws, the velocity."] = ZERO
    min_a: Multiplier = 1.0
    max_a: Multiplier = 1.0
    b: Annotated[Vector, "The second: for most laws, the acceleration."] = ZERO
    min_b: Multiplier = 1.0
    max_b: Multiplier = 1.0
    c: Annotated[Vector, "The third: the spin, or the shape of a swarm, explosion or implosion."] = ZERO
    min_c: Multiplier = 1.0
    max_c: Multiplier = 1.0
    start_scale: Annotated[Real, "At birth; held between 0.1 and 10."] = 1.0
    final_scale: Annotated[Real, "At death; held between 0.1 and 10."] = 1.0
    scale_rand: Annotated[Real, "Plus or minus, on both scales."] = 0.0
    start_trans: Annotated[Real, "Translucency at birth: 0 is solid and 1 invisible."] = 0.0
    final_trans: Annotated[Real, "Translucency at death."] = 0.0
    trans_rand: Annotated[Real, "Plus or minus, on both translucencies."] = 0.0
    is_parent_local: Annotated[bool, "Live particles move with the entity."] = False


class Appearance(Definition, frozen=True, kw_only=True):
    """How a particle looks at one end of its life: each is a number, or [low, high] for a random one."""

    scale: Annotated[OrNumber[Range | None], "Multiplies the mesh's size; a draw below 0 is 0."] = None
    red: Annotated[OrNumber[Range | None], "Multiplies the mesh's red; a draw is held within 0 to 1."] = None
    green: Annotated[OrNumber[Range | None], "Multiplies the mesh's green; a draw is held within 0 to 1."] = None
    blue: Annotated[OrNumber[Range | None], "Multiplies the mesh's blue; a draw is held within 0 to 1."] = None
    opacity: Annotated[OrNumber[Range | None], "1 is solid and 0 invisible; a draw is held within them."] = None
    rotation: Annotated[OrNumber[Range | None], "Degrees anticlockwise."] = None


class Spiral(Definition, frozen=True, kw_only=True):
    """A particle's distance from `axis` runs evenly from one radius to another over its life, as it turns."""

    start_radius: Annotated[OrNumber[Range], "Metres at birth: a number, or [low, high]."] = (1.0, 1.0)
    end_radius: Annotated[OrNumber[Range], "Metres at death."] = (0.0, 0.0)
    angle: Annotated[OrNumber[Range], "Where it is born, in degrees anticlockwise from +X."] = (0.0, 360.0)
    speed: Annotated[OrNumber[Range], "Degrees a second, anticlockwise."] = (0.0, 0.0)


class Turbulence(Definition, frozen=True, kw_only=True):
    """Swirls that push particles about: curl noise."""

    strength: Annotated[Amount, "The typical acceleration, in metres a second squared."] = 1.0
    size: Annotated[float, Meta(ge=limits.MIN_TURBULENCE_SIZE, le=limits.MAX_NUMBER), "Of a swirl, in metres."] = 1.0


class Sway(Definition, frozen=True, kw_only=True):
    """A swing from side to side, on top of a particle's other motion."""

    distance: Annotated[Amount, "Metres from the middle of the swing to either side."] = 0.25
    period: Annotated[float, Meta(ge=limits.MIN_PERIOD, le=limits.MAX_SECONDS), "Seconds there and back."] = 2.0


class Collide(Definition, frozen=True, kw_only=True):
    """What a particle does when it meets a `Collider`."""

    bounce: Annotated[Fraction, "The share of its speed into the surface that it keeps."] = 0.5
    friction: Annotated[Fraction, "The share of its speed along the surface that it loses."] = 0.0
    die: Annotated[bool, "It dies at its first hit."] = False
    stick: Annotated[bool, "It stays where it first hits, and moves with that collider until it goes."] = False
    radius: Annotated[Amount, "Metres, times its scale, that its middle keeps from a surface."] = 0.0
    events: Annotated[bool, "Each hit gives a `ParticleHit` event."] = False


class ParticleLight(Definition, frozen=True, kw_only=True):
    """Each particle is a point light, of its own colour and opacity."""

    radius: Annotated[Amount, "Metres, times the particle's scale, beyond which it lights nothing."] = 5.0
    intensity: Annotated[Amount, "Multiplies its colour."] = 1.0


class Beam(Definition, frozen=True, kw_only=True):
    """Each particle is a strip to the target."""

    jitter: Annotated[Amount, "Metres, plus or minus, by which its joints leave the straight line."] = 0.0
    segments: Annotated[int, Meta(ge=1, le=limits.MAX_BEAM_SEGMENTS), "The straight pieces that it is made of."] = 16


class EmitterDef(Definition, frozen=True, kw_only=True):
    """An emitter in plain words. With `retail`, only `mesh` may be given beside it.

    Its fields are those of an emitter in a pack file. The `Pack` that is given it checks them, and raises
    `ContentError`.
    """

    mesh: Annotated[
        AssetId | None,
        Spelling.ZERO_IS_KEPT,
        "By default a soft dot. 0, which some DAT records have, makes no emitter.",
    ] = None
    retail: Annotated[OrTable[Retail | None], "The retail client's own terms, in place of every field but `mesh`."] = (
        None
    )

    rate: Annotated[OrNumber[float], Meta(ge=0, le=limits.MAX_RATE), Spelling.RANGE, "Births a second."] = 0.0
    rate_jitter: Annotated[Fraction, "Plus or minus, as a fraction, on each gap between births."] = 0.0
    rate_over_time: Annotated[OrNumber[Curve], "Multiplies `rate`, over its `duration`."] = (1.0,)
    spacing: Annotated[Amount, "Metres of travel between births, in place of `rate`."] = 0.0
    burst: Annotated[Particles, "Born at creation."] = 0
    max_particles: Annotated[Particles, "The most that are alive at once; 0 is no limit."] = 0
    duration: Annotated[Seconds, "Seconds of emitting; 0 is no limit."] = 0.0
    lifespan: Annotated[OrNumber[Seconds], Spelling.RANGE, "Seconds that a particle lives."] = 1.0
    lifespan_jitter: Annotated[Seconds, "Seconds, plus or minus."] = 0.0
    follow: Annotated[bool, "Live particles move with the entity."] = False
    events: Annotated[bool, "The end of each particle gives a `ParticleEnded` event."] = False

    shape: Annotated[Shape, "The place of birth, in the part's frame."] = "sphere"
    flat: Annotated[bool, "Shapes, `spread` and `turbulence` stay in the XZ plane, which is a 2D game's screen."] = (
        False
    )
    radius: Annotated[Amount, "Of a sphere or ring."] = 0.0
    inner_radius: Annotated[
        Amount | None, "Leaves the middle empty. By default a sphere is solid and a ring is a line."
    ] = None
    axis: Annotated[
        Vector, Spelling.FLAT, "The normal of a ring, the direction of a line, and what orbits go round."
    ] = _UP
    box: Annotated[
        OrNumber[tuple[Amount, Amount, Amount]], Spelling.ONE_OR_MANY, Spelling.FLAT, "The edge lengths of a box."
    ] = ZERO
    hollow: Annotated[bool, "Births are on the box's faces, or if `flat` on its outline."] = False
    wrap: Annotated[bool, "Particles stay in the box as it moves, leaving by one side and entering by the other."] = (
        False
    )
    length: Annotated[Amount, "Of a line, from the emitter along `axis`; with none it runs to the target."] = 0.0
    shape_mesh: Annotated[AssetId | None, "The mesh on whose surface particles are born."] = None

    velocity: Annotated[Vector, Spelling.FLAT, "In the part's frame."] = ZERO
    spread: Annotated[
        float, Meta(ge=0, le=360), "Half-angle of the cone about `velocity`, in degrees; 180 is every direction."
    ] = 0.0
    radial_speed: Annotated[
        OrNumber[Real], Spelling.RANGE, "Added along the line from the middle of the shape to the place of birth."
    ] = 0.0
    speed_jitter: Annotated[Amount, "Plus or minus, as a fraction; above 1, some go backwards."] = 0.0
    inherit_velocity: Annotated[Real, "The fraction of its owner's, or parent particle's, velocity at birth."] = 0.0
    speed_over_life: Annotated[OrNumber[Curve], "Multiplies its speed along its path."] = (1.0,)
    acceleration: Annotated[Vector, Spelling.FLAT, "In world axes."] = ZERO
    drag: Annotated[Amount, "Per second: alone, it leaves exp(-drag * age) of the velocity."] = 0.0

    orbit: Annotated[
        OrNumber[Real], Spelling.RANGE, "Degrees a second, anticlockwise about `axis` through the emitter."
    ] = 0.0
    orbit_jitter: Annotated[Amount, "Degrees a second, plus or minus."] = 0.0
    spiral: Annotated[OrSwitch[Spiral | None], Spelling.SWITCH, "It winds from one radius to another."] = None
    radial_acceleration: Annotated[
        OrNumber[Real], Spelling.RANGE, "Away from `axis` through the emitter; negative is towards it."
    ] = 0.0
    radial_acceleration_jitter: Annotated[Amount, "Metres a second squared, plus or minus."] = 0.0
    tangential_acceleration: Annotated[
        OrNumber[Real], Spelling.RANGE, "Anticlockwise about `axis` through the emitter."
    ] = 0.0
    tangential_acceleration_jitter: Annotated[Amount, "Metres a second squared, plus or minus."] = 0.0
    sway: Annotated[OrSwitch[Sway | None], Spelling.SWITCH, "It swings from side to side."] = None
    turbulence: Annotated[OrSwitch[Turbulence | None], Spelling.SWITCH, "Swirls that push particles about."] = None
    seek: Annotated[Amount, "Acceleration towards the target, where it dies."] = 0.0
    homing: Annotated[float, Meta(ge=0, le=limits.MAX_HOMING), "How quickly `seek` cancels sideways speed."] = 4.0
    forces: Annotated[Real, "How strongly `Force` components act on it."] = 0.0
    collide: Annotated[OrSwitch[Collide | None], Spelling.SWITCH, "It meets `Collider` components."] = None
    groups: Annotated[
        AnyList[tuple[Annotated[int, Meta(ge=0, le=GROUPS - 1)], ...]],
        Meta(max_length=GROUPS),
        Spelling.ONE_OR_MANY,
        "The groups of colliders and forces that it meets; with none, all.",
    ] = ()

    on_death: Annotated[AssetId | None, "An emitter that starts where each particle dies."] = None
    on_hit: Annotated[AssetId | None, "An emitter that starts where a particle hits; it needs `collide`."] = None
    trail: Annotated[AssetId | None, "An emitter that each particle carries."] = None
    inherit: Annotated[
        AnyList[tuple[Inherited, ...]],
        Meta(max_length=4),
        Spelling.ONE_OR_MANY,
        "What it takes from its parent particle, when it is a child.",
    ] = ()

    scale_over_life: Annotated[OrNumber[Curve], "Multiplies the mesh's size."] = (1.0,)
    scale_jitter: Annotated[Fraction, "Plus or minus, as a fraction."] = 0.0
    width_over_life: Annotated[
        OrNumber[SignedCurve], "Multiplies the width alone; a negative one flips the sprite."
    ] = (1.0,)
    height_over_life: Annotated[
        OrNumber[SignedCurve], "Multiplies the height alone, which is the mesh's Z; a negative one flips it."
    ] = (1.0,)
    opacity_over_life: Annotated[OrNumber[OpacityCurve], "1 is solid and 0 invisible."] = (1.0,)
    opacity_jitter: Annotated[Fraction, "Plus or minus, as a fraction."] = 0.0
    erosion_over_life: Annotated[
        OrNumber[OpacityCurve], "From 0 to 1: texels vanish in order of their alpha, behind a soft edge."
    ] = (0.0,)
    color_over_life: Annotated[AnyList[ColorCurve], "Multiplies the mesh's colour."] = ()
    colors: Annotated[
        AnyList[tuple[Color, ...]],
        Meta(max_length=limits.MAX_COLORS),
        Spelling.ONE_OR_MANY,
        "Tints; each takes one at random.",
    ] = ()
    color_jitter: Annotated[Fraction, "Plus or minus, as a fraction, on each of red, green and blue."] = 0.0
    at_birth: Annotated[
        OrTable[Appearance | None], "Where each particle's own straight run of size, colour and so on begins."
    ] = None
    at_death: Annotated[
        OrTable[Appearance | None], "Where that run ends. What is left out stays as it was at birth."
    ] = None
    light: Annotated[OrSwitch[ParticleLight | None], Spelling.SWITCH, "Each particle is a point light."] = None
    order: Annotated[int, Meta(ge=-128, le=127), "Blended particles draw by rising order, before depth."] = 0

    rotation: Annotated[
        OrNumber[Real], Spelling.RANGE, "Of the sprite in its own plane at birth, in degrees anticlockwise."
    ] = 0.0
    rotation_jitter: Annotated[Amount, "Degrees, plus or minus."] = 0.0
    spin: Annotated[OrNumber[Real], Spelling.RANGE, "Degrees a second."] = 0.0
    spin_jitter: Annotated[Amount, "Degrees a second, plus or minus."] = 0.0
    spin_axis: Annotated[Vector, "What `rotation` and `spin` turn a mesh about, in its own axes."] = FLAT_NORMAL
    tumble: Annotated[Amount, "Degrees a second about a random axis."] = 0.0
    align: Annotated[bool, "It points along its velocity, without stretching."] = False
    stretch: Annotated[Amount, "Seconds: the sprite points along its velocity and is longer by that much travel."] = 0.0
    frame_rate: Annotated[Amount, "Of the mesh's flipbook, looping; 0 plays it once over each life."] = 0.0
    random_frame: Annotated[bool, "Start on a random frame; with no `frame_rate`, stay on it."] = False

    ribbon: Annotated[bool, "One strip runs through the particles in order of birth, in place of sprites."] = False
    tail: Annotated[Seconds, "Seconds of strip behind each particle."] = 0.0
    beam: Annotated[OrSwitch[Beam | None], Spelling.SWITCH, "Each particle is a strip to the target."] = None

    @property
    def turning_axis(self) -> Vec3:
        """What a ring, an orbit, and radial and tangential acceleration go round."""
        return FLAT_NORMAL if self.flat else self.axis
