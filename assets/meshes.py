"""What a particle or a part looks like."""

from typing import Literal, TypeAlias

from acecs.assets.base import ZERO, AssetId, Color, Definition, Vec2, Vec3

Facing: TypeAlias = Literal["screen", "fixed", "viewer", "keep_x", "keep_y", "keep_z"]  # Modes 1 to 5 follow screen.
Blend: TypeAlias = Literal["additive", "alpha", "inverse_alpha", "clip", "opaque"]


class Material(Definition, frozen=True, kw_only=True):
    """How a surface is coloured and blended (rules D5 to D8)."""

    blend: Blend = "alpha"
    flags: int | None = None  # Retail Surface flags, in place of `blend`.
    color: Color = "#ffffff"  # Multiplies the texture.
    texture: AssetId | None = None  # A file in the pack's folder, or a DAT Surface. Pass it to `Assets.pixels`.
    repeat: bool = False  # The texture wraps instead of clamping.
    translucency: float = 0.0
    luminosity: float = 1.0  # 1 shows the texture as it is; 0 leaves it to the scene's light.
    diffuse: float = 1.0


class Surface(Material, frozen=True, kw_only=True):
    """Triangles of one material. With no texture it is a solid colour."""

    vertices: tuple[Vec3, ...]
    triangles: tuple[tuple[int, int, int], ...]  # The front is anticlockwise.
    uvs: tuple[Vec2, ...] = ()  # One a vertex, or none; (0, 0) is the image's top left.
    normals: tuple[Vec3, ...] = ()  # One a vertex, or none for flat shading.
    two_sided: bool = False


class Level(Definition, frozen=True, kw_only=True):
    """One level of detail (rule D3)."""

    max_distance: float
    mesh: AssetId | None = None  # None draws nothing. Only its geometry is used, not its own levels.
    facing: Facing = "fixed"


class Mesh(Material, frozen=True, kw_only=True):
    """A centred two-sided quad in the XZ plane, by default a soft dot; or, with `surfaces`, any shape."""

    size: Vec2 = (0.25, 0.25)  # Of the quad, in metres.
    facing: Facing = "screen"
    flipbook: tuple[int, int] = (1, 1)  # Columns and rows of frames in the texture, read from the top left.
    surfaces: tuple[Surface, ...] | None = None  # In place of the quad and its material.
    sort_center: Vec3 = ZERO
    levels: tuple[Level, ...] = ()  # Nearest first; they replace `facing` and `range`.
    range: float = 100.0  # Metres from the viewer within which its emitters run.

    @property
    def emitter_range(self) -> float:
        """The range of an emitter of this mesh (rule E12)."""
        return self.levels[max(len(self.levels) - 2, 0)].max_distance if self.levels else self.range
