"""What a particle or a part looks like."""

# mypy: disable-error-code="assignment"

import math
from collections.abc import Collection
from enum import IntFlag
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
    Fault,
    Fraction,
    Real,
    Spelling,
    Unsigned,
    Vec2,
    Vec3,
)
from acecs.assets.definitions.spellings import AnyList, OrNumber, Vector

Distance = Annotated[float, Meta(ge=0, le=limits.MAX_FLOAT32)]
FlipbookSide = Annotated[int, Meta(ge=1, le=limits.MAX_FLIPBOOK_SIDE)]
Texel = Annotated[int, Meta(ge=0, le=limits.MAX_IMAGE_SIDE)]
Texels = Annotated[int, Meta(ge=1, le=limits.MAX_IMAGE_SIDE)]
Density = Annotated[float, Meta(ge=0.01, le=limits.MAX_NUMBER)]
MIDDLE = (0.5, 0.5)
# From "fixed" to "keep_z", these are the retail modes 1 to 5.
Facing = Literal["screen", "fixed", "viewer", "keep_x", "keep_y", "keep_z", "ground", "decal"]
AXES_REPLACED = frozenset({"screen", "viewer", "ground", "decal"})  # These facings lose a particle's rotation.
Blend = Literal[
    "additive", "alpha", "inverse_alpha", "clip", "opaque", "premultiplied", "screen", "multiply", "distort"
]
Filter = Literal["linear", "nearest"]


class Flag(IntFlag):
    """The Surface flags that matter to drawing."""

    CLIP_MAP = 0x4
    TRANSLUCENT = 0x10
    ALPHA = 0x100
    INV_ALPHA = 0x200
    ADDITIVE = 0x10000


class Material(Definition, frozen=True, kw_only=True):
    """How a surface is coloured and blended."""

    blend: Annotated[Blend, "How it mixes with what is behind it."] = "alpha"
    flags: Annotated[Unsigned | None, "Retail Surface flags, in place of `blend`."] = None
    color: Annotated[Color, "Multiplies the texture."] = "#ffffff"
    texture: Annotated[AssetId | None, "A file in the pack's folder, a named texture or a DAT Surface."] = None
    repeat: Annotated[bool, "The texture wraps instead of clamping."] = False
    filter: Annotated[Filter, "How the texture is sampled; nearest is for pixel art."] = "linear"
    soft: Annotated[Amount, "Metres over which it fades into whatever is in the depth buffer."] = 0.0
    translucency: Annotated[Fraction, "0 is solid and 1 invisible."] = 0.0
    luminosity: Annotated[Amount, "1 shows the texture as it is; 0 leaves it to the scene's light."] = 1.0
    diffuse: Annotated[Real, "How much of the scene's light it takes."] = 1.0
    intensity: Annotated[Amount, "Multiplies its colour, past 1 on a float target; or how far `distort` bends."] = 1.0
    uv_scroll: Annotated[Vec2, "Added to its uvs, in laps for each second of a particle's age."] = (0.0, 0.0)
    rim: Annotated[Amount, "Where it turns away, its colour and opacity grow by up to this many times."] = 0.0
    near_fade: Annotated[Amount, "Metres from the eye within which it fades. At half of that it has gone."] = 0.0

    @property
    def wraps(self) -> bool:
        return self.repeat or any(self.uv_scroll)


class Surface(Material, frozen=True, kw_only=True):
    """Triangles of one material. With no texture it is a solid colour."""

    vertices: Annotated[AnyList[tuple[Vec3, ...]], "Positions, in metres."]
    triangles: Annotated[
        AnyList[tuple[tuple[Count, Count, Count], ...]], "Vertex numbers from 0. The front is anticlockwise."
    ]
    uvs: Annotated[AnyList[tuple[Vec2, ...]], "One a vertex, or none; (0, 0) is the image's top left."] = ()
    normals: Annotated[AnyList[tuple[Vec3, ...]], "One a vertex, or none for flat shading."] = ()
    vertex_colors: Annotated[
        AnyList[tuple[tuple[Fraction, Fraction, Fraction, Fraction], ...]],
        "Red, green, blue and alpha: one a vertex, or none. They multiply the texture.",
    ] = ()
    two_sided: Annotated[bool, "The back is drawn too."] = False


