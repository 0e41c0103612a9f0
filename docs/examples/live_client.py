"""Plays a recording of an Asheron's Call server under the game's sky.

    python live_client.py RECORDING.json SOURCE...

A recording is a list of {"time": seconds, "hex": message}. A real client feeds each message as it arrives instead.
"""

import json
import sys
from collections import deque
from pathlib import Path

import pyglet
from pyglet.gl import GL_DEPTH_BUFFER_BIT, glClear, glClearColor
from pyglet.math import Mat4, Vec3

import acecs

PLAYER, SERVER_TIME = 0x50000001, 302_970_980.0  # The server gives both as you log in.
EYE = Vec3(-5.0, -5.0, 2.5)  # From the player.

recording = deque(json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")))
assets = acecs.load(*sys.argv[2:])
world, heavens = acecs.World(assets), acecs.World(assets)
client, sky = acecs.Client(world), acecs.Sky(heavens)
world.stream(1, surroundings=True)
window = pyglet.window.Window(960, 540, "Live client")
renderer, sky_renderer = acecs.Renderer(world, parts=True), acecs.Renderer(heavens, parts=True)


def update(dt: float) -> None:
    while recording and recording[0]["time"] <= world.time:
        client.feed(bytes.fromhex(recording.popleft()["hex"]))
    world.step(dt)
    if player := world.get(world.entity(PLAYER), acecs.Transform):
        world.viewer = Vec3(*player.position) + EYE
    sky.update(SERVER_TIME + world.time, eye=world.viewer, server_fog=client.fog)
    heavens.step(dt)


@window.event
def on_draw() -> None:
    view = Mat4.look_at(Vec3(), Vec3(0.0, 0.0, 1.8) - EYE, Vec3(0.0, 0.0, 1.0))
    projection = Mat4.perspective_projection(window.aspect_ratio, 0.2, sky.FAR, 50)
    eye = world.viewer or (0.0, 0.0, 0.0)

    def draw_sky(layers: list[int]) -> None:
        for layer in layers:
            glClear(GL_DEPTH_BUFFER_BIT)
            sky_renderer.draw(view, projection, origin=eye, ambient=sky.ambient, layer=layer)
        glClear(GL_DEPTH_BUFFER_BIT)

    glClearColor(*sky.background, 1.0)
    window.clear()
    draw_sky(sky.layers)
    renderer.draw(view, projection, origin=eye, ambient=sky.ambient, light=sky.light, fog=sky.fog)
    draw_sky(sky.front_layers)


pyglet.clock.schedule_interval(update, 1 / 60)
pyglet.app.run()
