"""Definitions of objects, and of what they play."""

from acecs.assets.base import IDENTITY, ONE, ZERO, AssetId, Definition, Quat, Vec3
from acecs.assets.hooks import Hook


class Frame(Definition, frozen=True, kw_only=True):
    """A rigid placement, relative to the object."""

    origin: Vec3 = ZERO
    rotation: Quat = IDENTITY


class Part(Frame, frozen=True, kw_only=True):
    """One part of a Setup, in its Default placement."""

    mesh: AssetId | None = None
    scale: Vec3 = ONE  # Sizes the mesh only: it never moves an emitter (rule P4).


class Holding(Frame, frozen=True, kw_only=True):
    """Where a child is attached, relative to a part."""

    part: int = -1


class Setup(Definition, frozen=True, kw_only=True):
    """An object made of parts."""

    parts: tuple[Part, ...] = ()
    placements: dict[int, tuple[Frame, ...]] = {}  # Poses other than Default (0), by Placement number.
    holding: dict[int, Holding] = {}  # By location number.
    default_script: AssetId | None = None
    default_animation: AssetId | None = None
    script_table: AssetId | None = None


class Script(Definition, frozen=True, kw_only=True):
    """Timed hooks, in any order; ties fire in the order given."""

    hooks: tuple[Hook, ...] = ()


class TableRow(Definition, frozen=True, kw_only=True):
    """The script for intensities up to `threshold`."""

    script: AssetId
    threshold: float = 1.0


class ScriptTable(Definition, frozen=True, kw_only=True):
    """Scripts by PlayScript type (rule S9)."""

    types: dict[int, tuple[TableRow, ...]] = {}


class Pose(Definition, frozen=True, kw_only=True):
    """One frame of an animation."""

    parts: tuple[Frame, ...] = ()
    hooks: tuple[Hook, ...] = ()  # They fire as the frame is left (rule A3).


class Animation(Definition, frozen=True, kw_only=True):
    """Poses, with no frame rate of their own."""

    frames: tuple[Pose, ...] = ()


class Static(Definition, frozen=True, kw_only=True):
    """An object that a scene places."""

    setup: AssetId  # A Setup, or a bare mesh.
    position: Vec3 = ZERO  # From the landblock's corner if the scene is a landblock, else from the world's origin.
    rotation: Quat = IDENTITY
    scale: float = 1.0
    cell: int | None = None  # The whole id of its room; None is outdoors.


class Scene(Definition, frozen=True, kw_only=True):
    """Statics that load and unload together. A scene whose id is a number, such as 0xA9B4, is that landblock."""

    statics: tuple[Static, ...] = ()
