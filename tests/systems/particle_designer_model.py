"""Particle Designer's model, stepped in small steps as its engines do. It shares no code with acecs."""

import plistlib
from collections import defaultdict
from xml.etree import ElementTree

import numpy as np

COLUMNS = ("x", "up", "distance", "size", "red", "green", "blue", "alpha", "roll", "age")


def settings_of(path):
    if path.suffix == ".plist":
        pairs = plistlib.loads(path.read_bytes()).items()
    else:
        elements = ElementTree.parse(path).getroot()
        pairs = [(item.tag + name.replace("value", ""), value) for item in elements for name, value in item.items()]
    return defaultdict(float, {key.lower(): float(value) for key, value in pairs if "texture" not in key})


def lives(s, seconds, rng, step):
    """The age at `seconds`, and the lifespan, of each particle that is alive then."""
    most, life, duration = int(s["maxparticles"]), s["particlelifespan"], s.get("duration", -1)
    end = seconds if duration < 0 else min(duration, seconds)
    births, deaths, owed = np.empty(0), np.empty(0), 0.0
    for now in np.arange(step, end + 1e-9, step) if life else np.arange(0, end, 1 / 60):
        births, deaths = births[deaths > now], deaths[deaths > now]
        owed += step * (s["emissionrate"] or most / life) if life else most
        count, owed = min(int(owed), most - len(births)), owed % 1
        drawn = life + s["particlelifespanvariance"] * rng.uniform(-1, 1, count)
        births, deaths = np.append(births, [now] * count), np.append(deaths, now + drawn)
    return seconds - births[deaths > seconds], (deaths - births)[deaths > seconds]


def simulate(path, seconds, copies, step=1 / 600):
    """A row of COLUMNS for each particle of so many copies of the effect: pixels, and degrees anticlockwise."""
    s, rng = settings_of(path), np.random.default_rng(1)
    age, lifespan = np.hstack([lives(s, seconds, rng, step) for _ in range(copies)])

    def draw(key, variance=None):
        return s[key] + s[variance or key + "variance"] * rng.uniform(-1, 1, len(age))

    def run(start, finish):
        return start + (finish - start) * age / lifespan

    flip = s.get("ycoordflipped", 1)
    if s["emittertype"]:
        angle = np.radians(draw("angle") + draw("rotatepersecond") * age)
        place = -np.exp(1j * angle) * run(draw("maxradius"), draw("minradius"))
        place = place.real + 1j * place.imag * flip
    else:
        place = draw("none", "sourcepositionvariancex") + 1j * draw("none", "sourcepositionvariancey")
        velocity = draw("speed") * np.exp(1j * np.radians(draw("angle")))
        push = draw("radialacceleration", "radialaccelvariance")
        push = push + 1j * draw("tangentialacceleration", "tangentialaccelvariance")
        for _ in range(500):
            velocity += (s["gravityx"] + 1j * s["gravityy"] + push * place / (abs(place) + 1e-12)) * age / 500
            place += velocity * flip * age / 500
    size = draw("startparticlesize").clip(0)
    size = size if s["finishparticlesize"] == -1 else run(size, draw("finishparticlesize").clip(0))
    colors = [
        run(*(draw(f"{end}color{channel}", f"{end}colorvariance{channel}").clip(0, 1) for end in ("start", "finish")))
        for channel in ("red", "green", "blue", "alpha")
    ]
    up = place.imag * (1 if path.suffix == ".plist" else -1)
    roll = -run(draw("rotationstart"), draw("rotationend"))
    return np.column_stack([place.real, up, abs(place), size, *colors, roll, age])
