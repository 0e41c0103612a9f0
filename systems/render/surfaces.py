"""Drawing over a pygame Surface, through the one renderer and a hidden OpenGL context."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from acecs.components.buffers import Drawable
from acecs.systems.render.coverage import Area, Tiles, touched_areas
from acecs.systems.render.drawlist import DrawList
from acecs.systems.render.gl.device import Device
from acecs.systems.render.gl.offscreen import Offscreen, SubImage
from acecs.systems.render.gl.windows import private_context
from acecs.systems.render.lighting import Numbers, finite, light_up, point
from acecs.systems.render.renderer import RendererBase, check_world
from acecs.systems.render.viewpoint import aim

if TYPE_CHECKING:
    from pygame import Surface

_DEPTH = 100.0  # Metres each side of the screen, within which solid meshes hide each other.
_RGB, _BGR = (0xFF, 0xFF00, 0xFF0000), (0xFF0000, 0xFF00, 0xFF)
_SRCALPHA = 0x00010000
_IDENTITY = np.eye(4)


class SurfaceRenderer(RendererBase):
    """Draws a 2D world's particles, and with `parts` its entities' own meshes, over a pygame or pygame-ce Surface.

    The picture is that of a `Renderer`. Raises GLError if the computer has no OpenGL 3.3.
    """

    def __init__(self, world: Drawable, parts: bool = False) -> None:
        check_world(world)
        _down(world._basis)
        with private_context():
            super().__init__(world, parts, device := Device())
            self._offscreen = Offscreen(device)
        self._tiles = Tiles()

    def draw(self, surface: Surface, camera: Numbers = (0, 0), zoom: float = 1, layer: int | None = None) -> None:
        """`camera` is the world position of the surface's top left corner, and `zoom` the pixels in a world unit.

        `layer` picks one layer; None draws them all. Only the surface's clipping area is changed.
        """
        (_, todo), world = self._opened(layer), self.world
        if not hasattr(surface, "get_clip"):
            raise TypeError(f"a SurfaceRenderer draws on a pygame Surface, not a {type(surface).__name__}")
        if not (isinstance(zoom, int | float | np.number) and finite("zoom", [zoom], 1)[0] > 0):
            raise ValueError(f"zoom must be a number above 0, not {zoom!r}")
        corner, clip = point("camera", camera), Area(*surface.get_clip())
        if not clip.width or not clip.height:
            return
        _aim_at(todo, world._basis, corner, float(zoom), clip)
        todo.build(world, layer=layer, parts=self.parts)
        if not todo.count:
            return
        areas = touched_areas(self._tiles, todo.collection, clip.width, clip.height)
        self._draw_areas(surface.subsurface(clip), todo, areas, is_clear=bool(surface.get_flags() & _SRCALPHA))

    def _draw_areas(self, surface: Surface, todo: DrawList, areas: list[Area], *, is_clear: bool) -> None:
        masks = tuple(mask & 0xFFFFFFFF for mask in surface.get_masks())
        if surface.get_bytesize() != 4 or masks[:3] not in (_RGB, _BGR):
            copy = type(surface)(surface.get_size(), 0, 32)
            surface.set_colorkey(None)  # Of our own subsurface.
            surface.set_alpha(None)
            copy.blits([(surface, area, area) for area in areas])
            self._draw_areas(copy, todo, areas, is_clear=False)
            surface.blits([(copy, area, area) for area in areas])
            return
        pixels = np.asarray(surface.get_view("2")).T
        sub_images = [SubImage(area, pixels[area.top :, area.left :][: area.height, : area.width]) for area in areas]
        is_clear = is_clear and masks[3] != 0
        drawn = [SubImage(area, _premultiplied(each)) for area, each in sub_images] if is_clear else sub_images
        with private_context():
            self._offscreen.draw_over(
                todo, surface.get_size(), drawn, is_bgr=masks[:3] == _BGR, keeps_alpha=not is_clear
            )
        for (_, original), (_, result) in zip(sub_images, drawn, strict=True) if is_clear else ():
            changed = result != _premultiplied(original)
            original[changed] = _straight(result[changed])

    def close(self) -> None:
        if self._open is not None:
            with private_context():
                super().close()


def _down(basis: NDArray[np.float64]) -> float:
    """1 if the host's +Y runs down the screen, and -1 if up."""
    if not basis[1, 2]:
        raise ValueError('a SurfaceRenderer draws a 2D World: make it with up="-y", and your units_per_meter')
    return -math.copysign(1.0, basis[1, 2])


def _aim_at(todo: DrawList, basis: NDArray[np.float64], corner: list[float], zoom: float, clip: Area) -> None:
    down, projection = _down(basis), _IDENTITY.copy()
    projection[0, 0], projection[1, 1] = 2 * zoom / clip.width, -2 * down * zoom / clip.height
    projection[2, 2] = -1 / (_DEPTH * basis[0, 0])
    middle = corner[0] + (clip.left + clip.width / 2) / zoom, corner[1] + down * (clip.top + clip.height / 2) / zoom
    aim(todo.view, _IDENTITY, projection, (*middle, corner[2]), basis, False)
    uniforms = todo.view.uniforms
    light_up(uniforms, 1.0, None, None, basis)
    # GL's rows run upward and a Surface's downward, so it is drawn upside down.
    uniforms.clip_y[:], todo.view.mirrored = [-each for each in uniforms.clip_y], not todo.view.mirrored


def _premultiplied(pixels: NDArray[Any]) -> NDArray[np.uint32]:
    channels = pixels.copy()[..., None].view(np.uint8)
    channels[..., :3] = (channels[..., :3] * channels[..., 3:].astype(np.uint16) + 127) // 255
    return channels.view(np.uint32)[..., 0]


def _straight(pixels: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """Added light covers nothing, so it gets the least alpha that can carry its colour."""
    channels = pixels[..., None].view(np.uint8)
    alpha = channels.max(axis=-1, keepdims=True)
    channels[..., :3] = (channels[..., :3] * np.uint16(255) + alpha // 2) // np.maximum(alpha, 1)
    channels[..., 3:] = alpha
    return pixels
