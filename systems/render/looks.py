"""Writes a surface's material into a `Look`, the row that both renderers draw it by."""

from typing import NamedTuple, get_args

import numpy as np

from acecs.assets import AssetId, parse_color
from acecs.assets.definitions.meshes import Facing, Mesh, Surface
from acecs.systems.render.atlas import Region
from acecs.systems.render.blending import Blending, Factor, blending
from acecs.systems.render.records import COLOR_STEPS
from acecs.systems.render.tables import ORDER_MATTERS, PATCHES_SHIFT, Look, Need, Option, Trait

FACINGS: tuple[Facing, ...] = get_args(Facing)
_SOURCE_TRAITS = {
    Factor.ONE: 0,
    Factor.SRC_ALPHA: Trait.SOURCE_ALPHA,
    Factor.INV_SRC_ALPHA: Trait.SOURCE_INVERSE,
    Factor.OPACITY: Trait.PREMULTIPLIED,
}
_DESTINATION_TRAITS = {
    Factor.ONE: 0,
    Factor.ZERO: Trait.COVERS_ALL,
    Factor.INV_SRC_ALPHA: Trait.COVERS_ALPHA,
    Factor.SRC_ALPHA: Trait.COVERS_INVERSE,
    Factor.INV_SRC_COLOR: Trait.COVERS_COLOR,
    Factor.SRC_COLOR: Trait.MULTIPLIES,
    Factor.BENT: Trait.DISTORTS,
}


class Sheet(NamedTuple):
    """Which texture a surface shows, and how the atlas stores it."""

    mesh: Mesh
    texture: AssetId | None
    is_dot: bool
    storage: tuple[tuple[int, int], bool, bool]  # Its flipbook, whether it repeats, and whether it is premultiplied.


class Piece(NamedTuple):
    surface: Surface
    sheet: Sheet
    first_patch: int
    patches: int


class Shape(NamedTuple):
    """A mesh's own geometry, whatever its levels."""

    pieces: list[Piece]
    radius: float
    bottom: float
    top: float
    quad_size: tuple[float, float] | None = None
    frames: int = 1
    blends_frames: bool = False


def new_look(mesh: Mesh, shape: Shape, piece: Piece, facing: Facing, blend: Blending) -> Look:
    """It lacks only its mesh's number and its place in the atlas."""
    look, surface, (columns, rows) = Look(), piece.surface, piece.sheet.storage[0]
    look.last_frame = min(shape.frames, columns * rows) - 1
    look.page_and_facing = FACINGS.index(facing) << 8
    look.first_patch, look.traits = piece.first_patch, _traits(surface, blend)
    look.size[:], look.sort_center[:] = shape.quad_size or (0.0, 0.0), mesh.sort_center
    look.luminosity, look.diffuse, look.soft = surface.luminosity, surface.diffuse, surface.soft
    look.radius, look.middle = shape.radius, (shape.top + shape.bottom) / 2
    look.per_height = 1 / (shape.top - shape.bottom) if shape.top - shape.bottom > 1e-9 else 0.0
    *rgb, alpha = parse_color(surface.color)
    look.color[:] = *(COLOR_STEPS * each for each in rgb), 0xFFFF * alpha * blend.opacity
    look.stage = blend.stage
    is_centred = shape.quad_size is not None and not np.sum(surface.vertices[::2], axis=0).any()
    is_sprite = is_centred and facing == "screen" and surface.luminosity >= 1
    look.intensity, look.rim, look.near_fade = surface.intensity, surface.rim, surface.near_fade
    look.uv_scroll[:] = surface.uv_scroll
    look.options = Option.BLENDS_FRAMES * shape.blends_frames | Option.CAPS_LIGHT * (surface.flags is not None)
    look.needs = _material_needs(surface, shape, facing, blend)
    _set_needs(look, blend, is_sprite)
    look.needs |= piece.patches << PATCHES_SHIFT
    return look


def sheet_for(mesh: Mesh, surface: Surface) -> Sheet:
    texture = surface.texture
    premultiply = _stored_times_alpha(surface) or (texture is None and surface.blend == "premultiplied")
    flipbook = (1, 1) if texture is None else mesh.flipbook
    return Sheet(mesh, texture, texture is None and mesh.surfaces is None, (flipbook, surface.wraps, premultiply))


def point_at(look: Look, region: Region) -> None:
    look.x, look.y, page, look.width, look.height, look.stride_x, look.stride_y, look.columns, _ = region
    look.page_and_facing |= page


def _traits(surface: Surface, blend: Blending) -> int:
    return (
        Trait.TWO_SIDED * surface.two_sided
        | Trait.REPEAT * surface.wraps
        | Trait.NEAREST * (surface.filter == "nearest")
        | Trait.STORED_TIMES_ALPHA * _stored_times_alpha(surface)
        | Trait.ALPHA_TEST * blend.alpha_test
        | Trait.FOG * blend.fog
        | _SOURCE_TRAITS[blend.src]
        | _DESTINATION_TRAITS[blend.dst]
    )


def _material_needs(surface: Surface, shape: Shape, facing: Facing, blend: Blending) -> int:
    passes = Need.DECAL * (facing == "decal") | Need.DISTORT * (blend.dst is Factor.BENT)
    fields = surface.intensity != 1, surface.rim, surface.near_fade, *surface.uv_scroll, surface.vertex_colors
    is_rare = bool(passes) or shape.blends_frames or any(fields)
    return passes | Need.SOFT * bool(passes) | Need.MATERIAL * is_rare | Need.LIT * (surface.luminosity < 1)


def _set_needs(look: Look, blend: Blending, is_sprite: bool) -> None:
    look.needs |= Need.SOFT * (look.soft > 0) | Need.SCREEN * (blend.dst in (Factor.INV_SRC_COLOR, Factor.SRC_COLOR))
    if look.needs or blend.alpha_test or not is_sprite:
        look.needs |= Need.GENERAL
    if blend.alpha_test or blend.dst is not Factor.ONE:
        look.needs |= ORDER_MATTERS


def _stored_times_alpha(surface: Surface) -> bool:
    """Whether a clear texel's colour can never be seen. What holds while it is solid holds while it fades."""
    solid = blending(surface, fading=False)
    return solid.alpha_test or solid.src is Factor.SRC_ALPHA
