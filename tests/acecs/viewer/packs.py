"""A pack whose pictures are easy to tell apart by colour."""

import numpy as np

PACK = """
format = 1

[meshes]
red = { color = "#ff0000", blend = "additive", size = [0.5, 0.5] }
green = { color = "#00ff00", size = [0.5, 0.5] }
unlit = { color = "#0000ff", luminosity = 0 }
slab = { color = "#0000ff", blend = "opaque", size = [1, 1], facing = "fixed" }

[emitters]
fountain = { mesh = "red", rate = 40, lifespan = 1.5, velocity = [0, 0, 2], spread = 20, opacity_over_life = [0.6, 0] }
burst = { mesh = "green", burst = 30, lifespan = 1, velocity = [0, 0, 3], spread = 180, opacity_over_life = [1, 0] }
trail = { mesh = "green", spacing = 0.2, lifespan = 2 }
smoke = { mesh = "unlit", rate = 30, velocity = [0, 0, 1] }
far = { mesh = "red", rate = 20, lifespan = 2, velocity = [40, 0, 0], scale_over_life = [8] }

[scripts]
late = { hooks = [{ time = 12, type = "CreateParticle", emitter = "burst" }] }

[scripts.show]
hooks = [
    { time = 0, type = "CreateParticle", emitter = "fountain", part = 0, id = 1 },
    { time = 2, type = "CreateParticle", emitter = "burst" },
]

[setups.lamp]
default_script = "show"
parts = [{ origin = [0, 0, 0.5], mesh = "slab" }]

[scenes.yard]
statics = [{ setup = "lamp", position = [40000, 30000, 90] }, { setup = "lamp", position = [40004, 30000, 90] }]
"""
RED, GREEN, BLUE = range(3)


def write_pack(folder, text=PACK):
    path = folder / "pack.toml"
    path.write_text(text, encoding="utf-8")
    return path


def where(picture, channel):
    """The pixels in which one primary stands out."""
    pixels = np.asarray(picture.convert("RGB")).astype(int)
    return pixels[..., channel] - np.delete(pixels, channel, axis=2).max(axis=2) > 40
