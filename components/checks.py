"""Checks on what a host passes in. Kernels check nothing, so every number goes through here first."""

import math
import operator
from collections.abc import Collection
from enum import IntEnum
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acecs.assets import parse_color
from acecs.assets.base import IDENTITY, Quat, Vec3
from acecs.assets.colors import as_bytes, as_hex
from acecs.assets.definitions.keyframes import AxisAngle
from acecs.assets.ids import choose
from acecs.assets.images import Picture
from acecs.components.limits import LAYERS, MAGNITUDE, MULTIPLIER, TINT
from acecs.components.sprites import Sprite
from acecs.jit import F64, double4, kernel, length

type Vector = Collection[float] | NDArray[Any]  # Such as a tuple, a list or a pygame.Vector2.
type Vectors = ArrayLike | Collection[Vector]
type Turn = Vector | float  # A quaternion, or degrees about +Z.
type AimedAt = int | Vector  # An entity or a position.
type Tint = str | Vector  # "#rrggbb", or red, green and blue from 0 to 1.
type Rows = NDArray[np.float64]

_SHORTEST_QUATERNION = 1e-9
_LARGEST_COMPONENT = 1.001  # Of a unit quaternion, as it may be rounded.


class _Quaternion(tuple[float, float, float, float]):
    """Four numbers that are known not to be four angles."""

    __slots__ = ()


def number(name: str, value: float, low: float = 0.0, high: float = MAGNITUDE) -> float:
    try:
        exact = math.ldexp(value, 0)  # Unlike `float`, it refuses text. In float16, the limits would be infinite.
        if low <= exact <= high:
            return exact
    except OverflowError:
        pass
    except TypeError, ValueError:
        raise TypeError(f"{name} must be a number, not {value!r}") from None
    raise ValueError(f"{name} must be from {low:g} to {high:g}, not {value!r}")


