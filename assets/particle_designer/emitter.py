"""An emitter that plays as a Particle Designer file's settings say (docs/particle-designer.md)."""

import math
from typing import Any

from msgspec.structs import replace

from acecs.assets import limits
from acecs.assets.base import Fault
from acecs.assets.definitions.meshes import Mesh, surfaces_of
from acecs.assets.particle_designer.settings import Settings

type Fields = dict[str, Any]  # As a pack writes them.

PIXELS_PER_METRE = 100
_FRAME = 1 / 60  # Where the editor's behaviour depends on its frame rate.
_TICK = 1 / 30
_GRAVITY, _RADIUS = 0, 1
_AS_AT_BIRTH = -1  # As a finish size or radius.
_FOR_EVER = -1
_GROUPED = 2  # The `positionType` whose particles move with their emitter.
_SHORTEST_PEX_LIFESPAN = 0.01
_CHANNELS = {"red": "Red", "green": "Green", "blue": "Blue"}


def emitter_fields(settings: Settings, *, uses_alpha: bool) -> Fields:
    """All but the mesh, which is one metre wide."""
    for key in ("maxParticles", "particleLifespan", "startParticleSize"):
        if key not in settings and f"{key}Variance" not in settings:
            raise Fault(f"not a whole Particle Designer effect: `{key}` is missing")
    fields = {"flat": True, **_births(settings), **_appearance(settings, uses_alpha)}
    if not settings.is_pex and settings.number("positionType") == _GROUPED:
        fields["follow"] = True
    mode = int(settings.number("emitterType"))
    if mode == _RADIUS:
        return fields | _radius_motion(settings)
    if mode != _GRAVITY and not settings.is_pex:
        raise Fault(f"expected 0 (gravity) or 1 (radius), not {mode}", "emitterType")
    if not settings.is_pex and settings.switch("rotationIsDir"):
        _point_along_direction(settings, fields)
    return fields | _gravity_motion(settings)


def _births(settings: Settings) -> Fields:
    most = int(settings.number("maxParticles", low=0))
    lifespan = max(settings.number("particleLifespan"), _SHORTEST_PEX_LIFESPAN if settings.is_pex else 0)
    fields: Fields = {
        "max_particles": most,
        "lifespan": lifespan,
        "lifespan_jitter": abs(settings.number("particleLifespanVariance")),
    }
    if not most:
        return fields
    duration, flood = _duration(settings), most / _FRAME
    rate = max(settings.number("emissionRate", cap=flood), 0) or most / max(lifespan, _FRAME)
    if rate < flood:
        fields["max_particles"] = _places_for(most, lifespan, fields["lifespan_jitter"])
    else:  # Every frame fills every free place.
        fields["burst"] = most
        if duration == _FRAME:
            return fields
    return fields | {"rate": rate, "duration": duration}


def _duration(settings: Settings) -> float:
    """0 is for ever. The engines emit for a frame before they look at the time."""
    duration = settings.number("duration", _FOR_EVER, cap=limits.MAX_SECONDS)
    return 0 if duration == _FOR_EVER or (settings.is_pex and duration < 0) else max(duration, _FRAME)


def _places_for(most: int, lifespan: float, jitter: float) -> int:
    """How many places keep so many alive, given that the dead hold theirs until the next tick."""
    mean_life = lifespan if jitter <= lifespan else (lifespan + jitter) ** 2 / (4 * jitter)
    return round(most * (1 + _TICK / max(mean_life, _FRAME)))


def _is_flipped(settings: Settings) -> bool:
    return not settings.is_pex and settings.number("yCoordFlipped") == -1