class Level(Definition, frozen=True, kw_only=True):
    """One level of detail."""

    max_distance: Annotated[Distance, "It is used while distance / scale - 50 is below this."]
    mesh: Annotated[AssetId | None, "With none, nothing is drawn. Its own levels are not used."] = None
    facing: Annotated[Facing, "How it turns towards the viewer."] = "fixed"


class Mesh(Material, frozen=True, kw_only=True):
    """A two-sided quad in the XZ plane, by default a soft dot; or, with `surfaces` or a `model`, any shape."""

    size: Annotated[OrNumber[tuple[Amount, Amount]], Spelling.ONE_OR_MANY, "Of the quad, in metres."] = (0.25, 0.25)
    pixels_per_meter: Annotated[Density | None, "In place of `size`: the quad is as large as its texture's cell."] = (
        None
    )
    pivot: Annotated[
        AnyList[Vec2], "The point of the quad that stays put: [0, 0] is its top left and [1, 1] its bottom right."
    ] = MIDDLE
    facing: Annotated[Facing, "How it turns towards the viewer."] = "screen"
    region: Annotated[
        AnyList[tuple[Texel, Texel, Texels, Texels] | None], "The part of the texture to use: [x, y, width, height]."
    ] = None
    flipbook: Annotated[
        AnyList[tuple[FlipbookSide, FlipbookSide]], "Columns and rows of frames in the texture, read from the top left."
    ] = (1, 1)
    frames: Annotated[Count, "How many of the flipbook's cells are used; 0 is all of them."] = 0
    frame_blend: Annotated[bool, "Each frame of the flipbook fades into the next."] = False
    model: Annotated[str | None, "An OBJ or glTF file in the pack's folder, in place of the quad."] = None
    two_sided: Annotated[bool, "The backs of a `model` are drawn too, whatever its file says."] = False
    surfaces: Annotated[AnyList[tuple[Surface, ...] | None], "In place of the quad and its material."] = None
    sort_center: Annotated[Vector, "The point whose distance decides drawing order."] = ZERO
    levels: Annotated[
        AnyList[tuple[Level, ...]],
        Meta(max_length=limits.MAX_LEVELS),
        "Nearest first; they replace `facing` and `range`.",
    ] = ()
    range: Annotated[Distance, "Metres from the viewer within which its emitters run."] = 100.0

    @property
    def frame_count(self) -> int:
        return self.frames or math.prod(self.flipbook)

    @property
    def emitter_range(self) -> float:
        """The range of an emitter of this mesh."""
        return self.levels[max(len(self.levels) - 2, 0)].max_distance if self.levels else self.range

    @property
    def nearest_facing(self) -> Facing:
        """How it faces when it is seen from close by."""
        return self.levels[0].facing if self.levels else self.facing


def check_sheet(mesh: Mesh, given: Collection[str]) -> None:
    """Raise `Fault` if the fields that cut up its texture disagree. `given` names those that the author wrote."""
    if mesh.region and not mesh.texture:
        raise Fault("needs a `texture`", "region")
    if mesh.pixels_per_meter and "size" in given:
        raise Fault("cannot be given with `pixels_per_meter`", "size")
    if mesh.frames > (cells := math.prod(mesh.flipbook)):
        raise Fault(f"cannot exceed the cells of the `flipbook`, which has {cells}", "frames")


def check_decal(mesh: Mesh) -> None:
    """Raise `Fault` unless it can be projected."""
    if mesh.surfaces is not None or mesh.model is not None or mesh.blend == "distort":
        raise Fault("a decal must be a quad, with any blend but `distort`", "facing")


def surfaces_of(mesh: Mesh) -> tuple[Surface, ...]:
    """The mesh's own surfaces, or its quad as one."""
    if mesh.surfaces is not None:
        return tuple(surface for surface in mesh.surfaces if surface.triangles)
    (width, height), (x, y) = mesh.size, mesh.pivot
    left, right, bottom, top = -x * width, (1 - x) * width, (y - 1) * height, y * height
    material = {name: getattr(mesh, name) for name in Material.__struct_fields__}
    quad = Surface(
        vertices=((left, 0.0, bottom), (right, 0.0, bottom), (right, 0.0, top), (left, 0.0, top)),
        uvs=((0.0, 1.0), (1.0, 1.0), (1.0, 0.0), (0.0, 0.0)),
        triangles=((0, 1, 2), (0, 2, 3)),
        two_sided=True,
        **material,
    )
    return (quad,)
