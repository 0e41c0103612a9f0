"""The words that every definition is written in.

A field's annotation is its whole contract. `Meta` gives its range, a string describes it in the JSON Schema, and a
`Spelling` or an `IntEnum` class says how else a pack may write it.
"""

from enum import Enum, auto
from math import hypot
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta

from acecs.assets import limits

INT32_MAX = 0x7FFFFFFF
UINT32_MAX = 0xFFFFFFFF
EPSILON = 0.0002  # Rule C4.
LANDBLOCK_METRES = 192.0  # A side.


class Spelling(Enum):
    """Ways of writing a value beyond what its type says."""

    COLOR = auto()
    ROTATION = auto()  # A quaternion, an axis and an angle, or degrees about +Z.
    ONE_OR_MANY = auto()  # One value stands for a list of it.
    RANGE = auto()  # [low, high] stands for a number and its jitter.
    FLAT = auto()  # Two numbers, right and up, stand for a vector of a flat emitter.
    SWITCH = auto()  # An optional table: true is the table with its defaults, and false is None.
    ZERO_IS_KEPT = auto()  # In other optional ids, 0 means None.


class Within(NamedTuple):
    """A range that msgspec does not see. A `Meta` in a union with a fixed tuple crashes its garbage collection."""

    ge: float
    le: float


Real = Annotated[float, Meta(ge=-limits.MAX_NUMBER, le=limits.MAX_NUMBER)]
Amount = Annotated[float, Meta(ge=0, le=limits.MAX_NUMBER)]
Fraction = Annotated[float, Meta(ge=0, le=1)]
Seconds = Annotated[float, Meta(ge=0, le=limits.MAX_SECONDS)]
Count = Annotated[int, Meta(ge=0, le=INT32_MAX)]
Unsigned = Annotated[int, Meta(ge=0, le=UINT32_MAX)]
PartIndex = Annotated[int, Meta(ge=-1, le=INT32_MAX), "A part's index from 0; -1 is the object's own frame."]

AssetId = int | str  # A DAT id or a pack name.
Vec2 = tuple[Real, Real]
Vec3 = tuple[Real, Real, Real]
Quat = Annotated[
    tuple[Real, Real, Real, Real],
    Spelling.ROTATION,
    "[w, x, y, z], normalised when used; an axis and degrees; or degrees about +Z.",
]
Color = Annotated[str, Spelling.COLOR]  # "#rrggbb" or "#rrggbbaa".

ZERO: Vec3 = (0.0, 0.0, 0.0)
ONE: Vec3 = (1.0, 1.0, 1.0)
IDENTITY: Quat = (1.0, 0.0, 0.0, 0.0)


class Definition(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """Authored content: data only, never running state. Metres, seconds and radians, with +Z up."""


class ContentError(Exception):
    """A file, record or definition that is missing or cannot be used. The message names it and the cause."""


class MissingAsset(ContentError):
    """No source has the asset."""


class UnreadableNow(ContentError):
    """A failure that may pass, as when a file is being overwritten. Do not remember it: ask again later."""


class Fault(Exception):
    """A cause of damage, on its way up to the code that knows the file and the record."""

    def __init__(self, cause: str, *place: int | str) -> None:
        self.cause = cause
        self.place = place

    def under(self, *steps: int | str) -> Fault:
        """The same fault, seen from further out. Strings are keys and numbers are list positions."""
        return Fault(self.cause, *steps, *self.place)

    def __str__(self) -> str:
        return f"{format_place(self.place)}: {self.cause}" if self.place else self.cause


def format_place(steps: tuple[int | str, ...]) -> str:
    """Spell a path into a pack, as in `scripts.burn.hooks[2].time`."""
    spelt = (
        f"[{s}]" if isinstance(s, int) else f".{s}" if s.isalnum() or s.isidentifier() else f".{s!r}" for s in steps
    )
    return "".join(spelt).removeprefix(".")


def checked_rotation(rotation: Quat) -> Quat:
    """Return the quaternion, or raise `Fault` if it is too short to normalise."""
    if hypot(*rotation) < limits.MIN_QUATERNION_LENGTH:
        raise Fault("a rotation cannot be zero; [1, 0, 0, 0] is no turn")
    return rotation


def check_count(count: int, most: int | None, what: str) -> None:
    if most is not None and count > most:
        raise Fault(f"{count:,} {what} is more than the limit of {most:,}")
