"""Emitter definitions: in plain words, or in the retail client's own terms."""

from enum import IntEnum
from typing import Literal, TypeAlias

from acecs.assets.base import ZERO, AssetId, Color, Definition, Vec3

# Values spread evenly over a particle's life, or [fraction of life, value] keys in ascending order.
Curve: TypeAlias = tuple[float | tuple[float, float], ...]
ColorCurve: TypeAlias = tuple[Color | tuple[float, Color], ...]


class Motion(IntEnum):
    """The motion laws of rule E3."""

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


class Retail(Definition, frozen=True, kw_only=True):
    """An emitter as the retail client defines and paces it (rules E1 to E9)."""

    emitter_type: int = 1  # Bit 1: births are timed. Bit 2: they follow distance.
    particle_type: int | str = 1  # A `Motion`, by number or name. Loading turns a name into its number.
    birthrate: float = 0.0  # Seconds, or metres, between births.
    max_particles: int = 1
    initial_particles: int = 0
    total_particles: int = 0  # 0 is no limit.
    total_seconds: float = 0.0  # 0 is no limit.
    lifespan: float = 1.0
    lifespan_rand: float = 0.0
    offset_dir: Vec3 = ZERO  # Normal of the plane of birth offsets; zero gives every direction.
    min_offset: float = 0.0
    max_offset: float = 0.0
    a: Vec3 = ZERO
    min_a: float = 1.0
    max_a: float = 1.0
    b: Vec3 = ZERO
    min_b: float = 1.0
    max_b: float = 1.0
    c: Vec3 = ZERO
    min_c: float = 1.0
    max_c: float = 1.0
    start_scale: float = 1.0
    final_scale: float = 1.0
    scale_rand: float = 0.0
    start_trans: float = 0.0
    final_trans: float = 0.0
    trans_rand: float = 0.0
    is_parent_local: bool = False


class EmitterDef(Definition, frozen=True, kw_only=True):
    """An emitter in plain words (rule E16). With `retail`, only `mesh` may be given beside it."""

    mesh: AssetId | None = None  # None is a soft dot. 0, which some DAT records have, makes no emitter.
    retail: Retail | None = None

    rate: float = 0.0  # Births a second.
    spacing: float = 0.0  # Metres of travel between births, in place of `rate`.
    burst: int = 0  # Born at creation.
    duration: float = 0.0  # Seconds of emitting; 0 is no limit.
    lifespan: float = 1.0
    lifespan_jitter: float = 0.0  # Seconds, plus or minus.
    follow: bool = False  # Live particles move with the entity.

    shape: Literal["point", "sphere", "box", "ring"] = "sphere"  # The place of birth, in the part's frame.
    radius: float = 0.0  # Of a sphere or ring.
    inner_radius: float | None = None  # Leaves the middle empty. By default a sphere is solid and a ring is a line.
    axis: Vec3 = (0.0, 0.0, 1.0)  # The normal of a ring.
    box: Vec3 = ZERO  # The edge lengths of a box.

    velocity: Vec3 = ZERO  # In the part's frame.
    spread: float = 0.0  # Half-angle of the cone about `velocity`, in degrees; 180 is every direction.
    radial_speed: float = 0.0  # Added along the line from the middle of the shape to the place of birth.
    speed_jitter: float = 0.0  # Plus or minus, as a fraction.
    acceleration: Vec3 = ZERO  # In world axes.
    drag: float = 0.0  # Per second: alone, it leaves exp(-drag * age) of the velocity.

    scale_over_life: Curve = (1.0,)
    scale_jitter: float = 0.0  # Plus or minus, as a fraction.
    opacity_over_life: Curve = (1.0,)
    color_over_life: ColorCurve = ()  # Multiplies the mesh's colour.

    rotation: float = 0.0  # Of the sprite in its own plane at birth, in degrees anticlockwise.
    rotation_jitter: float = 0.0
    spin: float = 0.0  # Degrees a second.
    spin_jitter: float = 0.0
    stretch: float = 0.0  # Seconds: the sprite points along its velocity and is longer by that much travel.
    frame_rate: float = 0.0  # Of the mesh's flipbook, looping; 0 plays it once over each life.
    random_frame: bool = False  # Start on a random frame; with no `frame_rate`, stay on it.
