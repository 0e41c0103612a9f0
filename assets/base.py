"""The words that every definition is written in."""

from typing import TypeAlias

import msgspec

AssetId: TypeAlias = int | str  # A DAT id or a pack name.
Vec2: TypeAlias = tuple[float, float]
Vec3: TypeAlias = tuple[float, float, float]
Quat: TypeAlias = tuple[float, float, float, float]  # (w, x, y, z); normalised when used.
Color: TypeAlias = str  # "#rrggbb" or "#rrggbbaa".

ZERO: Vec3 = (0.0, 0.0, 0.0)
ONE: Vec3 = (1.0, 1.0, 1.0)
IDENTITY: Quat = (1.0, 0.0, 0.0, 0.0)


class Definition(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """Authored content: data only, never running state. Metres, seconds and radians, with +Z up."""


class ContentError(Exception):
    """A file, record or definition that is missing or cannot be used. The message names it and the cause."""
