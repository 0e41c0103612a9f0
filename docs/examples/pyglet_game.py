"""A pyglet game loop in 3D: a portal, and a torch that circles it. Click for an explosion."""

import math

import pyglet
from pyglet.math import Mat4, Vec3

import acecs

acecs.warm_up()
window = pyglet.window.Window(960, 540, "acecs in pyglet")
pyglet.gl.glClearColor(0.04, 0.04, 0.08, 1.0)

world = acecs.World()
renderer = acecs.Renderer(world, parts=True)
world.prewarm(world.spawn("portal"), 3)
torch = world.create(acecs.Transform((3, 0, 1)), acecs.DefaultScript("torch"))


def update(dt):
    world.move(torch, (3 * math.cos(world.time), 3 * math.sin(world.time), 1))
    world.step(dt)


@window.event
def on_mouse_press(x, y, button, modifiers):
    world.play_at("explosion", (10 * (x / window.width - 0.5), -1, 5 * y / window.height))


@window.event
def on_draw():
    window.clear()
    view = Mat4.look_at(Vec3(0, -9, 3), Vec3(0, 0, 2), Vec3(0, 0, 1))
    renderer.draw(view, Mat4.perspective_projection(window.aspect_ratio, 0.1, 200, fov=45), ambient=0.6)


pyglet.clock.schedule_interval(update, 1 / 60)
pyglet.app.run()