def _gravity_motion(settings: Settings) -> Fields:
    up = -1 if settings.is_pex else 1
    way = -1 if _is_flipped(settings) else 1  # Despite the key's name, cocos2d reverses each step along both axes.
    angle = math.radians(up * settings.number("angle"))
    speed, variance = _metres(settings, "speed", way), abs(_metres(settings, "speedVariance"))
    # A velocity needs some length to have a direction, and its jitter is a fraction of that length.
    speed = math.copysign(max(abs(speed), variance / 1000), speed)
    width, height = (2 * abs(_metres(settings, f"sourcePositionVariance{axis}")) for axis in "xy")
    return {
        "shape": "box",
        "box": (width, 0, height),
        "velocity": (_tidy(speed * math.cos(angle)), 0, _tidy(speed * math.sin(angle))),
        "spread": min(abs(settings.number("angleVariance")), 360),
        "speed_jitter": variance / abs(speed) if speed else 0,
        "acceleration": (_metres(settings, "gravityx", way), 0, _metres(settings, "gravityy", up * way)),
        "radial_acceleration": _metres(settings, "radialAcceleration", way),
        "radial_acceleration_jitter": abs(_metres(settings, "radialAccelVariance")),
        "tangential_acceleration": _metres(settings, "tangentialAcceleration", up * way),
        "tangential_acceleration_jitter": abs(_metres(settings, "tangentialAccelVariance")),
    }


def _radius_motion(settings: Settings) -> Fields:
    up = -1 if settings.is_pex or _is_flipped(settings) else 1
    end = "maxRadius" if settings.number("minRadius") == _AS_AT_BIRTH else "minRadius"
    return {
        "spiral": {
            "start_radius": _range(settings, "maxRadius", 1 / PIXELS_PER_METRE),
            "end_radius": _range(settings, end, 1 / PIXELS_PER_METRE),
            "angle": [180 + angle for angle in _range(settings, "angle", up)],
            "speed": _range(settings, "rotatePerSecond", up),
        }
    }


def _appearance(settings: Settings, uses_alpha: bool) -> Fields:
    birth = {
        "scale": _range(settings, "startParticleSize", 1 / PIXELS_PER_METRE),
        "rotation": _range(settings, "rotationStart", -1),
    }
    death = {"rotation": _range(settings, "rotationEnd", -1)}
    if settings.number("finishParticleSize", _AS_AT_BIRTH) != _AS_AT_BIRTH:
        death["scale"] = _range(settings, "finishParticleSize", 1 / PIXELS_PER_METRE)
    channels = _CHANNELS | {"opacity": "Alpha"} if uses_alpha else _CHANNELS
    for end, color in ((birth, "startColor"), (death, "finishColor")):
        for field, channel in channels.items():
            if color + channel in settings:
                end[field] = _range(settings, color + channel, variance_key=f"{color}Variance{channel}")
    return {"at_birth": birth, "at_death": death}


def _point_along_direction(settings: Settings, fields: Fields) -> None:
    """`rotationIsDir`: a sprite is born with its right side leading, and then turns by as much as it would have."""
    slowest, fastest = settings.range("speed")
    if not (slowest or fastest):
        start = 0.0
    elif settings.number("angleVariance") or slowest < 0 < fastest:
        fields["align"] = True  # It has no `rotation`, so `aligned_sprite` makes up for that.
        return
    else:
        start = settings.number("angle") + 180 * (slowest < 0)
    end = start + settings.number("rotationStart") - settings.number("rotationEnd")
    variance = math.hypot(settings.number("rotationStartVariance"), settings.number("rotationEndVariance"))
    fields["at_birth"]["rotation"] = start
    fields["at_death"]["rotation"] = _tidy(end - variance), _tidy(end + variance)


def aligned_sprite(settings: Settings, sprite: Mesh) -> Mesh:
    """The sprite a quarter turn round, since `align` has its top lead."""
    (quad,), way = surfaces_of(sprite), -1 if _is_flipped(settings) else 1
    return Mesh(surfaces=(replace(quad, vertices=tuple((-way * z, y, way * x) for x, y, z in quad.vertices)),))


def _metres(settings: Settings, key: str, sign: int = 1) -> float:
    return _tidy(sign * settings.number(key) / PIXELS_PER_METRE)


def _range(settings: Settings, key: str, factor: float = 1, variance_key: str = "") -> tuple[float, float]:
    low, high = sorted(_tidy(factor * end) for end in settings.range(key, variance_key))
    return low, high


def _tidy(value: float) -> float:
    """Without the noise of our arithmetic, since people read and edit an export."""
    return round(value, 9) + 0.0
