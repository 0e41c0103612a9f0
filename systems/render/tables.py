"""The rows that describe meshes to the culling kernel and the shaders."""

from enum import IntFlag

from acecs.jit import Float3, Float4, Struct, Table, f32, i32, struct


class Trait(IntFlag):
    """What the shaders do differently for a look."""

    TWO_SIDED = 1
    REPEAT = 2
    PREMULTIPLIED = 4  # Its texture is stored times its alpha, so that clear texels lend no colour when filtered.
    ALPHA_TEST = 8
    FOG = 16


@struct
class Look(Struct):
    """One way to draw one surface. shaders/patch.vert reads it as texels of 16 bytes, a paragraph each."""

    first_patch: i32
    facing: i32
    traits: i32
    page: i32

    color: Float4

    factors: Float4  # Source and destination, each as constant and slope.

    luminosity: f32
    diffuse: f32
    middle: f32  # Of the mesh along Z, about which it stretches.
    per_height: f32

    sort_center: Float3
    patches: i32

    x: i32  # This and the next seven are those of an atlas `Region`.
    y: i32
    width: i32
    height: i32

    stride_x: i32
    stride_y: i32
    columns: i32
    frames: i32

    stage: int
    order_matters: int


@struct
class LevelRow(Struct):
    """A level of detail. Each surface has two looks in a row: solid, then fading."""

    max_distance: f32
    first_look: i32
    end_look: i32


@struct
class MeshRow(Struct):
    sort_center: Float3
    radius: f32  # About the mesh's origin, over all its levels.
    first_level: i32
    end_level: i32  # Equal to `first_level` for a mesh that cannot be drawn.
    loaded: bool
    wanted: bool  # Culling met it before it was loaded.


@struct
class MeshTables(Struct):
    meshes: Table[MeshRow]  # In the order of `World.meshes`.
    levels: Table[LevelRow]
    looks: Table[Look]
