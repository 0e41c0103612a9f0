"""Looks: other parts, textures and colours for one entity (rules O1 to O4).

A mesh or a texture that a look alters has a name that spells out the alteration. So entities that look alike share it,
any renderer can ask `Assets` for it, and nothing has to remember it once they have gone.
"""

import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeIs

import msgspec
from msgspec.structs import replace

from acecs.assets.base import AssetId, ContentError, Fault
from acecs.assets.dat.container import Unchanged
from acecs.assets.dat.cursor import Fields
from acecs.assets.dat.pixels import decode_pixels
from acecs.assets.dat.records import read_record
from acecs.assets.dat.source import PortalFiles
from acecs.assets.definitions.meshes import Flag, Material, Mesh
from acecs.assets.ids import asset_id, describe
from acecs.assets.images import Pixels

if TYPE_CHECKING:
    from acecs.assets.library import Assets

type Subpalette = tuple[int, int, int]
type Swap = tuple[AssetId, AssetId]
type Colors = tuple[int, tuple[Subpalette, ...]]  # The base palette, and what is copied over it.

_PREFIX = "look:"
_KEPT_PALETTES = 16
_RUN = 8  # A subpalette's offset and length count so many colours.
_WHOLE = 256  # Runs, for a length of 0.


def _number(name: str, value: Any, most: int = 0xFFFFFFFF) -> int:
    if not 0 <= (number := operator.index(value)) <= most:
        raise ValueError(f"{name} must be from 0 to {most}, not {number}")
    return number


class Look:
    """What one entity wears, for `spawn` and `set_state`. It never changes, and many entities may share it.

    `parts` gives meshes by part index. `textures` are (part, old, new): in DAT files, ids of SurfaceTextures.
    `subpalettes` are (palette, offset, length) in runs of 8 colours, and are copied over the DAT `palette` in turn.
    Raises `ValueError` or `TypeError` for anything else.
    """

    __slots__ = ("_hash", "_values")

    def __init__(
        self,
        *,
        parts: Mapping[int, AssetId] | Iterable[tuple[int, AssetId]] = (),
        textures: Iterable[tuple[int, AssetId, AssetId]] = (),
        palette: int | None = None,
        subpalettes: Iterable[Subpalette] = (),
    ) -> None:
        self._values = (
            tuple(sorted((_number("a part", part), asset_id(mesh)) for part, mesh in dict(parts).items())),
            tuple((_number("a part", part), asset_id(old), asset_id(new)) for part, old, new in textures),
            None if palette is None else _number("palette", palette),
            tuple(
                (_number("a subpalette", id), _number("its offset", offset, 255), _number("its length", length, _WHOLE))
                for id, offset, length in subpalettes
            ),
        )
        self._hash = hash(self._values)
        if self.subpalettes and palette is None:
            raise ValueError("subpalettes need the palette that they change")

    @property
    def parts(self) -> dict[int, AssetId]:
        return dict(self._values[0])

    @property
    def textures(self) -> tuple[tuple[int, AssetId, AssetId], ...]:
        return self._values[1]

    @property
    def palette(self) -> int | None:
        return self._values[2]

    @property
    def subpalettes(self) -> tuple[Subpalette, ...]:
        return self._values[3]

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Look) and self._values == other._values

    def __repr__(self) -> str:
        colors = f"palette={self.palette}, subpalettes={self.subpalettes}"
        return f"Look(parts={self.parts}, textures={self.textures}, {colors})"

    def dress(self, meshes: Sequence[AssetId | None]) -> list[AssetId | None]:
        """The mesh of each part, given a Setup's own. Changes to parts that it lacks are left out."""
        parts = self.parts
        colors = (self.palette, self.subpalettes) if self.subpalettes else None
        swaps: dict[int, list[Swap]] = {}
        for part, old, new in self.textures:
            swaps.setdefault(part, []).append((old, new))
        worn = (parts.get(part, mesh) for part, mesh in enumerate(meshes))
        return [
            _name(mesh, swaps.get(part, ()), colors) if mesh and (colors or part in swaps) else mesh
            for part, mesh in enumerate(worn)
        ]


def is_dressed(id: AssetId) -> TypeIs[str]:
    return isinstance(id, str) and id.startswith(_PREFIX)


def _name(*values: object) -> str:
    return _PREFIX + msgspec.json.encode(values).decode()


