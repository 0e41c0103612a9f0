"""Images that a game makes as it runs, and the meshes that show them."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from acecs.assets import AssetId, Mesh
from acecs.assets.base import Fault
from acecs.assets.images import Picture, Pixels, pixels_of
from acecs.assets.sheets import sized, with_aspect_of
from acecs.components.mesh_sources import MeshAssets, MeshSource

TEXTURE = "sprite"  # What its meshes call it.


class Sprite(NamedTuple):
    """A copy of an image. Those of equal images are equal."""

    height: int
    width: int
    rgba: bytes

    @classmethod
    def of(cls, image: Picture) -> Sprite:
        try:
            pixels = pixels_of(image)
        except Fault as fault:
            raise ValueError(f"sprite: {fault}") from None
        return cls(pixels.shape[0], pixels.shape[1], pixels.tobytes())

    @property
    def pixels(self) -> Pixels:
        """Read-only."""
        return np.frombuffer(self.rgba, np.uint8).reshape(self.height, self.width, 4)


class _SpriteAssets:
    """Other assets, with a sprite in place of every texture."""

    def __init__(self, sprite: Sprite, others: MeshAssets) -> None:
        self._sprite, self._others = sprite, others

    def mesh(self, id: AssetId, /) -> Mesh:
        return self.retextured(self._others.mesh(id))

    def pixels(self, texture: AssetId, /) -> Pixels:
        return self._sprite.pixels.copy()

    def retextured(self, mesh: Mesh) -> Mesh:
        if mesh.surfaces is not None:
            return replace(mesh, surfaces=tuple(replace(surface, texture=TEXTURE) for surface in mesh.surfaces))
        quad = replace(mesh, texture=TEXTURE, region=None)
        return (sized if quad.pixels_per_meter else with_aspect_of)(quad, self._sprite.pixels)


class SpriteSource(MeshSource):
    """A mesh with a sprite for its texture. Its definition waits for a renderer, so that playing it is cheap."""

    __slots__ = ("_base",)

    assets: _SpriteAssets

    def __init__(self, sprite: Sprite, base: MeshSource) -> None:
        self.name, self.assets, self._base = base.name, _SpriteAssets(sprite, base.assets), base

    @property
    def definition(self) -> Mesh:
        return self.assets.retextured(self._base.definition)
