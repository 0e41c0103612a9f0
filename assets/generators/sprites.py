"""The textures of particles. Most are white, so that a mesh or a colour curve can tint them."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from acecs.assets.generators.painting import Field, bell, chance, flipbook, grid, image, noise, polar, ramp, smooth


def glow() -> Image.Image:
    radius, _ = polar(192)
    return image(1.0, smooth(1, 0.35, radius) / (1 + 14 * radius**2))


def glint() -> Image.Image:
    x, y = grid(128, 128, -1, 1, -1, 1)
    radius = np.hypot(x, y)
    rays = np.exp(-70 * np.abs(x * y)) * np.clip(1 - radius, 0, 1)
    return image(1.0, rays + bell(radius, 0.18) + 0.2 * smooth(0.9, 0, radius))


def ring() -> Image.Image:
    radius, _ = polar(384)
    return image(1.0, smooth(0.97, 0.91, radius) * (0.7 * bell(radius - 0.91, 0.06) + 0.3 * smooth(0.5, 0.9, radius)))


def _tongue() -> Iterator[tuple[Field, Field]]:
    """The colour and alpha of sixteen frames. The noise climbs by exactly its period, so they loop."""
    x, y = grid(96, 144, -1, 1, 0, 1)
    for frame in range(16):
        climb = y * 2.4 - frame / 4
        sway = x + (noise(x * 0.9, climb, 3, 2, 4) - 0.5) * 1.7 * y
        width = 1.55 * np.sqrt(np.clip(y - 0.03, 0, 1)) * (1 - y) ** 0.9 + 1e-3
        body = np.clip(1 - (sway / (1.25 * width)) ** 2, 0, 1)
        heat = body * (1.08 - 0.62 * y) - 0.75 * y * noise(x * 2.6, climb, 9, 3, 4)
        color = ramp(heat, {0: "#d02800", 0.3: "#ff6a0c", 0.6: "#ffb030", 0.9: "#ffeeb0"})
        alpha = smooth(0, 0.3, heat) * smooth(0.02, 0.22, y)
        yield color * (heat > -0.1)[..., None], alpha


def flame() -> Image.Image:
    return flipbook([image(color, alpha, step=5) for color, alpha in _tongue()], 4)


def hot_flame() -> Image.Image:
    """Premultiplied. It adds more than it hides, so it glows by night and still keeps its colour against the sky."""
    return flipbook([image(color * alpha[..., None], 0.65 * alpha, step=5) for color, alpha in _tongue()], 4)


def smoke() -> Image.Image:
    """Four puffs, each lit from above."""
    x, y = grid(192, 192, -1, 1, -1, 1)
    radius = np.hypot(x, y)
    frames = []
    for seed in (10, 20, 30, 40):
        lumps, lumps_above = (noise(x * 2.3, (y + lift) * 2.3, seed, 5) for lift in (0, 0.12))
        alpha = smooth(0.0, 0.75, 0.88 - radius + 0.9 * (lumps - 0.5)) * smooth(1, 0.8, radius)
        alpha *= 0.72 + 0.28 * smooth(0.3, 0.65, noise(x * 4, y * 4, seed + 5, 3))  # So that erosion opens holes.
        frames.append(image(0.82 + 0.14 * y + 0.6 * (lumps - lumps_above), alpha, step=3))
    return flipbook(frames, 2)


def fireball() -> Image.Image:
    """Sixteen frames from white heat to soot."""
    x, y = grid(128, 128, -1, 1, -1, 1)
    radius = np.hypot(x, y)
    frames = []
    for age in np.linspace(0, 1, 16):
        zoom = 2.7 - 0.9 * age
        billows = noise(x * zoom + 7, y * zoom + 3 - 0.6 * age, 5, 5)
        heat = 1.22 - 1.4 * age - 0.55 * radius**2 + 1.1 * (billows - 0.5) + 0.1 * y
        color = ramp(
            heat, {-0.4: "#38343a", 0.05: "#483836", 0.25: "#b82c0c", 0.5: "#ff7a14", 0.8: "#ffcc48", 1.15: "#fffadc"}
        )
        alpha = smooth(0, 0.25 + 0.5 * age, 0.82 - radius + 0.8 * (billows - 0.5)) * smooth(1, 0.85, radius)
        frames.append(image(color * (alpha > 0)[..., None], alpha, step=5))
    return flipbook(frames, 4)


def swirl() -> Image.Image:
    radius, angle = polar(320)
    wound = angle + 5.2 * radius**0.7
    arms = (0.5 + 0.5 * np.cos(3 * wound)) ** 3
    threads = noise(wound / np.pi * 8, radius * 2.5, 2, 2, 16)
    alpha = arms * (0.15 + 1.5 * threads**2) * smooth(1, 0.45, radius) * smooth(0, 0.2, radius)
    return image(1.0, alpha + 0.4 * bell(radius, 0.16), step=3)


def runes() -> Image.Image:
    """A magic circle: rings, a band of made-up letters and a six-pointed star."""
    radius, angle = polar(384)
    lines = sum(bell(radius - at, 0.012) for at in (0.95, 0.74, 0.36))
    for corner in range(6):
        lines = lines + bell(radius * np.cos(angle - corner * np.pi / 3) - 0.37, 0.01) * (radius < 0.74)
    along, up = angle / np.pi * 12, (radius - 0.845) / 0.065
    across = along % 1 * 2 - 1
    strokes = (across, across - 0.5 * up, across + 0.5 * up, 0.4 * (up - 0.6), np.abs(across) - 0.45)
    for number, stroke in enumerate(strokes):
        used = chance(along, 0 * up, number) > 0.55
        lines = lines + bell(stroke, 0.11) * used * (np.abs(up) < 1) * (np.abs(across) < 0.6)
    return image(1.0, lines + 0.12 * smooth(1, 0.9, radius) * radius, step=5)


def bird() -> Image.Image:
    """Eight frames of a wingbeat, seen from behind."""
    x, y = grid(32, 32, -1, 1, -1, 1)
    span = np.abs(x)
    frames = []
    for phase in np.arange(8) * np.pi / 4:
        wing = (0.45 + 0.6 * np.sin(phase)) * span - (0.45 + 0.3 * np.cos(phase)) * span**2
        alpha = smooth(0.04, -0.04, np.abs(y - wing) - 0.14 * (1 - span)) * smooth(1, 0.85, span)
        frames.append(image(1.0, alpha + smooth(0.18, 0.1, np.hypot(x, y + 0.04)), step=5))
    return flipbook(frames, 4)


def streak() -> Image.Image:
    """For a ribbon, whose head is on the left: threads of uneven length."""
    x, y = grid(128, 128, 0, 1, -1, 1)
    threads = noise(x * 0.6, y * 9 + 9, 4, 2)
    return image(1.0, smooth(1, 0.75, np.abs(y)) * smooth(0, 1.1, 1.05 - 1.3 * x + 1.1 * (threads - 0.5)), step=3)


def bolt() -> Image.Image:
    """For a beam: a white core in a blue glow, the same all along."""
    _, y = grid(2, 128, 0, 1, -1, 1)
    heat = bell(y, 0.13) + 0.45 * smooth(1, 0, np.abs(y)) ** 2
    return image(ramp(heat, {0: "#3040ff", 0.45: "#5890ff", 1: "#ffffff"}), heat)


def coin() -> Image.Image:
    """Eight frames of half a turn."""
    x, y = grid(64, 64, -1, 1, -1, 1)
    frames = []
    for angle in (np.arange(8) + 0.25) * np.pi / 8:
        width, edge = max(abs(np.cos(angle)), 0.12), 0.11 * np.sin(angle)
        across = (x - edge * np.sign(np.cos(angle))) / width
        face, whole = np.hypot(across, y), np.hypot(np.maximum(np.abs(x) - edge, 0) / width, y)
        boss = smooth(0.5, 0.38, np.abs(across) * 1.4 + np.abs(y))
        shine = 0.58 + 0.2 * (y - 0.5 * across) - 0.35 * bell(face - 0.68, 0.08) + 0.3 * boss
        shine = 0.2 + (shine - 0.2) * smooth(0.95, 0.85, face)
        color = ramp(shine, {0: "#904c08", 0.5: "#f8b820", 1: "#fff8c0"})
        frames.append(image(color, smooth(0.97, 0.89, whole), step=5))
    return flipbook(frames, 4)


def haze() -> Image.Image:
    """For `distort`: ripples in red and green."""
    x, y = grid(64, 64, -1, 1, -1, 1)
    red, green = (0.5 + 1.6 * (noise(x * 3.5, y * 5, seed, 2) - 0.5) for seed in (50, 60))
    return image(np.dstack([red, green, 0 * red]), smooth(1, 0.3, np.hypot(x, y)), step=2)


def scorch() -> Image.Image:
    """Soot that is thrown out in rays."""
    x, y = grid(256, 256, -1, 1, -1, 1)
    radius, angle = polar(256)
    rays, blots = noise(angle / np.pi * 12, radius * 1.5, 70, 3, 24), noise(x * 7, y * 7, 80, 4)
    soot = smooth(0, 0.55, 0.72 - radius + 0.7 * (rays - 0.5) * radius + 0.35 * (blots - 0.5))
    return image(1.0, soot * (0.8 + 0.25 * blots) * smooth(1, 0.85, radius), step=3)


def crescent() -> Image.Image:
    """A blade's sweep. Its alpha falls towards its tail, so erosion eats it from there."""
    radius, angle = polar(320)
    along = np.clip((angle + 0.8) / 3.8, 0, 1)
    width = 0.42 * np.sin(np.pi * along**1.7) + 1e-3
    inward, threads = (0.95 - radius) / width, noise(along * 2, radius * 38, 90, 2)
    body = smooth(0.96, 0.94, radius) * smooth(1, 0.1, inward + 0.7 * (threads - 0.5) * inward) * smooth(0, 0.04, width)
    color = ramp(inward, {0: "#1c48e0", 0.1: "#ffffff", 0.22: "#ffffff", 0.4: "#50c0ff", 0.8: "#2040e0"})
    return image(color * (body > 0)[..., None], body * (0.25 + 0.75 * along**0.7), step=3)


def cells() -> Image.Image:
    """Hexagons that tile."""
    x, y = grid(128, 128, 0, 1, 0, np.sqrt(3))
    offsets = [
        (np.abs((x + shift) % 1 - 0.5), np.abs((y / np.sqrt(3) + shift) % 1 - 0.5) * np.sqrt(3)) for shift in (0, 0.5)
    ]
    reach = np.minimum(*(np.maximum(a, a / 2 + b * np.sqrt(3) / 2) for a, b in offsets))
    return image(1.0, 0.3 + 0.7 * smooth(0.43, 0.49, reach), step=3)


SPRITES = (
    *(glow, glint, ring, flame, hot_flame, smoke, fireball, swirl, runes, bird, streak, bolt, coin),
    *(haze, scorch, crescent, cells),
)
