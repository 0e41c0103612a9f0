"""The game that CI freezes. It fails if it has to compile, or if it draws nothing."""

import logging
import sys

import pyglet
from pyglet.math import Mat4, Vec3

import acecs

compiles = logging.getLogger("acecs.compile")
compiles.setLevel(logging.INFO)
compiles.addFilter(lambda record: sys.exit(record.getMessage()))

acecs.warm_up()
window = pyglet.window.Window(160, 120)
world = acecs.World()
world.spawn("portal")
world.step(1)
window.clear()
view = Mat4.look_at(Vec3(0, -9, 3), Vec3(0, 0, 2), Vec3(0, 0, 1))
acecs.Renderer(world).draw(view, Mat4.perspective_projection(window.aspect_ratio, 0.1, 200, fov=45))
pixels = pyglet.image.get_buffer_manager().get_color_buffer().get_image_data().get_bytes("RGBA")
lit = sum(blue > 32 for blue in pixels[2::4])
print(len(world.particles()), "particles lit", lit, "pixels")
sys.exit(lit < 100)
