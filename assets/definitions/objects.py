"""Definitions of objects, and of what they play."""

# mypy: disable-error-code="assignment, arg-type"

from ctypes import c_float
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, field

from acecs.assets import limits
from acecs.assets.base import (
    IDENTITY,
    ONE,
    ZERO,
    Amount,
    AssetId,
    Color,
    Definition,
    PartIndex,
    Spelling,
    Unsigned,
    Vec3,
)
from acecs.assets.definitions.hooks import Hooks
from acecs.assets.definitions.names import Location, Placement, PlayScript
from acecs.assets.definitions.spellings import AnyList, OrNumber, OrTable, Turn, Vector

_PARTS = Meta(max_length=limits.MAX_PARTS)
_KEYS = Meta(max_length=limits.MAX_KEYS)


class Frame(Definition, frozen=True, kw_only=True):
    """A rigid placement, relative to the object."""

    origin: Annotated[Vector, "In metres."] = ZERO
    rotation: Turn = IDENTITY


PartFrames = Annotated[tuple[Frame, ...], _PARTS]


class Part(Frame, frozen=True, kw_only=True):
    """One part of a Setup, in its Default placement."""

    mesh: Annotated[AssetId | None, "With none, the part is invisible."] = None
    scale: Annotated[OrNumber[Vec3], Spelling.ONE_OR_MANY, "Sizes the mesh only: it never moves an emitter."] = ONE

    if TYPE_CHECKING:  # mypy forgets that an inherited field is a descriptor.
        origin: Vector = ZERO
        rotation: Turn = IDENTITY


class Holding(Frame, frozen=True, kw_only=True):
    """Where a child is attached, relative to a part."""

    part: PartIndex = -1

    if TYPE_CHECKING:  # mypy forgets that an inherited field is a descriptor.
        origin: Vector = ZERO
        rotation: Turn = IDENTITY


class PointLight(Definition, frozen=True, kw_only=True):
    """A light that an object carries."""

    origin: Annotated[Vector, "In metres, relative to the object."] = ZERO
    color: Annotated[Color, "Its alpha is not used."] = "#ffffff"
    intensity: Annotated[Amount, "Multiplies its colour."] = 1.0
    radius: Annotated[Amount, "Metres beyond which it lights nothing."] = 5.0


class Setup(Definition, frozen=True, kw_only=True):
    """An object made of parts."""

    parts: Annotated[AnyList[tuple[Part, ...]], _PARTS, "Hooks name them by index, from 0."] = ()
    placements: Annotated[
        OrTable[dict[Annotated[Unsigned, Placement], PartFrames]], _KEYS, "Poses other than Default (0), by Placement."
    ] = field(default_factory=dict)
    holding: Annotated[
        OrTable[dict[Annotated[Unsigned, Location], Holding]], _KEYS, "Where children attach, by Location."
    ] = field(default_factory=dict)
    default_script: Annotated[AssetId | None, "Played once, when the object is created."] = None
    default_animation: Annotated[AssetId | None, "Loops at 30 frames a second from creation."] = None
    script_table: Annotated[AssetId | None, "Where PlayScript types are looked up."] = None
    motion_table: Annotated[
        AssetId | None, "What it plays for motion commands; at rest, in place of `default_animation`."
    ] = None
    sound_table: Annotated[Unsigned | None, "The DAT id of the table that `Assets.sound` looks its sounds up in."] = (
        None
    )
    lights: Annotated[AnyList[tuple[PointLight, ...]], _KEYS, "They shine until they are switched off."] = ()


class Script(Definition, frozen=True, kw_only=True):
    """Timed hooks, in any order; ties fire in the order given."""

    hooks: Annotated[AnyList[Hooks], "What happens, and when."] = ()


class TableRow(Definition, frozen=True, kw_only=True):
    """The script for intensities up to `threshold`."""

    script: Annotated[AssetId, "The script to play."]
    threshold: Annotated[
        float, Meta(ge=-limits.MAX_FLOAT32, le=limits.MAX_FLOAT32), "The highest intensity that it serves."
    ] = 1.0


TableRows = Annotated[tuple[TableRow, ...], _KEYS, Spelling.ONE_OR_MANY]


class ScriptTable(Definition, frozen=True, kw_only=True):
    """Scripts by PlayScript type."""

    types: Annotated[
        OrTable[dict[Annotated[Unsigned, PlayScript], TableRows]],
        _KEYS,
        "The first row that serves the intensity is played.",
    ] = field(default_factory=dict)

    def row_for(self, type: int, intensity: float) -> TableRow | None:
        """The first that serves the intensity. The game compares them as float32."""
        level = c_float(intensity).value
        return next((row for row in self.types.get(type, ()) if level <= c_float(row.threshold).value), None)


class Pose(Definition, frozen=True, kw_only=True):
    """One frame of an animation."""

    parts: Annotated[AnyList[PartFrames], "One for each part, in order."] = ()
    hooks: Annotated[AnyList[Hooks], "They fire as the frame is left."] = ()
    root: Annotated[Frame | None, "How far root motion moves and turns the object as the frame is left."] = None


class Animation(Definition, frozen=True, kw_only=True):
    """Poses, with no frame rate of their own."""

    frames: Annotated[AnyList[tuple[Pose, ...]], Meta(max_length=limits.MAX_FRAMES), "Every pose, in order."] = ()


class Static(Definition, frozen=True, kw_only=True):
    """An object that a scene places."""

    setup: Annotated[AssetId, "A Setup, or a bare mesh."]
    position: Annotated[
        Vector, "From the landblock's corner if the scene is a landblock, else from the world's origin."
    ] = ZERO
    rotation: Turn = IDENTITY
    scale: Annotated[float, Meta(ge=1 / limits.MAX_NUMBER, le=limits.MAX_NUMBER), "Of the whole object."] = 1.0
    cell: Annotated[Unsigned | None, "The whole id of its room; with none, it is outdoors."] = None


Statics = Annotated[tuple[Static, ...], Meta(max_length=limits.MAX_STATICS)]


class Scene(Definition, frozen=True, kw_only=True):
    """Statics that load and unload together. A scene whose id is a number, such as 0xA9B4, is that landblock."""

    statics: Annotated[AnyList[Statics], "The objects that it places."] = ()
    scenery: Annotated[
        AnyList[Statics | None], "Objects that `scenery=False` leaves out, in place of a cell file's."
    ] = None
