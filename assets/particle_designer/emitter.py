"""An emitter that plays as a Particle Designer file's settings say (docs/particle-designer.md)."""

import math
from typing import Any

from acecs.assets.base import Fault
from acecs.assets.particle_designer.settings import Settings

type Fields = dict[str, Any]  # As a pack writes them.

PIXELS_PER_METRE = 100
_FRAME = 1 / 60  # Where the editor's behaviour depends on its frame rate.
_TICK = 1 / 30
_GRAVITY, _RADIUS = 0, 1
_SAME_SIZE = -1
_CHANNELS = {"red": "Red", "green": "Green", "blue": "Blue", "opacity": "Alpha"}


def emitter_fields(settings: Settings) -> Fields:
    """All but the mesh, which is a square of one metre."""
    for key in ("maxParticles", "particleLifespan", "startParticleSize"):
        if key not in settings:
            raise Fault(f"not a whole Particle Designer effect: `{key}` is missing")
    mode = settings.number("emitterType")
    if mode not in (_GRAVITY, _RADIUS):
        raise Fault(f"expected 0 (gravity) or 1 (radius), not {mode:g}", "emitterType")
    motion = _gravity_motion(settings) if mode == _GRAVITY else _radius_motion(settings)
    return {"flat": True, **_births(settings), **motion, **_appearance(settings)}


def _births(settings: Settings) -> Fields:
    most = int(settings.number("maxParticles", low=0))
    lifespan, duration = settings.number("particleLifespan", low=0), settings.number("duration", -1)
    fields: Fields = {
        "max_particles": most,
        "lifespan": lifespan,
        "lifespan_jitter": abs(settings.number("particleLifespanVariance")),
    }
    if not most:
        return fields
    rate = settings.number("emissionRate", low=0)
    if not rate and lifespan < _FRAME:  # Every frame fills every free place.
        fields["burst"] = most
        if 0 <= duration <= _FRAME:
            return fields
    fields["rate"] = rate or most / max(lifespan, _FRAME)
    if "burst" not in fields:
        fields["max_particles"] = _places_for(most, lifespan, fields["lifespan_jitter"])
    return fields | {"duration": 0 if duration < 0 else duration or _FRAME}


def _places_for(most: int, lifespan: float, jitter: float) -> int:
    """How many places keep so many alive, given that the dead hold theirs until the next tick."""
    mean_life = lifespan if jitter <= lifespan else (lifespan + jitter) ** 2 / (4 * jitter)
    return round(most * (1 + _TICK / max(mean_life, _FRAME)))


def _gravity_motion(settings: Settings) -> Fields:
    up = -1 if settings.y_is_down else 1
    angle = math.radians(up * settings.number("angle"))
    speed, variance = _metres(settings, "speed"), abs(_metres(settings, "speedVariance"))
    # A velocity needs some length to have a direction, and its jitter is a fraction of that length.
    speed = math.copysign(max(abs(speed), variance / 1000), speed)
    width, height = (2 * abs(_metres(settings, f"sourcePositionVariance{axis}")) for axis in "xy")
    return {
        "shape": "box",
        "box": (width, 0, height),
        "velocity": (_tidy(speed * math.cos(angle)), 0, _tidy(speed * math.sin(angle))),
        "spread": min(abs(settings.number("angleVariance")), 360),
        "speed_jitter": variance / abs(speed) if speed else 0,
        "acceleration": (_metres(settings, "gravityx"), 0, up * _metres(settings, "gravityy")),
        "radial_acceleration": _metres(settings, "radialAcceleration"),
        "radial_acceleration_jitter": abs(_metres(settings, "radialAccelVariance")),
        "tangential_acceleration": up * _metres(settings, "tangentialAcceleration"),
        "tangential_acceleration_jitter": abs(_metres(settings, "tangentialAccelVariance")),
    }


def _radius_motion(settings: Settings) -> Fields:
    up = -1 if settings.y_is_down else 1
    return {
        "spiral": {
            "start_radius": _range(settings, "maxRadius", 1 / PIXELS_PER_METRE),
            "end_radius": _range(settings, "minRadius", 1 / PIXELS_PER_METRE),
            "angle": [180 + angle for angle in _range(settings, "angle", up)],
            "speed": _range(settings, "rotatePerSecond", up),
        }
    }


def _appearance(settings: Settings) -> Fields:
    birth = {
        "scale": _range(settings, "startParticleSize", 1 / PIXELS_PER_METRE),
        "rotation": _range(settings, "rotationStart", -1),
    }
    death = {"rotation": _range(settings, "rotationEnd", -1)}
    if settings.number("finishParticleSize", _SAME_SIZE) != _SAME_SIZE:
        death["scale"] = _range(settings, "finishParticleSize", 1 / PIXELS_PER_METRE)
    for end, color in ((birth, "startColor"), (death, "finishColor")):
        for field, channel in _CHANNELS.items():
            if color + channel in settings:
                end[field] = _range(settings, color + channel, variance_key=f"{color}Variance{channel}")
    return {"at_birth": birth, "at_death": death}


def _metres(settings: Settings, key: str) -> float:
    return _tidy(settings.number(key) / PIXELS_PER_METRE)


def _range(settings: Settings, key: str, factor: float = 1, variance_key: str = "") -> tuple[float, float]:
    mean, variance = factor * settings.number(key), abs(factor * settings.number(variance_key or f"{key}Variance"))
    return _tidy(mean - variance), _tidy(mean + variance)


def _tidy(value: float) -> float:
    """Without the noise of our arithmetic, since people read and edit an export."""
    return round(value, 9) + 0.0
