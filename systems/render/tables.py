"""The rows that describe meshes to the kernels and the shaders."""

from enum import IntFlag

from acecs.jit import Float2, Float3, Float4, Struct, Table, f32, i32, struct, u16


class Trait(IntFlag):
    """What the shaders do differently for a look."""

    TWO_SIDED = 1
    REPEAT = 1 << 1
    NEAREST = 1 << 2
    STORED_TIMES_ALPHA = 1 << 3  # So that clear texels lend no colour when filtered.
    ALPHA_TEST = 1 << 4
    FOG = 1 << 5
    INSIDE_OUT = 1 << 6  # The shader sets it for a particle of negative width.
    SOURCE_ALPHA = 1 << 7  # These three are source factors; without any, it is 1.
    SOURCE_INVERSE = 1 << 8
    PREMULTIPLIED = 1 << 9
    COVERS_ALL = 1 << 10  # These four are 1 minus a destination factor; without any, that is 1.
    COVERS_ALPHA = 1 << 11
    COVERS_INVERSE = 1 << 12
    COVERS_COLOR = 1 << 13
    MULTIPLIES = 1 << 14
    DISTORTS = 1 << 15


class Option(IntFlag):
    """More traits, which only the shaders for `Need.MATERIAL` read."""

    BLENDS_FRAMES = 1
    CAPS_LIGHT = 2  # As the retail client does.


class Need(IntFlag):
    """What drawing a record takes, beyond an unlit quad that faces the screen. Each mix has its own shaders."""

    GENERAL = 1  # Any of the others comes with this.
    SOFT = 2
    SCREEN = 4
    OUTPUTS = 8
    MATERIAL = 8  # The rarer fields of a material share those shaders, so that there are few variants.
    LIT = 16  # It stands for MATERIAL while there are point lights.
    DECAL = 32  # These two are drawn in passes of their own, and come with SOFT and MATERIAL.
    DISTORT = 64
    LINEAR = 128  # Only plain sprites have a variant for it; the other shaders test a uniform.


@struct
class Look(Struct):
    """One way to draw one surface. shaders/patch.vert reads its first six paragraphs as texels of 16 bytes."""

    x: u16  # These seven are those of an atlas `Region`.
    y: u16
    width: u16
    height: u16
    stride_x: u16
    stride_y: u16
    columns: u16
    last_frame: u16  # After it, the flipbook starts again.

    size: Float2  # Of a quad.
    traits: u16
    page_and_facing: u16  # A byte each.
    first_patch: i32

    luminosity: f32
    diffuse: f32
    soft: f32
    mesh: i32  # Its number.

    sort_center: Float3
    radius: f32

    middle: f32  # Of the mesh along Z, about which it stretches.
    per_height: f32
    intensity: f32
    options: i32

    uv_scroll: Float2
    rim: f32
    near_fade: f32

    color: Float4  # In the steps of a record's.
    stage: int
    needs: int  # With ORDER_MATTERS, and its patches.


NEEDS = Need.LINEAR.value - 1  # Those that a record can have.
ORDER_MATTERS, COMPLEX = 256, 512
PATCHES_SHIFT = 10  # Above all those, `needs` holds a count of patches.
ONE_PATCH = 1 << PATCHES_SHIFT


@struct
class LevelRow(Struct):
    """A level of detail. Each surface has two looks in a row: solid, then fading."""

    max_distance: f32
    first_look: i32
    end_look: i32


@struct
class MeshRow(Struct):
    """Most particles' meshes are simple: one level of one blended surface, which is sorted by its origin."""

    first_look: int
    needs: int  # Those of its look; or COMPLEX, if it is not simple.

    radius: f32  # About the mesh's origin, over all its levels.
    sort_center: Float3
    number: i32  # Among the meshes that have been loaded, whichever world they came from.
    first_level: i32
    end_level: i32  # Equal to `first_level` for a mesh that cannot be drawn.
    loaded: bool
    wanted: bool  # Culling met it before it was loaded.


@struct
class MeshTables(Struct):
    meshes: Table[MeshRow]  # In the order of `World.meshes`.
    radii: Table[f32]  # Of the same; enormous until one is loaded.
    levels: Table[LevelRow]
    looks: Table[Look]
    order_matters: bool  # To any look so far.