def whole(name: str, value: int, low: int = 0, high: int = 0xFFFFFFFF) -> int:
    try:
        if low <= operator.index(value) <= high:
            return int(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    raise ValueError(f"{name} must be from {low} to {high}, not {value!r}")


def named(name: str, value: int | str, names: type[IntEnum]) -> int:
    """A number, or one of these names in any case."""
    return whole(name, choose(value, names.__members__, name) if isinstance(value, str) else value)


def part(value: int) -> int:
    return whole("part", value, -1, 2**31 - 1)


def layer(value: int) -> int:
    return whole("layer", value, high=LAYERS - 1)


def point(name: str, value: Vector) -> Vec3:
    """Three coordinates, or two with z = 0."""
    try:
        x, y, z = (*value, 0.0) if len(value) == 2 else value
        if math.hypot(x, y, z) <= MAGNITUDE:
            return float(x), float(y), float(z)
    except TypeError, ValueError, OverflowError:
        pass
    raise ValueError(
        f"{name} must be 2 or 3 finite numbers, no further than {MAGNITUDE:g} from the origin, not {value!r}"
    )


def rotation(value: Turn) -> Quat:
    """A quaternion, normalised; or from one number, that for so many degrees about +Z."""
    try:
        w, x, y, z = value  # type: ignore[misc]
        length = math.hypot(w, x, y, z)
        if _SHORTEST_QUATERNION < length <= MAGNITUDE:
            return float(w) / length, float(x) / length, float(y) / length, float(z) / length
    except TypeError, ValueError, OverflowError:
        if isinstance(value, Real) and not isinstance(value, bool):
            half = math.radians(number("rotation", float(value), -MAGNITUDE)) / 2
            return math.cos(half), 0.0, 0.0, math.sin(half)
    raise ValueError(f"rotation must be degrees, or a finite, non-zero quaternion (w, x, y, z), not {value!r}")


class Tuning(NamedTuple):
    """What a play is given."""

    tint: Vec3 = (1.0, 1.0, 1.0)
    size: float = 1.0
    rate: float = 1.0
    mirror: bool = False
    target: int | Vec3 | None = None
    speed: float = 1.0
    opacity: float = 1.0
    sprite: Sprite | None = None


NEUTRAL = Tuning()


def tuning(
    tint: Tint | None,
    size: float,
    rate: float,
    mirror: bool,
    target: AimedAt | None,
    speed: float,
    opacity: float,
    sprite: Picture | None,
) -> Tuning:
    are_floats = type(size) is type(rate) is type(speed) is type(opacity) is float
    if are_floats and size == rate == speed == opacity == 1 and tint is target is sprite is None and not mirror:
        return NEUTRAL
    return Tuning(
        NEUTRAL.tint if tint is None else color_tint(tint),
        multiplier("size", size),
        multiplier("rate", rate),
        bool(mirror),
        None if target is None else aimed_at(target),
        multiplier("speed", speed),
        number("opacity", opacity, high=1.0),
        None if sprite is None else Sprite.of(sprite),
    )


class Controls(NamedTuple):
    """Changes to what all of an entity's plain emitters are multiplied by. A negative one is no change."""

    tint: Vec3
    size: float
    rate: float
    speed: float
    opacity: float


def controls(
    tint: Tint | None, size: float | None, rate: float | None, speed: float | None, opacity: float | None
) -> Controls | None:
    if tint is None and size is rate is speed is opacity is None:
        return None
    return Controls(
        (-1.0, -1.0, -1.0) if tint is None else color_tint(tint),
        -1.0 if size is None else multiplier("size", size),
        -1.0 if rate is None else multiplier("rate", rate),
        -1.0 if speed is None else multiplier("speed", speed),
        -1.0 if opacity is None else number("opacity", opacity, high=1.0),
    )


def multiplier(name: str, value: float) -> float:
    return number(name, value, high=MULTIPLIER)


def aimed_at(target: AimedAt | None) -> int | Vec3 | None:
    if isinstance(target, Integral) and not isinstance(target, bool):
        return int(target)
    return None if target is None else point("target, unless it is an entity,", target)  # type: ignore[arg-type]


def color_tint(tint: Tint) -> Vec3:
    channels = parse_color(tint) if isinstance(tint := as_hex(tint), str) else tuple(tint)
    if len(channels) < 3 or channels[3:] not in ((), (1,)):
        raise ValueError(f'tint must be "#rrggbb" or (red, green, blue), with no alpha, not {tint!r}')
    red, green, blue = (number("tint, in which 1 is unchanged,", each, high=TINT) for each in channels[:3])
    return red, green, blue


def turn(degrees: float, axis: Vector = (0.0, 0.0, 1.0)) -> Quat:
    """The rotation by an angle, anticlockwise as seen from the tip of `axis`. In 2D, leave the axis as it is.

    Raises `ValueError` for a zero axis, or a number that is not finite.
    """
    turning = AxisAngle(degrees=number("degrees", degrees, -MAGNITUDE), axis=point("axis", axis))
    if not any(turning.axis):
        raise ValueError("axis must not be zero")
    return _Quaternion(turning.quaternion())


@kernel
def _first_beyond(values: F64, limit: float) -> int:
    """-1 for none. On a few rows, numpy would take ten times as long to say."""
    for index in range(values.size):
        if not abs(values[index]) <= limit:
            return index
    return -1


@kernel
def _normalise(quaternions: F64) -> int:
    """Returns the row of the first that is too short, or -1."""
    for w in range(0, quaternions.size, 4):
        size = length(double4(quaternions[w], quaternions[w + 1], quaternions[w + 2], quaternions[w + 3]))
        if size <= _SHORTEST_QUATERNION:
            return w // 4
        for index in range(w, w + 4):
            quaternions[index] /= size
    return -1


def _rows(name: str, values: Vectors, widths: tuple[int, ...], count: int | None) -> Rows:
    array = np.array(values, np.float64, order="C")
    if not array.size:
        array = array.reshape(0, widths[-1])
    elif array.ndim == 1 and count is not None:
        array = np.tile(array, (count, 1))
    if array.ndim != 2 or array.shape[1] not in widths or count not in (None, len(array)):
        wanted = " or ".join(f"({'n' if count is None else count}, {width})" for width in widths)
        raise ValueError(f"{name} must have the shape {wanted}, not {array.shape}")
    if (first := _first_beyond(array.ravel(), MAGNITUDE)) >= 0:
        row = first // array.shape[1]
        raise ValueError(f"{name} must be finite, with none beyond {MAGNITUDE:g}: row {row} is {array[row].tolist()}")
    return array


def points(name: str, values: Vectors, count: int | None = None) -> Rows:
    """A new (n, 3) array. With `count`, one row stands for all."""
    array = _rows(name, values, (2, 3), count)
    return array if array.shape[1] == 3 else np.column_stack([array, np.zeros(len(array))])


def numbers(name: str, values: ArrayLike, count: int) -> Rows:
    """`count` of them; one stands for all."""
    array = np.asarray(values, np.float64)
    return _rows(name, array[..., None] if array.ndim < 2 else array, (1,), count)[:, 0]


def amounts(name: str, values: ArrayLike, count: int) -> Rows:
    """The same, with none negative."""
    array = numbers(name, values, count)
    if count:
        number(name, array.min())
    return array


def colors(values: Vectors, count: int) -> Rows:
    """A new (count, 3) array. A uint8 array, as from an image, runs to 255, and any alpha in it is left out."""
    if isinstance(values := as_bytes(values), np.ndarray) and values.dtype == np.uint8:
        values = values[..., :3] / 255
    array = _rows("colors", values, (3,), count)
    for extreme in (array.min(), array.max()) if count else ():
        number("each of colors, in which 1 is unchanged,", extreme, high=TINT)
    return array


def scales(values: Vectors, count: int) -> Rows:
    return _rows("scales", values, (3,), count)


def _is_one_quaternion(four: NDArray[Any], count: int) -> bool:
    """Whether four bare numbers are one rotation for all, and not an angle each."""
    could_be_quaternion = four.any() and np.abs(four).max() <= _LARGEST_COMPONENT
    if could_be_quaternion == (count == 4):
        trouble = "could be one quaternion or 4 angles" if count == 4 else f"is not a unit quaternion or {count} angles"
        raise ValueError(
            f"rotations {four.tolist()} {trouble}: give one quaternion for all as [[w, x, y, z]] or from `turn`, "
            "and angles as a column, [[a], [b], ...]"
        )
    return bool(could_be_quaternion)


def rotations(values: Vectors, count: int) -> Rows:
    """A new (count, 4) array of normalised quaternions, from quaternions or degrees."""
    is_one = values is IDENTITY or isinstance(values, _Quaternion)
    values = np.asarray(values, np.float64)
    if is_one or values.shape == (1, 4) or (values.shape == (4,) and _is_one_quaternion(values, count)):
        values = values.ravel()
    elif values.ndim == 0 or (values.size > 0 and values.shape in ((count,), (count, 1))):
        halves = np.radians(_rows("rotations", values.reshape(-1, 1) if values.ndim else [values], (1,), count)) / 2
        return np.column_stack([np.cos(halves), np.zeros((count, 2)), np.sin(halves)])
    array = _rows("rotations", values, (4,), count)
    if (row := _normalise(array.ravel())) >= 0:
        raise ValueError(f"rotations must be non-zero quaternions (w, x, y, z): row {row} is zero")
    return array
