"""The host's light and fog (rule D7)."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acecs.assets import parse_color

Shade: TypeAlias = float | Sequence[float] | str  # A grey level, or red, green and blue, up to 1; or "#rrggbb".


class Light(NamedTuple):
    """A light that is infinitely far away."""

    direction: Sequence[float]  # The way it shines, in the host's axes: (0, 0, -1) is noon with +Z up.
    color: Shade = 1.0


class Fog(NamedTuple):
    """Fog that thickens evenly between two distances from the viewer, in the host's units."""

    color: Shade
    start: float
    end: float


def finite(name: str, value: ArrayLike, size: int) -> NDArray[np.float64]:
    """`value` as a flat array, or a ValueError that names the argument."""
    try:
        array = np.asarray(value, np.float64)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.size != size or not np.isfinite(array).all():
        raise ValueError(f"{name} must be {size} finite numbers, not {value!r}")
    return array.reshape(size)


def rgb(name: str, shade: Shade) -> NDArray[np.float64]:
    if isinstance(shade, str):
        return np.array(parse_color(shade)[:3])
    return finite(name, np.repeat(shade, 3) if np.ndim(shade) == 0 else shade, 3)


def lighting_uniforms(
    ambient: Shade, light: Light | None, fog: Fog | None, basis: NDArray[np.float64]
) -> dict[str, NDArray[np.float64]]:
    """The shaders' light and fog, turned from the host's axes and units into effect space."""
    for name, given, kind in (("light", light, Light), ("fog", fog, Fog)):
        if given is not None and not isinstance(given, kind):
            raise ValueError(f"{name} must be an acecs.{kind.__name__}, not {given!r}")
    direction, light_color = light or Light((0.0, 0.0, -1.0), 0.0)
    to_light = -np.linalg.solve(basis, finite("light.direction", direction, 3))
    if not to_light.any():
        raise ValueError("light.direction must not be zero")
    fog_color, ramp = np.zeros(3), np.zeros(3)
    if fog is not None:
        start, end = finite("fog's start and end", fog[1:], 2) / np.linalg.norm(basis[:, 0])
        if end <= start:
            raise ValueError(f"fog must end beyond its start: {fog!r}")
        fog_color, ramp = rgb("fog.color", fog[0]), np.array([start, 1 / (end - start), 0.0])
    return {
        "ambient": rgb("ambient", ambient),
        "to_light": to_light / np.linalg.norm(to_light),
        "light_color": rgb("light.color", light_color),
        "fog_color": fog_color,
        "fog_ramp": ramp,
    }
