"""The calendar, and the sky at one time of one day (rules K1 to K7)."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from acecs.assets import Assets, ContentError, MissingAsset
from acecs.assets.base import Quat, Vec3
from acecs.assets.dat.convert import is_sane
from acecs.assets.dat.cursor import Fields
from acecs.assets.dat.land_records import REGION_ID

type Bytes = tuple[int, int, int]  # Red, green and blue.

_LEAST_AMBIENT = 0.2


class Date(NamedTuple):
    year: int
    day: int  # Of the year, from 0.
    time_of_day: float  # From 0 to 1.
    day_group: int
    season: str
    hour: str  # The game's name for this time of day.
    is_night: bool


class SkyObject(NamedTuple):
    id: int  # A GfxObj or a Setup; 0 while it is not there.
    heading: float
    angle: float
    translucency: float | None  # None leaves the last value.
    luminosity: float | None
    diffuse: float | None
    scroll: tuple[float, float]
    properties: int

    @property
    def rotation(self) -> Quat:
        """Rule K7."""
        z, y = math.radians(-self.heading) / 2, math.radians(-self.angle) / 2
        return (
            math.cos(y) * math.cos(z),
            math.sin(y) * math.sin(z),
            math.sin(y) * math.cos(z),
            math.cos(y) * math.sin(z),
        )


class Daylight(NamedTuple):
    sun: Vec3  # Towards it, and as long as it is bright.
    sun_color: Bytes
    ambient: float
    ambient_color: Bytes
    fog: tuple[float, float] | None
    fog_color: Bytes
    objects: list[SkyObject]


def _numbers(value: Any) -> Iterator[float]:
    if isinstance(value, float):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _numbers(each)


class Almanac:
    """The Region's calendar and sky. Raises `ContentError` if there is none, or it is damaged."""

    def __init__(self, assets: Assets) -> None:
        region = assets.record(REGION_ID)
        if not (region and region["sky"] and region["sky"]["day_groups"]):
            raise MissingAsset("no sky in the sources; it is in client_portal.dat")
        self._calendar, self._groups = region["calendar"], region["sky"]["day_groups"]
        calendar = self._calendar
        has_days = calendar["day_length"] >= 1 and calendar["days_per_year"] and math.isfinite(calendar["zero_time"])
        if not (has_days and is_sane(*_numbers(self._groups)) and all(group["keys"] for group in self._groups)):
            raise ContentError("the Region's calendar or sky is damaged: a value is out of range")

    def date(self, server_time: float) -> Date:
        """Rules K1 and K2."""
        calendar = self._calendar
        days, fraction = divmod((server_time + calendar["zero_time"]) / calendar["day_length"], 1.0)
        number = int(days) + calendar["zero_year"] * calendar["days_per_year"]
        group = (1782775218 * number - 1967253934) % 2**32 * len(self._groups) >> 32
        year, day = divmod(number, calendar["days_per_year"])
        season, hour = (
            _latest(calendar["seasons"], "first_day", day),
            _latest(calendar["times_of_day"], "begin", fraction),
        )
        return Date(
            year, day, fraction, group, season.get("name", ""), hour.get("name", ""), bool(hour.get("is_night"))
        )

    def daylight(self, day_group: int, time: float) -> Daylight:
        """Rules K3 and K4. Raises `ValueError` for a day group that there is not."""
        if not 0 <= day_group < len(self._groups):
            raise ValueError(f"the day group must be from 0 to {len(self._groups) - 1}, not {day_group}")
        group = self._groups[day_group]
        blend = _Blend(group["keys"], time)
        brightness, heading, pitch = (
            blend.number("brightness"),
            *map(math.radians, map(blend.number, ("heading", "pitch"))),
        )
        level = brightness * math.cos(pitch)
        has_fog = blend.before["has_fog"] and blend.after["has_fog"]
        return Daylight(
            (level * math.sin(heading), level * math.cos(heading), brightness * math.sin(pitch)),
            blend.color("sun_color"),
            max(blend.number("ambient"), _LEAST_AMBIENT),
            blend.color("ambient_color"),
            (blend.number("fog_start"), blend.number("fog_end")) if has_fog else None,
            blend.color("fog_color"),
            [_object(index, stored, blend, time) for index, stored in enumerate(group["objects"])],
        )


def _latest(items: list[Fields], start: str, now: float) -> Fields:
    """Before the first begins, the last is still running."""
    return next((item for item in reversed(items) if item[start] <= now), items[-1] if items else {})


class _Blend:
    """The two keys about a time, and how far it is from one to the other."""

    def __init__(self, keys: list[Fields], time: float) -> None:
        index = max((index for index, key in enumerate(keys) if key["begin"] <= time), default=0)
        self.before, self.after = keys[index], keys[(index + 1) % len(keys)]
        span = (self.after["begin"] if index + 1 < len(keys) else 1.0) - self.before["begin"]
        self._share = min(max((time - self.before["begin"]) / span, 0.0), 1.0) if span > 0 else 0.0

    def between(self, first: float, second: float) -> float:
        return first + (second - first) * self._share

    def number(self, name: str) -> float:
        return self.between(self.before[name], self.after[name])

    def color(self, name: str) -> Bytes:
        pairs = zip(self.before[name].to_bytes(4)[1:], self.after[name].to_bytes(4)[1:], strict=True)
        red, green, blue = (int(self.between(*pair)) for pair in pairs)
        return red, green, blue


def _override(key: Fields, index: int) -> Fields:
    return next((each for each in key["overrides"] if each["index"] == index), {})


def _object(index: int, stored: Fields, blend: _Blend, time: float) -> SkyObject:
    """Rules K5 and K6."""
    begin, end, angle = stored["begin"], stored["end"], stored["begin_angle"]
    if begin != end:
        angle += (stored["end_angle"] - angle) * (time - begin) / (end - begin)
    first, second = _override(blend.before, index), _override(blend.after, index)

    def shade(name: str, zero_counts: bool = False) -> float | None:
        pair = first.get(name, -1), second.get(name, -1)
        return blend.between(*pair) / 100 if min(pair) > 0 or (zero_counts and min(pair) == 0) else None

    return SkyObject(
        first.get("id") or (stored["id"] if begin == end or begin < time < end else 0),
        first.get("heading", 0.0),
        angle,
        shade("translucency", zero_counts=True),
        shade("luminosity"),
        shade("diffuse"),
        (stored["u_speed"], stored["v_speed"]),
        stored["properties"],
    )