def _values_of(name: AssetId, form: Any) -> Any:
    try:
        return msgspec.json.decode(str(name).removeprefix(_PREFIX), type=form)
    except msgspec.DecodeError as error:
        raise Fault(f"no look gives this name: {error}") from None


class Wardrobe:
    """Makes the meshes and textures that looks name."""

    def __init__(self, assets: Assets, portals: PortalFiles, palettes: dict[Colors, list[int]]) -> None:
        """It keeps the latest `palettes` there, since one person's textures all need the same."""
        self._assets, self._portals, self._palettes = assets, portals, palettes

    def mesh(self, name: AssetId) -> Mesh:
        with Unchanged(self._portals.files):
            try:
                return self._mesh(*_values_of(name, tuple[AssetId, list[Swap], Colors | None]))
            except Fault as fault:
                raise ContentError(f"{describe('mesh', name)}: {fault}") from None

    def pixels(self, name: AssetId) -> Pixels:
        with Unchanged(self._portals.files):
            try:
                texture, clip, colors = _values_of(name, tuple[int, bool, Colors | None])
                image = self._image(texture)
                if colors is None:
                    return self._portals.pixels(image, clip=clip)
                return decode_pixels(image, self._palette(colors), clip=clip)
            except Fault as fault:
                raise ContentError(f"{describe('texture', name)}: {fault}") from None

    def _mesh(self, id: AssetId, swaps: list[Swap], colors: Colors | None) -> Mesh:
        mesh = self._assets.mesh(id)
        levels = tuple(replace(each, mesh=each.mesh and _name(each.mesh, swaps, colors)) for each in mesh.levels)
        materials: Sequence[Material] = (mesh,) if mesh.surfaces is None else mesh.surfaces
        by_old = dict(swaps)
        shown = [self._swapped(each.texture, by_old) for each in materials]
        palettes = [self._palette_of(texture) if colors else None for texture in shown]
        if colors and next(filter(None, palettes), None) != colors[0]:  # Rule O4.
            colors = None
        textures = [
            self._texture(material, texture, colors if palette else None)
            for material, texture, palette in zip(materials, shown, palettes, strict=True)
        ]
        if mesh.surfaces is None:
            return replace(mesh, levels=levels, texture=textures[0])
        surfaces = (replace(each, texture=texture) for each, texture in zip(mesh.surfaces, textures, strict=True))
        return replace(mesh, levels=levels, surfaces=tuple(surfaces))

    def _underlying(self, texture: AssetId | None) -> AssetId | None:
        """The SurfaceTexture of a DAT Surface; any other texture is its own."""
        surface = self._portals.find("Surface", texture) if isinstance(texture, int) else None
        return read_record(*surface)["texture"] if surface else texture

    def _swapped(self, texture: AssetId | None, by_old: Mapping[AssetId, AssetId]) -> AssetId | None:
        underlying = self._underlying(texture)
        return None if underlying is None else by_old.get(underlying, underlying)

    def _is_stored(self, texture: AssetId | None) -> TypeIs[int]:
        return isinstance(texture, int) and self._portals.find("SurfaceTexture", texture) is not None

    def _palette_of(self, texture: AssetId | None) -> int | None:
        return self._image(texture)["palette"] if self._is_stored(texture) else None

    def _texture(self, material: Material, shown: AssetId | None, colors: Colors | None) -> AssetId | None:
        if colors is None and shown == self._underlying(material.texture):
            return material.texture
        return _name(shown, bool((material.flags or 0) & Flag.CLIP_MAP), colors) if self._is_stored(shown) else shown

    def _image(self, texture: int) -> Fields:
        return read_record(*self._portals.image_of(texture))

    def _palette(self, colors: Colors) -> list[int]:
        if (palette := self._palettes.get(colors)) is None:
            if len(self._palettes) >= _KEPT_PALETTES:
                self._palettes.clear()
            palette = self._palettes[colors] = self._mixed(*colors)
        return palette

    def _mixed(self, base: int, subpalettes: Iterable[Subpalette]) -> list[int]:
        """Rule O3."""
        colors = list(self._portals.read("Palette", base)["colors"])
        for id, offset, length in subpalettes:
            first = _RUN * offset
            end = min(first + _RUN * (length or _WHOLE), len(colors))
            copied = self._portals.read("Palette", id)["colors"][first:end]
            colors[first : first + len(copied)] = copied
        return colors
