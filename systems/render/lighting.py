"""The host's light and fog (rule D7)."""

import math
from collections.abc import Sequence, Sized
from numbers import Real
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from acecs.assets import parse_color
from acecs.assets.colors import as_hex


class Numbers(Protocol):
    """A tuple, a list, an array, or a vector or matrix of pyglet, pygame, Panda3D or PyGLM."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Any: ...


type Shade = float | Numbers | str  # A grey level, or red, green and blue, up to 1; "#rrggbb"; or a Color.


class Light(NamedTuple):
    """A light that is infinitely far away. `color` is a grey level, red, green and blue up to 1, or "#rrggbb"."""

    direction: Numbers  # The way it shines, in the host's axes: (0, 0, -1) is noon with +Z up.
    color: Shade = 1.0


class Fog(NamedTuple):
    """Fog that thickens evenly between two distances from the viewer, in the host's units."""

    color: Shade
    start: float
    end: float


def finite(name: str, value: Any, size: int) -> list[float]:
    """`value` as so many floats, or a ValueError that names the argument."""
    try:
        if len(value) == size and all(map(math.isfinite, value)):
            return list(map(float, value))
    except TypeError, OverflowError:
        pass
    raise ValueError(f"{name} must be {size} finite numbers, not {value!r}")


def point(name: str, value: Any) -> list[float]:
    """Three floats, from two or three."""
    if not hasattr(value, "__len__") or len(value) not in (2, 3):
        raise ValueError(f"{name} must be 2 or 3 finite numbers, not {value!r}")
    return [*finite(name, value, len(value)), 0.0][:3]


def rgb(name: str, shade: Shade) -> Sequence[float]:
    if type(shade) is float and math.isfinite(shade):
        return shade, shade, shade
    if isinstance(shade := as_hex(shade), str):
        return parse_color(shade)[:3]
    if isinstance(shade, Sized) and len(shade) == 4 and (channels := finite(name, shade, 4))[3] == 1:
        return channels[:3]
    return finite(name, (shade,) * 3 if isinstance(shade, float | Real) else shade, 3)


def light_up(uniforms: Any, ambient: Shade, light: Light | None, fog: Fog | None, basis: NDArray[np.float64]) -> None:
    """Set the shaders' light and fog, turned from the host's axes and units into effect space."""
    for name, given, kind in (("light", light, Light), ("fog", fog, Fog)):
        if given is not None and not isinstance(given, kind):
            raise ValueError(f"{name} must be an acecs.{kind.__name__}, not {given!r}")
    uniforms.ambient[:3] = rgb("ambient", ambient)
    uniforms.light_color[:3] = (0.0, 0.0, 0.0) if light is None else rgb("light.color", light.color)
    if light is not None:
        direction = (finite("light.direction", light.direction, 3) @ basis).tolist()
        if not any(direction):
            raise ValueError("light.direction must not be zero")
        uniforms.to_light[:3] = [-each / math.hypot(*direction) for each in direction]
    uniforms.fog_ramp[1] = 0.0
    if fog is not None:
        start, end = (each / math.hypot(*basis[0].tolist()) for each in finite("fog's start and end", fog[1:], 2))
        if end <= start:
            raise ValueError(f"fog must end beyond its start: {fog!r}")
        uniforms.fog_color[:3], uniforms.fog_ramp[:2] = rgb("fog.color", fog.color), (start, 1 / (end - start))
